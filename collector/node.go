package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// Node returns the collectors of the node and check commands.
func Node() Set[*judge.Snapshot] {
	c := &catalog{}
	return Set[*judge.Snapshot]{c, []topic[*judge.Snapshot]{
		newVerdict(c), newReadiness(c), newEpisodes(c), newDirs(c), newConsumers(c), newScripts(c), newNodeManager(c), newShuffle(c),
	}}
}

// nodeVerdict is the node's decision, and what it rests on.
type nodeVerdict struct {
	info, healthy, enforced, unhealthyCause, unknownCause Metric
	maintenance, maintenanceStart, drift                  Metric
	common                                                common
}

func newVerdict(c *catalog) nodeVerdict {
	return nodeVerdict{
		healthy:  c.gauge("yarn_node_healthy", "Whether the node is healthy by YARN's rules. Absent while that cannot be told."),
		enforced: c.gauge("yarn_node_enforced_healthy", "Whether the node is healthy by YARN's rules, without the scripts that the NodeManager ignores."),
		unhealthyCause: c.gauge("yarn_node_unhealthy_cause",
			"1 while this makes the node unhealthy. Causes: local_dirs, log_dirs, script, exception (the NodeManager has declared itself unhealthy).", "cause"),
		unknownCause: c.gauge("yarn_node_unknown_cause",
			"1 while this leaves the verdict unknown. Causes: config, client_config, dirs, scripts, "+
				"exporter (it is out of resources, or has met a bug of its own), and other_user, other_group or other_mounts (the NodeManager differs from the exporter in that).", "cause"),
		info: c.gauge("yarn_node_info", "Always 1: the host's name as YARN has it, and the rules that are followed.",
			"yarn_node", "hadoop_version", "scripts_policy"),
		maintenance:      c.gauge("yarn_node_maintenance", "Whether the maintenance marker file exists. Absent when that cannot be told."),
		maintenanceStart: c.gauge("yarn_node_maintenance_start_timestamp_seconds", "When the marker file was last touched."),
		drift:            c.gauge("yarn_config_drift", "1 while this key differs on disk from what the NodeManager started with.", "key"),
		common:           newCommon(c),
	}
}

func (m nodeVerdict) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	m.healthy.sendAnswer(ch, s.Decision.Verdict.IsHealthy())
	m.enforced.sendAnswer(ch, s.Decision.Enforced.IsHealthy())
	cause := m.unknownCause
	if s.Decision.Verdict == verdict.Unhealthy {
		cause = m.unhealthyCause
	}
	for _, reason := range s.Decision.Reasons {
		cause.send(ch, 1, string(reason))
	}
	m.info.send(ch, 1, s.Host, s.Release.String(), string(s.Policy))
	if s.MaintenanceErr == nil {
		m.maintenance.sendBool(ch, !s.Maintenance.IsZero())
	}
	m.maintenanceStart.sendTime(ch, s.Maintenance)
	for _, key := range s.Drift {
		m.drift.send(ch, 1, key)
	}
	m.common.update(s.Config, s.Collectors, ch)
}
