//go:build e2e

package bench

import (
	"errors"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// BenchmarkDefaults is what a user meets: both exporters with no flags, on a worker whose NodeManager runs.
func BenchmarkDefaults(b *testing.B) {
	lab.Benchmark(b, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		disks := ext4Disks(b)
		jvm := lab.JVM{ConfDir: lab.ConfDir(b, workerSite(b, disks).With(lab.Site{"yarn.nodemanager.aux-services": "mapreduce_shuffle"}))}
		h.ResourceManager(b, jvm)
		nodeManager := h.NodeManager(b, jvm)
		nodeManager.AwaitRegistered(b)

		exporter := withDefaults(b, "yarn_health_exporter", lab.ExporterCommand(b), "10842")
		wantDirs(b, exporter.AwaitMetrics(b, "the NodeManager and its shuffle", allUp), disks)
		nodeExporter := withDefaults(b, "node_exporter", nodeExporterCommand(b), "9100")
		wantFilesystems(b, nodeExporter.Scrape(b), disks)

		warmUp(b, exporter, nodeExporter)
		var costs []cost
		busy, elapsed := cpuDuring(b, nodeManager, func() { costs = measure(b, fewScrapes, exporter, nodeExporter) })
		lab.Must(b, allUp(exporter.Scrape(b))) // a scrape that gets no answer is cheaper
		// Heartbeats and monitors run whether or not we ask.
		idle := millis(elapsed) * idleShare(b, nodeManager, 5*time.Second)
		caused := (millis(busy) - idle) / fewScrapes

		printCosts(b, "defaults, 24 ext4 disks", costs[0], costs[1])
		printTable(b,
			"the NodeManager's CPU for each of our scrapes\tms",
			fmt.Sprintf("in all\t%.2f", millis(busy)/fewScrapes),
			fmt.Sprintf("less what it uses when idle\t%.2f", caused),
		)
		b.ReportMetric(caused, "NodeManager-ms/scrape")
	})
}

// withDefaults adds no flag, not even an address: every port is free in the lab.
func withDefaults(b *testing.B, name string, cmd *exec.Cmd, port string) target {
	b.Helper()
	exporter := &lab.Exporter{Process: lab.Start(b, name, cmd), URL: "http://127.0.0.1:" + port}
	exporter.AwaitURL(b, exporter.URL+"/metrics")
	return target{exporter, name}
}

func allUp(m lab.Metrics) error {
	return errors.Join(
		m.Is(1, "yarn_node_healthy"),
		m.Is(1, "yarn_nodemanager_up"),
		m.Is(1, "yarn_shuffle_up", "aux_service", "mapreduce_shuffle"),
		m.Absent("yarn_nodemanager_request_error"),
	)
}
