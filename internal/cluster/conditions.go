package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
)

// Facts has those of each package that decides something about the cluster.
type Facts struct {
	ha      ha.Facts
	store   store.Facts
	work    work.Facts
	roster  roster.Facts
	workers fleet.Facts
}

// Conditions joins their tables into the cluster's.
func Conditions() condition.Table[Facts] {
	table := slices.Concat(
		condition.Within(ha.Conditions(), func(f Facts) ha.Facts { return f.ha }),
		condition.Within(store.Conditions(), func(f Facts) store.Facts { return f.store }),
		condition.Within(work.Conditions(), func(f Facts) work.Facts { return f.work }),
		condition.Within(roster.Conditions(), func(f Facts) roster.Facts { return f.roster }),
		condition.Within(fleet.Conditions(), func(f Facts) fleet.Facts { return f.workers }),
	)
	// A page for the cluster holds back other pages, so after a relapse it is held only briefly.
	for i := range table {
		table[i].AlertWait, table[i].Hold = 2*time.Minute, 5*time.Minute
	}
	return table
}

func (s *Snapshot) facts(now time.Time) Facts {
	counts, log := roster.Count(s.nodesThatCount()), s.ResourceManagers.Active().Log
	var loss roster.Loss
	if s.Elastic {
		loss = s.roster.RecentLoss(now)
	}
	return Facts{
		ha:    ha.Facts{Managers: s.ResourceManagers, Election: s.Election},
		store: store.Facts{Store: s.Store, Stalls: s.Stalls, ZooKeeper: s.ZooKeeper, Failure: log.StoreFailure()},
		work: work.Facts{
			Nodes: counts, Total: s.Capacity, Partitions: s.Partitions, Waiting: s.Waiting, Scheduler: s.scheduler, Log: log.ResourceManagerLog,
			MayBeEmpty: s.MayBeEmpty, NoneIsActive: s.ResourceManagers.NoneIsActive(), StoreIsStalled: s.Store.IsStalled(),
			IsElastic: s.Elastic, Now: now, Starvation: s.starvation, Lost: s.lost, Before: s.tracker.Last().Conditions,
			HostsWithStuckContainers: s.Fleet.HostsWith("containers_stuck"),
		},
		roster:  roster.Facts{Counts: counts, Expected: s.ExpectedNodes, Loss: loss},
		workers: fleet.Facts{AreAsked: s.AsksWorkers, View: s.Fleet},
	}
}

// nodesThatCount leaves out those that have vanished from an elastic cluster, as nobody will bring them back.
func (s *Snapshot) nodesThatCount() []roster.Node {
	if !s.Elastic {
		return s.Nodes
	}
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(node roster.Node) bool { return node.State.Vanished() })
}

// Departures counts the nodes that have left since the exporter's start.
func (s Snapshot) Departures() roster.Departures { return s.roster.Departures }

// Judge gives the snapshot its capacity and its Result, from the rest of it.
func (s *Snapshot) Judge(now time.Time) {
	s.Capacity, s.Partitions = work.CapacityOf(s.nodesThatCount(), s.Waiting)
	if s.Nodes != nil {
		s.starvation = s.starvation.Next(s.Partitions, s.Waiting, now)
	}
	seen := condition.Observation{Time: now}
	if s.Config.Err != nil {
		seen.Status = condition.Unknown
	}
	s.tracker, s.Result = Conditions().Track(s.tracker, s.facts(now), seen)
}

// Gate says whether a rollout may go on. The rest of the cluster counts too, unless the gate names its hosts.
func (s Snapshot) Gate(gate fleet.Gate) fleet.GateResult {
	switch {
	case s.Panic != nil:
		return fleet.GateResult{Status: condition.Unknown, Reasons: []string{s.Panic.Error()}}
	case s.Nodes == nil || s.Fleet == nil:
		return fleet.GateResult{Status: condition.Unknown, Reasons: []string{"no ResourceManager lists the workers"}}
	}
	result := gate.Judge(s.Fleet)
	if gate.Only == nil && s.Status != condition.Healthy {
		result.Status, result.ClusterProblems = condition.Worse(result.Status, s.Status), s.Problems()
		if result.Reasons == nil && result.ClusterProblems == nil {
			result.Reasons = []string{"the cluster's state is unknown"}
		}
	}
	return result
}

// Unseen says what would have told more, and could not be read.
func (s Snapshot) Unseen() (lines []string) {
	for _, id := range slices.Sorted(maps.Keys(s.logFiles)) {
		if id != "" && !slices.ContainsFunc(s.ResourceManagers, func(rm ha.ResourceManager) bool { return rm.ID == id }) {
			lines = append(lines, fmt.Sprintf("%s: --resourcemanager.log-file gives it to %s, which is no ResourceManager's id", s.logFiles[id], id))
		}
	}
	idsByError := map[string][]string{}
	for _, rm := range s.ResourceManagers {
		if err := rm.Log.Err; err != nil {
			idsByError[err.Error()] = append(idsByError[err.Error()], rm.ID)
		}
	}
	for _, err := range slices.Sorted(maps.Keys(idsByError)) {
		lines = append(lines, fmt.Sprintf("the log of %s: %s", strings.Join(idsByError[err], " and "), err))
	}
	if err := s.scheduler.StacksErr(); err != nil {
		lines = append(lines, fmt.Sprintf("the scheduler's thread: %v", lackingRight(err)))
	}
	if s.scheduler.IsUncounted && roster.Count(s.Nodes)[roster.Running] > 0 {
		lines = append(lines, "whether the scheduler handles heartbeats: /jmx is closed to us, or does not count them for this scheduler")
	}
	return lines
}
