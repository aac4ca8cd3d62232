//go:build e2e

package cluster_test

import (
	"strings"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestFailoversAndOutages(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		zooKeeper := h.ZooKeeper(t, lab.AllowMonitor)
		ha := h.StartHA(t, quickSessions())
		e := watch(t, ha.ConfDir)
		active, standby := ha.Active(t)
		m := awaitAll(t, e, "a healthy pair", func(m lab.Metrics) []error {
			_, noGC := m.Value("yarn_resourcemanager_gc_seconds_total", "rm_id", active)
			return []error{
				noGC, m.Is(1, activeCount), m.Is(0, failovers), m.Is(0, stalled), m.Is(1, "yarn_zookeeper_up", "server", lab.ZooKeeperAddress),
				m.Is(1, "yarn_resourcemanager_ha_state", "rm_id", standby, "state", "STANDBY"), m.Absent("yarn_resourcemanager_request_error"),
				m.Is(1, "yarn_resourcemanager_info", "rm_id", active, "version", h.Release, "state_store", "ZKRMStateStore"),
				m.Is(1, "yarn_cluster_info", "yarn_cluster_id", lab.ClusterID),
			}
		})
		if info, _ := lab.Get(lab.HAURL(active) + "/ws/v1/cluster/info"); strings.Contains(string(info), "TERMINATED") { // a working active can say so
			e.AwaitAbsent(t, "yarn_resourcemanager_zookeeper_connected", "rm_id", active)
		} else {
			e.Await(t, 1, "yarn_resourcemanager_zookeeper_connected", "rm_id", active)
		}
		if isHadoop2(h) {
			must(t, m.Absent("yarn_resourcemanager_gc_seconds_total", "rm_id", standby))
		}

		step("a frozen standby costs nothing else")
		ha.Managers[standby].Signal(t, syscall.SIGSTOP)
		m = e.Await(t, 0, "yarn_resourcemanager_up", "rm_id", standby)
		must(t, m.Is(1, activeCount), m.Is(0, stalled), m.Is(1, "yarn_resourcemanager_request_error", "rm_id", standby, "api", "info", "cause", "timeout"))
		ha.Managers[standby].Signal(t, syscall.SIGCONT)

		step("a killed active")
		ha.Managers[active].Kill(t)
		m = e.Await(t, 1, "yarn_resourcemanager_active", "rm_id", standby)
		must(t, m.Is(0, "yarn_resourcemanager_up", "rm_id", active), m.Is(1, failovers))
		awaitFailover(t, e, "from", active, "to", standby, "cause", "restart")

		step("no active at all")
		ha.Managers[standby].Kill(t)
		m = e.Await(t, 0, activeCount)
		must(t, m.Absent("yarn_cluster_nodes"), m.Absent(stalled), m.Is(1, "yarn_zookeeper_up"))
		once(t, 2, ha.ConfDir)

		step("two activations between two looks")
		e.Signal(t, syscall.SIGSTOP)
		ha.Start(t, active, standby)
		ha.FailOver(t)
		e.Signal(t, syscall.SIGCONT)
		must(t, e.Await(t, 1, activeCount).Is(3, failovers))

		outage := func(begin, end func()) {
			t.Helper()
			innocent := ha.Submit(t, "ann")
			ha.AwaitState(t, innocent, "ACCEPTED")
			before, err := e.Await(t, 0, stalled).Value(failovers)
			lab.Must(t, err)
			begin()
			ha.Kill(t, innocent, "ann", 10)
			e.Await(t, 0, "yarn_zookeeper_up")
			must(t, e.Await(t, 0, activeCount).Is(1, missing, "signal", "commits", "cause", "unreachable"))
			end()
			m := awaitAll(t, e, "recovery", func(m lab.Metrics) []error {
				return []error{m.Is(1, activeCount), m.Is(1, "yarn_zookeeper_up"), m.Is(0, stalled)}
			})
			if after, _ := m.Value(failovers); after <= before {
				t.Errorf("the activation after the outage was not counted: %v, then %v", before, after)
			}
			awaitFailover(t, e, "cause", "zookeeper")
		}
		step("ZooKeeper frozen")
		outage(func() { zooKeeper.Signal(t, syscall.SIGSTOP) }, func() { zooKeeper.Signal(t, syscall.SIGCONT) })
		step("ZooKeeper killed")
		outage(func() { zooKeeper.Kill(t) }, func() { zooKeeper.Start(t, lab.AllowMonitor) })
		blamesOnly(t, e)
	})
}
