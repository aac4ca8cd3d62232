package node

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/process"
)

// census is one search of /proc.
type census struct {
	own       []process.Process
	otherUIDs []int
	err       error
}

// processTracker follows the NodeManager's process across restarts.
type processTracker struct {
	// confDir, if set, admits only a NodeManager that reads this directory.
	confDir  string
	gate     probe.Gate[census]
	census   census
	searched time.Time
	// last stays set while the NodeManager is down, so that its configuration stays in force.
	last  *process.Process
	alive bool
}

// update reports whether a new process has appeared. While the known one lives, it searches only to keep the counts fresh.
func (t *processTracker) update(ctx context.Context) bool {
	lives := t.alive && t.last.Alive()
	if lives && time.Since(t.searched) < time.Minute {
		return false
	}
	t.searched = time.Now()
	t.census, _ = t.gate.Start(func() (found census) {
		found.own, found.otherUIDs, found.err = process.Find()
		return found
	}).Wait(ctx, 5*time.Second)
	if lives {
		return false
	}
	i := slices.IndexFunc(t.census.own, func(process process.Process) bool { return t.confDir == "" || sameFile(t.confDir, process.ConfDir) })
	if t.alive = i >= 0; t.alive {
		t.last = &t.census.own[i]
	}
	return t.alive
}

func (t *processTracker) gone() bool { return t.last != nil && !t.alive }

func (t *processTracker) summary() Daemon {
	summary := Daemon{
		OwnProcesses: len(t.census.own), OtherProcesses: len(t.census.otherUIDs),
		Up: health.Unknown, RecoveryDirUsable: health.Unknown,
	}
	if t.alive {
		summary.PID = t.last.PID
	}
	return summary
}

func (t *processTracker) findings() []settings.Finding {
	finding := settings.Finding{Kind: settings.OtherUser, Key: "--yarn.user"}
	switch {
	case t.alive:
		return nil
	case t.census.err != nil:
		finding.Message = t.census.err.Error()
	case len(t.census.otherUIDs) > 0:
		finding.Message = fmt.Sprintf("a NodeManager runs under uid %d, and we under uid %d: its process is not trusted, and permissions are judged as ours",
			t.census.otherUIDs[0], os.Geteuid())
	default:
		return nil
	}
	return []settings.Finding{finding}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
