package judge

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/logfile"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

// NodeManager is all that its process, its web server and its log show. What is unknown is zero.
type NodeManager struct {
	// PID is 0 unless it runs under our uid.
	PID int
	Process
	// OwnProcesses and OtherProcesses are nil when the process list cannot be read.
	OwnProcesses, OtherProcesses *int
	// Started is its latest known start, on our clock.
	Started time.Time

	Liveness Liveness
	// Info and Metrics are nil when their call failed or was not made.
	Info                *api.NodeInfo
	Metrics             *api.NodeMetrics
	InfoErr, MetricsErr error
	// Report is Info's, taken apart. CheckAge is how long before that reply it had checked its health.
	Report   verdict.Report
	CheckAge time.Duration
	Mismatch verdict.Mismatch
	// MismatchSince is when the verdicts were first seen to differ.
	MismatchSince time.Time
	// RefusedStarts is nil if it cannot be counted.
	RefusedStarts *int

	RecoveryDirUsable verdict.Verdict
	// RecoveryDirFault goes on from "the directory".
	RecoveryDirFault string

	// LogFile is empty if no log was found, and LogErr says why none is read.
	LogFile string
	LogErr  error
	// LogSkipped is nil unless a part of the log was left out lately.
	LogSkipped error
	Log        yarnlog.Run
	// Output is what its JVM has printed last, if that is no older than its log.
	Output []condition.Quote
}

// running is true if its web server replies, if only with a refusal.
func (n *NodeManager) running() bool {
	refusesUs := n.InfoErr != nil && n.Liveness == LivenessUnknown && n.PID != 0
	return n.Info != nil || refusesUs
}

func (n *NodeManager) saysUnhealthy() bool { return n.Info != nil && !n.Info.Healthy }

// hasException is false beside a script's output, which can hold anything.
func (n *NodeManager) hasException() bool {
	return n.saysUnhealthy() && n.Report.Other != "" && n.Report.Script == ""
}

func (s *Snapshot) addNodeManager(seen Observed) {
	config, n := seen.Config, &s.NodeManager
	n.Process, n.OwnProcesses, n.OtherProcesses = seen.Process, config.OwnProcesses, config.OtherProcesses
	if seen.alive() {
		n.PID = config.Process.PID
	}
	if info := seen.Info; info != nil {
		n.Info, n.InfoErr = info.Value, unknownIfPortGuessed(config, info.Err)
		n.Liveness = livenessAfter(n.InfoErr)
		s.addCollector("nodemanager", info.Took, info.Err)
	}
	if metrics := seen.Metrics; metrics != nil {
		n.Metrics, n.MetricsErr = metrics.Value, unknownIfPortGuessed(config, metrics.Err)
		s.addCollector("nodemanager_jmx", metrics.Took, metrics.Err)
	}
	if n.Info != nil {
		n.Report = verdict.ParseReport(n.Info.Report)
	}
	if n.Info != nil && !n.Info.LastCheck.IsZero() {
		n.CheckAge = seen.Info.Ended.Sub(n.Info.LastCheck) + n.Info.ClockAhead
	}
	n.Started = latestStart(config, n.Info)
	n.RecoveryDirUsable, n.RecoveryDirFault = judgeRecoveryDir(seen.RecoveryDir)
	if seen.Log != nil && s.Settings != nil {
		s.addLog(*seen.Log, seen.alive())
	}
}

func latestStart(config follow.Config, info *api.NodeInfo) time.Time {
	switch {
	case config.Process != nil && (config.Alive || info == nil):
		return config.Process.Started
	case info != nil && !info.Started.IsZero():
		return info.Started.Add(-info.ClockAhead)
	}
	return time.Time{}
}

func judgeRecoveryDir(dir *probe.Outcome[disk.Observation]) (usable verdict.Verdict, fault string) {
	switch {
	case dir == nil:
		return verdict.Unknown, ""
	case dir.Current && dir.Value.Err == nil:
		facts := dir.Value.Facts
		if facts.Space.Total > 0 && facts.Space.Usable == 0 {
			fault = "has no space left"
		} else if facts.Access != "" || facts.MkdirFails {
			fault = "cannot be written"
		}
		return verdict.Of(fault == ""), fault
	case dir.Slow:
		return verdict.Unhealthy, "does not answer"
	}
	return verdict.Unknown, ""
}

