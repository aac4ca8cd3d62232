// Package ledger records how a worker's containers ended in the last half hour. It does no I/O.
package ledger

import (
	"maps"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
)

const (
	// Window is how long an ended container is remembered.
	Window = 30 * time.Minute
	// maxEntries bounds the memory. Beyond it the oldest entries go, and the window is shorter.
	maxEntries = 2000
	// entrySpan is the longest time that one entry covers, and so the precision of the window.
	entrySpan = time.Minute
)

// Cause is how a container ended. It is used as a label value.
type Cause string

// The causes.
const (
	Succeeded Cause = "succeeded"
	// Stopped is a stop by the ApplicationMaster, which is how Spark and Tez end their containers. A preemption or a NodeManager restart counts too.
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

// IsFailure is false for Succeeded and Stopped.
func (c Cause) IsFailure() bool { return c != Succeeded && c != Stopped }

// BeforeCommand is true if the NodeManager had accepted the container, but its command never ran.
func (c Cause) BeforeCommand() bool { return c == Download || c == Launch }

// Origin says whether the job or the node caused a failure. One failure rarely shows that, so it is usually Unknown.
type Origin uint8

// The origins.
const (
	Unknown Origin = iota
	// OfJob is a request that no node could have met, such as one for a file that its source does not have.
	OfJob
	// OfNode is a failure in a step that no job can influence: setting up the node's cgroups.
	OfNode
)

// Entry is one container, or several of one application that ended the same way within a minute. It is immutable once it is added.
type Entry struct {
	// Container is the latest of them. It is empty for a refused start, and so is User if the log does not name one.
	Container, Application, User string
	Cause                        Cause
	ExitCode                     int
	Count                        int
	// First and Last are when the first and the last of them ended. Accepted is when the NodeManager accepted the latest.
	First, Last, Accepted time.Time
	// Ran is set if their command got to run. RunTime is the sum over all of them.
	Ran     bool
	RunTime time.Duration
	// Start counts the NodeManager's starts, so that no entry spans a restart.
	Start  int
	Origin Origin
	// Quotes are from the NodeManager's log, the root cause first.
	Quotes []condition.Quote
	// Output is the error line from the container's stderr. It is private to the job's owner: show it to others only through Entries.QuoteOutput.
	Output string
	// TokenLate is how long before a refused start its container token had expired.
	TokenLate time.Duration

	failureKey string
}

// IsAM reports whether it is an attempt's first container, which runs the ApplicationMaster.
func (e *Entry) IsAM() bool { return strings.HasSuffix(e.Container, "_000001") }

// Ledger is immutable: Add returns a new one.
type Ledger struct {
	// Entries are sorted by First.
	Entries Entries
	// Totals counts all containers that were ever added, and LastEnd is when the latest ended.
	Totals  map[Cause]int
	LastEnd time.Time
}

// Add takes single containers in the order in which they ended, and forgets what is older than the window.
func (l Ledger) Add(ended []Entry, now time.Time) Ledger {
	// After the clock is stepped back, an entry can lie in the future. Its age is then unknown, so it is dropped.
	isOutside := func(entry *Entry) bool { return now.Sub(entry.Last) > Window || entry.First.Sub(now) > entrySpan }
	if len(ended) == 0 && !slices.ContainsFunc(l.Entries, isOutside) {
		return l
	}
	next := Ledger{Entries: slices.Clone(l.Entries), Totals: map[Cause]int{}, LastEnd: l.LastEnd}
	maps.Copy(next.Totals, l.Totals)
	lastStart := next.Entries.LastStart()
	for _, container := range ended {
		container.Count, container.First, container.failureKey = 1, container.Last, failureKey(container)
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

// with adds a container, merging it into a matching entry if there is one. Failed starts are not merged across a successful start,
// because the black-hole check counts failures in a row.
func (e Entries) with(container *Entry, lastStart time.Time) Entries {
	for i, entry := range slices.Backward(e) {
		if container.Last.Sub(entry.First) > entrySpan || entry.Start != container.Start {
			break
		}
		startInBetween := entry.Cause.BeforeCommand() && lastStart.After(entry.Accepted)
		sameKind := entry.failureKey == container.failureKey && entry.Ran == container.Ran && entry.IsAM() == container.IsAM()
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
