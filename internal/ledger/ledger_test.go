package ledger

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

func noon() time.Time { return time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC) }

func TestNoContainerIsLostOrCountedTwice(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var book Ledger
		now, want := noon(), map[Cause]int{}
		for range rapid.IntRange(0, 100).Draw(t, "containers") {
			now = now.Add(time.Duration(rapid.IntRange(0, 15).Draw(t, "seconds")) * time.Second)
			cause := rapid.SampledFrom(Causes()).Draw(t, "cause")
			before, countBefore := book, book.Entries.Count()
			book = book.Add([]Entry{{Application: rapid.StringMatching("[ab]").Draw(t, "application"), Cause: cause, Ran: !cause.BeforeCommand(), Accepted: now, Last: now}}, now)
			if want[cause]++; before.Entries.Count() != countBefore {
				t.Fatal("Add has changed the ledger that it was called on")
			}
		}
		end := now.Add(Window + time.Second)
		idle := book.Add(nil, end)
		later := idle.Add([]Entry{{Application: "c", TaskOf: Spark, Cause: Succeeded, Last: end}}, end)
		for cause, count := range want {
			if idle.Entries.Of(cause).Count() != count || later.Totals[cause] != count || len(later.Entries) != 1 {
				t.Fatalf("%s: %d were added to %+v", cause, count, book)
			}
		}
	})
}

func TestABurstTakesLittleRoomAndPushesNothingOut(t *testing.T) {
	ended := []Entry{{Application: "first", Cause: Launch, Last: noon()}}
	for i := range 50_000 {
		ended = append(ended, Entry{Application: "burst", Cause: ExitCode, Output: fmt.Sprint("task ", i), Last: noon().Add(time.Duration(i) * 10 * time.Millisecond)})
	}
	if book := (Ledger{}).Add(ended, noon().Add(10*time.Minute)); len(book.Entries) > 10 || book.Entries.Count() != len(ended) {
		t.Errorf("%d entries have %d containers", len(book.Entries), book.Entries.Count())
	}
}

func TestVeryManyApplicationsAreBounded(t *testing.T) {
	var ended []Entry
	for i := range 2 * maxEntries {
		ended = append(ended, Entry{Application: fmt.Sprint(i), Cause: Succeeded, Last: noon()})
	}
	if book := (Ledger{}).Add(ended, noon()); len(book.Entries) != maxEntries || book.Totals[Succeeded] != len(ended) {
		t.Errorf("got %d entries and %v", len(book.Entries), book.Totals)
	}
}

func TestOutputLeavesOnlyWhatTwoUsersShare(t *testing.T) {
	var book Ledger
	for i, step := range []struct{ user, want string }{
		{"ann", "LookupError"}, {"ann", "LookupError"}, {"ann", "LookupError"}, {"", "LookupError"}, {"bob", "LookupError: no account … here"},
	} {
		output, ended := fmt.Sprintf("LookupError: no account 471%d here", i), noon().Add(time.Duration(i)*time.Second)
		book = book.Add([]Entry{{Application: fmt.Sprint(i), User: step.user, Cause: ExitCode, Output: output, Last: ended}}, ended)
		if got := book.Entries.Alike()[0].QuoteOutput()[0]; got.Text != step.want || got.Whole() != output {
			t.Errorf("after %d containers: got %+v, want %q", i+1, got, step.want)
		}
	}
}
