// Package incident keeps what Prometheus needs to tell of a node's trouble afterwards: when it was, why, and what it cost. It does no I/O.
//
// One trouble may be reported by the worker, by two `cluster` replicas, and by each of them again after a restart.
// So nothing here is a running total. Every figure stays true if the least or the greatest of all reports is taken.
package incident

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
)

// linger is how long an incident is kept after its end, so that even a rare scrape sees its last figures.
const linger = 5 * time.Minute

// Incident is a time in which conditions of one cause kept work off a node. An episode can have several, such as a black hole and then its stop.
type Incident struct {
	Cause condition.EpisodeCause
	// Start is when the evidence begins. End is the present while it goes on.
	Start, End time.Time
	IsOngoing  bool
	// Why keeps its first figures, as each new text is a new series.
	Why string
	// Costs has the last half hour's, the oldest first.
	Costs []Cost

	// found is when its condition began, which may be after the first failures.
	found time.Time
	// counts is false while it may be no more than a restart.
	counts bool
	// detail is that of Why.
	detail []int
}

// Observation is a node at one moment.
type Observation struct {
	Time   time.Time
	Result condition.Result
	// IsPlanned says whether the node is out of service on purpose. If it is nil, the last answer stands.
	IsPlanned *bool
	// Wait is how long a condition must last to be more than a restart.
	Wait     func(condition.Condition) time.Duration
	Failures []Failures
	// Killed counts the containers that YARN has killed since the last observation.
	Killed int
}

// List is one node's incidents, at most one for each cause. It is a value: Next returns another.
type List struct {
	incidents []Incident
	isPlanned bool
	// lastPlanned is when the node was last out of service on purpose.
	lastPlanned time.Time
}

// All leaves out what may be no more than a restart.
func (l List) All() []Incident {
	return slices.DeleteFunc(slices.Clone(l.incidents), func(i Incident) bool { return !i.counts })
}

// Next folds one observation into the list.
func (l List) Next(seen Observation) List {
	if seen.IsPlanned != nil {
		l.isPlanned = *seen.IsPlanned
	}
	troubles := troublesIn(seen.Result)
	l.incidents = slices.Clone(l.incidents)
	if l.isPlanned {
		l.lastPlanned = seen.Time
	} else {
		for _, trouble := range troubles {
			l.add(trouble, seen)
		}
	}
	for i := range l.incidents {
		incident := &l.incidents[i]
		holds := slices.ContainsFunc(troubles, func(c condition.Condition) bool { return c.Episode == incident.Cause })
		// A black hole goes on failing work between the maintenance marker and the stop.
		if incident.Cause == failsWork && (holds || incident.IsOngoing) {
			incident.addFailures(seen.Failures, seen.Time)
		}
		if incident.IsOngoing {
			incident.End = seen.Time
		}
		incident.IsOngoing = holds && !l.isPlanned
		incident.forgetOldCosts(seen.Time)
	}
	l.addKills(seen.Killed, seen.Time)
	l.incidents = slices.DeleteFunc(l.incidents, func(i Incident) bool {
		return !i.IsOngoing && (!i.counts || seen.Time.Sub(i.End) > linger)
	})
	return l
}

// troublesIn is empty outside an episode, as for a node that is joining the cluster.
func troublesIn(result condition.Result) (troubles condition.List) {
	if !result.Episodes.IsOpen() {
		return nil
	}
	for _, c := range result.Conditions {
		if c.IsSeen() && c.Episode != "" && (c.Blocks || c.Unhealthy) {
			troubles = append(troubles, c)
		}
	}
	return troubles
}

// add continues an incident that has only just ended.
func (l *List) add(trouble condition.Condition, seen Observation) {
	began := slices.MaxFunc([]time.Time{trouble.Since, l.lastPlanned}, time.Time.Compare)
	i := slices.IndexFunc(l.incidents, func(i Incident) bool { return i.Cause == trouble.Episode })
	if i < 0 {
		i = len(l.incidents)
		l.incidents = append(l.incidents, Incident{Cause: trouble.Episode, Start: began, found: began})
	}
	incident := &l.incidents[i]
	if detail := detailOf(trouble); !incident.IsOngoing || slices.Compare(detail, incident.detail) > 0 {
		incident.Why, incident.detail = trouble.Sentence(), detail
	}
	incident.IsOngoing = true
	incident.counts = incident.counts || seen.Time.Sub(incident.Start) >= seen.Wait(trouble)
}

// detailOf sorts higher for a sentence that says more. The culprit or the quote is often found a moment after the trouble,
// and a job's error is quoted in full only once a second user has had it.
func detailOf(c condition.Condition) []int {
	clarity, quoted := 1, 0
	if c.Vague {
		clarity = 0
	}
	if len(c.Quotes) > 0 {
		quoted = len(c.Quotes[0].Key())
	}
	return []int{clarity, min(1, len(c.Culprit)), quoted}
}
