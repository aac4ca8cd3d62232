package node

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"yarn_health_exporter/internal/hadoop/gc"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/verdict"
)

const (
	// sampleWait is how long a round waits for statfs. A slower disk gives its sample to a later round.
	sampleWait = 200 * time.Millisecond
	// episodeInterval is the longest time between two observations of a node in trouble, if no scrape makes one.
	episodeInterval = 10 * time.Second
	// The NodeManager logs each request, maybe on the disk that is full. So the watch makes one in requestInterval at most.
	requestInterval = 2 * time.Second
)

// watcher does what cannot wait for a scrape: a job can fill a disk, be killed and have its files deleted between two.
type watcher struct {
	*Monitor
	watched  map[string]*watchedDisk // by mount point
	walking  bool
	walks    chan finishedWalk
	requests *rate.Limiter
	// fingerprint is that of the last observation. owesObservation is set if that observation lacked a fresh reply or fresh counters.
	fingerprint     string
	owesObservation bool
	// countersAreNext is set by an observation that has found the counters old.
	countersAreNext bool
}

type watchedDisk struct {
	diskuse.History
	dirs  []string
	meter *disk.Meter
	space probe.Gate[verdict.Space]
}

type finishedWalk struct {
	disk *watchedDisk
	diskuse.Walk
}

// Watch samples the disks, measures those in trouble, and observes the whole node when something has changed. It returns when the context ends.
func (m *Monitor) Watch(ctx context.Context) {
	w := watcher{Monitor: m, watched: map[string]*watchedDisk{}, walks: make(chan finishedWalk, 1), requests: rate.NewLimiter(rate.Every(requestInterval), 1)}
	for pause := watchInterval; ; pause = w.round(ctx) {
		select {
		case <-ctx.Done():
			return
		case finished := <-w.walks:
			w.walking = false
			finished.disk.AfterWalk(finished.Walk)
		case <-time.After(pause):
		}
	}
}

// round returns the time until the next.
func (w *watcher) round(ctx context.Context) time.Duration {
	last := w.latest.Load()
	if last != nil && last.Settings != nil {
		w.watchDisks(dirsByMountPoint(last))
		w.sample(ctx, last.Settings.Checker.Limits)
		w.startWalk(ctx, last.Settings.Checker.Limits)
	}
	w.publish()
	if w.Ready() {
		w.observeIfDue(ctx, last)
	}
	// On a busy disk a sync can take many seconds, so a write hangs only when the next is due.
	pause := min(watchInterval, w.startDueWrites(w.latest.Load(), disk.WriteInterval))
	for _, d := range w.watched {
		if d.TimeToLimit > 0 && d.TimeToLimit < diskuse.RushTime {
			pause = min(pause, watchInterval/4)
		}
	}
	return pause
}

// observeIfDue spends the watch's one request on the NodeManager's verdict, or on its counters for the next observation.
func (w *watcher) observeIfDue(ctx context.Context, last *judge.Snapshot) {
	config, now := w.active.Load(), time.Now()
	fingerprint := w.changeFingerprint(config)
	changed := fingerprint != w.fingerprint
	w.fingerprint = fingerprint
	due := changed || w.owesObservation
	if last != nil {
		overdue := last.Episodes.Unfinished(now) && now.Sub(last.Time) >= episodeInterval
		due = due || overdue || last.Episodes.AwaitsYARN(now)
	}
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, follow.RequestTimeout+time.Second)
	defer cancel()
	nodeManager := config.probes.nodeManager
	countersAreOld := nodeManager != nil && w.recentJMXRefusal() == nil && now.Sub(w.metrics.Last().Ended) > gc.JMXCacheTime
	switch {
	case !w.requests.Allow():
		w.owesObservation = true
	case countersAreOld && w.countersAreNext:
		request(&w.metrics, nodeManager.Metrics)
		w.owesObservation, w.countersAreNext = true, false
	default:
		w.submit(w.observe(ctx, askInfo))
		w.owesObservation, w.countersAreNext = countersAreOld, countersAreOld
		return
	}
	if changed { // a full disk may be empty again by the next turn
		w.submit(w.observe(ctx, askNothing))
	}
}