func (s *Snapshot) addLog(reply Reply[LogReading], alive bool) {
	n, reading := &s.NodeManager, reply.Value
	if skipped := reading.Skipped; s.Time.Sub(skipped.Last) < condition.EvidenceTime {
		n.LogSkipped = fmt.Errorf("%s were skipped between %s and %s, as it grew by more than %s between two reads",
			humanize.IBytes(uint64(skipped.Bytes)), skipped.First.UTC().Format(time.TimeOnly), skipped.Last.UTC().Format("15:04:05 MST"), humanize.IBytes(logfile.MaxRead))
	}
	s.addCollector("log", reply.Took, cmp.Or(reply.Err, n.LogSkipped))
	n.LogFile, n.LogErr = reading.Path, reply.Err
	n.Log = reading.Log.Summarize(n.Started, alive || n.Info != nil, Ports(s.Settings.Work.Trackers), s.Time)
	if len(reading.Output) > 0 && !reading.Output[0].Time.Before(n.Started) {
		n.Output = reading.Output
	}
}

// Ports takes HOST:PORT addresses.
func Ports(addresses []string) (ports []string) {
	for _, address := range addresses {
		_, port, _ := net.SplitHostPort(address) // one that does not parse matches no socket
		ports = append(ports, port)
	}
	return ports
}

// unknownIfPortGuessed keeps a NodeManager whose configuration or network we cannot see from counting as down, until its port has answered.
func unknownIfPortGuessed(config follow.Config, err error) error {
	if config.CannotJudge == nil || config.FirstReply.ID != "" || !webclient.CauseOf(err).Down() {
		return err
	}
	return &webclient.Error{Cause: webclient.UnknownPort, Err: fmt.Errorf("its address is only a guess: %w", err)}
}

func livenessAfter(err error) Liveness {
	switch {
	case err == nil:
		return Up
	case webclient.CauseOf(err).Down():
		return Down
	}
	return LivenessUnknown
}

// missedChecks reports whether the NodeManager's last health check is older than so many intervals.
// Either its check hangs, or no heartbeat copies the result into its reply.
func (s *Snapshot) missedChecks(count time.Duration) bool {
	var interval time.Duration
	for _, script := range s.Settings.Scripts {
		if script.SkipReason == "" {
			interval = script.Interval + script.Timeout
		}
	}
	checker := s.Settings.Checker
	if checker.Enabled && (interval == 0 || checker.Interval < interval) {
		interval = checker.Interval
	}
	return verdict.Overdue(s.NodeManager.CheckAge, count*interval)
}

// compareVerdicts says why the NodeManager's verdict differs from ours, and since when. Both are zero if it does not.
func (s *Snapshot) compareVerdicts(since time.Time) (verdict.Mismatch, time.Time) {
	n := &s.NodeManager
	if n.Info == nil {
		return "", time.Time{}
	}
	since = cmp.Or(since, s.Time)
	comparison := verdict.Comparison{
		Ours: s.Decision, Theirs: verdict.Of(n.Info.Healthy), Report: n.Report,
		Stale: s.missedChecks(1), Hung: s.checkMayHang(), Drifted: s.hasDrifted(),
		Lasted: s.Time.Sub(since), DiskInterval: s.Settings.Checker.Interval,
	}
	enforced := s.EnforcedScript()
	comparison.ScriptInterval = enforced.Interval + enforced.Last.Duration
	if mismatch := comparison.Explain(); mismatch != "" {
		return mismatch, since
	}
	return "", time.Time{}
}

func (s *Snapshot) hasDrifted() bool { return slices.ContainsFunc(s.Drift, settings.AffectsVerdict) }

// checkMayHang is true if a directory does not answer or the enforced script timed out. The NodeManager's check then waits too.
func (s *Snapshot) checkMayHang() bool {
	timedOut := func(one Script) bool { return one.Enforced && one.Last.Outcome == script.TimedOut }
	return s.HasUnresponsiveDir() || slices.ContainsFunc(s.Scripts, timedOut)
}
