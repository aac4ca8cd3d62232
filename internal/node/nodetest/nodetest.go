// Package nodetest has the snapshots from which the golden files of the metrics and the reports are made.
package nodetest

import (
	"errors"
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/nmlog"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/webclient"
)

const gibibyte = 1 << 30

func base() *node.Snapshot {
	return &node.Snapshot{
		Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Host: "worker17.example.com", Release: release.Newest(), Policy: node.Documented,
		Enabled: node.Enabled{Dirs: true, Scripts: true, NodeManager: true, Shuffle: true},
	}
}

// Unconfigured is a worker whose configuration cannot be read.
func Unconfigured() *node.Snapshot {
	s := base()
	s.Decision = health.Undecided(health.ReasonConfig)
	s.Config = settings.Status{Dir: "/etc/hadoop/conf", Err: &conf.Error{
		Source: conf.Source{File: "/etc/hadoop/conf/yarn-site.xml", Line: 7}, Key: settings.KeyMaxUtilization,
		Cause: conf.BadValue, Err: errors.New(`"90%" is not a number`),
	}}
	s.NodeManager = node.Daemon{Up: health.Unknown, InfoErr: &webclient.Error{Cause: webclient.Unauthorized, Err: errors.New("401")}}
	s.Readiness = health.Assess(health.Evidence{Now: s.Time, Doubt: "the NodeManager's web address is unknown"}, health.Readiness{})
	return s
}

