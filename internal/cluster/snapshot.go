// Package cluster watches a cluster's ResourceManagers, their node list and their state store, and returns one immutable snapshot.
//
// It polls at its own pace, so scrapes cost the daemons nothing. One goroutine (monitor.go) owns the state. It starts the probes
// (poller.go, probes*.go, requests.go) and folds their results in with functions that do no I/O (the methods of state, roster, stall).
package cluster

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/webclient"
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
	Time       time.Time
	ID         string
	Config     settings.Status
	Collectors []probe.CollectorResult

	ResourceManagers []ResourceManager
	Failovers        int64      // since we started
	RecentFailovers  []Failover // newest first
	NoActive         *NoActive  // nil if one is active, or if nothing explains why none is

	Nodes         []roster.Node // nil while the list cannot be read
	LastNodes     []roster.Node // the last list that could be read
	ExpectedNodes int           // 0 without --nodes.expected or an include file
	Elastic       bool

	// Fleet is nil without AsksWorkers, and until their first round is over.
	Fleet       *fleet.View
	AsksWorkers bool
	// Fillers says, by its id, who each application is that fills a worker's disk.
	Fillers map[string]string

	Conditions condition.List
	// Notices has a sentence for each condition, unless its cause keeps changing.
	Notices []condition.Notice

	Waiting *Waiting

	Store     StateStore
	Stalls    Stalls
	ZooKeeper []ZooKeeperServer
	Changes   []journal.Change

	logFiles       map[string]string // as in Options
	scheduler      scheduler
	vacancy        vacancyHistory
	walked         bool // a walk of the store has ended, or none can be made
	suspicious     bool // there is some sign of a stall
	mayHaveNoNodes bool // ExpectedNodes was given, even if it is 0
}

// ResourceManager is one ResourceManager as last seen.
type ResourceManager struct {
	ID       string           `json:"id"`
	URL      string           `json:"url"`
	Up       *bool            `json:"up"` // nil when it refuses us
	Info     *api.ClusterInfo `json:"info"`
	JVM      api.JVM          `json:"-"`
	Failures []Failure        `json:"failures,omitempty"`

	process api.Process
	gc      gcSamples
	log     logReading // zero unless it is in trouble
}

func (rm ResourceManager) isActive() bool { return rm.Info != nil && rm.Info.Active() }

func (rm ResourceManager) isDown() bool { return rm.Up != nil && !*rm.Up }

func (rm ResourceManager) downText() string { return "ResourceManager " + rm.ID + " is down" }

// Failure is a kind of request whose last try failed.
type Failure struct {
	API     string          `json:"api"`
	Cause   webclient.Cause `json:"cause"`
	Message string          `json:"message"`
}

// StateStore is the ResourceManager's state store as last seen.
type StateStore struct {
	NewSaving    *int            `json:"new_saving"`
	Commits      *int64          `json:"commits"` // since we started
	Writes       *stall.Writes   `json:"writes"`
	LastSuspect  *stall.Suspect  `json:"last_suspect,omitempty"` // that of the last active ResourceManager, until there is another
	Largest      *zk.Sizes       `json:"largest"`
	MaxBuffer    int64           `json:"max_buffer_bytes"`
	ListingLimit int64           `json:"listing_limit_bytes"` // jute.maxbuffer in the ResourceManager's own client
	Missing      []MissingSignal `json:"missing_signals"`
}

// Suspect is that of the stall, or else LastSuspect.
func (s StateStore) Suspect() *stall.Suspect {
	if s.Writes != nil {
		return s.Writes.Suspect
	}
	return s.LastSuspect
}

// MissingSignal is an input that the search for a stall could not get.
type MissingSignal struct {
	Signal string `json:"signal"`
	Cause  string `json:"cause"`
}

// ZooKeeperServer is one member of the ensemble.
type ZooKeeperServer struct {
	Address string `json:"address"`
	Up      *bool  `json:"up"` // nil when its name does not resolve, TLS fails, or we are out of descriptors
	Error   string `json:"error,omitempty"`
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
	active := s.activeManager()
	lacksLog := slices.ContainsFunc(s.ResourceManagers, func(rm ResourceManager) bool { return s.needsLog(rm) && rm.log.time.IsZero() })
	if !active.isActive() {
		return !lacksLog && (s.vacancy.polls == 0 || s.vacancy.isSteady || s.vacancy.zooKeeperIsDown || s.NoActive != nil)
	}
	running := s.NodeCounts()[roster.Running]
	isSchedulerKnown := running == 0 || s.scheduler.keepsUp(running) || s.scheduler.isSettled()
	return !lacksLog && active.gcIsSettled() && isSchedulerKnown
}

// SameList reports whether two snapshots' node lists come from the same reply, without comparing thousands of nodes.
func SameList(a, b []roster.Node) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// Active counts the active ResourceManagers. It is unknown when none says so and one refuses to say.
func (s Snapshot) Active() (count int, known bool) {
	known = len(s.ResourceManagers) > 0
	for _, rm := range s.ResourceManagers {
		known = known && rm.Up != nil
		if rm.isActive() {
			count++
		}
	}
	return count, known || count > 0
}

// NodeCounts counts the nodes in each state.
func (s Snapshot) NodeCounts() map[roster.State]int {
	counts := map[roster.State]int{}
	for _, node := range s.Nodes {
		counts[node.State]++
	}
	return counts
}
