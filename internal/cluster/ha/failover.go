package ha

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
)

const (
	recentFailovers = 20
	// earlierFailoverAge is how far back a failover from before our start is shown.
	earlierFailoverAge = 24 * time.Hour
)

// Failover is one or more activations of a ResourceManager, noticed together.
type Failover struct {
	Time     time.Time     `json:"time"`
	Count    int64         `json:"count"`
	From     string        `json:"from"` // empty if that is unknown
	To       string        `json:"to"`
	Cause    FailoverCause `json:"cause"`
	Evidence string        `json:"evidence,omitempty"`
	// BeforeStart is set for the activation of the one that was active when we started.
	BeforeStart bool `json:"before_start,omitempty"`

	lastActive time.Time // when From was last seen active
}

// Failovers counts the activations that have succeeded since we started.
// Each new term is one, and the store's epoch shows those that came and went between two polls.
type Failovers struct {
	Total int64
	// recent has the newest first. It is replaced and never changed, because snapshots keep it.
	recent []Failover

	epoch      *int64
	term       stall.Term
	lastActive time.Time // when term was last seen
	troubles   []trouble // the latest of each cause and ResourceManager
	// tries is how far the epoch has risen while none was active. A takeover raises it before it succeeds or fails.
	tries int64
}

// Recent has the newest first.
func (f *Failovers) Recent() []Failover { return f.recent }

// Observe takes in one poll of so many ResourceManagers. The epoch is nil while it cannot be read.
func (f *Failovers) Observe(now time.Time, active stall.Term, epoch *int64, managers int) {
	var rise int64
	if epoch != nil && f.epoch != nil {
		rise = max(0, *epoch-*f.epoch) // a formatted store begins again
	}
	f.epoch = epoch
	if active == (stall.Term{}) {
		f.tries += rise
		return
	}
	if isFirst := f.term == (stall.Term{}) && f.tries+rise == 0; isFirst {
		// The epoch shows that the active one was not the first to take over. Nothing shows from whom it did, or why.
		if managers > 1 && epoch != nil && *epoch > 0 && now.Sub(active.Started) <= earlierFailoverAge {
			f.recent = []Failover{{Time: active.Started, Count: 1, To: active.ID, BeforeStart: true, Cause: UnknownCause}}
		}
	} else if active != f.term {
		failover := Failover{Time: now, Count: max(1, rise), From: f.term.ID, To: active.ID, Cause: UnknownCause, lastActive: f.lastActive}
		if f.tries > 0 {
			failover.Count = 1
		}
		f.Total += failover.Count
		f.recent = slices.Concat([]Failover{failover}, f.recent[:min(len(f.recent), recentFailovers-1)])
		for _, t := range f.troubles {
			f.blame(t)
		}
	}
	f.term, f.lastActive, f.tries = active, now, 0
}

// note takes in a trouble. Some are learnt only after the failover that they caused, such as a pause.
func (f *Failovers) note(t trouble) {
	isReplaced := func(old trouble) bool { return old.cause == t.cause && old.resourceManager == t.resourceManager }
	f.troubles = append(slices.DeleteFunc(f.troubles, isReplaced), t)
	f.blame(t)
}

func (f *Failovers) blame(t trouble) {
	for i, failover := range f.recent {
		concerned := t.resourceManager == "" || failover.From == "" || t.resourceManager == failover.From
		during := !t.to.Before(failover.lastActive) && !t.from.After(failover.Time)
		if concerned && during && !failover.BeforeStart && t.cause.outranks(failover.Cause) {
			f.recent = slices.Clone(f.recent)
			f.recent[i].Cause, f.recent[i].Evidence = t.cause, t.evidence
		}
	}
}
