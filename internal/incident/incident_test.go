package incident

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/ledger"
)

func minute(n int) time.Time { return time.Date(2026, 3, 1, 0, n, 0, 0, time.UTC) }

// night has a letter for each minute in each line.
type night struct {
	// work: a container fails (f), succeeds (s) or does both (b), outgrows its memory (m), or a task fails (t).
	work string
	// found: a black hole (B), with a quote (Q) or a part of it (q), a warning (w), or a NodeManager that is down (D).
	found string
	// planned: in maintenance (M), or it cannot be told (?).
	planned string
	// restarts has an r where the exporter starts again.
	restarts string
}

func letter(line string, n int) byte { return (line + strings.Repeat(" ", n+1))[n] }

func (n night) endsIn(at int) (ends []ledger.Entry) {
	add := func(entry ledger.Entry, second time.Duration) {
		entry.Application, entry.Accepted, entry.Last = fmt.Sprint("app", at), minute(at).Add(second*time.Second), minute(at).Add((second+2)*time.Second)
		ends = append(ends, entry)
	}
	kind := letter(n.work, at)
	if kind == 'f' || kind == 'b' {
		add(ledger.Entry{Cause: ledger.ExitCode}, 8)
	}
	switch kind {
	case 's', 'b':
		add(ledger.Entry{Cause: ledger.Succeeded}, 20)
	case 'm':
		add(ledger.Entry{Cause: ledger.PhysicalMemory, Origin: ledger.OwnLimit}, 8)
	case 't':
		add(ledger.Entry{Cause: ledger.TaskError, TaskOf: ledger.Spark}, 8)
	}
	return ends
}

func check(found byte) condition.Answer {
	switch found {
	case 'B':
		return condition.Holds(condition.Condition{Blocks: true, Episode: failsWork, Summary: "fails"})
	case 'Q':
		return condition.Holds(condition.Condition{Blocks: true, Episode: failsWork, Summary: "fails", Quotes: []condition.Quote{{Text: "no lib"}}})
	case 'q':
		return condition.Holds(condition.Condition{Blocks: true, Episode: failsWork, Summary: "fails", Quotes: []condition.Quote{{Text: "no"}}})
	case 'w':
		return condition.Holds(condition.Condition{Episode: failsWork, Summary: "may fail"})
	case 'D':
		return condition.Holds(condition.Condition{Blocks: true, Episode: "nodemanager", Summary: "down"})
	}
	return condition.Clear()
}

func table() (rows condition.Table[byte]) {
	for _, letters := range []string{"BQqw", "D"} {
		rows = append(rows, condition.Row[byte]{Name: condition.Name(letters), Check: func(found byte) condition.Answer {
			if strings.IndexByte(letters, found) < 0 {
				return condition.Clear()
			}
			return check(found)
		}})
	}
	return rows
}

func waitForRestart(c condition.Condition) time.Duration {
	if c.Episode == failsWork {
		return 0
	}
	return 4 * time.Minute
}

// play observes at the half of each minute, and returns all that was ever reported.
func (n night) play() (reports []Incident, last List) {
	var book ledger.Ledger
	var tracker condition.Tracker
	for at := range max(len(n.work), len(n.found)) + 10 {
		now := minute(at).Add(30 * time.Second)
		if letter(n.restarts, at) == 'r' {
			tracker, last = condition.Tracker{}, List{}
		}
		book = book.Add(n.endsIn(at), now)
		seen := Observation{Time: now, Wait: waitForRestart, Failures: FailuresIn(book.Entries, now)}
		tracker, seen.Result = table().Track(tracker, letter(n.found, at), condition.Observation{Time: now})
		if plan := letter(n.planned, at); plan != '?' {
			seen.IsPlanned = new(plan == 'M')
		}
		last = last.Next(seen)
		reports = append(reports, last.All()...)
	}
	return reports, last
}

