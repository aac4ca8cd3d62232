package script

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	recentRuns = 10
	// retryAfterOwnError keeps a moment's trouble in the exporter from leaving the verdict unknown for a whole interval.
	retryAfterOwnError = 15 * time.Second
)

// History is a script's results so far. It is immutable.
type History struct {
	// Last has no outcome before the first run has ended.
	Last Result
	// Recent is newest first.
	Recent []Outcome
	Runs   map[Outcome]int
	// Hold is nil unless a run is due and has had to wait. It stays until that run has a result.
	Hold *Hold
}

// Hold is why a run may not begin now.
type Hold struct {
	// Reason is a sentence for the operator, without a capital or a full stop.
	Reason string
	// NodeManagerRan is a time since which the NodeManager has finished a run of its own. It is zero until it has finished one.
	NodeManagerRan time.Time
	// Retry is when to ask again.
	Retry time.Duration
}

// Guard keeps a Runner's runs apart from the NodeManager's.
type Guard interface {
	// Do calls run if that is safe now, and ends run's context as soon as it no longer is.
	// expected is how long the last run took, or 0. It returns nil if run was left to end by itself.
	Do(ctx context.Context, expected time.Duration, run func(context.Context)) *Hold
}

// AlwaysCrashes reports whether every recent run ended with a non-zero exit or a signal, which YARN counts as healthy.
func (h History) AlwaysCrashes() bool {
	return len(h.Recent) > 0 && !slices.ContainsFunc(h.Recent, func(o Outcome) bool { return o != ExitNonZero && o != Killed })
}

func (h History) with(result Result) History {
	runs := map[Outcome]int{}
	maps.Copy(runs, h.Runs)
	runs[result.Outcome]++
	return History{Last: result, Recent: slices.Concat([]Outcome{result.Outcome}, h.Recent[:min(len(h.Recent), recentRuns-1)]), Runs: runs}
}

// Runner runs one script once in each interval. Runs never overlap.
type Runner struct {
	Command Command
	// Stop ends the schedule and the run in progress.
	Stop context.CancelFunc
	// Ran is closed when the first run has a result, or has been held back.
	Ran chan struct{}

	closeRan func()
	stopped  chan struct{}
	history  atomic.Pointer[History]
}

// Start runs the script as soon as the guard allows, and then at each interval. previous is nil, or a stopped Runner whose history is continued.
func Start(ctx context.Context, command Command, guard Guard, previous *Runner) *Runner {
	ctx, stop := context.WithCancel(ctx)
	r := &Runner{Command: command, Stop: stop, Ran: make(chan struct{}), stopped: make(chan struct{})}
	r.closeRan = sync.OnceFunc(func() { close(r.Ran) })
	r.history.Store(&History{})
	if previous != nil {
		r.history.Store(previous.history.Load())
	}
	go func() {
		defer close(r.stopped)
		defer r.closeRan()
		if previous != nil {
			<-previous.stopped
		}
		for ctx.Err() == nil {
			select {
			case <-time.After(r.runIfAllowed(ctx, guard)):
			case <-ctx.Done():
			}
		}
	}()
	return r
}

// runIfAllowed returns the time until the next try.
func (r *Runner) runIfAllowed(ctx context.Context, guard Guard) time.Duration {
	began := time.Now()
	var outcome Outcome
	hold := guard.Do(ctx, r.History().Last.Duration, func(ctx context.Context) {
		r.Command.run(ctx, func(result Result) {
			outcome = result.Outcome
			r.publish(r.History().with(result))
		})
	})
	switch {
	case outcome == ExporterError:
		return min(retryAfterOwnError, r.Command.Interval)
	case outcome != "":
		return r.Command.Interval - time.Since(began)
	case hold != nil:
		held := r.History()
		held.Hold = hold
		r.publish(held)
		return hold.Retry
	}
	return 0 // the run was discarded
}

func (r *Runner) publish(history History) {
	r.history.Store(&history)
	r.closeRan()
}

// History never waits for a run.
func (r *Runner) History() History { return *r.history.Load() }
