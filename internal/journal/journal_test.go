package journal

import (
	"bytes"
	"log/slog"
	"strconv"
	"strings"
	"testing"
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
