// Package clustertest gives tests a snapshot of a cluster in every kind of trouble.
package clustertest

import (
	"errors"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// Troubled has a stalled store, a dead standby, nodes in trouble, and markup in its outside text.
func Troubled() cluster.Snapshot {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	node := func(host, nodeManager string, state roster.State) roster.Node {
		return roster.Node{
			Host: host, NodeManager: nodeManager, ID: host + ":4" + nodeManager, State: state, Rack: "/r1", LastHealthUpdate: now.Add(-time.Minute),
			Size: api.Resources{MemoryBytes: 64 << 30, VCores: 16},
		}
	}
	nodes := []roster.Node{
		node("w1", "8042", roster.Running), node("w1", "8043", roster.Shutdown), node("w2", "8042", roster.Unhealthy),
		node("w3", "8042", roster.Missing), node("w4", "8042", roster.Decommissioned),
	}
	nodes[2].Report, nodes[2].ReportClass = "ERROR <script>alert(1)</script>\n\x1b[2J", verdict.ClassScript
	nodes[2].Partition = "gpu"
	everywhere := condition.Condition{Blocks: true, Summary: "work fails everywhere", Cure: "roll back"}
	s := cluster.Snapshot{
		AsksWorkers: true,
		Fillers:     map[string]string{"application_1_0002": `application_1_0002 is "<i>load" of user etl in queue root.batch`},
		Fleet: &fleet.View{
			Time: now, Listed: now, Workers: []fleet.Worker{slowWorker(now)}, Everywhere: condition.Holds(everywhere),
			Failing: []fleet.Application{{ID: "application_1_0009", User: "<u>cy", How: "died with exit code 1", Unit: "containers", Failed: 3, Total: 4, Reached: 1, FailsOn: 1, Hosts: []string{"w1"}}},
		},
		Time: now, ID: "prod", Name: "prod", Read: cluster.ReadTimes{Poll: now, Nodes: now.Add(-3 * time.Second), Waiting: now},
		Config: settings.Status{Err: &conf.Error{Source: conf.Source{File: "yarn-site.xml", Line: 7}, Cause: conf.Malformed, Err: errors.New("unexpected EOF")},
			Findings: []settings.Finding{{Kind: settings.ZnodeGuard, Key: "yarn.resourcemanager.zk-max-znode-size.bytes", Message: "too high"}}},
		Collectors: []probe.CollectorResult{{Name: "nodes", Duration: time.Second}},
		ResourceManagers: ha.ResourceManagers{
			{
				ID: "rm1", URL: "http://m1:8088", Up: new(true), JVM: api.JVM{HeapUsedBytes: new(1e9), HeapMaxBytes: new(4e9), GCSeconds: new(12.5), InfoPauses: new(2.0), WarnPauses: new(0.0)},
				Info: &api.ClusterInfo{HAState: "ACTIVE", Version: "3.4.2", StateStore: "ZKRMStateStore", Started: now.Add(-time.Hour), ZooKeeperConnected: new(true)},
			},
			{ID: "rm2", URL: "http://m2:8088", Up: new(false), Failures: []ha.Failure{{API: "info", Cause: "refused", Message: "connection refused"}}},
			{ID: "rm3", URL: "http://m3:8088", Failures: []ha.Failure{{API: "info", Cause: "unauthorized", Message: "401 Unauthorized"}}},
		},
		Failovers:       2,
		RecentFailovers: []ha.Failover{{Time: now.Add(-time.Hour), Count: 2, From: "rm2", To: "rm1", Cause: ha.Pause, Evidence: "the JVM of rm2 stood still for 14 s"}},
		Nodes:           nodes, LastNodes: nodes, ExpectedNodes: 4,
		Waiting: &work.Waiting{
			Applications: 4, Pending: api.Pending{Containers: 9, MemoryBytes: new(int64(18 << 30))},
			Evidence:     work.Evidence{HasSample: true, HasRejections: true, ByPartition: map[string]api.Pending{api.DefaultPartition: {Containers: 7, MemoryBytes: new(int64(14 << 30))}, "gpu": {Containers: 2, MemoryBytes: new(int64(4 << 30))}}},
			Waits:        []work.Wait{{Application: "application_1_0005", User: "ml", Queue: "root.ml", State: "ACCEPTED", Count: 2, Fault: condition.OfCluster, Why: "it asks for the label <gpu>, which no node has"}},
			Unregistered: []work.Accepted{{Application: "application_1_0006", User: "dan", State: "ACCEPTED", Host: "w1", Log: "http://w1:8042/node/containerlogs/c/dan"}},
			Oldest:       &work.Accepted{Application: "application_1_0005", User: "ml", State: "ACCEPTED", Seconds: new(754.0), Reason: "Skipping AM assignment as cluster resource is empty. AM Partition = <gpu>"},
		},
		Stalls: store.Stalls{Count: 1, Seconds: 42, Recent: []store.Stall{{Start: now.Add(-42 * time.Second), DurationSeconds: 42, ResourceManager: "rm1", Cause: stall.WriteSize}}},
		Store: store.Store{
			NewSaving: new(3), Commits: new(int64(120)), MaxBuffer: 1_000_000, ListingLimit: 4_000_000,
			Largest: &store.Sizes{Znode: store.Largest{Path: "/rmstore/ZKRMStateRoot/RMAppRoot/application_1_0002", Bytes: 250_000}, Listing: store.Largest{Path: "/rmstore/ZKRMStateRoot/RMAppRoot", Bytes: 34_000}},
			Missing: []store.MissingSignal{{Signal: "reconnects", Cause: "forbidden"}},
			Writes: &stall.Writes{Stalled: true, OldestPendingSeconds: 42, Cause: stall.WriteSize, Suspect: &stall.Suspect{
				Application: "application_1_0007", Attempt: "appattempt_1_0007_000001", User: `"<b>ann`, AMHost: "w1", AMContainer: "container_1_0007_01_000001",
				Confirmed: true, Reason: "its write is the oldest again after a failover",
			}, Evidence: "It holds a large buffer.", NextStep: "Kill its ApplicationMaster.", Stuck: []stall.Stuck{{Application: "application_1_0003", User: "<i>bob"}}, Unchecked: 12},
		},
		ZooKeeper: []store.Server{{Address: "z1:2181", Up: new(true)}, {Address: "z2:2181", Up: new(false), Error: "i/o timeout"}},
		Changes:   []journal.Change{{Time: now, Subject: "node w3:8042", State: "MISSING"}},
	}
	s.Judge(now)
	s.Holds = []condition.RelapseHold{{Condition: store.Stalled, Blocked: true}}
	return s
}

// slowWorker was found not ready twice in the last minutes, and is now only slow.
func slowWorker(now time.Time) fleet.Worker {
	w := fleet.Worker{
		Host: "w1", URL: "http://w1:10842/", State: roster.Running, Status: "healthy", Healthy: new(true), Ready: new(true), Proven: new(2), Filler: "application_1_0002",
	}
	holdsFor := func(letter rune, c condition.Condition) func(rune) condition.Answer {
		return func(fact rune) condition.Answer {
			if fact == letter {
				return condition.Holds(c)
			}
			return condition.Clear()
		}
	}
	table := condition.Table[rune]{
		{Name: "containers_fail_here", Episode: "containers", Check: holdsFor('f', condition.Condition{Blocks: true, Summary: "<b>containers fail"})},
		{Name: "slow", Check: holdsFor('s', condition.Condition{Summary: "its containers take far longer", Cure: "look at the host"})},
	}
	const minutes = "ff...ffffffs"
	for i, fact := range minutes {
		w.Tracker, _ = table.Track(w.Tracker, fact, condition.Observation{Time: now.Add(time.Duration(i+1-len(minutes)) * time.Minute)})
	}
	result := w.Tracker.Last()
	w.Findings, w.Episodes, w.Why, w.Conditions = result.Conditions, result.Episodes.Recent, result.Conditions[0].Summary, []condition.Name{"slow"}
	w.Lead = &digest.Condition{Condition: result.Conditions[0]}
	return w
}

// Locked has two standbys, of which one holds the election lock.
func Locked() cluster.Snapshot {
	standby := &api.ClusterInfo{HAState: "STANDBY"}
	s := cluster.Snapshot{ResourceManagers: ha.ResourceManagers{{ID: "rm1", Up: new(true), Info: standby}, {ID: "rm2", Up: new(true), Info: standby}}}
	for range 2 {
		s.Election = s.Election.Next(s.ResourceManagers, ha.ElectionReading{Lock: ha.ElectionLock{Holder: "rm2"}})
	}
	s.Judge(time.Unix(0, 0))
	return s
}
