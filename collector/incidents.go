package collector

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/incident"
)

// incidents is what the morning after is told from. A worker and `cluster` use the same names, so that one query merges their reports.
type incidents struct {
	start, end, ongoing, duration, containers, tasks, killed Metric
}

func newIncidents(c *catalog) incidents {
	const p = "yarn_incident_"
	return incidents{
		start: c.gauge(p+"start_timestamp_seconds", "When a node's trouble began, by its own exporter or by the comparison. Restarts and maintenance are left out. "+
			"An incident's series stay until 5 minutes after its end; history.md has their queries. Causes: disks, script, nodemanager, resourcemanager_link, containers, unreachable.",
			"yarn_node", "cause"),
		end:      c.gauge(p+"end_timestamp_seconds", "When the incident ended, or the present while it goes on.", "yarn_node", "cause"),
		ongoing:  c.gauge(p+"ongoing", "Whether the incident goes on.", "yarn_node", "cause"),
		duration: c.gauge(p+"duration_seconds", "How long the incident has lasted. The summary says why, with the figures of the time at which it was found.", "yarn_node", "cause", "summary"),
		containers: c.gauge(p+"failed_containers", "Containers that the incident has failed in the 5 minutes that begin at period. "+
			"Take the greatest value for each node and period, and add those up.", "yarn_node", "cause", "period"),
		tasks:  c.gauge(p+"failed_tasks", "The same for task attempts.", "yarn_node", "cause", "period"),
		killed: c.gauge(p+"killed_containers", "The same for containers that YARN has killed on an unhealthy node.", "yarn_node", "cause", "period"),
	}
}

func (m incidents) update(list incident.List, host string, ch chan<- prometheus.Metric) {
	for _, one := range list.All() {
		cause := string(one.Cause)
		m.start.sendTime(ch, one.Start, host, cause)
		m.end.sendTime(ch, one.End, host, cause)
		m.ongoing.sendBool(ch, one.IsOngoing, host, cause)
		m.duration.send(ch, one.End.Sub(one.Start).Seconds(), host, cause, one.Why)
		for _, cost := range one.Costs {
			period := cost.Period.UTC().Format(time.RFC3339)
			m.containers.sendUnlessZero(ch, cost.FailedContainers, host, cause, period)
			m.tasks.sendUnlessZero(ch, cost.FailedTasks, host, cause, period)
			m.killed.sendUnlessZero(ch, cost.KilledContainers, host, cause, period)
		}
	}
}
