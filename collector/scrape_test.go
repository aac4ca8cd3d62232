package collector

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	dto "github.com/prometheus/client_model/go"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/server"
	"yarn_health_exporter/internal/testenv"
)

// BenchmarkScrape is for profiles: a gzipped scrape of 48 directories, without the network.
func BenchmarkScrape(b *testing.B) {
	root := b.TempDir()
	dirs := make([]string, 24)
	for i := range dirs {
		dirs[i] = filepath.Join(root, fmt.Sprint("data", i))
		if err := os.Mkdir(dirs[i], 0o755); err != nil {
			b.Fatal(err)
		}
	}
	list := strings.Join(dirs, ",")
	testenv.WriteSite(b, filepath.Join(root, "yarn-site.xml"), settings.KeyLocalDirs+"="+list, settings.KeyLogDirs+"="+list)
	monitor := node.Start(b.Context(), node.Options{
		Source: settings.Source{Dir: root}, Enabled: node.Enabled{Dirs: true}, Logger: slog.New(slog.DiscardHandler),
	})
	monitor.Settle(b.Context())
	collectors, process := Node(), Process()
	handler := server.Site{Metrics: func(ctx context.Context) []*dto.MetricFamily {
		return append(collectors.Gather(monitor.Snapshot(ctx)), process()...)
	}}.Handler()
	request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	request.Header.Set("Accept-Encoding", "gzip")
	b.ReportAllocs()
	for b.Loop() {
		handler.ServeHTTP(httptest.NewRecorder(), request)
	}
}
