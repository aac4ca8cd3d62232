package judge

import (
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/incident"
)

// restartTime is how long a NodeManager may be away for a restart. YarnNodeManagerDown waits as long.
const restartTime = 4 * time.Minute

// withIncidents takes the episodes as they were before this observation.
func (e Episodes) withIncidents(before Episodes, f Facts, isPlanned bool) Episodes {
	seen := incident.Observation{Time: f.Time, Result: f.Result, IsPlanned: &isPlanned, Wait: f.incidentWait, Killed: e.ContainersKilled - before.ContainersKilled}
	if before.IsOpen() || e.IsOpen() { // a sound node's scrape need not pay for this
		seen.Failures = incident.FailuresIn(f.Containers.Recent, f.Time)
	}
	e.Incidents = e.Incidents.Next(seen)
	return e
}

// incidentWait is 0 for a condition that no restart of a sound NodeManager brings.
func (f Facts) incidentWait(c condition.Condition) time.Duration {
	if c.Name == NodeUnhealthy || c.Episode == CauseContainers || c.Name == NodeManagerDown && f.hasCrashed() {
		return 0
	}
	return restartTime
}

// hasCrashed reports whether the NodeManager has ended without being told to. That costs its containers, however soon it is back.
func (f Facts) hasCrashed() bool {
	log := &f.NodeManager.Log
	// The log can show a new start before its process has been found.
	started := f.NodeManager.lastKnownStart()
	mayBeStarting := started.After(f.lifecycle.lastRunning) && f.Time.Sub(started) < passingTime
	hasVanished := f.NodeManager.PID == 0 && !mayBeStarting
	return log.Logged && !log.Signalled && (log.End != nil || hasVanished)
}
