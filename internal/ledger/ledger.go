// Package ledger records how a worker's containers and tasks ended in its last half hour of work. It does no I/O.
package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// Window is how long an ended container or task is remembered.
	Window = 30 * time.Minute
	// maxEntries bounds the memory. Beyond it the oldest entries go, and the window is shorter.
	maxEntries = 2000
	// entrySpan is the longest time that one entry covers, and so the precision of the window.
	entrySpan = time.Minute
)

// Ledger is immutable: Add returns a new one.
type Ledger struct {
	// Entries are sorted by First.
	Entries Entries
	// Totals counts all containers that were ever added, and LastEnd is when the latest ended.
	Totals  map[Cause]int
	LastEnd time.Time
	// Tasks counts all tasks that were ever added.
	Tasks map[TaskEnd]int
}

// TaskEnd is what tasks are counted by.
type TaskEnd struct {
	Framework Framework
	Failed    bool
}

// Add takes single containers and tasks. It forgets what ended more than the window before the latest of them.
// So the last work of a NodeManager that was stopped is kept for as long as that is down.
func (l Ledger) Add(ended []Entry, now time.Time) Ledger {
	// After the clock is stepped back, an entry can lie in the future. Its age is then unknown, so it is dropped.
	isInFuture := func(entry *Entry) bool { return entry.First.Sub(now) > entrySpan }
	if len(ended) == 0 && !slices.ContainsFunc(l.Entries, isInFuture) {
		return l
	}
	next := Ledger{Entries: slices.Clone(l.Entries), Totals: map[Cause]int{}, LastEnd: l.LastEnd, Tasks: map[TaskEnd]int{}}
	maps.Copy(next.Totals, l.Totals)
	maps.Copy(next.Tasks, l.Tasks)
	inOrder := make(Entries, len(ended))
	for i, one := range ended {
		next.count(&one)
		one.Count, one.First, one.Starts, one.failure.key = 1, one.Last, one.Began(), failureKey(&one)
		inOrder[i] = &one
	}
	byFirst := func(a, b *Entry) int { return a.First.Compare(b.First) }
	slices.SortStableFunc(inOrder, byFirst)
	lastStart := next.Entries.LastStart()
	for _, one := range inOrder {
		if one.Ran && one.Accepted.After(lastStart) {
			lastStart = one.Accepted
		}
		next.Entries = next.Entries.with(one, lastStart)
	}
	next.Entries = slices.DeleteFunc(next.Entries, isInFuture)
	if len(next.Entries) > 0 {
		latest := next.Entries.Latest().Last
		next.Entries = slices.DeleteFunc(next.Entries, func(entry *Entry) bool { return latest.Sub(entry.Last) > Window })
	}
	slices.SortStableFunc(next.Entries, byFirst) // a task may be read later than others that ended after it
	next.Entries = slices.Delete(next.Entries, 0, max(0, len(next.Entries)-maxEntries))
	return next
}

func (l *Ledger) count(one *Entry) {
	switch {
	case !one.IsTask():
		l.Totals[one.Cause]++
		l.LastEnd = one.Last
	case one.Cause != Fetch:
		l.Tasks[TaskEnd{one.TaskOf, one.Cause.IsFailure()}]++
	}
}

// with adds one, merging it into a matching entry if there is one. Failed starts are not merged across a successful start,
// because the black-hole check counts failures in a row.
func (e Entries) with(one *Entry, lastStart time.Time) Entries {
	for i, entry := range slices.Backward(e) {
		if one.Last.Sub(entry.First) > entrySpan {
			break
		}
		startInBetween := entry.Cause.BeforeCommand() && lastStart.After(entry.Accepted)
		if entry.mergesWith(one) && !startInBetween && entry.Last.Sub(one.Last) <= entrySpan {
			e[i] = merged(entry, one)
			return e
		}
	}
	one.failure = describeFailure(one)
	return append(e, one)
}

func (e *Entry) mergesWith(one *Entry) bool {
	return e.Application == one.Application && e.Start == one.Start && e.Cause == one.Cause && e.failure.key == one.failure.key &&
		e.TaskOf == one.TaskOf && e.IsAM == one.IsAM && e.Ran == one.Ran && e.Inconclusive == one.Inconclusive && e.Origin == one.Origin && e.Stopper == one.Stopper
}

// merged leaves the earlier entry as it is, since older ledgers share it.
func merged(earlier, one *Entry) *Entry {
	one.Count += earlier.Count
	one.Retries += earlier.Retries
	one.RunTime += earlier.RunTime
	one.Starts, one.failure = one.Starts.With(earlier.Starts), earlier.failure
	if !earlier.First.After(one.First) {
		one.First, one.FirstContainer = earlier.First, cmp.Or(earlier.FirstContainer, earlier.Container)
	}
	if earlier.Last.After(one.Last) {
		one.Last = earlier.Last
	}
	if earlier.Accepted.After(one.Accepted) {
		one.Accepted = earlier.Accepted
	}
	return one
}
