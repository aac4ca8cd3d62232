package cluster

import (
	"context"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe/zk"
)

// maxScanFailures in a row mean that applications cannot be read, rather than that one has just gone.
const maxScanFailures = 3

// scan looks for waiting writes, one application at a time, but only while the store commits nothing.
func (p *poller) scan(ctx context.Context) {
	active, quiet := p.quietTarget()
	var err error
	if quiet {
		asked := time.Now()
		var apps []api.App
		if apps, err = ask(ctx, p, active, apiApps, api.ResourceManager.UnfinishedApps); err == nil {
			p.inTerm(ctx, active, func(d *detector) { d.list(asked, time.Now(), apps) })
			err = p.inspectDue(ctx, active)
		}
	}
	p.inTerm(ctx, active, func(d *detector) {
		p.scanErr, d.blind = err, err != nil
		if err == nil {
			p.clearFailures(&p.state, active.index, apiApps, apiAttempts, apiState)
		}
		if _, looked := d.queue.checkedAfter(time.Time{}); (looked || d.blind) && p.hurried != active.term {
			p.hurried = active.term
			nudge(p.wake) // a term's first decision need not wait for the next round
		}
	})
}

// inspectDue goes on until the list is stale.
func (p *poller) inspectDue(ctx context.Context, active target) error {
	failures := 0
	for started := time.Now(); time.Since(started) < p.options.Interval && ctx.Err() == nil; {
		if now, quiet := p.quietTarget(); !quiet || now != active {
			break
		}
		p.mu.Lock()
		app, due := p.detector.queue.due(p.detector.quietSince, time.Now().Add(-2*p.options.Interval))
		p.mu.Unlock()
		if !due {
			break
		}
		if err := p.inspect(ctx, active, app); err == nil {
			failures = 0
		} else if failures++; failures == maxScanFailures {
			return err
		}
	}
	return nil
}

func (p *poller) quietTarget() (_ target, quiet bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.active, p.active.exists() && p.detector.last.term == p.active.term && !p.detector.busy
}

// inTerm drops what was learnt in a term that has ended.
func (p *poller) inTerm(ctx context.Context, active target, change func(*detector)) {
	p.publish(ctx, func(*Snapshot) {
		if p.detector.last.term == active.term {
			change(&p.detector)
		}
	})
}

// inspect finds out whether one application waits for the store. For most, that takes one request.
func (p *poller) inspect(ctx context.Context, active target, app api.App) error {
	seen := sighting{app: app, asked: time.Now()}
	err := p.sight(ctx, active, &seen)
	seen.received = time.Now()
	p.sightZnodes(ctx, &seen)
	p.inTerm(ctx, active, func(d *detector) { d.sight(seen, err == nil) })
	return err
}

func (p *poller) sight(ctx context.Context, active target, seen *sighting) (err error) {
	id := seen.app.ID
	if seen.app.State != api.NewSaving {
		seen.attempt, err = ask(ctx, p, active, apiAttempts, func(rm api.ResourceManager, ctx context.Context) (api.Attempt, error) {
			return rm.LastAttempt(ctx, id)
		})
		if err != nil || seen.attempt.TellsFinish && seen.attempt.Finished.IsZero() {
			return err
		}
	}
	// The list may be old, or from the ResourceManager's cache.
	seen.state, err = ask(ctx, p, active, apiState, func(rm api.ResourceManager, ctx context.Context) (string, error) {
		return rm.AppState(ctx, id)
	})
	return err
}

// sightZnodes adds what ZooKeeper knows, where it can be read.
func (p *poller) sightZnodes(ctx context.Context, seen *sighting) {
	p.mu.Lock()
	readable := p.ensemble.committed != nil
	p.mu.Unlock()
	if !readable {
		return
	}
	store, id := p.zooKeeper.store, seen.app.ID
	if znode, err := store.Znode(ctx, id, ""); err == nil {
		seen.brimming = znode.Bytes > p.options.Source.MaxBuffer-zk.RequestOverhead
	}
	if seen.attempt.State == "" && !seen.attempt.Finished.IsZero() {
		znode, err := store.Znode(ctx, id, attemptID(id, seen.attempt.Number))
		seen.attemptUnsaved = err == nil && !znode.Updated
	}
}
