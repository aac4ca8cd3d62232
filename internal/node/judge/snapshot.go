package judge

import (
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

// Snapshot is all that is known of the worker at one moment. It is immutable.
type Snapshot struct {
	Time    time.Time
	Host    string
	Release release.Version
	Policy  Policy
	Enabled Enabled

	Config settings.Status
	// CannotJudge says why the exporter does not see what the NodeManager sees, and so gives no verdict. It is usually nil.
	CannotJudge *settings.Finding
	// Settings is nil if no configuration could be read.
	Settings *settings.Node
	// Drift is the keys that have changed on disk since the NodeManager started.
	Drift []string

	// Result's Status is the worse of Decision's verdict and readiness.
	condition.Result
	Decision verdict.Node
	// Episodes is nil for a single check.
	Episodes *Episodes
	// Usage is what filled the disks that are in trouble, or lately were.
	Usage []diskuse.Usage
	// TimeToUnhealthy is 0 unless too many directories are heading for their limit.
	TimeToUnhealthy time.Duration
	Dirs            []Dir
	Scripts         []Script
	NodeManager     NodeManager
	Containers      Containers
	Shuffle         []Shuffle
	// Maintenance is when the marker file was made, or zero without one. It is unknown while MaintenanceErr is set.
	Maintenance    time.Time
	MaintenanceErr error

	History    History
	Collectors []probe.CollectorResult
	Changes    []journal.Change
}

// Notice is that of the worst condition. It is zero if that has none.
func (s *Snapshot) Notice() condition.Notice {
	if len(s.Notices) == 0 || s.Notices[0].Condition != s.Conditions[0].Name {
		return condition.Notice{}
	}
	return s.Notices[0]
}

// Dir is one judged directory.
type Dir struct {
	verdict.Dir
	Location, MountPoint string
	// Device is its filesystem's. A directory that does not exist is good if the NodeManager could create it.
	Device uint64
	Exists bool
	// Space has a total of 0 when the directory did not answer or its filesystem has no size.
	Space verdict.Space
	// Headroom is against the limits of a good directory. ToRecover is the bytes that a failed one needs freed.
	Headroom, ToRecover int64
	// TimeToLimit is 0 unless a good directory is heading there.
	TimeToLimit time.Duration
	// Recovering is set when the stricter limits of a failed directory applied.
	Recovering bool
	Hazards    []disk.Hazard
	// Err is set if the exporter lacked the resources to check the directory.
	Err error
}

// Script is one health script and its results.
type Script struct {
	settings.Script
	verdict.ScriptVerdict
	script.History
	// Counted is set if the policy counts the script towards the verdict.
	Counted bool
	// NotRunReason says why the exporter has no current result of its own. The verdict is then from the NodeManager's report, or unknown.
	NotRunReason string
}

// IsRelayed reports whether the verdict is from the NodeManager's report.
func (s Script) IsRelayed() bool { return s.NotRunReason != "" && s.Verdict != verdict.Unknown }

// Ineffective lists what keeps the script from ever making YARN mark the node unhealthy.
func (s Script) Ineffective() []string {
	var causes []string
	if s.SkipReason != "" {
		causes = append(causes, string(s.SkipReason))
	}
	if s.Last.Outcome == script.ErrorIgnored {
		causes = append(causes, string(script.ErrorIgnored))
	}
	if s.AlwaysCrashes() {
		causes = append(causes, AlwaysCrashes)
	}
	return causes
}

// AlwaysCrashes is the cause for a script whose recent runs all ended with a non-zero exit or a signal.
const AlwaysCrashes = "always_crashes"
