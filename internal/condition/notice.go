package condition

import (
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	// Each new sentence is a new series in Prometheus. So a condition gets at most noticeBurst sentences in noticeMemory.
	// After that, a new cause gets its sentence only once it has lasted for noticeWait.
	noticeBurst  = 6
	noticeMemory = 10 * time.Minute
	noticeWait   = time.Minute
)

// Notice is what a notification says of a condition: its root cause, and the first step of its cure.
// The text keeps its first figures for as long as the cause is the same.
type Notice struct {
	Condition Name   `json:"condition"`
	Text      string `json:"text"`
	FirstStep string `json:"first_step"`
}

// Notice has the condition's present figures.
func (c Condition) Notice() Notice { return Notice{c.Name, c.Sentence(), c.FirstStep()} }

var digits = regexp.MustCompile(`\d+`)

// Key is the same for each repeat of an error, although each names another container.
func (q Quote) Key() string { return digits.ReplaceAllString(q.Text, "") }

// Key is the same for as long as the condition has the same cause, whatever its figures do.
// It changes with the first step too, so that no notice keeps a cure which no longer applies.
func (c Condition) Key() string {
	parts := []string{string(c.Name), c.Cause, c.Culprit, strconv.Itoa(c.PID), c.FirstStep()}
	if len(c.Quotes) > 0 {
		parts = append(parts, c.Quotes[0].Key())
	}
	return Key(parts...)
}

// NoticeHistory has the notices of the last minutes, so that a cause which comes back gets its old series.
type NoticeHistory []PastNotice

// PastNotice is the notice for one cause of a condition.
type PastNotice struct {
	Notice
	Key string `json:"key"`
	// Began is when the cause last began to hold. It is zero while it does not.
	Began    time.Time `json:"began,omitzero"`
	LastSeen time.Time `json:"last_seen"`
	// Shown is false while the cause waits for its turn.
	Shown bool `json:"shown"`
}

// next returns the history after this observation, and the notices to show, in the conditions' order.
func (h NoticeHistory) next(conditions List, now time.Time) (next NoticeHistory, notices []Notice) {
	keys := make([]string, len(conditions))
	for i, c := range conditions {
		keys[i] = c.Key()
	}
	for _, past := range h {
		wasHolding := !past.Began.IsZero()
		if !slices.Contains(keys, past.Key) {
			past.Began = time.Time{}
		}
		if !past.Began.IsZero() || past.Shown && (wasHolding || now.Sub(past.LastSeen) <= noticeMemory) {
			next = append(next, past)
		}
	}
	for i, c := range conditions {
		position := slices.IndexFunc(next, func(past PastNotice) bool { return past.Key == keys[i] })
		if position < 0 {
			position, next = len(next), append(next, PastNotice{Key: keys[i]})
		}
		past := &next[position]
		past.LastSeen = now
		if past.Began.IsZero() {
			past.Began = now
		}
		if !past.Shown && (next.shownOf(c.Name) < noticeBurst || now.Sub(past.Began) >= noticeWait) {
			past.Notice, past.Shown = c.Notice(), true
		}
		if past.Shown { // no sentence is better than that of a cause which is over
			notices = append(notices, past.Notice)
		}
	}
	return next, notices
}

func (h NoticeHistory) shownOf(name Name) (count int) {
	for _, past := range h {
		if past.Shown && past.Condition == name {
			count++
		}
	}
	return count
}
