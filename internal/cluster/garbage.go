package cluster

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"yarn_health_exporter/internal/condition"
)

const (
	// The share of GC is taken over up to gcWindow. Over less than leastGCWindow, the cache of the figures or one long pause would decide it.
	gcWindow, leastGCWindow = 2 * time.Minute, 25 * time.Second
	heavyGC, fullHeap       = 0.5, 0.7
)

// gcSample is a JVM's total time in garbage collection at one moment.
type gcSample struct {
	time    time.Time
	seconds float64
}

// gcSamples are the oldest first.
type gcSamples []gcSample

func (g gcSamples) with(next gcSample) gcSamples {
	isOver := func(old gcSample) bool { return next.time.Sub(old.time) > gcWindow || old.seconds > next.seconds }
	return append(slices.DeleteFunc(slices.Clone(g), isOver), next)
}

func (g gcSamples) share() (share float64, over time.Duration) {
	if len(g) < 2 {
		return 0, 0
	}
	first, last := g[0], g[len(g)-1]
	over = last.time.Sub(first.time)
	return min(1, (last.seconds-first.seconds)/over.Seconds()), over
}

// gcIsSettled is false while a full heap has not been watched for long enough.
func (rm ResourceManager) gcIsSettled() bool {
	used, limit := rm.JVM.HeapUsedBytes, rm.JVM.HeapMaxBytes
	_, over := rm.gc.share()
	return used == nil || limit == nil || *used < fullHeap**limit || over >= leastGCWindow
}

func garbageCollection(f Facts) *condition.Condition {
	rm := f.activeManager()
	share, over := rm.gc.share()
	if share <= heavyGC || over < leastGCWindow {
		return nil
	}
	summary := fmt.Sprintf("ResourceManager %s spends %.0f%% of its time collecting garbage", rm.ID, 100*share)
	if used, limit := rm.JVM.HeapUsedBytes, rm.JVM.HeapMaxBytes; used != nil && limit != nil && *limit > 0 {
		summary += fmt.Sprintf(", and its heap of %s is %.0f%% full", humanize.IBytesN(uint64(*limit), 3), 100**used / *limit)
	}
	return &condition.Condition{
		Cause: rm.ID, Summary: summary,
		Cure: "give it a larger heap, or lower yarn.resourcemanager.max-completed-applications, and restart it",
	}
}
