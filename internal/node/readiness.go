package node

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/webclient"
)

// assess adds readiness to a snapshot that has everything else.
func (st state) assess(s *Snapshot, seen observations, theirs *nodeManagerVerdict) state {
	evidence := health.Evidence{
		Now: s.Time, Doubt: s.doubt(), Decision: s.Decision, CrowdedDisk: s.crowdedDisk(), Daemon: s.daemonEvidence(seen.config),
		LogAdvice: "read its log, which the exporter leaves alone under --no-collector.log",
	}
	for _, script := range slices.Backward(s.Scripts) {
		if script.Counted && script.Verdict == health.Unhealthy && (script.Enforced || evidence.ScriptLine == "") {
			evidence.ScriptLine = cmp.Or(script.Last.Summary, script.Report)
		}
	}
	if s.Settings != nil {
		s.addLog(&evidence, seen)
		s.addLink(&evidence, seen, theirs)
		s.addResources(&evidence, seen)
		st.counters = st.counters.addTo(&evidence, s, seen)
	}
	if errors.Is(s.NodeManager.LogErr, errNoAnswer) && evidence.Work.FailedInARow > 0 { // or a log that hangs would clear a black hole
		evidence.Doubt = cmp.Or(evidence.Doubt, "containers fail, and the log that would say why does not answer")
	}
	s.Readiness = health.Assess(evidence, st.readiness)
	s.NodeManager.RecentContainers = health.RecentContainers(evidence.Log, s.Time)
	st.readiness = s.Readiness
	st.notice, s.Notice = st.notice.next(s.Readiness, s.Time)
	return st
}

// doubt is what keeps us from calling the node ready even if no condition blocks it.
func (s *Snapshot) doubt() string {
	ownFault := func(service Shuffle) bool {
		cause := webclient.CauseOf(service.Err)
		return cause == webclient.ExporterError || cause == webclient.ScrapeTimeout
	}
	switch daemon := s.NodeManager; {
	case !s.Enabled.NodeManager:
		return "the NodeManager is not asked (--no-collector.nodemanager)"
	case s.Blind != nil:
		return s.Blind.Message
	case s.Settings != nil && s.Settings.ClientOnly:
		return "the configuration is not the NodeManager's"
	case daemon.InfoErr != nil:
		return "the NodeManager's state is unknown: " + daemon.InfoErr.Error()
	case daemon.Info == nil:
		return "the NodeManager's web address is unknown"
	case slices.Contains(s.Decision.Reasons, health.ReasonExporter), slices.ContainsFunc(s.Shuffle, ownFault):
		return "the exporter could not finish its checks"
	case s.hasUnresponsiveDir():
		return "a directory does not answer, and containers that use it will hang"
	}
	return ""
}

// hasOwnSettings is false if the settings may not be the NodeManager's.
func (s *Snapshot) hasOwnSettings() bool { return !s.Settings.ClientOnly && s.Blind == nil }

func (s *Snapshot) daemonEvidence(config *activeConfig) health.Daemon {
	daemon := health.Daemon{PID: s.NodeManager.PID, Starts: [][]time.Time{config.startTimes}}
	daemon.Running = s.NodeManager.Info != nil || s.NodeManager.InfoErr != nil && s.NodeManager.Up == health.Unknown && daemon.PID != 0
	if info := s.NodeManager.Info; info != nil {
		daemon.Unhealthy, daemon.Report, daemon.ClockAhead = !info.Healthy, info.Report, info.ClockAhead
	}
	if s.Settings == nil || s.Settings.ClientOnly { // then its ports are only guesses
		return daemon
	}
	if s.NodeManager.Up == health.Unhealthy {
		daemon.DownErr = s.NodeManager.InfoErr
	}
	if s.Config.Err != nil {
		daemon.ConfigErr = s.Config.Err
	}
	if fault := s.NodeManager.RecoveryDirFault; fault != "" {
		daemon.RecoveryFault = "its recovery directory " + s.Settings.Recovery.Location + " " + fault
	}
	for _, service := range s.Shuffle {
		if service.Up == health.Unhealthy {
			daemon.ShuffleDown = append(daemon.ShuffleDown, service.Name+" on port "+service.Port)
		}
	}
	return daemon
}

