//go:build e2e

package cluster_test

import (
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestTheOnlyNodeOfAPartitionDies(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		const queue = "yarn.scheduler.capacity.root."
		h.ZooKeeper(t)
		ha := h.StartHA(t, lab.Site{
			"yarn.resourcemanager.ha.enabled": "false", "yarn.nm.liveness-monitor.expiry-interval-ms": "20000",
			"yarn.node-labels.enabled": "true", "yarn.node-labels.fs-store.root-dir": "file://" + lab.Dir(t),
			queue + "accessible-node-labels.gpu.capacity": "100", queue + "default.accessible-node-labels.gpu.capacity": "100",
			queue + "default.accessible-node-labels": "gpu",
			"yarn.scheduler.minimum-allocation-mb":   "1024", // four of the eight jobs fit
			"yarn.nodemanager.resource.memory-mb":    "4096", "yarn.nodemanager.resource.cpu-vcores": "3", "yarn.nodemanager.address": "0.0.0.0:8041",
		})
		ha.Admin(t, "-addToClusterNodeLabels", "gpu")
		ha.Admin(t, "-replaceLabelsOnNode", "localhost=gpu")
		nm := ha.NodeManager(t, nil)
		e, marker := watch(t, ha.ConfDir), lab.Dir(t)+"/maintenance"
		worker := lab.StartExporter(t, "--maintenance.file="+marker)
		worker.Await(t, 1, "yarn_node_ready")
		flags := []string{"--workers", "--sd.node-port=" + worker.URL[strings.LastIndex(worker.URL, ":")+1:]}
		wantWorker := func(code int, status string) {
			t.Helper()
			if workers := once(t, code, ha.ConfDir, flags...).Workers; len(workers) != 1 || workers[0].Status != status || workers[0].State != "RUNNING" {
				t.Errorf("want %s, got %+v", status, workers)
			}
		}
		wantWorker(0, "healthy")

		step("a queue on a healthy partition is no trouble")
		job := lab.Job{User: "ann", Command: "sleep 600", Partition: "gpu"}
		for range 8 {
			job.Submit(t, lab.HAURL("rm1"))
		}
		awaitAll(t, e, "pending work", func(m lab.Metrics) []error {
			return []error{
				m.Is(4, "yarn_partition_pending_containers", "partition", "gpu"), m.Is(4, "yarn_cluster_pending_applications"),
				m.Is(4096*lab.MiB, "yarn_cluster_memory_bytes", "state", "usable"), m.Is(3, "yarn_partition_vcores", "partition", "gpu", "state", "usable"),
				m.Is(0, "yarn_partition_starved", "partition", "gpu"),
			}
		})

		step("the NodeManager is dead, and still RUNNING")
		nm.Kill(t)
		wantWorker(2, "not ready")
		lab.WriteFile(t, strings.TrimSuffix(marker, "/maintenance"), "maintenance", "", 0o644)
		wantWorker(0, "maintenance")
		worker.Stop(t)
		wantWorker(3, "unknown")

		step("it is LOST")
		m := e.Await(t, 1, "yarn_partition_starved", "partition", "gpu")
		must(t, m.Is(4096*lab.MiB, "yarn_partition_memory_bytes", "partition", "gpu", "state", "lost"), m.Is(0, "yarn_cluster_vcores", "state", "usable"))
		waiting := once(t, 2, ha.ConfDir).Waiting
		if oldest := waiting.Oldest; waiting.Containers == 0 || *waiting.MemoryBytes == 0 || oldest == nil || *oldest.Seconds < 10 || oldest.Reason == "" {
			t.Errorf("got %+v and %+v", waiting, oldest)
		}
	})
}
