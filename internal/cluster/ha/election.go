package ha

import (
	"cmp"
	"fmt"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
)

// ElectionLock is the lock in ZooKeeper that the active ResourceManager holds.
type ElectionLock struct {
	Holder  string // a ResourceManager's id; empty if nobody holds the lock
	Curator bool   // it is the Curator elector's
	// Changes counts how often the lock was taken or given up. It is 0 if that is unknown.
	Changes int32
}

// ElectionReading is what a poll reads while no ResourceManager is active.
type ElectionReading struct {
	Lock ElectionLock
	// Pools has the buffer pool of each standby whose /jmx can be read, by its id.
	Pools map[string]*api.BufferPool
	// PoolsShowWrites is false if writes to the store bypass those pools. MaxWriteBytes is the most that ZooKeeper takes.
	PoolsShowWrites bool
	MaxWriteBytes   int64
	// CuratorElector is from the configuration.
	CuratorElector, ZooKeeperIsDown bool
}

// Election is what the polls have seen since a ResourceManager was last active. It is a value: Next returns another.
type Election struct {
	polls int
	last  ElectionReading
	// started is each standby's start time, which a takeover resets if it gets as far as the store.
	started map[string]time.Time
	// tries counts the takeovers since the last steady poll.
	tries int
	// isSteady is set if neither the lock nor a start time has moved since the poll before.
	isSteady bool
}

// Next takes in one poll.
func (e Election) Next(managers ResourceManagers, reading ElectionReading) Election {
	next := Election{polls: e.polls + 1, last: reading, started: map[string]time.Time{}, tries: e.tries}
	for _, rm := range managers {
		if !rm.IsStandby() {
			continue
		}
		next.started[rm.ID] = rm.Info.Started
		if started, wasStandby := e.started[rm.ID]; wasStandby && !started.Equal(rm.Info.Started) {
			next.tries++
		}
	}
	if from, to := e.last.Lock.Changes, reading.Lock.Changes; from > 0 && to > from { // each try takes the lock and gives it up
		next.tries = max(next.tries, e.tries+int(to-from)/2)
	}
	next.isSteady = e.polls > 0 && next.tries == e.tries && e.last.Lock == reading.Lock
	if next.isSteady {
		next.tries = 0
	}
	return next
}

// IsExplained reports whether more polls would tell no more.
func (e Election) IsExplained(managers ResourceManagers) bool {
	return e.polls == 0 || e.isSteady || e.last.ZooKeeperIsDown || e.Obstacle(managers) != nil
}

// Obstacle is a standby that keeps every ResourceManager from taking over.
type Obstacle struct {
	Cause           string `json:"cause"` // takeover_fails, election_lock or write_size
	ResourceManager string `json:"rm_id"`
	Evidence        string `json:"evidence"`
	NextStep        string `json:"next_step"`
}

const takeoverFails = "takeover_fails"

// Obstacle is nil if a ResourceManager is active, or if no standby explains why none is.
func (e Election) Obstacle(managers ResourceManagers) *Obstacle {
	if e.polls == 0 || e.last.ZooKeeperIsDown {
		return nil
	}
	var failing, locking *Obstacle
	for _, rm := range managers {
		switch {
		case e.holdsLargeWrite(rm):
			return &Obstacle{
				Cause: string(stall.WriteSize), ResourceManager: rm.ID, NextStep: findCulprit(rm.ID),
				Evidence: "ResourceManager " + rm.ID + " holds a write larger than ZooKeeper takes. " +
					"With the Curator elector that costs it the election, and it cannot finish stepping down.",
			}
		case !rm.IsStandby(): // the lock of a ResourceManager that is down ends with its session
		// A takeover that succeeds looks like a try too, and so does a restart. So it takes more than two.
		case rm.Log.FailedTakeover() != nil || failing == nil && e.tries > 2:
			failing = &Obstacle{
				Cause: takeoverFails, ResourceManager: rm.ID, Evidence: "Every takeover fails.",
				NextStep: "Fix what the ResourceManagers' logs quote, on both hosts. A bad edit lies unread until the next election, " +
					"so it may be an old one. Forcing one to active will not help.",
			}
		case rm.ID == e.last.Lock.Holder && e.isSteady:
			locking = e.lockHolder(rm.ID)
		}
	}
	return cmp.Or(failing, locking)
}

// holdsLargeWrite needs the Curator elector. Only that one shares the store's connection, and so loses the election to a refused write.
func (e Election) holdsLargeWrite(rm ResourceManager) bool {
	pool, isCurator := e.last.Pools[rm.ID], e.last.Lock.Curator || e.last.CuratorElector
	return pool != nil && isCurator && e.last.PoolsShowWrites && !rm.Process.HidesWrites && stall.HoldsLargeWrite(*pool, e.last.MaxWriteBytes)
}

func (e Election) lockHolder(id string) *Obstacle {
	obstacle := &Obstacle{
		Cause: "election_lock", ResourceManager: id,
		Evidence: "ResourceManager " + id + " is in standby but still holds the election lock, so no other takes over. " +
			"It was forced to standby, or is still taking over.",
		NextStep: "Unless its log shows that it is still recovering applications, run `yarn rmadmin -transitionToActive --forcemanual " + id + "`, or restart it.",
	}
	if e.last.Lock.Curator && e.last.Pools[id] == nil {
		obstacle.Evidence += " With the Curator elector an oversized write does the same, and its /jmx, which would show that, cannot be read."
		obstacle.NextStep = findCulprit(id) + " If there is no such line: " + obstacle.NextStep
	}
	return obstacle
}

func findCulprit(id string) string {
	return fmt.Sprintf(`In the log of %s, the last application that was stored or updated before "relinquish leadership" is the culprit. `+
		"Kill its ApplicationMaster's process if it has one, then restart %[1]s.", id)
}
