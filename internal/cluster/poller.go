package cluster

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe/zk"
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
	// The last four follow each poll, each on its own, so that a slow one holds up nothing else.
	config, poll, jvms, nodes, scan, walk job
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
		r.value, r.err = probe(probes)
		r.received = time.Now()
		p.deliver(func() {
			if j.running = false; probes.ctx.Err() == nil {
				next(r)
			}
		})
	}(p.probes)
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
	start(&p.scan, p.listApps)
	start(&p.walk, p.walkStore)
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
				if ctx.Err() == nil {
					p.state.afterRequest(outcome)
				}
			})
		})
		p.poll.due, p.jvms.due, p.nodes.due, p.scan.due, p.walk.due = true, false, false, false, false
	})
}

// findActive begins a poll, which goes on to count the active's applications and to decide about its store.
func (p *poller) findActive() {
	newSessions, askZooKeeper := p.state.detector.Suspicious(), !p.state.zooKeeper.unused
	step(p, &p.poll, func(probes *probes) (daemons, error) { return probes.daemons(askZooKeeper, newSessions), nil }, func(r result[daemons]) {
		p.state.afterDaemons(r)
		active, withEvents := p.state.active, p.state.needsAppEvents()
		step(p, &p.poll, func(probes *probes) (appCounts, error) { return probes.appCounts(active, withEvents) }, func(r result[appCounts]) {
			p.state.afterAppCounts(r)
			p.recheckHead(maxRechecks, r.err)
		})
	})
}

// recheckHead makes sure that the oldest write still waits, and if it does not, tries the next. Then it ends the poll.
func (p *poller) recheckHead(triesLeft int, err error) {
	if app, found := p.state.detector.HeadToRecheck(); found && err == nil && triesLeft > 0 {
		p.inspect(&p.poll, p.state.active, app, func(err error) { p.recheckHead(triesLeft-1, err) })
		return
	}
	p.state.decide(time.Now(), err)
	p.jvms.due, p.nodes.due, p.scan.due, p.walk.due = true, true, true, true
}

func (p *poller) inspect(j *job, active target, app api.App, next func(error)) {
	withZnodes := p.state.ensemble.committed != nil
	step(p, j, func(probes *probes) (inspection, error) { return probes.inspect(active, app, withZnodes) }, func(r result[inspection]) {
		p.state.afterInspection(active, r)
		next(r.err)
	})
}

// listApps begins a scan, which looks for waiting writes one application at a time, but only while the store commits nothing.
func (p *poller) listApps() {
	active := p.state.active
	if !p.state.storeIsQuiet(active) {
		p.endScan(active, nil)
		return
	}
	step(p, &p.scan, func(probes *probes) ([]api.App, error) {
		return ask(probes, active, apiApps, api.ResourceManager.UnfinishedApps)
	}, func(r result[[]api.App]) {
		if r.err != nil {
			p.endScan(active, r.err)
			return
		}
		p.state.afterAppList(active, r)
		p.inspectNext(active, r.received, 0)
	})
}

func (p *poller) inspectNext(active target, listed time.Time, failures int) {
	app, found := p.state.nextToInspect(active, listed, time.Now())
	if !found {
		p.endScan(active, nil)
		return
	}
	p.inspect(&p.scan, active, app, func(err error) {
		switch {
		case err == nil:
			p.inspectNext(active, listed, 0)
		case failures+1 < maxScanFailures:
			p.inspectNext(active, listed, failures+1)
		default:
			p.endScan(active, err)
		}
	})
}

func (p *poller) endScan(active target, err error) {
	p.poll.due = p.state.afterScan(active, err) || p.poll.due
}

func (p *poller) readJVMs() {
	managers := p.state.ResourceManagers
	step(p, &p.jvms, func(probes *probes) ([]api.JVM, error) { return probes.jvms(managers) }, p.state.afterJVMs)
}

func (p *poller) readNodes() {
	if active := p.state.active; p.state.nodesAreDue(time.Now()) {
		step(p, &p.nodes, func(probes *probes) ([]api.Node, error) {
			return ask(probes, active, apiNodes, api.ResourceManager.Nodes)
		},
			func(r result[[]api.Node]) { p.state.afterNodes(active, r) })
	}
}

func (p *poller) walkStore() {
	switch {
	case !p.state.ensemble.walkable():
		p.state.afterWalk(result[*zk.Sizes]{})
	case time.Now().After(p.state.nextWalk):
		step(p, &p.walk, (*probes).walk, p.state.afterWalk)
	}
}
