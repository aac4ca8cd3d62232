package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	dto "github.com/prometheus/client_model/go"
)

func TestAScrapeIsAnsweredInsideItsTimeout(t *testing.T) {
	site := Site{Metrics: func(ctx context.Context) []*dto.MetricFamily { <-ctx.Done(); return nil }}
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
	family := &dto.MetricFamily{Name: new("m"), Help: &help, Type: new(dto.MetricType_GAUGE), Metric: []*dto.Metric{{Gauge: &dto.Gauge{Value: new(1.0)}}}}
	server := httptest.NewServer(Site{Metrics: func(context.Context) []*dto.MetricFamily { return []*dto.MetricFamily{family} }}.Handler())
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
			if body, err := io.ReadAll(response.Body); err != nil || !response.Uncompressed || string(body) != "# HELP m "+help+"\n# TYPE m gauge\nm 1\n" {
				t.Errorf("got %d bytes, gzip %t, %v", len(body), response.Uncompressed, err)
			}
		})
	}
	scrapes.Wait()
}

func TestRoutesBeforeReadyAndWithoutAPage(t *testing.T) {
	handler := Site{Ready: func() bool { return false }}.Handler()
	for path, want := range map[string]int{"/-/healthy": 200, "/-/ready": 503, "/runbooks": 200, "/": 404, "/status.json": 404} {
		reply := httptest.NewRecorder()
		if handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil)); reply.Code != want {
			t.Errorf("%s: got %d, want %d", path, reply.Code, want)
		}
	}
}
