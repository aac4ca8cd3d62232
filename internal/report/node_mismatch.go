package report

import (
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

func mismatchReason(s *judge.Snapshot) string {
	switch s.NodeManager.Mismatch {
	case verdict.CheckNotDue:
		if s.Decision.Verdict == verdict.Healthy && !s.IsMended() {
			return "it has run the health script since the exporter last did"
		}
		return "it has not noticed yet, and checks again " + s.NextCheck()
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
