package incident

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/ledger"
)

const (
	// period is what costs are counted by. Exporters do not agree on when an incident began, but all read the same periods off the worker's clock.
	// So the greatest report for each period is exact, and those can be added up.
	period = 5 * time.Minute
	// failsWork is the one cause that failures are charged to. Under any other, such as a shuffle that is down, they are the jobs' own.
	failsWork condition.EpisodeCause = "containers"
)

// Cost is what an incident has cost in one period.
type Cost struct {
	Period                                          time.Time
	FailedContainers, FailedTasks, KilledContainers int
}

// costIn finds a period's place in the list, which must be the caller's own copy.
func costIn(costs *[]Cost, moment time.Time) *Cost {
	start := moment.Truncate(period)
	i, found := slices.BinarySearchFunc(*costs, start, func(c Cost, t time.Time) int { return c.Period.Compare(t) })
	if !found {
		*costs = slices.Insert(*costs, i, Cost{Period: start})
	}
	return &(*costs)[i]
}

// addFailures lowers no figure, as the worker forgets its old failures, or may not answer.
func (i *Incident) addFailures(all []Failures, now time.Time) {
	charged := since(all, now.Sub(i.found))
	if len(charged) == 0 {
		return
	}
	if first := now.Add(-time.Duration(charged[0].FirstAge) * time.Second); first.Before(i.Start) {
		i.Start = first
	}
	var sums []Cost
	for _, failures := range charged {
		sum := costIn(&sums, time.Unix(failures.Minute, 0))
		sum.FailedContainers += int(failures.Containers)
		sum.FailedTasks += int(failures.Tasks)
	}
	i.Costs = slices.Clone(i.Costs)
	for _, sum := range sums {
		cost := costIn(&i.Costs, sum.Period)
		cost.FailedContainers = max(cost.FailedContainers, sum.FailedContainers)
		cost.FailedTasks = max(cost.FailedTasks, sum.FailedTasks)
	}
}

// addKills charges the incident that was last going on. YARN kills for a node's health, and its count shows that some seconds late.
func (l *List) addKills(killed int, now time.Time) {
	var latest *Incident
	for i := range l.incidents {
		incident := &l.incidents[i]
		if incident.counts && incident.Cause != failsWork && (latest == nil || incident.End.After(latest.End)) {
			latest = incident
		}
	}
	if latest != nil && killed > 0 {
		latest.Costs = slices.Clone(latest.Costs)
		costIn(&latest.Costs, now).KilledContainers += killed
	}
}

// forgetOldCosts keeps an incident that lasts for days from piling up series, and from bringing its old costs into a later night.
func (i *Incident) forgetOldCosts(now time.Time) {
	for len(i.Costs) > 0 && now.Sub(i.Costs[0].Period) > ledger.Window+period {
		i.Costs = i.Costs[1:]
	}
}
