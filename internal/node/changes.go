package node

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

func recordConfig(changes *journal.Journal, status settings.Status) {
	if status.Err != nil {
		changes.Trouble("configuration", "invalid: "+status.Err.Error(), "")
	} else {
		changes.Fine("configuration", "valid")
	}
}

// recordChanges tells the journal every subject's state, and the journal logs only what is new. Causes come before the verdict.
func recordChanges(changes *journal.Journal, s, previous *judge.Snapshot) {
	record := func(subject string, fine bool, state, cause string) {
		if fine {
			changes.Fine(subject, state)
		} else {
			changes.Trouble(subject, state, cause)
		}
	}
	recordConfig(changes, s.Config)
	for _, dir := range s.Dirs {
		state, cause := string(dir.State), dir.Fault.Message
		for _, hazard := range dir.Hazards {
			state, cause = state+", "+string(hazard.Kind), cmp.Or(cause, hazard.Detail)
		}
		if dir.Err != nil {
			cause = cmp.Or(cause, dir.Err.Error())
		}
		record(string(dir.Kind)+" dir "+dir.Path, !dir.State.Failed() && cause == "", state, cause)
	}
	for _, one := range s.Scripts {
		if outcome := one.Last.Outcome; outcome != "" {
			record("script "+one.Name, outcome == script.OK, string(outcome), one.Last.Summary)
		}
	}
	recordService := func(subject string, liveness judge.Liveness, err error, raised *condition.Condition) {
		switch {
		case liveness == judge.Up:
			changes.Fine(subject, "up")
		case liveness == judge.Down:
			changes.TroubleOf(raised, subject, "down", err.Error())
		case err != nil && !errors.Is(err, judge.ErrScrapeTimeout):
			changes.Trouble(subject, "unknown", err.Error())
		}
	}
	recordService("NodeManager", s.NodeManager.Liveness, s.NodeManager.InfoErr, s.Conditions.Named(judge.NodeManagerDown))
	if skipped := s.NodeManager.LogSkipped; skipped != nil {
		changes.Trouble("NodeManager's log", "read in part", skipped.Error())
	} else {
		changes.Fine("NodeManager's log", "no longer skipped")
	}
	for _, aux := range s.Shuffle {
		recordService(aux.Name, aux.Liveness, aux.Err, nil)
	}
	switch {
	case !s.Maintenance.IsZero():
		changes.Trouble("maintenance", "on", "")
	case s.MaintenanceErr == nil:
		changes.Fine("maintenance", "off")
	case !errors.Is(s.MaintenanceErr, judge.ErrScrapeTimeout):
		changes.Trouble("maintenance", "unknown", s.MaintenanceErr.Error())
	}
	changes.Conditions("", withoutOwnSubject(previous), withoutOwnSubject(s))
	var reasons []string
	for _, reason := range s.Decision.Reasons {
		reasons = append(reasons, string(reason))
	}
	cause := strings.TrimSuffix(strings.Join(reasons, ", ")+": "+s.Decision.Report, ": ")
	record("node", s.Decision.Verdict == verdict.Healthy, string(s.Decision.Verdict), cause)
	if !slices.ContainsFunc(s.Scripts, func(one judge.Script) bool { return one.Verdict == verdict.Unknown }) {
		changes.CaughtUp()
	}
}

// withoutOwnSubject leaves out the conditions that recordChanges logs as a service or as the verdict. The snapshot may be nil.
func withoutOwnSubject(s *judge.Snapshot) condition.List {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Conditions), func(c condition.Condition) bool {
		return c.Name == judge.NodeManagerDown || c.Name == judge.ShuffleDown || c.Name == judge.NodeUnhealthy
	})
}
