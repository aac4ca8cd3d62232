// Package judge turns what was observed on a worker into its verdict, conditions, status and episodes.
// It does no I/O and reads no clock. Its entry is State.Next.
package judge

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// Enabled says which inputs are looked at. One that is not is unknown.
type Enabled struct {
	Dirs, Scripts, NodeManager, Shuffle, Log bool
	// Tasks allows reading the containers' own files.
	Tasks bool
}

// State is what the answers depend on from earlier observations. It is a value: Next returns another.
type State struct {
	policy  Policy
	enabled Enabled
	table   condition.Table[Facts]

	time time.Time
	// dirs and counters are the history of one start of the NodeManager, the one that starts counts.
	starts   int
	dirs     map[dirKey]dirHistory
	counters counters
	// refused counts the refused starts over all of its starts.
	refused int
	// proven are the applications whose work has succeeded in this start.
	proven        []string
	exec          execHistory
	outages       ShuffleOutages
	mismatchSince time.Time
	// maintenance is the last that is known of the marker file.
	maintenance time.Time
	lifecycle   lifecycle
	tracker     condition.Tracker
	episodes    Episodes
}

// New is the state before the first observation.
func New(policy Policy, enabled Enabled) State {
	return State{policy: policy, enabled: enabled, table: Conditions()}
}

// Accepts reports whether an observation may change the state. One that a later observation has overtaken may not,
// nor one whose own deadline kept it from hearing every probe.
func (st State) Accepts(seen Observed) bool {
	for _, dir := range seen.Dirs {
		if !dir.Current && !dir.Slow {
			return false
		}
	}
	cutShort := seen.Info != nil && errors.Is(seen.Info.Err, ErrScrapeTimeout)
	// Go compares times by the monotonic clock, so a clock that is stepped back overtakes nothing.
	return !cutShort && !seen.Time.Before(st.time)
}

// Episodes are those of the observations that led to this state.
func (st State) Episodes() Episodes { return st.episodes }

// History is what a single check leaves for the next one: each condition's start, sentence and hold, and since when a shuffle service is down.
type History struct {
	condition.History
	Outages ShuffleOutages `json:"shuffle_outages,omitempty"`
}

// Resume is the state of a single check that has the last one's History.
func (st State) Resume(history History) State {
	st.tracker, st.outages = condition.Tracker{History: history.History}, history.Outages
	return st
}

// Next folds one observation into the state. If that panics, the state stays as it is, and the snapshot is unknown and has the Panic.
func (st State) Next(seen Observed) (next State, s *Snapshot) {
	bug := condition.Guard(func() { next, s = st.fold(seen) })
	if bug == nil && s.Panic == nil {
		return next, s
	}
	if bug == nil {
		bug = s.Panic
	}
	s = st.newSnapshot(seen)
	s.Result, s.Decision = st.tracker.AfterPanic(bug), verdict.Undecided(verdict.ReasonExporter)
	s.History, s.Episodes = History{st.tracker.History, st.outages}, new(st.episodes)
	return st, s
}

// newSnapshot has what is only copied, and no answers yet.
func (st State) newSnapshot(seen Observed) *Snapshot {
	config := seen.Config
	s := &Snapshot{
		Time: seen.Time, Host: config.MachineName, Release: config.Release, Policy: st.policy, Enabled: st.enabled,
		Config: config.Status, Settings: config.Settings, CannotJudge: config.CannotJudge, MaintenanceErr: seen.Maintenance.Err,
	}
	if s.Settings != nil {
		s.Host = cmp.Or(config.FirstReply.HostName, s.Settings.Web.NodeName, s.Host)
	}
	answers := seen.Info != nil && seen.Info.Value != nil
	if answers {
		s.Host = seen.Info.Value.HostName
	}
	if config.Alive || answers {
		s.Drift = config.Drift
	}
	if since := seen.Maintenance.Value; since != nil {
		s.Maintenance = *since
	}
	s.addCollector("maintenance", seen.Maintenance.Took, seen.Maintenance.Err)
	return s
}

