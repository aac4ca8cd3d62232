package judge

import (
	"errors"
	"fmt"
	"slices"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

// Each function here returns a sentence on evidence that is missing, or "" if nothing is.
// A NodeManager that is known to be down leaves no gap: it then has none of the other conditions.

// isOwnFault is true if a request has failed through the exporter, and so says nothing about the daemon.
func isOwnFault(err error) bool {
	cause := webclient.CauseOf(err)
	return cause == webclient.ExporterError || cause == webclient.ScrapeTimeout
}

func (f Facts) notAsked() string {
	return condition.GapIf(f.seen.Info == nil || isOwnFault(f.NodeManager.InfoErr), "the exporter could not ask the NodeManager")
}

func (f Facts) noInfo() string {
	return condition.GapIf(f.NodeManager.Info == nil && !f.isDown(), "the NodeManager's state is unknown")
}

func (f Facts) noProcess() string {
	return condition.GapIf(f.NodeManager.PID == 0 && !f.isDown(), "the exporter does not see the NodeManager's process")
}

func (f Facts) noStartTimes() string {
	return condition.GapIf(f.NodeManager.OwnProcesses == nil && !f.NodeManager.Log.Logged, "neither the process list nor the log can be read")
}

func (f Facts) noGCFigures() string {
	return condition.GapIf(f.counters.gc == nil && !f.NodeManager.Log.Logged && !f.isDown(), "neither /jmx nor the log can be read")
}

func (f Facts) noDirs() string {
	return condition.GapIf(len(f.Dirs) == 0, "the directories are not checked")
}

func (f Facts) shuffleNotProbed() string {
	hasFailed := slices.ContainsFunc(f.Shuffle, func(service Shuffle) bool { return isOwnFault(service.Err) })
	return condition.GapIf(hasFailed && !f.isDown(), "the exporter could not finish its checks")
}

// lostLog is for a log that could be read, and now cannot.
func (f Facts) lostLog() string {
	return condition.GapIf(f.NodeManager.LogErr != nil && f.NodeManager.Log.Detailed, "the NodeManager's log can no longer be read")
}

func (f Facts) hungLog() string {
	hangs := errors.Is(f.NodeManager.LogErr, ErrNoAnswer)
	return condition.GapIf(hangs && f.counters.failures.InARow > 0, "containers fail, and reading the log that would say why hangs")
}

// noVerdict asks for the word of whoever found the node unhealthy before: the NodeManager, or the exporter alone.
func (f Facts) noVerdict() string {
	earlier := f.before.Named(NodeUnhealthy)
	if earlier != nil && (earlier.Vague || earlier.Episode == CauseNodeManager) {
		return f.noInfo()
	}
	onlyWeCanTell := f.NodeManager.Info == nil || earlier != nil && !earlier.Blocks
	return condition.GapIf(f.Decision.Verdict == verdict.Unknown && onlyWeCanTell, "the verdict is unknown")
}

// doubt keeps us from calling the node ready even if no condition blocks it.
func (f Facts) doubt() string {
	const withoutLog = "without those containers in the NodeManager's log, the exporter cannot tell"
	n := &f.NodeManager
	switch {
	case !f.Enabled.NodeManager:
		return "the NodeManager is not asked (--no-collector.nodemanager)"
	case f.CannotJudge != nil:
		return f.CannotJudge.Message
	case f.Settings != nil && f.Settings.ClientOnly:
		return "the configuration is not the NodeManager's"
	case n.InfoErr != nil:
		return "the NodeManager's state is unknown: " + n.InfoErr.Error()
	case n.Info == nil:
		return "the NodeManager's web address is unknown"
	case slices.Contains(f.Decision.Reasons, verdict.ReasonExporter), f.shuffleNotProbed() != "":
		return "the exporter could not finish its checks"
	case f.HasUnresponsiveDir():
		return "a directory does not answer, and containers that use it will hang"
	case f.hungLog() != "":
		return f.hungLog()
	case f.Containers.unexplained >= inARow:
		return fmt.Sprintf("the last %d containers failed; %s whether the node or the jobs are at fault", f.Containers.unexplained, withoutLog)
	case f.Containers.unexplained+f.Containers.unordered >= inARow:
		return fmt.Sprintf("%d containers have failed since the NodeManager's start; %s whether any has succeeded since", f.counters.failures.Failed, withoutLog)
	}
	return ""
}
