package collector

import (
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/probe/script"
)

// scripts is the health scripts' cached results.
type scripts struct {
	healthy, enforced, ineffective, result, exitCode, duration, lastRun, interval, timeout, runs *Metric
}

func newScripts(c *catalog) scripts {
	return scripts{
		healthy:  c.gauge("yarn_script_healthy", "The script's latest result. Absent before the first, and for one that the policy skips.", "script"),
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

func (m scripts) collect(s *node.Snapshot, out *sink) {
	if !s.Enabled.Scripts {
		return
	}
	for _, one := range s.Scripts {
		out.addVerdict(m.healthy, one.Verdict, one.Name)
		out.addBool(m.enforced, one.Enforced, one.Name)
		for _, cause := range one.Ineffective() {
			out.add(m.ineffective, 1, one.Name, cause)
		}
		out.add(m.interval, one.Interval.Seconds(), one.Name)
		out.add(m.timeout, one.Timeout.Seconds(), one.Name)
		if one.Last.Outcome == "" {
			continue
		}
		out.add(m.result, 1, one.Name, string(one.Last.Outcome))
		if one.Last.ExitCode != nil {
			out.add(m.exitCode, float64(*one.Last.ExitCode), one.Name)
		}
		out.add(m.duration, one.Last.Duration.Seconds(), one.Name)
		out.addTime(m.lastRun, one.Last.Ended, one.Name)
		for _, outcome := range script.Outcomes() {
			out.add(m.runs, float64(one.Runs[outcome]), one.Name, string(outcome))
		}
	}
}
