package server

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

// siteOf serves the families, whatever the snapshot.
func siteOf(families ...*dto.MetricFamily) Site[struct{}] {
	return Site[struct{}]{
		Snapshot: func(context.Context) struct{} { return struct{}{} }, Registry: prometheus.NewRegistry(),
		Gather: func(struct{}) ([]*dto.MetricFamily, error) { return families, nil },
	}
}

func gauge(help string) *dto.MetricFamily {
	return &dto.MetricFamily{Name: new("m"), Help: &help, Type: new(dto.MetricType_GAUGE), Metric: []*dto.Metric{{Gauge: &dto.Gauge{Value: new(1.0)}}}}
}

func TestAScrapeIsAnsweredInsideItsTimeout(t *testing.T) {
	site := siteOf()
	site.Snapshot = func(ctx context.Context) struct{} { return <-ctx.Done() }
	for header, want := range map[string]time.Duration{
		"": 4500 * time.Millisecond, "10": 9500 * time.Millisecond, "0.4": 300 * time.Millisecond,
		"1e300": 19500 * time.Millisecond, "-1": 4500 * time.Millisecond, "NaN": 4500 * time.Millisecond,
	} {
		synctest.Test(t, func(t *testing.T) {
			request, started := httptest.NewRequest(http.MethodGet, "/metrics", nil), time.Now()
			request.Header.Set("X-Prometheus-Scrape-Timeout-Seconds", header)
			site.Handler().ServeHTTP(httptest.NewRecorder(), request)
			if took := time.Since(started); took != want {
				t.Errorf("%q: answered after %s of fake time, want %s", header, took, want)
			}
		})
	}
}

func TestSlowClientsHoldUpNoOther(t *testing.T) {
	help := strings.Repeat("x", 1<<20)
	server := httptest.NewServer(siteOf(gauge(help)).Handler())
	defer server.Close()
	plain := &http.Client{Transport: &http.Transport{DisableCompression: true}}
	for range 10 {
		unread, err := plain.Get(server.URL + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		defer unread.Body.Close()
	}
	var scrapes sync.WaitGroup
	for range 20 {
		scrapes.Go(func() {
			response, err := http.Get(server.URL + "/metrics")
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			if body, err := io.ReadAll(response.Body); err != nil || !response.Uncompressed || !strings.HasSuffix(string(body), "# HELP m "+help+"\n# TYPE m gauge\nm 1\n") {
				t.Errorf("got %d bytes, gzip %t, %v", len(body), response.Uncompressed, err)
			}
		})
	}
	scrapes.Wait()
}

func TestOnlyAScraperThatAsksGetsGzip(t *testing.T) {
	help := strings.Repeat("x", 1<<20)
	handler := siteOf(gauge(help)).Handler()
	for accepted, want := range map[string]string{"": "", "identity": "", "gzip;q=0": "", "gzip": "gzip", "gzip;q=1.0": "gzip", "zstd, gzip": "gzip"} {
		request, reply := httptest.NewRequest(http.MethodGet, "/metrics", nil), httptest.NewRecorder()
		request.Header.Set("Accept-Encoding", accepted)
		handler.ServeHTTP(reply, request)
		if got := reply.Header().Get("Content-Encoding"); got != want {
			t.Fatalf("%q gets the encoding %q, want %q", accepted, got, want)
		}
		var body io.Reader = reply.Body
		if want == "gzip" {
			var err error
			if body, err = gzip.NewReader(body); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := io.ReadAll(body); err != nil || !strings.HasSuffix(string(got), "# HELP m "+help+"\n# TYPE m gauge\nm 1\n") {
			t.Errorf("%q gets %d bytes, which is not the whole reply: %v", accepted, len(got), err)
		}
	}
}

func TestRoutesBeforeReadyAndWithoutAPage(t *testing.T) {
	site := siteOf()
	site.Ready = func() bool { return false }
	handler := site.Handler()
	for path, want := range map[string]int{"/-/healthy": 200, "/-/ready": 503, "/runbooks": 200, "/": 404, "/status.json": 404} {
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil)); reply.Code != want {
			t.Errorf("%s: got %d, want %d", path, reply.Code, want)
		}
	}
}

