package report

import (
	"fmt"
	"strings"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// summary is the verdict's reasons in one sentence.
func summary(s *judge.Snapshot) string {
	if s.Panic != nil {
		return s.Doubt
	}
	var parts []string
	for _, reason := range s.Decision.Reasons {
		switch reason {
		case verdict.ReasonLocalDirs:
			parts = append(parts, "too few local directories are usable")
		case verdict.ReasonLogDirs:
			parts = append(parts, "too few log directories are usable")
		case verdict.ReasonScript:
			parts = append(parts, "a health script fails")
		case verdict.ReasonException:
			parts = append(parts, "the NodeManager has declared itself unhealthy after an exception")
		case verdict.ReasonDirs:
			parts = append(parts, "some directories could not be checked")
		case verdict.ReasonScripts:
			parts = append(parts, "a health script has no result")
		case verdict.ReasonConfig:
			parts = append(parts, "there is no usable configuration")
		case verdict.ReasonClientConfig:
			parts = append(parts, "the configuration has no NodeManager keys")
		case verdict.ReasonOtherUser, verdict.ReasonOtherGroup, verdict.ReasonOtherMounts:
			parts = append(parts, s.CannotJudge.Message)
		case verdict.ReasonExporter:
			parts = append(parts, "the exporter itself is short of descriptors, memory or threads")
		}
	}
	if s.Decision.Verdict == verdict.Unhealthy && s.Decision.Enforced == verdict.Healthy {
		parts = append(parts, "the NodeManager does not run that script, so YARN will not act on it")
	}
	if len(parts) == 0 {
		return "the directories and health scripts pass YARN's checks"
	}
	return strings.Join(parts, "; ")
}

// dirsSummary is a sentence for each kind of directory.
func dirsSummary(s *judge.Snapshot) []string {
	if s.Decision.Local.Kind == "" {
		return nil
	}
	var lines []string
	for _, tally := range []verdict.Tally{s.Decision.Local, s.Decision.Log} {
		line := fmt.Sprintf("%d of %d %s directories are usable", tally.Good, tally.Total(), tally.Kind)
		if tally.Total() == 1 && tally.Good == 1 {
			line = fmt.Sprintf("The only %s directory is usable", tally.Kind)
		}
		switch {
		case !s.Settings.Checker.Enabled:
			line += "; the disk checker is off"
		case tally.Spare == nil, tally.Total() == 1 && tally.Good == 1:
		case *tally.Spare == 0:
			line += "; if one more fails, the node is unhealthy"
		case *tally.Spare < 0:
			line += fmt.Sprintf("; %d must recover before the node is healthy", -*tally.Spare)
		default:
			line += fmt.Sprintf("; %d more can fail before the node is unhealthy", *tally.Spare)
		}
		lines = append(lines, line+".")
	}
	if s.TimeToUnhealthy > 0 {
		lines = append(lines, fmt.Sprintf("At the present rate too few will be left in %s.", secondsText(s.TimeToUnhealthy.Seconds())))
	}
	return lines
}

func daemonSummary(s *judge.Snapshot) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	daemon := s.NodeManager
	switch info := daemon.Info; {
	case info != nil:
		age := ""
		if !info.LastCheck.IsZero() {
			age = fmt.Sprintf(", %s ago,", max(0, daemon.CheckAge).Round(time.Second))
		}
		add("It is up (version %s). Its own last check%s found the node %s.", info.Version, age, verdict.Of(info.Healthy))
		if info.Report != "" {
			add("Its report: %.500s", info.Report)
		}
	case daemon.Liveness == judge.Down && daemon.PID != 0:
		add("It is down: process %d exists but does not answer (%v).", daemon.PID, daemon.InfoErr)
	case daemon.Liveness == judge.Down:
		add("It is down: %v.", daemon.InfoErr)
	case daemon.InfoErr != nil:
		add("Its state is unknown: %v.", daemon.InfoErr)
	}
	if len(s.Drift) > 0 {
		add("These keys have changed on disk since it started: %s.", strings.Join(s.Drift, ", "))
	}
	if daemon.LogErr != nil {
		add("Its log is not read: %v.", daemon.LogErr)
	}
	if daemon.LogSkipped != nil {
		add("Its log is not read whole: %v. The containers that ended there are not counted.", daemon.LogSkipped)
	}
	for _, service := range s.Shuffle {
		lines = append(lines, shuffleSummary(service, s.Settings.Tez))
	}
	switch {
	case s.Maintenance.IsZero() || daemon.Info == nil || s.Settings == nil: // nobody is about to stop it
	case s.Settings.Recovery.StopsAsLost:
		add("After a clean stop the node stays RUNNING, and is LOST once %s have passed.", s.Settings.Recovery.Expiry)
	default:
		add("A clean stop makes the node SHUTDOWN at once and kills its containers.")
	}
	return lines
}

func shuffleSummary(service judge.Shuffle, tez settings.Tez) string {
	switch {
	case service.Liveness == judge.Up:
		return fmt.Sprintf("%s answers on port %s.", service.Name, service.Port)
	case service.Liveness != judge.Down:
		return fmt.Sprintf("The state of %s on port %s is unknown: %v.", service.Name, service.Port, service.Err)
	case service.Spark || !tez.Configured:
		return fmt.Sprintf("%s is down on port %s (%v).", service.Name, service.Port, service.Err)
	}
	return fmt.Sprintf("%s is down on port %s (%v); Tez's fetches fail after %s.", service.Name, service.Port, service.Err, tez.FetchFailure)
}
