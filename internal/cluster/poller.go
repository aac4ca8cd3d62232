package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/webclient"
)

const (
	requestTimeout = 4 * time.Second
	listTimeout    = 30 * time.Second
)

// The kinds of request.
const (
	apiInfo       = "info"
	apiJMX        = "jmx"
	apiNodes      = "nodes"
	apiStatistics = "appstatistics"
	apiMetrics    = "metrics"
	apiApps       = "apps"
	apiAttempts   = "appattempts"
	apiState      = "state"
)

var errNoActive = errors.New("no ResourceManager says that it is active")

// poller makes the requests for one configuration. Each round finds the active ResourceManager and decides about
// the store; the slower work follows each round on its own, so that it never holds one up.
type poller struct {
	*Monitor
	settings  settings.Cluster
	zooKeeper *zooKeeper
	cancel    context.CancelFunc
	running   sync.WaitGroup
	wake      chan struct{} // asks for a round now

	// Under the Monitor's lock.
	active           target
	detector         detector
	ensemble         ensemble
	hurried          term // the last one for which a round was called early
	scanErr, walkErr error
}

// target is one ResourceManager, during a term if it is the active one.
type target struct {
	index int
	term  term
}

func (t target) exists() bool { return t.term != term{} }

func startPoller(ctx context.Context, m *Monitor, settings settings.Cluster) *poller {
	store := settings.Store
	allRetries := time.Duration(min(store.Retries, 1e6)) * min(store.RetryInterval, time.Hour)
	p := &poller{Monitor: m, settings: settings, zooKeeper: newZooKeeper(store), wake: make(chan struct{}, 1)}
	p.detector.policy = policy{m.options.Interval, patienceFor(min(store.SessionTimeout, time.Hour), allRetries), store.RetryInterval}
	m.update(func(s *Snapshot) {
		s.ResourceManagers, s.Collectors, s.Nodes, s.ZooKeeper = nil, nil, nil, nil
		s.Store = StateStore{MaxBuffer: s.Store.MaxBuffer}
		for _, rm := range settings.ResourceManagers {
			s.ResourceManagers = append(s.ResourceManagers, ResourceManager{ID: rm.ID, URL: rm.URL})
		}
	})
	ctx, p.cancel = context.WithCancel(ctx)
	var followers []chan struct{}
	for _, job := range []func(context.Context){p.readJVMs, p.nodeReader(), p.scan, p.walker()} {
		due := make(chan struct{}, 1)
		followers = append(followers, due)
		p.running.Go(func() {
			for range due {
				job(ctx)
			}
		})
	}
	p.running.Go(func() { p.rounds(ctx, followers) })
	return p
}

func (p *poller) stop() {
	if p != nil {
		p.cancel()
		p.running.Wait()
		p.zooKeeper.close()
	}
}

func (p *poller) rounds(ctx context.Context, followers []chan struct{}) {
	ticker := time.NewTicker(p.options.Interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		p.round(ctx)
		for _, due := range followers {
			nudge(due)
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-p.wake:
		}
	}
	for _, due := range followers {
		close(due)
	}
}

func nudge(due chan<- struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}

// publish changes the snapshot, unless the poller is stopping: what a cancelled request says is not a fault.
func (p *poller) publish(ctx context.Context, change func(*Snapshot)) {
	if ctx.Err() == nil {
		p.update(change)
	}
}

// ask makes one request inside the budget, and notes how it went.
func ask[Reply any](ctx context.Context, p *poller, to target, kind string, request func(api.ResourceManager, context.Context) (Reply, error)) (Reply, error) {
	if err := p.budget.Wait(ctx); err != nil {
		var none Reply
		return none, err
	}
	timeout := requestTimeout
	if kind == apiNodes || kind == apiApps {
		timeout = listTimeout
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	rm := api.ResourceManager{Client: p.options.Client, Endpoint: webclient.Endpoint{URL: p.settings.ResourceManagers[to.index].URL}}
	reply, err := request(rm, bounded)
	p.publish(ctx, func(s *Snapshot) {
		if !to.exists() || to == p.active {
			p.noteRequest(s, to.index, kind, err)
		}
	})
	return reply, err
}

func (p *poller) noteRequest(s *Snapshot, index int, kind string, err error) {
	rm := s.changeResourceManager(index)
	rm.Failures = slices.DeleteFunc(slices.Clone(rm.Failures), func(f Failure) bool { return f.API == kind })
	subject := "ResourceManager " + rm.ID + " " + kind
	if err == nil {
		p.journal.Fine(subject, "cleared")
		return
	}
	cause := webclient.CauseOf(err)
	rm.Failures = append(rm.Failures, Failure{kind, cause, err.Error()})
	p.journal.Trouble(subject, string(cause), err.Error())
}

// clearFailures is for requests that are no longer made.
func (p *poller) clearFailures(s *Snapshot, index int, apis ...string) {
	for _, api := range apis {
		p.noteRequest(s, index, api, nil)
	}
}

// changeResourceManager returns an entry that no earlier snapshot shares.
func (s *Snapshot) changeResourceManager(index int) *ResourceManager {
	s.ResourceManagers = slices.Clone(s.ResourceManagers)
	return &s.ResourceManagers[index]
}
