package webclient

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

const (
	limit    = 1 << 10
	patience = time.Minute
	brief    = 300 * time.Millisecond
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newClient(t *testing.T, opts Options) *Client {
	t.Helper()
	client, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for endpoint := range client.peers {
			client.Forget(endpoint)
		}
	})
	return client
}

func serve(t *testing.T, handler http.HandlerFunc) Endpoint {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Endpoint{URL: server.URL}
}

func get(client *Client, e Endpoint, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return client.Get(ctx, e, "/jmx?qry=x", limit, func(body io.Reader) error { return json.NewDecoder(body).Decode(&struct{}{}) })
}

func wantCause(t *testing.T, err error, want Cause) {
	t.Helper()
	if got := CauseOf(err); got != want {
		t.Errorf("cause %q (%v), want %q", got, err, want)
	}
}

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) == 2 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func raw(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, text)
		conn.Close()
	}
}

func stream(first string, chunk int, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for text := first; r.Context().Err() == nil; text = strings.Repeat(" ", chunk) {
			_, _ = io.WriteString(w, text)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(pause)
		}
	}
}

func TestEachReplyHasItsCause(t *testing.T) {
	const secret = "s3cr3t"
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    Cause
	}{
		"good":               {reply(200, "{}"), ""},
		"at the limit":       {reply(200, "{}"+strings.Repeat(" ", limit-2)), ""},
		"one byte over":      {reply(200, "{}"+strings.Repeat(" ", limit-1)), TooLarge},
		"never ends":         {stream("{", limit, 0), TooLarge},
		"says nothing":       {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, Timeout},
		"trickles":           {stream("{", 1, 20*time.Millisecond), Timeout},
		"stalls after value": {stream("{}", 1, 20*time.Millisecond), Timeout},
		"html":               {reply(200, "<html>"), BadReply},
		"empty":              {reply(200, ""), BadReply},
		"hangs up":           {raw(""), BadReply},
		"cut short":          {raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}"), BadReply},
		"broken header":      {raw("HTTP/1.1 200 OK\r\nhadoop.auth=" + secret + "\r\n\r\n{}"), BadReply},
		"401":                {reply(401, secret), Unauthorized},
		"401 Negotiate":      {reply(401, secret, "WWW-Authenticate", "Negotiate "+secret), Unauthorized},
		"403":                {raw("HTTP/1.1 403 " + secret + "\r\n\r\n" + secret), Forbidden},
		"404":                {reply(404, ""), HTTPStatus},
		"503":                {reply(503, "{}"), HTTPStatus},
		"307":                {reply(307, "", "Location", "/?"+secret), Redirect},
		"refresh":            {reply(200, "{}", "Refresh", "3; url=/"), Redirect},
	} {
		t.Run(name, func(t *testing.T) {
			timeout := patience
			if c.want == Timeout {
				timeout = brief
			}
			e := serve(t, c.handler)
			e.URL = strings.Replace(e.URL, "://", "://user:"+secret+"@", 1)
			err := get(newClient(t, Options{}), e, timeout)
			wantCause(t, err, c.want)
			if err != nil && strings.Contains(err.Error(), secret) {
				t.Errorf("the error holds a secret: %v", err)
			}
		})
	}
}

func TestOnlySilenceIsDown(t *testing.T) {
	for _, c := range []struct {
		err  error
		want Cause
		down bool
	}{
		{syscall.ECONNREFUSED, Refused, true},
		{syscall.EHOSTUNREACH, Unreachable, true},
		{syscall.ENETUNREACH, Unreachable, true},
		{os.ErrDeadlineExceeded, Timeout, true},
		{&net.DNSError{IsTimeout: true}, DNS, false},
		{explain(context.DeadlineExceeded, true), DNS, false},
		{syscall.EMFILE, ExporterError, false}, // our fault, not the daemon's
	} {
		if got := CauseOf(&net.OpError{Op: "dial", Err: c.err}); got != c.want || got.Down() != c.down {
			t.Errorf("%v: %q, down %t; want %q, down %t", c.err, got, got.Down(), c.want, c.down)
		}
	}
}

func TestClosedPortIsRefused(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	for _, scheme := range []string{"http://", "https://"} {
		wantCause(t, get(newClient(t, Options{}), Endpoint{URL: scheme + server.Listener.Addr().String()}, patience), Refused)
	}
}

func TestRequestNamesTheHostAndUserOnOneConnection(t *testing.T) {
	var remote atomic.Value
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if got, want := r.Host+r.RequestURI+" "+r.Header.Get("Accept"), "worker.test:8042/jmx?qry=x&user.name=a%26b application/json"; got != want {
			t.Errorf("asked for %q, want %q", got, want)
		}
		if previous := remote.Swap(r.RemoteAddr); previous != nil && previous != r.RemoteAddr {
			t.Error("the connection was not reused")
		}
		reply(200, "{}\n")(w, r)
	})
	client := newClient(t, Options{UserName: "a&b"})
	for range 3 {
		wantCause(t, get(client, Endpoint{URL: "http://worker.test:8042", Dial: strings.TrimPrefix(e.URL, "http://")}, patience), "")
	}
}

func TestTLS(t *testing.T) {
	start := func(auth tls.ClientAuthType) *httptest.Server {
		server := httptest.NewUnstartedServer(reply(200, "{}"))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{ClientAuth: auth}
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	server := start(tls.NoClientCert)
	address := server.Listener.Addr().String()
	trusting := newClient(t, Options{CAFile: writeFile(t, "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	named := Endpoint{URL: "https://" + server.Certificate().DNSNames[0], Dial: address}

	wantCause(t, get(trusting, named, patience), "")
	wantCause(t, get(newClient(t, Options{}), named, patience), TLS)
	wantCause(t, get(trusting, Endpoint{URL: "https://other.test", Dial: address}, patience), TLS)
	wantCause(t, get(trusting, Endpoint{URL: strings.Replace(serve(t, reply(200, "{}")).URL, "http", "https", 1)}, patience), TLS)
	if err := get(trusting, Endpoint{URL: start(tls.RequireAnyClientCert).URL}, patience); err == nil || CauseOf(err).Down() {
		t.Errorf("a demand for a client certificate gave %v", err)
	}
}

func TestFrozenTLSServerIsDownAndTiesUpFewConnections(t *testing.T) {
	frozen := httptest.NewUnstartedServer(nil).Listener.(*net.TCPListener)
	defer frozen.Close()
	client := newClient(t, Options{})
	for range 3 * maxConnections {
		wantCause(t, get(client, Endpoint{URL: "https://" + frozen.Addr().String()}, 10*time.Millisecond), Timeout)
	}
	held := 0
	for _ = frozen.SetDeadline(time.Now().Add(brief)); ; held++ {
		conn, err := frozen.Accept()
		if err != nil {
			break
		}
		defer conn.Close()
	}
	if held > maxConnections {
		t.Errorf("%d connections are open, want at most %d", held, maxConnections)
	}
}
