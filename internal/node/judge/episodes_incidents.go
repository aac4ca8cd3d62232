package judge

import (
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/incident"
)

// restartTime is how long a NodeManager may be away for a restart. YarnNodeManagerDown waits as long.
const restartTime = 4 * time.Minute

// withIncidents takes the episodes as they were before this observation.
func (e Episodes) withIncidents(before Episodes, s *Snapshot, isPlanned bool) Episodes {
	seen := incident.Observation{Time: s.Time, Result: s.Result, IsPlanned: &isPlanned, Wait: s.incidentWait, Killed: e.ContainersKilled - before.ContainersKilled}
	if before.IsOpen() || e.IsOpen() { // a sound node's scrape need not pay for this
		seen.Failures = incident.FailuresIn(s.Containers.Recent, s.Time)
	}
	e.Incidents = e.Incidents.Next(seen)
	return e
}

// incidentWait is 0 for a condition that no restart of a sound NodeManager brings.
func (s *Snapshot) incidentWait(c condition.Condition) time.Duration {
	if c.Name == NodeUnhealthy || c.Episode == CauseContainers || c.Name == NodeManagerDown && s.hasCrashed() {
		return 0
	}
	return restartTime
}

// hasCrashed reports whether the NodeManager has ended without being told to. That costs its containers, however soon it is back.
func (s *Snapshot) hasCrashed() bool {
	log := &s.NodeManager.Log
	// The log can show a new start before its process has been found.
	mayBeStarting := len(log.Starts) > 0 && s.Time.Sub(log.Starts[len(log.Starts)-1]) < passingTime
	hasVanished := s.NodeManager.PID == 0 && !mayBeStarting
	return log.Logged && !log.Signalled && (log.End != nil || hasVanished)
}
