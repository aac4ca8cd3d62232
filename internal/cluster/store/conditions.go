package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/condition"
)

// The conditions that other code asks for by name.
const (
	Stalled       condition.Name = "state_store_stalled"
	WritesGivenUp condition.Name = "writes_given_up"
)

// Conditions is the table of what can be wrong with the state store and ZooKeeper.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: Stalled, Check: stalled, Need: condition.ForReadiness, Episode: "state_store", Help: "a write to the state store waits, and none is committed"},
		{Name: WritesGivenUp, Check: writesGivenUp, Help: "applications wait for writes that the state store has given up"},
		{Name: "zookeeper_down", Check: zooKeeperDown, Brief: true},
	}
}

// Facts is what the checks read.
type Facts struct {
	Store     Store
	Stalls    Stalls
	ZooKeeper []Server
	// Failure is what the active ResourceManager's log says of the store.
	Failure []condition.Quote
}

func (f Facts) noWrites() string {
	return condition.GapIf(f.Store.Writes == nil, "it is not known yet whether a write to the state store waits")
}

func stalled(f Facts) condition.Answer {
	if !f.Store.IsStalled() {
		return condition.ClearUnless(f.noWrites())
	}
	writes := f.Store.Writes
	return condition.Holds(condition.Condition{
		Blocks: true, Since: f.Stalls.Recent[0].Start, Quotes: f.Failure, Cause: string(writes.Cause) + writes.Evidence,
		Summary: fmt.Sprintf("the state store is stalled (likely cause: %s). %s", writes.Cause, strings.TrimSuffix(writes.Evidence, ".")),
		Cure:    cmp.Or(writes.NextStep, "follow the runbook of YarnStateStoreStalled, and kill nothing before the suspect is confirmed"),
	})
}

func writesGivenUp(f Facts) condition.Answer {
	if f.Store.Writes == nil || len(f.Store.Writes.Stuck) == 0 {
		return condition.ClearUnless(f.noWrites())
	}
	const named = 5
	stuck := f.Store.Writes.Stuck
	var names []string
	for _, app := range stuck[:min(len(stuck), named)] {
		names = append(names, app.Application+" of user "+app.User)
	}
	return condition.Holds(condition.Condition{
		Quotes: f.Failure, Cause: strings.Join(names, ", "),
		Summary: fmt.Sprintf("the store has given up the writes of %d applications, and saves others: %s", len(stuck), strings.Join(names, ", ")),
		Cure: "kill each, as with yarn application -kill " + stuck[0].Application +
			"; if one stays, as an oversized submission does on Hadoop 2, restart the ResourceManager",
	})
}

func zooKeeperDown(f Facts) condition.Answer {
	var sentences []string
	for _, server := range f.ZooKeeper {
		if server.isDown() {
			sentences = append(sentences, "ZooKeeper "+server.Address+" does not answer")
		}
	}
	if sentences == nil {
		isUnknown := slices.ContainsFunc(f.ZooKeeper, func(server Server) bool { return server.Up == nil })
		return condition.ClearUnless(condition.GapIf(isUnknown, "a ZooKeeper server cannot be asked"))
	}
	return condition.Holds(condition.Condition{Unhealthy: true, Summary: strings.Join(sentences, "; ")})
}