func (st State) fold(seen Observed) (State, *Snapshot) {
	isFirst := st.time.IsZero()
	st.time = seen.Time
	if st.starts != seen.Config.Starts {
		st.starts, st.dirs, st.counters, st.proven = seen.Config.Starts, nil, counters{}, nil
		st.lifecycle.hasBeenReady = false
	}
	s := st.newSnapshot(seen)
	s.addNodeManager(seen)
	s.addShuffle(seen)
	st.outages = st.outages.addTo(s, seen)
	refusedBefore := st.counters.refused
	st.counters = st.counters.addTo(s, seen, isFirst)
	st.refused += max(0, st.counters.refused-refusedBefore)
	st = st.addVerdict(s, seen)
	var selfTests []SelfTest
	st.exec, selfTests = st.exec.next(s, seen)
	s.addContainers(seen, selfTests, st.counters, st.refused, st.lifecycle.runningUntil(s, seen))
	st.proven = s.addProof(st.proven)
	if s.MaintenanceErr == nil {
		st.maintenance = s.Maintenance
	}

	st.lifecycle = st.lifecycle.next(s)
	facts := Facts{Snapshot: s, seen: seen, counters: st.counters, lifecycle: st.lifecycle, before: st.tracker.Last().Conditions}
	st.tracker, s.Result = st.table.Track(st.tracker, facts, condition.Observation{
		Time: s.Time, Status: condition.StatusOf(s.Decision.Verdict.IsHealthy()), Doubt: facts.doubt(), ReadinessNotAsked: !s.Enabled.NodeManager,
		Maintenance: st.maintenance, AwayByPlan: facts.isAwayByPlan(), OtherCulprit: st.episodes.hasOtherCulprit(s.fullDisk()),
	})
	st.lifecycle = st.lifecycle.after(s)
	inMaintenance := !st.maintenance.IsZero()
	st.episodes = st.episodes.next(s, inMaintenance).withIncidents(st.episodes, facts, inMaintenance || st.lifecycle.isDecommissioned)
	s.History, s.Episodes = History{st.tracker.History, st.outages}, new(st.episodes)
	return st, s
}

func (s *Snapshot) addCollector(name string, took time.Duration, err error) {
	s.Collectors = append(s.Collectors, probe.CollectorResult{Name: name, Duration: took, Err: err})
}

func (st State) addVerdict(s *Snapshot, seen Observed) State {
	if st.enabled.Dirs {
		s.Collectors = append(s.Collectors, dirsResult(seen))
	}
	if s.CannotJudge != nil {
		s.Decision = verdict.Undecided(verdict.Reason(s.CannotJudge.Kind))
		return st
	}
	if !seen.Config.Valid {
		s.Decision = verdict.Undecided(verdict.ReasonConfig)
		return st
	}
	s.Dirs, st.dirs = judgeDirs(seen, st.dirs, &s.NodeManager)
	s.addDisks(seen.Disks)
	s.addScripts(seen)
	s.Decision = s.decide()
	if s.NodeManager.hasException() {
		s.Decision = s.Decision.WithException(s.NodeManager.Info.Report)
	}
	s.NodeManager.Mismatch, st.mismatchSince = s.compareVerdicts(st.mismatchSince)
	s.NodeManager.MismatchSince = st.mismatchSince
	return st
}

func (s *Snapshot) decide() verdict.Node {
	if s.Settings.ClientOnly {
		return verdict.Undecided(verdict.ReasonClientConfig)
	}
	var scripts []verdict.ScriptVerdict
	for _, script := range s.Scripts {
		if script.Counted {
			scripts = append(scripts, script.ScriptVerdict)
		}
	}
	decision := verdict.Decide(s.Settings.Checker, s.judgedDirs(), scripts)
	ownTrouble := scriptsError(s.Scripts) != nil || slices.ContainsFunc(s.Dirs, func(dir Dir) bool { return dir.Err != nil })
	if decision.Verdict == verdict.Unknown && ownTrouble {
		decision.Reasons = append(decision.Reasons, verdict.ReasonExporter)
	}
	return decision
}
