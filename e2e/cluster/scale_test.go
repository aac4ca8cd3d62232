//go:build e2e

package cluster_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"yarn_health_exporter/e2e/lab"
)

// BenchmarkNodes scrapes the built binary while it watches a node list made from a real ResourceManager's entry. It needs no root.
// The time for a list includes the wait for a turn in the request budget, up to 0.2 s.
func BenchmarkNodes(b *testing.B) {
	entry, err := os.ReadFile("testdata/node-3.4.2.json")
	lab.Must(b, err)
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			nodes := make([]string, count)
			for i := range nodes {
				nodes[i] = strings.ReplaceAll(string(entry), "localhost", fmt.Sprintf("worker%05d.example.org", i))
			}
			replies := map[string]string{
				"info":          `{"clusterInfo":{"haState":"ACTIVE","startedOn":1}}`,
				"jmx":           `{"beans":[]}`,
				"metrics":       `{"clusterMetrics":{"appsSubmitted":0}}`,
				"appstatistics": `{"appStatInfo":{"statItem":[{"state":"RUNNING","count":0}]}}`,
				"apps":          `{"apps":{}}`,
				"nodes":         `{"nodes":{"node":[` + strings.Join(nodes, ",") + `]}}`,
			}
			rm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, replies[path.Base(r.URL.Path)]) }))
			b.Cleanup(rm.Close)
			address := lab.FreeAddress(b)
			exporter := exec.CommandContext(b.Context(), "../../yarn_health_exporter", "cluster", "--resourcemanager.url="+rm.URL, "--web.listen-address="+address)
			lab.Must(b, exporter.Start())
			b.Cleanup(func() { _ = exporter.Wait() }) // the context has killed it
			url := "http://" + address + "/metrics"
			var metrics lab.Metrics
			scrape := func() error {
				body, err := lab.Get(url)
				metrics = lab.ParseMetrics(b, string(body))
				return errors.Join(err, metrics.Is(float64(count), "yarn_cluster_nodes", "state", "RUNNING"))
			}
			lab.Eventually(b, "the nodes", scrape)

			for b.Loop() {
				_, err := lab.Get(url)
				lab.Must(b, err)
			}
			var burst errgroup.Group // counts towards the peak
			for range 40 {
				burst.Go(func() error {
					_, err := lab.Get(url)
					return err
				})
			}
			lab.Must(b, burst.Wait())

			lab.Must(b, scrape())
			read, err := metrics.Value("yarn_health_exporter_collector_duration_seconds", "collector", "nodes")
			lab.Must(b, err)
			process, err := procfs.NewProc(exporter.Process.Pid)
			lab.Must(b, err)
			status, err := process.NewStatus()
			lab.Must(b, err)
			b.ReportMetric(read*1000, "ms/list")
			b.ReportMetric(float64(status.VmHWM)/float64(lab.MiB), "peak-RSS-MiB")
		})
	}
}
