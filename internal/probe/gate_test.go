package probe

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAHungCallIsMadeOnceAndWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gate Gate[int]
		calls, thaw, started := 0, make(chan struct{}), time.Now()
		call := func() int { calls++; <-thaw; return calls }
		for range 200 {
			if got := gate.Start(time.Second, call).Wait(t.Context()); got.Value != nil || got.Current || !got.Slow {
				t.Fatalf("a hung call gave %+v", got)
			}
		}
		if waited := time.Since(started); waited != time.Second {
			t.Errorf("200 callers waited %s of fake time; only the first should wait", waited)
		}
		close(thaw)
		synctest.Wait()
		if got := gate.Start(time.Second, call).Wait(t.Context()); *got.Value != 2 || !got.Current || got.Slow {
			t.Errorf("after the thaw got %+v; want the second call", got)
		}
	})
}

func TestWhenAnEarlierResultStandsForThePresent(t *testing.T) {
	const timeout, ms = 2 * time.Second, time.Millisecond
	for name, test := range map[string]struct {
		earlier, gap, now, wait time.Duration
		value                   int
		current, slow           bool
	}{
		"in time":                        {ms, 0, ms, time.Second, 2, true, false},
		"always slower than the timeout": {3 * time.Second, 0, 3 * time.Second, time.Minute, 1, true, true},
		"always slower than the caller":  {1200 * ms, 0, 1200 * ms, 750 * ms, 1, true, false},
		"slow for the first time":        {ms, 0, 1200 * ms, 750 * ms, 1, false, false},
		"newly hung":                     {ms, 0, time.Hour, time.Minute, 1, false, true},
		"slow long ago":                  {1200 * ms, time.Hour, 1200 * ms, 750 * ms, 1, false, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var gate Gate[int]
			<-gate.Start(timeout, func() int { time.Sleep(test.earlier); return 1 }).Done
			time.Sleep(test.gap)
			ctx, cancel := context.WithTimeout(t.Context(), test.wait)
			defer cancel()
			call := gate.Start(timeout, func() int { time.Sleep(test.now); return 2 })
			if got := call.Wait(ctx); *got.Value != test.value || got.Current != test.current || got.Slow != test.slow {
				t.Errorf("%s: got %d, %+v", name, *got.Value, got)
			}
			if <-call.Done; *gate.Last().Value != 2 {
				t.Errorf("%s: the late result is lost", name)
			}
		})
	}
}

// A pause needs a real SIGSTOP, and is staged in e2e/faults.
func TestATimeoutWithoutAPauseIsExact(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		ctx, cancel := WithTimeout(t.Context(), 1100*time.Millisecond)
		defer cancel()
		if <-ctx.Done(); time.Since(started) != 1100*time.Millisecond || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("ended after %s of fake time with %v", time.Since(started), context.Cause(ctx))
		}
	})
}
