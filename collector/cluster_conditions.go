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
	ready, workers, compared, round, trouble, nodeTrouble, nodeEpisodes, filler Metric
	conditions, nodeConditions                                                  conditionMetrics
	incidents                                                                   incidents
}

func newClusterConditions(c *catalog) clusterConditions {
	return clusterConditions{
		ready:      c.gauge("yarn_cluster_ready", "Whether work gets through the ResourceManager: 0 while a condition blocks it. Absent while that is unknown."),
		workers:    c.gauge("yarn_cluster_workers", "With --workers, the hosts with this status: unhealthy, not_ready, unknown, draining, maintenance, stopped or healthy.", "status"),
		compared:   c.gauge("yarn_cluster_compared_workers", "With --workers, the hosts whose exporter has sent a ledger of containers."),
		round:      c.gauge("yarn_cluster_workers_round_timestamp_seconds", "With --workers, when their latest finished round began."),
		conditions: newConditionMetrics(c, "yarn_cluster_condition", "cluster", cluster.Conditions()),
		trouble: c.gauge("yarn_cluster_trouble_info", "1 while the cluster has this condition: its cause, as in yarn_node_trouble_info, and the first step of the cure.",
			"condition", "summary", "first_step"),
		nodeConditions: newConditionMetrics(c, "yarn_cluster_node_condition", "compared worker", compare.Conditions(), "yarn_node"),
		nodeEpisodes: c.counter("yarn_cluster_node_episodes_total", "With --workers, times that the comparison has found the worker not ready, outside maintenance. "+
			"Absent before the first. Causes: unreachable, containers.", "yarn_node", "cause"),
		nodeTrouble: c.gauge("yarn_cluster_node_trouble_info", "With --workers, 1 while a compared worker has this condition: its evidence, and the first step of the cure.",
			"yarn_node", "condition", "summary", "first_step"),
		filler: c.gauge("yarn_cluster_node_disk_filler_info", "With --workers, 1 while the worker names an application that fills a disk. The summary has its name, user and queue.",
			"yarn_node", "application", "summary"),
		incidents: newIncidents(c),
	}
}

func (m clusterConditions) Update(s cluster.Snapshot, ch chan<- prometheus.Metric) {
	m.conditions.update(s.Result, ch)
	for _, notice := range s.Notices {
		m.trouble.send(ch, 1, string(notice.Condition), notice.Text, notice.FirstStep)
	}
	m.ready.sendAnswer(ch, s.Ready())
	if s.Fleet == nil {
		return
	}
	for _, status := range fleet.Statuses() {
		m.workers.send(ch, float64(fleet.Count(s.Fleet.Workers, status)), strings.ReplaceAll(status, " ", "_"))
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
		m.incidents.update(worker.Incidents, worker.Host, ch)
		result := worker.Tracker.Last()
		m.nodeConditions.update(result, ch, worker.Host)
		for _, notice := range result.Notices {
			m.nodeTrouble.send(ch, 1, worker.Host, string(notice.Condition), notice.Text, notice.FirstStep)
		}
		for cause, count := range result.Episodes.Counts {
			m.nodeEpisodes.send(ch, float64(count), worker.Host, string(cause))
		}
	}
	m.compared.send(ch, float64(compared))
}
