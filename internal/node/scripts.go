package node

import (
	"errors"
	"slices"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe/script"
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

// counts reports whether the script counts towards the verdict.
func (p Policy) counts(configured settings.Script) bool {
	return p == Documented || configured.SkipReason == ""
}

func (st state) judgeScripts(seen observations, theirs *nodeManagerVerdict) (scripts []Script) {
	for _, configured := range seen.config.inForce.node.Scripts {
		history := seen.scripts[configured.Name]
		verdict := health.ScriptVerdict{Verdict: history.Last.Outcome.Verdict(), Report: history.Last.Report, Enforced: configured.SkipReason == ""}
		scripts = append(scripts, Script{configured, verdict, history, st.policy.counts(configured)})
	}
	if st.policy == Relay && st.enabled.Scripts && theirs != nil && len(scripts) > 0 {
		relay(&scripts[max(0, slices.IndexFunc(scripts, isEnforced))], theirs)
	}
	return scripts
}

// relay copies the script result from the NodeManager's report. A failure always counts.
// No failure counts as healthy only while the report is fresh.
func relay(s *Script, theirs *nodeManagerVerdict) {
	if theirs.report.Script != "" {
		s.ScriptVerdict, s.Counted, s.SkipReason = health.ScriptVerdict{Verdict: health.Unhealthy, Report: theirs.report.Script, Enforced: true}, true, ""
	} else if s.Enforced && !theirs.stale {
		s.Verdict = health.Healthy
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
