package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
)

// The conditions that other code asks for by name.
const (
	NoneActive            condition.Name = "no_active_resourcemanager"
	StoreStalled          condition.Name = "state_store_stalled"
	SchedulerStuck        condition.Name = "scheduler_stuck"
	SubmissionsRejected   condition.Name = "submissions_rejected"
	WritesGivenUp         condition.Name = "writes_given_up"
	PartitionWithoutNodes condition.Name = "partition_without_nodes"
)

// Conditions is the table of the cluster's conditions.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: NoneActive, Check: noneActive, Help: "none is"},
		{Name: "multiple_active_resourcemanagers", Check: severalActive, Help: "several say that they are"},
		{Name: StoreStalled, Check: storeStalled, Help: "a write waits and none is committed"},
		{Name: SchedulerStuck, Check: schedulerStuck, Help: "heartbeats arrive and none is handled"},
		{Name: SubmissionsRejected, Check: submissionsRejected, Help: "applications fail alike before a master runs"},
		{Name: "submissions_wait", Check: submissionsWait, Help: "applications stay NEW or SUBMITTED"},
		{Name: "work_fails_everywhere", Check: workFailsEverywhere, Help: "most recent applications fail on most workers that they reach"},
		{Name: "no_usable_node", Check: noUsableNode, Help: "none is RUNNING with resources"},
		{Name: "partition_starved", Check: partitionStarved, Help: "work waits for a partition whose nodes are all lost"},
		{Name: "garbage_collection", Check: garbageCollection, Help: "it takes over half of the active ResourceManager's time"},
		{Name: "standby_down", Check: standbyDown, Help: "a ResourceManager does not answer while another is active"},
		{Name: WritesGivenUp, Check: writesGivenUp, Help: "applications wait for writes that the store has given up"},
		{Name: PartitionWithoutNodes, Check: partitionWithoutNodes, Help: "work waits for a label that no node has"},
		{Name: "masters_silent", Check: mastersSilent, Help: "ApplicationMasters are launched and do not register"},
		{Name: "queue_limit", Check: queueLimit, Help: "applications wait although memory is free"},
	}
}

// Facts is what a condition's check reads. Its Conditions are those that held before.
type Facts struct {
	*Snapshot
	total      *Capacity
	partitions []Partition
}

// judge follows every change of the state.
func (s *state) judge(now time.Time) {
	facts := Facts{Snapshot: &s.Snapshot}
	facts.total, facts.partitions = s.Capacity()
	s.Conditions = Conditions().Check(facts, now, s.Conditions)
	s.notices, s.Notices = s.notices.Next(s.Conditions, now)
	for i, rm := range s.ResourceManagers {
		if !rm.log.time.IsZero() && !s.needsLog(rm) {
			s.ResourceManagers = slices.Clone(s.ResourceManagers)
			s.ResourceManagers[i].log = logReading{}
		}
	}
}

// activeManager is zero if there is none.
func (s Snapshot) activeManager() (active ResourceManager) {
	for _, rm := range s.ResourceManagers {
		if rm.isActive() && (active.Info == nil || rm.Info.Started.After(active.Info.Started)) {
			active = rm
		}
	}
	return active
}

func severalActive(f Facts) *condition.Condition {
	count, _ := f.Active()
	if count < 2 {
		return nil
	}
	return &condition.Condition{
		Blocks: true, Summary: fmt.Sprintf("%d ResourceManagers are active", count),
		Cure: "keep " + f.activeManager().ID + ", which became active last, and restart the other",
	}
}

func standbyDown(f Facts) *condition.Condition {
	i := slices.IndexFunc(f.ResourceManagers, ResourceManager.isDown)
	if i < 0 || !f.activeManager().isActive() {
		return nil
	}
	rm := f.ResourceManagers[i]
	return &condition.Condition{Summary: rm.downText(), Cause: rm.ID, Quotes: rm.log.failure(), Cure: "start it before the active one fails"}
}

func (s Snapshot) storeIsStalled() bool { return s.Store.Writes != nil && s.Store.Writes.Stalled }

func storeStalled(f Facts) *condition.Condition {
	if !f.storeIsStalled() {
		return nil
	}
	writes := f.Store.Writes
	return &condition.Condition{
		Blocks: true, Since: f.Stalls.Recent[0].Start, Quotes: f.activeManager().log.StoreFailure(),
		Summary: fmt.Sprintf("the state store is stalled (likely cause: %s). %s", writes.Cause, strings.TrimSuffix(writes.Evidence, ".")),
		Cure:    cmp.Or(writes.NextStep, "follow the runbook of YarnStateStoreStalled, and kill nothing before the suspect is confirmed"),
	}
}

func writesGivenUp(f Facts) *condition.Condition {
	if f.Store.Writes == nil || len(f.Store.Writes.Stuck) == 0 {
		return nil
	}
	const named = 5
	stuck := f.Store.Writes.Stuck
	var names []string
	for _, app := range stuck[:min(len(stuck), named)] {
		names = append(names, app.Application+" of user "+app.User)
	}
	return &condition.Condition{
		Quotes:  f.activeManager().log.StoreFailure(),
		Summary: fmt.Sprintf("the store has given up the writes of %d applications, and saves others: %s", len(stuck), strings.Join(names, ", ")),
		Cure: "kill each, as with yarn application -kill " + stuck[0].Application +
			"; if one stays, as an oversized submission does on Hadoop 2, restart the ResourceManager",
	}
}

func noUsableNode(f Facts) *condition.Condition {
	if f.total == nil || f.total.UsableNodes > 0 || f.mayHaveNoNodes && f.ExpectedNodes == 0 || f.NodeCounts()[roster.Decommissioning] > 0 {
		return nil
	}
	if present(f.Nodes) == 0 && f.total.LostNodes == 0 {
		return &condition.Condition{
			Blocks: true, Summary: "no node is registered",
			Cure: "start the NodeManagers; the page of one that does not join says why; if there are meant to be none, give --nodes.expected=0",
		}
	}
	return &condition.Condition{
		Blocks: true, Summary: "no node can run a container: each is unhealthy, lost or has no resources",
		Cure: "bring back the unhealthy and lost nodes, whose pages say why they are; if all are RUNNING, look at yarn.nodemanager.resource.memory-mb",
	}
}

func (f Facts) starved(hasLostNodes bool) *Partition {
	i := slices.IndexFunc(f.partitions, func(p Partition) bool { return p.Starved != nil && *p.Starved && (p.LostNodes > 0) == hasLostNodes })
	if i < 0 {
		return nil
	}
	return &f.partitions[i]
}

func (p Partition) starvedText() string {
	return fmt.Sprintf("partition %s has no usable node, and %d containers wait for it", p.Name, p.Pending.Containers)
}

func partitionStarved(f Facts) *condition.Condition {
	p := f.starved(true)
	if p == nil {
		return nil
	}
	return &condition.Condition{Blocks: true, Summary: p.starvedText(), Cure: "bring its nodes back, or give the label to another with yarn rmadmin -replaceLabelsOnNode"}
}

func partitionWithoutNodes(f Facts) *condition.Condition {
	p := f.starved(false)
	if p == nil {
		return nil
	}
	return &condition.Condition{Summary: p.starvedText(), Cure: "start a node for it, give its label to one with yarn rmadmin -replaceLabelsOnNode, or kill the applications that ask for it"}
}
