//go:build e2e

package faults

import (
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

func TestASlowDiskThatFillsIsUnhealthy(t *testing.T) {
	for name, slow := range map[string]struct {
		slowDown func(lab.FuseDisk)
		flags    []string
	}{
		"every call takes 0.75 s": {func(disk lab.FuseDisk) { disk.Delay(750 * time.Millisecond) }, nil},
		"fsync takes 2.5 s":       {func(disk lab.FuseDisk) { disk.DelayFsync(2500 * time.Millisecond) }, []string{"--dirs.write-probe"}},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func() {
				disk := lab.Fuse(t)
				flags := configure(t, lab.Site{localDirs: lab.Mkdir(t, disk.Path, "local")}, slow.flags...)
				exporter := lab.StartExporter(t, flags...)
				exporter.Await(t, 1, "yarn_node_healthy")
				slow.slowDown(disk)
				exporter.Await(t, 1, hazard, "hazard", "unresponsive")

				disk.LeaveFree(3 * lab.GiB)
				filled := time.Now()
				exporter.Await(t, 0, "yarn_node_healthy")
				t.Logf("unhealthy after %v", time.Since(filled))
				throughout(t, 4*time.Second, func() error { return scrape(t, exporter).Is(0, "yarn_node_healthy") })
				check(t, flags, 2, "97")
			})
		})
	}
}

func TestOneScrapersDeadlineIsNotAnothersAnswer(t *testing.T) {
	inLab(t, func() {
		listen(t, "127.0.0.1:8042", func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 4096)) // the request
			time.Sleep(1200 * time.Millisecond)
			_, _ = io.WriteString(conn, replyStart+`","id":"localhost:1"},"beans":[]}`)
		})
		exporter := lab.StartExporter(t, configure(t, nil)...)
		exporter.Await(t, 1, "yarn_nodemanager_up")
		for range 3 {
			hurried := make(chan lab.Metrics, 1)
			go func() {
				defer close(hurried)
				hurried <- scrapeWith(t, http.DefaultClient, exporter, "1")
			}()
			time.Sleep(200 * time.Millisecond) // so that the patient scraper joins the hurried one's request
			all(t, scrapeWith(t, http.DefaultClient, exporter, "10").Is(1, "yarn_nodemanager_up"))
			if (<-hurried).Is(0, "yarn_nodemanager_up") == nil {
				t.Error("a short timeout shows the NodeManager as down")
			}
		}
	})
}

// scrapeWith sends Prometheus's header for a timeout of so many seconds.
func scrapeWith(t *testing.T, client *http.Client, exporter *lab.Exporter, seconds string) lab.Metrics {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, exporter.URL+"/metrics", nil)
	lab.Must(t, err)
	request.Header.Set("X-Prometheus-Scrape-Timeout-Seconds", seconds)
	reply, err := client.Do(request)
	lab.Must(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	lab.Must(t, err)
	return lab.ParseMetrics(t, string(body))
}
