package work

import (
	"errors"
	"slices"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster/wait"
)

func TestAFailedThreadDumpIsShownAndTriedAgain(t *testing.T) {
	waiting := &Waiting{Waits: []Wait{{reason: wait.Reason{Kind: wait.Unexplained}}}}
	began := time.Unix(1_800_000_000, 0)
	// secondsOfDumps plays half an hour in which heartbeats are handled, and each dump ends so.
	secondsOfDumps := func(err error) (s Scheduler, seconds []int64) {
		for second := range int64(1800) {
			now := began.Add(time.Duration(second) * time.Second)
			s = s.Next(now, Heartbeats{Arrived: new(second), Handled: new(second)}).AfterWaiting(waiting)
			if s.NeedsAsyncStacks(waiting, now) {
				s, seconds = s.WithAsyncStacks(now, nil, nil, err), append(seconds, second)
			}
		}
		return s, seconds
	}
	if s, seconds := secondsOfDumps(nil); !slices.Equal(seconds, []int64{0, 901}) || s.StacksErr() != nil {
		t.Errorf("idle threads were read at %v, with %v", seconds, s.StacksErr())
	}
	timeout := errors.New("timeout")
	s, seconds := secondsOfDumps(timeout)
	if !slices.Equal(seconds, []int64{0, 31, 92, 213, 454, 935}) || !errors.Is(s.StacksErr(), timeout) {
		t.Errorf("failing reads were tried at %v, with %v", seconds, s.StacksErr())
	}
	if err := s.AfterWaiting(&Waiting{}).StacksErr(); err != nil {
		t.Errorf("once no work waits, it still has %v", err)
	}
}
