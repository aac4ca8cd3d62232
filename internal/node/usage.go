package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
)

const (
	usageTimeLimit = 30 * time.Second
	// nearlyFull is the share of a disk's size below which its headroom counts as small.
	nearlyFull = 0.1
)

// MeasureUsage says what fills each full or nearly full disk. It walks them, so it is never part of a scrape.
func (s *Snapshot) MeasureUsage(ctx context.Context, threads *probe.Threads) []disk.Usage {
	ctx, cancel := context.WithTimeout(ctx, usageTimeLimit)
	defer cancel()
	var crowded []string
	dirsOn := map[string][]string{}
	for _, dir := range s.Dirs {
		dirsOn[dir.MountPoint] = append(dirsOn[dir.MountPoint], dir.Location)
		tight := dir.State == health.Full || float64(dir.Headroom) < nearlyFull*float64(dir.Space.Total)
		if tight && dir.MountPoint != "" && !slices.Contains(crowded, dir.MountPoint) {
			crowded = append(crowded, dir.MountPoint)
		}
	}
	usages := make([]disk.Usage, len(crowded))
	var walks sync.WaitGroup
	for i, mountPoint := range crowded {
		walks.Go(func() { usages[i] = disk.MeasureUsage(ctx, mountPoint, dirsOn[mountPoint], threads) })
	}
	walks.Wait()
	return usages
}
