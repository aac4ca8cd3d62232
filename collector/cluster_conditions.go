package collector

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/fleet/compare"
)

// clusterConditions is whether work gets through, and what the comparison of the workers finds.
type clusterConditions struct {
	ready, workers, compared, round, condition, blocks, trouble, nodeCondition, nodeTrouble, filler Metric
}

func newClusterConditions(c *catalog) clusterConditions {
	return clusterConditions{
		ready:     c.gauge("yarn_cluster_ready", "Whether work gets through the ResourceManager: 0 while a condition blocks it. Absent while that is unknown."),
		workers:   c.gauge("yarn_cluster_workers", "With --workers, the hosts with this status: unhealthy, not_ready, unknown, draining, maintenance, stopped or healthy.", "status"),
		compared:  c.gauge("yarn_cluster_compared_workers", "With --workers, the hosts whose exporter has sent a ledger of containers."),
		round:     c.gauge("yarn_cluster_workers_round_timestamp_seconds", "With --workers, when their latest finished round began."),
		condition: c.gauge("yarn_cluster_condition", "1 while this holds. Conditions: "+conditionsHelp(cluster.Conditions())+".", "condition"),
		blocks:    c.gauge("yarn_cluster_condition_blocking", "Whether a condition that holds makes the cluster not ready, or only warns.", "condition"),
		trouble: c.gauge("yarn_cluster_trouble_info", "1 while the cluster has this condition: its cause, as in yarn_node_trouble_info, and the first step of the cure.",
			"condition", "summary", "first_step"),
		nodeCondition: c.gauge("yarn_cluster_node_condition", "With --workers, 1 while this holds for the worker. The first two make it not ready. Conditions: "+
			conditionsHelp(compare.Conditions())+".", "yarn_node", "condition"),
		nodeTrouble: c.gauge("yarn_cluster_node_trouble_info", "1 while such a condition holds: its evidence, and the first step of the cure.", "yarn_node", "condition", "summary", "first_step"),
		filler: c.gauge("yarn_cluster_node_disk_filler_info", "With --workers, 1 while the worker names an application that fills a disk. The summary has its name, user and queue.",
			"yarn_node", "application", "summary"),
	}
}

func (m clusterConditions) Update(s cluster.Snapshot, ch chan<- prometheus.Metric) {
	for _, condition := range s.Conditions {
		m.condition.send(ch, 1, string(condition.Name))
		m.blocks.sendBool(ch, condition.Blocks, string(condition.Name))
	}
	for _, notice := range s.Notices {
		m.trouble.send(ch, 1, string(notice.Condition), notice.Text, notice.FirstStep)
	}
	if ready := s.Readiness().Ready(); ready != nil {
		m.ready.sendBool(ch, *ready)
	}
	if s.Fleet == nil {
		return
	}
	for _, status := range fleet.Statuses() {
		m.workers.send(ch, float64(fleet.Count(s.Fleet.Workers, status)), strings.ReplaceAll(string(status), " ", "_"))
	}
	m.round.send(ch, float64(s.Fleet.Time.Unix()))
	compared := 0
	for _, worker := range s.Fleet.Workers {
		if worker.Proven != nil {
			compared++
		}
		if summary := s.Fillers[worker.Filler]; summary != "" {
			m.filler.send(ch, 1, worker.Host, worker.Filler, summary)
		}
		for _, notice := range worker.Notices {
			m.nodeCondition.send(ch, 1, worker.Host, string(notice.Condition))
			m.nodeTrouble.send(ch, 1, worker.Host, string(notice.Condition), notice.Text, notice.FirstStep)
		}
	}
	m.compared.send(ch, float64(compared))
}
