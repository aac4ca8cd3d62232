package roster

import (
	"fmt"
	"strings"

	"yarn_health_exporter/internal/condition"
)

// Counts has the number of nodes in each state. It is nil while the list cannot be read.
type Counts map[State]int

// Count takes nil while the list cannot be read.
func Count(nodes []Node) Counts {
	if nodes == nil {
		return nil
	}
	counts := Counts{}
	for _, node := range nodes {
		counts[node.State]++
	}
	return counts
}

// Registered counts the nodes that are Present.
func (c Counts) Registered() int { return c[Running] + c[Unhealthy] + c[Decommissioning] }

// Gap is for a check that needs the list.
func (c Counts) Gap() string { return condition.GapIf(c == nil, "the node list cannot be read") }

// Facts is what the checks read.
type Facts struct {
	Counts   Counts
	Expected int
}

// Conditions is the table of the nodes that are in trouble or are missed. Each node has alerts of its own, so the rows are brief.
func Conditions() (table condition.Table[Facts]) {
	for _, state := range States() {
		if state.Troubled() {
			name := condition.Name("nodes_" + strings.ToLower(string(state)))
			table = append(table, condition.Row[Facts]{Name: name, Check: state.someNodesAre, Need: condition.ForReadiness, Brief: true})
		}
	}
	return append(table, condition.Row[Facts]{Name: "too_few_nodes", Check: tooFew, Need: condition.ForReadiness, Brief: true})
}

func (s State) someNodesAre(f Facts) condition.Answer {
	if f.Counts[s] == 0 {
		return condition.ClearUnless(f.Counts.Gap())
	}
	total := 0
	for _, count := range f.Counts {
		total += count
	}
	return condition.Holds(condition.Condition{Unhealthy: true, Summary: fmt.Sprintf("%d of %d nodes are %s", f.Counts[s], total, s)})
}

func tooFew(f Facts) condition.Answer {
	if f.Counts == nil || f.Counts.Registered() >= f.Expected {
		return condition.ClearUnless(f.Counts.Gap())
	}
	summary := fmt.Sprintf("%d of %d expected nodes are registered", f.Counts.Registered(), f.Expected)
	return condition.Holds(condition.Condition{Unhealthy: true, Summary: summary})
}
