package stall

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// For most writes we know only the time of the event that caused them. queueingDelay is how much later the write may have been queued.
	queueingDelay = 5 * time.Second
	// savingTime is about what one write takes, and so the likeliest such delay.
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
}

// queue rebuilds the store's queue of writes, which no API shows, for one term. The store takes writes in order
// and retries the first until it succeeds, so the head of a stalled queue is the culprit.
type queue struct {
	termStarted  time.Time
	skew         *time.Duration // the ResourceManager's clock less ours
	applications map[string]*application
	listed       time.Time
}

// list takes in the unfinished applications, with the times of the request and of the reply.
func (q *queue) list(asked, received time.Time, apps []api.App) {
	next := make(map[string]*application, len(apps))
	for _, app := range apps {
		// Every delay makes the skew look smaller, so the largest is the best.
		if skew := app.Listed.Sub(received); !app.Listed.IsZero() && (q.skew == nil || skew > *q.skew) {
			q.skew = &skew
		}
		a := q.applications[app.ID]
		if a == nil || a.State == api.NewSaving && app.State != api.NewSaving {
			a = &application{lastIdle: q.listed}
		}
		a.App = app
		if app.State == api.NewSaving && a.write == nil {
			a.recordWrite(asked, received, &write{eventTime: app.Started})
		}
		next[app.ID] = a
	}
	q.applications, q.listed = next, asked
}

func (a *application) recordWrite(asked, received time.Time, w *write) {
	if w == nil {
		a.lastIdle = asked
	} else if a.write == nil || !a.write.eventTime.Equal(w.eventTime) {
		a.firstSeen = received
	}
	a.write, a.checked, a.tried = w, asked, asked
}

// forgetWrites is called after a commit: the writes that we saw waiting may be done.
func (q *queue) forgetWrites() {
	for _, a := range q.applications {
		if a.write != nil {
			*a = application{App: a.App, lastIdle: a.lastIdle, znodeNearLimit: a.znodeNearLimit}
		}
	}
}

// due picks the application to ask about next, among those not asked about since notSince.
// Running ones that have not been asked about since the store fell quiet go first.
func (q *queue) due(quietSince, notSince time.Time) (api.App, bool) {
	urgent := func(a *application) bool { return a.State == api.Running && a.tried.Before(quietSince) }
	var pick *application
	for _, a := range q.applications {
		if a.State == api.NewSaving || !urgent(a) && a.tried.After(notSince) {
			continue
		}
		if pick == nil || urgent(a) && !urgent(pick) || urgent(a) == urgent(pick) && a.tried.Before(pick.tried) {
			pick = a
		}
	}
	if pick == nil {
		return api.App{}, false
	}
	return pick.App, true
}

// checkedAfter reports whether the running applications, and whether all of them, have been asked about since t.
func (q *queue) checkedAfter(t time.Time) (running, all bool) {
	running = q.listed.After(t)
	all = running
	for _, a := range q.applications {
		if a.State != api.NewSaving && !a.checked.After(t) {
			running, all = running && a.State != api.Running, false
		}
	}
	return running, all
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

// head returns the likeliest first write, and whether no other that we know of can be ahead of it.
// Writes far older than lastCommit belong to applications that are stuck for another reason.
func (q *queue) head(lastCommit time.Time) (first pending, surelyFirst, found bool) {
	var writes []pending
	for _, a := range q.applications {
		if a.write != nil {
			writes = append(writes, q.onOurClock(a))
		}
	}
	slices.SortFunc(writes, func(a, b pending) int {
		return cmp.Or(a.since.Compare(b.since), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	})
	i := slices.IndexFunc(writes, func(w pending) bool { return w.latest.Add(longestBacklog).After(lastCommit) })
	if i < 0 {
		return pending{}, false, false
	}
	first = writes[i]
	return first, !slices.ContainsFunc(writes, func(w pending) bool { return w.ID != first.ID && !w.earliest.After(first.latest) }), true
}
