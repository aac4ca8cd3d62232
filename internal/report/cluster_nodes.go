package report

import (
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/fleet"
)

// maxShownNodes keeps the page and the text readable when a whole cluster is lost. The JSON has them all.
const maxShownNodes = 200

// ClusterNodes is the node list, less the nodes that have nothing to say.
type ClusterNodes struct {
	Counts    roster.Counts `json:"counts"`
	Expected  int           `json:"expected,omitempty"`
	InTrouble []roster.Node `json:"in_trouble"` // not RUNNING, or with a health report; the worst first
}

// nodesOf is nil while the list cannot be read.
func nodesOf(s cluster.Snapshot) *ClusterNodes {
	if s.Nodes == nil {
		return nil
	}
	view := &ClusterNodes{Counts: roster.Count(s.Nodes), Expected: s.ExpectedNodes, InTrouble: []roster.Node{}}
	for _, troubled := range []bool{true, false} {
		for _, node := range s.Nodes {
			if node.State.Troubled() == troubled && (node.State != roster.Running || node.ReportClass != "") {
				view.InTrouble = append(view.InTrouble, node)
			}
		}
	}
	return view
}

// Summary counts the nodes by state.
func (n ClusterNodes) Summary() string {
	var counts []string
	for _, state := range roster.States() {
		if n.Counts[state] > 0 || state == roster.Running {
			counts = append(counts, fmt.Sprintf("%d %s", n.Counts[state], state))
		}
	}
	summary := strings.Join(counts, ", ")
	if n.Expected > 0 {
		summary += fmt.Sprintf("; %d expected", n.Expected)
	}
	if len(n.InTrouble) > maxShownNodes {
		summary += fmt.Sprintf("; the first %d in trouble are shown, and the JSON has all", maxShownNodes)
	}
	return summary
}

// ShownNodes are those that fit on a page, less those of which the workers' table says all.
type ShownNodes struct {
	// Removed were stopped or decommissioned on purpose, maybe long ago, so they come last.
	Present, Removed []roster.Node
}

// ShownNodes is empty while the list cannot be read.
func (c Cluster) ShownNodes() (shown ShownNodes) {
	if c.Nodes == nil {
		return shown
	}
	nodes, _ := split(c.Nodes.InTrouble[:min(len(c.Nodes.InTrouble), maxShownNodes)], func(node roster.Node) bool {
		// The ResourceManager's report is all that is known of a worker that gives no verdict.
		explains := func(w fleet.Worker) bool {
			return w.Host == node.Host && w.State == node.State && w.Why != "" && (w.Healthy != nil || node.Report == "")
		}
		return !c.namedWorkersOnly && !slices.ContainsFunc(c.Workers, explains)
	})
	shown.Removed, shown.Present = split(nodes, func(node roster.Node) bool {
		return node.State == roster.Shutdown || node.State == roster.Decommissioned
	})
	return shown
}

func nodeRows(nodes []roster.Node) [][]string {
	rows := [][]string{{"NODE", "STATE", "REPORT"}}
	for _, node := range nodes {
		rows = append(rows, []string{node.ID, string(node.State), node.Report})
	}
	return rows
}
