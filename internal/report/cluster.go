package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
)

// Cluster is a cluster's snapshot as every format shows it.
type Cluster struct {
	Time             time.Time             `json:"time"`
	ID               string                `json:"cluster_id"`
	Name             string                `json:"cluster_name,omitempty"`
	Status           condition.Status      `json:"status"`
	Ready            *bool                 `json:"ready"`
	Healthy          *bool                 `json:"healthy"`
	Problems         []string              `json:"problems"`
	Errors           []string              `json:"errors"`           // why something could not be read
	Unseen           []string              `json:"unseen,omitempty"` // what would have told more
	ResourceManagers ha.ResourceManagers   `json:"resourcemanagers"`
	Failovers        int64                 `json:"failovers"`
	RecentFailovers  []ha.Failover         `json:"recent_failovers"`
	NoActive         *ha.Obstacle          `json:"no_active,omitempty"`
	Nodes            *ClusterNodes         `json:"nodes"`
	NodesListed      time.Time             `json:"nodes_listed,omitzero"`
	WorkersAsked     time.Time             `json:"workers_asked,omitzero"`
	Workers          []fleet.Worker        `json:"workers,omitzero"`
	AsksWorkers      bool                  `json:"asks_workers"`
	Conditions       []condition.Condition `json:"conditions"`
	Episodes         []condition.Episode   `json:"episodes,omitempty"`
	Failing          []fleet.Application   `json:"failing_applications,omitempty"`
	Capacity         *work.Capacity        `json:"capacity"`
	Partitions       []work.Partition      `json:"partitions"`
	Waiting          *work.Waiting         `json:"pending"`
	RecentFailures   []RecentFailures      `json:"recent_failures,omitempty"`
	RecentStalls     []store.Stall         `json:"recent_stalls"`
	Store            store.Store           `json:"state_store"`
	ZooKeeper        []store.Server        `json:"zookeeper"`
	Findings         []Finding             `json:"findings"`
	Changes          []journal.Change      `json:"changes"`

	// Search is the text by which the page's hosts were chosen, or empty.
	Search string `json:"-"`
	Ages   Ages   `json:"-"`

	// lines are the Problems that are not shown as conditions, and shownErrors the Errors that no condition implies.
	lines, shownErrors []string
	// These outlast the ResourceManager, unlike Nodes, Capacity and Partitions.
	lastNodes        []roster.Node
	lastCapacity     *work.Capacity
	lastPartitions   []work.Partition
	expectedNodes    int
	namedWorkersOnly bool
}

// OfCluster prepares a snapshot for the status page.
func OfCluster(s cluster.Snapshot) Cluster { return clusterFor(anybody, s) }

// OfClusterOnce is OfCluster for cluster --once. It has the applications' own diagnostics.
func OfClusterOnce(s cluster.Snapshot) Cluster { return clusterFor(localUser, s) }

func clusterFor(to reader, s cluster.Snapshot) Cluster {
	view := Cluster{
		Time: s.Time, ID: s.ID, Name: s.Name, Status: s.Status, Healthy: s.Status.IsHealthy(), Ready: s.Ready(),
		Problems: listed(s.Problems()), Unseen: s.Unseen(), Conditions: to.conditions(s.Conditions),
		ResourceManagers: listed(s.ResourceManagers), Failovers: s.Failovers, RecentFailovers: listed(s.RecentFailovers), NoActive: s.NoActive(),
		Nodes: nodesOf(s), Capacity: s.Capacity, Partitions: listed(s.Partitions), Waiting: s.Waiting,
		Store: s.Store, RecentStalls: listed(s.Stalls.Recent), ZooKeeper: listed(s.ZooKeeper), Findings: findings(s.Config), Changes: listed(s.Changes),
	}
	view.AsksWorkers, view.RecentFailures = s.AsksWorkers, recentFailuresOf(s.Waiting, to)
	view.Ages, view.NodesListed, view.lastNodes, view.expectedNodes = agesOf(s), s.Read.Nodes, s.KnownNodes(), s.ExpectedNodes
	view.lastCapacity, view.lastPartitions = s.KnownCapacity()
	for _, line := range s.Lines {
		if line.Name != ha.SomeDown || !s.ResourceManagers.AreAllDown() { // that none answers is a condition
			view.lines = append(view.lines, line.Summary)
		}
	}
	if to == anybody { // a single run has no history
		view.Episodes = s.Episodes.Recent
	}
	if s.Fleet != nil {
		view.Workers, view.WorkersAsked, view.Failing = workersOf(s), s.Fleet.Time, s.Fleet.Failing
	}
	view.Store.Missing = listed(s.Store.Missing)
	view.Errors = listed(slices.Concat(errorsOf(s, s.Collectors), s.Gaps))
	// Each collector fails when no ResourceManager is active, and the workers cannot be asked before one has listed them.
	view.shownErrors = errorsOf(s, slices.DeleteFunc(slices.Clone(s.Collectors), lacksActive))
	if s.Fleet != nil || !view.isNoneActive() {
		view.shownErrors = append(view.shownErrors, s.Gaps...)
	}
	return view
}

