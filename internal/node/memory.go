package node

import (
	"maps"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
)

// Memory is what a single check can leave for the next one, which has no history of its own.
type Memory struct {
	// ScriptDurations has, by name, how long each script's last run took. It tells whether a run fits before the NodeManager's next.
	ScriptDurations map[string]time.Duration `json:"script_durations,omitempty"`
	Failures        judge.FailureHistory     `json:"failures,omitzero"`
	History         judge.History            `json:"history,omitzero"`
}

// recentHistory is empty after a long pause, in which a condition may have cleared and come back.
func (m Memory) recentHistory() judge.History {
	if time.Since(m.History.Time).Abs() > condition.EvidenceTime {
		return judge.History{}
	}
	return m.History
}

// After returns the memory after a check. What that check could not find out stays as it was.
func (m Memory) After(s *judge.Snapshot) Memory {
	next := Memory{ScriptDurations: map[string]time.Duration{}, Failures: m.Failures, History: s.History}
	maps.Copy(next.ScriptDurations, m.ScriptDurations)
	for _, one := range s.Scripts {
		if one.Last.Outcome != "" {
			next.ScriptDurations[one.Name] = one.Last.Duration
		}
	}
	if history := s.Containers.FailureHistory; !history.Sampled.IsZero() {
		next.Failures = history
	}
	return next
}
