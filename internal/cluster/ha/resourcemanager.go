// Package ha decides which ResourceManager is active, why none is, and why there was a failover. It does no I/O and reads no clock.
package ha

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/gc"
	"yarn_health_exporter/internal/hadoop/yarnlog"
)

// ResourceManager is one ResourceManager as last seen.
type ResourceManager struct {
	ID       string           `json:"id"`
	URL      string           `json:"url"`
	Up       *bool            `json:"up"` // nil when it refuses us
	Info     *api.ClusterInfo `json:"info"`
	Failures []Failure        `json:"failures,omitempty"`

	JVM     api.JVM     `json:"-"`
	Process api.Process `json:"-"`
	// ProcessOf is the start time in Info for which Process was read.
	ProcessOf time.Time `json:"-"`
	// Log is zero unless the ResourceManager is in trouble.
	Log Log `json:"-"`

	gc      gc.Samples
	history managerHistory
}

// Failure is a kind of request whose last try failed.
type Failure struct {
	API     string `json:"api"`
	Cause   string `json:"cause"`
	Message string `json:"message"`
}

// Log is the end of one ResourceManager's log, as read at Time.
type Log struct {
	yarnlog.ResourceManagerLog
	// Output is from the .out file, where a JVM that cannot start says why.
	Output []condition.Quote
	Err    error
	Time   time.Time
}

// failure is why the ResourceManager has not started, has stepped down or has ended.
func (l Log) failure() []condition.Quote {
	if l.Output != nil {
		return l.Output
	}
	return l.Failure()
}

// IsActive goes by its own word.
func (rm ResourceManager) IsActive() bool { return rm.Info != nil && rm.Info.Active() }

// IsStandby goes by its own word.
func (rm ResourceManager) IsStandby() bool { return rm.Info != nil && rm.Info.HAState == "STANDBY" }

// IsDown is false for one that refuses us.
func (rm ResourceManager) IsDown() bool { return rm.Up != nil && !*rm.Up }

// ResourceManagers are all of a cluster's.
type ResourceManagers []ResourceManager

// CountActive is unknown when none says that it is active and one refuses to say.
func (l ResourceManagers) CountActive() (count int, known bool) {
	known = len(l) > 0
	for _, rm := range l {
		known = known && rm.Up != nil
		if rm.IsActive() {
			count++
		}
	}
	return count, known || count > 0
}

// NoneIsActive is false while that is unknown.
func (l ResourceManagers) NoneIsActive() bool {
	count, known := l.CountActive()
	return known && count == 0
}

// AreAllDown is false if one refuses us.
func (l ResourceManagers) AreAllDown() bool {
	return !slices.ContainsFunc(l, func(rm ResourceManager) bool { return !rm.IsDown() })
}

// AwaitElection reports whether a standby is up, and none is active.
func (l ResourceManagers) AwaitElection() bool {
	return l.NoneIsActive() && slices.ContainsFunc(l, ResourceManager.IsStandby)
}

// Active is zero if there is none. If two say that they are active, the later one has fenced the other.
func (l ResourceManagers) Active() (active ResourceManager) {
	for _, rm := range l {
		if rm.IsActive() && (active.Info == nil || rm.Info.Started.After(active.Info.Started)) {
			active = rm
		}
	}
	return active
}
