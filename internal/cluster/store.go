package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// judgeStore ends a round with the decision about the store's writes.
func (p *poller) judgeStore(ctx context.Context, started time.Time, active target, info api.ClusterInfo, e ensemble) {
	r := round{at: started, term: active.term, inZooKeeper: e.inZooKeeper, zooKeeperHealthy: e.healthy, reconnects: e.reconnects}
	err := errNoActive
	if active.exists() {
		r.counts, err = ask(ctx, p, active, apiStatistics, api.ResourceManager.AppCounts)
	}
	counted := err == nil
	if counted && (e.committed == nil || p.settings.Store.TimerWrites) {
		var events int64
		events, err = ask(ctx, p, active, apiMetrics, api.ResourceManager.AppEvents)
		r.appEvents = &events
	}
	if err == nil {
		p.publish(ctx, func(s *Snapshot) {
			if r.appEvents == nil {
				r.commits = s.Store.Commits
				p.clearFailures(s, active.index, apiMetrics)
			}
			r.gcSeconds = s.ResourceManagers[active.index].JVM.GCSeconds
			p.detector.observe(r)
			p.detector.savesNothing = info.StateStore == "NullRMStateStore"
		})
		err = p.recheckHead(ctx, active, started)
	}
	p.publish(ctx, func(s *Snapshot) {
		s.Store.NewSaving, s.Store.Writes = nil, nil
		if counted {
			s.Store.NewSaving = &r.counts.NewSaving
		}
		if err == nil {
			s.Store.Writes = p.detector.decide()
			p.logWrites(s.Store.Writes)
		}
		s.setPart(partStateStore, started, cmp.Or(err, p.scanErr))
		p.setMissing(s)
	})
}

// recheckHead makes sure that the oldest write still waits, and if it does not, tries the next few.
func (p *poller) recheckHead(ctx context.Context, active target, since time.Time) error {
	for range 3 {
		p.mu.Lock()
		head, _, found := p.detector.queue.head(p.detector.lastCommit)
		var app api.App
		if found = found && head.checked.Before(since); found {
			app = head.App
		}
		p.mu.Unlock()
		if !found {
			break
		}
		if err := p.inspect(ctx, active, app); err != nil {
			return err
		}
	}
	return nil
}

func (p *poller) logWrites(writes *Writes) {
	if writes == nil {
		return
	}
	if !writes.Stalled {
		// A new term begins without a stall, but only a commit or an empty queue shows that it is over.
		if writes.settled {
			p.journal.Fine("suspect", "none")
			p.journal.Fine("state store", "not stalled")
		}
		return
	}
	p.journal.Trouble("state store", "stalled, likely cause "+string(writes.Cause), fmt.Sprintf("a write has waited %.0f s", writes.OldestPendingSeconds))
	if s := writes.Suspect; s != nil {
		p.journal.Trouble("suspect", fmt.Sprintf("%s confirmed=%t", s.Application, s.Confirmed),
			fmt.Sprintf("attempt=%s user=%s am_host=%s am_container=%s: %s", s.Attempt, s.User, s.AMHost, s.AMContainer, s.Reason))
	} else {
		p.journal.Fine("suspect", "none")
	}
}

func (p *poller) setMissing(s *Snapshot) {
	missing := slices.Clone(p.ensemble.missing)
	if p.walkErr != nil && p.ensemble.walkable() {
		missing = append(missing, MissingSignal{signalSizes, missingCause(p.walkErr)})
	}
	if p.detector.noFinish {
		missing = append(missing, MissingSignal{"attempt_finish", "unsupported"})
	}
	if p.detector.shortLists > 1 { // one short list may have met an application's end
		missing = append(missing, MissingSignal{"applications", "forbidden"})
	}
	if p.detector.noViewRights {
		missing = append(missing, MissingSignal{"application_details", "forbidden"})
	}
	s.Store.Missing = missing
}
