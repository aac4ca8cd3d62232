package yarnlog

import (
	"slices"
	"time"
)

// Some log records embed a job's text with its line breaks: its stderr, its file names, its variable names. So a job can forge any log record.
// But the NodeManager always follows such a record with a known record of its own, which the job cannot prevent.
// Everything between the two is treated as possibly forged.

// jobTextTime is the longest that the NodeManager takes to write that closing record.
const jobTextTime = 5 * time.Second

// maxSuspects bounds the number of suspect records that are remembered.
const maxSuspects = 2000

// recordID identifies a record. The NodeManager writes each of its own records once, but repeats a job's text in many places, above all at DEBUG.
type recordID struct {
	kind      kind
	written   int64
	container string
}

// suspects are the records that have appeared inside a job's text. They are suspect wherever they appear again.
type suspects map[recordID]bool

func (e event) recordID() recordID { return recordID{e.kind, e.written, e.container} }

// withoutForged returns the NodeManager's own events, and the trailing events that cannot be classified until more records arrive.
// knows says whether the log has shown a container before.
func (seen suspects) withoutForged(events []event, knows func(container string) bool, now time.Time) (own, undecided []event) {
	if len(seen) > maxSuspects {
		clear(seen)
	}
	// A copy may come before the job's text itself. So a container's record that appears twice is suspect, wherever it is.
	once := suspects{}
	for _, e := range events {
		if e.container != "" && once[e.recordID()] {
			seen[e.recordID()] = true
		}
		once[e.recordID()] = true
	}
	seen.sort(events, knows, now)
	return seen.sort(events, knows, now)
}

func (seen suspects) sort(events []event, knows func(container string) bool, now time.Time) (own, undecided []event) {
	// A container is real if a record outside any job's text names it. Its records are kept even inside such text, because other threads log in between.
	named := map[string]bool{}
	isReal := func(container string) bool { return container != "" && (named[container] || knows(container)) }
	suspect := make([]bool, len(events))
	for i := 0; i < len(events); i++ {
		if seen[events[i].recordID()] && !isReal(events[i].container) {
			suspect[i] = true
			continue
		}
		named[events[i].container] = true
		end, found := endOfJobText(events, i, isReal)
		if !found && now.Sub(events[i].time) < jobTextTime {
			events, undecided = events[:i], events[i:]
		}
		for ; i+1 < end; i++ {
			suspect[i+1] = true
			if quoted := events[i+1]; quoted.written != 0 && !quoted.kind.onlyExplains() || quoted.container != "" {
				seen[quoted.recordID()] = true
			}
		}
	}
	for i, e := range events {
		if !suspect[i] || isReal(e.container) || e.container == "" && e.kind.onlyExplains() {
			own = append(own, e)
		}
	}
	return own, undecided
}

// endOfJobText returns the position of the first event after the job's text that events[begin] may embed.
// The job can forge that closing event too, so the last matching one counts.
func endOfJobText(events []event, begin int, isReal func(string) bool) (end int, found bool) {
	opener, rest := events[begin], events[begin+1:]
	var ends func(event) bool
	switch opener.kind {
	case statusBegan:
		if next := slices.IndexFunc(rest, func(e event) bool { return e.kind == statusBegan }); next >= 0 {
			rest = rest[:next]
		}
		ends = func(e event) bool { return e.kind == statusEnded }
	case gap: // reading may resume in the middle of a job's text
		return endOfCutJobText(events, begin), true
	case exitedWithOutput:
		ends = func(e event) bool { return e.kind == outputEnded && e.container == opener.container }
	case setupFailed, downloadFailed:
		ends = func(e event) bool { return e.kind == containerFailed && isReal(e.container) }
	case nameBroken:
		ends = func(e event) bool { return e.kind.isTransition() && isReal(e.container) }
	default:
		return begin, true
	}
	var first *event
	for i, e := range rest {
		isLike := first == nil || e.kind == first.kind && e.container == first.container
		if isLike && ends(e) && e.time.Sub(opener.time) < jobTextTime {
			first, end = &rest[i], begin+1+i
		}
	}
	return end, first != nil || opener.kind == statusBegan
}

// endOfCutJobText finds the end of a job's text whose beginning was skipped.
func endOfCutJobText(events []event, begin int) (end int) {
	i := slices.IndexFunc(events[begin:], func(e event) bool {
		return e.kind == exitedWithOutput || e.kind == outputEnded || e.kind == statusBegan || e.kind == statusEnded
	})
	if i < 0 || events[begin+i].kind == exitedWithOutput || events[begin+i].kind == statusBegan {
		return begin
	}
	first := events[begin+i]
	for j := begin + i; j < len(events) && events[j].kind != statusBegan; j++ {
		if events[j].kind == first.kind && events[j].container == first.container {
			end = j
		}
	}
	return end
}
