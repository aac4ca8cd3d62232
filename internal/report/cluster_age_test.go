package report

import (
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/probe"
)

func isGreen(t *testing.T, view Cluster) bool {
	page := written(t, view.WritePage)
	return strings.Contains(page, `good"`) || strings.Contains(page, `healthy"`)
}

func freshCluster(t *testing.T) cluster.Snapshot {
	s := afterRound(t, nil, stagedWorker{state: roster.Running})
	s.Read, s.LastNodes = cluster.ReadTimes{Poll: s.Time, Nodes: s.Time, Waiting: s.Time}, s.Nodes
	s.Fleet.Time, s.Fleet.Listed = s.Time, s.Time
	return s
}

func TestOldAnswersAreTheLastKnown(t *testing.T) {
	s := freshCluster(t)
	s.Time = s.Time.Add(12 * time.Second)
	view := OfCluster(s)
	expectOnBoth(t, view, "healthy", "!last known")
	if !isGreen(t, view.WithSearch(loopback(0))) || !strings.Contains(written(t, view.WritePage), "as of 12s ago") {
		t.Errorf("fresh answers are not shown as such:\n%s", written(t, view.WritePage))
	}

	s.Time = s.Time.Add(43 * time.Second)
	s.Read = cluster.ReadTimes{Poll: s.Time, Nodes: s.Time, Waiting: s.Time}
	expectOnBoth(t, OfCluster(s), "healthy", "The workers' answers are the last known", "55s ago", "Workers", "last known, 55s ago")
	if isGreen(t, OfCluster(s).WithSearch(loopback(0))) {
		t.Error("an old answer is green")
	}

	s.Time = s.Time.Add(time.Minute)
	expectOnBoth(t, OfCluster(s), "This is the last known state", "Nodes", "last known, 1m0s ago", "Capacity", "last known, 1m0s ago")
	if isGreen(t, OfCluster(s)) {
		t.Error("an old poll is green")
	}
}

func TestWithNoResourceManager(t *testing.T) {
	s := freshCluster(t)
	s.Time = s.Time.Add(10 * time.Second)
	s.Name, s.Read.Poll, s.Nodes, s.Waiting = "m1, m2", s.Time, nil, nil
	s.ResourceManagers = ha.ResourceManagers{{ID: "rm1", Up: new(false)}, {ID: "rm2", Up: new(false)}}
	s.Collectors = []probe.CollectorResult{{Name: "nodes", Err: cluster.ErrNoActive}, {Name: "state_store", Err: cluster.ErrNoActive}}
	s.Judge(s.Time)
	view := OfCluster(s)
	const old = "last known, 10s ago"
	expectOnBoth(t, view, "Cluster m1, m2: not ready", "no ResourceManager answers", "Nodes", old, "Capacity", old, "Usable: 1 node", "!is down", "!Also wrong")
	for _, whole := range []string{written(t, view.WriteText), written(t, view.WritePage)} {
		if count := strings.Count(strings.ToLower(whole), "no resourcemanager"); count != 1 {
			t.Errorf("it is said %d times:\n%s", count, whole)
		}
	}
	if page := written(t, view.WithSearch(loopback(0)).WritePage); !strings.Contains(page, "list ("+old+")") {
		t.Errorf("a worker's state passes for the present:\n%s", page)
	}
	if view.Nodes != nil || view.Capacity != nil || len(view.Errors) != 2 {
		t.Errorf("a script must not take the last list for the present one: %+v", view)
	}

	s.ResourceManagers[1] = soundCluster().ResourceManagers[0]
	s.ResourceManagers[1].Info.HAState = "STANDBY"
	s.Judge(s.Time)
	expectOnBoth(t, OfCluster(s), "no ResourceManager is active", "ResourceManager rm1 is down")
}
