package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/webclient"
)

// round asks every ResourceManager and ZooKeeper server at once, so that their answers are of one moment.
// The rest goes only to the active: a standby redirects, or hangs.
func (p *poller) round(ctx context.Context) {
	started := time.Now()
	p.mu.Lock()
	suspicious := p.detector.suspicious()
	p.mu.Unlock()

	infos := make([]api.ClusterInfo, len(p.settings.ResourceManagers))
	errs := make([]error, len(infos))
	var group sync.WaitGroup
	for i := range infos {
		group.Go(func() { infos[i], errs[i] = ask(ctx, p, target{index: i}, apiInfo, api.ResourceManager.Info) })
	}
	readings := p.zooKeeper.read(ctx, suspicious)
	group.Wait()

	var active target
	for i, info := range infos {
		if info.Active() && info.Started.After(active.term.started) {
			active = target{i, term{p.settings.ResourceManagers[i].ID, info.Started}}
		}
	}
	ensemble := p.zooKeeper.interpret(readings, infos)
	p.publish(ctx, func(s *Snapshot) {
		s.setPart(partResourceManagers, started, s.setResourceManagers(infos, errs))
		p.setActive(s, active)
		p.countFailovers(s, started, ensemble.epoch)
		p.setZooKeeper(s, ensemble)
	})
	p.judgeStore(ctx, started, active, infos[active.index], ensemble)
}

// setResourceManagers returns the errors that leave a ResourceManager's state unknown. Being down is an answer.
func (s *Snapshot) setResourceManagers(infos []api.ClusterInfo, errs []error) (refusals error) {
	for i, err := range errs {
		rm := s.changeResourceManager(i)
		switch {
		case err == nil:
			rm.Up, rm.Info = new(true), &infos[i]
		case webclient.CauseOf(err).Down():
			rm.Up, rm.Info, rm.JVM = new(false), nil, api.JVM{}
		default:
			rm.Up, rm.Info, rm.JVM = nil, nil, api.JVM{}
			refusals = errors.Join(refusals, err)
		}
	}
	return refusals
}

func (p *poller) setActive(s *Snapshot, active target) {
	if previous := p.active; previous.exists() && previous != active {
		p.clearFailures(s, previous.index, apiNodes, apiStatistics, apiMetrics, apiApps, apiAttempts, apiState)
		s.Nodes, s.Store.NewSaving, s.Store.Writes, p.scanErr = nil, nil, nil, nil
	}
	p.active = active
	switch count, known := s.Active(); {
	case count == 1:
		p.journal.Fine("active ResourceManager", active.term.id)
	case known:
		p.journal.Trouble("active ResourceManager", fmt.Sprintf("%d are active", count), "")
	}
}

func (p *poller) countFailovers(s *Snapshot, now time.Time, epoch *int64) {
	if added := p.failovers.observe(now, p.active.term, epoch); added > 0 {
		latest := p.failovers.recent[0]
		p.options.Logger.Warn("Failover", "count", added, "from", latest.From, "to", latest.To)
	}
	s.Failovers, s.RecentFailovers = p.failovers.total, p.failovers.recent
}

func (p *poller) readJVMs(ctx context.Context) {
	started := time.Now()
	p.mu.Lock()
	managers := p.state.ResourceManagers
	p.mu.Unlock()
	errs := make([]error, len(managers))
	var group sync.WaitGroup
	for i, rm := range managers {
		group.Go(func() {
			var jvm api.JVM
			if rm.Info != nil {
				jvm, errs[i] = ask(ctx, p, target{index: i}, apiJMX, func(rm api.ResourceManager, ctx context.Context) (api.JVM, error) {
					jvm, err := rm.JVM(ctx)
					if webclient.CauseOf(err) == webclient.Redirect { // a standby before 3.x has no figures of its own to give
						return jvm, nil
					}
					return jvm, err
				})
			}
			p.publish(ctx, func(s *Snapshot) {
				s.changeResourceManager(i).JVM = jvm
				if rm.Info == nil {
					p.clearFailures(s, i, apiJMX)
				}
			})
		})
	}
	group.Wait()
	p.publish(ctx, func(s *Snapshot) { s.setPart(partJVM, started, errors.Join(errs...)) })
}
