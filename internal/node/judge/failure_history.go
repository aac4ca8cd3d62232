package judge

import (
	"time"

	"yarn_health_exporter/internal/hadoop/gc"
)

// FailureHistory is what the NodeManager's counters have shown of the order in which its containers ended. It is all there is without a log.
type FailureHistory struct {
	// NodeManagerStarted tells which of its starts the counts are from. Sampled is zero before the first sample.
	NodeManagerStarted time.Time `json:"nodemanager_started"`
	Sampled            time.Time `json:"sampled"`
	// Good and Failed are the latest totals.
	Good   int `json:"good"`
	Failed int `json:"failed"`
	// InARow have failed since a container last ended well.
	InARow int `json:"in_a_row"`
	// Unordered are the failures of the first sample, until a container ends well. They may be the latest ends, or very old ones.
	Unordered int `json:"unordered"`
	// The latest failure lies between these two times. FailedAfter is zero for one in the first sample.
	FailedAfter  time.Time `json:"failed_after,omitzero"`
	FailedBefore time.Time `json:"failed_before,omitzero"`
}

func (h FailureHistory) next(now time.Time, good, failed int) FailureHistory {
	isFirst := h.Sampled.IsZero()
	switch {
	case isFirst && good <= failed/10: // so few have ended well that the order makes no difference
		h.InARow = failed
	case isFirst:
		h.Unordered = failed
	case good > h.Good:
		h.InARow, h.Unordered = 0, 0
	default:
		h.InARow += failed - h.Failed
	}
	if failed > h.Failed {
		h.FailedBefore = now
		if !isFirst {
			h.FailedAfter = h.Sampled.Add(-2 * gc.JMXCacheTime)
		}
	}
	h.Sampled, h.Good, h.Failed = now, good, failed
	return h
}

// isOf reports whether the history is of the NodeManager that started at this time. Two checks can put one start a second apart.
func (h FailureHistory) isOf(started time.Time) bool {
	return !started.IsZero() && started.Sub(h.NodeManagerStarted).Abs() < 2*time.Second
}
