package collector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/condition"
)

// conditionMetrics are the same for a worker, a compared worker and the cluster.
type conditionMetrics struct {
	holds, blocks, relapse Metric
}

// newConditionMetrics takes the labels that come before the condition's.
func newConditionMetrics[Facts any](c *catalog, name, subject string, table condition.Table[Facts], labels ...string) conditionMetrics {
	var entries []string
	for _, row := range table {
		if !row.Brief {
			entries = append(entries, fmt.Sprintf("%s (%s)", row.Name, row.Help))
		}
	}
	labels = append(labels, "condition")
	return conditionMetrics{
		holds: c.gauge(name, "1 while the "+subject+" has this condition, or had it until it could no longer be checked. Conditions: "+
			strings.Join(entries, ", ")+".", labels...),
		blocks: c.gauge(name+"_blocking", "1 if the condition makes the "+subject+" not ready, and 0 if it only warns.", labels...),
		relapse: c.gauge(name+"_relapse_hold", "Present once a condition has come back within an hour and lasted, and for some minutes after it clears, "+
			"so that its alert is held. 1 if it blocked work, and 0 if it only warned.", labels...),
	}
}

func (m conditionMetrics) update(result condition.Result, ch chan<- prometheus.Metric, labels ...string) {
	with := func(name condition.Name) []string { return append(slices.Clone(labels), string(name)) }
	for _, c := range result.Conditions {
		m.holds.send(ch, 1, with(c.Name)...)
		m.blocks.sendBool(ch, c.Blocks, with(c.Name)...)
	}
	for _, hold := range result.Holds {
		m.relapse.sendBool(ch, hold.Blocked, with(hold.Condition)...)
	}
}
