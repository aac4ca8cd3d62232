package incident

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/ledger"
)

// MaxMinutes is the most that FailuresIn returns.
const MaxMinutes = int(ledger.Window/time.Minute) + 1

// Failures is one minute's on a worker, as far as they can be the node's fault. The worker sends them to `cluster`, so that both count alike.
type Failures struct {
	// Minute is a Unix time on the worker's clock. The ages are in seconds, so that this clock does not matter to the incident's times.
	Minute   int64 `json:"minute"`
	FirstAge int32 `json:"first_age"`
	LastAge  int32 `json:"last_age"`
	// Tasks counts each attempt.
	Containers int32 `json:"containers,omitempty"`
	Tasks      int32 `json:"tasks,omitempty"`
	// InARow is set if nothing that started since the failures before these has ended well.
	InARow bool `json:"in_a_row,omitempty"`
}

// IsAbsurd is true for figures that no worker sends.
func (f Failures) IsAbsurd() bool {
	const most, oldest = 10_000_000, int32(2 * ledger.Window / time.Second)
	return min(f.LastAge, f.Containers, f.Tasks) < 0 || max(f.Containers, f.Tasks) > most || f.FirstAge < f.LastAge || f.FirstAge > oldest
}

// FailuresIn takes a ledger's entries, and returns the oldest minute first.
func FailuresIn(entries ledger.Entries, now time.Time) (minutes []Failures) {
	age := func(then time.Time) int32 { return int32(max(0, now.Sub(then).Seconds())) }
	var first time.Time // of the minute that is being counted
	for _, entry := range entries.After(now.Add(-ledger.Window)).Failures() {
		if entry.Cause == ledger.Fetch || !entry.Origin.MayBeTheNode() {
			continue
		}
		// An entry's First stays as it is while others are merged into it, so no failure moves to another minute.
		if minute := entry.First.Truncate(time.Minute).Unix(); minutes == nil || minutes[len(minutes)-1].Minute != minute {
			inARow := minutes != nil && !hasWorked(entries, first, entry.First)
			minutes = append(minutes, Failures{Minute: minute, FirstAge: age(entry.First), LastAge: age(entry.Last), InARow: inARow})
			first = entry.First
		}
		current := &minutes[len(minutes)-1]
		current.LastAge = min(current.LastAge, age(entry.Last))
		if entry.IsTask() {
			current.Tasks += int32(entry.Count)
		} else {
			current.Containers += int32(entry.Count)
		}
	}
	return minutes[max(0, len(minutes)-MaxMinutes):]
}

// hasWorked reports whether something that started between the two times has ended well.
func hasWorked(entries ledger.Entries, from, to time.Time) bool {
	return slices.ContainsFunc(entries, func(entry *ledger.Entry) bool {
		starts := entry.Began()
		return !entry.Cause.IsFailure() && !entry.IsAM && starts.Latest > from.Unix() && starts.Earliest() < to.Unix()
	})
}

// since returns the failures of a fault whose condition is so old. A condition is dated by the failures that prove it, and the very first may prove nothing.
// So those in a row before them belong to it too.
func since(all []Failures, conditionAge time.Duration) []Failures {
	const slack = time.Minute // the comparison dates a minute's failures by the last of them
	first := slices.IndexFunc(all, func(f Failures) bool { return time.Duration(f.LastAge)*time.Second <= conditionAge+slack })
	if first < 0 {
		return nil
	}
	for first > 0 && all[first].InARow {
		first--
	}
	return all[first:]
}
