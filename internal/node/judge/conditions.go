package judge

import (
	"errors"
	"fmt"
	"slices"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

// The conditions that other code asks for by name.
const (
	NodeManagerDown condition.Name = "nodemanager_down"
	NodeUnhealthy   condition.Name = "unhealthy"
	CannotStart     condition.Name = "containers_cannot_start"
	StartsRefused   condition.Name = "starts_refused"
	ShuffleDown     condition.Name = "shuffle_down"
)

// Conditions is the table of a worker's conditions, causes before their effects. One that only warns has no episode cause.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: "restart_loop", Episode: CauseNodeManager, Check: restartLoop, Help: "the NodeManager starts again and again"},
		{Name: NodeManagerDown, Episode: CauseNodeManager, Check: quotingExhaustion(nodeManagerDown), Help: "its web server does not answer"},
		{Name: NodeUnhealthy, Episode: CauseNodeManager, Check: nodeUnhealthy, Help: "by its verdict or the exporter's"},
		{Name: "not_heartbeating", Episode: CauseLink, Check: quotingExhaustion(notHeartbeating), Help: "it does not reach the ResourceManager"},
		{Name: "loopback_address", Episode: CauseLink, Check: loopbackAddress, Help: "no other host can reach it"},
		{Name: "clock_skew", Episode: CauseLink, Check: clockSkew, Help: "its clock is not the host's"},
		{Name: CannotStart, Episode: CauseContainers, Check: containersCannotStart, Help: "the node fails them before their command runs"},
		{Name: StartsRefused, Episode: CauseContainers, Check: quotingExhaustion(startsRefused), Help: "it refuses requests to start containers"},
		{Name: ShuffleDown, Episode: CauseNodeManager, Check: quotingExhaustion(shuffleDown), Help: "a shuffle service does not answer"},
		{Name: "containers_failing", Check: containersFailing, Help: "by the jobs' fault or the node's"},
		{Name: "orphaned_containers", Check: orphanedContainers, Help: "they have outlived a restart, unknown to YARN"},
		{Name: "disk_filling", Check: diskFilling, Help: "a disk is past YARN's limit, or soon will be"},
		{Name: "few_descriptors", Check: quotingExhaustion(fewDescriptors), Help: "the NodeManager is near its limit on open files"},
		{Name: "few_threads", Check: quotingExhaustion(fewThreads), Help: "it is near its limit on threads"},
		{Name: "garbage_collection", Check: quotingExhaustion(garbageCollection), Help: "it takes half of the NodeManager's time"},
		{Name: "log_aggregation", Check: logAggregation, Help: "the upload of logs fails"},
		{Name: "noexec", Check: noExec, Help: "a local directory is mounted so"},
		{Name: "memory_overcommitted", Check: memoryOvercommitted, Help: "it offers far more than the host has"},
	}
}

// Facts is what a condition's check reads: the snapshot up to the verdict, and what was observed. Settings may be nil.
type Facts struct {
	*Snapshot
	seen     Observed
	counters counters
	// before are the conditions of the last look.
	before condition.List
}

// quotingExhaustion is for a trouble that a JVM which is out of memory, threads or descriptors can have in any of its parts.
func quotingExhaustion(check func(Facts) *condition.Condition) func(Facts) *condition.Condition {
	return func(f Facts) *condition.Condition {
		cond, exhaustion := check(f), f.NodeManager.Log.Exhaustion
		if cond != nil && cond.Quotes == nil && f.Time.Sub(exhaustion.Last) < evidenceTime {
			cond.Quotes = exhaustion.Quotes
		}
		return cond
	}
}

// logAdvice says where the NodeManager's log is, or why it cannot be quoted.
func (f Facts) logAdvice() string {
	n := &f.NodeManager
	switch {
	case f.seen.Log == nil || f.Settings == nil:
		return "read its log, which the exporter leaves alone under --no-collector.log"
	case n.LogErr != nil && f.seen.Log.Value.Output == nil:
		return "the log is no help: " + n.LogErr.Error()
	}
	return "the log is " + n.LogFile
}

// doubt is what keeps us from calling the node ready even if no condition blocks it.
func (f Facts) doubt() string {
	ownFault := func(service Shuffle) bool {
		cause := webclient.CauseOf(service.Err)
		return cause == webclient.ExporterError || cause == webclient.ScrapeTimeout
	}
	const withoutLog = "the exporter does not find them in the NodeManager's log, so it cannot tell"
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
	case slices.Contains(f.Decision.Reasons, verdict.ReasonExporter), slices.ContainsFunc(f.Shuffle, ownFault):
		return "the exporter could not finish its checks"
	case f.HasUnresponsiveDir():
		return "a directory does not answer, and containers that use it will hang"
	case errors.Is(n.LogErr, ErrNoAnswer) && f.counters.failures.InARow > 0: // or a log that hangs would clear a black hole
		return "containers fail, and the log that would say why does not answer"
	case f.Containers.unexplained >= inARow:
		return fmt.Sprintf("the last %d containers failed; %s whether the node or the jobs are at fault", f.Containers.unexplained, withoutLog)
	case f.Containers.unexplained+f.Containers.unordered >= inARow:
		return fmt.Sprintf("%d containers have failed since the NodeManager's start; %s whether any has succeeded since", f.counters.failures.Failed, withoutLog)
	}
	return ""
}
