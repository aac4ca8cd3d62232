package cluster

import (
	"fmt"
	"strings"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// StallCause is the likely reason for a stall.
type StallCause string

// The causes.
const (
	WriteSize       StallCause = "write_size"
	ZooKeeperOutage StallCause = "zookeeper"
	GC              StallCause = "gc"
	UnknownCause    StallCause = "unknown"
)

// Suspect is the application whose write is at the head of a stalled queue.
type Suspect struct {
	Application string `json:"application"`
	Attempt     string `json:"attempt"`
	User        string `json:"user"`
	AMHost      string `json:"am_host"`
	AMContainer string `json:"am_container"`
	Confirmed   bool   `json:"confirmed"`
	Reason      string `json:"reason"` // why it is confirmed, or why not
}

// Writes is the decision about the state store's queue.
type Writes struct {
	Stalled              bool       `json:"stalled"`
	OldestPendingSeconds float64    `json:"oldest_pending_seconds"`
	Cause                StallCause `json:"cause,omitempty"`
	Suspect              *Suspect   `json:"suspect,omitempty"`
	settled              bool       // looking for longer would tell no more
}

// policy is the pace at which a cluster is judged.
type policy struct {
	interval      time.Duration // between two rounds
	patience      time.Duration // a write that waits for so long, with none committed, is a stall
	retryInterval time.Duration // the ResourceManager's, between two tries of a write
}

// patienceFor outlasts a ZooKeeper outage, which ends the active's term within two session timeouts,
// unless the retries run out sooner or the suspect would come too late.
func patienceFor(sessionTimeout, allRetries time.Duration) time.Duration {
	return max(5*time.Second, min(2*sessionTimeout, allRetries, 45*time.Second))
}

// round is what one look at the active ResourceManager and at ZooKeeper found. All of it was asked for at or after at.
type round struct {
	at               time.Time
	term             term
	counts           api.AppCounts
	commits          *int64 // a running count from ZooKeeper; nil if it cannot tell
	appEvents        *int64 // stands in for commits
	inZooKeeper      bool   // the store is the one that has a size limit
	zooKeeperHealthy *bool
	reconnects       *int64 // a running count from ZooKeeper
	gcSeconds        *float64
}

// detector decides whether the store is stalled, and who stalls it. It has no I/O and no clock.
type detector struct {
	policy
	last  round
	queue queue

	quietSince     time.Time // no write has been seen committed since
	lastCommit     time.Time // ZooKeeper committed one after this
	busy           bool      // the last round saw progress
	progressed     bool      // some round of this term did
	appEvents      *int64
	newSavingSince time.Time
	stalled        bool

	blind        bool // the applications cannot be read
	shortLists   int  // lists in a row with fewer applications than were counted
	noFinish     bool // attempts have no finishedTime
	noViewRights bool // some applications come without their times and hosts
	savesNothing bool // recovery is off, so no application needs asking about

	zooKeeperFailed time.Time
	retries         retries
	gc              gcLoad

	lead, earlierLead lead // in this term, and in the last one that had a suspect
}

type lead struct {
	application string
	clear       bool // nothing could have been ahead of it
}

// observe takes in a round. Applications are fed to the queue between rounds.
func (d *detector) observe(r round) {
	if r.term != d.last.term {
		if d.lead.application != "" {
			d.earlierLead = d.lead
		}
		*d = detector{
			policy: d.policy, earlierLead: d.earlierLead, zooKeeperFailed: d.zooKeeperFailed,
			queue: queue{termStarted: r.term.started}, quietSince: r.at,
		}
	}
	d.busy = false
	switch {
	case r.commits != nil:
		d.appEvents = nil
		if d.busy = d.last.commits != nil && *d.last.commits != *r.commits; d.busy {
			d.lastCommit = d.last.at
		}
	case r.appEvents != nil && !d.stalled: // an application saved before the stall may still end during it
		d.busy = d.appEvents != nil && *d.appEvents != *r.appEvents
		d.appEvents = r.appEvents
	}
	if d.busy {
		d.quietSince, d.progressed = r.at, true
		d.queue.forgetWrites()
	}
	if d.busy || r.counts.NewSaving == 0 || d.last.counts.NewSaving == 0 {
		d.newSavingSince = r.at
	}
	if r.zooKeeperHealthy != nil && !*r.zooKeeperHealthy {
		d.zooKeeperFailed = r.at
	}
	if r.gcSeconds != nil {
		d.gc.observe(r.at, *r.gcSeconds)
	}
	d.retries.observe(r.at, r.reconnects, d.policy)
	d.last = r
}

// suspicious reports whether some write may be waiting.
func (d *detector) suspicious() bool {
	_, _, found := d.queue.head(d.lastCommit)
	return found || d.last.counts.NewSaving > 0 && !d.busy
}

// decide returns nil if it cannot tell. The head of the queue must have been checked again since the round began.
func (d *detector) decide() *Writes {
	now := d.last.at
	head, uncontested, found := d.queue.head(d.lastCommit)
	// A stall begins only with a write that was seen twice, and with ZooKeeper put to the test in between.
	found = found && !head.checked.Before(now) && (d.stalled || head.firstSeen.Before(now))
	var waited time.Duration
	if found {
		waited = max(now.Sub(head.since), now.Sub(head.firstSeen))
	}
	unlisted := d.blind || d.shortLists > 0
	if unlisted {
		waited = max(waited, now.Sub(d.newSavingSince))
	}
	d.stalled = min(waited, now.Sub(d.quietSince)) >= d.patience
	writes := &Writes{Stalled: d.stalled, OldestPendingSeconds: waited.Seconds()}
	if !d.stalled {
		return d.unlessUnseen(writes)
	}
	var blameless bool
	writes.Cause, blameless = d.cause()
	// Without finishedTime a failed attempt's write is invisible, and the first new application would take its blame.
	if blameless || !found || unlisted || d.noFinish && head.State == api.NewSaving {
		writes.settled = true
		return writes
	}
	running, all := d.queue.checkedAfter(earlier(head.latest, head.firstSeen).Add(clockError))
	if writes.settled = all; all || running && head.write.exact {
		writes.Suspect = d.accuse(head, uncontested && all && !d.noFinish, writes.Cause)
	}
	return writes
}

// unlessUnseen withholds "not stalled" from a quiet store whose applications have not been seen.
func (d *detector) unlessUnseen(writes *Writes) *Writes {
	_, looked := d.queue.checkedAfter(time.Time{})
	if !d.busy && (d.blind || !looked && !d.progressed) {
		return nil
	}
	writes.settled = d.busy || looked && !d.suspicious()
	return writes
}

// cause also says whether it clears the applications: any of them may be first in line when the store itself is at fault.
func (d *detector) cause() (_ StallCause, blameless bool) {
	now := d.last.at
	switch {
	case d.last.inZooKeeper && now.Sub(d.zooKeeperFailed) < d.patience:
		return ZooKeeperOutage, true
	case now.Sub(d.gc.heavy) < d.patience:
		return GC, true
	case !d.last.inZooKeeper:
		return UnknownCause, true
	case d.last.zooKeeperHealthy == nil, d.retries.ruledOut(now, d.policy):
		return UnknownCause, false
	}
	return WriteSize, false
}

func (d *detector) accuse(head pending, uncontested bool, cause StallCause) *Suspect {
	attempt := head.write.attempt
	suspect := &Suspect{Application: head.ID, User: head.User, AMHost: attempt.Host, AMContainer: attempt.Container}
	if attempt.Number > 0 {
		suspect.Attempt = attemptID(head.ID, attempt.Number)
	}
	now := d.last.at
	retrying := d.retries.steady(now, d.policy)
	// Retries that began before this write are those of one that we cannot see, or another client's.
	predated := retrying && d.retries.first.Add(clockError).Before(head.earliest)
	brimming := d.queue.brimmingBesides(head.ID)
	d.lead = lead{head.ID, uncontested && !predated && brimming == ""}
	switch {
	case d.retries.ruledOut(now, d.policy):
		suspect.Reason = "its write is the oldest, but ZooKeeper shows no retries"
	case brimming != "":
		suspect.Reason = "its write looks the oldest, but the state of " + brimming + " is so large that an update of it may be ahead"
	case d.earlierLead.application == head.ID && (d.earlierLead.clear || d.lead.clear):
		suspect.Confirmed, suspect.Reason = true, "its write is the oldest again after a failover"
	case !d.lead.clear:
		suspect.Reason = "its write looks the oldest, but another may be ahead of it"
	case retrying && cause == WriteSize:
		suspect.Confirmed, suspect.Reason = true, "its write is the oldest, and ZooKeeper drops the connection at each retry"
	default:
		suspect.Reason = "its write is the oldest, but neither ZooKeeper nor a failover has borne that out"
	}
	return suspect
}

func attemptID(application string, number int) string {
	return fmt.Sprintf("appattempt_%s_%06d", strings.TrimPrefix(application, "application_"), number)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
