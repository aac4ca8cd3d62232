package ha

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/gc"
)

// The rows that other code asks for by name.
const (
	NoneActive condition.Name = "no_active_resourcemanager"
	SomeDown   condition.Name = "resourcemanager_down"
)

// Episode is the cause of the episodes that these conditions begin.
const Episode condition.EpisodeCause = "resourcemanager"

// Conditions is the table of what can be wrong with the ResourceManagers themselves.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: NoneActive, Check: noneActive, Need: condition.ForReadiness, Episode: Episode, Help: "no ResourceManager is active"},
		{Name: "multiple_active_resourcemanagers", Check: severalActive, Episode: Episode, Help: "several ResourceManagers say that they are active"},
		{Name: "garbage_collection", Check: garbageCollection, Help: "the active ResourceManager spends over half of its time collecting garbage"},
		{Name: "standby_down", Check: standbyDown, Help: "a ResourceManager does not answer while another is active"},
		{Name: SomeDown, Check: downWithoutActive, Need: condition.ForStatus, Brief: true},
	}
}

// Facts is what the checks read.
type Facts struct {
	Managers ResourceManagers
	Election Election
}

// refusal is the gap that a ResourceManager leaves if it refuses to say what state it is in.
func (f Facts) refusal() string {
	isUnknown := len(f.Managers) == 0 || slices.ContainsFunc(f.Managers, func(rm ResourceManager) bool { return rm.Up == nil })
	return condition.GapIf(isUnknown, "the state of a ResourceManager is unknown")
}

func noneActive(f Facts) condition.Answer {
	if f.Managers.Active().IsActive() {
		return condition.Clear()
	}
	if gap := f.refusal(); gap != "" {
		return condition.CannotTell(gap)
	}
	cond := condition.Condition{Blocks: true, Summary: "no ResourceManager is active", Cure: "read the ResourceManagers' logs for a failed start or takeover"}
	obstacle := f.Election.Obstacle(f.Managers)
	// The log of a standby that is in the way says most. Next best is that of one that has died.
	for _, rm := range f.Managers {
		isInTheWay := obstacle != nil && obstacle.ResourceManager == rm.ID
		if quotes := rm.Log.failure(); quotes != nil && (cond.Quotes == nil || isInTheWay) {
			cond.Quotes = quotes
		}
	}
	switch {
	case obstacle != nil && obstacle.Cause == takeoverFails:
		cond.Summary += ", as every takeover fails"
		cond.Cure = obstacle.NextStep
	case obstacle != nil:
		cond.Summary += ". " + strings.TrimSuffix(obstacle.Evidence, ".")
		cond.Cure = obstacle.NextStep
	case f.Election.last.ZooKeeperIsDown:
		cond.Summary += ", as ZooKeeper grants no session"
		cond.Cure = "restore ZooKeeper's quorum; a ResourceManager then takes over within seconds"
	case f.Managers.AreAllDown():
		cond.Summary = "no ResourceManager answers"
		cond.Cure = "start it; if it runs, this host is cut off from it"
		if cond.Quotes != nil {
			cond.Cure = "fix what its log quotes, and " + cond.Cure
		}
	}
	return condition.Holds(cond)
}

func severalActive(f Facts) condition.Answer {
	count, _ := f.Managers.CountActive()
	if count < 2 {
		return condition.ClearUnless(f.refusal())
	}
	return condition.Holds(condition.Condition{
		Blocks: true, Summary: fmt.Sprintf("%d ResourceManagers are active", count),
		Cure: "keep " + f.Managers.Active().ID + ", which became active last, and restart the other",
	})
}

// down has a sentence and a cause for all that are down, and quotes the first. It is nil if none is.
func (f Facts) down() *condition.Condition {
	down := slices.DeleteFunc(slices.Clone(f.Managers), func(rm ResourceManager) bool { return !rm.IsDown() })
	if len(down) == 0 {
		return nil
	}
	var ids, sentences []string
	for _, rm := range down {
		ids = append(ids, rm.ID)
		sentences = append(sentences, "ResourceManager "+rm.ID+" is down")
	}
	return &condition.Condition{Summary: strings.Join(sentences, "; "), Cause: strings.Join(ids, " "), Quotes: down[0].Log.failure()}
}

func standbyDown(f Facts) condition.Answer {
	cond := f.down()
	if cond == nil || !f.Managers.Active().IsActive() {
		return condition.ClearUnless(f.refusal())
	}
	cond.Unhealthy, cond.Cure = true, "start it before the active one fails"
	return condition.Holds(*cond)
}

// downWithoutActive adds to no_active_resourcemanager, which has the status. Only if that is unknown does it make the cluster unhealthy.
func downWithoutActive(f Facts) condition.Answer {
	cond := f.down()
	if cond == nil || f.Managers.Active().IsActive() {
		return condition.ClearUnless(f.refusal())
	}
	cond.Unhealthy = !f.Managers.NoneIsActive()
	return condition.Holds(*cond)
}

const (
	// The share of GC is measured over gcWindow. Over less than leastGCWindow, the cache of the figures or one long pause would decide it.
	gcWindow, leastGCWindow = 2 * time.Minute, 25 * time.Second
	fullHeap                = 0.7
)

// GCIsMeasured is false while a full heap has not been watched for long enough.
func (rm ResourceManager) GCIsMeasured() bool {
	used, limit := rm.JVM.HeapUsedBytes, rm.JVM.HeapMaxBytes
	return used == nil || limit == nil || *used < fullHeap**limit || rm.gc.Span() >= leastGCWindow
}

func garbageCollection(f Facts) condition.Answer {
	rm := f.Managers.Active()
	if rm.gc.Share() <= gc.Heavy || rm.gc.Span() < leastGCWindow {
		isUnread := rm.JVM.GCSeconds == nil && !f.Managers.NoneIsActive()
		return condition.ClearUnless(condition.GapIf(isUnread, "the active ResourceManager's /jmx cannot be read"))
	}
	summary := fmt.Sprintf("ResourceManager %s spends %.0f%% of its time collecting garbage", rm.ID, 100*rm.gc.Share())
	if used, limit := rm.JVM.HeapUsedBytes, rm.JVM.HeapMaxBytes; used != nil && limit != nil && *limit > 0 {
		summary += fmt.Sprintf(", and its heap of %s is %.0f%% full", humanize.IBytesN(uint64(*limit), 3), 100**used / *limit)
	}
	return condition.Holds(condition.Condition{
		Cause: rm.ID, Summary: summary,
		Cure: "give it a larger heap (YARN_RESOURCEMANAGER_HEAPSIZE) and restart it",
	})
}
