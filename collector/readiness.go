package collector

import (
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
)

// readiness is whether the node can take work, and what stands in the way.
type readiness struct {
	status, ready, condition, blocks, start, trouble, notice Metric
}

func newReadiness(c *catalog) readiness {
	return readiness{
		status:    c.gauge("yarn_node_status", "1 for the worse of the verdict and readiness: unhealthy, not_ready, unknown or healthy.", "status"),
		ready:     c.gauge("yarn_node_ready", "Whether YARN can run work on the node. Absent while that cannot be told."),
		condition: c.gauge("yarn_node_condition", "1 while this holds. Conditions: "+conditionsHelp(judge.Conditions())+".", "condition"),
		blocks:    c.gauge("yarn_node_condition_blocking", "Whether a condition that holds makes the node not ready, or only warns.", "condition"),
		start:     c.gauge("yarn_node_condition_start_timestamp_seconds", "When a condition that holds began.", "condition"),
		trouble: c.gauge("yarn_node_trouble_info", "1 while the node has a condition: the worst one and its cause, in at most 200 characters, for notifications. "+
			"The text changes with the cause, not with its figures. After many quick changes it is absent until one has stood for a minute.", "condition", "summary"),
		notice: c.gauge("yarn_node_notice_start_timestamp_seconds", "When each condition began, with what its notification says: such a sentence, and the first step of the cure.",
			"yarn_node", "condition", "summary", "first_step"),
	}
}

func conditionsHelp[Facts any](table condition.Table[Facts]) string {
	var entries []string
	for _, condition := range table {
		entries = append(entries, fmt.Sprintf("%s (%s)", condition.Name, condition.Help))
	}
	return strings.Join(entries, ", ")
}

func (m readiness) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	m.status.send(ch, 1, string(s.Status))
	m.ready.sendAnswer(ch, s.Readiness.Ready())
	for _, condition := range s.Readiness.Conditions {
		m.condition.send(ch, 1, string(condition.Name))
		m.blocks.sendBool(ch, condition.Blocks, string(condition.Name))
		m.start.sendTime(ch, condition.Since, string(condition.Name))
	}
	if notice := s.Notice(); notice.Text != "" {
		m.trouble.send(ch, 1, string(notice.Condition), notice.Text)
	}
	for _, notice := range s.Notices {
		if notice.Condition == judge.NodeUnhealthy && s.Episodes != nil && len(s.Episodes.Recent) > 0 {
			notice.Text += s.Episodes.Recent[0].KillsClause()
		}
		m.notice.sendTime(ch, s.Readiness.Conditions.Named(notice.Condition).Since, s.Host, string(notice.Condition), notice.Text, notice.FirstStep)
	}
}
