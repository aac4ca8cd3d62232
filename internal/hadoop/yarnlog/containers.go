package yarnlog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/ledger"
)

const (
	// provenAfter is how long a container must run before we take it that its launch has worked.
	provenAfter = 5 * time.Second
	// causeTime is how long before a failure its cause may be logged.
	causeTime = 5 * time.Second
	// maxFollowed is far more containers, or applications, than a node has at once.
	maxFollowed = 4000
)

// Work is what the log says of containers since the NodeManager's latest start, beside their ends.
type Work struct {
	// LastAccepted is when it last took a container, and LastRunning the same for those that have been running for a while.
	LastAccepted, LastRunning time.Time
	// Turned has the applications whose masters have called in vain. A refusal may leave no other trace.
	Turned ledger.Entries
	// Running has the containers that have been running for a while. They have no cause yet.
	Running ledger.Entries
	// DisabledBy is the container whose failure has made the NodeManager declare itself unhealthy, or nil.
	DisabledBy *ledger.Entry
}

// tracker follows each container from its first record to its last.
type tracker struct {
	stories map[string]*story
	// reporting are those whose executor's output is being logged. Its lines name no container, so each goes to all of them.
	reporting []*story
	// unclaimed are causes that name no container. Each is logged just before the failure, so they are handed out in order.
	unclaimed []event
	// masters is by application. calls are their latest connections that have had no answer yet, oldest first.
	masters map[string]*master
	calls   []event

	starts       int
	lastAccepted time.Time
	disabledBy   *ledger.Entry
	ended        []ledger.Entry
}

// master is what is known of an application.
type master struct {
	user string
	// A master connects for each request. unanswered counts the connections that have led to no record of one, and called is the latest.
	unanswered        int
	called, mentioned time.Time
}

func (t *tracker) knows(container string) bool { return t.stories[container] != nil }

func (t *tracker) add(e event) {
	if t.stories == nil || e.kind == started {
		*t = tracker{stories: map[string]*story{}, masters: map[string]*master{}, starts: t.starts + 1, ended: t.ended}
	}
	switch s := t.stories[e.container]; {
	case e.kind == gap: // a container's end or the answer to a call may be in it
		t.stories, t.calls, t.unclaimed, t.reporting = map[string]*story{}, nil, nil, nil
		for _, m := range t.masters {
			m.unanswered = 0
		}
	case e.kind == masterConnected:
		t.calls = append(t.calls[max(0, len(t.calls)-maxEvents):], e)
		caller := t.master(e.name, e.time)
		caller.called, caller.unanswered = e.time, caller.unanswered+1
	case e.kind == startRefused:
		t.addRefusal(e)
	case e.container != "" && (e.kind == ownerNamed || e.kind == requestServed):
		owner := t.master(applicationOf(e.container), e.time)
		owner.user = cmp.Or(e.name, owner.user)
		if e.kind == requestServed {
			owner.unanswered = max(0, owner.unanswered-1)
			t.calls = slices.DeleteFunc(t.calls, func(call event) bool { return call.name == applicationOf(e.container) })
		}
	case e.kind == executorSaid || e.kind == nodeDisabled:
		t.reporting = slices.DeleteFunc(t.reporting, func(s *story) bool { return !s.failed.IsZero() || e.time.Sub(s.cause.time) > causeTime })
		for _, s := range t.reporting {
			s.add(e)
		}
	case e.container != "" && (e.kind.isTransition() || e.kind == containerRecovered):
		t.addTransition(e)
	case !e.kind.onlyExplains():
	case s != nil:
		s.add(e)
		if e.kind == outputEnded {
			t.reporting = append(t.reporting, s)
		}
	case e.container == "":
		t.unclaimed = append(t.unclaimed[max(0, len(t.unclaimed)-maxEvents):], e)
	}
}

func applicationOf(container string) string {
	return "application_" + containerID.FindStringSubmatch(container)[1]
}

