package store

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
)

// Watcher folds each poll into the Store and its Stalls. Snapshots share their slices, so a slice is replaced and never changed.
type Watcher struct {
	Store    Store
	Stalls   Stalls
	Detector stall.Detector

	commits   int64
	zooKeeper zooKeeperHistory
	ensemble  ensemble
	// suspect is that of the last decision.
	suspect *stall.Suspect
	// These say why the buffer pool or the sizes could not be read.
	noBuffers, noSizes string
}

// ForSettings starts afresh for other daemons, and keeps only the totals.
func (w *Watcher) ForSettings(cluster *settings.Cluster, pollInterval time.Duration) {
	store := cluster.Store
	*w = Watcher{
		Store: Store{MaxBuffer: w.Store.MaxBuffer}, Stalls: w.Stalls, commits: w.commits,
		zooKeeper: zooKeeperHistory{settings: store, reconnects: map[string]int64{}},
	}
	allRetries := time.Duration(min(store.Retries, 1e6)) * min(store.RetryInterval, time.Hour)
	w.Detector.Policy = stall.Policy{
		Interval: pollInterval, RetryInterval: store.RetryInterval, Threshold: stall.ThresholdFor(min(store.SessionTimeout, time.Hour), allRetries),
		MaxWriteBytes: w.Store.MaxBuffer, SkipsFailedWrites: len(cluster.ResourceManagers) == 1,
	}
}

// ObserveDaemons begins a poll, with what the ZooKeeper servers and the ResourceManagers have said.
func (w *Watcher) ObserveDaemons(readings []Reading, infos []api.ClusterInfo) {
	w.Store.LastSuspect = w.suspect
	if slices.ContainsFunc(infos, api.ClusterInfo.Active) {
		w.Store.LastSuspect = nil
	}
	w.ensemble, w.Store.Commits = w.zooKeeper.interpret(readings, infos), nil
	if w.ensemble.committed != nil {
		w.commits += *w.ensemble.committed
		w.Store.Commits = new(w.commits)
	}
	w.setMissingSignals()
}

// Servers are the ensemble's, as last seen.
func (w *Watcher) Servers() []Server { return w.ensemble.servers }

// Epoch counts the activations of a ResourceManager. It is nil while it cannot be read.
func (w *Watcher) Epoch() *int64 { return w.ensemble.epoch }

// UsesZooKeeper is false once the only ResourceManager has said that its store is elsewhere.
func (w *Watcher) UsesZooKeeper() bool { return !w.zooKeeper.unused }

// ReadsZnodes reports whether ZooKeeper lets us see the store's writes.
func (w *Watcher) ReadsZnodes() bool { return w.ensemble.committed != nil }

// CanWalk reports whether the sizes of the store's znodes can be measured.
func (w *Watcher) CanWalk() bool {
	return !slices.ContainsFunc(w.ensemble.missing, func(m MissingSignal) bool { return m.Signal == signalSizes })
}

// ZooKeeperIsUnhealthy is true if no server answers, or if the active ResourceManager has lost its session.
func (w *Watcher) ZooKeeperIsUnhealthy() bool {
	return w.ensemble.healthy != nil && !*w.ensemble.healthy
}

// ZooKeeperIsDown believes the ResourceManagers only if we have never reached ZooKeeper ourselves, and they all agree.
func (w *Watcher) ZooKeeperIsDown(managers ha.ResourceManagers) bool {
	if servers := w.Servers(); w.zooKeeper.everAnswered {
		return len(servers) > 0 && !slices.ContainsFunc(servers, func(s Server) bool { return !s.isDown() })
	}
	return !slices.ContainsFunc(managers, func(rm ha.ResourceManager) bool {
		return rm.Info == nil || rm.Info.ZooKeeperConnected == nil || *rm.Info.ZooKeeperConnected
	})
}

// NeedsAppEvents reports whether the ResourceManager's counters must show progress, because ZooKeeper's commits cannot.
func (w *Watcher) NeedsAppEvents() bool { return !w.ReadsZnodes() || w.zooKeeper.settings.TimerWrites }

// PoolsShowWrites reports whether a write to the store shows in the JVM's buffer pool. With TLS it goes through Netty instead.
func (w *Watcher) PoolsShowWrites() bool {
	return w.ensemble.holdsStore && !w.zooKeeper.settings.Access.TLS
}

