package collector

import (
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/incident"
	"yarn_health_exporter/internal/testenv"
)

// costlyIncidents are those of a node that has failed work for two minutes, and whose disks have just filled.
func costlyIncidents() incident.List {
	now := time.Date(2026, 3, 1, 12, 1, 0, 0, time.UTC)
	return incident.List{}.Next(incident.Observation{
		Time: now, Killed: 4, Wait: func(condition.Condition) time.Duration { return 0 },
		Result: condition.Result{Episodes: condition.Episodes{Recent: []condition.Episode{{Start: now}}}, Conditions: condition.List{
			{Episode: "containers", Blocks: true, Since: now.Add(-time.Minute), Summary: "work fails here", Quotes: []condition.Quote{{Text: "no libgomp"}}},
			{Episode: "disks", Unhealthy: true, Since: now, Summary: "the disks are full"},
		}},
		Failures: []incident.Failures{
			{Minute: now.Unix() - 120, FirstAge: 120, LastAge: 70, Containers: 3},
			{Minute: now.Unix() - 60, FirstAge: 60, LastAge: 10, Containers: 2, Tasks: 9},
		},
	})
}

func badNight() cluster.Snapshot {
	s := clustertest.Troubled()
	s.Fleet.Workers[0].Incidents = costlyIncidents()
	s.Waiting.AddFailures(&work.Waiting{}, []api.App{
		{ID: "application_1_0007", User: "ann", State: api.Failed},
		{ID: "application_1_0008", User: "bob", State: api.Finished, FinalStatus: api.Failed},
		{ID: "refused", User: "eve", State: api.Failed},
	})
	return s
}

func TestIncidentOutput(t *testing.T) {
	var series strings.Builder
	for line := range strings.Lines(exposition(t, NewCluster().Gather, badNight())) {
		if strings.HasPrefix(line, "yarn_incident_") || strings.HasPrefix(line, "yarn_cluster_failed_application_info") {
			series.WriteString(line)
		}
	}
	testenv.Golden(t, "testdata/incidents.prom", series.String())
}
