package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// maxRechecks bounds the requests by which a poll makes sure that the oldest write still waits.
	maxRechecks = 3
	// maxScanFailures in a row mean that applications cannot be read, rather than that one has just gone.
	maxScanFailures = 3
)

// poller starts the probes, and hands their results to the state. Its methods run on the goroutine that owns the state, and never block.
type poller struct {
	ctx     context.Context
	state   *state
	probes  *probes
	results chan func()
	// From jvms on they follow each poll, each on its own, so that a slow one holds up nothing else.
	config, poll, jvms, nodes, waiting, scan, walk, workers, heartbeats, asyncThreads, logs job
	// bug is the latest panic, which happened at panicked.
	bug      *condition.Panic
	panicked time.Time
}

// job is a chain of steps. One that falls due while it runs starts again when it ends.
type job struct{ due, running bool }

// result is what a probe returned, and when.
type result[T any] struct {
	value           T
	err             error
	asked, received time.Time
}

func newPoller(ctx context.Context, options Options) *poller {
	p := &poller{ctx: ctx, state: newState(options), results: make(chan func()), config: job{due: true}}
	p.probes = &probes{ctx: ctx, cancel: func() {}, options: options, budget: rate.NewLimiter(rate.Limit(options.RequestsPerSecond), 1)}
	return p
}

// step runs a probe in the background, and then next on the owning goroutine.
// If the configuration has changed meanwhile, the probe was cancelled and its result is dropped.
func step[T any](p *poller, j *job, probe func(*probes) (T, error), next func(result[T])) {
	j.running = true
	go func(probes *probes) {
		r := result[T]{asked: time.Now()}
		bug := condition.Guard(func() { r.value, r.err = probe(probes) })
		r.received = time.Now()
		p.deliver(func() {
			j.running = false
			if bug != nil {
				p.notePanic(bug)
			} else if probes.ctx.Err() == nil {
				next(r)
			}
		})
	}(p.probes)
}

// notePanic takes nil if there was none.
func (p *poller) notePanic(bug *condition.Panic) {
	if bug != nil {
		p.bug, p.panicked = bug, time.Now()
	}
}

// judge keeps the status unknown after a panic anywhere, until every job has had another turn without one.
func (p *poller) judge() {
	tracker := p.state.tracker
	p.notePanic(condition.Guard(func() { p.state.judge(time.Now()) }))
	if time.Since(p.panicked) < 2*longestRound {
		p.state.tracker, p.state.Result = tracker, tracker.AfterPanic(p.bug)
	}
}

func (p *poller) deliver(apply func()) {
	select {
	case p.results <- apply:
	case <-p.ctx.Done():
	}
}

func (p *poller) startDueJobs() {
	start := func(j *job, firstStep func()) {
		if j.due && !j.running && (j == &p.config || p.state.settings != nil) {
			j.due = false
			firstStep()
		}
	}
	start(&p.config, p.loadConfig)
	start(&p.jvms, p.readJVMs)
	start(&p.nodes, p.readNodes)
	start(&p.waiting, p.readWaiting)
	start(&p.scan, func() { p.scanApps(p.state.active, 0) })
	start(&p.walk, p.walkStore)
	start(&p.workers, p.askWorkers)
	start(&p.heartbeats, p.readHeartbeats)
	p.asyncThreads.due = true // as soon as work waits for no reason
	start(&p.asyncThreads, p.readAsyncThreads)
	p.logs.due = true // as soon as a condition needs one
	start(&p.logs, p.readLogs)
	start(&p.poll, p.findActive) // last, because a scan may have made it due
}

func (p *poller) loadConfig() {
	mustExist := p.state.siteFiles
	step(p, &p.config, func(probes *probes) (loaded, error) { return probes.loadConfig(mustExist), nil }, func(r result[loaded]) {
		if !p.state.afterConfig(r.value) {
			return
		}
		p.probes.cancel()
		go p.probes.close()
		p.probes = p.probes.forSettings(p.ctx, *p.state.settings, func(ctx context.Context, outcome requestOutcome) {
			p.deliver(func() {
				if bug, panicked := errors.AsType[*condition.Panic](outcome.err); panicked {
					p.notePanic(bug)
				} else if ctx.Err() == nil {
					p.state.afterRequest(outcome)
				}
			})
		})
		p.poll.due, p.jvms.due, p.nodes.due, p.waiting.due, p.scan.due, p.walk.due = true, false, false, false, false, false
	})
}

