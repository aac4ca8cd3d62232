package compare

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

// OutOfService is the Cause of a finding that has outlived the worker's stop.
const OutOfService = "out of service"

// outlivingStop wraps a check whose cure is to stop the NodeManager. A worker that is stopped or draining gets no work that could refute the finding,
// so the finding stays. The worker does no more harm, so it only warns whoever is about to put the worker back.
// whatItWas goes on from "it was".
func outlivingStop(name condition.Name, whatItWas string, check func(Facts) condition.Answer) func(Facts) condition.Answer {
	return func(f Facts) condition.Answer {
		earlier := f.worker.Tracker.Last().Conditions.Named(name)
		if !f.worker.isDown(earlier) {
			answer := check(f)
			if answer.Condition != nil || !f.worker.IsDraining {
				return answer
			}
		}
		if earlier == nil {
			return condition.Clear()
		}
		kept := *earlier
		if kept.Cause != OutOfService {
			kept.Summary = digest.Sentence("it was " + whatItWas + " until it stopped: " + kept.Summary)
		}
		kept.Blocks, kept.Cause, kept.LastSeen = false, OutOfService, time.Time{}
		kept.Cure = "do not start it unrepaired, or the fault will come back; its own page has its last work; this clears when it is back in service"
		return condition.Holds(kept)
	}
}

// isDown takes the worker's finding of the last round, or nil.
func (w *Worker) isDown(earlier *condition.Condition) bool {
	if w.Details != nil {
		return w.Own.Named("nodemanager_down") != nil
	}
	// A host may be switched off for its repair while the ResourceManager lists it as running, lost or missing.
	wasStopped := earlier != nil && earlier.Cause == OutOfService
	return w.IsAway || wasStopped && slices.ContainsFunc(w.Dials, func(dial Dial) bool { return dial.Fault != "" })
}
