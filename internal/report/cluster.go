package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/journal"
)

// Cluster is a cluster's snapshot as every format shows it.
type Cluster struct {
	Time             time.Time                 `json:"time"`
	ID               string                    `json:"cluster_id"`
	Status           condition.Status          `json:"status"`
	Ready            *bool                     `json:"ready"`
	Healthy          *bool                     `json:"healthy"`
	Problems         []string                  `json:"problems"`
	Errors           []string                  `json:"errors"`           // why something could not be read
	Unseen           []string                  `json:"unseen,omitempty"` // what would have told more
	ResourceManagers []cluster.ResourceManager `json:"resourcemanagers"`
	Failovers        int64                     `json:"failovers"`
	RecentFailovers  []cluster.Failover        `json:"recent_failovers"`
	NoActive         *cluster.NoActive         `json:"no_active,omitempty"`
	Nodes            *ClusterNodes             `json:"nodes"`
	Workers          []fleet.Worker            `json:"workers,omitzero"`
	Conditions       []condition.Condition     `json:"conditions"`
	Failing          []fleet.Application       `json:"failing_applications,omitempty"`
	Capacity         *cluster.Capacity         `json:"capacity"`
	Partitions       []cluster.Partition       `json:"partitions"`
	Waiting          *cluster.Waiting          `json:"pending"`
	RecentStalls     []cluster.Stall           `json:"recent_stalls"`
	Store            cluster.StateStore        `json:"state_store"`
	ZooKeeper        []cluster.ZooKeeperServer `json:"zookeeper"`
	Findings         []Finding                 `json:"findings"`
	Changes          []journal.Change          `json:"changes"`

	namedWorkersOnly bool
}

// OfCluster prepares a snapshot for the status page.
func OfCluster(s cluster.Snapshot) Cluster { return clusterFor(anybody, s) }

// OfClusterOnce is OfCluster for cluster --once. It has the applications' own diagnostics.
func OfClusterOnce(s cluster.Snapshot) Cluster { return clusterFor(localUser, s) }

func clusterFor(to reader, s cluster.Snapshot) Cluster {
	status, problems := s.Status()
	view := Cluster{
		Time: s.Time, ID: s.ID, Status: status, Healthy: status.IsHealthy(), Ready: s.Readiness().Ready(),
		Problems: listed(problems), Errors: []string{}, Unseen: s.Unseen(),
		ResourceManagers: listed(s.ResourceManagers), Failovers: s.Failovers, RecentFailovers: listed(s.RecentFailovers),
		NoActive: s.NoActive, Store: s.Store, ZooKeeper: listed(s.ZooKeeper), Findings: findings(s.Config), Changes: listed(s.Changes),
	}
	view.Conditions, view.Nodes = to.conditions(s.Conditions), nodesOf(s)
	if s.Fleet != nil {
		view.Workers, view.Failing = workersOf(s), s.Fleet.Failing
	}
	view.Capacity, view.Partitions = s.Capacity()
	view.Partitions, view.Waiting, view.RecentStalls = listed(view.Partitions), s.Waiting, listed(s.Stalls.Recent)
	view.Store.Missing = listed(s.Store.Missing)
	if s.Config.Err != nil {
		view.Errors = append(view.Errors, "configuration: "+s.Config.Err.Error())
	}
	for _, part := range s.Collectors {
		if part.Err != nil {
			view.Errors = append(view.Errors, part.Name+": "+strings.ReplaceAll(part.Err.Error(), "\n", "; "))
		}
	}
	if active, _ := s.Active(); active > 0 && s.Store.Writes == nil && len(view.Errors) == 0 {
		view.Errors = append(view.Errors, "state_store: it commits nothing, and not every application has been asked yet whether it waits")
	}
	if doubt := s.WorkersDoubt(); doubt != "" {
		view.Errors = append(view.Errors, "workers: "+doubt)
	}
	return view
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
	if lead.OtherAnswer != "" {
		t.linef("%s", lead.OtherAnswer)
	}
	t.conditions(c.Conditions, c.Time)
	t.suspect(c)
	t.section("Also wrong", lead.Besides)
	t.section("Could not be read", c.Unseen)
	t.table(c.workerRows())
	t.section("Applications that fail most", c.failingLines())
	nodes := c.ShownNodes()
	if c.Nodes != nil {
		t.section("Nodes", []string{c.Nodes.Summary()})
	}
	t.table(nodeRows(nodes.Present))
	t.section("Capacity and pending work", slices.Concat(c.WorkLines(), c.unregisteredLines()))
	t.table(c.managerRows())
	t.section("State store", c.StoreLines())
	t.section("ZooKeeper", c.ZooKeeperLines())
	t.findings(c.Findings)
	var failovers []string
	for _, failover := range c.RecentFailovers {
		failovers = append(failovers, failover.Time.UTC().Format(time.RFC3339)+"  "+c.Describe(failover))
	}
	t.section("Recent failovers", failovers)
	t.table(nodeRows(nodes.Removed))
	return t.writeTo(w)
}

// Lead is what goes with the headline. It leaves out the problems that are shown as conditions.
type Lead struct {
	// Reasons and Errors say why the cluster has its status, unless a condition that blocks work does.
	Reasons, Errors []string
	// OtherAnswer is readiness, where the headline does not imply it.
	OtherAnswer string
	// Besides has the lesser troubles, which then come after the conditions.
	Besides []string
}

// Lead is the same for the page and the text.
func (c Cluster) Lead() Lead {
	shownAsConditions, others := split(c.Problems, func(problem string) bool {
		return slices.ContainsFunc(c.Conditions, func(cond condition.Condition) bool { return cond.Summary == problem })
	})
	if len(shownAsConditions) > 0 && condition.List(c.Conditions).Block() {
		return Lead{Besides: slices.Concat(others, c.Errors)}
	}
	lead := Lead{Reasons: others, Errors: c.Errors}
	if c.Status.InTrouble() && c.Ready != nil && *c.Ready {
		lead.OtherAnswer = "Work still gets through the ResourceManager."
	}
	return lead
}

// Title names the cluster.
func (c Cluster) Title() string { return strings.TrimSpace("Cluster " + c.ID) }

// Describe puts a failover in words.
func (Cluster) Describe(f cluster.Failover) string {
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
	cluster.ResourceManager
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
	return slices.ContainsFunc(c.ResourceManagers, func(rm cluster.ResourceManager) bool { return rm.Info != nil && rm.Info.ZooKeeperConnected != nil })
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
