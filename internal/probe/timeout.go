package probe

import (
	"context"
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
	go func() {
		for limit > 0 {
			step, started := min(limit, timeoutStep), time.Now()
			select {
			case <-ctx.Done():
				return
			case <-time.After(step):
			}
			if slept := time.Since(started); slept < step+pauseThreshold {
				limit -= slept
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return ctx, func() { cancel(context.Canceled) }
}
