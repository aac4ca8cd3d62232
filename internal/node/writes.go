package node

import (
	"context"
	"time"

	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/verdict"
)

// startDueWrites tries each filesystem on which YARN would put containers. It returns the time until the next write is due.
func (m *Monitor) startDueWrites(s *judge.Snapshot, patience time.Duration) time.Duration {
	if m.options.WriteProbe || s == nil || s.Settings == nil { // with that flag, each check of a directory writes
		return disk.WriteInterval
	}
	dirs := map[uint64]string{}
	for _, dir := range s.Dirs {
		if dir.State == verdict.Good && dir.Exists {
			dirs[dir.Device] = dir.Location
		}
	}
	return m.writes.StartDue(dirs, s.Settings.Checker.Limits, patience)
}

// latestWriteHazards does not wait for a write that is under way.
func (m *Monitor) latestWriteHazards() map[uint64]disk.Hazard {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	return m.writes.Hazards(ended)
}
