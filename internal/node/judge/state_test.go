package judge

import (
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

func TestADirectoryOverTime(t *testing.T) {
	says := func(report string) *string { return &report }
	const listed = "1/1 local-dirs are bad: /d; "
	late, hung, short := used(97), used(85), used(75)
	late.Slow, hung.Slow, hung.Current, short.Value.Err = true, true, false, syscall.EMFILE
	noThread := dirOutcome{Value: &disk.Observation{Err: syscall.EAGAIN, Skipped: true}, Current: true}
	w := newWorker()
	w.Config.Settings.Dirs[0].Copies = 2
	for _, step := range []struct {
		name   string
		probed dirOutcome
		report *string // the NodeManager's, if it answers
		state  verdict.State
		copies int
	}{
		{"hung from the start", dirOutcome{Slow: true}, nil, verdict.Unjudged, 2},
		{"between the watermarks", used(85), nil, verdict.Good, 2},
		{"a late result counts", late, nil, verdict.Full, 2},
		{"not yet recovered", used(85), nil, verdict.Full, 1},
		{"hung, so as it was", hung, nil, verdict.Full, 1},
		{"out of descriptors", short, nil, verdict.Unjudged, 1},
		{"out of threads", noThread, nil, verdict.Unjudged, 1},
		{"our trouble has lost no history", used(85), nil, verdict.Full, 1},
		{"the NodeManager never saw it fail", used(85), says(""), verdict.Good, 1},
		{"the NodeManager saw it fail", used(85), says(listed), verdict.Full, 1},
		{"recovered", used(75), says(listed), verdict.Good, 1},
	} {
		w.setDir(step.probed)
		w.infoErr = failure(webclient.Forbidden)
		if step.report != nil {
			w.info.Report, w.infoErr = *step.report, nil
		}
		s := w.observe()
		dir, ownTrouble := s.Dirs[0], step.probed.Value != nil && step.probed.Value.Err != nil
		if dir.State != step.state || dir.Copies != step.copies || s.HasUnresponsiveDir() != step.probed.Slow ||
			slices.Contains(s.Decision.Reasons, verdict.ReasonExporter) != ownTrouble {
			t.Errorf("%s: got %+v, %+v", step.name, dir, s.Decision)
		}
	}

	w.observeAfter(0, 95)
	w.start().setDir(used(85))
	w.infoErr = failure(webclient.Forbidden)
	if s := w.observe(); s.Dirs[0].State != verdict.Good || s.Dirs[0].Copies != 2 {
		t.Errorf("after a restart of the NodeManager: got %+v", s.Dirs[0])
	}
}

func TestWhichObservationsChangeTheState(t *testing.T) {
	for name, test := range map[string]struct {
		change   func(*worker)
		accepted bool
	}{
		"a whole one":                 {func(*worker) {}, true},
		"one that met a hung disk":    {func(w *worker) { w.setDir(dirOutcome{Slow: true}) }, true},
		"one that has been overtaken": {func(w *worker) { w.wait(-time.Second) }, false},
		"too short for a disk":        {func(w *worker) { w.setDir(dirOutcome{}) }, false},
		"too short for the daemon":    {func(w *worker) { w.infoErr = &webclient.Error{Cause: webclient.ScrapeTimeout, Err: ErrScrapeTimeout} }, false},
	} {
		w := newWorker()
		w.observe()
		test.change(w)
		if w.state.Accepts(w.observed()) != test.accepted {
			t.Errorf("%s: accepted is not %t", name, test.accepted)
		}
		if s := w.observe(); s.Status.InTrouble() || !test.accepted && s.HasUnresponsiveDir() {
			t.Errorf("%s: a short deadline became an answer: %+v", name, s)
		}
	}
}

func TestAPanicGivesUnknownAndKeepsTheState(t *testing.T) {
	w := newWorker()
	w.observeAfter(0, 95)
	w.Maintenance.Value = new(w.log.Now())
	w.state.table = append(w.state.table, condition.Row[Facts]{Check: func(Facts) condition.Answer { panic("a bug") }})
	next, s := w.state.Next(w.wait(time.Minute).observed())
	if s.Status != condition.Unknown || s.Decision.Verdict != verdict.Unknown || s.Ready() != nil || s.Panic.Message != "a bug" {
		t.Errorf("got %+v", s)
	}
	if s.Host != "w1" || s.Maintenance.IsZero() || len(next.Episodes().Recent) != 1 || next.Episodes().Seconds != 0 {
		t.Errorf("the node's name, its maintenance or the state is lost: %+v", s)
	}
}

// FuzzLogAndFold reads any text as the log, at any time, of a NodeManager that runs or not.
func FuzzLogAndFold(f *testing.F) {
	for _, situations := range []map[string]situation{daemonSituations(), linkSituations(), containerSituations(), refusalSituations()} {
		for _, seed := range situations {
			w := newWorker()
			seed.change(w)
			f.Add(strings.ReplaceAll(w.log.String(), "/a.jar:", ""), int16(-70), uint8(0))
			f.Add(strings.ReplaceAll(w.log.String(), "/a.jar:", ""), int16(1), uint8(255))
		}
	}
	f.Fuzz(func(t *testing.T, text string, minutes int16, choices uint8) {
		w, parser := newWorker(), &yarnlog.Parser{Zone: time.UTC}
		var book ledger.Ledger
		if choices&1 != 0 {
			w.exit()
		}
		if choices&2 != 0 {
			w.info.Healthy, w.info.Report = false, text
		}
		for _, piece := range []string{text[:len(text)/2], text[len(text)/2:]} {
			w.wait(time.Duration(minutes) * time.Minute)
			if choices&4 != 0 {
				parser.Skip()
			}
			_, _ = io.WriteString(parser, piece)
			modified := w.log.Now()
			if choices&8 != 0 {
				modified = yarnlogtest.Noon().Add(time.Hour)
			}
			log, ended := parser.Flush(modified, w.log.Now())
			book = book.Add(ended, w.log.Now())
			w.Log = &Reply[LogReading]{Value: &LogReading{Log: log, Ledger: book, Output: yarnlog.QuoteOutput(piece, w.log.Now())}}
			s := w.observe()
			if !utf8.ValidString(s.Notice().Text) || strings.ContainsAny(s.Notice().Text, "\n\x1b") || s.Conditions.Block() && !s.Status.InTrouble() {
				t.Fatalf("got %s with %q", s.Status, s.Notice().Text)
			}
		}
	})
}