func (w *watcher) watchDisks(dirsOn map[string][]string) {
	maps.DeleteFunc(w.watched, func(mountPoint string, _ *watchedDisk) bool { return dirsOn[mountPoint] == nil })
	for mountPoint, dirs := range dirsOn {
		if w.watched[mountPoint] == nil {
			w.watched[mountPoint] = &watchedDisk{meter: &disk.Meter{MountPoint: mountPoint, Threads: w.options.Threads}}
		}
		w.watched[mountPoint].dirs = dirs
	}
}

func (w *watcher) sample(ctx context.Context, limits verdict.Limits) {
	ctx, cancel := context.WithTimeout(ctx, sampleWait)
	defer cancel()
	calls := map[*watchedDisk]*probe.Call[verdict.Space]{}
	for _, d := range w.watched {
		calls[d] = d.space.Start(disk.Timeout, d.meter.Space)
	}
	for d, call := range calls {
		if outcome := call.Wait(ctx); outcome.Value != nil && outcome.Value.Total > 0 && outcome.Ended.After(d.Sampled) {
			d.Sample(outcome.Ended, outcome.Value.Total, limits.Headroom(*outcome.Value, limits.Fail))
		}
	}
}

// startWalk takes the disk that has waited longest, so that each has its turn when all fill together.
func (w *watcher) startWalk(ctx context.Context, limits verdict.Limits) {
	var next *watchedDisk
	for _, d := range w.watched {
		if d.NeedsWalk(time.Now()) && (next == nil || d.Walked.Before(next.Walked)) {
			next = d
		}
	}
	if w.walking || next == nil {
		return
	}
	w.walking = true
	dirs, walk := next.dirs, diskuse.Walk{Started: time.Now(), HeadroomBefore: next.Headroom, HeadroomAfter: next.Headroom}
	go func() {
		measurement, measured := next.meter.Measure(ctx, dirs)
		walk.Ended = time.Now()
		if measured {
			walk.Measurement = &measurement
		}
		if space := awaitOrLast(ctx, next.space.Start(disk.Timeout, next.meter.Space)); space.Total > 0 {
			walk.HeadroomAfter = limits.Headroom(space, limits.Fail)
		}
		if measured && measurement.LacksUsers() && w.requests.Wait(ctx) == nil {
			walk.UserOf = w.applicationUsers(ctx)
		}
		w.walks <- finishedWalk{next, walk}
	}()
}

func (w *watcher) publish() {
	disks := judge.Disks{TimeToLimit: map[string]time.Duration{}}
	for _, mountPoint := range slices.Sorted(maps.Keys(w.watched)) {
		d := w.watched[mountPoint]
		if d.Usage != nil {
			disks.Usage = append(disks.Usage, *d.Usage)
		}
		for _, location := range d.dirs {
			if d.TimeToLimit > 0 {
				disks.TimeToLimit[location] = d.TimeToLimit
			}
		}
	}
	w.disks.Store(&disks)
}

// changeFingerprint changes when the verdict or readiness may have, by what is known without asking anybody.
func (w *watcher) changeFingerprint(config *activeConfig) string {
	parts := []string{fmt.Sprintf("%p %t %d", config.probes, config.Alive, config.Starts)}
	for mountPoint, d := range w.watched {
		if d.InTrouble() { // its end may be all that we see of YARN's clean-up
			parts = append(parts, fmt.Sprint(mountPoint, d.Headroom < 0, d.Walked))
		}
	}
	for name, runner := range config.probes.scripts {
		history := runner.History()
		parts = append(parts, fmt.Sprint(name, history.Last.Outcome, history.Hold != nil))
	}
	slices.Sort(parts)
	return fmt.Sprint(parts)
}
