package stall

import "time"

const (
	// reconnectTime is the most that ZooKeeper's client adds to the retry interval by reconnecting.
	reconnectTime = 3 * time.Second
	minRetries    = 3
)

// retries follows ZooKeeper's count of reconnections. ZooKeeper drops the connection each time the ResourceManager
// retries an oversized write, so the count rises at the retry interval. Other clients' reconnections are counted too.
type retries struct {
	readSince   time.Time // zero while the count cannot be read
	total       int64
	first, last time.Time // the first and the latest increase of an unbroken series
	count       int64     // reconnections after first
}

// observe takes the running count, or nil if it is unknown.
func (r *retries) observe(at time.Time, total *int64, p Policy) {
	if total == nil {
		*r = retries{}
		return
	}
	switch {
	case r.readSince.IsZero():
		r.readSince = at
	case *total == r.total:
	case r.lapsed(at, p):
		r.first, r.last, r.count = at, at, 0
	default:
		r.last, r.count = at, r.count+*total-r.total
	}
	r.total = *total
}

func (r *retries) lapsed(at time.Time, p Policy) bool {
	return at.Sub(r.last) > p.longestRetryGap()
}

// longestRetryGap is the longest time between two polls that each see a retry of the same write.
func (p Policy) longestRetryGap() time.Duration { return p.RetryInterval + reconnectTime + p.Interval }

// steady reports whether reconnections come at the pace of the ResourceManager's retries.
func (r *retries) steady(at time.Time, p Policy) bool {
	return r.count >= minRetries && !r.lapsed(at, p) && r.last.Sub(r.first)/time.Duration(r.count) <= p.RetryInterval+reconnectTime
}

func (r *retries) beganBefore(t time.Time) bool { return r.first.Add(clockError).Before(t) }

// ruledOut reports whether the count has been constant for long enough to show that no client is retrying.
func (r *retries) ruledOut(at time.Time, p Policy) bool {
	return !r.readSince.IsZero() && r.lapsed(at, p) && at.Sub(r.readSince) > p.longestRetryGap()
}
