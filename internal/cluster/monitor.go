package cluster

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/webclient"
)

// The parts of a snapshot, each a collector.
const (
	partResourceManagers = "resourcemanagers"
	partJVM              = "jvm"
	partNodes            = "nodes"
	partStateStore       = "state_store"
)

const (
	longestOnce     = 5 * time.Minute
	longestOnceWalk = 10 * time.Second
)

// Options are the cluster command's settings.
type Options struct {
	Source            settings.ClusterSource
	Client            *webclient.Client
	Logger            *slog.Logger
	Interval          time.Duration
	RequestsPerSecond float64 // to all ResourceManagers together
	ExpectedNodes     int     // 0 leaves it to the include file
	ForgetAfter       time.Duration
}

// Monitor holds what outlives a change of the configuration.
type Monitor struct {
	options Options
	budget  *rate.Limiter
	journal *journal.Journal

	mu        sync.Mutex
	state     Snapshot      // its slices are replaced, never changed
	changed   chan struct{} // closed and replaced at each update
	roster    roster
	failovers failovers
	commits   int64
	walked    bool // a walk of the store has ended, or none can be made
}

// New returns a monitor that has seen nothing yet.
func New(options Options) *Monitor {
	return &Monitor{
		options: options,
		budget:  rate.NewLimiter(rate.Limit(options.RequestsPerSecond), 1),
		journal: journal.New(options.Logger),
		state:   Snapshot{Elastic: options.ForgetAfter > 0, Store: StateStore{MaxBuffer: options.Source.MaxBuffer}},
		changed: make(chan struct{}),
	}
}

// Run polls until the context ends. It follows changes of the configuration, and keeps the last good one.
func (m *Monitor) Run(ctx context.Context) {
	var current *poller
	defer func() { current.stop() }()
	ticker := time.NewTicker(m.options.Interval)
	defer ticker.Stop()
	for {
		if settings := m.load(); settings != nil && (current == nil || !current.follows(*settings)) {
			current.stop()
			current = startPoller(ctx, m, *settings)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (m *Monitor) load() *settings.Cluster {
	settings, status := settings.LoadCluster(m.options.Source)
	m.update(func(s *Snapshot) {
		s.Config = status
		if settings != nil {
			s.ID, s.ExpectedNodes = settings.ID, cmp.Or(m.options.ExpectedNodes, settings.IncludedHosts)
		}
	})
	if status.Err != nil {
		m.journal.Trouble("configuration", "invalid", status.Err.Error())
	} else {
		m.journal.Fine("configuration", "valid")
	}
	return settings
}

func (p *poller) follows(settings settings.Cluster) bool {
	return slices.Equal(p.settings.ResourceManagers, settings.ResourceManagers) && reflect.DeepEqual(p.settings.Store, settings.Store)
}

func (m *Monitor) update(change func(*Snapshot)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.state)
	close(m.changed)
	m.changed = make(chan struct{})
}

// await returns the first snapshot for which done holds, or the latest when the context ends. done runs under the lock.
func (m *Monitor) await(ctx context.Context, done func(Snapshot) bool) Snapshot {
	for {
		m.mu.Lock()
		snapshot, changed := m.state, m.changed
		finished := done(snapshot)
		m.mu.Unlock()
		if finished || ctx.Err() != nil {
			snapshot.Time, snapshot.Changes = time.Now(), m.journal.Recent()
			return snapshot
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Snapshot returns the latest picture. It waits only at the start, for the first.
func (m *Monitor) Snapshot(ctx context.Context) Snapshot { return m.await(ctx, Snapshot.complete) }

// Ready reports whether there is a first picture.
func (m *Monitor) Ready() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state.complete()
}

func (s Snapshot) complete() bool {
	return s.Config.Err != nil || !slices.ContainsFunc([]string{partResourceManagers, partJVM, partNodes, partStateStore},
		func(name string) bool { return s.partIndex(name) < 0 })
}

// Once polls until looking for longer would tell no more, which in a stall takes as long as naming the suspect.
func (m *Monitor) Once(ctx context.Context) Snapshot {
	ctx, cancel := context.WithTimeout(ctx, longestOnce)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { m.Run(ctx) })

	walk, endWalk := context.WithTimeout(ctx, longestOnceWalk)
	defer endWalk()
	m.await(walk, func(s Snapshot) bool { return s.Config.Err != nil || m.walked })
	return m.await(ctx, func(s Snapshot) bool {
		if s.Config.Err != nil || !s.complete() {
			return s.Config.Err != nil
		}
		if s.Store.Writes == nil {
			return s.Collectors[s.partIndex(partStateStore)].Err != nil
		}
		return s.Store.Writes.settled
	})
}

func (s Snapshot) partIndex(name string) int {
	return slices.IndexFunc(s.Collectors, func(part probe.CollectorResult) bool { return part.Name == name })
}

func (s *Snapshot) setPart(name string, started time.Time, err error) {
	s.Collectors = append(slices.DeleteFunc(slices.Clone(s.Collectors), func(part probe.CollectorResult) bool { return part.Name == name }),
		probe.CollectorResult{Name: name, Duration: time.Since(started), Err: err})
	slices.SortFunc(s.Collectors, func(a, b probe.CollectorResult) int { return cmp.Compare(a.Name, b.Name) })
}
