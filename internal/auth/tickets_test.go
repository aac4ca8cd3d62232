package auth

import (
	"os"
	"testing"
	"time"
)

func TestBackOffDoublesAndIsSpread(t *testing.T) {
	var failure backOff
	check := func(ceiling time.Duration) time.Duration {
		before := time.Now()
		failure = failure.after(os.ErrClosed, fingerprint{})
		if failure.until.Before(before.Add(ceiling/2)) || time.Until(failure.until) > ceiling {
			t.Errorf("waits %v, want between half of %v and all of it", failure.until.Sub(before), ceiling)
		}
		return failure.until.Sub(before).Round(time.Second)
	}
	for _, seconds := range []time.Duration{10, 20, 40, 80, 160, 320} {
		check(seconds * time.Second)
	}
	waits := map[time.Duration]bool{}
	for range 50 {
		waits[check(10*time.Minute)] = true
	}
	if len(waits) < 10 {
		t.Errorf("50 waits had only %d lengths", len(waits))
	}
	if !failure.applies(fingerprint{}) || failure.applies(fingerprint{1}) {
		t.Error("a failure must stand for the same keytab, and only for that")
	}
}

func TestAWrongKeyIsTriedTwiceInTwoHours(t *testing.T) {
	first := backOff{}.afterWrongKey(os.ErrPermission, fingerprint{1})
	second := first.afterWrongKey(os.ErrPermission, fingerprint{1})
	replaced := second.afterWrongKey(os.ErrPermission, fingerprint{2})
	if time.Until(first.until) < 119*time.Second || time.Until(second.until) < 119*time.Minute || time.Until(replaced.until) > 4*time.Minute {
		t.Errorf("waits until %v, then %v, and with another key %v", first.until, second.until, replaced.until)
	}
}
