package cluster

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/webclient"
)

const configPatience = 10 * time.Second

// probes does the I/O for one configuration. It is safe for concurrent use.
type probes struct {
	ctx      context.Context
	cancel   context.CancelFunc
	options  Options
	budget   *rate.Limiter
	backOff  *backOff
	lookups  map[string]lookup
	config   probe.Gate[loaded]
	logGates []probe.Gate[ha.Log] // by ResourceManager
	managers []settings.ResourceManager
	store    *zk.Store // nil when no ZooKeeper is named
	report   func(context.Context, requestOutcome)
}

// target is one ResourceManager, with its term if it is asked as the active one.
type target struct {
	index int
	term  stall.Term
}

func (t target) isActive() bool { return t.term != stall.Term{} }

type requestOutcome struct {
	to   target
	kind string
	err  error
}

func (p *probes) forSettings(ctx context.Context, s settings.Cluster, report func(context.Context, requestOutcome)) *probes {
	next := &probes{options: p.options, budget: p.budget, managers: s.ResourceManagers, report: report, backOff: newBackOff(), lookups: map[string]lookup{}}
	next.logGates = make([]probe.Gate[ha.Log], len(s.ResourceManagers))
	next.ctx, next.cancel = context.WithCancel(ctx)
	if s.Store.HasAddress() {
		next.store = zk.NewStore(s.Store.Address, s.Store.ParentPath, s.Store.Access, p.options.Identity)
	}
	return next
}

// close cancels what is in flight, and ends the ZooKeeper sessions.
func (p *probes) close() {
	p.cancel()
	if p.store != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		p.store.Close(ctx)
	}
}

// loaded has no settings if its status has an error.
type loaded struct {
	settings *settings.Cluster
	status   settings.Status
}

func (p *probes) loadConfig(mustExist []string) loaded {
	source := p.options.Source
	source.MustExist = mustExist
	outcome := p.config.Start(configPatience, func() (l loaded) {
		l.settings, l.status = settings.LoadCluster(source)
		return l
	}).Wait(p.ctx)
	if !outcome.Current {
		return loaded{status: settings.Status{Err: conf.HungError(source.Dir)}}
	}
	return *outcome.Value
}

// inParallel calls work with each number below count. A panic is passed on to the caller, whose guard can catch it.
func inParallel(count int, work func(i int)) {
	bugs := make([]*condition.Panic, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { bugs[i] = condition.Guard(func() { work(i) }) })
	}
	group.Wait()
	if bug := cmp.Or(bugs...); bug != nil {
		panic(bug)
	}
}

// daemons is what every ResourceManager and ZooKeeper server said at one moment.
type daemons struct {
	infos     []api.ClusterInfo
	errs      []error
	zooKeeper []store.Reading
}

func (p *probes) daemons(askZooKeeper, newSessions bool) daemons {
	count := len(p.managers)
	seen := daemons{infos: make([]api.ClusterInfo, count), errs: make([]error, count)}
	inParallel(count+1, func(i int) {
		if i < count {
			seen.infos[i], seen.errs[i] = ask(p, question{to: target{index: i}, kind: apiInfo}, api.ResourceManager.Info)
		} else if askZooKeeper && p.store != nil {
			for _, reading := range p.store.Read(p.ctx, newSessions) {
				seen.zooKeeper = append(seen.zooKeeper, plainReading(reading))
			}
		}
	})
	return seen
}

// jvmReading has a process only if that was asked for.
type jvmReading struct {
	jvm     api.JVM
	process *api.Process
}

// jvms asks the ResourceManagers that answered the poll.
func (p *probes) jvms(managers ha.ResourceManagers) ([]jvmReading, error) {
	readings, errs := make([]jvmReading, len(managers)), make([]error, len(managers))
	inParallel(len(managers), func(i int) {
		if managers[i].Info == nil {
			return
		}
		readings[i].jvm, errs[i] = ask(p, question{target{index: i}, apiJMX, "JvmMetrics"}, unlessRedirected(api.ResourceManager.JVM))
		if errs[i] != nil || !mayBeNewProcess(managers[i]) {
			return
		}
		process, err := ask(p, question{target{index: i}, apiJMX, "Runtime"}, unlessRedirected(api.ResourceManager.Process))
		if err == nil {
			readings[i].process = &process
		}
		errs[i] = err
	})
	return readings, errors.Join(errs...)
}

func mayBeNewProcess(rm ha.ResourceManager) bool {
	return rm.Info != nil && !rm.Info.Started.Equal(rm.ProcessOf)
}

// unlessRedirected allows for a standby before Hadoop 3, which redirects /jmx to the active and so has no figures to give.
func unlessRedirected[Reply any](request func(api.ResourceManager, context.Context) (Reply, error)) func(api.ResourceManager, context.Context) (Reply, error) {
	return func(rm api.ResourceManager, ctx context.Context) (Reply, error) {
		reply, err := request(rm, ctx)
		if webclient.CauseOf(err) == webclient.Redirect {
			return reply, nil
		}
		return reply, err
	}
}
