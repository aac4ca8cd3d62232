package cluster

import (
	"errors"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/webclient"
)

// plainReading turns a server's errors into the plain values that package store decides by.
func plainReading(reading zk.Reading) store.Reading {
	count := func(c zk.Count) store.Count { return store.Count{Value: c.Value, Missing: missingCause(c.Err)} }
	server, err := store.Server{Address: reading.Server, Up: new(zk.Answered(reading.Commits.Err))}, reading.Commits.Err
	if !*server.Up || errors.Is(err, zk.ErrForbidden) {
		server.Error = err.Error()
	}
	if cause := webclient.CauseOf(err); !*server.Up && (cause == webclient.DNS || cause == webclient.ExporterError || errors.Is(err, zk.ErrTLS)) {
		server.Up = nil
	}
	return store.Reading{Server: server, Commits: count(reading.Commits), Epoch: count(reading.Epoch), Reconnects: count(reading.Reconnects)}
}

func missingCause(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, zk.ErrForbidden):
		return "forbidden"
	case errors.Is(err, zk.ErrNoNode):
		return "no_node"
	case errors.Is(err, zk.ErrNoCounter):
		return "unsupported"
	case errors.Is(err, zk.ErrTLS):
		return "tls"
	case probe.OutOfResources(err):
		return string(webclient.ExporterError)
	}
	return "unreachable"
}

func (p *probes) walk() (*store.Sizes, error) {
	sizes, err := p.store.Walk(p.ctx)
	if err != nil {
		return nil, err
	}
	return &store.Sizes{Znode: store.Largest(sizes.Znode), Listing: store.Largest(sizes.Listing)}, nil
}

// election ignores errors: what it cannot read leaves it unexplained why no ResourceManager is active, and nothing else.
func (p *probes) election(electionPath string, managers ha.ResourceManagers) ha.ElectionReading {
	reading := ha.ElectionReading{Pools: map[string]*api.BufferPool{}}
	if p.store != nil && electionPath != "" {
		lock, _ := p.store.ElectionLock(p.ctx, electionPath)
		reading.Lock = ha.ElectionLock(lock)
	}
	for i, rm := range managers {
		if rm.IsStandby() {
			reading.Pools[rm.ID], _ = ask(p, question{target{index: i}, apiJMX, "BufferPool"}, unlessRedirected(api.ResourceManager.BufferPool))
		}
	}
	return reading
}
