// Package ledger is the record of how a worker's containers have ended in the last half hour. It does no I/O.
package ledger

import (
	"maps"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
)

const (
	// Window is how long an end is remembered.
	Window = 30 * time.Minute
	// maxEntries bounds the memory. Beyond it the oldest entries go, and the window is shorter.
	maxEntries = 2000
	// entrySpan is the longest time that one entry covers, and so the precision of the window.
	entrySpan = time.Minute
)

// Cause is how a container has ended. It is fit for a label.
type Cause string

// The causes.
const (
	Succeeded Cause = "succeeded"
	// Stopped is by its master, which is how Spark and Tez end theirs. A preemption or a NodeManager's restart counts too.
	Stopped        Cause = "stopped"
	ExitCode       Cause = "exit_code"
	Signal         Cause = "signal"
	PhysicalMemory Cause = "physical_memory"
	VirtualMemory  Cause = "virtual_memory"
	Download       Cause = "download"
	Launch         Cause = "launch"
	Refused        Cause = "refused"
)

// Causes lists them all.
func Causes() []Cause {
	return []Cause{Succeeded, Stopped, ExitCode, Signal, PhysicalMemory, VirtualMemory, Download, Launch, Refused}
}

// IsFailure is false for the two ordinary ends.
func (c Cause) IsFailure() bool { return c != Succeeded && c != Stopped }

// BeforeCommand is true if the NodeManager had accepted the container, but its command never ran.
func (c Cause) BeforeCommand() bool { return c == Download || c == Launch }

// Origin is where a failure comes from, in the few cases in which one failure shows that.
type Origin uint8

// The origins.
const (
	Unknown Origin = iota
	// OfJob is a request that no node could have met, such as one for a file that its source does not have.
	OfJob
	// OfNode is a step that no job can touch: the node's cgroups.
	OfNode
)

// Entry is a container, or several of one application that have ended alike within a minute. It is immutable once it is added.
type Entry struct {
	// Container is the latest of them. It is empty for a refused start, and so is User if the log does not name one.
	Container, Application, User string
	Cause                        Cause
	ExitCode                     int
	Count                        int
	// First and Last are when they ended, and Accepted is when the NodeManager took the latest.
	First, Last, Accepted time.Time
	// Ran is set if their command got to run. RunTime is the sum over all of them.
	Ran     bool
	RunTime time.Duration
	// Start counts the NodeManager's starts, so that no entry spans a restart.
	Start  int
	Origin Origin
	// Quotes are the NodeManager's words, the root cause first.
	Quotes []condition.Quote
	// Output is the line of its own stderr that says why. It is its owner's: others get only Entries.QuoteOutput, or its class.
	Output string
	// TokenLate is by how much the token of a refused start had expired.
	TokenLate time.Duration

	likeness string
}

// IsMaster reports whether it is an attempt's first container, which runs the ApplicationMaster.
func (e *Entry) IsMaster() bool { return strings.HasSuffix(e.Container, "_000001") }

// Ledger is a value: Add returns another.
type Ledger struct {
	// Entries are in the order of their First.
	Entries Entries
	// Totals counts all containers that were ever added, and LastEnd is when the latest ended.
	Totals  map[Cause]int
	LastEnd time.Time
}

// Add takes single containers in the order in which they ended, and forgets what is older than the window.
func (l Ledger) Add(ended []Entry, now time.Time) Ledger {
	// An entry lies in the future after the clock was stepped back. How old it is is then unknown.
	isOutside := func(entry *Entry) bool { return now.Sub(entry.Last) > Window || entry.First.Sub(now) > entrySpan }
	if len(ended) == 0 && !slices.ContainsFunc(l.Entries, isOutside) {
		return l
	}
	next := Ledger{Entries: slices.Clone(l.Entries), Totals: map[Cause]int{}, LastEnd: l.LastEnd}
	maps.Copy(next.Totals, l.Totals)
	lastStart := next.Entries.LastStart()
	for _, container := range ended {
		container.Count, container.First, container.likeness = 1, container.Last, likeness(container)
		next.Totals[container.Cause]++
		next.LastEnd = container.Last
		next.Entries = next.Entries.with(&container, lastStart)
		if container.Ran && container.Accepted.After(lastStart) {
			lastStart = container.Accepted
		}
	}
	next.Entries = slices.DeleteFunc(next.Entries, isOutside)
	next.Entries = slices.Delete(next.Entries, 0, max(0, len(next.Entries)-maxEntries))
	return next
}

// with keeps failed starts apart if another container has started between them, as the judge asks for exactly that.
func (e Entries) with(container *Entry, lastStart time.Time) Entries {
	for i, entry := range slices.Backward(e) {
		if container.Last.Sub(entry.First) > entrySpan || entry.Start != container.Start {
			break
		}
		startInBetween := entry.Cause.BeforeCommand() && lastStart.After(entry.Accepted)
		sameKind := entry.likeness == container.likeness && entry.Ran == container.Ran && entry.IsMaster() == container.IsMaster()
		if entry.Application != container.Application || !sameKind || startInBetween {
			continue
		}
		container.Count += entry.Count
		container.RunTime += entry.RunTime
		container.First = entry.First
		if entry.Accepted.After(container.Accepted) {
			container.Accepted = entry.Accepted
		}
		e[i] = container
		return e
	}
	return append(e, container)
}
