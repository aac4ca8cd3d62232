package compare

import (
	"slices"

	"yarn_health_exporter/internal/fleet/digest"
)

// failedApplications is for the gate of a rollout, which must stop on less than proof: at the first node, no other may have run the same applications.
func (f Facts) failedApplications() int {
	// The gate follows a start at once, while the NodeManager may still be down. The failures are then from before its repair.
	if f.worker.Own.Named("nodemanager_down") != nil {
		return 0
	}
	var all tally
	somethingWorks := false
	for i := range f.worker.runs {
		r := &f.worker.runs[i]
		all = tally{all.good + r.lately.good, all.failed + r.lately.failed}
		somethingWorks = somethingWorks || r.unit() != digest.ApplicationMasters && r.hasSucceeded() && r.lately.mostlyGood()
	}
	failed := map[string]bool{}
	for i := range f.worker.runs {
		r := &f.worker.runs[i]
		mayBeTheNode := slices.ContainsFunc(r.batches, func(b digest.Batch) bool { return b.Failed > 0 && b.Origin.MayBeTheNode() })
		if !r.lately.mostlyFailed() || !mayBeTheNode {
			continue
		}
		others := r.onOtherWorkers()
		isNotable := r.lately.failed >= severalApplications || all.share() >= leastShare
		worksElsewhere := r.unit() != digest.ApplicationMasters && others.yes > 0 && 2*others.yes >= others.of
		failsOnlyHere := others.yes == others.of
		if worksElsewhere && isNotable || !somethingWorks && (failsOnlyHere || f.everywhere.Condition != nil) {
			failed[r.application()] = true
		}
	}
	return len(failed)
}

// onOtherWorkers counts the application's other runs in the cohort, and those of them that work.
func (r *run) onOtherWorkers() vote {
	all := cached(&r.cohort.working, r.application(), func() (working vote) {
		for _, part := range r.cohort.ofWorkers {
			for i := range part {
				if part[i].application() == r.application() {
					working = working.with(!part[i].lately.mostlyFailed())
				}
			}
		}
		return working
	})
	return vote{all.yes, all.of - 1}
}
