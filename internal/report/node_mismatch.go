package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

const mendedText = "the fault is mended, but YARN has not noticed yet"

// conditionsOf says when YARN will notice that a fault is gone, and puts it behind those that still block work.
func conditionsOf(s *judge.Snapshot) condition.List {
	if !s.IsMended() {
		return s.Readiness.Conditions
	}
	mended := *s.Readiness.Conditions.Named(judge.NodeUnhealthy)
	mended.Summary = mendedText + ": the NodeManager checks again " + nextCheck(s)
	others := slices.DeleteFunc(slices.Clone(s.Readiness.Conditions), func(c condition.Condition) bool { return c.Name == mended.Name })
	blocking, _ := split(others, func(c condition.Condition) bool { return c.Blocks })
	return slices.Insert(others, len(blocking), mended)
}

// nextCheck is the latest time at which the NodeManager repeats the check on which it differs from us.
// It tells only of its last check of either kind, so the real time may be sooner.
func nextCheck(s *judge.Snapshot) string {
	daemon, interval := s.NodeManager, s.Settings.Checker.Interval
	dirsFail := s.Decision.Local.Verdict == verdict.Unhealthy || s.Decision.Log.Verdict == verdict.Unhealthy
	if script := s.EnforcedScript(); daemon.Report.Script != "" || daemon.Info.Healthy && !dirsFail {
		interval = cmp.Or(script.Interval+script.Last.Duration, interval)
	}
	left := (interval - max(daemon.CheckAge, s.Time.Sub(daemon.MismatchSince))).Round(time.Second)
	if left <= 0 {
		return "any moment now"
	}
	return fmt.Sprintf("within about %s, by %s", secondsText(left.Seconds()), s.Time.Add(left).Format("15:04:05 MST"))
}

func mismatchReason(s *judge.Snapshot) string {
	switch s.NodeManager.Mismatch {
	case verdict.CheckNotDue:
		if s.Decision.Verdict == verdict.Healthy && !s.IsMended() {
			return "it has run the health script since the exporter last did"
		}
		return "it has not noticed yet, and checks again " + nextCheck(s)
	case verdict.ResourceManagerLost:
		return "its verdict has gone stale, as it does when it has lost the ResourceManager"
	case verdict.ScriptNotEnforced:
		return "it does not run the failing script"
	case verdict.InternalException:
		return "an internal exception keeps it unhealthy until it is restarted"
	case verdict.CheckHung:
		return "its check has probably hung, on a directory that does not answer or a script that does not end"
	case verdict.ConfigDrift:
		return "the configuration has been edited since it started, and it reads the files only at start"
	case verdict.Unexplained:
		return "the cause is not known; check that both run as the same user and see the same mounts"
	}
	return ""
}
