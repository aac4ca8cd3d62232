package fleet

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/incident"
)

// followIncidents takes what was compared in this round, and the last round's workers.
func (v *View) followIncidents(compared []compare.Worker, before map[string]*Worker) {
	byHost := map[string]*compare.Worker{}
	for i := range compared {
		byHost[compared[i].Host] = &compared[i]
	}
	for i := range v.Workers {
		w := &v.Workers[i]
		if earlier := before[w.Host]; earlier != nil {
			w.Incidents = earlier.Incidents
		}
		seen := incident.Observation{Time: v.Time, Result: w.Tracker.Last(), Wait: incidentWait}
		if own := byHost[w.Host]; own.Details != nil {
			seen.Failures = own.Details.Failures
			seen.Result.Conditions = inOwnWords(seen.Result.Conditions, own.Own)
		}
		if w.HasAnswered || w.Plan != "" { // a host that is switched off cannot show its maintenance marker
			seen.IsPlanned = new(w.Plan != "")
		}
		w.Incidents = w.Incidents.Next(seen)
	}
}

// inOwnWords gives a black hole the reason that the worker has found itself, as that says more, and only one reason is shown.
func inOwnWords(findings, own condition.List) condition.List {
	reason := own.Named("containers_cannot_start")
	if reason == nil || !reason.Blocks || findings.Named(compare.FailHere) == nil {
		return findings
	}
	findings = slices.Clone(findings)
	finding := findings.Named(compare.FailHere)
	finding.Summary, finding.Quotes = reason.Summary, reason.Quotes
	return findings
}

// incidentWait allows for a restart of a worker that does not answer. YarnNodeUnreachable waits as long.
func incidentWait(c condition.Condition) time.Duration {
	if c.Name == compare.Unreachable {
		return 2 * time.Minute
	}
	return 0
}
