package cluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
)

// standstill outlasts the cache of each of the two counters.
const standstill = jmxCacheTime + 4*time.Second

// pulse is the two counters that rise together while the scheduler works. A nil one could not be read.
type pulse struct{ heartbeats, handled *int64 }

// scheduler follows the pulse of one active ResourceManager. It is a value: next returns another.
type scheduler struct {
	pulse
	firstRead, read       time.Time
	hasMoved, isUncounted bool
	// firstMissed and lastMissed are when heartbeats were seen to have arrived, with none handled since.
	firstMissed, lastMissed time.Time
	// stacks is read once for each standstill.
	stacks *stacks
}

// stacks is what the threads that handle a heartbeat were doing.
type stacks struct {
	// areIdle means that the counters mislead, as when only unhealthy nodes still send heartbeats.
	areIdle bool
	busy    []condition.Quote
	err     error
}

func (s scheduler) next(now time.Time, seen pulse) scheduler {
	switch {
	case seen.handled == nil || seen.heartbeats == nil:
		s.read, s.isUncounted = now, seen.handled == nil && s.handled == nil
		return s
	case s.handled == nil:
		return scheduler{pulse: seen, firstRead: now, read: now}
	case *seen.handled != *s.handled:
		return scheduler{pulse: seen, firstRead: s.firstRead, read: now, hasMoved: true}
	case *seen.heartbeats > *s.heartbeats:
		// The caches can make the last heartbeat before a pause and the first one after it both look missed.
		havePaused := s.read.Sub(s.lastMissed) > standstill
		if !s.standsStill() && (havePaused || now.Sub(s.lastMissed) > 2*standstill) {
			s.firstMissed = now
		}
		s.lastMissed = now
	}
	s.pulse, s.read = seen, now
	return s
}

func (s scheduler) standsStill() bool { return s.lastMissed.Sub(s.firstMissed) >= standstill }

// keepsUp reports whether the two counters are so close that the scheduler cannot have stood still for long.
// If not, that says nothing: a busy scheduler skips heartbeats, and it is not told of an unhealthy node's.
func (s scheduler) keepsUp(nodes int) bool {
	const heartbeatsEach = 3
	return s.handled != nil && max(*s.heartbeats-*s.handled, *s.handled-*s.heartbeats) <= int64(heartbeatsEach*nodes)
}

// isSettled reports whether another reading would tell no more for now.
func (s scheduler) isSettled() bool {
	switch {
	case s.read.IsZero(), s.standsStill():
		return s.stacks != nil
	case !s.firstMissed.IsZero():
		return s.read.Sub(s.lastMissed) > standstill
	}
	return s.handled == nil || s.hasMoved || s.read.Sub(s.firstRead) > standstill
}

func (p *probes) pulse(active target) (seen pulse, err error) {
	for _, bean := range api.SchedulerBeans() {
		seen.handled, err = ask(p, question{active, apiJMX, bean}, func(rm api.ResourceManager, ctx context.Context) (*int64, error) { return rm.NodeUpdates(ctx, bean) })
		if seen.handled != nil || err != nil {
			break
		}
	}
	if seen.handled != nil {
		seen.heartbeats, err = ask(p, question{active, apiJMX, "Heartbeats"}, api.ResourceManager.Heartbeats)
	}
	return seen, err
}

func (p *probes) threads(active target) ([]api.Thread, error) {
	return ask(p, question{to: active, kind: apiStacks}, api.ResourceManager.Threads)
}

// pulseIsDue reads it at every second poll, or at each while it is in doubt.
func (s *state) pulseIsDue(now time.Time) bool {
	return s.active.isActive() && (!s.scheduler.isSettled() || now.Sub(s.scheduler.read) > s.options.Interval*3/2)
}

func (s *state) afterPulse(active target, r result[pulse]) (needsStacks bool) {
	if active != s.active {
		return false
	}
	s.scheduler = s.scheduler.next(r.asked, r.value)
	return s.scheduler.standsStill() && s.scheduler.stacks == nil
}

func (s *state) afterThreads(active target, r result[[]api.Thread]) {
	if active == s.active {
		s.scheduler.stacks = stacksOf(r.value, r.received)
		s.scheduler.stacks.err = r.err
	}
}

var (
	schedulerThread  = regexp.MustCompile(`^(SchedulerEventDispatcher:|ResourceManager )Event Processor`)
	dispatcherThread = regexp.MustCompile(`^(RM Event dispatcher|AsyncDispatcher event handler)`)
	// packagePrefix also takes the class loader or module, as in app// or java.base@17/.
	packagePrefix = regexp.MustCompile(`^(\S*/)?([a-z]\w*\.)+`)
	insideTheJDK  = regexp.MustCompile(`^(\S*/)?(java|jdk|sun)\.`)
)

func stacksOf(threads []api.Thread, now time.Time) *stacks {
	found := &stacks{}
	for _, kind := range []*regexp.Regexp{schedulerThread, dispatcherThread} {
		for _, thread := range threads {
			if !kind.MatchString(thread.Name) {
				continue
			}
			if !slices.ContainsFunc(thread.Frames, func(frame string) bool { return strings.Contains(frame, "BlockingQueue.take(") }) {
				return &stacks{busy: []condition.Quote{{Time: now, Text: topFrames(thread)}}}
			}
			found.areIdle = found.areIdle || kind == schedulerThread
		}
	}
	return found
}

// topFrames begins with the call into the JDK, as the frames inside it are the same for any lock.
func topFrames(thread api.Thread) string {
	const shown = 4
	own := slices.IndexFunc(thread.Frames, func(frame string) bool { return !insideTheJDK.MatchString(frame) })
	frames := slices.Clone(thread.Frames[max(0, own-1):])
	frames = frames[:min(len(frames), shown)]
	for i := range frames {
		frames[i] = packagePrefix.ReplaceAllString(frames[i], "")
	}
	return fmt.Sprintf("%.80s is %.20s at %.400s", thread.Name, thread.State, strings.Join(frames, ", from "))
}

func schedulerStuck(f Facts) *condition.Condition {
	s := f.scheduler
	// A stuck main dispatcher stalls the store as well. Whichever is seen first has the page.
	stallCameFirst := f.storeIsStalled() && f.Conditions.Named(SchedulerStuck) == nil
	if s.stacks == nil || s.stacks.areIdle || stallCameFirst {
		return nil
	}
	// The scheduler is not told of an unhealthy node's heartbeats.
	if counts := f.NodeCounts(); s.stacks.busy == nil && (counts[roster.Running] == 0 || counts[roster.Unhealthy] > 0) {
		return nil
	}
	return &condition.Condition{
		Blocks: true, Since: s.firstMissed, Quotes: s.stacks.busy, Summary: "the scheduler is stuck: heartbeats arrive, and none is handled",
		Cure: "save the active ResourceManager's /stacks page for a bug report, then restart it",
	}
}
