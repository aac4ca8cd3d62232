package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe/script"
)

// scripts is the health scripts' cached results.
type scripts struct {
	healthy, relayed, enforced, ineffective, result, exitCode, duration, lastRun, interval, timeout, runs Metric
}

func newScripts(c *catalog) scripts {
	return scripts{
		healthy: c.gauge("yarn_script_healthy", "The script's latest result. Absent before the first, and for one that the policy skips.", "script"),
		relayed: c.gauge("yarn_script_relayed", "1 while yarn_script_healthy is from the NodeManager's report, because the exporter does not run the script itself. "+
			"The status page says why.", "script"),
		enforced: c.gauge("yarn_script_enforced", "Whether the NodeManager acts on the script.", "script"),
		ineffective: c.gauge("yarn_script_ineffective", "1 while the script cannot make YARN mark the node unhealthy. "+
			"Causes: error_ignored, always_crashes, not_first, unusable_at_start, not_listed.", "script", "cause"),
		result: c.gauge("yarn_script_result", "1 for how the latest run ended. Unhealthy: error_line, timeout, start_failed. "+
			"Healthy: ok, exit_nonzero, error_ignored, killed. Unknown: exporter_error.", "script", "result"),
		exitCode: c.gauge("yarn_script_exit_code", "The latest run's exit code; 128 and the number for a signal.", "script"),
		duration: c.gauge("yarn_script_duration_seconds", "How long the latest run took.", "script"),
		lastRun:  c.gauge("yarn_script_last_run_timestamp_seconds", "When the latest run ended.", "script"),
		interval: c.gauge("yarn_script_interval_seconds", "How often the script runs.", "script"),
		timeout:  c.gauge("yarn_script_timeout_seconds", "How long a run may take; 0 for no limit.", "script"),
		runs:     c.counter("yarn_script_runs_total", "Runs by how they ended.", "script", "result"),
	}
}

func (m scripts) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if !s.Enabled.Scripts {
		return
	}
	for _, one := range s.Scripts {
		m.healthy.sendAnswer(ch, one.Verdict.IsHealthy(), one.Name)
		m.enforced.sendBool(ch, one.Enforced, one.Name)
		if one.IsRelayed() {
			m.relayed.send(ch, 1, one.Name)
		}
		for _, cause := range one.Ineffective() {
			m.ineffective.send(ch, 1, one.Name, cause)
		}
		m.interval.send(ch, one.Interval.Seconds(), one.Name)
		m.timeout.send(ch, one.Timeout.Seconds(), one.Name)
		if one.Runs != nil {
			for _, outcome := range script.Outcomes() {
				m.runs.send(ch, float64(one.Runs[outcome]), one.Name, string(outcome))
			}
		}
		if one.Last.Outcome == "" {
			continue
		}
		m.result.send(ch, 1, one.Name, string(one.Last.Outcome))
		if one.Last.ExitCode != nil {
			m.exitCode.send(ch, float64(*one.Last.ExitCode), one.Name)
		}
		m.duration.send(ch, one.Last.Duration.Seconds(), one.Name)
		m.lastRun.sendTime(ch, one.Last.Ended, one.Name)
	}
}
