package work

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
)

// scaleUpTime is how long an autoscaler may take to bring a node for work that waits. With the alert's own wait, the page comes after ten minutes.
const scaleUpTime = 8 * time.Minute

// Starvation has, by partition, since when work has waited for it while it had no usable node. It is nil before the first reading.
type Starvation map[string]time.Time

// Next leaves it as it is while the waiting work cannot be read.
func (before Starvation) Next(partitions []Partition, waiting *Waiting, now time.Time) Starvation {
	if waiting == nil {
		return before
	}
	began := now
	// At the exporter's start, only the oldest application says for how long a cluster without nodes has kept work waiting.
	isEmpty := !slices.ContainsFunc(partitions, func(p Partition) bool { return p.UsableNodes > 0 })
	if oldest := waiting.Oldest; before == nil && isEmpty && oldest != nil && oldest.Seconds != nil {
		began = now.Add(-time.Duration(*oldest.Seconds * float64(time.Second)))
	}
	next := Starvation{}
	for _, p := range partitions {
		if p.Starved != nil && *p.Starved {
			next[p.Name] = cmp.Or(before[p.Name], began)
		}
	}
	return next
}

// isEmptyByPlan is true for a cluster that has scaled to zero, or is draining its last nodes.
func (f Facts) isEmptyByPlan() bool {
	return f.MayBeEmpty && f.Nodes[roster.Running]+f.Nodes[roster.Unhealthy] == 0
}

func noUsableNode(f Facts) condition.Answer {
	if f.Total == nil || f.Total.UsableNodes > 0 || f.isEmptyByPlan() || f.Nodes[roster.Decommissioning] > 0 {
		return condition.ClearUnless(f.Nodes.Gap())
	}
	cond := condition.Condition{
		Blocks: true, Summary: "no node can run a container: each is unhealthy, lost or has no resources",
		Cure: "bring back the unhealthy and lost nodes, whose pages say why",
	}
	switch {
	case f.Total.LostNodes > 0:
	case f.Nodes.Registered() > 0:
		cond.Cure = "raise yarn.nodemanager.resource.memory-mb, as the nodes offer no memory"
	default:
		cond.Summary = "no node is registered"
		cond.Cure = "start the NodeManagers, but first repair any that was stopped with a fault; " +
			"the page of one that does not join says why; if there are meant to be none, give --nodes.expected=0"
	}
	return condition.Holds(cond)
}

// starved is the first partition that matches, has work and has no usable node, or nil. In a cluster that may be empty, a node has had its time to come.
func (f Facts) starved(matches func(Partition) bool) *Partition {
	for i, p := range f.Partitions {
		mayStillCome := f.MayBeEmpty && f.Now.Sub(f.Starvation[p.Name]) < scaleUpTime
		if p.Starved != nil && *p.Starved && !mayStillCome && matches(p) {
			return &f.Partitions[i]
		}
	}
	return nil
}

func (f Facts) starvationGap() string {
	return cmp.Or(f.Nodes.Gap(), condition.GapIf(f.Waiting == nil, "the pending work cannot be read"))
}

func noNodeComes(f Facts) condition.Answer {
	p := f.starved(func(Partition) bool { return f.isEmptyByPlan() })
	if p == nil {
		return condition.ClearUnless(f.starvationGap())
	}
	since := f.Starvation[p.Name]
	summary := "work waits, and no worker has come since " + since.UTC().Format("15:04") + " UTC"
	if oldest := f.Waiting.Oldest; oldest != nil {
		summary += fmt.Sprintf("; the oldest application is %s of %s", oldest.Application, oldest.User)
	}
	return condition.Holds(condition.Condition{
		Blocks: true, Since: since, Summary: summary,
		Cure: "read in the autoscaler's log why it adds no worker, or add one yourself; if hosts do start, the page of one that does not join says why",
	})
}

// partitionStarvation fills in the condition's Summary and Cause.
func (f Facts) partitionStarvation(hasLostNodes bool, cond condition.Condition) condition.Answer {
	p := f.starved(func(p Partition) bool { return !f.isEmptyByPlan() && (p.LostNodes > 0) == hasLostNodes })
	if p == nil {
		return condition.ClearUnless(f.starvationGap())
	}
	cond.Cause = p.Name
	cond.Summary = fmt.Sprintf("partition %s has no usable node, and %d containers wait for it", p.Name, p.Pending.Containers)
	if p.Name != api.DefaultPartition {
		cond.Cure += ", or give its label to another node with yarn rmadmin -replaceLabelsOnNode"
	} else if f.Total.UsableNodes > 0 {
		cond.Cure += ", or take the label off another node with yarn rmadmin -replaceLabelsOnNode"
	}
	return condition.Holds(cond)
}

func partitionStarved(f Facts) condition.Answer {
	return f.partitionStarvation(true, condition.Condition{Blocks: true, Cure: "bring its nodes back"})
}

func partitionWithoutNodes(f Facts) condition.Answer {
	return f.partitionStarvation(false, condition.Condition{Unhealthy: true, Cure: "start a node for it"})
}
