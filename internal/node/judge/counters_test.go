package judge

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/gc"
)

func TestCountersOverTime(t *testing.T) {
	var c counters
	now := time.Unix(1e9, 0)
	for _, step := range []struct {
		name                     string
		counts                   api.ContainerCounts
		requests                 int
		failed, inARow, refusals int
	}{
		{"recovered containers", api.ContainerCounts{Launched: 5}, 0, 0, 0, 0},
		{"the cache of launches lags", api.ContainerCounts{Launched: 5}, 10, 0, 0, 0},
		{"and catches up", api.ContainerCounts{Launched: 15, Failed: 4}, 10, 4, 0, 0},
		{"refusals count a scrape late", api.ContainerCounts{Launched: 15, Failed: 4}, 13, 4, 0, 0},
		{"now", api.ContainerCounts{Launched: 15, Failed: 4}, 13, 4, 3, 3},
		{"localization fails", api.ContainerCounts{Launched: 18, Failed: 7}, 16, 7, 0, 3},
		{"one is stopped by its job", api.ContainerCounts{Launched: 19, Failed: 7, Killed: 1}, 17, 0, 0, 3},
		{"a restart into a black hole", api.ContainerCounts{Launched: 18, Completed: 1, Failed: 17}, 18, 17, 0, 0},
		{"a restart with old refusals", api.ContainerCounts{Launched: 9, Completed: 4, Failed: 5}, 13, 0, 0, 4},
		{"a restart with nothing but refusals", api.ContainerCounts{}, 4, 0, 4, 4},
	} {
		now = now.Add(15 * time.Second)
		c = c.next(now, step.counts, &step.requests)
		if failed, inARow := c.failures.InARow, c.refusedInARow(); failed != step.failed || inARow != step.inARow || c.refused != step.refusals {
			t.Errorf("%s: got %d, %d and %d", step.name, failed, inARow, c.refused)
		}
	}
}

func TestTheGCWindowForgetsOldPauses(t *testing.T) {
	var c counters
	started := time.Unix(1e9, 0)
	for seconds, want := range map[int]float64{0: 50, 15: 50, 30: 0, 90: 0} {
		c = counters{}
		for i := 0; i <= seconds; i += 15 {
			c = c.nextGC(gc.Sample{Time: started.Add(time.Duration(60+i) * time.Second), Seconds: 50}, started)
		}
		if got := c.gc[len(c.gc)-1].Seconds - c.gc[0].Seconds; got != want {
			t.Errorf("after %d s: %v of GC, want %v", seconds, got, want)
		}
	}
}

func TestARestartForgetsTheCounters(t *testing.T) {
	w := newWorker()
	w.StartRequests = new(5)
	w.observe()
	w.start().StartRequests = new(0)
	if refused := w.observe().NodeManager.RefusedStarts; *refused != 0 {
		t.Errorf("%d starts were refused", *refused)
	}
}

func TestABusyRestartIsNoRowOfRefusals(t *testing.T) {
	for launched, want := range map[int]int{9: 0, 0: 9} {
		w := newWorker()
		w.observe()
		w.start().log.Register()
		w.StartRequests = new(9)
		if s := w.wait(15 * time.Second).observe(); *s.NodeManager.RefusedStarts != 0 {
			t.Errorf("the cached count of launches gave %s", answers(s))
		}
		w.counts.Launched = launched
		if got := *w.wait(15 * time.Second).observe().NodeManager.RefusedStarts; got != want {
			t.Errorf("%d of 9 were launched, and %d count as refused", launched, got)
		}
	}
}
