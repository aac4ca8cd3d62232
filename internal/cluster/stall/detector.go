// Package stall decides whether a ResourceManager's state store has stopped committing writes, why, and which application's write blocks it.
// It also plans the next requests to the ResourceManager, because they are expensive. It does no I/O and reads no clock.
package stall

import (
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/gc"
)

// Cause is the likely reason for a stall.
type Cause string

// The causes.
const (
	WriteSize            Cause = "write_size"
	ZooKeeperOutage      Cause = "zookeeper"
	GC                   Cause = "gc"
	ResourceManagerStuck Cause = "resourcemanager"
	UnknownCause         Cause = "unknown"
)

// Writes is the decision about the state store's queue.
type Writes struct {
	Stalled              bool     `json:"stalled"`
	OldestPendingSeconds float64  `json:"oldest_pending_seconds"`
	Cause                Cause    `json:"cause,omitempty"`
	Evidence             string   `json:"evidence,omitempty"`  // what was seen of the cause
	NextStep             string   `json:"next_step,omitempty"` // how to confirm the cause, or to fix it
	Suspect              *Suspect `json:"suspect,omitempty"`
	Stuck                []Stuck  `json:"stuck,omitempty"`
	Unchecked            int      `json:"unchecked_applications"` // unfinished, and not checked since the last commit
	Settled              bool     `json:"-"`                      // further polls would not change this
}

// Term is one ResourceManager's unbroken time as the active one. The zero value means that none is active.
type Term struct {
	ID      string
	Started time.Time // on that ResourceManager's clock
}

// Policy is the settings by which a stall is judged.
type Policy struct {
	Interval      time.Duration // between two polls
	Threshold     time.Duration // a write that waits this long, with no other committed, is a stall
	RetryInterval time.Duration // between the ResourceManager's tries of a write
	MaxWriteBytes int64         // ZooKeeper's jute.maxbuffer
	// SkipsFailedWrites is set without HA. There the store logs a write that has failed for good, and goes on to the next.
	SkipsFailedWrites bool
}

// ThresholdFor returns how long a write must wait to count as a stall. In a ZooKeeper outage the active steps down within two session timeouts,
// so wait that long. Wait less if the ResourceManager gives up sooner, and never so long that naming a suspect takes over a minute.
func ThresholdFor(sessionTimeout, allRetries time.Duration) time.Duration {
	return max(5*time.Second, min(2*sessionTimeout, allRetries, 45*time.Second))
}

// Poll is what the active ResourceManager and ZooKeeper said at one time. A nil field is unknown.
type Poll struct {
	Started, Ended   time.Time
	Term             Term
	Counts           api.AppCounts
	Commits          *int64 // a running count from ZooKeeper
	AppEvents        *int64 // a running count from the ResourceManager, used when Commits is nil
	InZooKeeper      bool   // the store is ZKRMStateStore, the only one with a size limit
	SavesNothing     bool   // recovery is off, so no application can wait for the store
	ZooKeeperHealthy *bool
	Reconnects       *int64 // a running count from ZooKeeper
	GCSeconds        *float64
	Buffers          *api.BufferPool
	FinishRequests   *int64 // a running count from the ResourceManager, read when NeedsFinishRequests
}

// Detector takes a Poll at each interval, and what is learnt about applications in between.
type Detector struct {
	Policy
	last  Poll
	queue queue
	scan  scan

	quietSince     time.Time // no commit has been seen since
	lastCommit     time.Time // ZooKeeper committed a write some time after this
	busy           bool      // the last poll saw a commit
	judged         bool      // enough was seen in this term to say that the store is not stalled
	appEvents      *int64
	newSavingSince time.Time
	stalled        bool

	appsUnreadable bool
	gaps           Gaps

	zooKeeperFailed time.Time
	retries         retries
	buffers         buffers
	gc              gc.Samples
	// heavyGC is the end of the last window in which garbage collection took half of the time.
	heavyGC time.Time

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
			queue: queue{termStarted: p.Term.Started, applications: map[string]*application{}}, quietSince: p.Started,
		}
	}
	d.observeProgress(p)
	if d.busy || p.Counts[api.SavingApps] == 0 || d.last.Counts[api.SavingApps] == 0 {
		d.newSavingSince = p.Started
	}
	if p.ZooKeeperHealthy != nil && !*p.ZooKeeperHealthy {
		d.zooKeeperFailed = p.Started
	}
	if p.GCSeconds != nil {
		d.gc = d.gc.With(gc.Sample{Time: p.Started, Seconds: *p.GCSeconds}, gc.JMXCacheTime)
	}
	if p.GCSeconds != nil && d.gc.Span() >= gc.JMXCacheTime && d.gc.Share() >= gc.Heavy {
		d.heavyGC = p.Started
	}
	d.retries.observe(p.Started, p.Reconnects, d.Policy)
	d.buffers.observe(p, d.MaxWriteBytes)
	d.planScan(p)
	d.last = p
}

