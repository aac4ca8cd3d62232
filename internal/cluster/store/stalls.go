package store

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
)

const recentStalls = 20

// Stall is an unbroken time in which one ResourceManager's state store was stalled.
type Stall struct {
	Start time.Time `json:"start"` // when its oldest write was queued
	// StartAtLeast is set if it may have begun before Start, because the exporter had not yet seen the store work.
	StartAtLeast    bool           `json:"start_at_least,omitempty"`
	End             time.Time      `json:"end,omitzero"`
	DurationSeconds float64        `json:"duration_seconds"`
	ResourceManager string         `json:"rm_id"`
	Cause           stall.Cause    `json:"cause"`
	Suspect         *stall.Suspect `json:"suspect,omitempty"`

	term stall.Term
}

// Stalls is the latest ones, and the totals since we started. It is a value: next returns another.
type Stalls struct {
	Recent  []Stall // newest first
	Count   int
	Seconds float64

	hasWorked bool
}

// next takes nil writes if the store could not be judged. That ends no stall, but the end of its ResourceManager's term does.
func (s Stalls) next(now time.Time, term stall.Term, writes *stall.Writes) Stalls {
	s.Recent = slices.Clone(s.Recent)
	stalled := writes != nil && writes.Stalled
	isOpen := func() bool { return len(s.Recent) > 0 && s.Recent[0].End.IsZero() }
	if isOpen() && (term != s.Recent[0].term && term != stall.Term{} || writes != nil && !stalled) {
		s.Recent[0].End = s.Recent[0].Start.Add(time.Duration(s.Recent[0].DurationSeconds * float64(time.Second)))
	}
	if !stalled {
		s.hasWorked = s.hasWorked || writes != nil && writes.Settled
		return s
	}
	if !isOpen() {
		start := now.Add(-time.Duration(writes.OldestPendingSeconds * float64(time.Second)))
		kept := s.Recent[:min(len(s.Recent), recentStalls-1)]
		s.Recent = slices.Insert(kept, 0, Stall{Start: start, StartAtLeast: !s.hasWorked && s.Count == 0, ResourceManager: term.ID, term: term})
		s.Count++
	}
	open := &s.Recent[0]
	seconds := now.Sub(open.Start).Seconds()
	s.Seconds += seconds - open.DurationSeconds
	open.DurationSeconds, open.Cause, open.Suspect = seconds, writes.Cause, writes.Suspect
	return s
}