func TestTheFormatIsNegotiated(t *testing.T) {
	request, reply := httptest.NewRequest(http.MethodGet, "/metrics?name[]=m", nil), httptest.NewRecorder()
	request.Header.Set("Accept", string(expfmt.NewFormat(expfmt.TypeProtoDelim)))
	siteOf(gauge("help")).Handler().ServeHTTP(reply, request)
	var got dto.MetricFamily
	if err := expfmt.NewDecoder(reply.Body, expfmt.NewFormat(expfmt.TypeProtoDelim)).Decode(&got); err != nil || got.GetName() != "m" {
		t.Errorf("got %v, %v", &got, err)
	}
}

func TestScrapesPastTheLimitAreRefused(t *testing.T) {
	for limit, wantRefused := range map[int]int32{0: 0, 3: 2} {
		synctest.Test(t, func(t *testing.T) {
			site := siteOf(gauge("help"))
			site.Snapshot, site.MaxRequests = func(ctx context.Context) struct{} { return <-ctx.Done() }, limit
			handler := site.Handler()
			var refused atomic.Int32
			scrape := func() {
				reply := httptest.NewRecorder()
				if handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil)); reply.Code == http.StatusServiceUnavailable {
					refused.Add(1)
				}
			}
			var scrapes sync.WaitGroup
			for range 5 {
				scrapes.Go(scrape)
			}
			scrapes.Wait()
			if scrape(); refused.Load() != wantRefused {
				t.Errorf("with a limit of %d, %d of 5 at once and 1 later were refused", limit, refused.Load())
			}
		})
	}
}

func TestAtTheLimitTheLongestIdleConnectionMakesRoom(t *testing.T) {
	limit, conns := connectionLimit{most: 2}, map[string]net.Conn{}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		conns[name], _ = net.Pipe()
	}
	for i, step := range []struct {
		conn   string
		state  http.ConnState
		closed string
	}{
		{"a", http.StateNew, ""}, {"b", http.StateNew, ""}, {"a", http.StateActive, ""}, {"a", http.StateIdle, ""},
		{"c", http.StateNew, "b"}, {"b", http.StateActive, ""}, {"b", http.StateClosed, ""},
		{"a", http.StateActive, ""}, {"c", http.StateActive, ""}, {"d", http.StateNew, "a"}, // all are busy
		{"c", http.StateClosed, ""}, {"e", http.StateNew, ""},
	} {
		if got := limit.update(conns[step.conn], step.state); got != conns[step.closed] {
			t.Errorf("step %d: want %q closed", i, step.closed)
		}
	}
}

func TestTheSchemeIsThatOfTheScrape(t *testing.T) {
	for _, want := range []string{"http", "https"} {
		site, got := siteOf(), ""
		site.SetScheme = func(scheme string) { got = scheme }
		site.Handler().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, want+"://w1/metrics", nil))
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPageIsNeverCachedAndRunsOnlyItsOwnScript(t *testing.T) {
	renders := func(err error) func(io.Writer, struct{}, url.Values) error {
		return func(io.Writer, struct{}, url.Values) error { return err }
	}
	site := siteOf()
	site.Pages = []Page[struct{}]{
		{Path: "/page", Render: renders(nil), Script: "alert('Hello, world.');"}, {Path: "/json", Render: renders(nil)}, {Path: "/error", Render: renders(io.EOF)},
	}
	for path, wantScripts := range map[string]string{"/page": "'sha256-qznLcsROx4GACP2dm0UCKCzCG+HiZ1guq6ZZDob/Tng='", "/json": "", "/error": ""} {
		reply := httptest.NewRecorder()
		site.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		others, scripts, _ := strings.Cut(reply.Header().Get("Content-Security-Policy"), "script-src ")
		if reply.Header().Get("Cache-Control") != "no-store" || scripts != wantScripts || !strings.HasPrefix(others, "default-src 'none'") {
			t.Errorf("%s: %v", path, reply.Header())
		}
	}
}