// findActive begins a poll, which goes on to read the active's signs of a stall and to decide about its store.
func (p *poller) findActive() {
	newSessions, askZooKeeper := p.state.store.Detector.Suspicious(), p.state.store.UsesZooKeeper()
	step(p, &p.poll, func(probes *probes) (daemons, error) { return probes.daemons(askZooKeeper, newSessions), nil }, func(r result[daemons]) {
		p.state.afterDaemons(r)
		if p.state.ResourceManagers.AwaitElection() {
			p.readElection()
		} else {
			p.readSigns()
		}
	})
}

func (p *poller) readElection() {
	path, managers := p.state.settings.Store.ElectionPath, p.state.ResourceManagers
	read := func(probes *probes) (ha.ElectionReading, error) { return probes.election(path, managers), nil }
	step(p, &p.poll, read, func(r result[ha.ElectionReading]) {
		p.state.afterElection(r.value)
		p.recheckHead(0, ErrNoActive)
	})
}

func (p *poller) readSigns() {
	active, want := p.state.active, p.state.wantedSigns()
	step(p, &p.poll, func(probes *probes) (store.Signs, error) { return probes.signs(active, want) }, func(r result[store.Signs]) {
		p.state.afterSigns(r)
		p.recheckHead(maxRechecks, r.err)
	})
}

// recheckHead makes sure that the oldest write still waits, and if it does not, tries the next. Then it ends the poll.
func (p *poller) recheckHead(triesLeft int, err error) {
	if app, laterThan, found := p.state.store.Detector.HeadToRecheck(); found && err == nil && triesLeft > 0 {
		p.inspect(&p.poll, p.state.active, app, laterThan, func(err error) { p.recheckHead(triesLeft-1, err) })
		return
	}
	p.state.endPoll(time.Now(), err)
	for _, j := range []*job{&p.jvms, &p.nodes, &p.waiting, &p.scan, &p.walk, &p.workers, &p.heartbeats} {
		j.due = true
	}
}

func (p *poller) inspect(j *job, active target, app api.App, laterThan time.Time, next func(error)) {
	withZnodes := p.state.store.ReadsZnodes()
	step(p, j, func(probes *probes) (inspection, error) { return probes.inspect(active, app, laterThan, withZnodes) }, func(r result[inspection]) {
		p.state.afterInspection(active, r)
		next(r.err)
	})
}

// scanApps looks for waiting writes. It lists and asks about applications, one request at a time, until the detector wants no more.
func (p *poller) scanApps(active target, failures int) {
	detector, now := &p.state.store.Detector, time.Now()
	if !p.state.mayScan(active) {
		p.endScan(active, nil)
	} else if group, due := detector.NextToList(now); due {
		step(p, &p.scan, func(probes *probes) ([]api.App, error) { return probes.apps(active, group) }, func(r result[[]api.App]) {
			if r.err != nil {
				p.endScan(active, r.err)
				return
			}
			p.state.afterAppList(active, group, r)
			p.scanApps(active, failures)
		})
	} else if app, due := detector.NextToInspect(now); due {
		p.inspect(&p.scan, active, app, time.Time{}, func(err error) {
			switch {
			case err == nil:
				p.scanApps(active, 0)
			case failures+1 < maxScanFailures:
				p.scanApps(active, failures+1)
			default:
				p.endScan(active, err)
			}
		})
	} else {
		p.endScan(active, nil)
	}
}

func (p *poller) endScan(active target, err error) {
	p.poll.due = p.state.afterScan(active, err) || p.poll.due
}

