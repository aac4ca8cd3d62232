package probe

import (
	"context"
	"sync/atomic"
	"time"
)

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
