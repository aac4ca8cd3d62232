package cluster

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/webclient"
)

// state is all that is known of the cluster. Its methods do no I/O and read no clock.
// Published snapshots share its slices, so a slice is replaced and never changed.
type state struct {
	Snapshot
	options     Options
	settings    *settings.Cluster // the last good ones
	siteFiles   []string          // the files that they came from
	roster      roster.Roster
	failovers   failovers
	beforeStart []Failover
	commits     int64
	notices     condition.Notices
	sinceConfig
}

// sinceConfig starts afresh when the configuration names other daemons.
type sinceConfig struct {
	active                target
	activeSeen            time.Time // when active was first seen
	polled                time.Time
	history               []managerHistory
	jvmsRead              time.Time // the poll after which they were last read
	nodeCounts            *api.NodeCounts
	appCounts             *api.AppCounts
	lastList              nodeReading
	buffersErr            error
	suspect               *stall.Suspect // that of the last decision
	detector              stall.Detector
	zooKeeper             zooKeeperHistory
	ensemble              ensemble
	earlyPollTerm         stall.Term // the last term whose first scan brought a poll forward
	scanErr, walkErr      error
	nextWalk, nextWaiting time.Time
}

func newState(options Options) *state {
	snapshot := Snapshot{Elastic: options.ForgetAfter > 0, AsksWorkers: options.Workers != nil, logFiles: options.LogFiles, Store: StateStore{MaxBuffer: options.Source.MaxBuffer}}
	return &state{Snapshot: snapshot, options: options}
}

// afterConfig keeps the last good settings, and reports whether there are other daemons to poll.
func (s *state) afterConfig(l loaded) (otherDaemons bool) {
	if l.status.Err != nil && probe.OutOfResources(l.status.Err) && s.settings != nil {
		return false // our own trouble says nothing about the files
	}
	if s.Config = l.status; l.settings == nil {
		return false
	}
	old := s.settings
	s.settings, s.siteFiles = l.settings, l.status.SiteFiles
	s.ID = s.settings.ID
	if s.LastNodes == nil && s.Nodes == nil { // from then on, the node list tells which names in the files are the same host
		_, _, wanted := new(roster.Roster).Against(roster.HostsFiles{HostsFiles: s.settings.Hosts})
		s.setExpectedNodes(wanted)
	}
	store := s.settings.Store
	if old != nil && slices.Equal(old.ResourceManagers, s.settings.ResourceManagers) && reflect.DeepEqual(old.Store, store) {
		return false
	}
	allRetries := time.Duration(min(store.Retries, 1e6)) * min(store.RetryInterval, time.Hour)
	s.sinceConfig = sinceConfig{zooKeeper: zooKeeperHistory{settings: store, reconnects: map[string]int64{}}, history: make([]managerHistory, len(s.settings.ResourceManagers))}
	s.detector.Policy = stall.Policy{
		Interval: s.options.Interval, RetryInterval: store.RetryInterval, Threshold: stall.ThresholdFor(min(store.SessionTimeout, time.Hour), allRetries),
		MaxWriteBytes: s.Store.MaxBuffer, SkipsFailedWrites: len(s.settings.ResourceManagers) == 1,
	}
	s.ResourceManagers, s.Collectors, s.Nodes, s.ZooKeeper, s.Store = nil, nil, nil, nil, StateStore{MaxBuffer: s.Store.MaxBuffer}
	s.NoActive, s.Waiting, s.scheduler, s.vacancy = nil, nil, scheduler{}, vacancyHistory{}
	for _, rm := range s.settings.ResourceManagers {
		s.ResourceManagers = append(s.ResourceManagers, ResourceManager{ID: rm.ID, URL: rm.URL})
	}
	return true
}

// afterRequest ignores a reply from an active whose term has ended. It is no fault if the log or the threads are closed to us, or if a filler is unknown.
func (s *state) afterRequest(outcome requestOutcome) {
	if outcome.to.isActive() && outcome.to != s.active || slices.Contains([]string{apiLogs, apiStacks, apiApp}, outcome.kind) {
		return
	}
	rm := s.clearFailures(outcome.to.index, outcome.kind)
	if err := outcome.err; err != nil {
		rm.Failures = append(rm.Failures, Failure{outcome.kind, webclient.CauseOf(err), err.Error()})
	}
}

// clearFailures returns an entry that no published snapshot shares.
func (s *state) clearFailures(index int, kinds ...string) *ResourceManager {
	s.ResourceManagers = slices.Clone(s.ResourceManagers)
	rm := &s.ResourceManagers[index]
	rm.Failures = slices.DeleteFunc(slices.Clone(rm.Failures), func(f Failure) bool { return slices.Contains(kinds, f.API) })
	return rm
}

