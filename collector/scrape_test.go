package collector

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/server"
	"yarn_health_exporter/internal/testenv"
)

// BenchmarkScrape is for profiles: a gzipped scrape of 48 directories, without the network.
func BenchmarkScrape(b *testing.B) {
	root := b.TempDir()
	dirs := make([]string, 24)
	for i := range dirs {
		dirs[i] = filepath.Join(root, fmt.Sprint("data", i))
		if err := errors.Join(os.MkdirAll(dirs[i]+"/local", 0o755), os.Mkdir(dirs[i]+"/logs", 0o755)); err != nil {
			b.Fatal(err)
		}
	}
	list := func(name string) string { return strings.Join(dirs, name+",") + name }
	testenv.WriteSite(b, filepath.Join(root, "yarn-site.xml"), settings.KeyLocalDirs+"="+list("/local"), settings.KeyLogDirs+"="+list("/logs"))
	threads, err := probe.NewThreads()
	if err != nil {
		b.Fatal(err)
	}
	monitor := node.Start(b.Context(), node.Options{
		Source: settings.Source{Dir: root}, Enabled: judge.Enabled{Dirs: true}, Threads: threads, Logger: slog.New(slog.DiscardHandler),
	})
	monitor.Once(b.Context())
	registry, _ := Exporter(func() float64 { return 0 })
	handler := server.Site[*judge.Snapshot]{Snapshot: monitor.Snapshot, Gather: Node().Gather, Registry: registry}.Handler()
	request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	request.Header.Set("Accept-Encoding", "gzip")
	b.ReportAllocs()
	for b.Loop() {
		handler.ServeHTTP(httptest.NewRecorder(), request)
	}
}
