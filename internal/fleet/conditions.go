package fleet

import (
	"fmt"

	"yarn_health_exporter/internal/condition"
)

// Conditions is the part of the cluster's table that comes from its workers.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: "work_fails_everywhere", Check: workFailsEverywhere, Episode: "containers", Help: "most recent applications fail on most workers that they reach"},
		{Name: "workers_unhealthy", Check: someWorkersAre(condition.Unhealthy), Need: condition.ForStatus, Brief: true},
		{Name: "workers_not_ready", Check: someWorkersAre(condition.NotReady), Need: condition.ForStatus, Brief: true},
	}
}

// Facts is what the checks read. View is nil until the first round is over.
type Facts struct {
	AreAsked bool
	View     *View
}

func (f Facts) noRound() string {
	return condition.GapIf(f.AreAsked, "workers: they have not been asked yet")
}

func workFailsEverywhere(f Facts) condition.Answer {
	if f.View == nil {
		return condition.ClearUnless(f.noRound())
	}
	return f.View.Everywhere
}

// someWorkersAre makes the cluster unhealthy, and not unready: work still gets through on the other workers.
func someWorkersAre(status condition.Status) func(Facts) condition.Answer {
	return func(f Facts) condition.Answer {
		if f.View == nil {
			return condition.ClearUnless(f.noRound())
		}
		workers := f.View.Workers
		if count := Count(workers, status.Words()); count > 0 {
			summary := fmt.Sprintf("%d of %d workers are %s", count, len(workers), status.Words())
			return condition.Holds(condition.Condition{Unhealthy: true, Summary: summary})
		}
		unknown := Count(workers, condition.Unknown.Words())
		return condition.ClearUnless(condition.GapIf(unknown > 0, fmt.Sprintf("workers: the state of %d of %d is unknown", unknown, len(workers))))
	}
}
