package cluster

import (
	"context"
	"errors"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/webclient"
)

// wantedSigns is what a poll reads from the active ResourceManager besides the counts of applications.
type wantedSigns struct{ appEvents, nodeCounts, buffers, finishRequests bool }

// signs fails only for what a decision cannot do without.
func (p *probes) signs(active target, want wantedSigns) (seen store.Signs, err error) {
	// Each is read whatever became of the others, so that a failure is cleared as soon as it is over.
	if want.nodeCounts || want.appEvents {
		metrics, metricsErr := ask(p, question{to: active, kind: apiMetrics}, api.ResourceManager.Metrics)
		if metricsErr == nil {
			seen.Metrics = &metrics
		} else if want.appEvents {
			err = metricsErr
		}
	}
	counts, countsErr := ask(p, question{to: active, kind: apiStatistics}, api.ResourceManager.AppCounts)
	if countsErr != nil {
		return seen, countsErr
	}
	seen.Counts = &counts
	if want.buffers {
		var buffersErr error
		seen.Buffers, buffersErr = ask(p, question{active, apiJMX, "BufferPool"}, api.ResourceManager.BufferPool)
		if isClosedToUs(buffersErr) {
			seen.NoBuffers = "forbidden"
		} else if buffersErr != nil {
			seen.NoBuffers = "unreadable"
		}
	}
	if want.finishRequests {
		if total, err := ask(p, question{active, apiJMX, "RpcDetailedActivity"}, api.ResourceManager.FinishRequests); err == nil {
			seen.FinishRequests = &total
		}
	}
	return seen, err
}

func (p *probes) apps(active target, group api.AppGroup) ([]api.App, error) {
	return ask(p, question{to: active, kind: apiApps}, func(rm api.ResourceManager, ctx context.Context) ([]api.App, error) { return rm.Apps(ctx, group) })
}

type inspection = stall.AppObservation

// inspect finds out whether one application waits for the store. For most, that takes one request.
// If laterThan is not zero, it also asks whether the store has saved a submission from after that time.
func (p *probes) inspect(active target, app api.App, laterThan time.Time, withZnodes bool) (seen inspection, err error) {
	seen = inspection{App: app, Asked: time.Now()}
	if !laterThan.IsZero() { // first, so that a write which is then seen waiting was overtaken
		seen.LaterSaved, _ = ask(p, question{to: active, kind: apiApps}, func(rm api.ResourceManager, ctx context.Context) (bool, error) {
			return rm.SavedAnyAfter(ctx, laterThan) // without an answer, commits tell the same later
		})
	}
	if app.State != api.NewSaving {
		seen.Attempt, err = ask(p, question{active, apiAttempts, app.ID}, func(rm api.ResourceManager, ctx context.Context) (api.Attempt, error) {
			return rm.LastAttempt(ctx, app.ID)
		})
		// Its state may still show a waiting write. But a request that hangs waits for the application's lock, as that one would.
		seen.AttemptUnreadable = err != nil
		if !webclient.CauseOf(err).Down() {
			err = nil
		}
	}
	// Unless its attempt is known to run, ask for its state too: the list may be old, or from the ResourceManager's cache.
	if running := seen.Attempt.HasFinishedTime && seen.Attempt.Finished.IsZero(); err == nil && !running {
		seen.State, err = ask(p, question{active, apiState, app.ID}, func(rm api.ResourceManager, ctx context.Context) (string, error) {
			return rm.AppState(ctx, app.ID)
		})
	}
	seen.Received = time.Now()
	if withZnodes {
		p.addZnodes(&seen)
	}
	return seen, err
}

func (p *probes) addZnodes(seen *inspection) {
	id := seen.App.ID
	znode, err := p.store.Znode(p.ctx, id, "")
	seen.ZnodeNearLimit = err == nil && znode.Bytes > p.options.Source.MaxBuffer-zk.RequestOverhead
	switch {
	case seen.App.State == api.NewSaving && (err == nil || errors.Is(err, zk.ErrNoNode)):
		seen.Saved = new(err == nil)
	case !seen.Attempt.Finished.IsZero():
		if znode, err := p.store.Znode(p.ctx, id, seen.Attempt.ID(id)); err == nil {
			seen.Saved = &znode.Updated
		}
	}
}
