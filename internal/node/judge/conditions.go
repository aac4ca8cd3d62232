package judge

import (
	"time"

	"yarn_health_exporter/internal/condition"
)

// The conditions that other code asks for by name.
const (
	NodeManagerDown   condition.Name = "nodemanager_down"
	NodeUnhealthy     condition.Name = "unhealthy"
	CannotStart       condition.Name = "containers_cannot_start"
	StartsRefused     condition.Name = "starts_refused"
	ContainersFailing condition.Name = "containers_failing"
	DiskFilling       condition.Name = "disk_filling"
	ShuffleDown       condition.Name = "shuffle_down"
)

// Conditions is the table of a worker's conditions, causes before their effects. One that only warns has no episode cause.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: "restart_loop", Check: quotingExhaustion(restartLoop), Episode: CauseNodeManager, Help: "the NodeManager starts again and again"},
		{Name: NodeManagerDown, Check: withLastFault(quotingExhaustion(nodeManagerDown)), Episode: CauseNodeManager, Help: "the NodeManager's web server does not answer"},
		{Name: NodeUnhealthy, Check: nodeUnhealthy, Episode: CauseNodeManager, Help: "the NodeManager or the exporter finds the node unhealthy"},
		{Name: "not_heartbeating", Check: quotingExhaustion(notHeartbeating), Episode: CauseLink, Help: "the NodeManager does not reach the ResourceManager"},
		{Name: "loopback_address", Check: loopbackAddress, Episode: CauseLink, Help: "the NodeManager has an address that no other host can reach"},
		{Name: "clock_skew", Check: clockSkew, Episode: CauseLink, Help: "the NodeManager's clock differs from the host's"},
		{Name: CannotStart, Check: containersCannotStart, Episode: CauseContainers, AlertWait: time.Minute, Help: "containers fail before their command runs"},
		{Name: StartsRefused, Check: quotingExhaustion(startsRefused), Episode: CauseContainers, AlertWait: time.Minute, Help: "the NodeManager refuses to start containers"},
		{Name: ShuffleDown, Check: quotingExhaustion(shuffleDown), Episode: CauseNodeManager, Help: "a shuffle service does not answer"},
		{Name: "shuffle_failing", Check: quotingExhaustion(shuffleFailing), Episode: CauseNodeManager, Help: "a shuffle service answers, and fails the fetches of several applications"},
		{Name: "containers_stuck", Check: containersStuck, Help: "containers stay in a state that they should only pass through, such as LOCALIZING"},
		{Name: ContainersFailing, Check: containersFailing, Help: "tasks or containers fail, by the jobs' fault or the node's"},
		{Name: "orphaned_containers", Check: orphanedContainers, Help: "containers have outlived a restart, unknown to YARN"},
		{Name: DiskFilling, Check: diskFilling, Help: "a disk is past YARN's limit, or soon will be"},
		{Name: "few_descriptors", Check: quotingExhaustion(fewDescriptors), Help: "the NodeManager is near its limit on open files"},
		{Name: "few_threads", Check: quotingExhaustion(fewThreads), Help: "the NodeManager is near its limit on threads"},
		{Name: "garbage_collection", Check: quotingExhaustion(garbageCollection), Help: "the NodeManager spends half of its time collecting garbage"},
		{Name: "log_aggregation", Check: logAggregation, Help: "the upload of containers' logs fails"},
		{Name: "noexec", Check: noExec, Help: "a local directory is mounted noexec"},
		{Name: "memory_overcommitted", Check: memoryOvercommitted, Help: "the NodeManager offers far more memory than the host has"},
		{Name: repeatedErrors, Check: errorsRepeat, Help: "the NodeManager keeps logging an error that no other condition explains"},
	}
}

// Facts is what a condition's check reads: the snapshot up to the verdict, and what was observed. Settings may be nil.
type Facts struct {
	*Snapshot
	seen      Observed
	counters  counters
	lifecycle lifecycle
	// before are the conditions of the last observation.
	before condition.List
	// asOfStop is set to ask what a NodeManager that is down did to its containers until then.
	asOfStop bool
}

// logAdvice says where the NodeManager's log is, or why it cannot be quoted.
func (f Facts) logAdvice() string {
	n := &f.NodeManager
	switch {
	case f.seen.Log == nil || f.Settings == nil:
		return "read its log, which the exporter does not read under --no-collector.log"
	case n.LogErr != nil && f.seen.Log.Value.Output == nil:
		return "the exporter cannot quote the log: " + n.LogErr.Error()
	}
	return "the log is " + n.LogFile
}