func lacksActive(part probe.CollectorResult) bool { return errors.Is(part.Err, cluster.ErrNoActive) }

func errorsOf(s cluster.Snapshot, collectors []probe.CollectorResult) (lines []string) {
	if s.Config.Err != nil {
		lines = append(lines, "configuration: "+s.Config.Err.Error())
	}
	for _, part := range collectors {
		if part.Err != nil {
			lines = append(lines, part.Name+": "+strings.ReplaceAll(part.Err.Error(), "\n", "; "))
		}
	}
	if s.Doubt != "" && (lines == nil || s.Panic != nil) { // an error above says more
		lines = append(lines, s.Doubt)
	}
	return lines
}

func (c Cluster) isNoneActive() bool {
	noneActive := condition.List(c.Conditions).Named(ha.NoneActive)
	return noneActive != nil && noneActive.IsSeen()
}

// listed makes JSON say [] rather than null.
func listed[Item any](items []Item) []Item { return append([]Item{}, items...) }

// WriteJSON writes the view for a script.
func (c Cluster) WriteJSON(w io.Writer) error { return writeJSON(w, c) }

// WritePage writes the status page.
func (c Cluster) WritePage(w io.Writer) error { return writePage(w, "cluster.html", c.Time, c) }

// WriteText writes the view for a terminal.
func (c Cluster) WriteText(w io.Writer) error {
	var t text
	t.linef("%s: %s", c.Title(), strings.ToUpper(c.Status.Words()))
	lead := c.Lead()
	for _, line := range slices.Concat(lead.Reasons, lead.Errors) {
		t.linef("  %s", line)
	}
	for _, line := range withoutEmpty(lead.OtherAnswer, c.Ages.OfStatus(), lead.Scope) {
		t.linef("%s", line)
	}
	t.conditions(c.Conditions, c.Time)
	t.suspect(c)
	t.section("Also wrong", lead.Besides)
	t.section("Could not be read", c.Unseen)
	t.workers(c)
	t.section(c.Ages.Workers.after("Applications that fail most"), c.failingLines())
	presentNodes, removedNodes := c.nodeCards()
	t.section(c.Ages.Nodes.after("Nodes"), withoutEmpty(c.NodesSummary()))
	t.nodes(presentNodes)
	t.section(c.Ages.Work().after("Capacity and pending work"), slices.Concat(c.WorkLines(), c.unregisteredLines()))
	t.section(c.Ages.Waiting.after("Why work waits"), c.waitLines())
	t.section("Applications that have failed in the last 10 minutes", c.recentFailureLines())
	t.table(c.managerRows())
	t.section("State store", c.StoreLines())
	t.section("ZooKeeper", c.ZooKeeperLines())
	t.findings(c.Findings)
	var failovers []string
	for _, failover := range c.RecentFailovers {
		failovers = append(failovers, clock(failover.Time)+"  "+c.Describe(failover))
	}
	t.section("Recent failovers", failovers)
	if removedNodes != nil {
		t.heading(c.Ages.Nodes.after("Stopped or decommissioned"))
	}
	t.nodes(removedNodes)
	return t.writeTo(w)
}

