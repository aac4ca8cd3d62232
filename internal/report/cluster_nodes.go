package report

import (
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/fleet/digest"
)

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
	return &ClusterNodes{Counts: roster.Count(s.Nodes), Expected: s.ExpectedNodes, InTrouble: listed(inTrouble(s.Nodes))}
}

func isSound(node roster.Node) bool { return node.State == roster.Running && node.ReportClass == "" }

// inTrouble has the worst first.
func inTrouble(nodes []roster.Node) []roster.Node {
	nodes = slices.DeleteFunc(slices.Clone(nodes), isSound)
	return slices.Concat(split(nodes, func(node roster.Node) bool { return node.State.Troubled() }))
}

// NodesSummary counts the nodes of the last list by state. It is empty if there has been none.
func (c Cluster) NodesSummary() string {
	if c.lastNodes == nil {
		return ""
	}
	var parts []string
	counts := roster.Count(c.lastNodes)
	for _, state := range roster.States() {
		if counts[state] > 0 || state == roster.Running && c.Search == "" {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	summary := strings.Join(parts, ", ")
	if c.expectedNodes > 0 && c.Search == "" {
		summary += fmt.Sprintf("; %d expected", c.expectedNodes)
	}
	return summary
}

// NodeCards has the nodes of which the workers' cards do not say all.
type NodeCards struct {
	// Removed were stopped or decommissioned on purpose, maybe long ago, so they come last.
	Present, Removed Cards
}

// NodeCards is for the page.
func (c Cluster) NodeCards() NodeCards {
	present, removed := c.nodeCards()
	return NodeCards{fitted(present), fitted(removed)}
}

func (c Cluster) nodeCards() (present, removed []Card) {
	if c.namedWorkersOnly {
		return nil, nil
	}
	nodes := inTrouble(c.lastNodes)
	if c.Search != "" {
		nodes = slices.Clone(c.lastNodes)
	}
	workers := (&fleet.View{Workers: c.Workers}).ByHost()
	nodes = slices.DeleteFunc(nodes, func(node roster.Node) bool { return saysAll(workers[node.Host], node) })
	gone, others := split(nodes, func(node roster.Node) bool {
		return node.State == roster.Shutdown || node.State == roster.Decommissioned
	})
	return c.groupedNodes(others), c.groupedNodes(gone)
}

// saysAll reports whether the worker's card leaves nothing to say of the node. It takes nil for a host that was not asked.
func saysAll(w *fleet.Worker, node roster.Node) bool {
	if w == nil || w.State != node.State {
		return false
	}
	// The ResourceManager's report is all that is known of a worker that gives no verdict.
	return isSound(node) || w.Why != "" && (w.Healthy != nil || node.Report == "")
}

// groupedNodes has a card for each state and kind of report.
func (c Cluster) groupedNodes(nodes []roster.Node) (cards []Card) {
	positions := map[string]int{}
	for _, node := range nodes {
		key := string(node.State)
		if node.Report != "" {
			key += digest.GroupOf(condition.Condition{Cause: condition.WithoutFigures(node.Report)}, node.Host)
		}
		i, seen := positions[key]
		if !seen {
			positions[key], cards = len(cards), append(cards, c.nodeCard(node))
			continue
		}
		card := &cards[i]
		if card.Hosts[len(card.Hosts)-1].Name == node.Host { // another NodeManager of the same host
			continue
		}
		card.Hosts, card.Varies = append(card.Hosts, Host{Name: node.Host}), card.Varies || node.Report != card.Report
		card.Title, card.Facts = fmt.Sprintf("%d nodes", len(card.Hosts)), withoutEmpty(c.Ages.Nodes.IfOld())
	}
	return cards
}

func (c Cluster) nodeCard(node roster.Node) Card {
	card := Card{Hosts: Hosts{{Name: node.Host}}, Title: node.ID, Tag: string(node.State), Report: node.Report, Runbook: runbookOfNode(node)}
	switch {
	case node.State.Troubled():
		card.Class, card.TagClass = "problem", "bad"
	case !isSound(node):
		card.TagClass = "unsure"
	}
	card.Facts = withoutEmpty(c.Ages.Nodes.IfOld(), node.Rack)
	if !node.LastHealthUpdate.IsZero() {
		card.Facts = append(card.Facts, "last health check "+clock(node.LastHealthUpdate))
	}
	return card
}

// nodes writes a row for each card, and then the hosts of those that have several.
func (t *text) nodes(cards []Card) {
	rows := [][]string{{"NODE", "STATE", "REPORT"}}
	for _, card := range cards {
		name, report := card.Title, card.Report
		if len(card.Hosts) > 1 {
			name = card.Hosts.brief()
		}
		if card.Varies {
			report = "on " + card.Hosts[0].Name + ", and alike on the others: " + report
		}
		rows = append(rows, []string{name, card.Tag, report})
	}
	t.table(rows)
	t.cards(cards)
}