// Troubled is a worker on which much is wrong at once. It reads fixtures/troubled, at confDir from the test's package.
func Troubled(t testing.TB, confDir string) *node.Snapshot {
	t.Helper()
	s := base()
	s.Settings, s.Config = settings.LoadNode(settings.NodeSource{Source: settings.Source{Dir: confDir}, Usable: func(string) bool { return true }})
	if s.Config.Err != nil {
		t.Fatal(s.Config.Err)
	}
	s.Settings.Dirs[3].Path += "\n\x1b[2J\xff" // no XML file can hold this, but a variable can
	checker := s.Settings.Checker
	var judged []health.Dir
	for i, facts := range []health.DirFacts{
		{Space: health.Space{Total: 1000 * gibibyte, Usable: 88 * gibibyte}}, {Access: health.NotWritable},
		{Space: health.Space{Total: 1000 * gibibyte, Usable: 88 * gibibyte}}, {Space: health.Space{Total: 50 * gibibyte, Usable: 30 * gibibyte}},
	} {
		dir := node.Dir{Dir: health.Dir{Kind: s.Settings.Dirs[i].Kind, Path: s.Settings.Dirs[i].Path, Copies: 1}, Space: facts.Space, Recovering: true}
		dir.State, dir.Fault = checker.JudgeDir(dir.Path, facts, health.DirHistory{Failed: true})
		dir.Location, dir.MountPoint = dir.Path, dir.Path[:len("/data1")]
		dir.Headroom, dir.ToRecover = checker.Limits.Headroom(dir.Space, checker.Limits.Fail), -checker.Limits.Headroom(dir.Space, checker.Limits.Recover)
		s.Dirs, judged = append(s.Dirs, dir), append(judged, dir.Dir)
	}
	s.Dirs[3].Hazards = []disk.Hazard{{Kind: disk.NoInodes, Detail: "every inode is in use"}}

	const output = "ERROR <script>alert(1)</script>"
	var verdicts []health.ScriptVerdict
	for i, outcome := range []script.Outcome{script.ErrorIgnored, script.ErrorLine} {
		last := script.Result{Outcome: outcome, ExitCode: new(1 - i), Ended: s.Time, Duration: time.Second, Summary: output, Stdout: output + "\n"}
		verdicts = append(verdicts, health.ScriptVerdict{Verdict: outcome.Verdict(), Report: last.Stdout, Enforced: i == 0})
		s.Scripts = append(s.Scripts, node.Script{
			Script: s.Settings.Scripts[i], ScriptVerdict: verdicts[i], Counted: true,
			History: script.History{Last: last, Recent: []script.Outcome{outcome, script.OK}, Runs: map[script.Outcome]int{outcome: 1, script.OK: 1}},
		})
	}
	s.Decision = health.Decide(checker, judged, verdicts)

	s.NodeManager = node.Daemon{
		PID: 4242, OwnProcesses: new(1), OtherProcesses: new(0), Up: health.Healthy, Mismatch: health.ConfigDrift, RecoveryDirUsable: health.Healthy,
		RefusedStarts: new(2), Descriptors: process.Descriptors{Open: 760, Limit: 800}, LogFile: "/var/log/hadoop-yarn/nodemanager.log",
		Info: &api.NodeInfo{Healthy: true, Version: "3.5.0", LastCheck: s.Time.Add(-time.Minute), Started: s.Time.Add(-time.Hour)},
		Metrics: &api.NodeMetrics{
			BadLocalDirs: new(1.0), BadLogDirs: new(0.0), ContainersRunning: new(12.0),
			Containers: &api.ContainerCounts{Launched: 40, Executed: 37, Completed: 20, Failed: 3, Killed: 5},
			JVM:        api.JVM{HeapUsedBytes: new(2e8), HeapMaxBytes: new(1e9), GCSeconds: new(3.5)},
			Shuffle:    &api.ShuffleMetrics{OutputBytes: 4096, OutputsOK: 7, OutputsFailed: 1, Connections: 2},
		},
	}
	refused := &webclient.Error{Cause: webclient.Refused, Err: errors.New("connection refused")}
	s.Shuffle = []node.Shuffle{{AuxService: s.Settings.Shuffle[0], Up: health.Unhealthy, Err: refused, Duration: time.Millisecond}}
	failed := nmlog.Container{Outcome: nmlog.NodeFailed, Time: s.Time.Add(-time.Minute), Quotes: []nmlog.Quote{{Time: s.Time.Add(-time.Minute), Text: "IOException: " + output}}}
	s.NodeManager.RecentContainers = []nmlog.Container{{Outcome: nmlog.Ran}, failed, failed, failed}
	s.Readiness = health.Assess(health.Evidence{
		Now: s.Time, Decision: s.Decision, ScriptLine: output, LogAdvice: "the log is " + s.NodeManager.LogFile,
		Daemon:    health.Daemon{Running: true, PID: 4242, ShuffleDown: []string{"mapreduce_shuffle on port 13562"}},
		Log:       nmlog.Run{Detailed: true, Containers: s.NodeManager.RecentContainers},
		Resources: health.Resources{OpenDescriptors: 760, DescriptorLimit: 800},
	}, health.Readiness{})
	s.Notice = node.Notice{Condition: health.NodeUnhealthy, Text: s.Readiness.Conditions[0].Summary}
	filler := disk.Share{Name: "application_1_0002", User: "<b>etl", Bytes: 650 * gibibyte, BytesPerSecond: 80 << 20}
	s.Usage = []disk.Usage{{
		MountPoint: "/data1", Time: s.Time.Add(-time.Minute), UsedBytes: 900 * gibibyte, YARNBytes: 700 * gibibyte, OtherBytes: 200 * gibibyte, Compared: true,
		Applications: []disk.Share{filler}, Growing: []disk.Share{filler}, Filler: &filler, Users: []disk.Share{{Name: filler.User, Bytes: 690 * gibibyte}},
		Unreadable: []string{"/data1/local/usercache/bi"}, UnreadableCount: 1, Closed: []disk.Share{{Name: "application_1_0001", User: "bi"}},
	}}
	s.Dirs[3].TimeToLimit, s.TimeToUnhealthy = 20*time.Minute, 20*time.Minute
	s.Episodes = &node.Episodes{Counts: map[node.EpisodeCause]int{node.Disks: 1}, Seconds: 120, ContainersKilled: 4, Recent: []node.Episode{{
		Start: s.Time.Add(-5 * time.Minute), End: s.Time.Add(-3 * time.Minute), DurationSeconds: 120, Cause: node.Disks, Unhealthy: true,
		Why: "2 of 2 local directories are full; " + filler.String(), ContainersKilled: new(4), Consumers: []disk.Share{filler}, Filler: &filler,
	}}}
	s.Drift, s.Maintenance = []string{settings.KeyRecoverUtilization}, s.Time.Add(-time.Minute)
	s.Collectors = []probe.CollectorResult{{Name: "dirs", Duration: time.Millisecond}, {Name: "shuffle", Duration: time.Millisecond, Err: refused}}
	s.Changes = []journal.Change{{Time: s.Time, Subject: "node", State: "unhealthy", Cause: output}}
	return s
}
