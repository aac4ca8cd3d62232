//go:build e2e

package cluster_test

import (
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestNodes(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions().With(lab.Site{
			"yarn.nm.liveness-monitor.expiry-interval-ms":      "15000",
			"yarn.nodemanager.disk-health-checker.interval-ms": "500",
		}))
		e := watch(t, ha.ConfDir, "--nodes.expected=2")
		elastic := watch(t, ha.ConfDir, "--nodes.forget-after=5s")
		e.Await(t, 0, "yarn_cluster_nodes", "state", "RUNNING")
		if _, err := lab.Get(e.URL + "/sd"); err == nil {
			t.Error("/sd answers before any node was listed")
		}

		step("two NodeManagers on a host")
		disk := lab.Tmpfs(t, 64*lab.MiB)
		firstSite := lab.Site{"yarn.nodemanager.local-dirs": disk.Path, "yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb": "16"}
		first := ha.NodeManager(t, firstSite)
		second := ha.NodeManager(t, lab.Site{"yarn.nodemanager.webapp.address": "0.0.0.0:8043", "yarn.nodemanager.localizer.address": "0.0.0.0:8041"})
		e.Await(t, 2, "yarn_cluster_nodes", "state", "RUNNING")
		once(t, 0, ha.ConfDir, "--nodes.expected=2")

		step("a crash and a restart on a new port, then a full disk")
		first.Kill(t)
		first = ha.NodeManager(t, firstSite)
		disk.LeaveFree(t, lab.MiB)
		e.Await(t, 1, "yarn_cluster_node_health_report", "yarn_node", "localhost", "nodemanager", "8042", "class", "disks_full")
		active, _ := ha.Active(t)
		ha.Managers[active].AwaitLog(t, "from RUNNING to LOST")
		view := once(t, 2, ha.ConfDir)
		if counts := view.Nodes.Counts; len(counts) != 2 || counts["UNHEALTHY"] != 1 || counts["RUNNING"] != 1 {
			t.Errorf("a new exporter counts %v", counts)
		}
		m := e.Scrape(t)
		must(t, m.Is(1, nodeState, "nodemanager", "8042", "state", "UNHEALTHY"), m.Is(0, "yarn_cluster_nodes", "state", "LOST"))

		step("SHUTDOWN against LOST")
		second.Stop(t)
		first.Kill(t)
		m = e.Await(t, 1, nodeState, "nodemanager", "8042", "state", "LOST")
		must(t, m.Is(1, nodeState, "nodemanager", "8043", "state", "SHUTDOWN"), m.Is(1, "yarn_cluster_nodes", "state", "LOST"), m.Is(2, "yarn_cluster_expected_nodes"))

		step("a failover forgets both")
		ha.Managers[active].Kill(t)
		e.Await(t, 0, activeCount)
		const worker = `[{"targets":["localhost:10842"],"labels":{"yarn_cluster":"lab","yarn_node":"localhost","rack":"/default-rack"}}]` + "\n"
		if targets, err := lab.Get(e.URL + "/sd"); string(targets) != worker {
			t.Errorf("/sd without an active: %s %v", targets, err)
		}
		must(t, e.Await(t, 1, nodeState, "nodemanager", "8042", "state", "MISSING").Is(1, nodeState, "nodemanager", "8043", "state", "SHUTDOWN"))
		awaitAll(t, elastic, "departed hosts to be forgotten", func(m lab.Metrics) []error {
			return []error{m.Is(0, "yarn_cluster_nodes", "state", "MISSING"), m.Absent(nodeState), m.Is(1, "yarn_cluster_elastic")}
		})
		if targets, err := lab.Get(elastic.URL + "/sd"); string(targets) != "[]\n" {
			t.Errorf("/sd of an elastic cluster: %s %v", targets, err)
		}
	})
}

func TestHostsFiles(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step, dir := steps(t), lab.Dir(t)
		write := func(name, hosts string) string { return lab.WriteFile(t, dir, name, hosts, 0o644) }
		h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions().With(lab.Site{
			"yarn.nm.liveness-monitor.expiry-interval-ms": "6000",
			"yarn.resourcemanager.nodes.include-path":     write("include", ""),
			"yarn.resourcemanager.nodes.exclude-path":     write("exclude", "127.0.0.9\n"),
		}))
		e := watch(t, ha.ConfDir)

		step("only an excluded host is listed")
		e.Await(t, 1, "yarn_cluster_nodes", "state", "DECOMMISSIONED")
		if targets, err := lab.Get(e.URL + "/sd"); err == nil {
			t.Errorf("/sd answers %s", targets)
		}
		once(t, 2, ha.ConfDir)
		once(t, 0, ha.ConfDir, "--nodes.expected=0")

		step("an included host never registers; the other is there by its address")
		write("include", "127.0.0.1\n127.0.0.7\n")
		ha.Admin(t, "-refreshNodes")
		nm := ha.NodeManager(t, nil)
		m := awaitAll(t, e, "one of two", func(m lab.Metrics) []error {
			return []error{m.Is(1, nodeState, "yarn_node", "127.0.0.7", "state", "MISSING"), m.Is(1, "yarn_cluster_nodes", "state", "RUNNING")}
		})
		must(t, m.Is(1, "yarn_cluster_nodes", "state", "MISSING"), m.Is(2, "yarn_cluster_expected_nodes"))

		step("a LOST node is excluded")
		nm.Kill(t)
		e.Await(t, 1, nodeState, "yarn_node", "localhost", "state", "LOST")
		write("exclude", "127.0.0.1 127.0.0.7\n")
		ha.Admin(t, "-refreshNodes")
		must(t, e.Await(t, 1, nodeState, "yarn_node", "localhost", "state", "DECOMMISSIONED").Is(0, "yarn_cluster_nodes", "state", "LOST"))
		once(t, 0, ha.ConfDir)
	})
}
