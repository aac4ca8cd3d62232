package compare

import (
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

func stopped(w *Worker) {
	w.Own, w.IsAway, w.Dials = condition.List{{Name: "nodemanager_down", Blocks: true}}, true, nil
}

func started(w *Worker) {
	*w = Worker{Host: w.Host, Tracker: w.Tracker, Answered: epoch(), Details: &digest.Details{}, Dials: []Dial{{Service: "NodeManager"}}}
}

func TestAFindingOutlivesTheStop(t *testing.T) {
	switchedOff := func(w *Worker) {
		w.Own, w.Details, w.IsAway, w.Dials = nil, nil, false, []Dial{{Service: "NodeManager", Fault: Silent}}
	}
	for name, test := range map[string]struct {
		finding    condition.Name
		work, says string
		steps      []func(*Worker)
	}{
		"stopped":               {FailHere, "xxxx", "it was a black hole until it stopped: 12 of 12", []func(*Worker){stopped, stopped}},
		"and then switched off": {FailHere, "xxxx", "it was a black hole until it stopped: 12 of 12", []func(*Worker){stopped, switchedOff, switchedOff}},
		"with its exporter":     {FailHere, "xxxx", "it was a black hole until it stopped: 12 of 12", []func(*Worker){func(w *Worker) { stopped(w); w.Own, w.Details = nil, nil }}},
		"a slow one":            {"slow", "ssss", "it was slow until it stopped: the containers of 3", []func(*Worker){stopped}},
	} {
		c := newCluster(3).run("ann bob cy", test.work, "....", "....")
		first := c.nextRound(0).Conditions.Named(test.finding)
		for hours, step := range test.steps {
			outcome := c.each(step, 0).nextRound(time.Duration(hours+1) * 60)
			kept := outcome.Conditions.Named(test.finding)
			if kept == nil || !isKept(*kept, *first, test.says) {
				t.Fatalf("%s, step %d: got %+v", name, hours+1, kept)
			}
		}
		if back := c.each(started, 0).nextRound(600); back.Conditions.Named(test.finding) != nil || back.Episodes.IsOpen() {
			t.Errorf("%s: after its start it has %+v", name, back.Result)
		}
	}
}

func isKept(kept, first condition.Condition, says string) bool {
	warns := !kept.Blocks && kept.IsSeen() && strings.HasPrefix(kept.FirstStep(), "do not start it unrepaired")
	return warns && strings.HasPrefix(kept.Summary, says) && kept.Since.Equal(first.Since)
}

func TestAFindingOutlivesItsEvidenceWhileTheWorkerDrains(t *testing.T) {
	c := newCluster(3).run("ann bob cy", "xxxx", "....", "....")
	c.nextRound(0)
	c.each(func(w *Worker) { w.IsDraining = true }, 0).wait(time.Hour)
	if kept := c.nextRound(0).Conditions.Named(FailHere); kept == nil || kept.Blocks {
		t.Errorf("got %+v", kept)
	}
}

func TestAWorkerThatWasMendedBeforeItsStopKeepsNothing(t *testing.T) {
	c := newCluster(3).run("ann bob cy", "xxxx", "....", "....")
	c.nextRound(0)
	c.run("ann bob cy", "....", "....", "....").nextRound(0)
	if outcome := c.each(stopped, 0).nextRound(1); outcome.Conditions != nil {
		t.Errorf("got %+v", outcome.Conditions)
	}
}

func TestAWorkerThatIsBackWithoutItsExporterIsNotAccusedForEver(t *testing.T) {
	c := newCluster(3).run("ann bob cy", "xxxx", "....", "....")
	c.nextRound(0)
	c.each(stopped, 0).nextRound(1)
	c.each(func(w *Worker) { started(w); w.Details = nil }, 0).nextRound(2)
	if outcome := c.nextRound(20); outcome.Conditions != nil {
		t.Errorf("got %+v", outcome.Conditions)
	}
}
