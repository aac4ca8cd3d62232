package probe

import (
	"context"
	"errors"
	"sync"
	"time"
)

// maxResultAge matches the time after which Prometheus treats a sample as stale.
const maxResultAge = 5 * time.Minute

// Gate keeps at most one call in flight. A system call on a hung mount cannot be cancelled,
// so without a gate every scrape would strand another thread.
type Gate[T any] struct {
	mu      sync.Mutex
	running *Call[T]
	last    Outcome[T]
}

// Call is one run of a probe. Any number of callers may wait for it, each for as long as it can.
type Call[T any] struct {
	// Done is closed when the call has returned.
	Done     chan struct{}
	started  time.Time
	timeout  context.Context
	previous Outcome[T]
	outcome  Outcome[T]
}

// Outcome is what a caller knows when it stops waiting.
type Outcome[T any] struct {
	// Value is from the latest call that has returned, and is nil if none has.
	Value *T
	Ended time.Time
	Took  time.Duration
	// Current is set if Value can be taken as the present state. Either it comes from the awaited call, or every call
	// takes longer than the caller can wait, and a late result is the best there will ever be.
	Current bool
	// Slow is set if the call, or the one that gave a Current value, ran past its timeout.
	Slow bool
}

// Start begins a call, or joins the one that is still running.
func (g *Gate[T]) Start(timeout time.Duration, probe func() T) *Call[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running != nil {
		return g.running
	}
	ctx, cancel := WithTimeout(context.Background(), timeout)
	call := &Call[T]{Done: make(chan struct{}), started: time.Now(), timeout: ctx, previous: g.last}
	g.running = call
	go func() {
		defer cancel()
		value := probe()
		call.outcome = Outcome[T]{Value: &value, Ended: time.Now(), Took: time.Since(call.started), Current: true, Slow: ctx.Err() != nil}
		g.mu.Lock()
		defer g.mu.Unlock()
		g.running, g.last = nil, call.outcome
		close(call.Done)
	}()
	return call
}

// Last is the outcome of the latest call that has returned.
func (g *Gate[T]) Last() Outcome[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.last
}

// Wait gives up when the context ends or the call's timeout has passed. So only the first scrape waits for a hung mount.
func (c *Call[T]) Wait(ctx context.Context) Outcome[T] {
	select {
	case <-c.timeout.Done(): // also when the call returns
	case <-ctx.Done():
	}
	select {
	case <-c.Done:
		return c.outcome
	default:
	}
	outcome, running := c.previous, time.Since(c.started)
	outcome.Current = running < 2*outcome.Took && c.started.Sub(outcome.Ended) < maxResultAge
	outcome.Slow = errors.Is(context.Cause(c.timeout), context.DeadlineExceeded) || outcome.Current && outcome.Slow
	if !outcome.Current {
		outcome.Took = running
	}
	return outcome
}