// Signs are the cheap figures that can suggest a stall. A nil field was not wanted, or could not be read.
type Signs struct {
	Counts         *api.AppCounts
	Metrics        *api.ClusterMetrics
	Buffers        *api.BufferPool
	FinishRequests *int64
	// NoBuffers is the cause for a MissingSignal, should Buffers be missed.
	NoBuffers string
}

// ObserveSigns takes what the active ResourceManager has said between started and ended. isWhole is false if a decision needs more.
func (w *Watcher) ObserveSigns(active ha.ResourceManager, started, ended time.Time, signs Signs, isWhole bool) {
	w.Store.NewSaving, w.noBuffers = nil, signs.NoBuffers
	if signs.Counts != nil {
		w.Store.NewSaving = &signs.Counts[api.SavingApps]
	}
	if !isWhole {
		return
	}
	poll := stall.Poll{
		Started: started, Ended: ended, Term: stall.Term{ID: active.ID, Started: active.Info.Started}, Counts: *signs.Counts, Commits: w.Store.Commits,
		InZooKeeper: w.ensemble.holdsStore, ZooKeeperHealthy: w.ensemble.healthy, Reconnects: w.ensemble.reconnects,
		SavesNothing: active.Info.StateStore == "NullRMStateStore", GCSeconds: active.JVM.GCSeconds,
		Buffers: signs.Buffers, FinishRequests: signs.FinishRequests,
	}
	if w.NeedsAppEvents() && signs.Metrics != nil {
		poll.Commits, poll.AppEvents = nil, &signs.Metrics.AppEvents
	}
	w.Detector.Observe(poll)
}

// Decide ends a poll. isWhole is false if one of its requests has failed.
func (w *Watcher) Decide(polled time.Time, term stall.Term, isWhole bool) {
	w.Store.Writes = nil
	if isWhole {
		w.Store.Writes, w.suspect = w.Detector.Decide(), nil
	}
	if w.Store.Writes != nil {
		w.suspect = w.Store.Writes.Suspect
	}
	w.Stalls = w.Stalls.next(polled, term, w.Store.Writes)
	w.setMissingSignals()
}

// ObserveWalk takes nil sizes if there was no walk, or if it has failed with that cause.
func (w *Watcher) ObserveWalk(sizes *Sizes, failure string) {
	w.Store.Largest, w.noSizes = sizes, failure
	w.setMissingSignals()
}

func (w *Watcher) setMissingSignals() {
	w.Store.Missing = slices.Clone(w.ensemble.missing)
	add := func(missing bool, signal, cause string) {
		if missing {
			w.Store.Missing = append(w.Store.Missing, MissingSignal{signal, cause})
		}
	}
	gaps := w.Detector.Gaps()
	add(w.noSizes != "" && w.CanWalk(), signalSizes, w.noSizes)
	add(gaps.NoBufferPool, "buffer_pool", cmp.Or(w.noBuffers, "unsupported"))
	add(gaps.NoAttempts, "attempts", "unreadable")
	add(gaps.NoFinishedTime, "attempt_finish", "unsupported")
	add(gaps.HiddenApps, "applications", "forbidden")
	add(gaps.NoViewRights, "application_details", "forbidden")
}

// ListingLimit is the lowest of the ResourceManagers' limits, because any of them may have to recover from the store.
func ListingLimit(managers ha.ResourceManagers) int64 {
	var limits []int64
	for _, rm := range managers {
		if rm.Process.ZooKeeperReplyLimit > 0 {
			limits = append(limits, rm.Process.ZooKeeperReplyLimit)
		} else if rm.IsActive() {
			limits = append(limits, defaultListingLimit(rm.Info.Version))
		}
	}
	if limits == nil {
		return api.ZooKeeperReplyLimit
	}
	return slices.Min(limits)
}

func defaultListingLimit(hadoopVersion string) int64 {
	if version, err := release.Parse(hadoopVersion); err == nil && !version.Has(release.SmallZooKeeperReplies) {
		return api.OldZooKeeperReplyLimit
	}
	return api.ZooKeeperReplyLimit
}
