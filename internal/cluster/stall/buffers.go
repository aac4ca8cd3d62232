package stall

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// ordinaryBufferBytes is the most that a web or RPC thread's buffer takes on average.
	ordinaryBufferBytes = 16 << 10
	// leastGrowthBytes is more than the web and RPC threads add to the pool between two polls.
	leastGrowthBytes = 48 << 10
	maxGrowths       = 8
)

// buffers follows the ResourceManager's pool of direct buffers. ZooKeeper's client copies each write into one,
// so the pool grows at the moment of a large write. That is the only sign of an oversized write that ZooKeeper's defaults allow.
type buffers struct {
	readSince time.Time // zero while the pool cannot be read
	sampled   time.Time
	bytes     int64
	everGrew  bool     // if so, ZooKeeper's client may reuse a large buffer, and the next large write would not grow the pool
	growths   []growth // since the last commit
}

// growth is the period in which the pool grew. from is zero if the pool was already large at the first poll.
type growth struct{ from, to time.Time }

// HoldsLargeWrite reports whether the pool is large enough to hold a write of limit bytes besides its ordinary buffers.
func HoldsLargeWrite(pool api.BufferPool, limit int64) bool {
	return grewBy(pool, pool.TotalCapacity-pool.Count*ordinaryBufferBytes, limit)
}

// grewBy reports whether a growth of so many bytes can be a write of limit bytes. Half of the limit is enough,
// because the JVM frees a thread's smaller buffer when it allocates a larger one.
func grewBy(pool api.BufferPool, bytes, limit int64) bool {
	return pool.TotalCapacity >= limit && bytes >= max(limit/2, leastGrowthBytes)
}

func (b *buffers) observe(p Poll, limit int64) {
	if p.Buffers == nil {
		b.readSince = time.Time{}
		return
	}
	pool, first := *p.Buffers, b.sampled.IsZero()
	if first && HoldsLargeWrite(pool, limit) || !first && grewBy(pool, pool.TotalCapacity-b.bytes, limit) {
		b.growths = append(b.growths[max(0, len(b.growths)-maxGrowths+1):], growth{b.sampled, p.Ended})
		b.everGrew = true
	}
	if b.readSince.IsZero() {
		b.readSince = p.Ended
	}
	b.sampled, b.bytes = p.Started, pool.TotalCapacity
}

// forgetBefore drops the growths before a commit. The commit shows that ZooKeeper accepted every earlier write.
func (b *buffers) forgetBefore(commit time.Time) {
	b.growths = slices.DeleteFunc(b.growths, func(g growth) bool { return g.to.Before(commit) })
}

// lastGrowth is zero if there has been none since the last commit.
func (b *buffers) lastGrowth() time.Time {
	if len(b.growths) == 0 {
		return time.Time{}
	}
	return b.growths[len(b.growths)-1].to
}

func (b *buffers) measuredGrowth() bool {
	return slices.ContainsFunc(b.growths, func(g growth) bool { return !g.from.IsZero() })
}

// grewBetween reports whether the pool may have grown in that time.
func (b *buffers) grewBetween(from, to time.Time) bool {
	return slices.ContainsFunc(b.growths, func(g growth) bool { return !from.After(g.to.Add(clockError)) && !g.from.After(to.Add(clockError)) })
}

// grewOnlyBefore reports whether the pool has grown since the last commit, and clearly before t.
func (b *buffers) grewOnlyBefore(t time.Time) bool {
	return len(b.growths) > 0 && t.After(b.lastGrowth().Add(clockError))
}

// rulesOut reports whether the pool shows that no write of limit bytes has been sent since t.
func (b *buffers) rulesOut(t time.Time, limit int64) bool {
	return !b.readSince.IsZero() && (b.bytes < limit || !b.everGrew && b.readSince.Before(t))
}
