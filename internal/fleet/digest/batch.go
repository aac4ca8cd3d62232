package digest

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/ledger"
)

// settledAfter is how long a container that has not succeeded must have run to count as good.
// When one task fails, its ApplicationMaster may stop the others before they get as far.
const settledAfter = 30 * time.Second

// Batch is one application's containers of one minute.
type Batch struct {
	Application string `json:"app"`
	User        string `json:"user"`
	// How is what has happened to the latest of those that failed.
	How string `json:"how,omitempty"`
	// Age is in seconds, since the latest failure or since the latest good one was started.
	// An old container that ends well says nothing of how new ones fare.
	Age int32 `json:"age"`
	// Good ones have succeeded, or have run for a while and were stopped or still run.
	Good   int32 `json:"good,omitempty"`
	Failed int32 `json:"failed,omitempty"`
	// Succeeded is part of Good, and Seconds is the sum of their run times.
	Succeeded int32   `json:"succeeded,omitempty"`
	Seconds   float32 `json:"seconds,omitempty"`
	// AM is set for ApplicationMasters, which get batches of their own.
	AM bool `json:"am,omitempty"`
}

func (b Batch) isAbsurd() bool {
	const most, longest = 100_000, 1e10
	inRange := min(b.Age, b.Good, b.Failed, b.Succeeded) >= 0 && max(b.Good, b.Failed) <= most && b.Seconds >= 0 && b.Seconds <= longest
	return !inRange || b.Good+b.Failed == 0 || b.Succeeded > b.Good || b.Application == ""
}

// Batches returns the latest ones, the oldest first.
func Batches(entries ledger.Entries, now time.Time) []Batch {
	type key struct {
		application string
		am          bool
		minute      int64
	}
	batches, index := []Batch{}, map[key]int{}
	for _, entry := range entries {
		failed := entry.Cause != "" && entry.Cause.IsFailure()
		good := entry.Cause == ledger.Succeeded || entry.RunTime >= settledAfter*time.Duration(entry.Count)
		at := entry.Accepted
		if failed {
			at = entry.Last
		}
		if at.IsZero() || entry.Application == "" || !failed && !good {
			continue
		}
		age := int32(min(max(0, now.Sub(at)), ledger.Window).Seconds())
		k := key{entry.Application, entry.IsAM(), at.Unix() / 60}
		if _, found := index[k]; !found {
			index[k] = len(batches)
			batches = append(batches, Batch{Application: Name(entry.Application), User: Name(entry.User), AM: k.am, Age: age})
		}
		batch := &batches[index[k]]
		batch.Age = min(batch.Age, age)
		batch.add(entry, failed)
	}
	slices.SortFunc(batches, func(a, b Batch) int {
		return cmp.Or(cmp.Compare(b.Age, a.Age), cmp.Compare(a.Application, b.Application))
	})
	return batches[max(0, len(batches)-MaxBatches):]
}

func (b *Batch) add(entry *ledger.Entry, failed bool) {
	count := int32(entry.Count)
	if failed {
		b.Failed += count
		b.How = Name(entry.What())
		return
	}
	b.Good += count
	if entry.Cause == ledger.Succeeded {
		b.Succeeded += count
		b.Seconds += float32(entry.RunTime.Seconds())
	}
}
