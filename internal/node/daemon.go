package node

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/shuffle"
	"yarn_health_exporter/internal/webclient"
)

// forbiddenPause spaces out requests for a /jmx that is closed to us, because each adds a warning to the NodeManager's log.
const forbiddenPause = 10 * time.Minute

// answer is the outcome of one call to the NodeManager.
type answer[T any] struct {
	value *T
	err   error
	ended time.Time
	took  time.Duration
}

// callTime lets a call end just before its scrape does, because only the call can tell a silent daemon from a silent KDC.
// The floor keeps one hasty client from making the daemon look down to the scrapes that share its call.
func callTime(scrape context.Context) time.Duration {
	const floor, margin = 500 * time.Millisecond, 100 * time.Millisecond
	if deadline, bounded := scrape.Deadline(); bounded {
		return max(floor, min(daemonPatience, time.Until(deadline)-margin))
	}
	return daemonPatience
}

// ask shares one call among concurrent scrapes, and returns the function that waits for it.
func ask[T any](scrape context.Context, gate *probe.Gate[answer[T]], call func(context.Context) (T, error)) func() answer[T] {
	started := time.Now()
	flight := gate.Start(func() answer[T] {
		ctx, cancel := context.WithTimeout(context.Background(), callTime(scrape))
		defer cancel()
		value, err := call(ctx)
		result := answer[T]{err: err, ended: time.Now(), took: time.Since(started)}
		if err == nil {
			result.value = &value
		}
		return result
	})
	return func() answer[T] {
		if result, answered := flight.Wait(scrape, 2*daemonPatience); answered {
			return result
		}
		return answer[T]{err: &webclient.Error{Cause: webclient.Timeout, Err: errNoAnswer}, took: time.Since(started)}
	}
}

// up tells a daemon that does not answer from one that refuses us, or that we could not wait for.
func up(err error) health.Verdict {
	if err != nil && !webclient.CauseOf(err).Down() || errors.Is(err, errNoAnswer) {
		return health.Unknown
	}
	return health.VerdictOf(err == nil)
}

// daemonProber asks the NodeManager's web server and its shuffle services.
type daemonProber struct {
	info    probe.Gate[answer[api.NodeInfo]]
	metrics probe.Gate[answer[api.NodeMetrics]]

	mu        sync.Mutex
	shuffle   map[shuffle.Service]*probe.Gate[answer[struct{}]]
	forbidden answer[api.NodeMetrics]
}

// step waits for something that has been started, and puts it in the snapshot.
type step func(*Snapshot)

func (d *daemonProber) start(ctx context.Context, current *plan, enabled Enabled) step {
	var steps []step
	if enabled.NodeManager && current.api != nil {
		steps = append(steps, d.startInfo(ctx, current.api), d.startMetrics(ctx, current.api))
	}
	if enabled.NodeManager && current.recoveryDir != nil {
		steps = append(steps, startRecoveryDir(ctx, current.recoveryDir))
	}
	if enabled.Shuffle && current.settings != nil {
		steps = append(steps, d.startShuffle(ctx, current))
	}
	return func(s *Snapshot) {
		for _, finish := range steps {
			finish(s)
		}
	}
}

func (d *daemonProber) startInfo(ctx context.Context, nm *api.NodeManager) step {
	wait := ask(ctx, &d.info, nm.Info)
	return func(s *Snapshot) {
		info := wait()
		s.NodeManager.Info, s.NodeManager.InfoErr, s.NodeManager.Up = info.value, info.err, up(info.err)
		s.Collectors = append(s.Collectors, probe.CollectorResult{Name: "nodemanager", Duration: info.took, Err: info.err})
	}
}

func (d *daemonProber) startMetrics(ctx context.Context, nm *api.NodeManager) step {
	d.mu.Lock()
	defer d.mu.Unlock()
	refusal := d.forbidden
	wait := func() answer[api.NodeMetrics] { return refusal }
	if time.Since(refusal.ended) > forbiddenPause {
		wait = ask(ctx, &d.metrics, nm.Metrics)
	}
	return func(s *Snapshot) {
		metrics := wait()
		s.NodeManager.Metrics, s.NodeManager.MetricsErr = metrics.value, metrics.err
		s.Collectors = append(s.Collectors, probe.CollectorResult{Name: "nodemanager_jmx", Duration: metrics.took, Err: metrics.err})
		d.mu.Lock()
		defer d.mu.Unlock()
		if s.NodeManager.Info == nil { // it may come back with other rules
			d.forbidden = answer[api.NodeMetrics]{}
		} else if webclient.CauseOf(metrics.err) == webclient.Forbidden {
			d.forbidden = metrics
		}
	}
}

func startRecoveryDir(ctx context.Context, prober *disk.Prober) step {
	flight := prober.Start(disk.NewRound(false, false))
	return func(s *Snapshot) {
		seen, answered := flight.Wait(ctx, diskPatience)
		full := seen.Facts.Space.Total > 0 && seen.Facts.Space.Usable == 0
		s.NodeManager.RecoveryDirUsable = health.VerdictOf(answered && seen.Facts.Access == "" && !seen.Facts.MkdirFails && !full)
	}
}

func (d *daemonProber) startShuffle(ctx context.Context, current *plan) step {
	d.mu.Lock()
	defer d.mu.Unlock()
	gates := map[shuffle.Service]*probe.Gate[answer[struct{}]]{}
	var waits []func() answer[struct{}]
	for _, aux := range current.settings.Shuffle {
		service := shuffle.Service{Address: net.JoinHostPort(current.settings.Web.ListenHost, aux.Port), TLS: aux.TLS}
		if aux.Spark {
			service.Protocol = shuffle.Spark
		}
		if gates[service] = d.shuffle[service]; gates[service] == nil {
			gates[service] = &probe.Gate[answer[struct{}]]{}
		}
		waits = append(waits, ask(ctx, gates[service], func(ctx context.Context) (struct{}, error) { return struct{}{}, shuffle.Probe(ctx, service) }))
	}
	d.shuffle = gates
	return func(s *Snapshot) {
		part := probe.CollectorResult{Name: "shuffle"}
		for i, wait := range waits {
			probe := wait()
			s.Shuffle = append(s.Shuffle, Shuffle{current.settings.Shuffle[i], up(probe.err), probe.err, probe.took})
			part.Duration, part.Err = max(part.Duration, probe.took), errors.Join(part.Err, probe.err)
		}
		s.Collectors = append(s.Collectors, part)
	}
}

// view is the NodeManager's own verdict.
type view struct {
	verdict health.Verdict
	report  health.Report
	// stale is set when it has missed a check, or has not copied one into its reply because it has no ResourceManager.
	stale bool
}

// theirView is nil when the NodeManager did not answer.
func theirView(s *Snapshot) *view {
	info := s.NodeManager.Info
	if info == nil {
		return nil
	}
	var interval time.Duration
	for _, script := range s.Settings.Scripts {
		if script.SkipReason == "" {
			interval = script.Interval + script.Timeout
		}
	}
	if checker := s.Settings.Checker; checker.Enabled && (interval == 0 || checker.Interval < interval) {
		interval = checker.Interval
	}
	stale := !info.LastCheck.IsZero() && health.Overdue(s.Time.Sub(info.LastCheck), interval)
	return &view{health.VerdictOf(info.Healthy), health.ParseReport(info.Report), stale}
}
