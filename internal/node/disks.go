package node

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe/disk"
)

const (
	// A disk is in trouble if its headroom is under nearLimit of its size, or will be gone within headingTime.
	nearLimit   = 0.1
	headingTime = 30 * time.Minute
	// rushTime is the same for a rate that only the last two samples show. That is too little for a forecast, but enough for a walk.
	rushTime = 30 * time.Second

	// The pause after a walk is at least restFactor times its length, and from shortestPause to longestPause as the limit is near or far.
	restFactor                  = 10
	shortestPause, longestPause = 4 * time.Second, 5 * time.Minute
	// usageLife is how long a measurement is shown after the trouble. YARN deletes the evidence when it kills the containers.
	usageLife = 30 * time.Minute
)

// diskFacts is what the background watch has found. It is immutable.
type diskFacts struct {
	timeToLimit map[string]time.Duration // by location, for those that are heading there
	usages      []disk.Usage
}

// diskHistory is one filesystem. Its methods do no I/O and read no clock.
type diskHistory struct {
	forecast       health.Forecast
	sampled        time.Time
	size, headroom int64
	timeToLimit    time.Duration // 0 without a forecast
	lastTrouble    time.Time

	// The rest is about the last walk.
	measurement    disk.Measurement
	usage          *disk.Usage
	walked, rested time.Time
	walkedHeadroom int64
	emptiestSince  int64 // the most headroom since then
}

func (h *diskHistory) sample(now time.Time, size, headroom int64) {
	if size != h.size { // another disk is mounted there
		h.forecast, h.sampled = health.Forecast{}, time.Time{}
	}
	rushing := !h.sampled.IsZero() && float64(h.headroom-headroom)*rushTime.Seconds() > float64(headroom)*now.Sub(h.sampled).Seconds()
	h.forecast.Add(now, headroom)
	h.timeToLimit, _ = h.forecast.TimeToLimit(now)
	h.sampled, h.size, h.headroom, h.emptiestSince = now, size, headroom, max(h.emptiestSince, headroom)
	if rushing || float64(headroom) < nearLimit*float64(size) || h.timeToLimit > 0 && h.timeToLimit <= headingTime {
		h.lastTrouble = now
	}
	if now.Sub(h.lastTrouble) > usageLife {
		h.measurement, h.usage = disk.Measurement{}, nil
	}
}

func (h *diskHistory) inTrouble() bool { return !h.sampled.IsZero() && h.lastTrouble.Equal(h.sampled) }

// needsWalk is false for a disk that stands still, however full. And one that has shrunk keeps the picture of what filled it.
func (h *diskHistory) needsWalk(now time.Time) bool {
	if !h.inTrouble() || h.usage == nil {
		return h.inTrouble() && !now.Before(h.rested)
	}
	pause := longestPause
	if h.timeToLimit > 0 {
		pause = min(max(h.timeToLimit/10, shortestPause), longestPause)
	}
	// It takes two walks to tell who grows.
	if !h.usage.Compared {
		pause = shortestPause
	}
	grown, shrunk := h.emptiestSince-h.headroom, h.headroom-h.walkedHeadroom
	passedLimit := h.headroom < 0 && h.emptiestSince >= 0
	switch {
	case passedLimit: // YARN may delete the files at any moment
		return now.Sub(h.walked) >= time.Second
	case now.Before(h.rested):
		return false
	}
	return grown > h.size/200 && now.Sub(h.walked) >= pause || shrunk > h.size/200 && now.Sub(h.walked) >= usageLife
}

// walkResult has no measurement if the walk before still hangs.
type walkResult struct {
	mountPoint     string
	measurement    *disk.Measurement
	userOf         map[string]string
	started, ended time.Time
	headroom       int64 // at its start
}

