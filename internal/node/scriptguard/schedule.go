package scriptguard

import "time"

// schedule is when the NodeManager runs the script. It runs it at a fixed rate, so a slow run does not move the later ones.
type schedule struct {
	// The first run began between earliest and latest.
	earliest, latest time.Time
	interval         time.Duration
}

// margin is kept free around each of the NodeManager's starts: its JVM may pause, and ending our run takes a moment.
func (s schedule) margin() time.Duration {
	return min(max(s.interval/20, 500*time.Millisecond), 10*time.Second)
}

// gap is the time between two starts of the NodeManager's run.
type gap struct {
	// began is the earliest time at which the NodeManager's latest run can have started. Our run must lie between from and until.
	began, from, until time.Time
}

func (s schedule) gapAt(now time.Time) gap {
	passed := now.Sub(s.earliest).Truncate(s.interval)
	began := s.earliest.Add(passed)
	return gap{began: began, from: s.latest.Add(passed + s.margin()), until: began.Add(s.interval - s.margin())}
}

// hasRoom reports whether a run that begins now will end in time. The NodeManager's own run must be over.
// expected is how long our last run took, or 0.
func (s schedule) hasRoom(now time.Time, expected time.Duration) bool {
	gap := s.gapAt(now)
	// The NodeManager's run has taken no longer than this, and ours will take about as long.
	needed := now.Sub(gap.began)
	if expected > 0 {
		needed = min(needed, 2*expected+s.margin())
	}
	return !now.Before(gap.from) && needed <= gap.until.Sub(now)
}

// lastResult returns a time since which the NodeManager has certainly finished a run. It is zero during the first run.
func (s schedule) lastResult(now time.Time, isRunning bool) time.Time {
	gap := s.gapAt(now)
	isFirst := gap.began.Equal(s.earliest)
	switch {
	case isFirst && isRunning:
		return time.Time{}
	case !isFirst && (isRunning || now.Before(gap.from)):
		return gap.began.Add(-s.interval)
	}
	return gap.began
}
