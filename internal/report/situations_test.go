package report

import (
	"io"
	"strings"
	"testing"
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
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
)

const (
	fullReport   = "1/1 local-dirs usable space is below configured utilization percentage/no more usable space [ /d/local : used space above threshold of 90.0% ] ; "
	scriptReport = "ERROR no link"
)

func TestWhatAWorkerSaysFirst(t *testing.T) {
	measure := func(w *worker) *worker {
		w.Disks.Usage = []diskuse.Usage{{MountPoint: "/d", Time: w.Time, UsedBytes: 95 << 30, Kinds: []diskuse.KindShare{{Kind: disk.NotYARNs, Bytes: 95 << 30}}}}
		return w
	}
	for name, situation := range map[string]struct {
		stage func(*worker)
		shown []string
	}{
		"nothing is wrong": {
			func(*worker) {},
			[]string{"healthy", "can take work", "!YARN's rule", "!unlike", "!clean stop", "!Tez", "!cure"},
		},
		"every container fails, and a disk was full 23 minutes ago": {
			func(w *worker) { measure(w.fill(95)).wait(23 * time.Minute).fill(50).reports("").failContainers() },
			[]string{"but 12 of 12 containers", "containers_failing", "cure", "12 ended: 12 failed", "directory is usable", "It is up", "95.0 GiB used"},
		},
		"a disk is full, and containers failed 23 minutes ago": {
			func(w *worker) { measure(w.failContainers().wait(23 * time.Minute).fill(95).reports(fullReport)) },
			[]string{"unhealthy", "disk /d is full", "95 GiB is not YARN's", "free 5.00 GiB on /d", "What fills /d", "directories are usable", "12 failed", "!check --usage", "!YARN's rule"},
		},
		"the cure of what decides comes before a warning": {
			func(w *worker) { w.failContainers().runScript(script.ErrorLine).reports(scriptReport) },
			[]string{"a health script fails", "/health.sh", "containers_failing", "directory is usable", "!YARN's rule", "!take work"},
		},
		"YARN's verdict differs": {
			func(w *worker) { w.breakShuffle() },
			[]string{"not ready", "By YARN's rule the node is healthy", "shuffle_down", "mapreduce_shuffle is down", "!Tez"},
		},
		"Tez is there": {
			func(w *worker) { w.breakShuffle().Config.Settings.Tez.Configured = true },
			[]string{"Tez's fetches fail after 2m0s"},
		},
		"in maintenance": {
			func(w *worker) { w.Maintenance.Value = new(w.Time) },
			[]string{"In maintenance", "A clean stop makes the node SHUTDOWN"},
		},
		"YARN has not noticed a full disk": {
			func(w *worker) { w.wait(30 * time.Second).fill(95) },
			[]string{"unhealthy", "reports the node healthy", "not noticed yet, and checks again within about 1m30s, by 12:02:00 UTC", "cure", "!mended"},
		},
		"YARN has not noticed a failing script": {
			func(w *worker) { w.wait(time.Minute).runScript(script.ErrorLine) },
			[]string{"not noticed yet, and checks again within about 9m0s"},
		},
		"the disk is mended": {
			func(w *worker) { w.fill(95).reports(fullReport).wait(50 * time.Second).fill(50) },
			[]string{"not ready", judge.MendedText, "within about 1m10s, by 12:02:00 UTC", "wait for the NodeManager", "Its report", "!fix what", "!unlike", "!YARN's rule"},
		},
		"the check is late": {
			func(w *worker) { w.fill(95).reports(fullReport).wait(125 * time.Second).fill(50) },
			[]string{judge.MendedText, "any moment now"},
		},
		"the script is mended, and the NodeManager has only checked its disks since": {
			func(w *worker) {
				w.runScript(script.ErrorLine).reports(scriptReport).wait(time.Minute).runScript(script.OK).wait(3 * time.Minute).reports(scriptReport)
			},
			[]string{judge.MendedText, "within about 7m0s, by 12:11:00 UTC"},
		},
		"one fault is mended and another is not": {
			func(w *worker) { w.fill(95).reports(fullReport).wait(time.Second).fill(50).breakShuffle() },
			[]string{"not ready", "shuffle does not answer", "shuffle_down", judge.MendedText},
		},
		"the NodeManager is the first to see a script fail": {
			func(w *worker) { w.wait(time.Minute).reports(scriptReport) },
			[]string{"not ready", scriptReport, "since the exporter last did", "!mended"},
		},
		"the NodeManager has checked again, and still differs": {
			func(w *worker) { w.reports(fullReport).wait(3 * time.Minute).reports(fullReport) },
			[]string{"reports the node unhealthy", "the cause is not known", "!mended"},
		},
		"the NodeManager goes by other settings": {
			func(w *worker) { w.reports(fullReport).Config.Drift = []string{settings.KeyMaxUtilization} },
			[]string{"reports the node unhealthy", "has been edited", "!mended"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorker(t)
			situation.stage(w)
			s := w.observe()
			view := OfNode(s)
			expectShown(t, written(t, view.WriteText), written(t, view.WritePage), situation.shown...)
			sent := written(t, func(out io.Writer) error { return WriteDigest(out, s) })
			tellsOfMaintenance := strings.Contains(sent, "maintenance_since")
			if strings.Contains(sent, judge.MendedText) != view.NodeManager.Mended || tellsOfMaintenance == view.Maintenance.IsZero() {
				t.Errorf("the cluster is told otherwise: %s", sent)
			}
		})
	}
}

