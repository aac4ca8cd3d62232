package node

import (
	"cmp"
	"strings"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe/script"
)

// noteChanges tells the journal every subject's state; it logs only what is new. Causes come before the verdict.
func noteChanges(journal *journal.Journal, s *Snapshot) {
	note := func(subject string, fine bool, state, cause string) {
		if fine {
			journal.Fine(subject, state)
		} else {
			journal.Trouble(subject, state, cause)
		}
	}
	for _, dir := range s.Dirs {
		state, cause := string(dir.State), dir.Fault.Message
		for _, hazard := range dir.Hazards {
			state, cause = state+", "+string(hazard.Kind), cmp.Or(cause, hazard.Detail)
		}
		note(string(dir.Kind)+" dir "+dir.Path, !dir.State.Failed() && len(dir.Hazards) == 0, state, cause)
	}
	for _, one := range s.Scripts {
		if outcome := one.Last.Outcome; outcome != "" {
			note("script "+one.Name, outcome == script.OK, string(outcome), one.Last.Summary)
		}
	}
	service := func(subject string, up health.Verdict, err error) {
		switch {
		case up == health.Healthy:
			journal.Fine(subject, "up")
		case up == health.Unhealthy:
			note(subject, false, "down", err.Error())
		case err != nil:
			note(subject, false, "unknown", err.Error())
		}
	}
	service("NodeManager", s.NodeManager.Up, s.NodeManager.InfoErr)
	for _, aux := range s.Shuffle {
		service(aux.Name, aux.Up, aux.Err)
	}
	if s.Maintenance.IsZero() {
		journal.Fine("maintenance", "off")
	} else {
		journal.Trouble("maintenance", "on", "")
	}
	var reasons []string
	for _, reason := range s.Decision.Reasons {
		reasons = append(reasons, string(reason))
	}
	cause := strings.TrimSuffix(strings.Join(reasons, ", ")+": "+s.Decision.Report, ": ")
	note("node", s.Decision.Verdict == health.Healthy, string(s.Decision.Verdict), cause)
}