func (d *Detector) observeProgress(p Poll) {
	d.busy = false
	switch {
	case p.Commits != nil:
		d.appEvents = nil
		d.busy = d.last.Commits != nil && *d.last.Commits != *p.Commits
		if d.busy {
			d.lastCommit = d.last.Started
		}
	case p.AppEvents != nil && (!d.stalled || d.SkipsFailedWrites): // an application that was saved before the stall may still end during it
		d.busy = d.appEvents != nil && *d.appEvents != *p.AppEvents
		d.appEvents = p.AppEvents
	}
	if d.busy {
		d.quietSince, d.judged = p.Started, true
		d.buffers.forgetBefore(d.last.Started)
	}
}

// Term is that of the latest poll.
func (d *Detector) Term() Term { return d.last.Term }

// Suspicious reports whether there is any sign of a blocked write.
func (d *Detector) Suspicious() bool {
	_, _, found := d.head()
	return !d.busy && (found || d.last.Counts[api.SavingApps] > d.queue.countStuck(api.SavingApps)) || d.searching()
}

// LargeWriteWaits reports whether the ResourceManager was seen to send a write that ZooKeeper may refuse, with no commit since.
func (d *Detector) LargeWriteWaits() bool { return d.buffers.measuredGrowth() }

// Decide returns nil if it cannot tell. Call it after each poll, once HeadToRecheck has been asked about.
func (d *Detector) Decide() *Writes {
	now := d.last.Started
	head, surelyFirst, found := d.head()
	// Report a stall only after two polls see the same pending write. The second opens a new ZooKeeper session, to rule out an outage.
	found = found && !head.checked.Before(now) && (d.stalled || head.firstSeen.Before(now))
	var waited time.Duration
	if found {
		waited = max(now.Sub(head.since), now.Sub(head.firstSeen))
	}
	someHidden := d.unreadable() || d.scan.shortLists() > 0
	if someHidden {
		waited = max(waited, now.Sub(d.newSavingSince))
	}
	// Token renewals go on committing while the ResourceManager's dispatcher is stuck.
	dispatcherStuck := found && head.write.saved && waited >= longestBacklog
	d.stalled = min(waited, now.Sub(d.quietSince)) >= d.Threshold || dispatcherStuck
	writes := &Writes{Stalled: d.stalled, Stuck: d.queue.stuck(), Unchecked: d.unchecked()}
	if d.busy && !d.stalled {
		return d.nilUntilAppsScanned(writes)
	}
	writes.OldestPendingSeconds = waited.Seconds()
	why, worthSearching := d.explain(head, found)
	if worthSearching {
		d.scan.searchSince = later(d.scan.searchSince, head.queuedBy())
	}
	if !d.stalled {
		return d.nilUntilAppsScanned(writes)
	}
	writes.Settled = true
	if worthSearching && someHidden {
		why.nextStep = "Some applications cannot be listed, so the exporter cannot tell whose write is the oldest. " + why.nextStep
	} else if worthSearching {
		running, all := d.queue.checkedAfter(head.queuedBy())
		writes.Settled = all
		if all || running && head.write.exact {
			why, writes.Suspect = d.nameSuspect(head, surelyFirst && all, why)
		}
	}
	writes.Cause, writes.Evidence, writes.NextStep = why.cause, why.evidence, why.nextStep
	return writes
}

// nilUntilAppsScanned returns nil, for unknown, until the applications have been read.
// A store that commits nothing may be idle or stalled, and only its applications show which.
func (d *Detector) nilUntilAppsScanned(writes *Writes) *Writes {
	d.judged = d.judged || d.AppsScanned()
	if !d.busy && (d.unreadable() || !d.judged) {
		return nil
	}
	// Without the buffer pool, an application that was not checked may still have a blocked write.
	writes.Settled = !d.Suspicious() && !d.queue.anyOvertakenOnce() &&
		(d.busy || d.AppsScanned() && (d.last.Buffers != nil || writes.Unchecked == 0))
	return writes
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
