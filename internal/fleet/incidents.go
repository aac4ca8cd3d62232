package fleet

import (
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/incident"
)

// followIncidents takes what was compared in this round, and the last round's workers.
func (v *View) followIncidents(compared []compare.Worker, before map[string]*Worker) {
	failures := map[string][]incident.Failures{}
	for i := range compared {
		if details := compared[i].Details; details != nil {
			failures[compared[i].Host] = details.Failures
		}
	}
	for i := range v.Workers {
		w := &v.Workers[i]
		if earlier := before[w.Host]; earlier != nil {
			w.Incidents = earlier.Incidents
		}
		seen := incident.Observation{Time: v.Time, Result: w.Tracker.Last(), Wait: incidentWait, Failures: failures[w.Host]}
		if w.HasAnswered || w.Plan != "" { // a host that is switched off cannot show its maintenance marker
			seen.IsPlanned = new(w.Plan != "")
		}
		w.Incidents = w.Incidents.Next(seen)
	}
}

// incidentWait allows for a restart of a worker that does not answer. YarnNodeUnreachable waits as long.
func incidentWait(c condition.Condition) time.Duration {
	if c.Name == compare.Unreachable {
		return 2 * time.Minute
	}
	return 0
}
