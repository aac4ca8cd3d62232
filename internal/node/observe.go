package node

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/probe/shuffle"
	"yarn_health_exporter/internal/webclient"
)

const (
	// daemonTimeout is how long the NodeManager may take before it counts as down. It is the same for every caller,
	// because concurrent scrapes share one request.
	daemonTimeout = 3 * time.Second
	// forbiddenPause spaces the requests for a /jmx that is closed to us, because each adds a warning to the NodeManager's log.
	forbiddenPause = 10 * time.Minute
)

// observations is what the probes told one scrape. A nil field was not probed.
type observations struct {
	time   time.Time
	config *activeConfig
	// alive is the configuration's, unless the process has exited since that was made.
	alive bool
	// dirs and content are by location, and scripts by name.
	dirs        map[string]probe.Outcome[disk.Observation]
	disks       diskFacts
	content     map[string]disk.Content
	scripts     map[string]script.History
	recoveryDir *probe.Outcome[disk.Observation]
	info        *reply[api.NodeInfo]
	metrics     *reply[api.NodeMetrics]
	shuffle     []*reply[struct{}]
	// startRequests is nil if its call failed, and gc is measured only for a single check.
	startRequests *int
	gc            *gcWindow
	inspection    inspection
	obstacles     obstacles
	physicalMB    int64
	log           *reply[logReading]
	// maintenance has the marker file's time, or no value if there is no such file.
	maintenance *reply[time.Time]
}

// reply is the result of one request.
type reply[T any] struct {
	value *T
	err   error
	ended time.Time
	took  time.Duration
}

// observe starts every probe before it waits for any, so that one that hangs costs the others no time.
func (m *Monitor) observe(ctx context.Context, config *activeConfig) observations {
	probes := config.probes
	seen := observations{
		time: time.Now(), config: config, dirs: make(map[string]probe.Outcome[disk.Observation], len(probes.dirs)),
		content: map[string]disk.Content{}, scripts: map[string]script.History{}, physicalMB: m.physicalMB,
	}
	var waits []func()
	if nodeManager := probes.nodeManager; nodeManager != nil {
		if seen.metrics = m.recentJMXRefusal(); seen.metrics == nil {
			metrics, starts := request(&m.metrics, nodeManager.Metrics), request(&m.startRequests, nodeManager.StartRequests)
			waits = append(waits, func() { seen.metrics, seen.startRequests = await(ctx, metrics), await(ctx, starts).value })
		}
		if config.alive {
			call := m.inspection.Start(disk.Patience, func() inspection { return m.inspect(config) })
			search := m.obstacles.Start(disk.Patience, func() obstacles { return findObstacles(probes) })
			waits = append(waits, func() { seen.inspection, seen.obstacles = awaitOrLast(ctx, call), awaitOrLast(ctx, search) })
		}
		info := request(&m.info, nodeManager.Info)
		waits = append(waits, func() { seen.info = await(ctx, info) })
	}
	for _, target := range probes.shuffleTargets {
		if target.known != nil {
			waits = append(waits, func() { seen.shuffle = append(seen.shuffle, &reply[struct{}]{err: target.known}) })
			continue
		}
		service := probes.shuffleService(target.AuxService)
		call := request(probes.shuffle[service], func(ctx context.Context) (struct{}, error) { return struct{}{}, shuffle.Probe(ctx, service) })
		waits = append(waits, func() { seen.shuffle = append(seen.shuffle, await(ctx, call)) })
	}
	round := m.newRound(probes)
	for location, prober := range probes.dirs {
		call := prober.Start(round)
		waits = append(waits, func() { seen.dirs[location] = call.Wait(ctx) })
	}
	if probes.recoveryDir != nil {
		call := probes.recoveryDir.Start(&disk.Round{Ext4: &m.ext4})
		waits = append(waits, func() { seen.recoveryDir = new(call.Wait(ctx)) })
	}
	seen.maintenance = await(ctx, m.marker.Start(disk.Patience, m.statMarker))
	for _, wait := range waits {
		wait()
	}
	seen.alive = config.alive && (seen.info == nil || seen.info.err == nil || !config.process.Exited())
	seen.disks = *m.diskFacts.Load()
	seen.log = m.latestLog(ctx, config, seen.info)
	for location, watch := range probes.content {
		seen.content[location] = watch.Latest()
	}
	for name, runner := range probes.scripts {
		seen.scripts[name] = runner.History()
	}
	return seen
}

func (m *Monitor) newRound(probes *probeSet) *disk.Round {
	return &disk.Round{Validator: probes.settings != nil && probes.settings.Checker.ReadWrite, WriteProbe: m.options.WriteProbe, Ext4: &m.ext4}
}

// request is not bound by the scrape that starts it, so one caller's deadline never becomes another's answer.
func request[T any](gate *probe.Gate[reply[T]], get func(context.Context) (T, error)) *probe.Call[reply[T]] {
	return gate.Start(2*daemonTimeout, func() reply[T] {
		ctx, cancel := probe.WithTimeout(context.Background(), daemonTimeout)
		defer cancel()
		value, err := get(ctx)
		if err != nil {
			return reply[T]{err: err}
		}
		return reply[T]{value: &value}
	})
}

var (
	errNoAnswer      = errors.New("no answer in time")
	errScrapeTimeout = errors.New("the scrape's timeout is too short to wait for the answer")
)

func await[T any](ctx context.Context, call *probe.Call[reply[T]]) *reply[T] {
	outcome := call.Wait(ctx)
	result := reply[T]{err: &webclient.Error{Cause: webclient.ScrapeTimeout, Err: errScrapeTimeout}}
	if outcome.Current {
		result = *outcome.Value
	} else if outcome.Slow {
		result.err = &webclient.Error{Cause: webclient.ExporterError, Err: errNoAnswer}
	}
	result.ended, result.took = outcome.Ended, outcome.Took
	return &result
}

// awaitOrLast falls back on the previous result, so that a scrape with a short timeout flips no condition.
func awaitOrLast[T any](ctx context.Context, call *probe.Call[T]) (value T) {
	if latest := call.Wait(ctx).Value; latest != nil {
		value = *latest
	}
	return value
}

// recentJMXRefusal is nil once the NodeManager has been away, as it may come back with other rules.
func (m *Monitor) recentJMXRefusal() *reply[api.NodeMetrics] {
	last, info := m.metrics.Last(), m.info.Last().Value
	if time.Since(last.Ended) < forbiddenPause && webclient.CauseOf(last.Value.err) == webclient.Forbidden && info != nil && info.err == nil {
		return last.Value
	}
	return nil
}

func (m *Monitor) statMarker() (marker reply[time.Time]) {
	if info, err := os.Stat(m.options.MaintenanceFile); err == nil {
		marker.value = new(info.ModTime())
	} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		marker.err = err
	}
	return marker
}

// current is nil unless the outcome can be taken as the present state.
func current[T any](outcome probe.Outcome[T]) *T {
	if !outcome.Current {
		return nil
	}
	return outcome.Value
}
