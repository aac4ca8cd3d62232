package work

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/gc"
)

// standstill outlasts the cache of each of the two counters.
const standstill = gc.JMXCacheTime + 4*time.Second

// Heartbeats is two counters that rise together while the scheduler works. A nil one could not be read.
type Heartbeats struct{ Arrived, Handled *int64 }

// Scheduler follows the Heartbeats of one active ResourceManager. It is a value: Next returns another.
type Scheduler struct {
	Heartbeats
	// Read is when they were last asked for.
	Read, firstRead time.Time
	// IsUncounted is set if they have never been there to read.
	IsUncounted, hasMoved bool
	// firstMissed and lastMissed are when heartbeats were seen to have arrived, with none handled since.
	firstMissed, lastMissed time.Time
	// stacks is read once for each standstill.
	stacks *stacks
	// stacksErr is why that has failed.
	stacksErr error
	async     asyncThreads
}

// StacksErr says why the ResourceManager's threads could not be read, if they were needed.
func (s Scheduler) StacksErr() error { return cmp.Or(s.stacksErr, s.async.err) }

// stacks is what the threads that handle a heartbeat were doing.
type stacks struct {
	// areIdle means that the counters mislead, as when only unhealthy nodes still send heartbeats.
	areIdle bool
	busy    []condition.Quote
}

// Next takes in one reading.
func (s Scheduler) Next(now time.Time, seen Heartbeats) Scheduler {
	switch {
	case seen.Handled == nil || seen.Arrived == nil:
		s.Read, s.IsUncounted = now, seen.Handled == nil && s.Handled == nil
		return s
	case s.Handled == nil:
		return Scheduler{Heartbeats: seen, firstRead: now, Read: now, async: s.async}
	case *seen.Handled != *s.Handled:
		return Scheduler{Heartbeats: seen, firstRead: s.firstRead, Read: now, hasMoved: true, async: s.async}
	case *seen.Arrived > *s.Arrived:
		// The caches can make the last heartbeat before a pause and the first one after it both look missed.
		havePaused := s.Read.Sub(s.lastMissed) > standstill
		if !s.standsStill() && (havePaused || now.Sub(s.lastMissed) > 2*standstill) {
			s.firstMissed = now
		}
		s.lastMissed = now
	}
	s.Heartbeats, s.Read = seen, now
	return s
}

func (s Scheduler) standsStill() bool { return s.lastMissed.Sub(s.firstMissed) >= standstill }

// KeepsUp reports whether the two counters are so close that the scheduler cannot have stood still for long.
// If not, that says nothing: a busy scheduler skips heartbeats, and it is not told of an unhealthy node's.
func (s Scheduler) KeepsUp(nodes int) bool {
	const heartbeatsEach = 3
	return s.Handled != nil && max(*s.Arrived-*s.Handled, *s.Handled-*s.Arrived) <= int64(heartbeatsEach*nodes)
}

// IsSettled reports whether another reading would tell no more for now.
func (s Scheduler) IsSettled() bool {
	switch {
	case s.Read.IsZero(), s.standsStill():
		return s.stacks != nil
	case !s.firstMissed.IsZero():
		return s.Read.Sub(s.lastMissed) > standstill
	}
	return s.Handled == nil || s.hasMoved || s.Read.Sub(s.firstRead) > standstill
}

// NeedsStacks reports whether it stands still, and its threads have not been read since.
func (s Scheduler) NeedsStacks() bool { return s.standsStill() && s.stacks == nil }

// WithStacks takes the ResourceManager's threads, or why they could not be read.
func (s Scheduler) WithStacks(now time.Time, threads []api.Thread, err error) Scheduler {
	s.stacks, s.stacksErr = stacksOf(threads, now), err
	return s
}

var (
	schedulerThread = regexp.MustCompile(`^(SchedulerEventDispatcher:|ResourceManager )Event Processor$`)
	// asyncThread matches the threads that allocate containers apart from the heartbeats, as they do by default from 3.5.
	// It is for a thread's name or its frames, as the one that commits may have no name of its own.
	asyncThread = regexp.MustCompile(`AsyncCapacitySchedulerThread|ResourceCommitterService\b`)
	// takeFrame is in the stack of a thread that waits for its next event.
	takeFrame        = regexp.MustCompile(`Blocking(Queue|Deque)\.take\(`)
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
			if !slices.ContainsFunc(thread.Frames, takeFrame.MatchString) {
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

const stuckCure = "save the active ResourceManager's /stacks page for a bug report, then restart it"

func schedulerStuck(f Facts) condition.Answer {
	s := f.Scheduler
	if s.async.hung != nil && f.Waiting.isUnexplained() {
		return condition.Holds(condition.Condition{
			Blocks: true, Quotes: s.async.hung, Cause: "async", Cure: stuckCure, Summary: "the scheduler is stuck: work waits although there is room, and a thread that allocates containers hangs",
		})
	}
	// A stuck main dispatcher stalls the store as well. Whichever is seen first has the page.
	stallCameFirst := f.StoreIsStalled && f.Before.Named(SchedulerStuck) == nil
	if s.stacks == nil || s.stacks.areIdle || stallCameFirst {
		return condition.ClearUnless(condition.GapIf(s.Handled == nil && !f.NoneIsActive, "the scheduler's counters in /jmx cannot be read"))
	}
	// The scheduler is not told of an unhealthy node's heartbeats.
	if s.stacks.busy == nil && (f.Nodes[roster.Running] == 0 || f.Nodes[roster.Unhealthy] > 0) {
		return condition.ClearUnless(f.Nodes.Gap())
	}
	return condition.Holds(condition.Condition{
		Blocks: true, Since: s.firstMissed, Quotes: s.stacks.busy, Summary: "the scheduler is stuck: heartbeats arrive, and none is handled",
		Cure: stuckCure,
	})
}

func (f Facts) schedulerIsStuck() bool { return schedulerStuck(f).Condition != nil }
