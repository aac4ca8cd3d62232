package work

import (
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/wait"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
)

// A scheduler that allocates in asynchronous threads goes on handling heartbeats while those hang. The only sign is work that waits for no reason.

// asyncThreads is what the last look at them has found.
type asyncThreads struct {
	read time.Time
	// hung is one that was found to hang.
	hung []condition.Quote
	// err is why they could not be read, and failures counts such tries in a row.
	err      error
	failures int
}

// pause is long, as the ResourceManager writes each dump to its log.
// A read that has failed must not hide a hang for so long, so it is tried again soon, and then less and less often.
func (a asyncThreads) pause() time.Duration {
	if a.failures == 0 {
		return longWait
	}
	return min(longWait, shortWait/2<<min(a.failures-1, 5))
}

// isUnexplained may be called on nil.
func (w *Waiting) isUnexplained() bool {
	return w != nil && slices.ContainsFunc(w.Waits, func(one Wait) bool { return one.reason.Kind == wait.Unexplained })
}

// NeedsAsyncStacks reports whether it is time to look at those threads.
func (s Scheduler) NeedsAsyncStacks(w *Waiting, now time.Time) bool {
	isDue := s.async.read.IsZero() || s.async.hung == nil && now.Sub(s.async.read) > s.async.pause()
	return w.isUnexplained() && !s.standsStill() && isDue
}

// AfterWaiting forgets a hang, or a failed read, once no work waits without a reason.
func (s Scheduler) AfterWaiting(w *Waiting) Scheduler {
	if w == nil || w.isUnexplained() {
		return s
	}
	if s.async.hung != nil {
		s.async = asyncThreads{}
	}
	s.async.err = nil
	return s
}

// BusyAsyncThreads has those that neither sleep nor wait for their next event.
func BusyAsyncThreads(threads []api.Thread) []api.Thread {
	return slices.DeleteFunc(slices.Clone(threads), func(thread api.Thread) bool {
		isIdle := slices.ContainsFunc(thread.Frames, func(frame string) bool {
			return takeFrame.MatchString(frame) || strings.Contains(frame, "Thread.sleep")
		})
		return isIdle || !asyncThread.MatchString(thread.Name) && !slices.ContainsFunc(thread.Frames, asyncThread.MatchString)
	})
}

// WithAsyncStacks takes the busy threads of two dumps that are a moment apart. One hangs if it is at the same place in both.
func (s Scheduler) WithAsyncStacks(now time.Time, first, second []api.Thread, err error) Scheduler {
	if err != nil {
		s.async = asyncThreads{read: now, err: err, failures: s.async.failures + 1}
		return s
	}
	s.async = asyncThreads{read: now}
	for _, thread := range first {
		if slices.ContainsFunc(second, func(later api.Thread) bool {
			return later.Name == thread.Name && slices.Equal(later.Frames, thread.Frames)
		}) {
			s.async.hung = []condition.Quote{{Time: now, Text: topFrames(thread)}}
		}
	}
	return s
}
