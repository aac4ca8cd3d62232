package store

import (
	"cmp"
	"slices"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
)

// The signals that come from ZooKeeper.
const (
	signalCommits    = "commits"
	signalEpoch      = "epoch"
	signalReconnects = "reconnects"
	signalSizes      = "sizes"
)

// unreachable is why a signal is missing from a server that is down.
const unreachable = "unreachable"

// Server is one member of the ensemble.
type Server struct {
	Address string `json:"address"`
	Up      *bool  `json:"up"` // nil when its name does not resolve, TLS fails, or we are out of descriptors
	Error   string `json:"error,omitempty"`
}

func (s Server) isDown() bool { return s.Up != nil && !*s.Up }

// Reading is what one server has said in one poll.
type Reading struct {
	Server
	Commits, Epoch, Reconnects Count
}

// Count is one of a server's counters. Missing is empty if it could be read, and else the cause for a MissingSignal.
type Count struct {
	Value   int64
	Missing string
}

// zooKeeperHistory turns each poll's readings into one view of the ensemble.
type zooKeeperHistory struct {
	settings settings.StateStore

	otherStore   bool // the ResourceManager says that its store is not in ZooKeeper
	unused       bool // there is no HA either, so ZooKeeper is not used; many stock configurations still name one
	everAnswered bool
	commits      *int64
	reconnects   map[string]int64 // the last count of each server
	reconnected  int64            // the sum of their increases
}

// ensemble is ZooKeeper in one poll. A nil field is unknown.
type ensemble struct {
	servers           []Server
	holdsStore        bool
	healthy           *bool
	committed         *int64 // since the last poll
	epoch, reconnects *int64
	missing           []MissingSignal
}

// interpret decides whether the ensemble is healthy, from its servers' readings and from what the ResourceManagers say of it.
func (z *zooKeeperHistory) interpret(readings []Reading, infos []api.ClusterInfo) ensemble {
	var connected *bool
	for _, info := range infos {
		if info.Active() {
			connected = info.ZooKeeperConnected
			if info.StateStore != "" {
				z.otherStore = info.StateStore != "ZKRMStateStore"
			}
		}
	}
	z.unused = z.otherStore && len(infos) == 1
	if z.unused {
		readings = nil
	}
	answering := slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool { return r.Up == nil || !*r.Up })
	e := ensemble{holdsStore: !z.otherStore, healthy: connected}
	ownTrouble := "" // what keeps us, and maybe nobody else, from every server
	for _, reading := range readings {
		e.servers = append(e.servers, reading.Server)
		if len(answering) == 0 && reading.Commits.Missing != unreachable {
			ownTrouble = reading.Commits.Missing
		}
	}
	z.everAnswered = z.everAnswered || len(answering) > 0
	// A ZooKeeper that has never answered may only be closed to this host, and then the ResourceManager knows better.
	if z.settings.HasAddress() && ownTrouble == "" && (connected == nil || *connected && z.everAnswered) {
		e.healthy = new(len(answering) > 0)
	}
	if cause := z.whyNoSignals(len(answering), ownTrouble); cause != "" {
		for _, signal := range []string{signalCommits, signalEpoch, signalReconnects, signalSizes} {
			e.missing = append(e.missing, MissingSignal{signal, cause})
		}
		return e
	}
	if commits := e.newest(signalCommits, answering, func(r Reading) Count { return r.Commits }); commits != nil {
		e.committed = new(int64(0))
		if z.commits != nil {
			*e.committed = max(0, *commits-*z.commits)
		}
		z.commits = commits
	}
	if z.settings.KeepsEpoch {
		e.epoch = e.newest(signalEpoch, answering, func(r Reading) Count { return r.Epoch })
	} else {
		e.missing = append(e.missing, MissingSignal{signalEpoch, "not_configured"})
	}
	z.sumReconnects(&e, answering)
	return e
}

func (z *zooKeeperHistory) whyNoSignals(answering int, ownTrouble string) string {
	switch {
	case z.otherStore:
		return "other_store"
	case !z.settings.HasAddress():
		return "not_configured"
	case answering == 0:
		return cmp.Or(ownTrouble, unreachable)
	}
	return ""
}

// newest takes the highest count, because a follower may lag.
func (e *ensemble) newest(signal string, readings []Reading, pick func(Reading) Count) (newest *int64) {
	for _, reading := range readings {
		if count := pick(reading); count.Missing == "" && (newest == nil || count.Value > *newest) {
			newest = &count.Value
		}
	}
	if newest == nil {
		e.missing = append(e.missing, MissingSignal{signal, pick(readings[0]).Missing})
	}
	return newest
}

// sumReconnects needs every answering server's count, because the ResourceManager may retry on any of them.
func (z *zooKeeperHistory) sumReconnects(e *ensemble, answering []Reading) {
	for _, reading := range answering {
		count := reading.Reconnects
		if count.Missing != "" {
			e.missing = append(e.missing, MissingSignal{signalReconnects, count.Missing})
			return
		}
		if last, seen := z.reconnects[reading.Address]; seen {
			z.reconnected += max(0, count.Value-last)
		}
		z.reconnects[reading.Address] = count.Value
	}
	e.reconnects = new(z.reconnected)
}
