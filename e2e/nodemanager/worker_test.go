//go:build e2e

// Package nodemanager tests the built exporter beside a real NodeManager: how it finds it, what it reads
// from it, and what it says when the NodeManager goes away.
package nodemanager

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

const (
	diskChecker   = "yarn.nodemanager.disk-health-checker."
	healthChecker = "yarn.nodemanager.health-checker."
	mapReduce     = "mapreduce_shuffle"
	spark         = "spark_shuffle"
)

// workerConf makes a conf dir for a NodeManager with the MapReduce shuffle. Its fixed port keeps its id across restarts.
func workerConf(t testing.TB, more lab.Site) string {
	t.Helper()
	return lab.ConfDir(t, lab.Site{
		"yarn.nodemanager.address":      "0.0.0.0:8041",
		"yarn.nodemanager.aux-services": mapReduce,
		"yarn.nodemanager.local-dirs":   lab.Tmpfs(t, 16*lab.MiB).Path,
	}.With(more))
}

// allShuffles lists and configures the shuffle services that the release can run. Spark 3.5 needs Hadoop 3.
func allShuffles(h lab.Hadoop) (services []string, site lab.Site) {
	if strings.HasPrefix(h.Release, "2.") {
		return []string{mapReduce}, nil
	}
	return []string{mapReduce, spark}, lab.Site{
		"yarn.nodemanager.aux-services":                     mapReduce + "," + spark,
		"yarn.nodemanager.aux-services.spark_shuffle.class": "org.apache.spark.network.yarn.YarnShuffleService",
	}
}

// startNodeManager returns once the ResourceManager has accepted it and its web server listens.
func startNodeManager(t testing.TB, h lab.Hadoop, jvm lab.JVM) *lab.Process {
	t.Helper()
	nodeManager := h.NodeManager(t, jvm)
	nodeManager.AwaitRegistered(t)
	nodeManager.AwaitLog(t, "started at 804")
	return nodeManager
}

// resourceManagerSays returns an error unless the ResourceManager lists the one node in that state.
func resourceManagerSays(state string) error {
	type node struct{ State string }
	reply, err := lab.GetJSON[struct{ Nodes struct{ Node []node } }](lab.ResourceManagerURL + "/ws/v1/cluster/nodes?states=" + state)
	if err == nil && !slices.Contains(reply.Nodes.Node, node{state}) {
		err = fmt.Errorf("the ResourceManager has no %s node", state)
	}
	return err
}

func awaitState(t testing.TB, state string) {
	t.Helper()
	lab.Eventually(t, state, func() error { return resourceManagerSays(state) })
}

// expect reports every error, so that one run shows all that is wrong with a scrape.
func expect(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Error(err)
	}
}

func positive(m lab.Metrics, name string, labels ...string) error {
	value, err := m.Value(name, labels...)
	if err == nil && value <= 0 {
		err = fmt.Errorf("%s%q is %v, want more than 0", name, labels, value)
	}
	return err
}

// awaitAllUp returns a scrape in which the NodeManager, its /jmx and the shuffle services all answer.
func awaitAllUp(t testing.TB, e *lab.Exporter, services ...string) lab.Metrics {
	t.Helper()
	return e.AwaitMetrics(t, "the NodeManager to answer", func(m lab.Metrics) error {
		err := errors.Join(m.Is(1, "yarn_nodemanager_up"), positive(m, "yarn_nodemanager_heap_used_bytes"), m.Absent("yarn_nodemanager_request_error"))
		for _, service := range services {
			err = errors.Join(err, m.Is(1, "yarn_shuffle_up", "aux_service", service))
		}
		return err
	})
}

// expectQuietProbes scrapes 100 times and fails if the NodeManager logs anything meanwhile.
func expectQuietProbes(t *testing.T, e *lab.Exporter, nodeManager *lab.Process, services ...string) {
	t.Helper()
	awaitAllUp(t, e, services...)
	logged, opened := len(nodeManager.Log()), connectionsAccepted(t)
	for range 100 {
		awaitAllUp(t, e, services...)
	}
	if probes := connectionsAccepted(t) - opened; probes < 100*len(services) {
		t.Errorf("100 scrapes made only %d connections", probes)
	}
	for line := range strings.Lines(nodeManager.Log()[logged:]) {
		if !strings.Contains(line, "GC") { // the pause monitor, on a busy machine
			t.Fatalf("the NodeManager logged:\n%.3000s", nodeManager.Log()[logged:])
		}
	}
}

func connectionsAccepted(t *testing.T) (count int) {
	t.Helper()
	_, err := fmt.Sscan(lab.Exec(t, "awk", `$1 == "Tcp:" && $7 != "PassiveOpens" { print $7 }`, "/proc/net/snmp"), &count)
	lab.Must(t, err)
	return count
}
