// Package journal logs each change of a subject's state once, and remembers the latest changes for the status page.
package journal

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
)

const recentChanges = 30

// Change is a subject's move to a new state.
type Change struct {
	Time time.Time `json:"time"`
	// TimeAtLeast is set for a trouble that may have begun before Time, because the exporter did not see it begin.
	TimeAtLeast bool   `json:"time_at_least,omitempty"`
	Subject     string `json:"subject"`
	State       string `json:"state"`
	Cause       string `json:"cause,omitempty"`
}

// Journal logs each change once and remembers the latest ones. It belongs to one goroutine.
type Journal struct {
	logger      *slog.Logger
	states      map[string]string
	recent      []Change
	hasCaughtUp bool
}

// New returns a journal in which every subject starts out fine.
func New(logger *slog.Logger) *Journal {
	return &Journal{logger: logger, states: map[string]string{}}
}

// CaughtUp says that every subject has been looked at once. A trouble that is found before may be older than the exporter.
func (j *Journal) CaughtUp() { j.hasCaughtUp = true }

// Trouble records that a subject is in a bad state, and reports whether that is a change. It logs only changes.
func (j *Journal) Trouble(subject, state, cause string) bool {
	return j.TroubleOf(nil, subject, state, cause)
}

// TroubleOf is Trouble for a state that raises a condition, which may be nil. One whose start was not seen has the condition's start.
func (j *Journal) TroubleOf(raised *condition.Condition, subject, state, cause string) bool {
	before, wasTroubled := j.states[subject]
	if before == state {
		return false
	}
	j.states[subject] = state
	change := Change{Time: time.Now(), TimeAtLeast: !j.hasCaughtUp, Subject: subject, State: state, Cause: fmt.Sprintf("%.500s", cause)} // a report can be long
	if raised != nil && raised.SinceAtLeast && !wasTroubled {
		change.Time, change.TimeAtLeast = raised.Since, true
	}
	j.record(slog.LevelWarn, change)
	return true
}

// Fine records that a subject is in its good state. It logs only if the subject was in a bad state.
func (j *Journal) Fine(subject, state string) {
	if _, troubled := j.states[subject]; troubled {
		delete(j.states, subject)
		j.record(slog.LevelInfo, Change{Time: time.Now(), Subject: subject, State: state})
	}
}

// Recent returns the latest changes, newest first.
func (j *Journal) Recent() []Change {
	return j.recent
}

func (j *Journal) record(level slog.Level, change Change) {
	// A new slice each time, because snapshots keep the old one.
	j.recent = slices.Concat([]Change{change}, j.recent[:min(len(j.recent), recentChanges-1)])
	slices.SortStableFunc(j.recent, func(a, b Change) int { return b.Time.Compare(a.Time) })
	attrs := []slog.Attr{slog.String("subject", change.Subject), slog.String("state", change.State)}
	if change.Cause != "" {
		attrs = append(attrs, slog.String("cause", change.Cause))
	}
	j.logger.LogAttrs(context.Background(), level, "State changed", attrs...)
}
