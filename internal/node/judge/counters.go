package judge

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// JMXCacheTime is how old a figure from /jmx can be. Each bean has a cache of its own.
	JMXCacheTime = 10 * time.Second
	// gcWindowTime is long enough for that age to make little difference.
	gcWindowTime = 3 * JMXCacheTime
)

// counters follows the NodeManager's counters through one of its starts.
type counters struct {
	// latest is nil before the first reply.
	latest   *api.ContainerCounts
	failures FailureHistory

	// refused is the excess of start requests over launches, and never falls. refusedAtLaunch is that excess when a start was last accepted.
	refused, refusedAtLaunch int
	// isWatched is set if the exporter has been there since about the NodeManager's start, and so can wait for a second sample.
	isWatched bool
	// recovered containers count as launched, though nobody has asked for them.
	recovered int
	// requests is a count from requestsTime. It is held until the count of launches is sure to have caught up with it.
	requests     int
	requestsTime time.Time

	// earlier has a sample for each of the last minutes.
	earlier []requestSample

	// gc is the latest measurement, or nil.
	gc *GCWindow
	// gcSamples has a sample from between one and two windows ago, and a later one that will take its place.
	gcSamples [2]GCSample
}

type requestSample struct {
	time              time.Time
	refused, launched int
}

// next takes requests, the count of start requests, as nil if that call failed.
func (c counters) next(now time.Time, counts api.ContainerCounts, requests *int) counters {
	if c.latest != nil && counts.Launched < c.latest.Launched {
		c = counters{} // a restart that nothing else has shown
	}
	before := cmp.Or(c.latest, &api.ContainerCounts{})
	c.latest = &counts
	// An ApplicationMaster stops its containers by killing them.
	c.failures = c.failures.next(now, counts.Completed+counts.Killed, counts.Failed)
	if requests == nil {
		return c
	}

	excess := *requests - counts.Launched + c.recovered
	switch {
	case c.requestsTime.IsZero():
		if !c.isWatched { // the count of launches may be from before all of these requests
			c.refused = max(0, excess)
		}
		if excess < counts.Launched {
			c.refusedAtLaunch = c.refused
		}
		if *requests == 0 {
			c.recovered = counts.Launched
		}
		c.requests, c.requestsTime = *requests, now
		return c
	case now.Sub(c.requestsTime) > JMXCacheTime:
		c.refused = max(c.refused, c.requests-counts.Launched+c.recovered)
		c.requests, c.requestsTime = *requests, now
	}
	if counts.Launched > before.Launched {
		c.refusedAtLaunch = max(c.refused, excess)
	}
	return c
}

// refusedInARow is how many starts have been refused since one was accepted.
func (c counters) refusedInARow() int { return max(0, c.refused-c.refusedAtLaunch) }

func (c counters) remember(now time.Time) counters {
	if len(c.earlier) == 0 || now.Sub(c.earlier[len(c.earlier)-1].time) >= time.Minute {
		c.earlier = append(slices.Clip(c.earlier), requestSample{now, c.refused, c.latest.Launched})
	}
	for len(c.earlier) > 1 && now.Sub(c.earlier[1].time) >= evidenceTime {
		c.earlier = c.earlier[1:]
	}
	return c
}

// recentRequests counts the requests to start a container that still count as evidence.
// Of a NodeManager that is older than our first sample there are only totals. They are not dated.
func (c counters) recentRequests(now, started time.Time) (refused, accepted int, isDated bool) {
	if len(c.earlier) == 0 {
		return 0, 0, false
	}
	first := c.earlier[0]
	isYoung := now.Sub(started) < evidenceTime
	isDated = c.refused > first.refused || now.Sub(first.time) >= evidenceTime
	if isYoung || !isDated {
		first = requestSample{}
	}
	return c.refused - first.refused, c.latest.Launched - first.launched, isDated || isYoung
}

// nextGC measures from a sample between one and two windows ago. Until there is one, it measures from the NodeManager's start.
func (c counters) nextGC(sample GCSample, started time.Time) counters {
	if c.gcSamples[1].Time.IsZero() || sample.Total < c.gcSamples[1].Total {
		c.gcSamples = [2]GCSample{{Time: started}, sample}
	} else if sample.Time.Sub(c.gcSamples[1].Time) >= gcWindowTime {
		c.gcSamples = [2]GCSample{c.gcSamples[1], sample}
	}
	c.gc = nil
	if first := c.gcSamples[0]; !first.Time.IsZero() && sample.Time.Sub(first.Time) >= JMXCacheTime {
		c.gc = &GCWindow{first, sample}
	}
	return c
}

// addTo returns the counters after this look.
func (c counters) addTo(s *Snapshot, seen Observed, isFirstLook bool) counters {
	n := &s.NodeManager
	c.isWatched = !isFirstLook && s.Time.Sub(n.Started) < evidenceTime
	if n.Metrics != nil && n.Metrics.Containers != nil {
		if c.latest == nil && seen.EarlierFailures.isOf(n.Started) {
			c.failures = seen.EarlierFailures
		}
		c = c.next(s.Time, *n.Metrics.Containers, seen.StartRequests)
		c.failures.NodeManagerStarted = n.Started
		if !c.requestsTime.IsZero() {
			c = c.remember(s.Time)
			n.RefusedStarts = new(c.refused)
		}
	}
	switch {
	case seen.GC != nil:
		c.gc = seen.GC
	case n.Metrics != nil && n.Metrics.JVM.GCSeconds != nil:
		c = c.nextGC(GCSample{s.Time, time.Duration(*n.Metrics.JVM.GCSeconds * float64(time.Second))}, n.Started)
	case seen.Metrics != nil: // it was asked in vain
		c.gc = nil
	}
	return c
}
