package stall

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// Stuck is an application that waits for a write which the store has given up on. It blocks no other application.
type Stuck struct {
	Application string `json:"application"`
	User        string `json:"user"`
}

// surelyBehind returns the time on the ResourceManager's clock after which a submission was queued behind this write.
// It is zero if that is unknown, or if the store never skips a write.
func (d *Detector) surelyBehind(w pending) time.Time {
	switch {
	case !d.SkipsFailedWrites:
		return time.Time{}
	case w.write.eventTime.IsZero():
		if d.queue.skew == nil {
			return time.Time{}
		}
		return w.firstSeen.Add(*d.queue.skew + clockError)
	case w.write.exact, w.State == api.NewSaving:
		return later(w.write.eventTime, d.queue.termStarted).Add(savingTime)
	}
	return later(w.write.eventTime, d.queue.termStarted).Add(queueingDelay)
}

// noteOvertaken is called when an application has just been asked about. The store takes writes in order,
// so one that still waits after a later one was committed is no longer in the queue.
func (d *Detector) noteOvertaken(a *application, laterSaved bool) {
	if a.write == nil || a.write.saved {
		a.overtaken, a.stuck = time.Time{}, false
		return
	}
	// A commit does not say which write it was. It may be an older one at the end of a backlog.
	w := d.queue.onOurClock(a)
	byCommit := d.lastCommit.After(w.latest.Add(longestBacklog)) || d.SkipsFailedWrites && d.lastCommit.After(later(w.latest, w.firstSeen))
	if a.overtaken.IsZero() && (laterSaved || byCommit) {
		a.overtaken = a.checked
	}
	// Writes that waited behind a failed one look overtaken for the moment that they take to drain.
	a.stuck = !a.overtaken.IsZero() && a.checked.Sub(a.overtaken) >= d.Interval/2
}

func (q *queue) anyOvertakenOnce() bool {
	return q.count(func(a *application) bool { return !a.overtaken.IsZero() && !a.stuck }) > 0
}

func (q *queue) countStuck(group api.AppGroup) int {
	return q.count(func(a *application) bool { return a.stuck && a.group() == group })
}

func (q *queue) stuck() (stuck []Stuck) {
	for _, a := range q.applications {
		if a.stuck {
			stuck = append(stuck, Stuck{a.ID, a.User})
		}
	}
	slices.SortFunc(stuck, func(a, b Stuck) int { return cmp.Compare(a.Application, b.Application) })
	return stuck[:min(len(stuck), maxNamed)]
}
