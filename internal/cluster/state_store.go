package cluster

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/webclient"
)

// pollsBetweenWalks is the pause after a walk of the store, which asks ZooKeeper about every application.
const pollsBetweenWalks = 12

func (s *state) setEnsemble(e ensemble) {
	s.ensemble, s.ZooKeeper, s.Store.Commits = e, e.servers, nil
	if e.committed != nil {
		s.commits += *e.committed
		s.Store.Commits = new(s.commits)
	}
	s.setMissingSignals()
}

// needsAppEvents reports whether the ResourceManager's counters must show progress, because ZooKeeper's commits cannot.
func (s *state) needsAppEvents() bool {
	return s.ensemble.committed == nil || s.settings.Store.TimerWrites
}

func (s *state) wantedSigns() wantedSigns {
	return wantedSigns{
		appEvents: s.needsAppEvents(), nodeCounts: s.needsNodeCounts(),
		buffers:        s.poolShowsWrites(s.ResourceManagers[s.active.index]),
		finishRequests: s.inTerm(s.active) && s.detector.NeedsFinishRequests(),
	}
}

// poolShowsWrites is false with TLS, which goes through Netty.
func (s *state) poolShowsWrites(rm ResourceManager) bool {
	return s.ensemble.holdsStore && !rm.process.HidesWrites && !s.settings.Store.Access.TLS
}

func (s *state) afterSigns(r result[signs]) {
	seen := r.value
	s.Store.NewSaving, s.nodeCounts, s.buffersErr = nil, nil, seen.buffersErr
	if s.appCounts = seen.counts; seen.counts != nil {
		s.Store.NewSaving = &seen.counts[api.SavingApps]
	}
	if seen.metrics != nil {
		s.nodeCounts = &seen.metrics.Nodes
	}
	if r.err != nil {
		return
	}
	rm := s.clearFailures(s.active.index, apiMetrics) // it was answered, or the decision can do without it
	poll := stall.Poll{
		Started: s.polled, Ended: r.received, Term: s.active.term, Counts: *seen.counts, Commits: s.Store.Commits,
		InZooKeeper: s.ensemble.holdsStore, ZooKeeperHealthy: s.ensemble.healthy, Reconnects: s.ensemble.reconnects,
		SavesNothing: rm.Info.StateStore == "NullRMStateStore", GCSeconds: rm.JVM.GCSeconds,
		Buffers: seen.buffers, FinishRequests: seen.finishRequests,
	}
	if s.needsAppEvents() && seen.metrics != nil {
		poll.Commits, poll.AppEvents = nil, &seen.metrics.AppEvents
	}
	s.detector.Observe(poll)
}

// decide ends a poll. err is that of the poll's last request.
func (s *state) decide(now time.Time, err error) {
	if s.Store.Writes = nil; err == nil {
		s.Store.Writes = s.detector.Decide()
		if s.suspect = nil; s.Store.Writes != nil {
			s.suspect = s.Store.Writes.Suspect
		}
	}
	s.suspicious = err == nil && s.detector.Suspicious()
	s.Stalls = s.Stalls.next(s.polled, s.active.term, s.Store.Writes)
	s.noteStall(s.polled)
	s.showFailovers()
	s.setCollector(collectorStateStore, now.Sub(s.polled), cmp.Or(err, s.scanErr))
	s.setMissingSignals()
}

// setListingLimit takes the lowest of the ResourceManagers' limits, because any of them may have to recover from the store.
func (s *state) setListingLimit() {
	var limits []int64
	for _, rm := range s.ResourceManagers {
		byRelease := int64(api.ZooKeeperReplyLimit)
		if !releaseOf(rm).Has(release.SmallZooKeeperReplies) {
			byRelease = api.OldZooKeeperReplyLimit
		}
		if rm.process.ZooKeeperReplyLimit > 0 {
			limits = append(limits, rm.process.ZooKeeperReplyLimit)
		} else if rm.Info != nil && rm.Info.Active() {
			limits = append(limits, byRelease)
		}
	}
	if s.Store.ListingLimit = api.ZooKeeperReplyLimit; len(limits) > 0 {
		s.Store.ListingLimit = slices.Min(limits)
	}
}

func releaseOf(rm ResourceManager) release.Version {
	if rm.Info != nil {
		if version, err := release.Parse(rm.Info.Version); err == nil {
			return version
		}
	}
	return release.Newest()
}

// inTerm is false for what was learnt from an active whose term has ended.
func (s *state) inTerm(active target) bool { return s.detector.Term() == active.term }

// mayScan is false while the counts cannot be read: a ResourceManager that hangs on those would hang on a list too.
func (s *state) mayScan(active target) bool {
	return active.isActive() && active == s.active && s.inTerm(active) && s.Store.NewSaving != nil
}

func (s *state) afterAppList(active target, group api.AppGroup, r result[[]api.App]) {
	if s.inTerm(active) {
		s.detector.ObserveList(group, r.asked, r.received, r.value)
	}
}

func (s *state) afterInspection(active target, r result[inspection]) {
	if s.inTerm(active) {
		s.detector.ObserveApp(r.value, r.err == nil)
	}
}

// afterScan asks for a poll at once after a term's first whole scan, so that its first decision need not wait an interval.
func (s *state) afterScan(active target, err error) (pollNow bool) {
	if !active.isActive() || !s.inTerm(active) {
		return false
	}
	s.detector.EndScan(err == nil)
	if s.scanErr = err; err == nil {
		s.clearFailures(active.index, apiApps, apiAttempts, apiState)
	}
	if s.earlyPollTerm == active.term || err == nil && !s.detector.AppsScanned() {
		return false
	}
	s.earlyPollTerm = active.term
	return true
}

// afterWalk takes the zero result when no walk can be made.
func (s *state) afterWalk(r result[*zk.Sizes]) {
	s.Store.Largest, s.walkErr, s.walked = r.value, r.err, true
	s.nextWalk = r.received.Add(pollsBetweenWalks * s.options.Interval)
	s.setMissingSignals()
}

func (s *state) setMissingSignals() {
	s.Store.Missing = slices.Clone(s.ensemble.missing)
	add := func(missing bool, signal, cause string) {
		if missing {
			s.Store.Missing = append(s.Store.Missing, MissingSignal{signal, cause})
		}
	}
	gaps := s.detector.Gaps()
	add(s.walkErr != nil && s.ensemble.walkable(), signalSizes, missingCause(s.walkErr))
	add(gaps.NoBufferPool, "buffer_pool", jmxCause(s.buffersErr))
	add(gaps.NoAttempts, "attempts", "unreadable")
	add(gaps.NoFinishedTime, "attempt_finish", "unsupported")
	add(gaps.HiddenApps, "applications", "forbidden")
	add(gaps.NoViewRights, "application_details", "forbidden")
}

func jmxCause(err error) string {
	switch cause := webclient.CauseOf(err); {
	case err == nil:
		return "unsupported"
	case cause == webclient.Unauthorized, cause == webclient.Forbidden:
		return "forbidden"
	}
	return "unreadable"
}
