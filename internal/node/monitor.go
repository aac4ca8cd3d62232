// Package node is a worker's loop and its I/O.
//
// A scrape runs the probes (observe.go) and hands what they saw to the goroutine that owns the state, which has package judge fold it in.
// Between scrapes, watch.go samples the disks, and makes such an observation itself when something has changed.
// The metrics, check and the status page only read the resulting snapshot, so they cannot disagree.
package node

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/node/tasks"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/webclient"
)

// watchInterval is how often the log and the disks are looked at between scrapes.
const watchInterval = 2 * time.Second

// Options are a monitor's settings. What Source leaves empty is taken from the running NodeManager.
type Options struct {
	Source settings.Source
	// UserNamed is set if the operator has said whose the NodeManager is.
	UserNamed       bool
	Enabled         judge.Enabled
	Policy          judge.Policy
	WriteProbe      bool
	MaintenanceFile string
	// LogFile is the NodeManager's log, if it is not to be searched for.
	LogFile string
	// ReadinessOnly is set for a single check that must be quick.
	ReadinessOnly bool
	// ServingSince is zero for a single check, and Earlier is what the check before that one has left.
	ServingSince time.Time
	Earlier      Memory
	Client       *webclient.Client
	Threads      *probe.Threads
	Logger       *slog.Logger
}

// Monitor is safe for concurrent use.
type Monitor struct {
	options  Options
	follower *follow.Follower
	// config is set before the probes for it are started, as a script's guard reads it at once. active is set after.
	config atomic.Pointer[follow.Config]
	active atomic.Pointer[activeConfig]

	info            probe.Gate[judge.Reply[api.NodeInfo]]
	metrics         probe.Gate[judge.Reply[api.NodeMetrics]]
	startRequests   probe.Gate[judge.Reply[int]]
	containerStates probe.Gate[judge.Reply[map[string]string]]
	inspection      probe.Gate[judge.Process]
	survey          survey
	selfTests       probe.Gate[[]judge.SelfTest]
	marker          probe.Gate[judge.Reply[time.Time]]
	log             logReader
	physicalMB      int64
	ext4            disk.Ext4
	writes          disk.BackgroundWrites
	// disks is from Watch, and latest is the last snapshot that changed the state.
	disks   atomic.Pointer[judge.Disks]
	latest  atomic.Pointer[judge.Snapshot]
	scraped atomic.Pointer[time.Time]

	submissions chan submission
	// state belongs to run. Once stopped is closed it changes no more, and anybody may read it.
	state   judge.State
	stopped chan struct{}
}

// activeConfig is a configuration and the probes for it. It is immutable.
type activeConfig struct {
	follow.Config
	probes *probeSet
}

// submission is an observation on its way to the goroutine that owns the state.
type submission struct {
	seen     judge.Observed
	snapshot chan *judge.Snapshot
}

// Start watches the configuration and runs the scripts until the context ends. It does not block.
func Start(ctx context.Context, options Options) *Monitor {
	m := &Monitor{
		options: options, submissions: make(chan submission), stopped: make(chan struct{}),
		log: logReader{options: options, tasks: tasks.New()}, physicalMB: physicalMB(),
		state: judge.New(options.Policy, options.Enabled).Resume(options.Earlier.recentHistory()),
	}
	m.writes.Threads = options.Threads
	m.disks.Store(&judge.Disks{})
	m.active.Store(&activeConfig{probes: &probeSet{}})
	m.follower = follow.Start(ctx, follow.Options{
		Source: options.Source, UserNamed: options.UserNamed, Client: options.Client, Logger: options.Logger,
		AsksNodeManager: options.Enabled.NodeManager, ProbesShuffle: options.Enabled.Shuffle, RunsScripts: options.runsScripts(),
		Publish: func(config follow.Config, nodeManager *api.NodeManager) {
			m.config.Store(&config)
			m.active.Store(&activeConfig{config, m.updateProbes(ctx, config, nodeManager)})
		},
	})
	go m.run(ctx)
	return m
}

