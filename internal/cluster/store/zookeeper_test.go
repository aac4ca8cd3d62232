package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/zk"
)

func reading(server string, commits, reconnects int64) Reading {
	return Reading{Server: Server{Address: server, Up: new(true)}, Commits: Count{Value: commits}, Reconnects: Count{Value: reconnects}}
}

func failedReading(up *bool, cause string) Reading {
	return Reading{Server{Up: up}, Count{Missing: cause}, Count{Missing: cause}, Count{Missing: cause}}
}

func watchedZooKeeper() *zooKeeperHistory {
	return &zooKeeperHistory{settings: settings.StateStore{Address: zk.Address{Servers: []string{"127.0.0.1:1"}}, KeepsEpoch: true}, reconnects: map[string]int64{}}
}

func TestZooKeeperHealth(t *testing.T) {
	up, down := reading("a", 0, 0), failedReading(new(false), unreachable)
	for name, test := range map[string]struct {
		connected *bool
		rounds    [][]Reading
		want      bool
	}{
		"one of two answers":              {nil, [][]Reading{{down, up}}, true},
		"it refuses us":                   {nil, [][]Reading{{failedReading(new(true), "forbidden")}}, true},
		"the ResourceManager has lost it": {new(false), [][]Reading{{up}}, false},
		"it has stopped answering":        {new(true), [][]Reading{{up}, {down}}, false},
		"it was never open to this host":  {new(true), [][]Reading{{down}}, true},
		"we are out of descriptors":       {new(true), [][]Reading{{up}, {failedReading(nil, "exporter_error")}}, true},
		"nobody vouches for it":           {nil, [][]Reading{{down}}, false},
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
	z.interpret([]Reading{reading("a", 10, 500), reading("b", 9, 7)}, nil)
	e := z.interpret([]Reading{reading("a", 11, 0), reading("b", 13, 9), reading("c", 12, 90)}, nil) // a restarted, c is back
	if *e.committed != 3 || *e.reconnects != 2 {
		t.Errorf("%d commits and %d reconnections, want 3 and 2", *e.committed, *e.reconnects)
	}
	e = z.interpret([]Reading{failedReading(new(true), "forbidden")}, nil)
	want := []MissingSignal{{"commits", "forbidden"}, {"epoch", "forbidden"}, {"reconnects", "forbidden"}}
	if diff := cmp.Diff(want, e.missing); diff != "" || e.committed != nil || e.epoch != nil {
		t.Errorf("a closed ZooKeeper gives %+v\n%s", e, diff)
	}
}

func TestAZooKeeperThatNothingUsesIsNotReported(t *testing.T) {
	active := api.ClusterInfo{HAState: "ACTIVE", StateStore: "NullRMStateStore"}
	for want, infos := range [][]api.ClusterInfo{{active}, {active, {HAState: "STANDBY"}}} {
		if e := watchedZooKeeper().interpret([]Reading{failedReading(new(false), unreachable)}, infos); len(e.servers) != want {
			t.Errorf("with %d ResourceManagers, %d servers are reported", len(infos), len(e.servers))
		}
	}
}
