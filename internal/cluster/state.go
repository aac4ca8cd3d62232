package cluster

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/webclient"
)

const (
	// pollsBetweenLogs spaces the readings of a log while the trouble lasts: 30 s by default.
	pollsBetweenLogs = 6
	// pollsBetweenWaiting spaces the readings of pending work, as each search writes a line or more to the ResourceManager's audit log.
	pollsBetweenWaiting = 6
)

// state is all that is known of the cluster. Its methods hand the probes' results on, and say which probes are due.
// They do no I/O and read no clock. Published snapshots share its slices, so a slice is replaced and never changed.
type state struct {
	Snapshot
	options   Options
	settings  *settings.Cluster // the last good ones
	siteFiles []string          // the files that they came from
	failovers ha.Failovers
	store     store.Watcher
	sinceConfig
}

// sinceConfig starts afresh when the configuration names other daemons.
type sinceConfig struct {
	active        target
	activeSeen    time.Time // when active was first seen
	jvmsRead      time.Time // the poll after which they were last read
	nodeCounts    *api.NodeCounts
	appCounts     *api.AppCounts
	lastList      nodeReading
	earlyPollTerm stall.Term // the last term whose first scan brought a poll forward
	scanErr       error
	// unfinished is what a restart would lose of lastTerm.
	lastTerm              stall.Term
	unfinished            work.Lost
	nextWalk, nextWaiting time.Time
}

func newState(options Options) *state {
	s := &state{options: options}
	s.Name = options.Name
	s.Elastic, s.AsksWorkers, s.logFiles = options.ForgetAfter > 0, options.Workers != nil, options.LogFiles
	s.store.Store.MaxBuffer = options.Source.MaxBuffer
	s.judge(time.Time{})
	return s
}

// judge brings the snapshot up to date. It follows every change of the state.
func (s *state) judge(now time.Time) {
	s.Failovers, s.RecentFailovers = s.failovers.Total, s.failovers.Recent()
	s.Store, s.Stalls, s.ZooKeeper = s.store.Store, s.store.Stalls, s.store.Servers()
	s.Store.ListingLimit = store.ListingLimit(s.ResourceManagers)
	s.Judge(now)
	for i, rm := range s.ResourceManagers {
		if !rm.Log.Time.IsZero() && !s.needsLog(rm) {
			s.changeManager(i).Log = ha.Log{}
		}
	}
}

// changeManager returns an entry that no published snapshot shares.
func (s *state) changeManager(index int) *ha.ResourceManager {
	s.ResourceManagers = slices.Clone(s.ResourceManagers)
	return &s.ResourceManagers[index]
}

// afterConfig keeps the last good settings, and reports whether there are other daemons to poll.
func (s *state) afterConfig(l loaded) (otherDaemons bool) {
	if l.status.Err != nil && probe.OutOfResources(l.status.Err) && s.settings != nil {
		return false // our own trouble says nothing about the files
	}
	s.Config = l.status
	if l.settings == nil {
		return false
	}
	old := s.settings
	s.settings, s.siteFiles = l.settings, l.status.SiteFiles
	s.ID, s.Name = s.settings.ID, cmp.Or(s.options.Name, s.settings.ID, nameByHosts(s.settings.ResourceManagers, s.options.Hostname))
	if s.LastNodes == nil && s.Nodes == nil { // from then on, the node list tells which names in the files are the same host
		_, _, wanted := new(roster.Roster).Against(roster.HostsFiles{HostsFiles: s.settings.Hosts})
		s.setExpectedNodes(wanted)
	}
	if old != nil && slices.Equal(old.ResourceManagers, s.settings.ResourceManagers) && reflect.DeepEqual(old.Store, s.settings.Store) {
		return false
	}
	s.sinceConfig, s.Read.Poll = sinceConfig{}, time.Time{}
	s.store.ForSettings(s.settings, s.options.Interval)
	s.ResourceManagers, s.Collectors, s.Nodes, s.Waiting = nil, nil, nil, nil
	s.scheduler, s.Election = work.Scheduler{}, ha.Election{}
	for _, rm := range s.settings.ResourceManagers {
		s.ResourceManagers = append(s.ResourceManagers, ha.ResourceManager{ID: rm.ID, URL: rm.URL})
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
		rm.Failures = append(rm.Failures, ha.Failure{API: outcome.kind, Cause: string(webclient.CauseOf(err)), Message: err.Error()})
	}
}

