package cluster

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
)

const recentFailovers = 20

// Failover is one or more activations of a ResourceManager, noticed together.
type Failover struct {
	Time  time.Time `json:"time"`
	Count int64     `json:"count"`
	From  string    `json:"from"`
	To    string    `json:"to"` // empty until one is seen active
}

// failovers counts activations since we started: exactly from the store's epoch, and without it from each new term.
type failovers struct {
	total  int64
	recent []Failover // newest first; replaced, never changed, because snapshots keep it

	epoch       *int64
	term        stall.Term
	totalAtTerm int64 // total when term was first seen
	ahead       int64 // counted from terms, and not yet seen in the epoch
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
		f.recent = slices.Concat([]Failover{{Time: now, Count: added, From: f.term.ID}}, f.recent[:min(len(f.recent), recentFailovers-1)])
	}
	if newTerm {
		f.term, f.totalAtTerm = active, f.total
		if len(f.recent) > 0 && f.recent[0].To == "" {
			f.recent = slices.Clone(f.recent)
			f.recent[0].To = active.ID
		}
	}
}
