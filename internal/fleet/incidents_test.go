package fleet

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/incident"
)

func TestWhichFindingsAreIncidents(t *testing.T) {
	for name, test := range map[string]struct {
		finding condition.Name
		cause   condition.EpisodeCause
		minutes int
		// plan is known only in the first round, before the finding.
		plan                  Plan
		incidents, containers int
	}{
		"a black hole":                {compare.FailHere, "containers", 1, "", 1, 7},
		"a reboot":                    {compare.Unreachable, "unreachable", 2, "", 0, 0},
		"a dead host":                 {compare.Unreachable, "unreachable", 3, "", 1, 0},
		"switched off in maintenance": {compare.Unreachable, "unreachable", 9, Maintenance, 0, 0},
	} {
		start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		table := condition.Table[bool]{{Name: test.finding, Episode: test.cause, Check: func(bool) condition.Answer {
			return condition.Holds(condition.Condition{Blocks: true})
		}}}
		compared := []compare.Worker{{Host: "w0"}, {Host: "w1", Details: &digest.Details{Failures: []incident.Failures{{Minute: start.Unix(), Containers: 7}}}}}
		view := &View{Time: start, Workers: []Worker{{Host: "w1", HasAnswered: true, Plan: test.plan}}}
		view.followIncidents(compared, nil)
		for range test.minutes {
			next := &View{Time: view.Time.Add(time.Minute), Workers: []Worker{{Host: "w1"}}}
			next.Workers[0].Tracker, _ = table.Track(view.Workers[0].Tracker, true, condition.Observation{Time: next.Time})
			next.followIncidents(compared, view.ByHost())
			view = next
		}
		incidents, containers := view.Workers[0].Incidents.All(), 0
		for _, one := range incidents {
			for _, cost := range one.Costs {
				containers += cost.FailedContainers
			}
		}
		if len(incidents) != test.incidents || containers != test.containers {
			t.Errorf("%s: got %+v", name, incidents)
		}
	}
}

func TestABlackHoleIsToldInTheWorkersOwnWords(t *testing.T) {
	findings := condition.List{{Name: compare.FailHere, Summary: "9 of 9 failed"}}
	for blocks, want := range map[bool]string{true: "no Java", false: "9 of 9 failed"} {
		told := inOwnWords(findings, condition.List{{Name: "containers_cannot_start", Blocks: blocks, Summary: "no Java"}})
		if told[0].Summary != want || findings[0].Summary != "9 of 9 failed" {
			t.Errorf("got %+v from %+v, want %q", told, findings, want)
		}
	}
}