// afterDaemons finds the active ResourceManager. If two say that they are, the later one has fenced the other.
func (s *state) afterDaemons(r result[daemons]) {
	var active target
	var unknown error
	s.ResourceManagers = slices.Clone(s.ResourceManagers)
	for i, info := range r.value.infos {
		rm := &s.ResourceManagers[i]
		switch err := r.value.errs[i]; {
		case err == nil:
			rm.Up, rm.Info = new(true), &info
		case webclient.CauseOf(err).Down(): // that is an answer, so the collector has not failed
			rm.Up, rm.Info, rm.JVM = new(false), nil, api.JVM{}
		default:
			rm.Up, rm.Info, rm.JVM, unknown = nil, nil, api.JVM{}, errors.Join(unknown, err)
		}
		s.noteAvailability(i, r.asked, r.value.errs[i])
		if info.Active() && info.Started.After(active.term.Started) {
			active = target{i, stall.Term{ID: rm.ID, Started: info.Started}}
		}
	}
	if s.active.isActive() && s.active != active {
		s.clearFailures(s.active.index, apiNodes, apiStatistics, apiMetrics, apiApps, apiAttempts, apiState)
		s.Nodes, s.Store.NewSaving, s.Store.Writes, s.scanErr = nil, nil, nil, nil
	}
	if s.active != active {
		s.activeSeen, s.nodeCounts, s.Waiting, s.nextWaiting = r.asked, nil, nil, time.Time{}
		s.scheduler = scheduler{}
	}
	s.active, s.polled = active, r.asked
	if s.Store.LastSuspect = s.suspect; active.isActive() {
		s.Store.LastSuspect = nil
	}
	if !s.isVacant() {
		s.NoActive, s.vacancy = nil, vacancyHistory{}
	}
	s.setEnsemble(s.zooKeeper.interpret(r.value.zooKeeper, r.value.infos))
	s.noteZooKeeper(r.asked)
	isFirstTerm := s.failovers.term == (stall.Term{}) && active.isActive()
	s.failovers.observe(r.asked, active.term, s.ensemble.epoch)
	if isFirstTerm && s.failovers.total == 0 {
		s.beforeStart = s.earlierFailover(r.asked)
	}
	s.showFailovers()
	s.setListingLimit()
	s.setCollector(collectorResourceManagers, r.received.Sub(r.asked), unknown)
}

func (s *state) showFailovers() {
	s.Failovers, s.RecentFailovers = s.failovers.total, slices.Concat(s.failovers.recent, s.beforeStart)
}

// jvmsAreDue reads them at every second poll, as their figures are cached for that long. A new process is read at once.
func (s *state) jvmsAreDue() (withProcess []bool, due bool) {
	due = s.polled.Sub(s.jvmsRead) > s.options.Interval*3/2
	for i, rm := range s.ResourceManagers {
		withProcess = append(withProcess, rm.Info != nil && !rm.Info.Started.Equal(s.history[i].processOf))
		due = due || withProcess[i]
	}
	if due {
		s.jvmsRead = s.polled
	}
	return withProcess, due
}

// afterJVMs takes the ResourceManagers as they were when they were asked.
func (s *state) afterJVMs(asked []ResourceManager, r result[[]jvmReading]) {
	s.ResourceManagers = slices.Clone(s.ResourceManagers)
	for i, reading := range r.value {
		if s.ResourceManagers[i].Info == nil || asked[i].Info == nil {
			s.clearFailures(i, apiJMX)
			continue
		}
		s.noteJVM(i, r.received, reading)
		rm := &s.ResourceManagers[i]
		if seconds := reading.jvm.GCSeconds; seconds != nil {
			rm.gc = rm.gc.with(gcSample{r.received, *seconds})
		}
		if rm.JVM = reading.jvm; reading.process != nil {
			rm.process, s.history[i].processOf = cmp.Or(*reading.process, rm.process), asked[i].Info.Started
		}
	}
	s.showFailovers()
	s.setListingLimit()
	s.setCollector(collectorJVM, r.received.Sub(r.asked), r.err)
}

func (s *state) setCollector(name string, took time.Duration, err error) {
	s.Collectors = slices.DeleteFunc(slices.Clone(s.Collectors), func(c probe.CollectorResult) bool { return c.Name == name })
	s.Collectors = append(s.Collectors, probe.CollectorResult{Name: name, Duration: took, Err: err})
	slices.SortFunc(s.Collectors, func(a, b probe.CollectorResult) int { return cmp.Compare(a.Name, b.Name) })
}
