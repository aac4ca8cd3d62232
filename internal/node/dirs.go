package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
)

var errNoAnswer = errors.New("no answer in time")

// watchedDir is a configured directory with the means to look at it.
type watchedDir struct {
	settings.Dir
	// prober is nil if the directory is not to be looked at or cannot be located.
	prober          *disk.Prober
	content         *disk.ContentWatch
	contentInterval time.Duration
	memory          *dirMemory
}

// dirMemory is what the judgement of a directory depends on from earlier scrapes. The monitor's lock guards it.
type dirMemory struct {
	last *disk.Observation
	// everFailed and everExisted hold for one run of the NodeManager.
	failed, everFailed, everExisted bool
	run                             int
}

// watchDirs keeps what the old directories have in common with the new, so that a reload loses no history and strands no thread.
func watchDirs(ctx context.Context, old []watchedDir, settings *settings.Node, enabled bool) []watchedDir {
	var dirs []watchedDir
	for _, configured := range settings.Dirs {
		dir := watchedDir{memory: &dirMemory{}}
		if i := slices.IndexFunc(old, func(o watchedDir) bool {
			return o.Kind == configured.Kind && o.Path == configured.Path && o.Location == configured.Location
		}); i >= 0 {
			dir = old[i]
		} else if enabled && configured.Location != "" {
			dir.prober = disk.NewProber(configured.Location)
		}
		dir.Dir = configured
		if checker := settings.Checker; !checker.ContentCheck || dir.prober == nil {
			dir.content = nil
		} else if dir.content == nil || dir.contentInterval != checker.Interval {
			dir.content, dir.contentInterval = disk.WatchContent(ctx, dir.Location, checker.Interval), checker.Interval
		}
		dirs = append(dirs, dir)
	}
	for _, o := range old {
		if o.content != nil && !slices.ContainsFunc(dirs, func(dir watchedDir) bool { return dir.content == o.content }) {
			o.content.Stop()
		}
	}
	return dirs
}

// probes has a flight for each directory that is looked at.
type probes []*probe.Flight[disk.Observation]

func startProbes(dirs []watchedDir, round disk.Round) probes {
	flights := make(probes, len(dirs))
	for i, dir := range dirs {
		if dir.prober != nil {
			flights[i] = dir.prober.Start(round)
		}
	}
	return flights
}

// wait leaves nil for a directory that did not answer.
func (p probes) wait(ctx context.Context) (observations []*disk.Observation, err error) {
	observations = make([]*disk.Observation, len(p))
	for i, flight := range p {
		if flight == nil {
			continue
		}
		if seen, answered := flight.Wait(ctx, diskPatience); answered {
			observations[i] = &seen
		} else {
			err = errNoAnswer
		}
	}
	return observations, err
}

func judgeDirs(current *plan, observations []*disk.Observation, theirs *view) []Dir {
	dirs := make([]Dir, len(current.dirs))
	for i, watched := range current.dirs {
		if memory := watched.memory; memory.run < current.run {
			*memory = dirMemory{last: memory.last, run: current.run}
		}
		dirs[i] = watched.judge(current.settings.Checker, observations[i], theirs)
	}
	return dirs
}

func (w watchedDir) judge(checker health.DiskChecker, seen *disk.Observation, theirs *view) Dir {
	dir := Dir{Dir: health.Dir{Kind: w.Kind, Path: w.Path, Copies: w.Copies, State: health.Unjudged}, Location: w.Location}
	memory := w.memory
	if seen != nil {
		memory.last, dir.Hazards, dir.Space = seen, seen.Hazards, seen.Facts.Space
		dir.Headroom = checker.Limits.Headroom(dir.Space, checker.Limits.Fail)
	} else if w.prober != nil {
		dir.Hazards = []disk.Hazard{{Kind: disk.Unresponsive, Detail: "a system call on the directory has not returned"}}
	}
	if memory.last == nil {
		return dir
	}
	facts := memory.last.Facts // one that has stopped answering keeps its state, as in YARN
	if w.content != nil {
		facts.Content, facts.ContentPending = w.content.Result()
	}
	memory.everExisted = memory.everExisted || !facts.Missing
	history := health.DirHistory{Failed: memory.failed, Created: memory.everExisted || theirs != nil}
	if theirs != nil && checker.Enabled {
		history.Failed = theirs.report.Lists(w.Kind, w.Path)
	}
	dir.State, dir.Fault = checker.JudgeDir(w.Path, facts, history)
	dir.MountPoint, dir.Recovering = memory.last.MountPoint, history.Failed
	if dir.State == health.Full {
		dir.ToRecover = -checker.Limits.Headroom(facts.Space, checker.Limits.Recover)
	}
	memory.failed = dir.State.Failed()
	if memory.everFailed = memory.everFailed || history.Failed; memory.everFailed {
		dir.Copies = 1 // the NodeManager forgets the other copies of a directory that it has seen fail
	}
	return dir
}

func (d Dir) unresponsive() bool {
	return len(d.Hazards) > 0 && d.Hazards[0].Kind == disk.Unresponsive
}
