package health

import (
	"cmp"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/nmlog"
)

// ConditionName is fit for a label.
type ConditionName string

// The conditions.
const (
	RestartLoop           ConditionName = "restart_loop"
	NodeManagerDown       ConditionName = "nodemanager_down"
	NodeUnhealthy         ConditionName = "unhealthy"
	NotHeartbeating       ConditionName = "not_heartbeating"
	LoopbackAddress       ConditionName = "loopback_address"
	ClockSkew             ConditionName = "clock_skew"
	ContainersCannotStart ConditionName = "containers_cannot_start"
	StartsRefused         ConditionName = "starts_refused"
	ShuffleDown           ConditionName = "shuffle_down"
	ContainersFailing     ConditionName = "containers_failing"
	DiskFilling           ConditionName = "disk_filling"
	FewDescriptors        ConditionName = "few_descriptors"
	GarbageCollection     ConditionName = "garbage_collection"
	LogAggregation        ConditionName = "log_aggregation"
	NoExec                ConditionName = "noexec"
	MemoryOvercommitted   ConditionName = "memory_overcommitted"
)

// Condition is something that keeps work off the node, or that may come to.
type Condition struct {
	Name ConditionName `json:"name"`
	// Blocks is false for a condition that only warns.
	Blocks bool `json:"blocks"`
	// Since is when it began, as far as the evidence shows, or else when it was first seen.
	Since time.Time `json:"since"`
	// Summary is a sentence with the evidence, without a capital or a full stop.
	Summary string `json:"summary"`
	// Quotes are from the NodeManager's log, the root cause first.
	Quotes []nmlog.Quote `json:"quotes,omitempty"`
	Cure   string        `json:"cure"`
	// NamesConsumers is set if Summary says what fills a disk.
	NamesConsumers bool `json:"-"`
}

// Effect is Blocks in words.
func (c Condition) Effect() string {
	if c.Blocks {
		return "blocks work"
	}
	return "warning"
}

// Readiness says whether YARN can run work on the node. Ready is Healthy if it can.
type Readiness struct {
	Ready Verdict
	// Doubt says why Ready is unknown.
	Doubt string
	// Conditions has those that block first, and causes before their effects.
	Conditions []Condition
}

// Evidence is all that readiness is judged by. A part that is unknown has its zero value, and raises no condition.
type Evidence struct {
	Now time.Time
	// Doubt is a gap in the evidence that keeps us from calling the node ready.
	Doubt    string
	Decision Node
	// ScriptLine is the ERROR line of the script that fails.
	ScriptLine string
	// CrowdedDisk is the worst, or nil.
	CrowdedDisk *CrowdedDisk
	Daemon      Daemon
	Link        Link
	Work        Work
	Resources   Resources
	// Log is the zero value without a readable log, and LogAdvice says where it is or how to find it.
	Log       nmlog.Run
	LogAdvice string
}

// Assess takes the previous result, from which a condition keeps the time at which it began.
func Assess(e Evidence, previous Readiness) Readiness {
	readiness := Readiness{Ready: Healthy}
	for _, check := range []func(Evidence) *Condition{
		restartLoop, nodeManagerDown, nodeUnhealthy, notHeartbeating, loopbackAddress, clockSkew, containersCannotStart, startsRefused,
		shuffleDown, containersFailing, diskFilling, fewDescriptors, garbageCollection, logAggregation, noExec, memoryOvercommitted,
	} {
		condition := check(e)
		if condition == nil {
			continue
		}
		if before := previous.Condition(condition.Name); before != nil {
			condition.Since = before.Since
		} else if condition.Since.IsZero() || condition.Since.After(e.Now) {
			condition.Since = e.Now
		}
		position := len(readiness.Conditions)
		if firstWarning := slices.IndexFunc(readiness.Conditions, func(c Condition) bool { return !c.Blocks }); condition.Blocks && firstWarning >= 0 {
			position = firstWarning
		}
		readiness.Conditions = slices.Insert(readiness.Conditions, position, *condition)
	}
	if len(readiness.Conditions) > 0 && readiness.Conditions[0].Blocks {
		readiness.Ready = Unhealthy
	} else if readiness.Doubt = cmp.Or(e.Doubt, containersDoubt(e)); readiness.Doubt != "" {
		readiness.Ready = Unknown
	}
	return readiness
}

// Condition is nil unless it holds.
func (r Readiness) Condition(name ConditionName) *Condition {
	if i := slices.IndexFunc(r.Conditions, func(c Condition) bool { return c.Name == name }); i >= 0 {
		return &r.Conditions[i]
	}
	return nil
}
