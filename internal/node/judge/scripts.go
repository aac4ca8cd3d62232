package judge

import (
	"errors"
	"slices"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

// Policy says which scripts run and count.
type Policy string

// The policies.
const (
	// Documented runs every script, as Hadoop's documentation promises.
	Documented Policy = "documented"
	// LikeNodeManager runs only the script that the NodeManager runs.
	LikeNodeManager Policy = "nodemanager"
	// Relay runs none and takes the result from the NodeManager's report.
	Relay Policy = "relay"
)

// Counts reports whether the script counts towards the verdict.
func (p Policy) Counts(configured settings.Script) bool {
	return p == Documented || configured.SkipReason == ""
}

func (s *Snapshot) addScripts(seen Observed) {
	for _, configured := range s.Settings.Scripts {
		history := seen.Scripts[configured.Name]
		one := Script{Script: configured, Counted: s.Policy.Counts(configured)}
		if hold := history.Hold; hold != nil && (history.Last.Outcome == "" || hold.NodeManagerRan.After(history.Last.Ended)) {
			// The NodeManager's result is the newer one, so ours no longer counts.
			one.NotRunReason, history.Last, history.Recent = hold.Reason, script.Result{}, nil
		}
		one.History = history
		one.ScriptVerdict = verdict.ScriptVerdict{Verdict: history.Last.Outcome.Verdict(), Report: history.Last.Report, Enforced: configured.SkipReason == ""}
		s.Scripts = append(s.Scripts, one)
	}
	if !s.Enabled.Scripts {
		return
	}
	if len(s.Scripts) > 0 {
		s.relay(&s.Scripts[max(0, slices.IndexFunc(s.Scripts, isEnforced))])
	}
	s.addCollector("scripts", 0, scriptsError(s.Scripts))
}

// relay copies the result from the NodeManager's report, if the exporter does not run the script itself.
// A failure always counts. The report says healthy before the first run too, so that counts only after one, and while the report is fresh.
func (s *Snapshot) relay(one *Script) {
	if s.Policy == Relay {
		one.NotRunReason = "it was started with --scripts.policy=relay"
	}
	if one.NotRunReason == "" || s.NodeManager.Info == nil {
		return
	}
	awaitsFirstRun := one.Hold != nil && one.Hold.NodeManagerRan.IsZero()
	if report := s.NodeManager.Report.Script; report != "" {
		one.ScriptVerdict = verdict.ScriptVerdict{Verdict: verdict.Unhealthy, Report: report, Enforced: true}
		one.Counted, one.SkipReason = true, ""
	} else if one.Enforced && !awaitsFirstRun && !s.missedChecks(1) {
		one.Verdict = verdict.Healthy
	}
}

func isEnforced(s Script) bool { return s.Enforced }

// scriptsError is the exporter's own failure to run a script, if there was one.
func scriptsError(scripts []Script) error {
	for _, s := range scripts {
		if s.Last.Outcome == script.ExporterError {
			return errors.New(s.Last.Summary)
		}
	}
	return nil
}
