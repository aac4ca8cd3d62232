package condition

import (
	"cmp"
	"time"
)

const (
	// A condition relapses if it comes back within relapseWindow. One that lasted less than shortestCounted raised no alert, so it is forgotten.
	relapseWindow, shortestCounted = time.Hour, time.Minute
	usualAlertWait, usualHold      = 5 * time.Minute, 15 * time.Minute
)

// RelapseHold keeps a condition's alert firing for a while after a relapse, so that a fault which comes and goes notifies twice at most.
type RelapseHold struct {
	Condition Name
	Blocked   bool
}

// Life is what the tracker remembers of one condition.
type Life struct {
	// Since is the condition's start, and FirstSeen is when the tracker first saw it. Both are zero while it is clear.
	Since        time.Time `json:"since,omitzero"`
	FirstSeen    time.Time `json:"first_seen,omitzero"`
	SinceAtLeast bool      `json:"since_at_least,omitempty"`
	// Cleared is when it last cleared. It is zero once that is too long ago for a relapse.
	Cleared time.Time `json:"cleared,omitzero"`
	// HeldUntil is zero unless it has relapsed. Blocked is whether that relapse blocked work.
	HeldUntil time.Time `json:"held_until,omitzero"`
	Blocked   bool      `json:"blocked,omitempty"`
}

// next takes nil for a condition that is clear.
func (l Life) next(c *Condition, now time.Time, alertWait, hold time.Duration) Life {
	if now.After(l.HeldUntil) {
		l.HeldUntil, l.Blocked = time.Time{}, false
	}
	if l.FirstSeen.IsZero() && now.Sub(l.Cleared) > relapseWindow {
		l.Cleared = time.Time{}
	}
	if c == nil {
		if !l.FirstSeen.IsZero() && now.Sub(l.FirstSeen) >= shortestCounted {
			l.Cleared = now
		}
		l.Since, l.SinceAtLeast, l.FirstSeen = time.Time{}, false, time.Time{}
		return l
	}
	l.Since, l.SinceAtLeast, l.FirstSeen = c.Since, c.SinceAtLeast, cmp.Or(l.FirstSeen, now)
	if !c.Blocks {
		alertWait, hold = 0, 0
	}
	hasLasted := now.Sub(l.FirstSeen) >= cmp.Or(alertWait, usualAlertWait)
	// The hold is for a fault that has come back lately. One that has then stood for long is no longer coming and going.
	isRelapse := now.Sub(l.Cleared) <= relapseWindow
	// A warning must not end or prolong the hold of the same condition's blocking relapse.
	if isRelapse && hasLasted && (c.Blocks || !l.Blocked) {
		l.HeldUntil, l.Blocked = now.Add(cmp.Or(hold, usualHold)), c.Blocks
	}
	return l
}

// addLife keeps nothing for a condition with no recent past, as 10,000 workers each have a tracker.
func (t *Tracker) addLife(name Name, life Life) {
	if life == (Life{}) {
		return
	}
	if t.Lives == nil {
		t.Lives = map[Name]Life{}
	}
	t.Lives[name] = life
	if !life.HeldUntil.IsZero() {
		t.last.Holds = append(t.last.Holds, RelapseHold{name, life.Blocked})
	}
}