// soundCluster has one ResourceManager without a store, and one worker.
func soundCluster() cluster.Snapshot {
	return cluster.Snapshot{
		ResourceManagers: ha.ResourceManagers{{ID: "rm", Up: new(true), Info: &api.ClusterInfo{HAState: "ACTIVE", StateStore: "NullRMStateStore"}}},
		Nodes:            []roster.Node{{Host: "w1", ID: "w1:8041", State: roster.Running}},
		Waiting:          &work.Waiting{Evidence: work.Evidence{HasSample: true, HasRejections: true}},
		Store:            store.Store{NewSaving: new(0), Writes: &stall.Writes{Unchecked: 3}, Missing: []store.MissingSignal{{Signal: "commits", Cause: "other_store"}}},
	}
}

func TestWhatAClusterSaysFirst(t *testing.T) {
	// listUnhealthy gives the ResourceManager's report, and the worker's answer at a time when it was listed in that state.
	listUnhealthy := func(s *cluster.Snapshot, then roster.State, healthy *bool) {
		s.Nodes[0].State, s.Nodes[0].Report = roster.Unhealthy, scriptReport
		status := condition.StatusOf(healthy)
		s.Fleet = &fleet.View{Workers: []fleet.Worker{{Host: "w1", State: then, Status: status.Words(), Judged: status, Healthy: healthy, Ready: healthy}}}
		if healthy == nil {
			s.Fleet.Workers[0].Explain("its exporter gives no answer")
		}
	}
	for name, situation := range map[string]struct {
		stage func(*cluster.Snapshot)
		shown []string
	}{
		"no store": {
			func(*cluster.Snapshot) {},
			[]string{"healthy", "Nothing is pending", "!store", "!ZooKeeper", "!write", "!signals", "!gets through"},
		},
		"no store, but an election": {
			func(s *cluster.Snapshot) {
				s.ZooKeeper = []store.Server{{Address: "z1:2181", Up: new(true)}}
			},
			[]string{"ZooKeeper", "z1:2181: up", "!store"},
		},
		"a quiet store that is not in ZooKeeper": {
			func(s *cluster.Snapshot) { s.ResourceManagers[0].Info.StateStore = "LeveldbRMStateStore" },
			[]string{"State store", "No write is seen waiting", "!ZooKeeper", "!signals", "!NEW_SAVING", "!not asked about"},
		},
		"a lost node comes before the past": {
			func(s *cluster.Snapshot) {
				s.Nodes = append(s.Nodes, roster.Node{Host: "w2", ID: "w2:8041", State: roster.Decommissioned}, roster.Node{Host: "w3", ID: "w3:8041", State: roster.Lost})
				s.RecentFailovers = []ha.Failover{{From: "rm", To: "rm"}}
			},
			[]string{"unhealthy", "1 of 3 nodes are LOST", "Work still gets through", "w3:8041", "Capacity", "Recent failovers", "w2:8041"},
		},
		"what blocks work comes before a lost node": {
			func(s *cluster.Snapshot) {
				s.Nodes[0].State = roster.Lost
			},
			[]string{"unhealthy", "also not ready", "no node can run a container", "bring back", "Also wrong", "1 of 1 nodes are LOST", "!gets through"},
		},
		"a worker is mended": {
			func(s *cluster.Snapshot) { listUnhealthy(s, roster.Unhealthy, new(true)) },
			[]string{"w1", judge.MendedText, "next heartbeat", "!" + scriptReport},
		},
		"the worker's answer is older than its fault": {
			func(s *cluster.Snapshot) { listUnhealthy(s, roster.Running, new(true)) },
			[]string{scriptReport, "!mended"},
		},
		"the worker gives no answer": {
			func(s *cluster.Snapshot) { listUnhealthy(s, roster.Unhealthy, nil) },
			[]string{scriptReport, "!mended"},
		},
		"the host has another NodeManager": {
			func(s *cluster.Snapshot) {
				listUnhealthy(s, roster.Unhealthy, new(true))
				s.Nodes = append(s.Nodes, roster.Node{Host: "w1", ID: "w1:8051", State: roster.Running})
			},
			[]string{scriptReport, "!mended"},
		},
		"the ResourceManager has noticed": {
			func(s *cluster.Snapshot) {
				listUnhealthy(s, roster.Unhealthy, new(true))
				s.Nodes[0].State = roster.Running
			},
			[]string{"!mended"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := soundCluster()
			situation.stage(&s)
			s.Judge(s.Time)
			view := OfCluster(s)
			expectShown(t, written(t, view.WriteText), written(t, view.WritePage), situation.shown...)
		})
	}
}

func TestWorkersShareALineOnlyForTheSameCause(t *testing.T) {
	cause := func(stage func(*worker)) string {
		w := newWorker(t)
		stage(w)
		return digest.Conditions(w.observe().Conditions, "w1")[0].Group
	}
	says := func(line string) func(*worker) {
		return func(w *worker) {
			w.Scripts["script"] = script.History{Last: script.Result{Outcome: script.ErrorLine, Summary: line}}
		}
	}
	if cause(says("ERROR 5 packets lost")) != cause(says("ERROR 70 packets lost")) || cause(func(w *worker) { w.fill(95) }) != cause(func(w *worker) { w.fill(99) }) {
		t.Error("other figures make another cause")
	}
	if cause(says("ERROR no link on eth1")) == cause(says("ERROR no link on eth2")) || cause(says("ERROR")) == cause(func(w *worker) { w.fill(95) }) {
		t.Error("different faults have one cause")
	}
}
