// Package nodetest has the snapshots from which the golden files of the metrics and the reports are made.
package nodetest

import (
	"errors"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

const gibibyte = 1 << 30

// observation is one at 03:04:05 with only the settings.
func observation(config follow.Config) judge.Observed {
	config.MachineName, config.Release = "worker17.example.com", release.Newest()
	return judge.Observed{Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Config: config}
}

func judged(seen judge.Observed) *judge.Snapshot {
	_, s := judge.New(judge.Documented, judge.Enabled{Dirs: true, Scripts: true, NodeManager: true, Shuffle: true, Log: true, Tasks: true}).Next(seen)
	return s
}

// Unconfigured is a single check of a worker whose configuration cannot be read.
func Unconfigured() *judge.Snapshot {
	seen := observation(follow.Config{Status: settings.Status{Dir: "/etc/hadoop/conf", Err: &conf.Error{
		Source: conf.Source{File: "/etc/hadoop/conf/yarn-site.xml", Line: 7}, Key: settings.KeyMaxUtilization,
		Cause: conf.BadValue, Err: errors.New(`"90%" is not a number`),
	}}})
	seen.Info = &judge.Reply[api.NodeInfo]{Err: &webclient.Error{Cause: webclient.Unauthorized, Err: errors.New("401")}}
	s := judged(seen)
	s.Episodes = nil
	return s
}

const output = "ERROR <script>alert(1)</script>"

// Troubled is a worker on which much is wrong at once. It reads fixtures/troubled, at confDir from the test's package.
func Troubled(t testing.TB, confDir string) *judge.Snapshot {
	t.Helper()
	node, status := settings.LoadNode(settings.NodeSource{Source: settings.Source{Dir: confDir}, Usable: func(string) bool { return true }})
	if status.Err != nil {
		t.Fatal(status.Err)
	}
	node.Dirs[3].Path += "\n\x1b[2J\xff" // no XML file can hold this, but a variable can
	seen := observation(follow.Config{Settings: node, Status: status, Valid: true, Drift: []string{settings.KeyRecoverUtilization}})
	seen.Maintenance.Value = new(seen.Time.Add(-time.Minute))
	addDirsAndScripts(&seen)
	addNodeManager(&seen)
	s := judged(seen)
	addHistory(s)
	return s
}

func addDirsAndScripts(seen *judge.Observed) {
	full := disk.Observation{Facts: verdict.DirFacts{Space: verdict.Space{Total: 1000 * gibibyte, Usable: 88 * gibibyte}}}
	seen.Dirs = map[string]probe.Outcome[disk.Observation]{}
	for i, probed := range []disk.Observation{
		full, {Facts: verdict.DirFacts{Access: verdict.NotWritable}}, full,
		{Facts: verdict.DirFacts{Space: verdict.Space{Total: 50 * gibibyte, Usable: 30 * gibibyte}}, Hazards: []disk.Hazard{{Kind: disk.NoInodes, Detail: "every inode is in use"}}},
	} {
		location := seen.Config.Settings.Dirs[i].Location
		probed.MountPoint = location[:len("/data1")]
		seen.Dirs[location] = probe.Outcome[disk.Observation]{Value: &probed, Current: true, Took: time.Millisecond}
	}
	seen.Scripts = map[string]script.History{}
	for i, outcome := range []script.Outcome{script.ErrorIgnored, script.ErrorLine} {
		seen.Scripts[seen.Config.Settings.Scripts[i].Name] = script.History{
			Last:   script.Result{Outcome: outcome, ExitCode: new(1 - i), Ended: seen.Time, Duration: time.Second, Summary: output, Stdout: output + "\n", Report: output + "\n"},
			Recent: []script.Outcome{outcome, script.OK}, Runs: map[script.Outcome]int{outcome: 1, script.OK: 1},
		}
	}
}

func addNodeManager(seen *judge.Observed) {
	config, started := &seen.Config, seen.Time.Add(-time.Hour)
	config.Process, config.Alive = &process.Process{PID: 4242, Started: started}, true
	config.OwnProcesses, config.OtherProcesses = new(1), new(0)
	config.Shuffle = []follow.ShuffleTarget{{AuxService: config.Settings.Shuffle[0]}}
	seen.Shuffle = []judge.Reply[struct{}]{{Err: &webclient.Error{Cause: webclient.Refused, Err: errors.New("connection refused")}, Took: time.Millisecond}}
	seen.Process.Descriptors = process.Descriptors{Open: 760, Limit: 800}
	seen.RecoveryDir = &probe.Outcome[disk.Observation]{Value: &disk.Observation{}, Current: true}
	seen.Info = &judge.Reply[api.NodeInfo]{Ended: seen.Time, Value: &api.NodeInfo{
		Healthy: true, HostName: config.MachineName, Version: "3.5.0", LastCheck: seen.Time.Add(-time.Minute), Started: started,
		Report: "1/2 local-dirs are bad: /data1/local; 1/2 log-dirs are bad: /data1/logs",
	}}
	seen.StartRequests = new(42)
	seen.Metrics = &judge.Reply[api.NodeMetrics]{Value: &api.NodeMetrics{
		BadLocalDirs: new(1.0), BadLogDirs: new(0.0), ContainersRunning: new(12.0),
		Containers: &api.ContainerCounts{Launched: 40, Completed: 20, Failed: 3, Killed: 5},
		JVM:        api.JVM{HeapUsedBytes: new(2e8), HeapMaxBytes: new(1e9), GCSeconds: new(3.5)},
		Shuffle:    &api.ShuffleMetrics{OutputBytes: 4096, OutputsOK: 7},
	}}
	log := new(yarnlogtest.Log).At(seen.Time.Add(-70 * time.Second))
	log.Accept("ann", 1).Run().Succeed().Accept("<b>etl", 2).Run().Exceed("PHYSICAL")
	for n, user := range []string{"ann", "bob", "bob"} {
		log.Accept(user, 3+n).FailLocalizer("IOException: " + output)
	}
	parsed, ended := log.Parsed()
	seen.Log = &judge.Reply[judge.LogReading]{Value: &judge.LogReading{Path: "/var/log/hadoop-yarn/nodemanager.log", Log: parsed, Ledger: ledger.Ledger{}.Add(ended, seen.Time)}}
}

// addHistory adds what only a series of observations would give.
func addHistory(s *judge.Snapshot) {
	s.Shuffle[0].DownSince = s.Time.Add(-90 * time.Second)
	filler := diskuse.Share{Name: "application_1_0002", User: "<b>etl", Bytes: 650 * gibibyte, BytesPerSecond: 80 << 20}
	s.Usage = []diskuse.Usage{{
		MountPoint: "/data1", Time: s.Time.Add(-time.Minute), UsedBytes: 900 * gibibyte, YARNBytes: 700 * gibibyte, OtherBytes: 200 * gibibyte, Compared: true,
		GrowingKind: disk.ApplicationData, Kinds: []diskuse.KindShare{
			{Kind: disk.ApplicationData, Bytes: 700 * gibibyte, Setting: "yarn.nodemanager.delete.debug-delay-sec"},
			{Kind: disk.NotYARNs, Bytes: 200 * gibibyte},
		},
		Applications: []diskuse.Share{filler}, Growing: []diskuse.Share{filler}, Filler: &filler, Users: []diskuse.Share{{Name: filler.User, Bytes: 690 * gibibyte}},
		Unreadable: []string{"/data1/local/usercache/bi"}, UnreadableCount: 1, Closed: []diskuse.Share{{Name: "application_1_0001", User: "bi"}},
	}}
	s.Dirs[3].TimeToLimit, s.TimeToUnhealthy = 20*time.Minute, 20*time.Minute
	episode := condition.Episode{
		Start: s.Time.Add(-5 * time.Minute), End: s.Time.Add(-3 * time.Minute), DurationSeconds: 120, Cause: judge.CauseDisks, Unhealthy: true,
		Why: "2 of 2 local directories are full; " + filler.String(),
	}
	s.Episodes = &judge.Episodes{
		Episodes: condition.Episodes{Counts: map[condition.EpisodeCause]int{judge.CauseDisks: 1}, Seconds: 120}, ContainersKilled: 4,
		Recent: []judge.Episode{{Episode: episode, ContainersKilled: new(4), Consumers: []diskuse.Share{filler}, Filler: &filler}},
	}
	s.Holds = []condition.RelapseHold{{Condition: judge.ShuffleDown, Blocked: true}}
	s.Changes = []journal.Change{{Time: s.Time, Subject: "node", State: "unhealthy", Cause: output}}
}
