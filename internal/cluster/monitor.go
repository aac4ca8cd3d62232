package cluster

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/webclient"
)

// Options are the cluster command's settings.
type Options struct {
	// Name is the operator's for the cluster, and Hostname is this host's. Either may be empty.
	Name, Hostname string

	Source             settings.ClusterSource
	Client             *webclient.Client
	Identity           *auth.Identity // for ZooKeeper; nil without Kerberos
	Logger             *slog.Logger
	Interval           time.Duration
	RequestsPerSecond  float64 // to all ResourceManagers together
	ExpectedNodes      int     // 0 leaves it to the include file
	ExpectedNodesGiven bool    // so 0 without an include file means that no node is expected
	ForgetAfter        time.Duration
	// LogFiles is by the id of a ResourceManager, or by "" for any.
	LogFiles map[string]string
	// Workers is nil unless their exporters are to be asked. Progress may be nil.
	Workers  *fleet.Client
	Progress func(done, total int)
}

// Monitor is safe for concurrent use.
type Monitor struct {
	options Options
	latest  atomic.Pointer[published]
}

// published is a snapshot, and a channel that is closed when there is a newer one.
type published struct {
	snapshot Snapshot
	outdated chan struct{}
}

// New returns a monitor that has seen nothing yet.
func New(options Options) *Monitor {
	m := &Monitor{options: options}
	m.latest.Store(&published{newState(options).Snapshot, make(chan struct{})})
	return m
}

// Run polls until the context ends. It is the goroutine that owns the state.
func (m *Monitor) Run(ctx context.Context) {
	p, changes := newPoller(ctx, m.options), journal.New(m.options.Logger)
	defer func() { p.probes.close() }()
	for ticks := time.Tick(m.options.Interval); ; {
		p.judge()
		p.notePanic(condition.Guard(p.startDueJobs))
		previous := m.latest.Load()
		p.notePanic(condition.Guard(func() { recordChanges(changes, m.options.Logger, previous.snapshot, p.state.Snapshot) }))
		p.state.Changes = changes.Recent()
		m.latest.Store(&published{p.state.Snapshot, make(chan struct{})})
		close(previous.outdated)
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			p.config.due, p.poll.due = true, true
		case apply := <-p.results:
			p.notePanic(condition.Guard(apply))
		}
	}
}

// Snapshot returns the latest snapshot. It waits only at the start, for the first poll.
func (m *Monitor) Snapshot(ctx context.Context) Snapshot { return m.await(ctx, Snapshot.complete) }

// Ready reports whether the first poll is over.
func (m *Monitor) Ready() bool { return m.latest.Load().snapshot.complete() }

// Once polls until more polls would tell no more, or until its time is up. With a sign of a stall it stays to name the suspect,
// and with a sign of a stuck scheduler until it can tell.
// It then goes on until isFinal takes the latest snapshot.
func (m *Monitor) Once(ctx context.Context, isFinal func(Snapshot) bool) Snapshot {
	// How long it waits for the walk of ZooKeeper, for the logs and for a full heap to be collected, and for those two signs.
	const longestWalk, longestCalm, longestWait = 10 * time.Second, 40 * time.Second, 5 * time.Minute
	calm, endCalm := context.WithTimeout(ctx, longestCalm)
	defer endCalm()
	stalled, endStalled := context.WithTimeout(ctx, longestWait)
	defer endStalled()
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { m.Run(ctx) })

	walk, endWalk := context.WithTimeout(ctx, longestWalk)
	defer endWalk()
	m.await(walk, func(s Snapshot) bool { return s.Config.Err != nil || s.walked })
	m.await(calm, func(s Snapshot) bool { return s.settled() && s.isExplained() })
	m.await(stalled, func(s Snapshot) bool { return (s.settled() || !s.suspicious) && s.schedulerIsKnown() })
	m.await(ctx, func(s Snapshot) bool { return !s.AsksWorkers || s.Fleet != nil || s.Nodes == nil })
	return m.await(ctx, isFinal)
}

// await returns the first snapshot for which done holds or that has a Panic, or the latest when the context ends.
func (m *Monitor) await(ctx context.Context, done func(Snapshot) bool) Snapshot {
	for {
		latest := m.latest.Load()
		if snapshot := latest.snapshot; snapshot.Panic != nil || done(snapshot) || ctx.Err() != nil {
			snapshot.Time = time.Now()
			return snapshot
		}
		select {
		case <-latest.outdated:
		case <-ctx.Done():
		}
	}
}
