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
}

// AlwaysCrashes reports whether every recent run ended with a non-zero exit or a signal, which YARN counts as healthy.
func (h History) AlwaysCrashes() bool {
	return len(h.Recent) > 0 && !slices.ContainsFunc(h.Recent, func(o Outcome) bool { return o != ExitNonZero && o != Killed })
}

func (h History) with(result Result) History {
	runs := map[Outcome]int{}
	maps.Copy(runs, h.Runs)
	runs[result.Outcome]++
	return History{result, slices.Concat([]Outcome{result.Outcome}, h.Recent[:min(len(h.Recent), recentRuns-1)]), runs}
}

// Runner runs one script at a fixed rate. Runs never overlap.
type Runner struct {
	Command Command
	// Stop ends the schedule and kills the run in progress.
	Stop context.CancelFunc
	// Ran is closed when the first run has a result.
	Ran     chan struct{}
	history atomic.Pointer[History]
}

// Start makes the first run at once, and adds to the given history.
func Start(ctx context.Context, command Command, history History) *Runner {
	ctx, stop := context.WithCancel(ctx)
	runner := &Runner{Command: command, Stop: stop, Ran: make(chan struct{})}
	runner.history.Store(&history)
	ran := sync.OnceFunc(func() { close(runner.Ran) })
	go func() {
		defer ran()
		for due := time.Tick(command.Interval); ctx.Err() == nil; {
			var outcome Outcome
			command.run(ctx, func(result Result) {
				outcome = result.Outcome
				runner.history.Store(new(runner.History().with(result)))
				ran()
			})
			var retry <-chan time.Time
			switch outcome {
			case "": // the run was discarded
				continue
			case ExporterError:
				retry = time.After(retryAfterOwnError)
			}
			select {
			case <-due:
			case <-retry:
			case <-ctx.Done():
			}
		}
	}()
	return runner
}

// History never waits for a run.
func (r *Runner) History() History { return *r.history.Load() }
