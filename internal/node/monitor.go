// Package node watches one worker.
//
// A scrape runs the probes (observe.go) and hands what they saw to the goroutine that owns the state. That goroutine folds it in
// with pure functions (state.go, dirs.go, scripts.go, daemon.go, readiness.go) and returns an immutable snapshot.
// Between scrapes, watch.go samples the disks, and makes such a look itself when something has changed.
// Which settings are in force is decided in the same way: config_watcher.go does the I/O, and config.go the deciding.
package node

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/webclient"
)

// Enabled says which inputs are looked at. One that is not is unknown.
type Enabled struct {
	Dirs, Scripts, NodeManager, Shuffle, Log bool
}

// Options are a monitor's settings. What Source leaves empty is taken from the running NodeManager.
type Options struct {
	Source settings.Source
	// UserNamed is set if the operator has said whose the NodeManager is.
	UserNamed       bool
	Enabled         Enabled
	Policy          Policy
	WriteProbe      bool
	MaintenanceFile string
	// LogFile is the NodeManager's log, if it is not to be searched for.
	LogFile string
	Client  *webclient.Client
	Threads *probe.Threads
	Logger  *slog.Logger
}

// Monitor is safe for concurrent use.
type Monitor struct {
	options       Options
	config        *configWatcher
	info          probe.Gate[reply[api.NodeInfo]]
	metrics       probe.Gate[reply[api.NodeMetrics]]
	startRequests probe.Gate[reply[int]]
	inspection    probe.Gate[inspection]
	obstacles     probe.Gate[obstacles]
	log           logReader
	physicalMB    int64
	ext4          disk.Ext4
	marker        probe.Gate[reply[time.Time]]
	// diskFacts is from Watch, and latest is the last snapshot that changed the state.
	diskFacts atomic.Pointer[diskFacts]
	latest    atomic.Pointer[Snapshot]

	scrapes chan scrape
	// state belongs to run. Once stopped is closed it changes no more, and anybody may read it.
	state   state
	stopped chan struct{}
}

type scrape struct {
	seen     observations
	snapshot chan *Snapshot
}

// Start watches the configuration and runs the scripts until the context ends. It does not block.
func Start(ctx context.Context, options Options) *Monitor {
	m := &Monitor{
		options: options, config: newConfigWatcher(options), scrapes: make(chan scrape), stopped: make(chan struct{}),
		log: logReader{options: options}, physicalMB: physicalMB(), state: state{policy: options.Policy, enabled: options.Enabled},
	}
	m.diskFacts.Store(&diskFacts{})
	go m.config.run(ctx)
	go m.run(ctx)
	return m
}

func (m *Monitor) run(ctx context.Context) {
	defer close(m.stopped)
	changes := journal.New(m.options.Logger)
	for due := time.Tick(watchInterval); ; {
		select {
		case <-ctx.Done():
			return
		case scrape := <-m.scrapes:
			next, snapshot := m.state.next(scrape.seen)
			if m.Ready() && m.state.accepts(scrape.seen) {
				recordChanges(changes, snapshot, m.state.readiness)
				m.state = next
				m.latest.Store(new(*snapshot))
			}
			snapshot.Changes, snapshot.Episodes = changes.Recent(), new(m.state.episodes)
			scrape.snapshot <- snapshot
		case <-due:
			config := m.config.active.Load()
			if m.Ready() {
				recordConfig(changes, config.status)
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

// Ready reports whether the first attempt to read the configuration is over.
func (m *Monitor) Ready() bool {
	select {
	case <-m.config.ready:
		return true
	default:
		return false
	}
}

// Reload reads the configuration again in the background, and keeps the old one on an error.
func (m *Monitor) Reload() { offer(m.config.reloads, struct{}{}) }

// Snapshot returns by the end of the context, with whatever has answered.
func (m *Monitor) Snapshot(ctx context.Context) *Snapshot {
	if deadline, bounded := ctx.Deadline(); bounded && !m.Ready() {
		waitFor(ctx, m.config.ready, time.Now().Add(time.Until(deadline)/2))
	}
	return m.judge(m.observe(ctx, m.config.active.Load()))
}

func (m *Monitor) judge(seen observations) *Snapshot {
	if seen.info != nil && seen.info.value != nil {
		offer(m.config.nodeInfos, *seen.info.value)
	}
	scrape := scrape{seen, make(chan *Snapshot, 1)}
	select {
	case m.scrapes <- scrape:
		return <-scrape.snapshot
	case <-m.stopped:
		_, snapshot := m.state.next(seen)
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

// offer drops the value if one is already waiting.
func offer[T any](queue chan<- T, value T) {
	select {
	case queue <- value:
	default:
	}
}