func (s *state) clearFailures(index int, kinds ...string) *ha.ResourceManager {
	rm := s.changeManager(index)
	rm.Failures = slices.DeleteFunc(slices.Clone(rm.Failures), func(f ha.Failure) bool { return slices.Contains(kinds, f.API) })
	return rm
}

// afterInfo returns the error if it leaves the ResourceManager's state unknown. That it is down is an answer.
func (s *state) afterInfo(rm *ha.ResourceManager, asked time.Time, info api.ClusterInfo, err error) error {
	if err == nil {
		rm.Up, rm.Info = new(true), &info
		s.failovers.NoteAnswer(rm, asked)
		return nil
	}
	rm.Up, rm.Info, rm.JVM = nil, nil, api.JVM{}
	cause := webclient.CauseOf(err)
	switch cause {
	case webclient.Refused:
		s.failovers.NoteRefusal(rm, asked)
	case webclient.Timeout:
		s.failovers.NoteTimeout(rm)
	}
	if cause.Down() {
		rm.Up = new(false)
		return nil
	}
	return err
}

// afterDaemons begins a poll. What was read from an active ResourceManager is dropped when its term ends.
func (s *state) afterDaemons(r result[daemons]) {
	var unknown error
	for i, info := range r.value.infos {
		unknown = errors.Join(unknown, s.afterInfo(s.changeManager(i), r.asked, info, r.value.errs[i]))
	}
	var active target
	if rm := s.ResourceManagers.Active(); rm.IsActive() {
		active.index = slices.IndexFunc(s.ResourceManagers, func(other ha.ResourceManager) bool { return other.ID == rm.ID })
		active.term = stall.Term{ID: rm.ID, Started: rm.Info.Started}
	}
	if s.active.isActive() && s.active != active {
		s.clearFailures(s.active.index, apiNodes, apiStatistics, apiMetrics, apiApps, apiScheduler, apiAttempts, apiState)
		s.Nodes, s.store.Store.NewSaving, s.store.Store.Writes, s.scanErr = nil, nil, nil, nil
	}
	if s.active != active {
		s.activeSeen, s.nodeCounts, s.Waiting, s.nextWaiting = r.asked, nil, nil, time.Time{}
		s.scheduler = work.Scheduler{}
	}
	if active.isActive() && active.term != s.lastTerm {
		s.noteLoss(r.asked)
		s.lastTerm = active.term
	}
	s.active, s.Read.Poll = active, r.asked
	if !s.ResourceManagers.AwaitElection() {
		s.Election = ha.Election{}
	}
	s.store.ObserveDaemons(r.value.zooKeeper, r.value.infos)
	if s.store.ZooKeeperIsDown(s.ResourceManagers) {
		s.failovers.NoteZooKeeperOutage(r.asked)
	}
	s.failovers.Observe(r.asked, active.term, s.store.Epoch(), len(s.ResourceManagers))
	s.setCollector(collectorResourceManagers, r.received.Sub(r.asked), unknown)
}

func (s *state) afterElection(reading ha.ElectionReading) {
	reading.PoolsShowWrites, reading.MaxWriteBytes = s.store.PoolsShowWrites(), s.options.Source.MaxBuffer
	reading.CuratorElector, reading.ZooKeeperIsDown = s.settings.Store.CuratorElector, s.store.ZooKeeperIsUnhealthy()
	s.Election = s.Election.Next(s.ResourceManagers, reading)
}

// jvmsAreDue reads them at every second poll, as their figures are cached for that long. A new process is read at once.
func (s *state) jvmsAreDue() bool {
	isDue := s.Read.Poll.Sub(s.jvmsRead) > s.options.Interval*3/2 || slices.ContainsFunc(s.ResourceManagers, mayBeNewProcess)
	if isDue {
		s.jvmsRead = s.Read.Poll
	}
	return isDue
}

