package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/node/judge"
)

// readiness is whether the node can take work, and what stands in the way.
type readiness struct {
	status, ready, start, trouble, notice, failureAge Metric
	conditions                                        conditionMetrics
}

func newReadiness(c *catalog) readiness {
	return readiness{
		status:     c.gauge("yarn_node_status", "1 for the worse of the verdict and readiness: unhealthy, not_ready, unknown or healthy.", "status"),
		ready:      c.gauge("yarn_node_ready", "Whether YARN can run work on the node. Absent while that cannot be told."),
		conditions: newConditionMetrics(c, "yarn_node_condition", "node", judge.Conditions()),
		start:      c.gauge("yarn_node_condition_start_timestamp_seconds", "When a condition that holds began.", "condition"),
		trouble: c.gauge("yarn_node_trouble_info", "1 while the node has a condition: the worst one and its cause, in at most 200 characters, for notifications. "+
			"The text changes with the cause, not with its figures. After many quick changes it is absent until one has stood for a minute.", "condition", "summary"),
		notice: c.gauge("yarn_node_notice_start_timestamp_seconds", "When each condition began. The labels have what its notification says: the cause, and the first step of the cure.",
			"yarn_node", "condition", "summary", "first_step"),
		failureAge: c.gauge("yarn_node_last_failure_age_seconds",
			"Time since a container last failed or was refused. Present only while containers_failing or starts_refused holds."),
	}
}

func (m readiness) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	m.status.send(ch, 1, string(s.Status))
	m.ready.sendAnswer(ch, s.Ready())
	m.conditions.update(s.Result, ch)
	for _, c := range s.Conditions {
		m.start.sendTime(ch, c.Since, string(c.Name))
	}
	if failed := s.LastFailure(); !failed.IsZero() {
		m.failureAge.send(ch, max(0, s.Time.Sub(failed).Seconds()))
	}
	if notice := s.Notice(); notice.Text != "" {
		m.trouble.send(ch, 1, string(notice.Condition), notice.Text)
	}
	for _, notice := range s.Notices {
		since := s.Conditions.Named(notice.Condition).Since
		m.notice.sendTime(ch, since, s.Host, string(notice.Condition), s.NoticeText(notice), notice.FirstStep)
	}
}
