// Package node observes one worker, has the verdict decided, and returns all of it as one snapshot.
package node

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/webclient"
)

// How long a disk and the NodeManager may take before they count as not answering.
const (
	diskPatience   = 2 * time.Second
	daemonPatience = 3 * time.Second
)

// Policy says which scripts run and count.
type Policy string

// The policies.
const (
	// Documented runs every script, as Hadoop's documentation promises.
	Documented Policy = "documented"
	// LikeNodeManager runs only the script that the NodeManager runs.
	LikeNodeManager Policy = "nodemanager"
	// Relay runs none and takes the result from the NodeManager's report.
	Relay Policy = "relay"
)

// Enabled says which inputs are looked at. One that is not is unknown.
type Enabled struct {
	Dirs, Scripts, NodeManager, Shuffle bool
}

// Options are a monitor's settings. What Source leaves empty is taken from the running NodeManager.
type Options struct {
	Source          settings.Source
	Enabled         Enabled
	Policy          Policy
	WriteProbe      bool
	MaintenanceFile string
	Client          *webclient.Client
	Logger          *slog.Logger
}

// Monitor is safe for concurrent use.
type Monitor struct {
	options     Options
	follower    *follower
	journal     *journal.Journal
	daemon      daemonProber
	maintenance probe.Gate[marker]

	// mu orders the judging of snapshots, which reads and writes the directories' history and mismatchSince.
	mu            sync.Mutex
	mismatchSince time.Time
}

// Start follows the configuration and runs the scripts until the context ends. It does not block.
func Start(ctx context.Context, options Options) *Monitor {
	journal := journal.New(options.Logger)
	m := &Monitor{options: options, journal: journal, follower: newFollower(options, journal)}
	go m.follower.follow(ctx)
	return m
}

// Ready reports whether the first attempt to read the configuration is over.
func (m *Monitor) Ready() bool { return m.follower.ready.Err() != nil }

// Reload reads the configuration again in the background, and keeps the old one on an error.
func (m *Monitor) Reload() { offer(m.follower.reloads, struct{}{}) }

// Settle waits until every script and content check has a first result. Only a script can hold it for long.
func (m *Monitor) Settle(ctx context.Context) {
	const patience = time.Minute
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	await(bounded, m.follower.ready.Done())
	current := m.follower.published.Load()
	for _, dir := range current.dirs {
		if dir.content != nil {
			await(bounded, dir.content.Walked)
		}
	}
	for _, runner := range current.runners {
		await(ctx, runner.Ran)
	}
}

// Snapshot returns by the end of the context, with whatever has answered.
func (m *Monitor) Snapshot(ctx context.Context) *Snapshot {
	current := m.awaitPlan(ctx)
	s := &Snapshot{
		Time: time.Now(), Host: current.host, Release: current.release, Policy: m.options.Policy, Enabled: m.options.Enabled,
		Config: current.config, Settings: current.settings, NodeManager: current.daemon,
	}
	// Everything starts before anything is waited for, so that one hang costs no other part its time.
	marked := m.maintenance.Start(m.readMarker)
	round := disk.NewRound(current.settings != nil && current.settings.Checker.ReadWrite, m.options.WriteProbe)
	probes := startProbes(current.dirs, round)
	finishDaemon := m.daemon.start(ctx, current, m.options.Enabled)

	observations, err := probes.wait(ctx)
	if m.options.Enabled.Dirs {
		s.Collectors = append(s.Collectors, probe.CollectorResult{Name: "dirs", Duration: time.Since(s.Time), Err: err})
	}
	finishDaemon(s)
	mark, answered := marked.Wait(ctx, diskPatience)
	if !answered {
		mark.err = errNoAnswer
	}
	s.Maintenance = mark.since
	s.Collectors = append(s.Collectors, probe.CollectorResult{Name: "maintenance", Duration: mark.took, Err: mark.err})

	if info := s.NodeManager.Info; info != nil {
		s.Host = info.HostName
		if identityOf(*info) != current.met {
			offer(m.follower.sightings, *info)
		}
	}
	if s.NodeManager.PID != 0 || s.NodeManager.Info != nil {
		s.Drift = current.drift
	}
	m.judge(s, current, observations)
	return s
}

// awaitPlan gives a start-up in progress half of the time that is left.
func (m *Monitor) awaitPlan(ctx context.Context) *plan {
	if deadline, bounded := ctx.Deadline(); bounded && !m.Ready() {
		half, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
		await(half, m.follower.ready.Done())
	}
	return m.follower.published.Load()
}

func (m *Monitor) judge(s *Snapshot, current *plan, observations []*disk.Observation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s.Decision = health.Undecided(health.ReasonConfig)
	if current.valid {
		theirs := theirView(s)
		s.Dirs = judgeDirs(current, observations, theirs)
		started := time.Now()
		s.Scripts = m.judgeScripts(current, theirs)
		if m.options.Enabled.Scripts {
			s.Collectors = append(s.Collectors, probe.CollectorResult{Name: "scripts", Duration: time.Since(started), Err: scriptsError(s.Scripts)})
		}
		s.Decision = decide(s)
		s.NodeManager.Mismatch = m.compare(s, theirs)
	}
	if m.Ready() {
		noteChanges(m.journal, s)
	}
	s.Changes = m.journal.Recent()
}

func decide(s *Snapshot) health.Node {
	if s.Settings.ClientOnly {
		return health.Undecided(health.ReasonClientConfig)
	}
	dirs := make([]health.Dir, len(s.Dirs))
	for i, dir := range s.Dirs {
		dirs[i] = dir.Dir
	}
	var says []health.ScriptVerdict
	for _, script := range s.Scripts {
		if script.Counted {
			says = append(says, script.ScriptVerdict)
		}
	}
	return health.Decide(s.Settings.Checker, dirs, says)
}

func (m *Monitor) compare(s *Snapshot, theirs *view) health.Mismatch {
	if theirs == nil {
		m.mismatchSince = time.Time{}
		return ""
	}
	if m.mismatchSince.IsZero() {
		m.mismatchSince = s.Time
	}
	comparison := health.Comparison{
		Ours: s.Decision, Theirs: theirs.verdict, Report: theirs.report, Stale: theirs.stale,
		Hung:    slices.ContainsFunc(s.Dirs, Dir.unresponsive),
		Drifted: slices.ContainsFunc(s.Drift, settings.AffectsVerdict),
		Lasted:  s.Time.Sub(m.mismatchSince), DiskInterval: s.Settings.Checker.Interval,
	}
	if i := slices.IndexFunc(s.Scripts, func(script Script) bool { return script.Enforced }); i >= 0 {
		enforced := s.Scripts[i]
		comparison.ScriptInterval = enforced.Interval + enforced.Last.Duration
		comparison.Hung = comparison.Hung || enforced.timedOut()
	}
	mismatch := comparison.Explain()
	if mismatch == "" {
		m.mismatchSince = time.Time{}
	}
	return mismatch
}

// marker is one look at the maintenance file.
type marker struct {
	since time.Time
	took  time.Duration
	err   error
}

func (m *Monitor) readMarker() marker {
	started := time.Now()
	info, err := os.Stat(m.options.MaintenanceFile)
	mark := marker{took: time.Since(started)}
	if err == nil {
		mark.since = info.ModTime()
	} else if !errors.Is(err, fs.ErrNotExist) {
		mark.err = err
	}
	return mark
}

func await(ctx context.Context, done <-chan struct{}) {
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// offer drops the value if one is already waiting.
func offer[T any](queue chan<- T, value T) {
	select {
	case queue <- value:
	default:
	}
}
