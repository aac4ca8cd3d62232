package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/node"
)

// TroubleInfo is the one metric with free text in a label.
const TroubleInfo = "yarn_node_trouble_info"

// readiness is whether the node can take work, and what stands in the way.
type readiness struct {
	ready, condition, blocks, start, trouble Metric
}

func newReadiness(c *catalog) readiness {
	return readiness{
		ready: c.gauge("yarn_node_ready", "Whether YARN can run work on the node. Absent while that cannot be told."),
		condition: c.gauge("yarn_node_condition", "1 while this holds. Conditions: restart_loop, nodemanager_down, unhealthy, not_heartbeating, loopback_address, "+
			"clock_skew, containers_cannot_start, starts_refused, shuffle_down, containers_failing, few_descriptors, garbage_collection, log_aggregation, "+
			"disk_filling, noexec, memory_overcommitted.", "condition"),
		blocks: c.gauge("yarn_node_condition_blocking", "Whether a condition that holds makes the node not ready, or only warns.", "condition"),
		start:  c.gauge("yarn_node_condition_start_timestamp_seconds", "When a condition that holds began.", "condition"),
		trouble: c.gauge(TroubleInfo, "1 while the node has a condition: the worst one and its cause, in at most 200 characters, for notifications. "+
			"The text changes at most once in 10 minutes.", "condition", "summary"),
	}
}

func (m readiness) Update(s *node.Snapshot, ch chan<- prometheus.Metric) {
	m.ready.sendVerdict(ch, s.Readiness.Ready)
	for _, condition := range s.Readiness.Conditions {
		m.condition.send(ch, 1, string(condition.Name))
		m.blocks.sendBool(ch, condition.Blocks, string(condition.Name))
		m.start.sendTime(ch, condition.Since, string(condition.Name))
	}
	if notice := s.Notice; notice.Text != "" {
		m.trouble.send(ch, 1, string(notice.Condition), notice.Text)
	}
}