func (t *tracker) master(application string, now time.Time) *master {
	if len(t.masters) >= maxFollowed {
		clear(t.masters)
	}
	if t.masters[application] == nil {
		t.masters[application] = &master{}
	}
	t.masters[application].mentioned = now
	return t.masters[application]
}

// addRefusal takes it for the answer to the latest call, as the record names nobody.
func (t *tracker) addRefusal(e event) {
	refusal := ledger.Entry{Cause: ledger.Refused, Last: e.time, Start: t.starts, Quotes: e.quotes, TokenLate: time.Duration(e.number) * time.Millisecond}
	t.calls = slices.DeleteFunc(t.calls, func(call event) bool { return e.time.Sub(call.time) > time.Second })
	if last := len(t.calls) - 1; last >= 0 {
		refusal.Application, t.calls = t.calls[last].name, t.calls[:last]
		refusal.User = t.master(refusal.Application, e.time).user
	}
	t.ended = append(t.ended, refusal)
}

func (t *tracker) addTransition(e event) {
	application := t.master(applicationOf(e.container), e.time)
	s := t.stories[e.container]
	if s == nil {
		if len(t.stories) >= maxFollowed { // their ends were in text that was skipped
			clear(t.stories)
		}
		s = &story{id: e.container, application: applicationOf(e.container)}
		t.stories[s.id] = s
	}
	if e.kind == containerFailed && s.cause.kind == none {
		t.handOutCause(s, e.time)
	}
	s.add(e)
	s.user = cmp.Or(application.user, s.user)
	if e.kind == containerAccepted && s.recovered.IsZero() {
		t.lastAccepted = e.time
	}
	if e.kind != containerDone {
		return
	}
	delete(t.stories, s.id)
	if entry, known := s.entry(e.time); known {
		entry.Start = t.starts
		t.ended = append(t.ended, entry)
		if s.disabledNode && t.disabledBy == nil {
			t.disabledBy = &entry
		}
	}
}

func (t *tracker) handOutCause(s *story, now time.Time) {
	t.unclaimed = slices.DeleteFunc(t.unclaimed, func(cause event) bool { return now.Sub(cause.time) > causeTime })
	fits := func(cause event) bool {
		switch cause.kind {
		case downloadFailed:
			return !s.localized
		case exited:
			return !s.recovered.IsZero()
		}
		return cause.kind == setupFailed
	}
	if i := slices.IndexFunc(t.unclaimed, fits); i >= 0 {
		s.add(t.unclaimed[i])
		t.unclaimed = slices.Delete(t.unclaimed, i, i+1)
	}
}

// work also forgets the applications that have been silent for as long as the ledger remembers.
func (t *tracker) work(now time.Time) Work {
	work := Work{LastAccepted: t.lastAccepted, DisabledBy: t.disabledBy}
	for _, s := range t.stories {
		if !s.isProvenAt(now) || !s.recovered.IsZero() {
			continue
		}
		if s.accepted.After(work.LastRunning) {
			work.LastRunning = s.accepted
		}
		work.Running = append(work.Running, &ledger.Entry{
			Container: s.id, Application: s.application, User: s.user, Count: 1, Accepted: s.accepted, Ran: true, RunTime: now.Sub(s.running),
		})
	}
	maps.DeleteFunc(t.masters, func(_ string, m *master) bool { return now.Sub(m.mentioned) > ledger.Window })
	for application, m := range t.masters {
		if m.unanswered > 0 && now.Sub(m.called) > time.Second {
			work.Turned = append(work.Turned, &ledger.Entry{Application: application, User: m.user, Cause: ledger.Refused, Count: m.unanswered, First: m.called, Last: m.called})
		}
	}
	slices.SortFunc(work.Turned, func(a, b *ledger.Entry) int {
		return cmp.Or(a.Last.Compare(b.Last), cmp.Compare(a.Application, b.Application))
	})
	return work
}
