package cluster

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
)

const recentFailovers = 20

// Failover is one or more activations of a ResourceManager, noticed together.
type Failover struct {
	Time     time.Time     `json:"time"`
	Count    int64         `json:"count"`
	From     string        `json:"from"`
	To       string        `json:"to"` // empty until one is seen active
	Cause    FailoverCause `json:"cause"`
	Evidence string        `json:"evidence,omitempty"`
	// BeforeStart is set for one that we did not see, but worked out from start times.
	BeforeStart bool `json:"before_start,omitempty"`

	lastActive time.Time // when From was last seen active
}

// failovers counts activations since we started: exactly from the store's epoch, and without it from each new term.
type failovers struct {
	total  int64
	recent []Failover // newest first; replaced, never changed, because snapshots keep it

	epoch       *int64
	term        stall.Term
	lastActive  time.Time // when term was last seen
	troubles    []trouble // the latest of each cause and ResourceManager
	totalAtTerm int64     // total when term was first seen
	ahead       int64     // counted from terms, and not yet seen in the epoch
}

// observe takes a nil epoch while it cannot be read.
func (f *failovers) observe(now time.Time, active stall.Term, epoch *int64) {
	var added int64
	followsEpoch := epoch != nil && f.epoch != nil && *epoch >= *f.epoch // a formatted store begins again
	if followsEpoch {
		added = max(0, *epoch-*f.epoch-f.ahead)
	}
	newTerm := active != stall.Term{} && active != f.term
	// The epoch rises seconds before ACTIVE shows, so it may have counted this term already.
	if newTerm && !followsEpoch && f.term != (stall.Term{}) && f.total == f.totalAtTerm {
		added = 1
		f.ahead++
	}
	if epoch != nil {
		f.epoch, f.ahead = epoch, 0
	}
	f.total += added
	if added > 0 {
		f.recent = slices.Concat([]Failover{{Time: now, Count: added, From: f.term.ID, Cause: UnknownCause, lastActive: f.lastActive}}, f.recent[:min(len(f.recent), recentFailovers-1)])
		for _, t := range f.troubles {
			f.blame(t)
		}
	}
	if active != (stall.Term{}) {
		f.lastActive = now
	}
	if newTerm {
		f.term, f.totalAtTerm = active, f.total
		if len(f.recent) > 0 && f.recent[0].To == "" {
			f.recent = slices.Clone(f.recent)
			f.recent[0].To = active.ID
		}
	}
}

// note takes in a trouble. Some are learnt only after the failover that they caused, such as a pause.
func (f *failovers) note(t trouble) {
	f.troubles = append(slices.DeleteFunc(f.troubles, func(old trouble) bool { return old.cause == t.cause && old.resourceManager == t.resourceManager }), t)
	f.blame(t)
}

func (f *failovers) blame(t trouble) {
	for i, failover := range f.recent {
		concerned := t.resourceManager == "" || failover.From == "" || t.resourceManager == failover.From
		during := !t.to.Before(failover.lastActive) && !t.from.After(failover.Time)
		if concerned && during && !failover.BeforeStart && t.cause.outranks(failover.Cause) {
			f.recent = slices.Clone(f.recent)
			f.recent[i].Cause, f.recent[i].Evidence = t.cause, t.evidence
		}
	}
}
