package ha

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/testenv"
)

func TestFailoversBetweenPolls(t *testing.T) {
	var f Failovers
	for i, step := range []struct {
		active stall.Term
		epoch  *int64
		want   int64
	}{
		{stall.Term{ID: "a", Started: at(1)}, nil, 0},
		{stall.Term{ID: "a", Started: at(1)}, new(int64(57)), 0}, // an epoch that becomes readable is not a jump
		{stall.Term{ID: "a", Started: at(2)}, new(int64(59)), 2}, // a, b, a
		{stall.Term{}, new(int64(60)), 2},                        // the epoch rises before ACTIVE shows
		{stall.Term{ID: "b", Started: at(3)}, nil, 3},
		{stall.Term{ID: "b", Started: at(4)}, nil, 4}, // the same one wins
		{stall.Term{ID: "b", Started: at(4)}, new(int64(61)), 4},
		{stall.Term{ID: "a", Started: at(5)}, new(int64(0)), 5}, // a formatted store
		{stall.Term{}, new(int64(5)), 5},                        // takeovers fail
		{stall.Term{ID: "b", Started: at(6)}, new(int64(9)), 6},
	} {
		if f.Observe(at(float64(i)), step.active, step.epoch, 1); f.Total != step.want {
			t.Errorf("step %d: %d failovers, want %d", i, f.Total, step.want)
		}
	}
	want := []Failover{
		{Time: at(9), Count: 1, From: "a", To: "b"}, {Time: at(7), Count: 1, From: "b", To: "a"}, {Time: at(5), Count: 1, From: "b", To: "b"},
		{Time: at(4), Count: 1, From: "a", To: "b"}, {Time: at(2), Count: 2, From: "a", To: "a"},
	}
	if diff := cmp.Diff(want, f.recent, cmpopts.IgnoreFields(Failover{}, "Cause", "lastActive")); diff != "" {
		t.Error(diff)
	}
}

func TestFailoversAreExactWhileAllIsSeenAndNeverTooMany(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var f Failovers
		var truth int64
		sawAll := true
		f.Observe(at(0), stall.Term{ID: "a", Started: at(0)}, new(truth), 1)
		for range rapid.IntRange(1, 30).Draw(t, "polls") {
			truth += rapid.Int64Range(0, 2).Draw(t, "activations")
			var active stall.Term
			var epoch *int64
			if rapid.Bool().Draw(t, "active seen") {
				active = stall.Term{ID: "a", Started: at(float64(truth))}
			}
			if rapid.Bool().Draw(t, "epoch read") {
				epoch = new(truth)
			}
			before := f.Total
			sawAll = sawAll && epoch != nil && active != stall.Term{}
			if f.Observe(at(0), active, epoch, 1); f.Total < before || f.Total > truth || sawAll && f.Total != truth {
				t.Fatalf("counted %d of %d, after %d", f.Total, truth, before)
			}
		}
	})
}

func TestAFailoversCause(t *testing.T) {
	for name, test := range map[string]struct {
		before, after []trouble
		want          FailoverCause
	}{
		"nothing was seen":              {want: UnknownCause},
		"a kill":                        {before: []trouble{{Restart, "a", at(105), at(105), ""}}, want: Restart},
		"the standby was restarted":     {before: []trouble{{Restart, "b", at(105), at(105), ""}}, want: UnknownCause},
		"an outage that was over":       {before: []trouble{{ZooKeeperOutage, "", at(90), at(90), ""}}, want: UnknownCause},
		"a restart to end a stall":      {before: []trouble{{StalledStore, "a", at(100), at(100), ""}, {Restart, "a", at(105), at(105), ""}}, want: StalledStore},
		"an outage stalls the store":    {before: []trouble{{ZooKeeperOutage, "", at(105), at(105), ""}, {StalledStore, "a", at(105), at(105), ""}}, want: ZooKeeperOutage},
		"a pause is learnt afterwards":  {after: []trouble{{Pause, "a", at(90), at(130), ""}}, want: Pause},
		"a pause came after it":         {after: []trouble{{Pause, "a", at(120), at(130), ""}}, want: UnknownCause},
		"the loser is restarted, later": {after: []trouble{{Restart, "a", at(200), at(200), ""}}, want: UnknownCause},
	} {
		var f Failovers
		f.Observe(at(100), stall.Term{ID: "a", Started: at(0)}, nil, 1)
		for _, trouble := range test.before {
			f.note(trouble)
		}
		f.Observe(at(110), stall.Term{ID: "b", Started: at(108)}, nil, 1)
		for _, trouble := range test.after {
			f.note(trouble)
		}
		if got := f.recent[0].Cause; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func at(seconds float64) time.Time {
	return time.Unix(1_700_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
}

func TestAFailoverFromBeforeTheStart(t *testing.T) {
	for name, test := range map[string]struct {
		managers int
		epoch    *int64
		want     int
	}{"another has been active": {2, new(int64(1)), 1}, "the first ever": {2, new(int64(0)), 0}, "no epoch": {2, nil, 0}, "no HA": {1, new(int64(9)), 0}} {
		var f Failovers
		f.Observe(at(6000), stall.Term{ID: "a", Started: at(1)}, test.epoch, test.managers)
		if got := f.Recent(); f.Total != 0 || len(got) != test.want || len(got) > 0 && (got[0].From != "" || got[0].To != "a") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
