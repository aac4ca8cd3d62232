//go:build e2e

// Package cluster_test runs the cluster command against two real ResourceManagers and a real ZooKeeper.
package cluster_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/report"
)

const (
	activeCount  = "yarn_cluster_active_resourcemanagers"
	failovers    = "yarn_cluster_failovers_total"
	lastFailover = "yarn_cluster_failover_timestamp_seconds"
	noActive     = "yarn_cluster_no_active_cause"
	stalled      = "yarn_state_store_stalled"
	stallCause   = "yarn_state_store_stall_cause"
	suspect      = "yarn_state_store_suspect"
	missing      = "yarn_state_store_signal_missing"
	nodeState    = "yarn_cluster_node_state"
)

// quickSessions makes a killed active's lock expire in 6 s, and a stall count after 12 s.
func quickSessions() lab.Site { return lab.Site{"yarn.resourcemanager.zk-timeout-ms": "6000"} }

func clusterArgs(confDir string, more ...string) []string {
	return append([]string{"cluster", "--hadoop.conf-dir=" + confDir, "--resourcemanager.poll-interval=2s"}, more...)
}

func watch(t *testing.T, confDir string, more ...string) *lab.Exporter {
	t.Helper()
	e := lab.StartExporter(t, clusterArgs(confDir, more...)...)
	// The log has only changes of state, which do not say why a suspect is missing.
	t.Cleanup(func() {
		if t.Failed() {
			status, err := lab.Get(e.URL + "/status.json")
			t.Logf("the exporter's status (%v): %s", err, status)
		}
	})
	return e
}

func once(t *testing.T, wantCode int, confDir string, more ...string) report.Cluster {
	t.Helper()
	result := lab.RunExporter(t, clusterArgs(confDir, append(more, "--once", "--output=json")...)...)
	if result.Code != wantCode {
		t.Fatalf("cluster --once exits with %d, want %d:\n%s%s", result.Code, wantCode, result.Stdout, result.Stderr)
	}
	var view report.Cluster
	lab.Must(t, json.Unmarshal([]byte(result.Stdout), &view))
	return view
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	lab.Must(t, errors.Join(errs...))
}

func awaitAll(t *testing.T, e *lab.Exporter, what string, check func(lab.Metrics) []error) lab.Metrics {
	t.Helper()
	return e.AwaitMetrics(t, what, func(m lab.Metrics) error { return errors.Join(check(m)...) })
}

// awaitFailover waits until the latest failover has these labels.
func awaitFailover(t *testing.T, e *lab.Exporter, labels ...string) {
	t.Helper()
	e.AwaitMetrics(t, "a failover with "+strings.Join(labels, " "), func(m lab.Metrics) error {
		_, err := m.Value(lastFailover, append(labels, "failover", "1")...)
		return err
	})
}

// isHadoop2 has ZooKeeper 3.4, which counts no reconnections, and a standby that redirects /jmx.
func isHadoop2(h lab.Hadoop) bool { return strings.HasPrefix(h.Release, "2.") }

// blamesOnly fails if the exporter has ever logged a suspect but these.
func blamesOnly(t *testing.T, e *lab.Exporter, culprits ...string) {
	t.Helper()
	for line := range strings.Lines(e.Log()) {
		_, rest, named := strings.Cut(line, `state="application_`)
		if id, _, _ := strings.Cut(rest, " "); named && !slices.Contains(culprits, "application_"+id) {
			t.Errorf("an innocent was blamed: %s", line)
		}
	}
}

// steps logs the parts of a test that share their daemons, and so cannot be subtests.
func steps(t *testing.T) func(string) {
	started := time.Now()
	return func(name string) {
		t.Helper()
		t.Logf("%3.0f s: %s", time.Since(started).Seconds(), name)
	}
}