// Lead is what goes with the headline.
type Lead struct {
	// Reasons and Errors say why the cluster has its status, unless a condition that blocks work does.
	Reasons, Errors []string
	// OtherAnswer is readiness, where the headline does not imply it.
	OtherAnswer string
	// Scope says what has not been looked at.
	Scope string
	// Besides has the lesser troubles, which then come after the conditions.
	Besides []string
}

// Lead is the same for the page and the text.
func (c Cluster) Lead() Lead {
	isBlocked := condition.List(c.Conditions).Block() && !c.namedWorkersOnly
	lead := Lead{Reasons: c.lines, Errors: c.shownErrors}
	if isBlocked {
		lead = Lead{Besides: slices.Concat(c.lines, c.shownErrors)}
	}
	switch {
	case isBlocked && c.Status == condition.Unhealthy:
		lead.OtherAnswer = "It is also not ready: work does not get through."
	case c.Status.InTrouble() && c.Ready != nil && *c.Ready:
		lead.OtherAnswer = "Work still gets through the ResourceManager."
	}
	switch {
	case !c.AsksWorkers:
		lead.Scope = "The workers were not looked at, so one that fails all its work goes unseen. Add --workers for that."
	case c.lastNodes == nil && c.isNoneActive():
		lead.Scope = "The workers were not asked, as the exporter has no list of them yet."
	}
	return lead
}

// Title names the cluster.
func (c Cluster) Title() string { return strings.TrimSpace("Cluster " + c.Name) }

// Describe puts a failover in words.
func (Cluster) Describe(f ha.Failover) string {
	if f.BeforeStart {
		return f.To + " became active, before the exporter started"
	}
	text := "to " + f.To
	if f.From == f.To {
		text = f.To + " became active again"
	} else if f.From != "" {
		text = "from " + f.From + " " + text
	}
	if f.Count > 1 {
		text += fmt.Sprintf(", in %d activations", f.Count)
	}
	return strings.TrimSpace(fmt.Sprintf("%s; likely cause: %s %s", text, f.Cause, parenthesised(f.Evidence)))
}

// ManagerRow is a ResourceManager in words.
type ManagerRow struct {
	ha.ResourceManager
	State, Version, ZooKeeper string
}

// ManagerRows puts the ResourceManagers in words.
func (c Cluster) ManagerRows() []ManagerRow {
	rows := make([]ManagerRow, len(c.ResourceManagers))
	for i, rm := range c.ResourceManagers {
		rows[i] = ManagerRow{rm, either(rm.Up, "up", "down", "unknown"), "-", "-"}
		if info := rm.Info; info != nil {
			rows[i] = ManagerRow{rm, info.HAState, info.Version, either(info.ZooKeeperConnected, "connected", "disconnected", "-")}
		}
	}
	return rows
}

func (c Cluster) managerRows() [][]string {
	rows := [][]string{{"RESOURCEMANAGER", "STATE", "VERSION", "ZOOKEEPER", "URL"}}
	for _, rm := range c.ManagerRows() {
		rows = append(rows, []string{rm.ID, rm.State, rm.Version, rm.ZooKeeper, rm.URL})
	}
	if !c.ElectsInZooKeeper() {
		const zooKeeperColumn = 3
		for i := range rows {
			rows[i] = slices.Delete(rows[i], zooKeeperColumn, zooKeeperColumn+1)
		}
	}
	return rows
}

// ElectsInZooKeeper reports whether any ResourceManager tells of its connection, as only one with automatic failover does.
func (c Cluster) ElectsInZooKeeper() bool {
	return slices.ContainsFunc(c.ResourceManagers, func(rm ha.ResourceManager) bool { return rm.Info != nil && rm.Info.ZooKeeperConnected != nil })
}

func either(value *bool, yes, no, unknown string) string {
	switch {
	case value == nil:
		return unknown
	case *value:
		return yes
	}
	return no
}
