package store

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
)

func TestStalls(t *testing.T) {
	a, b, stalled := stall.Term{ID: "a", Started: at(0)}, stall.Term{ID: "b", Started: at(1)}, &stall.Writes{Stalled: true, OldestPendingSeconds: 20}
	var s Stalls
	for i, step := range []struct {
		term   stall.Term
		writes *stall.Writes
	}{{a, stalled}, {a, nil}, {a, stalled}, {stall.Term{}, nil}, {b, stalled}, {b, &stall.Writes{}}} {
		s = s.next(at(100+10*float64(i)), step.term, step.writes)
	}
	if s.Count != 2 || s.Seconds != 40+20 || !s.Recent[1].End.Equal(at(120)) || s.Recent[0].End.IsZero() {
		t.Errorf("got %+v", s)
	}
}

func TestAStallThatWasThereAtTheStartMayBeOlder(t *testing.T) {
	term, stalled := stall.Term{ID: "a"}, &stall.Writes{Stalled: true}
	for first, want := range map[*stall.Writes]bool{nil: true, {}: true, {Settled: true}: false} {
		s := Stalls{}.next(at(0), term, first).next(at(30), term, stalled)
		if s.Recent[0].StartAtLeast != want {
			t.Errorf("after %+v: got %+v", first, s.Recent)
		}
	}
}

func TestTheListingLimitIsThatOfTheResourceManagersClient(t *testing.T) {
	for _, test := range []struct {
		version         string
		active, standby int64
		want            int64
	}{{"2.10.2", 0, 0, 4 << 20}, {"3.4.2", 0, 0, 1<<20 - 1}, {"3.4.2", 8 << 20, 0, 8 << 20}, {"3.4.2", 8 << 20, 2 << 20, 2 << 20}} {
		managers := ha.ResourceManagers{
			{Info: &api.ClusterInfo{HAState: "ACTIVE", Version: test.version}, Process: api.Process{ZooKeeperReplyLimit: test.active}},
			{Process: api.Process{ZooKeeperReplyLimit: test.standby}},
		}
		if got := ListingLimit(managers); got != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

func TestTheSuspectStaysUntilThereIsAnotherActive(t *testing.T) {
	w := Watcher{suspect: &stall.Suspect{Application: "application_1_0001"}}
	w.ObserveDaemons(nil, []api.ClusterInfo{{HAState: "STANDBY"}})
	w.Decide(at(3), stall.Term{}, false)
	if w.Store.Suspect() == nil {
		t.Error("it is gone with the active")
	}
	w.ObserveDaemons(nil, []api.ClusterInfo{{HAState: "ACTIVE"}})
	if w.Store.Suspect() != nil {
		t.Error("it outlasts the failover")
	}
}

func at(seconds float64) time.Time {
	return time.Unix(1_700_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
}
