package journal

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
)

func TestJournalLogsEachChangeOnce(t *testing.T) {
	var log bytes.Buffer
	journal := New(slog.New(slog.NewTextHandler(&log, nil)))
	journal.Fine("disk", "good")
	journal.Trouble("disk", "full", "91%")
	journal.Trouble("disk", "full", "92%")
	journal.Fine("disk", "good")
	journal.Fine("disk", "good")
	recent := journal.Recent()
	if len(recent) != 2 || recent[0].State != "good" || recent[1].Cause != "91%" || strings.Count(log.String(), "\n") != 2 {
		t.Errorf("changes %+v, log:\n%s", recent, &log)
	}
	for i := range 100 {
		journal.Trouble("disk", strconv.Itoa(i), strings.Repeat("x", 1000))
	}
	if got := journal.Recent(); len(got) != recentChanges || got[0].State != "99" || len(got[0].Cause) != 500 || recent[0].State != "good" {
		t.Errorf("kept %d changes, newest %+v; the earlier list now starts with %+v", len(got), got[0], recent[0])
	}
}

func TestATroubleThatWasFoundIsNotAChangeOfThatMoment(t *testing.T) {
	journal, began := New(slog.New(slog.DiscardHandler)), time.Now().Add(-time.Hour)
	journal.Trouble("old disk", "full", "")
	journal.CaughtUp()
	journal.Trouble("new disk", "full", "")
	old := condition.Condition{Name: "old", Since: began, SinceAtLeast: true}
	journal.Conditions("", nil, condition.List{old})
	old.Blocks = true
	journal.Conditions("", nil, condition.List{old})
	var got []string
	for _, change := range journal.Recent() {
		got = append(got, fmt.Sprint(change.Subject, " ", change.State, " ", change.TimeAtLeast, " ", change.Time.Equal(began)))
	}
	want := []string{"old blocks work false false", "new disk full false false", "old disk full true false", "old warning true true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
