package verdict

import "time"

// Mismatch is why the NodeManager's verdict differs from ours.
type Mismatch string

// The explanations.
const (
	CheckNotDue         Mismatch = "check_not_due"
	ResourceManagerLost Mismatch = "resourcemanager_lost"
	ScriptNotEnforced   Mismatch = "script_not_enforced"
	InternalException   Mismatch = "exception"
	CheckHung           Mismatch = "check_hung"
	ConfigDrift         Mismatch = "config_drift"
	Unexplained         Mismatch = "unknown"
)

// reportDelay is how long a finished check may take to show in the NodeManager's reply: a few heartbeats.
const reportDelay = 10 * time.Second

// Overdue reports whether a value of this age has missed a check that runs at this interval.
func Overdue(age, interval time.Duration) bool {
	return interval > 0 && age-reportDelay > interval
}

// Comparison is our decision beside the NodeManager's.
type Comparison struct {
	Ours   Node
	Theirs Verdict
	Report Report
	// Stale is set when the time of the NodeManager's last check has stopped advancing.
	Stale bool
	// Hung is set when a directory does not answer us or the enforced script timed out.
	Hung    bool
	Drifted bool
	// Lasted is how long the verdicts have differed.
	Lasted                       time.Duration
	DiskInterval, ScriptInterval time.Duration
}

// Explain returns nothing when the verdicts agree or either is unknown.
func (c Comparison) Explain() Mismatch {
	if c.Ours.Verdict == c.Theirs || c.Ours.Verdict == Unknown || c.Theirs == Unknown {
		return ""
	}
	ourScriptAlone := c.Theirs == Healthy && c.Ours.Local.Verdict.and(c.Ours.Log.Verdict) != Unhealthy
	interval := c.DiskInterval
	if ourScriptAlone || c.Report.Script != "" {
		interval = c.ScriptInterval
	}
	switch {
	case c.Theirs == Unhealthy && c.Report.Other != "":
		return InternalException
	case c.Drifted:
		return ConfigDrift
	case c.Ours.Enforced == c.Theirs:
		return ScriptNotEnforced
	case c.Hung:
		return CheckHung
	case c.Stale:
		return ResourceManagerLost
	case !Overdue(c.Lasted, interval):
		return CheckNotDue
	case ourScriptAlone: // the NodeManager's run is overdue, so it must have skipped the script at start
		return ScriptNotEnforced
	}
	return Unexplained
}
