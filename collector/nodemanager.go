package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// requestCauses are webclient's, for help texts.
const requestCauses = "refused, unreachable, timeout (these mean down), dns, tls, unauthorized, forbidden, credentials, redirect, http_status, too_large, bad_reply, " +
	"exporter_error (the exporter is out of resources), scrape_timeout (the scrape could not wait)"

// nodeManager is the local daemon's own view, and its recovery settings.
type nodeManager struct {
	up, requestError, processes, info, healthy, mismatch, lastCheck, started Metric
	tasks                                                                    Metric
	badDirs, containers, heapUsed, heapMax, gc                               Metric
	ended, ends, launches, refused, openFDs, maxFDs                          Metric
	shuffleBytes, shuffleOutputs                                             Metric
	recovery, supervised, recoveryDir, expiry, stop                          Metric
}

func newNodeManager(c *catalog) nodeManager {
	const p = "yarn_nodemanager_"
	return nodeManager{
		up:           c.gauge(p+"up", "Whether the NodeManager answers. Absent when it refuses us, or the exporter could not ask or wait."),
		requestError: c.gauge(p+"request_error", "1 while a request (info, jmx) fails. Causes: "+requestCauses+".", "api", "cause"),
		processes:    c.gauge(p+"processes", "NodeManager processes under our uid (self) and under others (other). Absent when the process list cannot be read.", "owner"),
		info:         c.gauge(p+"info", "1 while the NodeManager answers: the version that it reports.", "version"),
		healthy:      c.gauge(p+"reported_healthy", "The NodeManager's own verdict. Absent when it does not answer."),
		mismatch: c.gauge(p+"verdict_mismatch", "1 while the NodeManager's verdict differs from ours. Causes: check_not_due, resourcemanager_lost, "+
			"script_not_enforced, exception, check_hung, config_drift, unknown.", "cause"),
		lastCheck:  c.gauge(p+"last_health_check_timestamp_seconds", "When the NodeManager last checked its health."),
		started:    c.gauge(p+"start_timestamp_seconds", "When the NodeManager started. Absent on Hadoop 2.7."),
		badDirs:    c.gauge(p+"bad_dirs", "Directories that the NodeManager counts as full or errored.", "kind"),
		containers: c.gauge(p+"containers_running", "The NodeManager's running containers."),
		ended:      c.counter(p+"containers_total", "The NodeManager's containers that have ended. Results: completed, failed (by the node's fault or the job's), killed (also the usual end of a task).", "result"),
		ends: c.counter(p+"container_ends_total", "Containers that the NodeManager's log shows to have ended, or to have been refused. Causes: succeeded, stopped (by its ApplicationMaster, which is no failure), "+
			"exit_code, signal, physical_memory, virtual_memory, log_size, download, launch, refused. Absent without the log, and in a single check.", "cause"),
		tasks: c.counter("yarn_node_tasks_total", "Task attempts that the containers' own logs show to have ended. Frameworks: mapreduce, spark, tez, flink. Results: succeeded, failed. "+
			"Absent without the NodeManager's log, under --no-collector.stderr, and in a single check.", "framework", "result"),
		launches:       c.counter(p+"container_launches_total", "Containers whose start the NodeManager has accepted, or that it has recovered after a restart."),
		refused:        c.counter(p+"container_starts_refused_total", "Requests to start a container that the NodeManager has refused, which no other counter shows. A lower bound, up to 30 s late."),
		openFDs:        c.gauge(p+"open_fds", "The NodeManager's open file descriptors. Absent unless it runs under our uid."),
		maxFDs:         c.gauge(p+"max_fds", "The NodeManager's limit on file descriptors."),
		heapUsed:       c.gauge(p+"heap_used_bytes", "The NodeManager's heap in use."),
		heapMax:        c.gauge(p+"heap_max_bytes", "The NodeManager's largest possible heap."),
		gc:             c.counter(p+"gc_seconds_total", "Time that the NodeManager has spent collecting garbage."),
		shuffleBytes:   c.counter(p+"shuffle_output_bytes_total", "Bytes that the MapReduce shuffle has served."),
		shuffleOutputs: c.counter(p+"shuffle_outputs_total", "Requests that the MapReduce shuffle has answered. The result is always ok, as Hadoop counts no other.", "result"),
		recovery:       c.gauge(p+"recovery_enabled", "Whether the NodeManager keeps its state across a restart."),
		supervised:     c.gauge(p+"recovery_supervised", "Whether the NodeManager is set to expect a restart after a clean stop."),
		recoveryDir:    c.gauge(p+"recovery_dir_usable", "Whether the NodeManager can write to its recovery directory. Absent without recovery."),
		expiry:         c.gauge(p+"expiry_interval_seconds", "How long the ResourceManager waits before a silent node is LOST."),
		stop: c.gauge(p+"stop_outcome", "1 for what a clean stop leads to: shutdown (at once, containers killed) "+
			"or lost (after the expiry interval).", "outcome"),
	}
}

