package cluster

import (
	"os"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/zk"
)

func reading(server string, commits, reconnects int64) zk.Reading {
	return zk.Reading{Server: server, Commits: zk.Count{Value: commits}, Reconnects: zk.Count{Value: reconnects}}
}

func failedReading(err error) zk.Reading {
	return zk.Reading{Commits: zk.Count{Err: err}, Epoch: zk.Count{Err: err}, Reconnects: zk.Count{Err: err}}
}

func watchedZooKeeper() *zooKeeperHistory {
	return &zooKeeperHistory{settings: settings.StateStore{Address: zk.Address{Servers: []string{"127.0.0.1:1"}}, KeepsEpoch: true}, reconnects: map[string]int64{}}
}

func TestZooKeeperHealth(t *testing.T) {
	up, down := reading("a", 0, 0), failedReading(os.ErrDeadlineExceeded)
	for name, test := range map[string]struct {
		connected *bool
		rounds    [][]zk.Reading
		want      bool
	}{
		"one of two answers":              {nil, [][]zk.Reading{{down, up}}, true},
		"it refuses us":                   {nil, [][]zk.Reading{{failedReading(zk.ErrForbidden)}}, true},
		"the ResourceManager has lost it": {new(false), [][]zk.Reading{{up}}, false},
		"it has stopped answering":        {new(true), [][]zk.Reading{{up}, {down}}, false},
		"it was never open to this host":  {new(true), [][]zk.Reading{{down}}, true},
		"we are out of descriptors":       {new(true), [][]zk.Reading{{up}, {failedReading(syscall.EMFILE)}}, true},
		"nobody vouches for it":           {nil, [][]zk.Reading{{down}}, false},
	} {
		z := watchedZooKeeper()
		var e ensemble
		for _, readings := range test.rounds {
			e = z.interpret(readings, []api.ClusterInfo{{HAState: "ACTIVE", ZooKeeperConnected: test.connected}})
		}
		if e.healthy == nil || *e.healthy != test.want {
			t.Errorf("%s: healthy is not %t", name, test.want)
		}
	}
}

func TestEnsembleCounts(t *testing.T) {
	z := watchedZooKeeper()
	z.interpret([]zk.Reading{reading("a", 10, 500), reading("b", 9, 7)}, nil)
	e := z.interpret([]zk.Reading{reading("a", 11, 0), reading("b", 13, 9), reading("c", 12, 90)}, nil) // a restarted, c is back
	if *e.committed != 3 || *e.reconnects != 2 {
		t.Errorf("%d commits and %d reconnections, want 3 and 2", *e.committed, *e.reconnects)
	}
	e = z.interpret([]zk.Reading{failedReading(zk.ErrForbidden)}, nil)
	want := []MissingSignal{{"commits", "forbidden"}, {"epoch", "forbidden"}, {"reconnects", "forbidden"}}
	if diff := cmp.Diff(want, e.missing); diff != "" || e.committed != nil || e.epoch != nil {
		t.Errorf("a closed ZooKeeper gives %+v\n%s", e, diff)
	}
}

func TestAZooKeeperThatNothingUsesIsNotReported(t *testing.T) {
	active := api.ClusterInfo{HAState: "ACTIVE", StateStore: "NullRMStateStore"}
	for want, infos := range [][]api.ClusterInfo{{active}, {active, {HAState: "STANDBY"}}} {
		if e := watchedZooKeeper().interpret([]zk.Reading{failedReading(os.ErrDeadlineExceeded)}, infos); len(e.servers) != want {
			t.Errorf("with %d ResourceManagers, %d servers are reported", len(infos), len(e.servers))
		}
	}
}
