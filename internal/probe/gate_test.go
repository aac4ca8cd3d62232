package probe

import (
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
			if _, answered := gate.Start(call).Wait(t.Context(), time.Second); answered {
				t.Fatal("a hung call answered")
			}
		}
		if waited := time.Since(started); waited != time.Second {
			t.Errorf("200 callers waited %s of fake time; only the first should wait", waited)
		}
		close(thaw)
		synctest.Wait()
		if got, answered := gate.Start(call).Wait(t.Context(), time.Second); got != 2 || !answered {
			t.Errorf("after the thaw got call %d, %t; want the second call", got, answered)
		}
	})
}
