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
