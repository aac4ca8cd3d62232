//go:build e2e

package cluster_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// proxy stands between the exporter and both ResourceManagers, and counts what passes.
type proxy struct {
	flags                    []string // that send the exporter through it
	requests, bytes, waiting atomic.Int64
	failing                  atomic.Pointer[string] // the end of a path that is answered with 500
}

func startProxy(t testing.TB) *proxy {
	t.Helper()
	p := &proxy{}
	for _, id := range []string{"rm1", "rm2"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.forward(lab.HAURL(id), w, r) }))
		t.Cleanup(server.Close)
		p.flags = append(p.flags, "--resourcemanager.url="+id+"="+server.URL)
	}
	return p
}

// forward waits for the ResourceManager even if the exporter hangs up, so waiting counts its web threads.
func (p *proxy) forward(to string, w http.ResponseWriter, r *http.Request) {
	if path := p.failing.Load(); path != nil && strings.HasSuffix(r.URL.Path, *path) {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	p.requests.Add(1)
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	request, _ := http.NewRequest(http.MethodGet, to+r.URL.RequestURI(), nil) // it has been parsed once
	request.Header = r.Header
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer response.Body.Close()
	w.WriteHeader(response.StatusCode)
	size, _ := io.Copy(w, response.Body) // the exporter sees a short reply
	p.bytes.Add(size)
}
