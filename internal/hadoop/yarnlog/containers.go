package yarnlog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/ledger"
)

const (
	// provenAfter is how long a container must run before its launch counts as successful.
	provenAfter = 5 * time.Second
	// causeTime is how long before a failure its cause may be logged.
	causeTime = 5 * time.Second
	// maxFollowed is far more containers, or applications, than a node has at once.
	maxFollowed = 4000
)

// Work is what the log says about containers since the NodeManager's latest start, apart from how they ended.
type Work struct {
	// LastAccepted is when the NodeManager last accepted a container. LastRunning is the same, but counts only those that have run for provenAfter and still do.
	LastAccepted, LastRunning time.Time
	// Unanswered lists the applications whose ApplicationMaster connected but had no container started. A refusal may leave no other trace.
	Unanswered ledger.Entries
	// DisabledBy is the container whose failure has made the NodeManager declare itself unhealthy, or nil.
	DisabledBy *ledger.Entry
	// Overdue has the oldest first.
	Overdue []Overdue
}

// tracker follows each container from its first record to its last.
type tracker struct {
	containers map[string]*containerRecord
	// reporting are the containers whose executor output is being logged. Those lines name no container, so each line goes to all of them.
	reporting []*containerRecord
	// unclaimed are causes that name no container. Each is logged just before its container fails, so they are assigned in order.
	unclaimed []event
	// downloads are the latest failed ones. Each is logged once, but fails every container that waits for the file.
	downloads []event
	// applications is by id. calls are the ApplicationMasters' latest connections that have no answer yet, oldest first.
	applications map[string]*appRecord
	calls        []event

	starts       int
	lastAccepted time.Time
	disabledBy   *ledger.Entry
	ended        []ledger.Entry
}

// appRecord is what the log has said about one application.
type appRecord struct {
	user string
	// lastDone is its container that has ended last.
	lastDone string
	// An ApplicationMaster connects for each request. unanswered counts the connections after which no request was logged, and called is the latest.
	unanswered        int
	called, mentioned time.Time
}

func (t *tracker) knows(container string) bool { return t.containers[container] != nil }

func (t *tracker) add(e event) {
	if t.containers == nil || e.kind == started {
		*t = tracker{containers: map[string]*containerRecord{}, applications: map[string]*appRecord{}, starts: t.starts + 1, ended: t.ended}
	}
	switch {
	case e.kind == gap: // the gap may hide a container's end, or the answer to a call
		t.containers, t.calls, t.unclaimed, t.reporting = map[string]*containerRecord{}, nil, nil, nil
		for _, m := range t.applications {
			m.unanswered = 0
		}
	case e.kind == amConnected:
		t.calls = append(t.calls[max(0, len(t.calls)-maxEvents):], e)
		caller := t.application(e.name, e.time)
		caller.called, caller.unanswered = e.time, caller.unanswered+1
	case e.kind == disksFailed:
		t.expectStopOfAll(ledger.ByYARN, e.time)
	case e.kind == signalled:
		t.expectStopOfAll(ledger.ByRestart, e.time)
	case e.kind == startRefused:
		t.addRefusal(e)
	case e.container != "" && e.kind.mayNameUser():
		t.addMention(e)
	case e.kind == executorLine || e.kind == nodeDisabled:
		t.reporting = slices.DeleteFunc(t.reporting, func(s *containerRecord) bool { return !s.failed.IsZero() || e.time.Sub(s.cause.time) > causeTime })
		for _, s := range t.reporting {
			s.add(e)
		}
	case e.container != "" && (e.kind.isTransition() || e.kind == containerRecovered || e.kind == filesListed || e.kind == containerQueued):
		t.addTransition(e)
	case e.kind.onlyExplains():
		t.addCause(e)
	}
}

func (t *tracker) expectStopOfAll(by ledger.Stopper, now time.Time) {
	for _, s := range t.containers {
		s.expectStop(by, now)
	}
}

// addMention takes a record that may name the container's user.
func (t *tracker) addMention(e event) {
	owner := t.application(applicationOf(e.container), e.time)
	owner.user = cmp.Or(e.name, owner.user)
	// Another thread logs the transitions, so a container that fails at once may be done before its request is logged.
	if e.kind == containerRequested && owner.lastDone != e.container {
		t.follow(e)
	}
	if s := t.containers[e.container]; s != nil && e.kind == stopRequested {
		s.expectStop(ledger.ByAM, e.time)
	}
	if e.kind == requestServed || e.kind == stopRequested {
		owner.unanswered = max(0, owner.unanswered-1)
		t.calls = slices.DeleteFunc(t.calls, func(call event) bool { return call.name == applicationOf(e.container) })
	}
}

func (t *tracker) addCause(e event) {
	if e.kind == downloadFailed {
		t.downloads = append(t.downloads[max(0, len(t.downloads)-maxEvents):], e)
		t.explainEarlierFailures(e)
	}
	switch s := t.containers[e.container]; {
	case s != nil:
		s.add(e)
		if e.kind == outputEnded {
			t.reporting = append(t.reporting, s)
		}
	case e.container == "":
		t.unclaimed = append(t.unclaimed[max(0, len(t.unclaimed)-maxEvents):], e)
	}
}

