package cluster

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe/zk"
)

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

func (s *state) afterAppCounts(r result[appCounts]) {
	if s.Store.NewSaving = nil; r.value.counts != nil {
		s.Store.NewSaving = &r.value.counts.NewSaving
	}
	if r.err != nil {
		return
	}
	rm := s.clearFailures(s.active.index, apiMetrics) // it was answered, or is no longer asked
	poll := stall.Poll{
		Started: s.polled, Term: s.active.term, Counts: *r.value.counts, AppEvents: r.value.events,
		InZooKeeper: s.ensemble.holdsStore, ZooKeeperHealthy: s.ensemble.healthy, Reconnects: s.ensemble.reconnects,
		SavesNothing: rm.Info.StateStore == "NullRMStateStore", GCSeconds: rm.JVM.GCSeconds,
	}
	if poll.AppEvents == nil {
		poll.Commits = s.Store.Commits
	}
	s.detector.Observe(poll)
}

// decide ends a poll. err is that of the poll's last request.
func (s *state) decide(now time.Time, err error) {
	if s.Store.Writes = nil; err == nil {
		s.Store.Writes = s.detector.Decide()
	}
	s.setCollector(collectorStateStore, now.Sub(s.polled), cmp.Or(err, s.scanErr))
	s.setMissingSignals()
}

// inTerm is false for what was learnt from an active whose term has ended.
func (s *state) inTerm(active target) bool { return s.detector.Term() == active.term }

func (s *state) storeIsQuiet(active target) bool {
	return active.isActive() && active == s.active && s.inTerm(active) && !s.detector.Busy()
}

func (s *state) afterAppList(active target, r result[[]api.App]) {
	if s.inTerm(active) {
		s.detector.ObserveList(r.asked, r.received, r.value)
	}
}

// nextToInspect finds nothing once the list is a poll interval old, so that the next scan starts from a new one.
func (s *state) nextToInspect(active target, listed, now time.Time) (api.App, bool) {
	if !s.storeIsQuiet(active) || now.Sub(listed) >= s.options.Interval {
		return api.App{}, false
	}
	return s.detector.NextToInspect(now)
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
	add(gaps.NoFinishedTime, "attempt_finish", "unsupported")
	add(gaps.HiddenApps, "applications", "forbidden")
	add(gaps.NoViewRights, "application_details", "forbidden")
}