func (m nodeManager) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if !s.Enabled.NodeManager {
		return
	}
	daemon := s.NodeManager
	m.up.sendAnswer(ch, daemon.Liveness.IsUp())
	m.requestError.sendFailure(ch, daemon.InfoErr, "info")
	m.requestError.sendFailure(ch, daemon.MetricsErr, "jmx")
	for owner, count := range map[string]*int{"self": daemon.OwnProcesses, "other": daemon.OtherProcesses} {
		if count != nil {
			m.processes.send(ch, float64(*count), owner)
		}
	}
	if info := daemon.Info; info != nil {
		m.info.send(ch, 1, info.Version)
		m.healthy.sendBool(ch, info.Healthy)
		m.lastCheck.sendTime(ch, info.LastCheck)
		m.started.sendTime(ch, info.Started)
	}
	if daemon.Mismatch != "" {
		m.mismatch.send(ch, 1, string(daemon.Mismatch))
	}
	if daemon.RefusedStarts != nil {
		m.refused.send(ch, float64(*daemon.RefusedStarts))
	}
	if s.Episodes != nil { // a single check counts whatever the end of the log holds, which is no counter
		for cause, count := range s.Containers.Totals {
			m.ends.send(ch, float64(count), string(cause))
		}
		m.updateTasks(s, ch)
	}
	if descriptors := daemon.Descriptors; descriptors.Limit > 0 {
		m.openFDs.send(ch, float64(descriptors.Open))
		m.maxFDs.send(ch, float64(descriptors.Limit))
	}
	if daemon.Metrics != nil {
		m.updateJMX(daemon.Metrics, ch)
	}
	if s.Settings == nil {
		return
	}
	recovery := s.Settings.Recovery
	m.recovery.sendBool(ch, recovery.Enabled)
	m.supervised.sendBool(ch, recovery.Supervised)
	m.recoveryDir.sendAnswer(ch, daemon.RecoveryDirUsable.IsHealthy())
	m.expiry.send(ch, recovery.Expiry.Seconds())
	if recovery.StopsAsLost {
		m.stop.send(ch, 1, "lost")
	} else {
		m.stop.send(ch, 1, "shutdown")
	}
}

func (m nodeManager) updateJMX(metrics *api.NodeMetrics, ch chan<- prometheus.Metric) {
	m.badDirs.sendKnown(ch, metrics.BadLocalDirs, string(verdict.Local))
	m.badDirs.sendKnown(ch, metrics.BadLogDirs, string(verdict.Log))
	m.containers.sendKnown(ch, metrics.ContainersRunning)
	if counts := metrics.Containers; counts != nil {
		m.ended.send(ch, float64(counts.Completed), "completed")
		m.ended.send(ch, float64(counts.Failed), "failed")
		m.ended.send(ch, float64(counts.Killed), "killed")
		m.launches.send(ch, float64(counts.Launched))
	}
	m.heapUsed.sendKnown(ch, metrics.JVM.HeapUsedBytes)
	m.heapMax.sendKnown(ch, metrics.JVM.HeapMaxBytes)
	m.gc.sendKnown(ch, metrics.JVM.GCSeconds)
	if shuffle := metrics.Shuffle; shuffle != nil {
		m.shuffleBytes.send(ch, shuffle.OutputBytes)
		m.shuffleOutputs.send(ch, shuffle.OutputsOK, "ok")
	}
}

func (m nodeManager) updateTasks(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if !s.Enabled.Tasks || s.Containers.Tasks == nil {
		return
	}
	for _, framework := range ledger.Frameworks() {
		m.tasks.send(ch, float64(s.Containers.Tasks[ledger.TaskEnd{Framework: framework}]), string(framework), "succeeded")
		m.tasks.send(ch, float64(s.Containers.Tasks[ledger.TaskEnd{Framework: framework, Failed: true}]), string(framework), "failed")
	}
}
