package cluster

import (
	"cmp"
	"time"

	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/hadoop/api"
)

// pollsBetweenWalks is the pause after a walk of the store, which asks ZooKeeper about every application.
const pollsBetweenWalks = 12

func (s *state) wantedSigns() wantedSigns {
	return wantedSigns{
		appEvents: s.store.NeedsAppEvents(), nodeCounts: s.needsNodeCounts(),
		buffers:        s.store.PoolsShowWrites() && !s.ResourceManagers[s.active.index].Process.HidesWrites,
		finishRequests: s.inTerm(s.active) && s.store.Detector.NeedsFinishRequests(),
	}
}

func (s *state) afterSigns(r result[store.Signs]) {
	s.appCounts, s.nodeCounts = r.value.Counts, nil
	if counts := s.appCounts; counts != nil {
		s.unfinished.Count = counts[api.SavingApps] + counts[api.RunningApps] + counts[api.QueuedApps]
	}
	if r.value.Metrics != nil {
		s.nodeCounts = &r.value.Metrics.Nodes
	}
	if r.err == nil {
		s.clearFailures(s.active.index, apiMetrics) // it was answered, or the decision can do without it
	}
	s.store.ObserveSigns(s.ResourceManagers[s.active.index], s.Read.Poll, r.received, r.value, r.err == nil)
}

// endPoll takes the error of the poll's last request.
func (s *state) endPoll(now time.Time, err error) {
	detector := &s.store.Detector
	s.store.Decide(s.Read.Poll, s.active.term, err == nil)
	s.suspicious = err == nil && detector.Suspicious()
	s.failovers.NoteStore(s.Read.Poll, s.active.term.ID, s.store.Store.Writes, s.NoActive(), s.inTerm(s.active) && detector.LargeWriteWaits())
	s.setCollector(collectorStateStore, now.Sub(s.Read.Poll), cmp.Or(err, s.scanErr))
}

// inTerm is false for what was learnt from an active whose term has ended.
func (s *state) inTerm(active target) bool { return s.store.Detector.Term() == active.term }

// mayScan is false while the counts cannot be read: a ResourceManager that hangs on those would hang on a list too.
func (s *state) mayScan(active target) bool {
	return active.isActive() && active == s.active && s.inTerm(active) && s.store.Store.NewSaving != nil
}

func (s *state) afterAppList(active target, group api.AppGroup, r result[[]api.App]) {
	if s.inTerm(active) {
		s.store.Detector.ObserveList(group, r.asked, r.received, r.value)
	}
}

func (s *state) afterInspection(active target, r result[inspection]) {
	if s.inTerm(active) {
		s.store.Detector.ObserveApp(r.value, r.err == nil)
	}
}

// afterScan asks for a poll at once after a term's first whole scan, so that its first decision need not wait an interval.
func (s *state) afterScan(active target, err error) (pollNow bool) {
	if !active.isActive() || !s.inTerm(active) {
		return false
	}
	s.store.Detector.EndScan(err == nil)
	s.scanErr = err
	if err == nil {
		s.clearFailures(active.index, apiApps, apiAttempts, apiState)
	}
	if s.earlyPollTerm == active.term || err == nil && !s.store.Detector.AppsScanned() {
		return false
	}
	s.earlyPollTerm = active.term
	return true
}

// afterWalk takes the zero result when no walk can be made.
func (s *state) afterWalk(r result[*store.Sizes]) {
	s.store.ObserveWalk(r.value, missingCause(r.err))
	s.walked, s.nextWalk = true, r.received.Add(pollsBetweenWalks*s.options.Interval)
}
