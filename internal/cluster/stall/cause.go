package stall

import "time"

// explanation is a stall's likely cause, what was seen of it, and what to do next.
type explanation struct {
	cause              Cause
	evidence, nextStep string
}

const (
	lookForFencing = `The store may be FENCED, which no API shows: search the active ResourceManager's log for "RMStateStore state change from ACTIVE to FENCED". ` +
		"If so, restart that ResourceManager. Do not kill any application."
	lookForRefusal = `Search ZooKeeper's log for "Len error", which it writes each time that it refuses a write for its size. `
)

// explain says why a write waits; found is false if only the count of NEW_SAVING shows that one does.
// worthSearching is set if some application may be to blame. Otherwise the applications are not searched, and no suspect is named.
func (d *Detector) explain(head pending, found bool) (_ explanation, worthSearching bool) {
	now := d.last.Started
	switch {
	case found && head.write.saved:
		return explanation{
			ResourceManagerStuck, "ZooKeeper has saved the oldest write, but the ResourceManager has not acted on that: its main dispatcher is stuck.",
			"Save the active ResourceManager's /stacks page, then restart it. Do not kill any application.",
		}, false
	case d.last.InZooKeeper && now.Sub(d.zooKeeperFailed) < d.Threshold:
		return explanation{ZooKeeperOutage, "ZooKeeper does not accept new sessions, or the ResourceManager has lost its session.", "Restore ZooKeeper's quorum."}, false
	case now.Sub(d.heavyGC) < d.Threshold:
		return explanation{GC, "The ResourceManager spends half of its time collecting garbage.", "Give it a larger heap."}, false
	case !d.last.InZooKeeper:
		return explanation{UnknownCause, "The store is not in ZooKeeper, so it has no size limit.", "Check the store, and the active ResourceManager's log."}, false
	case !found:
		return d.explainUnseenWrite(), false
	}
	return d.weighSize(head)
}

func (d *Detector) explainUnseenWrite() explanation {
	if d.buffers.measuredGrowth() && !d.retries.ruledOut(d.last.Started, d.Policy) {
		return explanation{
			WriteSize, "The ResourceManager has sent a write larger than ZooKeeper accepts, but the exporter cannot tell whose write it is.",
			lookForRefusal + "The last application or token that the ResourceManager's log stored or updated before the first such line is the culprit.",
		}
	}
	return noEvidence()
}

func noEvidence() explanation {
	return explanation{UnknownCause, "Nothing shows that a write is too large.", lookForRefusal + "If there is no such line, size is not the cause. " + lookForFencing}
}

// weighSize looks for evidence that the head's write is too large.
func (d *Detector) weighSize(head pending) (_ explanation, worthSearching bool) {
	now := d.last.Started
	grew, nobodyRetries := d.grewWith(head), d.retries.ruledOut(now, d.Policy)
	switch {
	case grew && nobodyRetries:
		return explanation{UnknownCause, "The ResourceManager holds a large buffer, but ZooKeeper shows no client retrying a write.", noEvidence().nextStep}, false
	case grew:
		return explanation{WriteSize, "The ResourceManager has buffered a write larger than ZooKeeper accepts, and nothing has been committed since.", ""}, true
	case nobodyRetries:
		return explanation{UnknownCause, "No write is too large: ZooKeeper shows no client retrying a write.", lookForFencing}, false
	case d.buffers.rulesOut(d.queue.notBefore(head), d.MaxWriteBytes):
		return explanation{UnknownCause, "No write is too large: the ResourceManager has not sent any write as large as --zookeeper.max-buffer.", lookForFencing}, false
	case d.buffers.grewOnlyBefore(d.queue.notBefore(head)):
		// A search is running, and may still find an older write.
		return d.explainUnseenWrite(), false
	case d.retriesBeganWith(head):
		return explanation{WriteSize, "ZooKeeper has counted steady reconnections since the oldest write was queued.", ""}, true
	}
	return noEvidence(), true
}

// sentBy is the latest time at which the write can have been sent: when it was queued, or after the last commit if that is later.
func (d *Detector) sentBy(w pending) time.Time { return later(w.latest, d.quietSince) }

func (d *Detector) grewWith(w pending) bool {
	return d.buffers.grewBetween(d.queue.notBefore(w), d.sentBy(w))
}

// retriesBeganWith is weak evidence, because ZooKeeper counts the reconnections of all its clients together.
func (d *Detector) retriesBeganWith(w pending) bool {
	r := &d.retries
	return r.steady(d.last.Started, d.Policy) && r.readSince.Before(w.since) && !r.beganBefore(d.queue.notBefore(w)) &&
		!r.first.After(d.sentBy(w).Add(d.longestRetryGap()))
}