func (s *Snapshot) addLog(evidence *health.Evidence, seen observations) {
	if seen.log == nil {
		return
	}
	reading, config := seen.log.value, seen.config
	s.NodeManager.LogFile, s.NodeManager.LogErr = reading.path, seen.log.err
	s.addCollector("log", seen.log.took, seen.log.err)
	evidence.LogAdvice = "the log is " + reading.path
	if seen.log.err != nil && reading.output == nil {
		evidence.LogAdvice = "the log is no help: " + seen.log.err.Error()
	}
	started, alive := s.started(config), seen.alive || s.NodeManager.Info != nil
	evidence.Log = reading.log.Summarize(started, alive, ports(s.Settings.Work.Trackers), s.Time)
	if len(reading.output) > 0 && !reading.output[0].Time.Before(started) {
		evidence.Daemon.Output = reading.output
	}
	// While one runs, a later start is that of a second NodeManager, which cannot have its ports.
	outputStarts := slices.DeleteFunc(slices.Clone(reading.outputStarts), func(start time.Time) bool {
		return seen.alive && start.Sub(started) > 2*time.Second
	})
	evidence.Daemon.Starts = append(evidence.Daemon.Starts, evidence.Log.Starts, outputStarts)
}

// started is the NodeManager's latest known start, on our clock. It is zero if none is known.
func (s *Snapshot) started(config *activeConfig) time.Time {
	info := s.NodeManager.Info
	switch {
	case config.process != nil && (config.alive || info == nil):
		return config.process.Started
	case info != nil && !info.Started.IsZero():
		return info.Started.Add(-info.ClockAhead)
	}
	return time.Time{}
}

func (s *Snapshot) addLink(evidence *health.Evidence, seen observations, theirs *nodeManagerVerdict) {
	link, info := &evidence.Link, s.NodeManager.Info
	if link.Trackers = s.Settings.Work.Trackers; info != nil && s.hasOwnSettings() {
		link.NodeID = info.ID
	}
	if sockets := seen.inspection.sockets; sockets != nil {
		_, port, _ := net.SplitHostPort(link.NodeID) // an id without one matches no socket
		link.Connected, link.Remote, link.ListensOnLoopback = &sockets.Connected, sockets.Remote, slices.Contains(sockets.LoopbackPorts, port)
	}
	// A check that hangs, or that runs less often than the files now say, leaves the same old time in its reply.
	if theirs != nil && theirs.veryStale && s.hasOwnSettings() && !s.checkMayHang() && !slices.ContainsFunc(s.Drift, settings.AffectsVerdict) {
		link.StaleSince = info.LastCheck.Add(-info.ClockAhead)
	}
}

func (s *Snapshot) addResources(evidence *health.Evidence, seen observations) {
	work, descriptors := s.Settings.Work, seen.inspection.descriptors
	evidence.Work = health.Work{
		MissingJava: seen.obstacles.missingJava, ClosedUserCaches: seen.obstacles.closedUserCaches, NoAuxServices: work.NoAuxServices && s.hasOwnSettings(),
	}
	evidence.Resources = health.Resources{
		OpenDescriptors: descriptors.Open, DescriptorLimit: descriptors.Limit,
		OfferedMB: work.MemoryMB, OfferedAt: work.Memory.Source.String(), PhysicalMB: seen.physicalMB,
	}
	s.NodeManager.Descriptors = descriptors
	for _, dir := range s.Dirs {
		if probed := seen.dirs[dir.Location].Value; dir.Kind == health.Local && probed != nil && probed.NoExec {
			evidence.Resources.NoExecDirs = append(evidence.Resources.NoExecDirs, dir.Path)
		}
	}
}

// addTo returns the counters after this scrape.
func (c counters) addTo(evidence *health.Evidence, s *Snapshot, seen observations) counters {
	metrics, window := s.NodeManager.Metrics, seen.gc
	if metrics != nil && metrics.Containers != nil {
		c = c.next(s.Time, *metrics.Containers, seen.startRequests)
		if !c.requestsTime.IsZero() {
			s.NodeManager.RefusedStarts = new(c.refused)
		}
	}
	if metrics != nil && metrics.JVM.GCSeconds != nil && window == nil {
		c, window = c.nextGC(gcSample{s.Time, time.Duration(*metrics.JVM.GCSeconds * float64(time.Second))}, s.started(seen.config))
	}
	if window != nil {
		evidence.Resources.GCTime, evidence.Resources.GCWindow = window[1].total-window[0].total, window[1].time.Sub(window[0].time)
	}
	evidence.Work.FailedInARow, evidence.Work.NeverExecuted, evidence.Work.RefusedInARow = c.inARow()
	return c
}