func (p *poller) readJVMs() {
	if managers := p.state.ResourceManagers; p.state.jvmsAreDue() {
		step(p, &p.jvms, func(probes *probes) ([]jvmReading, error) { return probes.jvms(managers) },
			func(r result[[]jvmReading]) { p.state.afterJVMs(managers, r) })
	}
}

func (p *poller) readNodes() {
	if active, counts, files := p.state.active, p.state.nodeCounts, p.state.settings.Hosts; p.state.nodesAreDue(time.Now()) {
		step(p, &p.nodes, func(probes *probes) (nodeList, error) { return probes.nodes(active, files) },
			func(r result[nodeList]) {
				p.state.afterNodes(active, counts, r)
				p.workers.due = true
			})
	}
}

func (p *poller) askWorkers() {
	if nodes, listed, before := p.state.KnownNodes(), p.state.Read.Nodes, p.state.Fleet; p.state.workersAreDue(time.Now()) {
		step(p, &p.workers, func(probes *probes) (*fleet.View, error) { return probes.workers(nodes, listed, before), nil }, func(r result[*fleet.View]) {
			p.state.Fleet = r.value
			p.state.explainWaits()
			p.notePanic(r.value.Panic)
			p.nameFillers()
		})
	}
}

func (p *poller) nameFillers() {
	active, workers, known := p.state.active, p.state.Fleet.Workers, p.state.Fillers
	step(p, &p.workers, func(probes *probes) (map[string]string, error) { return probes.fillers(active, workers, known), nil },
		func(r result[map[string]string]) { p.state.Fillers = r.value })
}

func (p *poller) readHeartbeats() {
	s, active := p.state, p.state.active
	if !s.heartbeatsAreDue(time.Now()) {
		return
	}
	step(p, &p.heartbeats, func(probes *probes) (work.Heartbeats, error) { return probes.heartbeats(active) }, func(r result[work.Heartbeats]) {
		if active != s.active {
			return
		}
		s.scheduler = s.scheduler.Next(r.asked, r.value)
		if s.scheduler.NeedsStacks() {
			p.readStacks(active)
		}
	})
}

func (p *poller) readStacks(active target) {
	step(p, &p.heartbeats, func(probes *probes) ([]api.Thread, error) { return probes.threads(active) }, func(r result[[]api.Thread]) {
		if active == p.state.active {
			p.state.scheduler = p.state.scheduler.WithStacks(r.received, r.value, r.err)
		}
	})
}

func (p *poller) readAsyncThreads() {
	s, active := p.state, p.state.active
	if !s.scheduler.NeedsAsyncStacks(s.Waiting, time.Now()) {
		return
	}
	step(p, &p.asyncThreads, func(probes *probes) ([2][]api.Thread, error) { return probes.busyAsyncThreads(active) }, func(r result[[2][]api.Thread]) {
		if active == s.active {
			s.scheduler = s.scheduler.WithAsyncStacks(r.received, r.value[0], r.value[1], r.err)
		}
	})
}

func (p *poller) readLogs() {
	if managers, isDue := p.state.ResourceManagers, p.state.dueLogs(time.Now()); slices.Contains(isDue, true) {
		step(p, &p.logs, func(probes *probes) ([]ha.Log, error) { return probes.logs(managers, isDue), nil }, p.state.afterLogs)
	}
}

func (p *poller) readWaiting() {
	if active, last, counts := p.state.active, p.state.Waiting, p.state.appCounts; !time.Now().Before(p.state.nextWaiting) {
		rm := p.state.ResourceManagers.Active()
		step(p, &p.waiting, func(probes *probes) (*work.Waiting, error) { return probes.waiting(active, rm, last, counts) },
			func(r result[*work.Waiting]) { p.state.afterWaiting(active, r) })
	}
}

func (p *poller) walkStore() {
	switch {
	case !p.state.store.CanWalk():
		p.state.afterWalk(result[*store.Sizes]{})
	case time.Now().After(p.state.nextWalk):
		step(p, &p.walk, (*probes).walk, p.state.afterWalk)
	}
}
