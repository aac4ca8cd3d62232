package node

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
)

const (
	// sampleWait is how long a round waits for statfs. A slower disk gives its sample to a later round.
	sampleWait = 200 * time.Millisecond
	// episodeInterval is the longest time between two looks at a node in trouble, if no scrape makes one.
	episodeInterval = 10 * time.Second
)

// watcher does what cannot wait for a scrape: a job can fill a disk, be killed and have its files deleted between two.
type watcher struct {
	*Monitor
	disks   map[string]*watchedDisk // by mount point
	walking bool
	walks   chan walkResult
	signs   string // those at the last look
}

type watchedDisk struct {
	diskHistory
	dirs  []string
	meter *disk.Meter
	space probe.Gate[health.Space]
}

// Watch samples the disks, measures those in trouble, and looks at the whole node when something has changed. It returns when the context ends.
func (m *Monitor) Watch(ctx context.Context) {
	w := watcher{Monitor: m, disks: map[string]*watchedDisk{}, walks: make(chan walkResult, 1)}
	for pause := watchInterval; ; pause = w.round(ctx) {
		select {
		case <-ctx.Done():
			return
		case result := <-w.walks:
			if w.walking = false; w.disks[result.mountPoint] != nil {
				w.disks[result.mountPoint].afterWalk(result)
			}
		case <-time.After(pause):
		}
	}
}

// round returns the time until the next.
func (w *watcher) round(ctx context.Context) time.Duration {
	config, last := w.config.active.Load(), w.latest.Load()
	if last != nil && last.Settings != nil {
		w.follow(last.dirsByMountPoint())
		w.sample(ctx, last.Settings.Checker.Limits)
		w.startWalk(ctx, config)
	}
	w.publish()
	hurry := last != nil && last.Episodes.awaitsYARN(time.Now())
	inEpisode := last != nil && last.Episodes.unfinished(time.Now()) && time.Since(last.Time) >= episodeInterval
	if signs := w.cheapSigns(config); w.Ready() && (signs != w.signs || hurry || inEpisode) {
		w.signs = signs
		look, cancel := context.WithTimeout(ctx, daemonTimeout+time.Second)
		defer cancel()
		w.Snapshot(look)
	}
	if hurry || slices.ContainsFunc(slices.Collect(maps.Values(w.disks)), func(d *watchedDisk) bool { return d.timeToLimit > 0 && d.timeToLimit < rushTime }) {
		return watchInterval / 4
	}
	return watchInterval
}

func (w *watcher) follow(dirsOn map[string][]string) {
	maps.DeleteFunc(w.disks, func(mountPoint string, _ *watchedDisk) bool { return dirsOn[mountPoint] == nil })
	for mountPoint, dirs := range dirsOn {
		if w.disks[mountPoint] == nil {
			w.disks[mountPoint] = &watchedDisk{meter: &disk.Meter{MountPoint: mountPoint, Threads: w.options.Threads}}
		}
		w.disks[mountPoint].dirs = dirs
	}
}

func (w *watcher) sample(ctx context.Context, limits health.Limits) {
	ctx, cancel := context.WithTimeout(ctx, sampleWait)
	defer cancel()
	calls := map[*watchedDisk]*probe.Call[health.Space]{}
	for _, d := range w.disks {
		calls[d] = d.space.Start(disk.Patience, d.meter.Space)
	}
	for d, call := range calls {
		if outcome := call.Wait(ctx); outcome.Value != nil && outcome.Value.Total > 0 && outcome.Ended.After(d.sampled) {
			d.sample(outcome.Ended, outcome.Value.Total, limits.Headroom(*outcome.Value, limits.Fail))
		}
	}
}

// startWalk takes the disk that has waited longest, so that each has its turn when all fill together.
func (w *watcher) startWalk(ctx context.Context, config *activeConfig) {
	var next *watchedDisk
	for _, d := range w.disks {
		if d.needsWalk(time.Now()) && (next == nil || d.walked.Before(next.walked)) {
			next = d
		}
	}
	if w.walking || next == nil {
		return
	}
	w.walking = true
	go func(meter *disk.Meter, dirs []string, result walkResult) {
		measurement, measured := meter.Measure(ctx, dirs)
		if result.ended = time.Now(); measured {
			result.measurement, result.userOf = &measurement, applicationUsers(ctx, config.probes.nodeManager, measurement)
		}
		w.walks <- result
	}(next.meter, next.dirs, walkResult{mountPoint: next.meter.MountPoint, started: time.Now(), headroom: next.headroom})
}

func (w *watcher) publish() {
	facts := diskFacts{timeToLimit: map[string]time.Duration{}}
	for _, mountPoint := range slices.Sorted(maps.Keys(w.disks)) {
		d := w.disks[mountPoint]
		if d.usage != nil {
			facts.usages = append(facts.usages, *d.usage)
		}
		for _, location := range d.dirs {
			if d.timeToLimit > 0 {
				facts.timeToLimit[location] = d.timeToLimit
			}
		}
	}
	w.diskFacts.Store(&facts)
}

// cheapSigns changes when the verdict or readiness may have, by what is known without asking anybody.
func (w *watcher) cheapSigns(config *activeConfig) string {
	signs := []string{fmt.Sprintf("%p %t %d", config.probes, config.alive, config.starts)}
	for mountPoint, d := range w.disks {
		if d.inTrouble() { // its end may be all that we see of YARN's clean-up
			signs = append(signs, fmt.Sprint(mountPoint, d.headroom < 0, d.walked))
		}
	}
	for name, runner := range config.probes.scripts {
		signs = append(signs, name+string(runner.History().Last.Outcome))
	}
	slices.Sort(signs)
	return fmt.Sprint(signs)
}