// tell merges the reports as the manual's queries do.
func tell(reports []Incident) string {
	var rows []string
	for _, cause := range []condition.EpisodeCause{failsWork, "nodemanager"} {
		var longest *Incident
		from, until, costs := minute(1000), time.Time{}, map[int64]Cost{}
		for _, report := range reports {
			if report.Cause != cause {
				continue
			}
			if longest == nil || report.End.Sub(report.Start) > longest.End.Sub(longest.Start) {
				longest = &report
			}
			from, until = time.Unix(min(from.Unix(), report.Start.Unix()), 0), report.End
			for _, c := range report.Costs {
				most := costs[c.Period.Unix()]
				costs[c.Period.Unix()] = Cost{FailedContainers: max(most.FailedContainers, c.FailedContainers), FailedTasks: max(most.FailedTasks, c.FailedTasks)}
			}
		}
		containers, tasks := 0, 0
		for _, c := range costs {
			containers, tasks = containers+c.FailedContainers, tasks+c.FailedTasks
		}
		if longest != nil {
			rows = append(rows, fmt.Sprintf("%s %d-%d costs %d+%d", longest.Why, from.UTC().Minute(), until.Minute(), containers, tasks))
		}
	}
	return strings.Join(rows, "; ")
}

func TestWhatANightIsToldAs(t *testing.T) {
	for name, test := range map[string]struct {
		night
		want string
	}{
		"failures before it was found": {night{
			work:  "ssfftffffss",
			found: "      BBBB"}, "fails 2-10 costs 6+1"},
		"a job's failures before and after": {night{
			work:  "bbbsfffsbbbb",
			found: "     BBB"}, "fails 4-8 costs 4+0"}, // the one in the minute in which it cleared counts
		"a job's own limit": {night{
			work:  "sfmfs",
			found: " BBB"}, "fails 1-4 costs 2+0"},
		"the quote comes late, and goes": {night{
			work:  "sfffff",
			found: " BqQqB"}, "fails: no lib 1-6 costs 5+0"},
		"the exporter restarts": {night{
			work:     "sffffffffffs",
			found:    "  BBBBBBBBB",
			restarts: "       r"}, "fails 1-11 costs 10+0"},
		"it outlasts the ledger, and a restart": {night{
			work:     "s" + strings.Repeat("f", 50),
			found:    " " + strings.Repeat("B", 50),
			restarts: strings.Repeat(" ", 42) + "r"}, "fails 1-51 costs 50+0"},
		"it is stopped": {night{
			work:  "sfff",
			found: "  BBDDDDDD"}, "fails 1-4 costs 3+0; down 4-10 costs 0+0"},
		"it is marked, and then stopped": {night{
			work:    "sffff",
			found:   "  BBBDDDDDD",
			planned: "   MMMMMMMM"}, "fails 1-3 costs 4+0"},
		"a broken job": {night{
			work:  "ffffffff",
			found: "  wwwwww"}, ""},
		"two restarts": {night{
			work:  "bbbbbbbbbb",
			found: " DDD DDD"}, ""},
		"a restart of both": {night{
			found:    " DDD",
			restarts: "  r"}, ""},
		"the marker goes just before the start": {night{
			found:   " DDDDDDDDD",
			planned: "MMMMMMMM"}, ""},
		"it is switched off in maintenance": {night{
			found:   "  DDDDDDDD",
			planned: "MM????????"}, ""},
		"it leaves maintenance broken": {night{
			found:   " DDDDDDDDD",
			planned: "MMM"}, "down 2-10 costs 0+0"},
	} {
		reports, last := test.play()
		if got := tell(reports); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if len(last.incidents) > 0 {
			t.Errorf("%s: %+v is still kept", name, last.incidents)
		}
		for _, report := range reports {
			if len(report.Costs) > 8 {
				t.Fatalf("%s: %d periods are kept", name, len(report.Costs))
			}
		}
	}
}

func TestAWorkerSendsOnlyWhatTheClusterAccepts(t *testing.T) {
	var book ledger.Ledger
	n := night{work: strings.Repeat("f", 50)}
	for at := range 50 {
		now := minute(at).Add(9 * time.Second) // just before the latest failure, as after the clock was stepped back
		book = book.Add(n.endsIn(at), now)
		minutes := FailuresIn(book.Entries, now)
		for _, failures := range minutes {
			if failures.IsAbsurd() || len(minutes) > MaxMinutes {
				t.Fatalf("%+v of %d is refused", failures, len(minutes))
			}
		}
	}
	for _, absurd := range []Failures{{Containers: -1}, {Tasks: 1 << 30}, {FirstAge: 1 << 30}, {LastAge: 5}} {
		if !absurd.IsAbsurd() {
			t.Errorf("%+v is accepted", absurd)
		}
	}
}
