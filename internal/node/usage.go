package node

import (
	"context"
	"maps"
	"slices"
	"sync"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
)

// MeasureUsage says what fills each disk now, whatever its level. Each disk has one walk, and they run side by side.
func (m *Monitor) MeasureUsage(ctx context.Context, s *Snapshot) []disk.Usage {
	dirsOn := s.dirsByMountPoint()
	measurements := make([]disk.Measurement, len(dirsOn))
	var walks sync.WaitGroup
	for i, mountPoint := range slices.Sorted(maps.Keys(dirsOn)) {
		meter := disk.Meter{MountPoint: mountPoint, Threads: m.options.Threads}
		walks.Go(func() { measurements[i], _ = meter.Measure(ctx, dirsOn[mountPoint]) }) // a new meter is never busy
	}
	walks.Wait()
	usages, userOf := make([]disk.Usage, len(measurements)), applicationUsers(ctx, m.config.active.Load().probes.nodeManager, measurements...)
	for i, measurement := range measurements {
		usages[i] = measurement.Usage(disk.Measurement{}, userOf)
	}
	return usages
}

func (s *Snapshot) dirsByMountPoint() map[string][]string {
	dirsOn := map[string][]string{}
	for _, dir := range s.Dirs {
		if dir.MountPoint != "" {
			dirsOn[dir.MountPoint] = append(dirsOn[dir.MountPoint], dir.Location)
		}
	}
	return dirsOn
}

// applicationUsers asks the NodeManager only if a walk could not tell: a log directory names no user, and a closed cache no application.
func applicationUsers(ctx context.Context, nodeManager *api.NodeManager, measurements ...disk.Measurement) map[string]string {
	if nodeManager == nil || !slices.ContainsFunc(measurements, disk.Measurement.LacksUsers) {
		return nil
	}
	ctx, cancel := probe.WithTimeout(ctx, daemonTimeout)
	defer cancel()
	userOf, _ := nodeManager.ApplicationUsers(ctx) // without it, those applications are shown without a user
	return userOf
}
