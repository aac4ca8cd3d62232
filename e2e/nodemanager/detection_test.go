//go:build e2e

package nodemanager

import (
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// BenchmarkDetection measures, with YARN's default intervals, the time from a fault to our metric and to the
// ResourceManager's state. It scrapes without pause, so add the scrape interval to our figure. The fault comes just
// after the daemons start their timers, which is close to YARN's worst case. It takes a quarter of an hour.
func BenchmarkDetection(b *testing.B) {
	b.Run("disk", func(b *testing.B) {
		measureDetection(b, "yarn_node_healthy", "UNHEALTHY", func(disk lab.Disk, _ *lab.Process) { disk.LeaveFree(b, 0) })
	})
	b.Run("nodemanager", func(b *testing.B) {
		measureDetection(b, "yarn_nodemanager_up", "LOST", func(_ lab.Disk, nodeManager *lab.Process) { nodeManager.Kill(b) })
	})
}

func measureDetection(b *testing.B, metric, state string, fault func(lab.Disk, *lab.Process)) {
	lab.Benchmark(b, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		disk := lab.Tmpfs(b, 16*lab.MiB)
		conf := workerConf(b, lab.Site{"yarn.nodemanager.local-dirs": disk.Path})
		h.ResourceManager(b, lab.JVM{ConfDir: conf})
		nodeManager := startNodeManager(b, h, lab.JVM{ConfDir: conf})
		awaitState(b, "RUNNING")
		e := lab.StartExporter(b)
		e.Await(b, 1, metric)

		start := time.Now()
		fault(disk, nodeManager)
		e.Await(b, 0, metric)
		b.ReportMetric(time.Since(start).Seconds(), "s-to-metric")
		for resourceManagerSays(state) != nil {
			if time.Since(start) > 20*time.Minute {
				b.Fatalf("the node is still not %s", state)
			}
			time.Sleep(500 * time.Millisecond)
		}
		b.ReportMetric(time.Since(start).Seconds(), "s-to-"+state)
		b.ReportMetric(0, "ns/op")
	})
}
