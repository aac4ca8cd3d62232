// Package scriptguard keeps the exporter's runs of a health script apart from the NodeManager's.
//
// A script that takes a lock or uses a fixed scratch file fails when it runs twice at once, and YARN then kills the node's containers.
// So while a NodeManager runs, our run goes into the gap between two of its runs (beside.go, schedule.go).
// Without one, our run ends as soon as a NodeManager's JVM appears, which is well before that runs the script (alone.go).
package scriptguard

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
)

const (
	// watchInterval is how often the NodeManager is looked at while our run goes on.
	watchInterval = 100 * time.Millisecond
	// retrySoon is for a brief hold, and retryLater for one that lasts until an operator changes something.
	retrySoon, retryLater = 250 * time.Millisecond, 5 * time.Second
)

// Options say which script to guard.
type Options struct {
	// Name is the script's, and Config returns the latest configuration.
	Name   string
	Config func() follow.Config
	// UserNamed is set if the operator has said whose the NodeManager is. Other users' NodeManagers are then left out.
	UserNamed bool
	// ServingSince is zero for a single check.
	ServingSince time.Time
	// MayNotWait is set if the command may exit before a slow run has ended. A script that is ended midway may leave its lock behind.
	MayNotWait bool
	// LastDuration is how long an earlier check's run took, or 0.
	LastDuration time.Duration
}

// Guard is a script.Guard for one Runner. It is not safe for concurrent use.
type Guard struct {
	options Options
	finder  *process.Finder
	search  probe.Gate[process.Found]
	// wasWorker is nil until the local directories have been looked at.
	wasWorker *bool
	followed
}

// followed is what the guard has learnt since the latest NodeManager's process was found.
type followed struct {
	nodeManager process.Process
	timer       *process.ScriptTimer
	timerKnown  bool
	// ranOffSchedule is set once it has run the script when we expected no run.
	ranOffSchedule bool
	// missedSince is when it was first found to have exited.
	missedSince time.Time
	// isHidden is set once the NodeManager's web port was open although we could see no NodeManager process.
	isHidden bool
}

// New returns a guard. It does no I/O.
func New(options Options) *Guard { return &Guard{options: options, finder: process.NewFinder()} }

// Do implements script.Guard.
func (g *Guard) Do(ctx context.Context, expected time.Duration, run func(context.Context)) *script.Hold {
	config := g.options.Config()
	if config.Process != nil && !config.Process.Is(g.nodeManager) {
		g.followed = followed{nodeManager: *config.Process}
	}
	shared, isShared := sharedScript(config, g.options.Name)
	if !isShared {
		return watch(ctx, run, g.holdIfSharedNow)
	}
	if g.options.MayNotWait {
		return &script.Hold{Reason: "check --ready could not wait for a slow run to end", NodeManagerRan: time.Now(), Retry: retryLater}
	}
	if config.Process != nil && !config.Process.Exited() {
		return g.runBeside(ctx, config, shared, expected, run)
	}
	return g.runAlone(ctx, config, run)
}

// sharedScript reports whether the NodeManager may run the named script's file too, and with which settings.
func sharedScript(config follow.Config, name string) (shared settings.Script, isShared bool) {
	if config.Settings == nil {
		return shared, false
	}
	scripts := config.Settings.Scripts
	i := slices.IndexFunc(scripts, func(s settings.Script) bool { return s.Name == name })
	if i < 0 {
		return shared, false
	}
	own := scripts[i]
	enforced := slices.IndexFunc(scripts, func(s settings.Script) bool { return s.SkipReason == "" })
	if enforced >= 0 && scripts[enforced].Location == own.Location { // also one file with other arguments
		return scripts[enforced], true
	}
	// The file may have been missing only for the moment in which the exporter checked it.
	mayBeUsable := enforced < 0 && own.SkipReason == settings.UnusableAtStart && unix.Access(own.Location, unix.X_OK) == nil
	return own, mayBeUsable || slices.Contains(config.ScriptDrift.Paths, own.Path.Text)
}

// holdIfSharedNow is for a script that YARN did not run when our run began. A NodeManager may restart with other settings.
func (g *Guard) holdIfSharedNow() *script.Hold {
	if _, isShared := sharedScript(g.options.Config(), g.options.Name); isShared {
		return starting()
	}
	return nil
}

// watch calls run, and ends it at the first hold that check returns.
func watch(ctx context.Context, run func(context.Context), check func() *script.Hold) *script.Hold {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		run(ctx)
	}()
	for due := time.Tick(watchInterval); ; {
		select {
		case <-ended:
			return nil
		case <-due:
			if hold := check(); hold != nil {
				cancel()
				<-ended
				return hold
			}
		}
	}
}

func starting() *script.Hold {
	return &script.Hold{Reason: "a NodeManager is starting, and will run it", Retry: retrySoon}
}

// unpredictable returns the hold for a NodeManager whose schedule is unknown. The script's result then comes only from its health report.
func unpredictable(why string) *script.Hold {
	return &script.Hold{Reason: "the exporter cannot tell when the NodeManager runs it: " + why, NodeManagerRan: time.Now(), Retry: retryLater}
}
