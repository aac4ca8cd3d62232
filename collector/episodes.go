package collector

import (
	"time"

	"yarn_health_exporter/internal/node/judge"

	"github.com/prometheus/client_golang/prometheus"
)

// lastEpisodeLife is how long after its end the last episode is exported.
const lastEpisodeLife = 30 * time.Minute

// episodes is the times that the node was unhealthy or not ready.
type episodes struct {
	count, seconds, killed, start, end, lastKilled, summary Metric
	incidents                                               incidents
}

func newEpisodes(c *catalog) episodes {
	return episodes{
		count: c.counter("yarn_node_episodes_total", "Times that the node has turned unhealthy or not ready, outside maintenance. A relapse within 2 minutes is not counted. "+
			"Causes: disks, script, nodemanager, resourcemanager_link, containers.", "cause"),
		seconds: c.counter("yarn_node_episode_seconds_total", "Time that the node has been unhealthy or not ready, outside maintenance."),
		killed:  c.counter("yarn_node_episode_containers_killed_total", "Containers that were killed while the NodeManager was unhealthy, outside maintenance."),
		start: c.gauge("yarn_node_last_episode_start_timestamp_seconds", "When the node last turned unhealthy or not ready. "+
			"Each metric of the last episode stays until 30 minutes after that episode's end.", "cause"),
		end:        c.gauge("yarn_node_last_episode_end_timestamp_seconds", "When the node's last episode ended. Absent until it has.", "cause"),
		lastKilled: c.gauge("yarn_node_last_episode_containers_killed", "Containers that YARN killed in the node's last episode. Absent if YARN never saw it as unhealthy.", "cause"),
		summary:    c.gauge("yarn_node_last_episode_info", "1 once the node's last episode is over: when it was and why, for a notification that comes after it.", "yarn_node", "cause", "summary"),
		incidents:  newIncidents(c),
	}
}

func (m episodes) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if s.Episodes == nil {
		return
	}
	for _, cause := range judge.EpisodeCauses() {
		m.count.send(ch, float64(s.Episodes.Counts[cause]), string(cause))
	}
	m.seconds.send(ch, s.Episodes.Seconds)
	m.killed.send(ch, float64(s.Episodes.ContainersKilled))
	m.incidents.update(s.Episodes.Incidents, s.Host, ch)
	if len(s.Episodes.Recent) == 0 {
		return
	}
	if last := s.Episodes.Recent[0]; last.End.IsZero() || s.Time.Sub(last.End) < lastEpisodeLife {
		m.start.sendTime(ch, last.Start, string(last.Cause))
		m.end.sendTime(ch, last.End, string(last.Cause))
		if !last.End.IsZero() {
			m.summary.send(ch, 1, s.Host, string(last.Cause), last.Sentence())
		}
		if last.ContainersKilled != nil {
			m.lastKilled.send(ch, float64(*last.ContainersKilled), string(last.Cause))
		}
	}
}
