package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/webclient"
)

const (
	// A ResourceManager that takes longer than requestTimeout over /info is down. Lists of nodes or applications get listTimeout.
	requestTimeout = 4 * time.Second
	listTimeout    = 30 * time.Second
	// After a reply that took longer than slowReply, that kind of request rests for restFactor times as long.
	slowReply  = 500 * time.Millisecond
	restFactor = 3
	// maxOverdue is how many unanswered requests of one kind a ResourceManager may have from us.
	maxOverdue = 2
)

// The kinds of request. Only the first three go to a standby, which would redirect the others or hang.
const (
	apiInfo       = "info"
	apiJMX        = "jmx"
	apiLogs       = "logs"
	apiStacks     = "stacks"
	apiNodes      = "nodes"
	apiStatistics = "appstatistics"
	apiMetrics    = "metrics"
	apiApps       = "apps"
	apiScheduler  = "scheduler"
	apiApp        = "app"
	apiAttempts   = "appattempts"
	apiState      = "state"
)

// ErrNoActive is why a collector fails while there is nobody to ask.
var ErrNoActive = errors.New("no ResourceManager says that it is active")

// question is what a request asks, and of whom. Its subject is an application, a bean or nothing.
type question struct {
	to            target
	kind, subject string
}

func (q question) anySubject() question { return question{to: q.to, kind: q.kind} }

func (q question) timeout() time.Duration {
	if q.kind == apiNodes || q.kind == apiApps || q.kind == apiScheduler {
		return listTimeout
	}
	return requestTimeout
}

// patience is how long to keep an unanswered request open. It has an end because a connection can die in silence,
// and it grows because each new try ties up one more web thread. /info takes no lock, and tells us when a ResourceManager is back.
func (q question) patience(timesGivenUp int) time.Duration {
	if q.kind == apiInfo {
		return 30 * time.Second << min(timesGivenUp, 2)
	}
	return 2 * time.Minute << min(timesGivenUp, 4)
}

// backOff keeps us from adding to a slow ResourceManager's load. A request that waits for a lock lives on in one of its
// 200 web threads even if we hang up. So we stay on the line past the timeout, and do not ask again until it has answered.
type backOff struct {
	mu        sync.Mutex
	overdue   map[question]time.Time // when each was asked
	givenUp   map[question]int       // times in a row
	restUntil map[question]time.Time // by kind, without a subject
}

func newBackOff() *backOff {
	return &backOff{overdue: map[question]time.Time{}, givenUp: map[question]int{}, restUntil: map[question]time.Time{}}
}

// admit says how long to wait before asking, and how long to stay on the line.
func (r *backOff) admit(q question) (rest, patience time.Duration, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	sameKind := 0
	for earlier, asked := range r.overdue {
		if earlier.anySubject() == q.anySubject() {
			sameKind++
		}
		if earlier == q || sameKind == maxOverdue {
			return 0, 0, &webclient.Error{Cause: webclient.Timeout, Err: fmt.Errorf(
				"%s: a request has had no answer for %.0f s, and is not repeated until it has", q.kind, time.Since(asked).Seconds())}
		}
	}
	return time.Until(r.restUntil[q.anySubject()]), q.patience(r.givenUp[q]), nil
}

// markOverdue is undone by end.
func (r *backOff) markOverdue(q question, asked time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.overdue[q] = asked
}

func (r *backOff) end(q question, asked time.Time, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, wasOverdue := r.overdue[q]; wasOverdue && webclient.CauseOf(err) == webclient.Timeout {
		r.givenUp[q]++
	} else {
		delete(r.givenUp, q)
	}
	delete(r.overdue, q)
	if took := time.Since(asked); took > slowReply && q.kind != apiInfo {
		r.restUntil[q.anySubject()] = time.Now().Add(restFactor * min(took, q.timeout()))
	}
}

// ask makes one request inside the budget, and reports how it went.
func ask[Reply any](p *probes, q question, request func(api.ResourceManager, context.Context) (Reply, error)) (reply Reply, err error) {
	if !q.to.isActive() && q.kind != apiInfo && q.kind != apiJMX && q.kind != apiLogs {
		return reply, ErrNoActive
	}
	defer func() { p.report(p.ctx, requestOutcome{q.to, q.kind, err}) }()
	rest, patience, err := p.backOff.admit(q)
	if err != nil {
		return reply, err
	}
	select {
	case <-time.After(rest):
	case <-p.ctx.Done():
	}
	if err := p.budget.Wait(p.ctx); err != nil {
		return reply, err
	}
	rm := api.ResourceManager{Client: p.options.Client, Endpoint: webclient.Endpoint{URL: p.managers[q.to.index].URL}}
	var answer Reply // a late one is written after we have returned
	if err := p.backOff.run(p.ctx, q, patience, func(ctx context.Context) (err error) {
		answer, err = request(rm, ctx)
		return err
	}); err != nil {
		return reply, err
	}
	return answer, nil
}

// run returns at the question's timeout. It leaves the request open only if the ResourceManager has it and has not begun to answer.
func (r *backOff) run(parent context.Context, q question, patience time.Duration, request func(context.Context) error) error {
	var sent, answering atomic.Bool
	ctx, hangUp := context.WithCancelCause(httptrace.WithClientTrace(parent, &httptrace.ClientTrace{
		WroteRequest:         func(httptrace.WroteRequestInfo) { sent.Store(true) },
		GotFirstResponseByte: func() { answering.Store(true) },
	}))
	asked, done := time.Now(), make(chan error, 1)
	go func() {
		defer hangUp(nil)
		ctx, cancel := probe.WithTimeout(ctx, patience)
		defer cancel()
		var err error
		if bug := condition.Guard(func() { err = request(ctx) }); bug != nil {
			err = bug
		}
		done <- err
	}()
	timer, cancel := probe.WithTimeout(parent, q.timeout())
	defer cancel()
	select {
	case err := <-done:
		r.end(q, asked, err)
		return err
	case <-timer.Done():
	}
	if sent.Load() && !answering.Load() {
		r.markOverdue(q, asked)
		go func() { r.end(q, asked, <-done) }()
		return &webclient.Error{Cause: webclient.Timeout, Err: fmt.Errorf("%s: no answer in %v", q.kind, q.timeout())}
	}
	hangUp(context.DeadlineExceeded)
	err := <-done
	r.end(q, asked, err)
	return err
}
