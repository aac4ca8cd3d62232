//go:build e2e

package nodemanager

import (
	"strconv"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// TestOutage stops a NodeManager in each way. The very next scrape must know, and the outcome that
// the exporter foretold for a clean stop must be what the ResourceManager then shows.
func TestOutage(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	for name, supervised := range map[string]bool{"plain": false, "supervised": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lab.Run(t, lab.Needs{Hadoop: lab.Release(), Jars: []lab.Jars{lab.SparkShuffle()}}, func(h lab.Hadoop) { testOutages(t, h, supervised) })
		})
	}
}

func testOutages(t *testing.T, h lab.Hadoop, supervised bool) {
	services, site := allShuffles(h)
	conf := workerConf(t, site.With(lab.Site{
		"yarn.nm.liveness-monitor.expiry-interval-ms": "15000",
		"yarn.nodemanager.recovery.enabled":           strconv.FormatBool(supervised),
		"yarn.nodemanager.recovery.supervised":        strconv.FormatBool(supervised),
	}))
	h.ResourceManager(t, lab.JVM{ConfDir: conf})
	e := lab.StartExporter(t)
	outcome, recovery := "shutdown", 0.0
	if supervised {
		outcome, recovery = "lost", 1
	}

	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL, syscall.SIGTERM} {
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf, Classpath: lab.SparkShuffle().Classpath(t)})
		awaitState(t, "RUNNING")
		m := awaitAllUp(t, e, services...)
		expect(t,
			m.Is(1, "yarn_nodemanager_stop_outcome", "outcome", outcome),
			m.Is(recovery, "yarn_nodemanager_recovery_enabled"),
			m.Is(recovery, "yarn_nodemanager_recovery_supervised"),
			m.Is(15, "yarn_nodemanager_expiry_interval_seconds"))
		if supervised {
			expect(t, m.Is(1, "yarn_nodemanager_recovery_dir_usable"))
		}

		t.Logf("signal: %v", signal)
		nodeManager.Signal(t, signal)
		cause := "timeout"
		if signal != syscall.SIGSTOP {
			cause = "refused"
			nodeManager.Wait(t)
		}
		expectDown(t, e.Scrape(t), cause, services...)

		if signal == syscall.SIGTERM && !supervised {
			awaitState(t, "SHUTDOWN")
			continue
		}
		expect(t, resourceManagerSays("RUNNING"))
		awaitState(t, "LOST")
		if signal == syscall.SIGSTOP {
			nodeManager.Signal(t, syscall.SIGCONT)
			awaitAllUp(t, e, services...)
			nodeManager.Kill(t)
		}
	}
}

func expectDown(t *testing.T, m lab.Metrics, cause string, services ...string) {
	t.Helper()
	expect(t,
		m.Is(0, "yarn_nodemanager_up"),
		m.Is(1, "yarn_nodemanager_request_error", "api", "info", "cause", cause),
		m.Absent("yarn_nodemanager_reported_healthy"),
		m.Absent("yarn_nodemanager_heap_used_bytes"),
		m.Is(1, "yarn_dir_healthy", "kind", "local"), // its config is kept
		m.Is(1, "yarn_node_healthy"))
	for _, service := range services {
		expect(t, m.Is(0, "yarn_shuffle_up", "aux_service", service), m.Is(1, "yarn_shuffle_probe_error", "aux_service", service, "cause", cause))
	}
}

// TestRecoveryMistakes checks each finding against what the NodeManager then does.
func TestRecoveryMistakes(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		recovery := lab.Site{"yarn.nodemanager.recovery.enabled": "true"}
		ephemeral := lab.ConfDir(t, recovery.With(lab.Site{"yarn.nodemanager.local-dirs": lab.Dir(t)}))
		h.ResourceManager(t, lab.JVM{ConfDir: ephemeral})
		e := lab.StartExporter(t, "--hadoop.conf-dir="+ephemeral)
		expect(t, e.Await(t, 1, "yarn_config_findings", "kind", "recovery_ephemeral_port").Absent("yarn_node_healthy"))
		refusing := h.NodeManager(t, lab.JVM{ConfDir: ephemeral})
		refusing.AwaitLog(t, "Cannot support recovery with an ephemeral server port")
		refusing.Wait(t)

		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: workerConf(t, recovery)})
		awaitState(t, "RUNNING")
		m := awaitAllUp(t, lab.StartExporter(t))
		expect(t, m.Is(1, "yarn_config_findings", "kind", "recovery_unsupervised"), m.Is(1, "yarn_nodemanager_stop_outcome", "outcome", "shutdown"))
		nodeManager.Stop(t)
		awaitState(t, "SHUTDOWN")
	})
}

// TestVendorHadoop27 runs the oldest release under the version that HDP 2.6.5 gives it.
func TestVendorHadoop27(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: "2.7.3"}, func(h lab.Hadoop) {
		const version = "2.7.3.2.6.5.0-292"
		conf := workerConf(t, nil)
		lab.WriteFile(t, conf, "yarn-version-info.properties", "version="+version, 0o644)
		h.ResourceManager(t, lab.JVM{ConfDir: conf})
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf})
		awaitState(t, "RUNNING")

		asRoot := lab.ExporterCommand(t)
		asRoot.SysProcAttr = nil // it must still read the process once it has become yarn
		e := lab.Serve(t, asRoot)
		m := awaitAllUp(t, e, mapReduce)
		expect(t,
			m.Is(1, "yarn_nodemanager_info", "version", version),
			m.Is(1, "yarn_node_info", "hadoop_version", "2.7.3"),
			m.Is(1, "yarn_node_healthy"),
			m.Is(1, "yarn_nodemanager_reported_healthy"),
			m.Is(0, "yarn_nodemanager_containers_running"),
			m.Absent("yarn_nodemanager_bad_dirs"), // 2.7 does not count them
			m.Is(1, "yarn_nodemanager_stop_outcome", "outcome", "lost"))
		expectQuietProbes(t, e, nodeManager, mapReduce)

		nodeManager.Stop(t)
		expectDown(t, e.Scrape(t), "refused", mapReduce)
		expect(t, resourceManagerSays("RUNNING"))
	})
}