func (h *diskHistory) afterWalk(r walkResult) {
	h.walked, h.rested = r.ended, r.ended.Add(restFactor*r.ended.Sub(r.started))
	h.walkedHeadroom, h.emptiestSince = r.headroom, r.headroom
	if r.measurement == nil {
		h.rested = r.ended.Add(longestPause)
		return
	}
	usage := r.measurement.Usage(h.measurement, r.userOf)
	// On a growing disk, the largest may be an innocent that has stopped. So only a second walk can blame, unless it is too late for one.
	if !usage.Compared && r.headroom >= 0 {
		usage.Filler = nil
	}
	// If files were deleted under the walk, what it could not find would pass for not being YARN's.
	if h.usage != nil && h.usage.Filler != nil && usage.Filler == nil && usage.OtherBytes > h.usage.OtherBytes && usage.YARNBytes < h.usage.YARNBytes-h.usage.Filler.Bytes/2 {
		return
	}
	h.measurement, h.usage = *r.measurement, &usage
}

// addDisks gives a snapshot the forecasts and the consumers.
func (s *Snapshot) addDisks(facts diskFacts) {
	s.Usage = facts.usages
	dirs, times := make([]health.Dir, len(s.Dirs)), make([]time.Duration, len(s.Dirs))
	for i := range s.Dirs {
		dir := &s.Dirs[i]
		if dir.State == health.Good && dir.Space.Total > 0 {
			dir.TimeToLimit = facts.timeToLimit[dir.Location]
		}
		dirs[i], times[i] = dir.Dir, dir.TimeToLimit
	}
	s.TimeToUnhealthy, _ = s.Settings.Checker.TimeToUnhealthy(dirs, times)
}

// crowdedDisk picks, among the disks that are full or soon will be, one with an application to blame, and then the nearest to its limit.
func (s *Snapshot) crowdedDisk() (worst *health.CrowdedDisk) {
	blames := false
	for _, dir := range s.Dirs {
		usage := s.usageOf(dir.MountPoint)
		if usage == nil || dir.State != health.Full && (dir.TimeToLimit == 0 || dir.TimeToLimit > headingTime) {
			continue
		}
		// Its first words go into a notification and stay there, so wait for the second walk, which shows who grows.
		if dir.State != health.Full && !usage.Compared && !usage.TimedOut {
			continue
		}
		if named := usage.Filler != nil; worst == nil || named && !blames || named == blames && dir.TimeToLimit < worst.TimeToLimit {
			worst, blames = &health.CrowdedDisk{MountPoint: dir.MountPoint, TimeToLimit: dir.TimeToLimit, Consumers: usage.Clause()}, named
		}
	}
	return worst
}

func (s *Snapshot) usageOf(mountPoint string) *disk.Usage {
	if i := slices.IndexFunc(s.Usage, func(u disk.Usage) bool { return u.MountPoint == mountPoint }); i >= 0 {
		return &s.Usage[i]
	}
	return nil
}

// Consumers adds up each application over the disks. It returns the largest, and after them the fastest growing.
func Consumers(usages []disk.Usage) []disk.Share {
	const largest, fastest = 5, 3
	total := map[string]disk.Share{}
	for _, usage := range usages {
		for i, share := range slices.Concat(usage.Applications, usage.Growing) {
			if known := total[share.Name]; i < len(usage.Applications) || !slices.Contains(usage.Applications, share) {
				total[share.Name] = disk.Share{
					Name: share.Name, User: cmp.Or(known.User, share.User), Bytes: known.Bytes + share.Bytes, BytesPerSecond: known.BytesPerSecond + share.BytesPerSecond,
				}
			}
		}
	}
	shares := slices.SortedFunc(maps.Values(total), func(a, b disk.Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	if len(shares) <= largest {
		return shares
	}
	rest := slices.DeleteFunc(shares[largest:], func(s disk.Share) bool { return s.BytesPerSecond == 0 })
	slices.SortStableFunc(rest, func(a, b disk.Share) int { return cmp.Compare(b.BytesPerSecond, a.BytesPerSecond) })
	return shares[:largest+min(len(rest), fastest)]
}
