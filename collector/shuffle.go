package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/node/judge"
)

// shuffle is the shuffle services, and how long Tez can do without them.
type shuffle struct {
	up, down, failure, duration, fetchFailure, queryFailure Metric
}

func newShuffle(c *catalog) shuffle {
	return shuffle{
		up: c.gauge("yarn_shuffle_up", "Whether the shuffle service answers. Absent when its answer makes no sense, or its port is unknown.", "aux_service"),
		down: c.gauge("yarn_shuffle_down_seconds", "How long the service has been down, outside maintenance. Absent unless it is down, "+
			"and has answered since the exporter started or is part of a dead NodeManager whose log shows containers.", "aux_service"),
		failure:      c.gauge("yarn_shuffle_probe_error", "1 while the probe fails. Causes: refused, unreachable, timeout, tls, bad_reply, unknown_port, exporter_error, scrape_timeout.", "aux_service", "cause"),
		duration:     c.gauge("yarn_shuffle_probe_duration_seconds", "How long the probe took.", "aux_service"),
		fetchFailure: c.gauge("yarn_tez_fetch_failure_after_seconds", "Length of a shuffle outage after which Tez's fetches fail."),
		queryFailure: c.gauge("yarn_tez_query_failure_after_seconds", "Estimated length of a shuffle outage after which a Tez query can fail."),
	}
}

func (m shuffle) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if !s.Enabled.Shuffle || s.Settings == nil {
		return
	}
	for _, service := range s.Shuffle {
		m.up.sendAnswer(ch, service.Liveness.IsUp(), service.Name)
		if !service.DownSince.IsZero() {
			m.down.send(ch, max(0, s.Time.Sub(service.DownSince).Seconds()), service.Name)
		}
		m.failure.sendFailure(ch, service.Err, service.Name)
		m.duration.send(ch, service.Duration.Seconds(), service.Name)
	}
	m.fetchFailure.send(ch, s.Settings.Tez.FetchFailure.Seconds())
	m.queryFailure.send(ch, s.Settings.Tez.QueryFailure.Seconds())
}
