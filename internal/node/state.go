package node

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
)

// state is what a verdict depends on from earlier scrapes. It is a value: next returns another.
type state struct {
	policy  Policy
	enabled Enabled

	time time.Time
	// dirs and counters are the history of one start of the NodeManager, the one that starts counts.
	dirs          map[dirKey]dirHistory
	starts        int
	counters      counters
	mismatchSince time.Time
	readiness     health.Readiness
	notice        noticeHistory
	episodes      Episodes
}

// accepts reports whether a scrape may change the state and the log. One that a later scrape has overtaken may not,
// nor one whose own deadline kept it from hearing every probe.
func (st state) accepts(seen observations) bool {
	for _, dir := range seen.dirs {
		if !dir.Current && !dir.Slow {
			return false
		}
	}
	return !seen.time.Before(st.time) && (seen.info == nil || !errors.Is(seen.info.err, errScrapeTimeout))
}

func (st state) next(seen observations) (state, *Snapshot) {
	config := seen.config
	s := &Snapshot{
		Time: seen.time, Host: config.machineName, Release: config.inForce.release, Policy: st.policy, Enabled: st.enabled,
		Config: config.status, Settings: config.inForce.node, Decision: health.Undecided(health.ReasonConfig),
		MaintenanceErr: seen.maintenance.err, Blind: config.blind(),
	}
	s.addDaemon(seen)
	if s.Settings != nil {
		s.Host = cmp.Or(config.info.HostName, s.Settings.Web.NodeName, s.Host)
	}
	if info := s.NodeManager.Info; info != nil {
		s.Host = info.HostName
	}
	if config.alive || s.NodeManager.Info != nil {
		s.Drift = config.drift
	}
	if since := seen.maintenance.value; since != nil {
		s.Maintenance = *since
	}
	s.addCollector("maintenance", seen.maintenance.took, seen.maintenance.err)

	if st.time = seen.time; st.starts != config.starts {
		st.starts, st.dirs, st.counters = config.starts, nil, counters{}
	}
	theirs := nodeManagerVerdictOf(seen)
	if s.Blind != nil {
		s.Decision = health.Undecided(health.Reason(s.Blind.Kind))
	} else if config.inForce.valid() {
		s.Dirs, st.dirs = judgeDirs(seen, st.dirs, theirs)
		s.addDisks(seen.disks)
		s.Scripts = st.judgeScripts(seen, theirs)
		s.Decision = s.decide()
		if theirs != nil && theirs.hasException() {
			s.Decision = s.Decision.WithException(s.NodeManager.Info.Report)
		}
		s.NodeManager.Mismatch, st.mismatchSince = s.compare(theirs, st.mismatchSince)
		if st.enabled.Scripts {
			s.addCollector("scripts", 0, scriptsError(s.Scripts))
		}
	}
	if st.enabled.Dirs {
		s.Collectors = append(s.Collectors, dirsResult(seen))
	}
	st = st.assess(s, seen, theirs)
	st.episodes = st.episodes.next(s)
	s.Episodes = new(st.episodes)
	return st, s
}

func (s *Snapshot) addCollector(name string, took time.Duration, err error) {
	s.Collectors = append(s.Collectors, probe.CollectorResult{Name: name, Duration: took, Err: err})
}

func (s *Snapshot) decide() health.Node {
	if s.Settings.ClientOnly {
		return health.Undecided(health.ReasonClientConfig)
	}
	dirs := make([]health.Dir, len(s.Dirs))
	for i, dir := range s.Dirs {
		dirs[i] = dir.Dir
	}
	var scripts []health.ScriptVerdict
	for _, script := range s.Scripts {
		if script.Counted {
			scripts = append(scripts, script.ScriptVerdict)
		}
	}
	decision := health.Decide(s.Settings.Checker, dirs, scripts)
	ownTrouble := scriptsError(s.Scripts) != nil || slices.ContainsFunc(s.Dirs, func(dir Dir) bool { return dir.Err != nil })
	if decision.Verdict == health.Unknown && ownTrouble {
		decision.Reasons = append(decision.Reasons, health.ReasonExporter)
	}
	return decision
}