// afterJVMs takes the ResourceManagers as they were when they were asked.
func (s *state) afterJVMs(asked ha.ResourceManagers, r result[[]jvmReading]) {
	for i, reading := range r.value {
		if s.ResourceManagers[i].Info == nil || asked[i].Info == nil {
			s.clearFailures(i, apiJMX)
			continue
		}
		rm := s.changeManager(i)
		s.failovers.NoteJVM(rm, r.received, reading.jvm, reading.process, s.settings.Store.SessionTimeout)
		if reading.process != nil {
			rm.ProcessOf = asked[i].Info.Started
		}
	}
	s.setCollector(collectorJVM, r.received.Sub(r.asked), r.err)
}

// afterPolls is the time after so many polls. It is half an interval early, so that a late tick does not skip one.
func (s *state) afterPolls(from time.Time, polls time.Duration) time.Time {
	return from.Add(polls*s.options.Interval - s.options.Interval/2)
}

// dueLogs says of each ResourceManager whether its log is to be read now.
func (s *state) dueLogs(now time.Time) (isDue []bool) {
	for _, rm := range s.ResourceManagers {
		isDue = append(isDue, s.needsLog(rm) && now.After(s.afterPolls(rm.Log.Time, pollsBetweenLogs)))
	}
	return isDue
}

func (s *state) afterLogs(r result[[]ha.Log]) {
	for i, log := range r.value {
		if !log.Time.IsZero() {
			s.changeManager(i).Log = log
		}
	}
}

// heartbeatsAreDue reads the scheduler's counters at every second poll, or at each while they leave a doubt.
func (s *state) heartbeatsAreDue(now time.Time) bool {
	return s.active.isActive() && (!s.scheduler.IsSettled() || now.After(s.afterPolls(s.scheduler.Read, 2)))
}

func (s *state) afterWaiting(active target, r result[*work.Waiting]) {
	if active != s.active {
		return
	}
	s.setCollector(collectorWaiting, r.received.Sub(r.asked), r.err)
	s.Waiting, s.Read.Waiting = r.value, r.asked
	if s.Waiting == nil || s.Waiting.Backlog == nil {
		s.clearFailures(active.index, apiScheduler) // it is no longer asked
	}
	s.explainWaits()
	if s.Waiting != nil {
		s.unfinished.Some = s.Waiting.Unfinished()
	}
	// Without the counts no list was asked for, so the next poll may try at once.
	if s.Waiting != nil && (s.Waiting.HasRejections || r.err != nil) {
		s.nextWaiting = s.afterPolls(r.asked, pollsBetweenWaiting)
	}
}

// explainWaits follows each reading of the waiting work, of the nodes and of the workers.
func (s *state) explainWaits() {
	var workers work.Surroundings
	if s.Fleet != nil {
		workers = work.Surroundings{NotReady: s.Fleet.NotReady(), FinishTasks: s.Fleet.FinishTasks}
	}
	s.Waiting = s.Waiting.Explained(s.Nodes, workers)
	s.scheduler = s.scheduler.AfterWaiting(s.Waiting)
}

// noteLoss is for a new term. Without recovery, that knows none of the last one's applications.
func (s *state) noteLoss(now time.Time) {
	if s.unfinished.Count > 0 && s.ResourceManagers.Active().Info.ForgetsApplications() {
		s.lost, s.lost.Noticed = s.unfinished, now
	}
	s.unfinished = work.Lost{}
}

func (s *state) setCollector(name string, took time.Duration, err error) {
	s.Collectors = slices.DeleteFunc(slices.Clone(s.Collectors), func(c probe.CollectorResult) bool { return c.Name == name })
	s.Collectors = append(s.Collectors, probe.CollectorResult{Name: name, Duration: took, Err: err})
	slices.SortFunc(s.Collectors, func(a, b probe.CollectorResult) int { return cmp.Compare(a.Name, b.Name) })
}