func (o Options) runsScripts() bool { return o.Enabled.Scripts && o.Policy != judge.Relay }

func (m *Monitor) run(ctx context.Context) {
	defer close(m.stopped)
	changes := journal.New(m.options.Logger)
	var glance <-chan time.Time
	if enabled := m.options.Enabled; enabled.Log && enabled.NodeManager && enabled.Tasks {
		glance = time.Tick(glanceInterval)
	}
	for due := time.Tick(watchInterval); ; {
		select {
		case <-ctx.Done():
			return
		case submitted := <-m.submissions:
			submitted.snapshot <- m.fold(submitted.seen, changes)
		case <-glance:
			if config := m.active.Load(); m.Ready() && config.Alive {
				m.glanceAtLog(config)
			}
		case <-due:
			config := m.active.Load()
			if m.Ready() {
				recordConfig(changes, config.Status)
				m.readLog(config)
			}
			// No scrape can wait for a slow disk, so keep a fresh result ready for the next one.
			for _, prober := range config.probes.dirs {
				if prober.WasSlow() {
					prober.Start(m.newRound(config.probes))
				}
			}
		}
	}
}

func (m *Monitor) fold(seen judge.Observed, changes *journal.Journal) *judge.Snapshot {
	next, snapshot := m.state.Next(seen)
	changes.Panic(snapshot.Panic)
	if snapshot.Panic == nil && m.Ready() && m.state.Accepts(seen) {
		recordChanges(changes, snapshot, m.latest.Load())
		m.state = next
		m.latest.Store(new(*snapshot))
	}
	snapshot.Changes, snapshot.Episodes = changes.Recent(), new(m.state.Episodes())
	return snapshot
}

// Ready reports whether the first attempt to read the configuration is over.
func (m *Monitor) Ready() bool {
	select {
	case <-m.follower.Ready:
		return true
	default:
		return false
	}
}

// Reload reads the configuration again in the background, and keeps the old one on an error.
func (m *Monitor) Reload() { m.follower.Reload() }

// Snapshot returns by the end of the context, with whatever has answered.
func (m *Monitor) Snapshot(ctx context.Context) *judge.Snapshot {
	if deadline, bounded := ctx.Deadline(); bounded && !m.Ready() {
		waitFor(ctx, m.follower.Ready, time.Now().Add(time.Until(deadline)/2))
	}
	m.scraped.Store(new(time.Now()))
	return m.submit(m.observe(ctx, askAll))
}

// SnapshotForFleet is a Snapshot in which the NodeManager's replies to a recent scrape stand in for new ones.
func (m *Monitor) SnapshotForFleet(ctx context.Context) *judge.Snapshot {
	const longestScrapeInterval = 70 * time.Second
	scraped, info, config := m.scraped.Load(), m.info.Last(), m.active.Load()
	isScraped := scraped != nil && time.Since(*scraped) < longestScrapeInterval
	answered := info.Value != nil && !webclient.CauseOf(info.Value.Err).Down()
	replaced := config.Process != nil && (config.Process.Started.After(info.Ended) || config.Process.Exited())
	if isScraped && answered && !replaced {
		return m.submit(m.observe(ctx, askNothing))
	}
	return m.submit(m.observe(ctx, askAll))
}

// submit hands an observation to the goroutine that owns the state.
func (m *Monitor) submit(seen judge.Observed) *judge.Snapshot {
	submitted := submission{seen, make(chan *judge.Snapshot, 1)}
	select {
	case m.submissions <- submitted:
		return <-submitted.snapshot
	case <-m.stopped:
		_, snapshot := m.state.Next(seen)
		return snapshot
	}
}

func waitFor(ctx context.Context, done <-chan struct{}, until time.Time) {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(time.Until(until)):
	}
}
