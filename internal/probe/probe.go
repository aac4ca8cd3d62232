// Package probe holds what all probes share: a gate for calls that can hang, a timeout that allows for our own pauses,
// and a test for errors that the exporter itself causes. Each package below it reads one external thing and returns plain values.
package probe

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"
	"time"
)

// CollectorResult is exported as one collector's success and duration.
type CollectorResult struct {
	Name     string
	Duration time.Duration
	Err      error
}

// OutOfResources reports whether a call failed because the exporter has no descriptor, memory or process left.
// Such an error says nothing about the thing that was probed, so the answer is unknown.
func OutOfResources(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno == syscall.EMFILE || errno == syscall.ENFILE || errno == syscall.ENOMEM || errno == syscall.ENOBUFS || errno == syscall.EAGAIN
}

const (
	timeoutStep = 250 * time.Millisecond
	// A timer that fires this much too late shows that the exporter was not running.
	pauseThreshold = 100 * time.Millisecond
)

// WithTimeout is like context.WithTimeout, but counts only the time in which the exporter runs.
// After SIGSTOP or a frozen VM a plain timeout would fire at once, and blame whatever we were waiting for.
// The context has no Deadline, and its Cause is context.DeadlineExceeded.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	var timer atomic.Pointer[time.Timer]
	var countDown func(left time.Duration)
	countDown = func(left time.Duration) {
		if left <= 0 || ctx.Err() != nil {
			cancel(context.DeadlineExceeded)
			return
		}
		step, started := min(left, timeoutStep), time.Now()
		timer.Store(time.AfterFunc(step, func() {
			if slept := time.Since(started); slept < step+pauseThreshold {
				left -= slept
			}
			countDown(left)
		}))
	}
	countDown(limit)
	return ctx, func() {
		cancel(context.Canceled)
		if running := timer.Load(); running != nil {
			running.Stop()
		}
	}
}
