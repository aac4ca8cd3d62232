package collector

import (
	"slices"
	"testing"

	dto "github.com/prometheus/client_model/go"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/testenv"
)

func TestClusterOutput(t *testing.T) {
	troubled := exposition(t, NewCluster().Gather, clustertest.Troubled())
	testenv.Golden(t, "testdata/cluster.prom", troubled)
	night := exposition(t, NewCluster().Gather, badNight())
	requireAll(t, NewCluster().Metrics(), troubled, night, exposition(t, NewCluster().Gather, clustertest.Locked()))

	unknown := cluster.Snapshot{ResourceManagers: ha.ResourceManagers{{ID: "rm"}}, Store: store.Store{MaxBuffer: 1}}
	testenv.Golden(t, "testdata/cluster_unknown.prom", exposition(t, NewCluster().Gather, unknown))
}

func TestScrapesShareTheSeriesOfOneNodeList(t *testing.T) {
	collectors, snapshot := NewCluster(), clustertest.Troubled()
	nodeStates := func() *dto.MetricFamily {
		families, err := collectors.Gather(snapshot)
		if err != nil {
			t.Fatal(err)
		}
		return families[slices.IndexFunc(families, func(f *dto.MetricFamily) bool { return f.GetName() == "yarn_cluster_node_state" })]
	}
	first := nodeStates()
	if snapshot.Failovers++; nodeStates() != first {
		t.Error("the same list was gathered again")
	}
	snapshot.Nodes = slices.Clone(snapshot.Nodes[:2])
	if got := len(nodeStates().GetMetric()); got != 2 {
		t.Errorf("a new list of 2 nodes has %d series", got)
	}
}
