package judge

import (
	"cmp"
	"slices"
	"time"
)

const (
	// passingTime is the deadline of each state that a NodeManager only passes through: its start, a registration, and its stop.
	passingTime = 2 * time.Minute
	// firstStartTime is how long a new host may take to start its NodeManager. A cloud installs the exporter before Hadoop.
	firstStartTime = 15 * time.Minute

	threadDump = "take a thread dump with jstack"
)

// lifecycle follows a node into the cluster, and out of it.
type lifecycle struct {
	firstObserved time.Time
	// lastRunning is when the NodeManager was last seen to run.
	lastRunning time.Time
	// hasBeenReady is of the NodeManager's present start.
	hasBeenReady bool
	// isDecommissioned lasts until the node is ready again, as a supervisor may go on starting a NodeManager that is refused.
	isDecommissioned bool
}

// next takes a snapshot that has no conditions yet.
func (l lifecycle) next(s *Snapshot) lifecycle {
	l.firstObserved = cmp.Or(l.firstObserved, s.Time)
	l.isDecommissioned = l.isDecommissioned || s.NodeManager.Log.Decommissioned
	if s.NodeManager.running() {
		l.lastRunning = s.Time
	}
	return l
}

// runningUntil is the present, unless the NodeManager is down. Then it is the last sign of life.
func (l lifecycle) runningUntil(s *Snapshot, seen Observed) time.Time {
	last := l.lastRunning
	if seen.Log != nil && seen.Log.Value.Log.LastRecord.After(last) {
		last = seen.Log.Value.Log.LastRecord
	}
	if s.NodeManager.Liveness != Down || last.IsZero() || last.After(s.Time) {
		return s.Time
	}
	return last
}

// evidenceBegins goes by the log too while the NodeManager is down, as the exporter may never have seen its process.
func (n *NodeManager) evidenceBegins() time.Time {
	if n.Liveness != Down {
		return n.Started
	}
	return n.lastKnownStart()
}

func (n *NodeManager) lastKnownStart() time.Time {
	return slices.MaxFunc(append([]time.Time{n.Started}, n.Log.Starts...), time.Time.Compare)
}

// after takes the snapshot with its conditions.
func (l lifecycle) after(s *Snapshot) lifecycle {
	if ready := s.Ready(); ready != nil && *ready {
		l.hasBeenReady, l.isDecommissioned = true, false
	}
	return l
}

// hasNeverStarted is true on a new host, until that has had its time.
func (f Facts) hasNeverStarted() bool {
	n := &f.NodeManager
	hasLeftTraces := !n.Started.IsZero() || n.Log.Logged || n.Output != nil || f.lifecycle.hasBeenReady
	return !hasLeftTraces && f.Config.Err == nil && f.Time.Sub(f.lifecycle.firstObserved) < firstStartTime
}

// isStarting goes by the log too, which can show a start before the process has been found.
func (f Facts) isStarting() bool {
	n := &f.NodeManager
	hasEnded := n.Log.End != nil || f.seen.Config.Process != nil && !f.seen.alive()
	return !f.lifecycle.hasBeenReady && !hasEnded && f.Time.Sub(n.lastKnownStart()) < passingTime
}

// isAwayByPlan reports whether a sound node would take no work now either.
func (f Facts) isAwayByPlan() bool {
	return f.lifecycle.isDecommissioned || f.hasNeverStarted() || f.isStarting()
}
