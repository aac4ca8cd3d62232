package judge

import (
	"cmp"
	"slices"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/verdict"
)

type dirKey struct {
	kind           verdict.Kind
	path, location string
}

// dirHistory is what the NodeManager would remember of a directory since it started.
type dirHistory struct {
	failed, everFailed, everExisted bool
}

func judgeDirs(seen Observed, before map[dirKey]dirHistory, nodeManager *NodeManager) ([]Dir, map[dirKey]dirHistory) {
	node := seen.Config.Settings
	if node.ClientOnly {
		return nil, nil
	}
	dirs, after := make([]Dir, len(node.Dirs)), make(map[dirKey]dirHistory, len(node.Dirs))
	for i, dir := range node.Dirs {
		key := dirKey{dir.Kind, dir.Path, dir.Location}
		dirs[i], after[key] = before[key].next(node.Checker, dir, seen.Dirs[dir.Location], seen.Content[dir.Location], nodeManager)
		// A directory whose trouble is known already needs no second hazard.
		if hazard, found := seen.WriteHazards[dirs[i].Device]; found && dirs[i].State == verdict.Good && len(dirs[i].Hazards) == 0 {
			dirs[i].Hazards = []disk.Hazard{hazard}
		}
	}
	return dirs, after
}

// next judges a directory by the latest probe that has returned, however late. So one that hangs keeps its state, as in YARN.
func (h dirHistory) next(
	checker verdict.DiskChecker, configured settings.Dir, probed probe.Outcome[disk.Observation], content disk.Content, nodeManager *NodeManager,
) (Dir, dirHistory) {
	dir := Dir{Dir: verdict.Dir{Kind: configured.Kind, Path: configured.Path, Copies: configured.Copies, State: verdict.Unjudged}, Location: configured.Location}
	if h.everFailed {
		dir.Copies = 1
	}
	if probed.Slow {
		dir.Hazards = []disk.Hazard{{Kind: disk.Unresponsive, Detail: "a check of the directory has not returned within " + disk.Timeout.String()}}
	}
	if probed.Value == nil {
		return dir, h
	}
	facts := probed.Value.Facts
	if probed.Current {
		dir.Hazards, dir.Space = append(dir.Hazards, probed.Value.Hazards...), facts.Space
		dir.Headroom = checker.Limits.Headroom(dir.Space, checker.Limits.Fail)
	}
	dir.Err = cmp.Or(probed.Value.Err, content.Err)
	if probed.Value.Skipped {
		return dir, h
	}
	facts.Content, facts.Incomplete = content.Complaint, content.Pending || dir.Err != nil

	h.everExisted = h.everExisted || !facts.Missing
	if nodeManager.Info != nil && checker.Enabled { // the NodeManager's own history beats our record of it
		h.failed = nodeManager.Report.Lists(dir.Kind, dir.Path)
	}
	dir.State, dir.Fault = checker.JudgeDir(dir.Path, facts, verdict.DirHistory{Failed: h.failed, Created: h.everExisted || nodeManager.Info != nil})
	dir.MountPoint, dir.Recovering = probed.Value.MountPoint, h.failed
	dir.Device, dir.Exists = probed.Value.Device, !facts.Missing
	if dir.State == verdict.Full {
		dir.ToRecover = -checker.Limits.Headroom(facts.Space, checker.Limits.Recover)
	}
	if h.failed {
		dir.Copies, h.everFailed = 1, true
	}
	if dir.State != verdict.Unjudged {
		h.failed = dir.State.Failed()
	}
	return dir, h
}

// refusesWrites reports whether the directory's disk, or what the kernel has left of its filesystem, takes no write.
func (d Dir) refusesWrites() bool {
	return slices.ContainsFunc(d.Hazards, func(h disk.Hazard) bool { return h.Kind == disk.WriteFailed || h.Kind == disk.FilesystemError })
}

func dirsResult(seen Observed) probe.CollectorResult {
	result := probe.CollectorResult{Name: "dirs"}
	for location, probed := range seen.Dirs {
		result.Duration = max(result.Duration, probed.Took)
		if probed.Slow || !probed.Current {
			result.Err = ErrNoAnswer
		} else {
			result.Err = cmp.Or(result.Err, probed.Value.Err, seen.Content[location].Err)
		}
	}
	return result
}

func (s *Snapshot) judgedDirs() []verdict.Dir {
	dirs := make([]verdict.Dir, len(s.Dirs))
	for i, dir := range s.Dirs {
		dirs[i] = dir.Dir
	}
	return dirs
}

// HasUnresponsiveDir reports whether a directory's check hangs.
func (s *Snapshot) HasUnresponsiveDir() bool {
	return slices.ContainsFunc(s.Dirs, func(dir Dir) bool { return len(dir.Hazards) > 0 && dir.Hazards[0].Kind == disk.Unresponsive })
}
