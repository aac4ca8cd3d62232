// Package cluster watches a cluster's ResourceManagers, their node list and their state store, and returns one immutable snapshot.
//
// It polls at its own pace, so scrapes cost the daemons nothing. One goroutine (monitor.go) owns the state. It starts the probes
// (poller.go, probes*.go, requests.go) and hands their results to the packages that decide: ha, store, stall, work and roster.
package cluster

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/store"
	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
)

// The collectors.
const (
	collectorResourceManagers = "resourcemanagers"
	collectorJVM              = "jvm"
	collectorNodes            = "nodes"
	collectorStateStore       = "state_store"
	collectorWaiting          = "pending_work"
	collectorCount            = 5
)

// Snapshot is the cluster as last seen. A nil field is unknown.
type Snapshot struct {
	Time time.Time
	Read ReadTimes
	// ID is yarn.resourcemanager.cluster-id. Name is what people call the cluster, and is empty only without a configuration.
	ID, Name   string
	Config     settings.Status
	Collectors []probe.CollectorResult

	// Result has the status and the conditions.
	condition.Result

	ResourceManagers ha.ResourceManagers
	Failovers        int64         // since we started
	RecentFailovers  []ha.Failover // newest first
	Election         ha.Election   // zero while a ResourceManager is active

	Nodes         []roster.Node // nil while the list cannot be read
	LastNodes     []roster.Node // the last list that could be read
	ExpectedNodes int           // 0 without --nodes.expected or an include file
	// Elastic is set by --nodes.forget-after. MayBeEmpty is set if no node is expected, as in such a cluster.
	Elastic, MayBeEmpty bool

	// Fleet is nil without AsksWorkers, and until their first round is over.
	Fleet       *fleet.View
	AsksWorkers bool
	// Fillers says, by its id, who each application is that fills a worker's disk.
	Fillers map[string]string

	Capacity   *work.Capacity
	Partitions []work.Partition
	Waiting    *work.Waiting

	Store     store.Store
	Stalls    store.Stalls
	ZooKeeper []store.Server
	Changes   []journal.Change

	tracker    condition.Tracker
	logFiles   map[string]string // as in Options
	scheduler  work.Scheduler
	lost       work.Lost
	roster     roster.Roster
	starvation work.Starvation
	walked     bool // a walk of the store has ended, or none can be made
	suspicious bool // there is some sign of a stall
}

// ReadTimes says when each part of a snapshot was asked for. A time is zero before the first answer.
type ReadTimes struct {
	// Poll is for the ResourceManagers' states, the store and ZooKeeper. Nodes is for KnownNodes.
	Poll, Nodes, Waiting time.Time
}

// KnownNodes is the last list that could be read, or nil. By it the workers are asked while no ResourceManager answers.
func (s Snapshot) KnownNodes() []roster.Node {
	if s.Nodes != nil {
		return s.Nodes
	}
	return s.LastNodes
}

// KnownCapacity is that of KnownNodes.
func (s Snapshot) KnownCapacity() (*work.Capacity, []work.Partition) {
	if s.Nodes != nil {
		return s.Capacity, s.Partitions
	}
	s.Nodes = s.LastNodes
	return work.CapacityOf(s.nodesThatCount(), nil)
}

// NoActive is nil if a ResourceManager is active, or if no standby explains why none is.
func (s Snapshot) NoActive() *ha.Obstacle { return s.Election.Obstacle(s.ResourceManagers) }

// needsLog reports whether that ResourceManager has a trouble which its log may explain. No log is read otherwise.
func (s Snapshot) needsLog(rm ha.ResourceManager) bool {
	holds := func(name condition.Name) bool { return s.Conditions.Named(name) != nil }
	if rm.IsActive() {
		return holds(store.Stalled) || holds(store.WritesGivenUp) || holds(work.SubmissionsRejected)
	}
	return rm.IsDown() || holds(ha.NoneActive)
}

// complete reports whether each collector has had its first try.
func (s Snapshot) complete() bool { return s.Config.Err != nil || len(s.Collectors) == collectorCount }

// settled reports whether more polls would tell no more.
func (s Snapshot) settled() bool {
	storeFailed := slices.ContainsFunc(s.Collectors, func(c probe.CollectorResult) bool { return c.Name == collectorStateStore && c.Err != nil })
	writes := s.Store.Writes
	return s.Config.Err != nil || s.complete() && (writes == nil && storeFailed || writes != nil && writes.Settled)
}

// isExplained reports whether the signs that take several polls have been read, and the logs of those in trouble.
func (s Snapshot) isExplained() bool {
	if slices.ContainsFunc(s.ResourceManagers, func(rm ha.ResourceManager) bool { return s.needsLog(rm) && rm.Log.Time.IsZero() }) {
		return false
	}
	active := s.ResourceManagers.Active()
	if !active.IsActive() {
		return s.Election.IsExplained(s.ResourceManagers)
	}
	return active.GCIsMeasured() && s.schedulerIsKnown() && !s.scheduler.NeedsAsyncStacks(s.Waiting, time.Time{})
}

// schedulerIsKnown is false while it may turn out to be stuck.
func (s Snapshot) schedulerIsKnown() bool {
	running := roster.Count(s.Nodes)[roster.Running]
	return running == 0 || s.scheduler.KeepsUp(running) || s.scheduler.IsSettled()
}

// SameList reports whether two snapshots' node lists come from the same reply, without comparing thousands of nodes.
func SameList(a, b []roster.Node) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