// explainEarlierFailures is for a public file. The NodeManager fails the containers that wait for it, and only then logs why.
func (t *tracker) explainEarlierFailures(download event) {
	for _, s := range t.containers {
		if !s.localized && s.cause.kind == none && download.time.Sub(s.failed) <= causeTime {
			s.cause = download
		}
	}
	for i, entry := range slices.Backward(t.ended) {
		if download.time.Sub(entry.Last) > causeTime {
			break
		}
		if entry.Cause == ledger.Download && entry.Quotes == nil {
			(&containerRecord{cause: download}).explainFailure(&t.ended[i])
		}
	}
}

func applicationOf(container string) string {
	return "application_" + containerID.FindStringSubmatch(container)[1]
}

func (t *tracker) application(id string, now time.Time) *appRecord {
	if len(t.applications) >= maxFollowed {
		clear(t.applications)
	}
	if t.applications[id] == nil {
		t.applications[id] = &appRecord{}
	}
	t.applications[id].mentioned = now
	return t.applications[id]
}

// addRefusal records a refused start. The log record names no application, so it is attributed to the latest connection.
func (t *tracker) addRefusal(e event) {
	refusal := ledger.Entry{Cause: ledger.Refused, Last: e.time, Start: t.starts, Quotes: e.quotes, TokenLate: time.Duration(e.number) * time.Millisecond}
	t.calls = slices.DeleteFunc(t.calls, func(call event) bool { return e.time.Sub(call.time) > time.Second })
	if last := len(t.calls) - 1; last >= 0 {
		refusal.Application, t.calls = t.calls[last].name, t.calls[:last]
		refusal.User = t.application(refusal.Application, e.time).user
	}
	t.ended = append(t.ended, refusal)
}

// follow returns the record of the event's container, which it begins if need be.
func (t *tracker) follow(e event) *containerRecord {
	if t.containers[e.container] == nil {
		if len(t.containers) >= maxFollowed { // the records of their ends must have been skipped
			clear(t.containers)
		}
		t.containers[e.container] = &containerRecord{id: e.container, application: applicationOf(e.container), state: "NEW", entered: e.time}
	}
	return t.containers[e.container]
}

func (t *tracker) addTransition(e event) {
	application, s := t.application(applicationOf(e.container), e.time), t.follow(e)
	if e.kind == containerFailed && s.cause.kind == none {
		t.assignCause(s, e.time)
	}
	s.add(e)
	s.user = cmp.Or(application.user, s.user)
	if e.kind == containerAccepted && s.recovered.IsZero() {
		t.lastAccepted = e.time
	}
	switch e.kind {
	case containerDone:
		application.lastDone = s.id
		delete(t.containers, s.id)
	case containerRelaunching: // under a retry policy it may never be done, so each try counts as an end
		t.containers[s.id] = &containerRecord{id: s.id, application: s.application, state: s.state, accepted: e.time, localized: true, isRelaunched: true}
	default:
		return
	}
	if entry, known := s.entry(e.time); known {
		entry.Start = t.starts
		t.ended = append(t.ended, entry)
		if s.disabledNode && t.disabledBy == nil {
			t.disabledBy = &entry
		}
	}
}

func (t *tracker) assignCause(s *containerRecord, now time.Time) {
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
	} else if !s.localized {
		t.shareDownload(s, now)
	}
}

// shareDownload explains a container that has waited for a file which another was downloading. A download of its own application is the likeliest.
func (t *tracker) shareDownload(s *containerRecord, now time.Time) {
	t.downloads = slices.DeleteFunc(t.downloads, func(download event) bool { return now.Sub(download.time) > causeTime })
	for _, download := range slices.Backward(t.downloads) {
		if download.container != "" && applicationOf(download.container) == s.application {
			s.add(download)
			return
		}
	}
	if len(t.downloads) > 0 {
		s.add(t.downloads[len(t.downloads)-1])
	}
}

// running lists the containers whose command runs. Their Cause is empty.
func (t *tracker) running(now time.Time) (running ledger.Entries) {
	for _, s := range t.containers {
		if s.runs() {
			entry := s.asOf(now)
			entry.Ran, entry.Start = true, t.starts
			running = append(running, &entry)
		}
	}
	return running
}

// work returns the current Work, and forgets the applications that the log has not mentioned within the ledger's window.
func (t *tracker) work(now time.Time) Work {
	work := Work{LastAccepted: t.lastAccepted, DisabledBy: t.disabledBy, Overdue: t.overdue(now)}
	for _, s := range t.containers {
		if s.runs() && now.Sub(s.running) >= provenAfter && s.recovered.IsZero() && s.accepted.After(work.LastRunning) {
			work.LastRunning = s.accepted
		}
	}
	maps.DeleteFunc(t.applications, func(_ string, m *appRecord) bool { return now.Sub(m.mentioned) > ledger.Window })
	for application, m := range t.applications {
		if m.unanswered > 0 && now.Sub(m.called) > time.Second {
			work.Unanswered = append(work.Unanswered, &ledger.Entry{Application: application, User: m.user, Cause: ledger.Refused, Count: m.unanswered, First: m.called, Last: m.called})
		}
	}
	slices.SortFunc(work.Unanswered, func(a, b *ledger.Entry) int {
		return cmp.Or(a.Last.Compare(b.Last), cmp.Compare(a.Application, b.Application))
	})
	return work
}
