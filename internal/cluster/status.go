package cluster

import (
	"fmt"
	"maps"
	"slices"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
)

// Readiness says whether work gets through the ResourceManager.
func (s Snapshot) Readiness() condition.Readiness {
	readiness := condition.Readiness{Conditions: s.Conditions}
	if s.Nodes == nil || s.Store.Writes == nil {
		readiness.Doubt = "the node list or the store's state cannot be read"
	}
	return readiness
}

// Status is not ready while a condition blocks work, and unhealthy for a problem that work gets past, such as a lost node.
func (s Snapshot) Status() (_ condition.Status, problems []string) {
	for _, cond := range s.Conditions {
		if cond.Blocks {
			problems = append(problems, cond.Summary)
		}
	}
	isKnown := s.Config.Err == nil && s.Readiness().Doubt == "" && s.WorkersDoubt() == ""
	for _, rm := range s.ResourceManagers {
		isKnown = isKnown && rm.Up != nil
		if rm.isDown() {
			problems = append(problems, rm.downText())
		}
	}
	for _, server := range s.ZooKeeper {
		if server.Up != nil && !*server.Up {
			problems = append(problems, fmt.Sprintf("ZooKeeper %s does not answer", server.Address))
		}
	}
	if starved := s.Conditions.Named(PartitionWithoutNodes); starved != nil {
		problems = append(problems, starved.Summary)
	}
	problems = slices.Concat(problems, s.nodeProblems(), s.workerProblems())
	switch {
	case s.Conditions.Block():
		return condition.NotReady, problems
	case len(problems) > 0:
		return condition.Unhealthy, problems
	case !isKnown:
		return condition.Unknown, nil
	}
	return condition.Healthy, nil
}

func (s Snapshot) nodeProblems() (problems []string) {
	counts := s.NodeCounts()
	for _, state := range roster.States() {
		if state.Troubled() && counts[state] > 0 {
			problems = append(problems, fmt.Sprintf("%d of %d nodes are %s", counts[state], len(s.Nodes), state))
		}
	}
	if registered := present(s.Nodes); s.Nodes != nil && registered < s.ExpectedNodes {
		problems = append(problems, fmt.Sprintf("%d of %d expected nodes are registered", registered, s.ExpectedNodes))
	}
	return problems
}

// Unseen says what would have told more, and could not be read. None of it makes the status unknown.
func (s Snapshot) Unseen() (lines []string) {
	for _, id := range slices.Sorted(maps.Keys(s.logFiles)) {
		if id != "" && !slices.ContainsFunc(s.ResourceManagers, func(rm ResourceManager) bool { return rm.ID == id }) {
			lines = append(lines, fmt.Sprintf("%s: --resourcemanager.log-file gives it to %s, which is no ResourceManager's id", s.logFiles[id], id))
		}
	}
	for _, rm := range s.ResourceManagers {
		if rm.log.err != nil {
			lines = append(lines, fmt.Sprintf("the log of %s: %v", rm.ID, rm.log.err))
		}
	}
	if stacks := s.scheduler.stacks; stacks != nil && stacks.err != nil {
		lines = append(lines, fmt.Sprintf("the scheduler's thread: %v", lackingRight(stacks.err)))
	}
	if s.scheduler.isUncounted && s.NodeCounts()[roster.Running] > 0 {
		lines = append(lines, "whether the scheduler handles heartbeats: /jmx is closed to us, or does not count them for this scheduler")
	}
	return lines
}
