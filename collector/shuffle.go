package collector

import "yarn_health_exporter/internal/node"

// shuffle is the shuffle services, and how long Tez can do without them.
type shuffle struct {
	up, failure, duration, fetchFailure, queryFailure *Metric
}

func newShuffle(c *catalog) shuffle {
	return shuffle{
		up:           c.gauge("yarn_shuffle_up", "Whether the shuffle service answers. Absent when its answer makes no sense.", "aux_service"),
		failure:      c.gauge("yarn_shuffle_probe_error", "1 while the probe fails. Causes: refused, unreachable, timeout, tls, bad_reply.", "aux_service", "cause"),
		duration:     c.gauge("yarn_shuffle_probe_duration_seconds", "How long the probe took.", "aux_service"),
		fetchFailure: c.gauge("yarn_tez_fetch_failure_after_seconds", "Length of a shuffle outage after which Tez's fetches fail."),
		queryFailure: c.gauge("yarn_tez_query_failure_after_seconds", "Estimated length of a shuffle outage after which a Tez query can fail."),
	}
}

func (m shuffle) collect(s *node.Snapshot, out *sink) {
	if !s.Enabled.Shuffle || s.Settings == nil {
		return
	}
	for _, service := range s.Shuffle {
		out.addVerdict(m.up, service.Up, service.Name)
		out.addFailure(m.failure, service.Err, service.Name)
		out.add(m.duration, service.Duration.Seconds(), service.Name)
	}
	out.add(m.fetchFailure, s.Settings.Tez.FetchFailure.Seconds())
	out.add(m.queryFailure, s.Settings.Tez.QueryFailure.Seconds())
}
