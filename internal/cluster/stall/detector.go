// Package stall decides whether a ResourceManager's state store has stopped committing writes, and whose write holds it up.
// It does no I/O and reads no clock.
package stall

import (
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// Cause is the likely reason for a stall.
type Cause string

// The causes.
const (
	WriteSize       Cause = "write_size"
	ZooKeeperOutage Cause = "zookeeper"
	GC              Cause = "gc"
	UnknownCause    Cause = "unknown"
)

// Writes is the decision about the state store's queue.
type Writes struct {
	Stalled              bool     `json:"stalled"`
	OldestPendingSeconds float64  `json:"oldest_pending_seconds"`
	Cause                Cause    `json:"cause,omitempty"`
	Suspect              *Suspect `json:"suspect,omitempty"`
	Settled              bool     `json:"-"` // further polls would not change this
}

// Term is one ResourceManager's unbroken time as the active one. The zero value means that none is active.
type Term struct {
	ID      string
	Started time.Time // on that ResourceManager's clock
}

// Policy is the intervals by which a stall is judged.
type Policy struct {
	Interval      time.Duration // between two polls
	Threshold     time.Duration // a write that waits this long, with no other committed, is a stall
	RetryInterval time.Duration // between the ResourceManager's tries of a write
}

// ThresholdFor says how long a write must wait. In a ZooKeeper outage the active steps down within two session timeouts,
// so wait that long. Wait less if the ResourceManager gives up sooner, and never so long that naming a suspect takes over a minute.
func ThresholdFor(sessionTimeout, allRetries time.Duration) time.Duration {
	return max(5*time.Second, min(2*sessionTimeout, allRetries, 45*time.Second))
}

// Poll is what the active ResourceManager and ZooKeeper said at one time. A nil field is unknown.
type Poll struct {
	Started          time.Time
	Term             Term
	Counts           api.AppCounts
	Commits          *int64 // a running count from ZooKeeper
	AppEvents        *int64 // a running count from the ResourceManager, used when Commits is nil
	InZooKeeper      bool   // the store is ZKRMStateStore, the only one with a size limit
	SavesNothing     bool   // recovery is off, so no application can wait for the store
	ZooKeeperHealthy *bool
	Reconnects       *int64 // a running count from ZooKeeper
	GCSeconds        *float64
}

// Detector takes a Poll at each interval, and what is learnt about applications in between.
type Detector struct {
	Policy
	last  Poll
	queue queue

	quietSince     time.Time // no commit has been seen since
	lastCommit     time.Time // ZooKeeper committed a write some time after this
	busy           bool      // the last poll saw a commit
	progressed     bool      // some poll of this term saw one
	appEvents      *int64
	newSavingSince time.Time
	stalled        bool

	appsUnreadable  bool
	incompleteLists int // lists in a row with fewer applications than were counted
	gaps            Gaps

	zooKeeperFailed time.Time
	retries         retries
	gc              gcLoad

	suspect, earlierSuspect oldestWriter // in this term, and in the last term that had one
}

// Observe takes in a poll. A new term starts afresh, because the new active queues every write again.
func (d *Detector) Observe(p Poll) {
	if p.Term != d.last.Term {
		if d.suspect.application != "" {
			d.earlierSuspect = d.suspect
		}
		*d = Detector{
			Policy: d.Policy, earlierSuspect: d.earlierSuspect, zooKeeperFailed: d.zooKeeperFailed,
			queue: queue{termStarted: p.Term.Started}, quietSince: p.Started,
		}
	}
	d.busy = false
	switch {
	case p.Commits != nil:
		d.appEvents = nil
		if d.busy = d.last.Commits != nil && *d.last.Commits != *p.Commits; d.busy {
			d.lastCommit = d.last.Started
		}
	case p.AppEvents != nil && !d.stalled: // an application that was saved before the stall may still end during it
		d.busy = d.appEvents != nil && *d.appEvents != *p.AppEvents
		d.appEvents = p.AppEvents
	}
	if d.busy {
		d.quietSince, d.progressed = p.Started, true
		d.queue.forgetWrites()
	}
	if d.busy || p.Counts.NewSaving == 0 || d.last.Counts.NewSaving == 0 {
		d.newSavingSince = p.Started
	}
	if p.ZooKeeperHealthy != nil && !*p.ZooKeeperHealthy {
		d.zooKeeperFailed = p.Started
	}
	if p.GCSeconds != nil {
		d.gc.observe(p.Started, *p.GCSeconds)
	}
	d.retries.observe(p.Started, p.Reconnects, d.Policy)
	d.last = p
}

// Term is that of the latest poll.
func (d *Detector) Term() Term { return d.last.Term }

// Busy reports whether the latest poll saw a commit. Applications need no asking about while the store commits.
func (d *Detector) Busy() bool { return d.busy }

// Suspicious reports whether some write may be waiting.
func (d *Detector) Suspicious() bool {
	_, _, found := d.queue.head(d.lastCommit)
	return found || d.last.Counts.NewSaving > 0 && !d.busy
}

// Decide returns nil if it cannot tell. Call it after each poll, once HeadToRecheck has been asked about.
func (d *Detector) Decide() *Writes {
	now := d.last.Started
	head, surelyFirst, found := d.queue.head(d.lastCommit)
	// Report a stall only after two polls see the same pending write. The second opens a new ZooKeeper session, to rule out an outage.
	found = found && !head.checked.Before(now) && (d.stalled || head.firstSeen.Before(now))
	var waited time.Duration
	if found {
		waited = max(now.Sub(head.since), now.Sub(head.firstSeen))
	}
	someHidden := d.appsUnreadable || d.incompleteLists > 0
	if someHidden {
		waited = max(waited, now.Sub(d.newSavingSince))
	}
	d.stalled = min(waited, now.Sub(d.quietSince)) >= d.Threshold
	writes := &Writes{Stalled: d.stalled, OldestPendingSeconds: waited.Seconds()}
	if !d.stalled {
		return d.nilUntilAppsScanned(writes)
	}
	var storeAtFault bool
	writes.Cause, storeAtFault = d.cause()
	// Hadoop 2.7 has no finishedTime, so a failed attempt's write is invisible, and the next submission would take its blame.
	if storeAtFault || !found || someHidden || d.gaps.NoFinishedTime && head.State == api.NewSaving {
		writes.Settled = true
		return writes
	}
	running, all := d.queue.checkedAfter(earlier(head.latest, head.firstSeen).Add(clockError))
	if writes.Settled = all; all || running && head.write.exact {
		writes.Suspect = d.nameSuspect(head, surelyFirst && all && !d.gaps.NoFinishedTime, writes.Cause)
	}
	return writes
}

// nilUntilAppsScanned is for a store that commits nothing. It may be idle or stalled, and only its applications can tell which.
func (d *Detector) nilUntilAppsScanned(writes *Writes) *Writes {
	scanned := d.AppsScanned()
	if !d.busy && (d.appsUnreadable || !scanned && !d.progressed) {
		return nil
	}
	writes.Settled = d.busy || scanned && !d.Suspicious()
	return writes
}

// cause also says whether the store itself is at fault. Then some application is first in line, but none is to blame.
func (d *Detector) cause() (_ Cause, storeAtFault bool) {
	now := d.last.Started
	switch {
	case d.last.InZooKeeper && now.Sub(d.zooKeeperFailed) < d.Threshold:
		return ZooKeeperOutage, true
	case now.Sub(d.gc.lastHeavy) < d.Threshold:
		return GC, true
	case !d.last.InZooKeeper:
		return UnknownCause, true
	case d.last.ZooKeeperHealthy == nil, d.retries.ruledOut(now, d.Policy):
		return UnknownCause, false
	}
	return WriteSize, false
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
