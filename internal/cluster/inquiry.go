package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/explain"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/webclient"
)

const (
	// The inquiry ends after inquiryTime. The workers get workersTime of that, which leaves some for comparing them.
	inquiryTime, workersTime = 13 * time.Second, 8 * time.Second
	// maxAttempts is how many of an application's last attempts are read.
	maxAttempts = 5
)

// Inquire gathers what the active ResourceManager and the workers' exporters know of one application. It fails only if the application cannot be read.
func Inquire(ctx context.Context, options Options, id string) (explain.Facts, error) {
	ctx, cancel := context.WithTimeout(ctx, inquiryTime)
	defer cancel()
	s, p := newState(options), newPoller(ctx, options).probes
	s.afterConfig(p.loadConfig(nil))
	if s.settings == nil {
		return explain.Facts{}, s.Config.Err
	}
	p = p.forSettings(ctx, *s.settings, func(context.Context, requestOutcome) {})
	defer p.close()
	seen := p.daemons(false, false)
	s.afterDaemons(result[daemons]{value: seen, asked: time.Now()})
	if !s.active.isActive() {
		return explain.Facts{}, errors.Join(append([]error{ErrNoActive}, seen.errs...)...)
	}
	rm := s.ResourceManagers.Active()
	facts := explain.Facts{ID: id, Now: time.Now(), ResourceManager: rm.ID, Info: *rm.Info}
	app, err := ask(p, question{s.active, apiApp, id}, func(rm api.ResourceManager, ctx context.Context) (api.App, error) { return rm.App(ctx, id) })
	if err == nil {
		facts.App = &app
	} else if !errors.Is(err, webclient.ErrNotFound) {
		return facts, err
	}
	list, err := p.nodes(s.active, s.settings.Hosts)
	s.afterNodes(s.active, nil, result[nodeList]{value: list, err: err, asked: facts.Now, received: facts.Now})
	var view *fleet.View
	inParallel(2, func(i int) {
		switch {
		case i == 0:
			view = p.trace(s.Nodes, id)
		case facts.App == nil:
			facts.Refusal = refusalOf(id, p.log(s.active.index, rm).Refusals(facts.Now))
		default:
			p.addAttempts(s.active, &facts)
			p.addScheduler(s.active, &facts)
		}
	})
	facts.Cluster.Nodes, facts.Cluster.NotReady, facts.Trace = s.Nodes, view.NotReady(), *view.Traced
	for _, worker := range view.Workers {
		if worker.State.Present() {
			facts.Asked++
		}
		if worker.State.Present() && worker.HasAnswered {
			facts.Answered++
		}
	}
	return facts, nil
}

func refusalOf(id string, refusals []yarnlog.Refusal) *yarnlog.Refusal {
	if i := slices.IndexFunc(refusals, func(refusal yarnlog.Refusal) bool { return refusal.Application == id }); i >= 0 {
		return &refusals[i]
	}
	return nil
}

func (p *probes) trace(nodes []roster.Node, id string) *fleet.View {
	if p.options.Workers == nil {
		return &fleet.View{Traced: &compare.Trace{}}
	}
	ctx, cancel := context.WithTimeout(p.ctx, workersTime)
	defer cancel()
	noHolders := func(context.Context, roster.Node) []string { return nil }
	return p.options.Workers.Run(ctx, fleet.Round{Nodes: nodes, HeldBy: noHolders, Trace: id, Progress: p.options.Progress})
}

// addAttempts adds what it can read.
func (p *probes) addAttempts(active target, facts *explain.Facts) {
	q := question{active, apiApp, facts.ID}
	attempts, _ := ask(p, q, func(rm api.ResourceManager, ctx context.Context) ([]api.Attempt, error) {
		return rm.Attempts(ctx, facts.ID)
	})
	for _, attempt := range attempts[max(0, len(attempts)-maxAttempts):] {
		var diagnostics string
		switch {
		case !attempt.Finished.IsZero() || attempt.Number < attempts[len(attempts)-1].Number:
			diagnostics, _ = ask(p, q, func(rm api.ResourceManager, ctx context.Context) (string, error) {
				return rm.AttemptDiagnostics(ctx, facts.ID, attempt)
			})
		case facts.App.Containers > 0:
			facts.LastAllocation, _ = ask(p, q, func(rm api.ResourceManager, ctx context.Context) (time.Time, error) {
				return rm.LastAllocation(ctx, facts.ID, attempt)
			})
		}
		facts.Attempts = append(facts.Attempts, explain.Attempt{Attempt: attempt, Diagnostics: diagnostics})
	}
}

// addScheduler adds what it can read, and only for an application that asks for something.
func (p *probes) addScheduler(active target, facts *explain.Facts) {
	if facts.App.Request == nil {
		return
	}
	counts, _ := ask(p, question{to: active, kind: apiStatistics}, api.ResourceManager.AppCounts)
	b := &work.Backlog{RunningCount: counts[api.RunningApps]}
	b.Queues, _ = p.queues(active)
	_ = p.addApps(active, b, api.Running, min(counts[api.RunningApps], work.SampleSize), b) // without them, a deadlock reads as a full cluster
	facts.Cluster = b.Cluster(nil, nil)                                                     // the nodes are added once the workers have answered
}
