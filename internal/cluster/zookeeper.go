package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/webclient"
)

const roundsBetweenWalks = 12

// The signals that come from ZooKeeper.
const (
	signalCommits    = "commits"
	signalEpoch      = "epoch"
	signalReconnects = "reconnects"
	signalSizes      = "sizes"
)

// zooKeeper turns the servers' readings into one view of the ensemble. Only the rounds touch its fields, apart from store.
type zooKeeper struct {
	settings settings.StateStore
	store    *zk.Store // nil when we cannot or need not ask

	otherStore   bool // by the ResourceManager's word
	unused       bool // there is no election either, so the address is a leftover, as in many stock configurations
	everAnswered bool
	commits      *int64
	reconnects   map[string]int64 // the last count of each server
	reconnected  int64            // their rises, summed
}

// ensemble is ZooKeeper in one round. A nil field is unknown.
type ensemble struct {
	readings          []zk.Reading
	inZooKeeper       bool // the state store is there
	healthy           *bool
	committed         *int64 // since the last round
	epoch, reconnects *int64
	missing           []MissingSignal
}

func newZooKeeper(settings settings.StateStore) *zooKeeper {
	z := &zooKeeper{settings: settings, reconnects: map[string]int64{}}
	if len(settings.Address.Servers) > 0 && !settings.TLS {
		z.store = zk.NewStore(settings.Address, settings.ParentPath, settings.Credentials)
	}
	return z
}

func (z *zooKeeper) close() {
	if z.store != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		z.store.Close(ctx)
	}
}

func (z *zooKeeper) read(ctx context.Context, thorough bool) []zk.Reading {
	if z.store == nil || z.unused {
		return nil
	}
	return z.store.Read(ctx, thorough)
}

// interpret weighs the readings against what the ResourceManagers say.
func (z *zooKeeper) interpret(readings []zk.Reading, infos []api.ClusterInfo) ensemble {
	e := ensemble{readings: readings}
	var connected *bool
	for _, info := range infos {
		if info.Active() {
			connected = info.ZooKeeperConnected
			if info.StateStore != "" {
				z.otherStore = info.StateStore != "ZKRMStateStore"
			}
		}
	}
	if z.unused = z.otherStore && len(infos) == 1; z.unused {
		e.readings = nil
	}
	answering := slices.DeleteFunc(slices.Clone(e.readings), func(r zk.Reading) bool { return !zk.Answered(r.Commits.Err) })
	z.everAnswered = z.everAnswered || len(answering) > 0
	e.inZooKeeper, e.healthy = !z.otherStore, connected
	// A ZooKeeper that has never answered may only be closed to this host, and then the ResourceManager knows better.
	if z.store != nil && (connected == nil || *connected && z.everAnswered) {
		e.healthy = new(len(answering) > 0)
	}
	if cause := z.whyNoSignals(len(answering)); cause != "" {
		for _, signal := range []string{signalCommits, signalEpoch, signalReconnects, signalSizes} {
			e.missing = append(e.missing, MissingSignal{signal, cause})
		}
		return e
	}
	if commits := e.newest(signalCommits, answering, func(r zk.Reading) zk.Count { return r.Commits }); commits != nil {
		e.committed = new(int64(0))
		if z.commits != nil {
			*e.committed = max(0, *commits-*z.commits)
		}
		z.commits = commits
	}
	if z.settings.KeepsEpoch {
		e.epoch = e.newest(signalEpoch, answering, func(r zk.Reading) zk.Count { return r.Epoch })
	} else {
		e.missing = append(e.missing, MissingSignal{signalEpoch, "not_configured"})
	}
	z.sumReconnects(&e, answering)
	return e
}

func (z *zooKeeper) whyNoSignals(answering int) string {
	switch {
	case z.otherStore:
		return "other_store"
	case z.settings.TLS:
		return "unsupported"
	case z.store == nil:
		return "not_configured"
	case answering == 0:
		return "unreachable"
	}
	return ""
}

// newest takes the highest count, because a follower may lag.
func (e *ensemble) newest(signal string, readings []zk.Reading, pick func(zk.Reading) zk.Count) (newest *int64) {
	for _, reading := range readings {
		if count := pick(reading); count.Err == nil && (newest == nil || count.Value > *newest) {
			newest = &count.Value
		}
	}
	if newest == nil {
		e.missing = append(e.missing, MissingSignal{signal, missingCause(pick(readings[0]).Err)})
	}
	return newest
}

// sumReconnects needs every answering server's count, because the ResourceManager may retry on any of them.
func (z *zooKeeper) sumReconnects(e *ensemble, answering []zk.Reading) {
	for _, reading := range answering {
		count := reading.Reconnects
		if count.Err != nil {
			e.missing = append(e.missing, MissingSignal{signalReconnects, missingCause(count.Err)})
			return
		}
		if last, seen := z.reconnects[reading.Server]; seen {
			z.reconnected += max(0, count.Value-last)
		}
		z.reconnects[reading.Server] = count.Value
	}
	e.reconnects = new(z.reconnected)
}

func missingCause(err error) string {
	switch {
	case errors.Is(err, zk.ErrForbidden):
		return "forbidden"
	case errors.Is(err, zk.ErrNoNode):
		return "no_node"
	case errors.Is(err, zk.ErrNoCounter):
		return "unsupported"
	}
	return "unreachable"
}

func (p *poller) setZooKeeper(s *Snapshot, e ensemble) {
	s.ZooKeeper, s.Store.Commits = nil, nil
	for _, reading := range e.readings {
		server, err := ZooKeeperServer{Address: reading.Server, Up: new(true)}, reading.Commits.Err
		if zk.Answered(err) {
			p.journal.Fine("ZooKeeper "+server.Address, "up")
		} else {
			server.Up, server.Error = new(false), err.Error()
			if webclient.CauseOf(err) == webclient.DNS {
				server.Up = nil
			}
			p.journal.Trouble("ZooKeeper "+server.Address, "not answering", server.Error)
		}
		s.ZooKeeper = append(s.ZooKeeper, server)
	}
	if e.committed != nil {
		p.commits += *e.committed
		s.Store.Commits = new(p.commits)
	}
	p.ensemble = e
	p.setMissing(s)
}

// walker returns the job that measures the store's znodes.
func (p *poller) walker() func(context.Context) {
	var next time.Time
	return func(ctx context.Context) {
		p.mu.Lock()
		possible := p.ensemble.walkable()
		p.mu.Unlock()
		if possible && time.Now().Before(next) {
			return
		}
		var largest *zk.Sizes
		var err error
		next = time.Time{}
		if possible {
			var sizes zk.Sizes
			if sizes, err = p.zooKeeper.store.Walk(ctx); err == nil {
				largest = &sizes
			}
			next = time.Now().Add(roundsBetweenWalks * p.options.Interval)
		}
		p.publish(ctx, func(s *Snapshot) {
			s.Store.Largest, p.walkErr, p.walked = largest, err, true
			p.setMissing(s)
		})
	}
}

func (e ensemble) walkable() bool {
	return !slices.ContainsFunc(e.missing, func(m MissingSignal) bool { return m.Signal == signalSizes })
}
