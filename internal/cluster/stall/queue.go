package stall

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// For most writes we know only the time of the event that caused them. queueingDelay is how much later the write may have been queued.
	queueingDelay = 5 * time.Second
	// savingTime is the typical duration of one write, and so the likeliest value of that delay.
	savingTime = 250 * time.Millisecond
	// clockError is the error that remains after correcting for the skew between the ResourceManager's clock and ours.
	clockError = time.Second
	// If the store still commits longestBacklog after a write began, that write is not in the queue: its application is stuck for another reason.
	longestBacklog = time.Minute
)

// write is one application's write that waits in the store's queue.
type write struct {
	attempt   api.Attempt // zero before the first
	eventTime time.Time   // of the event that caused it, on the ResourceManager's clock; zero if unknown
	exact     bool        // it was queued at that very time, and not later
	saved     bool        // ZooKeeper has it, yet the application still waits
}

// application is what we know of one unfinished application. Its times are on our clock.
type application struct {
	api.App
	write          *write
	znodeNearLimit bool      // even a small update, such as the launch time, would not fit, and we cannot see such a write
	firstSeen      time.Time // when write was first found
	lastIdle       time.Time // when it last had no write
	checked        time.Time // when the ResourceManager last answered about it
	tried          time.Time // when it was last asked about
	unreadable     bool      // its attempts could not be read then
	overtaken      time.Time // when write was first seen waiting after a later one was committed
	stuck          bool      // write has failed for good
}

// queue rebuilds the store's queue of writes, which no API shows, for one term. The store takes writes in order
// and retries the first until it succeeds, so the head of a stalled queue is the culprit.
type queue struct {
	termStarted  time.Time
	skew         *time.Duration // lower bound of the ResourceManager's clock minus ours
	mostSkew     time.Duration  // upper bound of the same
	applications map[string]*application
	listed       [api.AppGroups]time.Time // when each group's list was last known to be complete
}

// list records one group's applications, with the times of the request and of the reply.
func (q *queue) list(group api.AppGroup, asked, received time.Time, apps []api.App) {
	inList := make(map[string]bool, len(apps))
	for _, app := range apps {
		if !app.Listed.IsZero() {
			q.narrowSkew(app.Listed.Sub(received), app.Listed.Sub(asked))
		}
		a := q.applications[app.ID]
		if a == nil || a.State == api.NewSaving && app.State != api.NewSaving {
			a = &application{lastIdle: q.listed[group]}
		}
		a.App = app
		if app.State == api.NewSaving && a.write == nil {
			a.recordWrite(asked, received, &write{eventTime: app.Started})
		}
		q.applications[app.ID], inList[app.ID] = a, true
	}
	maps.DeleteFunc(q.applications, func(id string, a *application) bool { return a.group() == group && !inList[id] })
	q.listed[group] = asked
}

// narrowSkew tightens the bounds on the clock skew with those of one reply. One reply is not enough:
// a ResourceManager that has just taken over answers slowly, so its bounds are seconds apart.
func (q *queue) narrowSkew(least, most time.Duration) {
	if q.skew != nil {
		least, most = max(least, *q.skew), min(most, q.mostSkew)
	}
	q.skew, q.mostSkew = &least, max(least, most)
}

func (a *application) group() api.AppGroup { return api.GroupOf(a.State) }

func (a *application) recordWrite(asked, received time.Time, w *write) {
	if w == nil {
		a.lastIdle = asked
	}
	if w == nil || a.write == nil || !a.write.eventTime.Equal(w.eventTime) {
		a.firstSeen, a.overtaken, a.stuck = received, time.Time{}, false
	}
	a.write, a.checked, a.tried = w, asked, asked
}

func (q *queue) count(matches func(*application) bool) (count int) {
	for _, a := range q.applications {
		if matches(a) {
			count++
		}
	}
	return count
}

// checkedAfter reports whether the running applications, and whether all of them, have been asked about since t.
func (q *queue) checkedAfter(t time.Time) (running, all bool) {
	running = q.listed[api.RunningApps].After(t) && q.listed[api.SavingApps].After(t)
	all = running && q.listed[api.QueuedApps].After(t)
	for _, a := range q.applications {
		if a.State != api.NewSaving && !a.tried.After(t) {
			running, all = running && a.State != api.Running, false
		}
	}
	return running, all
}

// unreadable lists the applications whose attempts could not be read.
func (q *queue) unreadable() (ids []string) {
	for _, a := range q.applications {
		if a.unreadable {
			ids = append(ids, a.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// otherNearLimit returns another application whose next update may not fit in ZooKeeper, or "".
func (q *queue) otherNearLimit(id string) (other string) {
	for _, a := range q.applications {
		if a.znodeNearLimit && a.ID != id {
			other = max(other, a.ID)
		}
	}
	return other
}

// pending is a write with its times on our clock. It joined the queue between earliest and latest, likeliest at since.
type pending struct {
	*application
	earliest, since, latest time.Time
}

// queuedBy returns a time by which this write, and so every older one, was certainly in the queue.
func (w pending) queuedBy() time.Time { return earlier(w.latest, w.firstSeen).Add(clockError) }

// notBefore returns the earliest time at which the write can have been queued, allowing for the error in the clock skew.
// Use it to compare with our own observations. Between two writes that error cancels out, so earliest is enough.
func (q *queue) notBefore(w pending) time.Time {
	if q.skew == nil {
		return w.earliest
	}
	return w.earliest.Add(*q.skew - q.mostSkew)
}

func (q *queue) onOurClock(a *application) pending {
	if a.write.eventTime.IsZero() {
		return pending{a, a.lastIdle, a.firstSeen, a.firstSeen}
	}
	eventTime, exact := a.write.eventTime, a.write.exact
	if eventTime.Before(q.termStarted) { // recovered from an earlier term, and queued anew in this one
		eventTime, exact = q.termStarted, false
	}
	if q.skew != nil {
		eventTime = eventTime.Add(-*q.skew)
	}
	if exact {
		return pending{a, eventTime, eventTime, eventTime}
	}
	return pending{a, eventTime, eventTime.Add(savingTime), eventTime.Add(queueingDelay)}
}

// head returns the write that is most likely the oldest. surelyFirst is set if no other known write can be older.
func (d *Detector) head() (first pending, surelyFirst, found bool) {
	var writes []pending
	for _, a := range d.queue.applications {
		if a.write != nil && a.overtaken.IsZero() {
			writes = append(writes, d.queue.onOurClock(a))
		}
	}
	if len(writes) == 0 {
		return pending{}, false, false
	}
	slices.SortFunc(writes, func(a, b pending) int {
		return cmp.Or(a.since.Compare(b.since), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	})
	first = writes[0]
	mayBeAhead := func(w pending) bool { return w.ID != first.ID && !w.earliest.After(first.latest) }
	// An attempt's write without a time is sorted by when we found it. It is still a likelier culprit than a submission,
	// whose size the ResourceManager checks, or than a write that came after the large one.
	if first.State == api.NewSaving || d.buffers.grewOnlyBefore(d.queue.notBefore(first)) {
		timeless := func(w pending) bool { return w.State != api.NewSaving && w.write.eventTime.IsZero() && mayBeAhead(w) }
		if i := slices.IndexFunc(writes, timeless); i >= 0 {
			return writes[i], false, true
		}
	}
	return first, !slices.ContainsFunc(writes, mayBeAhead), true
}
