// Package gc measures the share of its time that a JVM spends in garbage collection.
package gc

import (
	"slices"
	"time"
)

const (
	// Heavy is the share from which a daemon is in trouble.
	Heavy = 0.5
	// JMXCacheTime is how old a figure from /jmx can be. Each bean has a cache of its own.
	JMXCacheTime = 10 * time.Second
)

// Sample is a JVM's total time in garbage collection at one moment.
type Sample struct {
	Time    time.Time
	Seconds float64
}

// Samples has the oldest first.
type Samples []Sample

// With adds a sample, and keeps just enough of the others to cover the window. A total that has fallen is a new JVM's, and starts afresh.
func (s Samples) With(next Sample, window time.Duration) Samples {
	if len(s) > 0 && next.Seconds < s[len(s)-1].Seconds {
		return Samples{next}
	}
	for len(s) > 1 && next.Time.Sub(s[1].Time) >= window {
		s = s[1:]
	}
	return append(slices.Clip(s), next)
}

// Span is the time from the first sample to the last.
func (s Samples) Span() time.Duration {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].Time.Sub(s[0].Time)
}

// Share is the part of Span that went to garbage collection.
func (s Samples) Share() float64 {
	if s.Span() <= 0 {
		return 0
	}
	return min(1, (s[len(s)-1].Seconds-s[0].Seconds)/s.Span().Seconds())
}
