package probe

import (
	"context"
	"sync"
	"time"
)

// Gate keeps at most one call in flight. A system call on a hung mount cannot be cancelled,
// so without a gate every scrape would strand another thread.
type Gate[T any] struct {
	mu      sync.Mutex
	current *Flight[T]
}

// Flight is one call, which any number of callers may wait for.
type Flight[T any] struct {
	started time.Time
	done    chan struct{}
	result  T
}

// Start begins the call, or joins the one that is still running.
func (g *Gate[T]) Start(call func() T) *Flight[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.current != nil && !g.current.landed() {
		return g.current
	}
	flight := &Flight[T]{started: time.Now(), done: make(chan struct{})}
	g.current = flight
	go func() {
		flight.result = call()
		close(flight.done)
	}()
	return flight
}

// Wait gives up when the context ends or the call is older than patience, so an overdue call costs no wait at all.
func (f *Flight[T]) Wait(ctx context.Context, patience time.Duration) (result T, answered bool) {
	if !f.landed() {
		overdue := time.NewTimer(patience - time.Since(f.started))
		defer overdue.Stop()
		select {
		case <-f.done:
		case <-overdue.C:
		case <-ctx.Done():
		}
	}
	if !f.landed() {
		return result, false
	}
	return f.result, true
}

func (f *Flight[T]) landed() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}
