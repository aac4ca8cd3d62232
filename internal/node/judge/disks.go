package judge

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/verdict"
)

// addDisks gives a snapshot the forecasts and the consumers.
func (s *Snapshot) addDisks(disks Disks) {
	s.Usage = s.WithSettings(disks.Usage)
	if len(disks.TimeToLimit) == 0 {
		return
	}
	times := make([]time.Duration, len(s.Dirs))
	for i := range s.Dirs {
		dir := &s.Dirs[i]
		if dir.State == verdict.Good && dir.Space.Total > 0 {
			dir.TimeToLimit = disks.TimeToLimit[dir.Location]
		}
		times[i] = dir.TimeToLimit
	}
	s.TimeToUnhealthy, _ = s.Settings.Checker.TimeToUnhealthy(s.judgedDirs(), times)
}

// WithSettings adds what the node's settings do to the files on its disks.
func (s *Snapshot) WithSettings(usages []diskuse.Usage) []diskuse.Usage {
	if s.Settings == nil {
		return usages
	}
	return diskuse.WithSettings(usages, s.Settings.Work.KeepsFiles, s.Settings.Work.KeepsLogs)
}

// crowdedDisk is one that is past YARN's limit or heading there fast, and that has been measured.
type crowdedDisk struct {
	diskuse.Usage
	// timeToLimit is 0 once it is past the limit.
	timeToLimit time.Duration
}

// crowdedDisks has those with an application to blame first, and then the nearest to its limit.
func (s *Snapshot) crowdedDisks() (disks []crowdedDisk) {
	for _, dir := range s.Dirs {
		heading := dir.TimeToLimit > 0 && dir.TimeToLimit <= diskuse.HeadingTime
		if dir.State != verdict.Full && !heading {
			continue
		}
		// The picture of an emptied disk is history. Before the limit there is time to wait until it shows who grows.
		usage := s.usageOf(dir.MountPoint)
		if usage != nil && !usage.Emptied && (usage.Judged || dir.State == verdict.Full) {
			disks = append(disks, crowdedDisk{*usage, dir.TimeToLimit})
		}
	}
	slices.SortStableFunc(disks, func(a, b crowdedDisk) int {
		switch {
		case a.Filler != nil && b.Filler == nil:
			return -1
		case a.Filler == nil && b.Filler != nil:
			return 1
		}
		return cmp.Compare(a.timeToLimit, b.timeToLimit)
	})
	return disks
}

// Filler is the id of the application that fills such a disk, or "".
func (s *Snapshot) Filler() string {
	if disks := s.crowdedDisks(); len(disks) > 0 && disks[0].Filler != nil {
		return disks[0].Filler.Name
	}
	return ""
}

// fullDisk is the first of those that are past the limit, or nil.
func (s *Snapshot) fullDisk() *diskuse.Usage {
	for _, disk := range s.crowdedDisks() {
		if disk.timeToLimit == 0 {
			return &disk.Usage
		}
	}
	return nil
}

// UsageOfFull is what fills a disk that is past the limit. It is nil until that has been measured.
func (s *Snapshot) UsageOfFull(mountPoint string) *diskuse.Usage {
	if usage := s.usageOf(mountPoint); usage != nil && !usage.Emptied {
		return usage
	}
	return nil
}

// WarnsOfFullDisk reports whether DiskFilling is about a disk that is past the limit already.
func (s *Snapshot) WarnsOfFullDisk() bool {
	disks := s.crowdedDisks()
	return len(disks) > 0 && disks[0].timeToLimit == 0
}

func (s *Snapshot) usageOf(mountPoint string) *diskuse.Usage {
	if i := slices.IndexFunc(s.Usage, func(u diskuse.Usage) bool { return u.MountPoint == mountPoint }); i >= 0 {
		return &s.Usage[i]
	}
	return nil
}
