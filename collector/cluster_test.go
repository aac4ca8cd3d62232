package collector

import (
	"testing"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/testenv"
)

func TestClusterOutput(t *testing.T) {
	troubled := exposition(t, Cluster().Gather(clustertest.Troubled()))
	testenv.Golden(t, "testdata/cluster.prom", troubled)
	requireAll(t, Cluster().Metrics(), troubled)

	unknown := cluster.Snapshot{ResourceManagers: []cluster.ResourceManager{{ID: "rm"}}, Store: cluster.StateStore{MaxBuffer: 1}}
	testenv.Golden(t, "testdata/cluster_unknown.prom", exposition(t, Cluster().Gather(unknown)))
}

func TestScrapesThatArriveTogetherShareTheirSeries(t *testing.T) {
	gather, snapshot := SharedCluster(), clustertest.Troubled()
	first := gather(snapshot)[0]
	for _, shared := range []bool{true, false} {
		if snapshot.Time = snapshot.Time.Add(SharedFor); (gather(snapshot)[0] == first) != shared {
			t.Errorf("shared is not %t", shared)
		}
	}
}
