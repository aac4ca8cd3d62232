package yarnlog_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"

	"github.com/google/go-cmp/cmp"
)

// The phrases here are checked against real NodeManagers in e2e/readiness.

func noon() time.Time { return yarnlogtest.Noon() }

func summary(l *yarnlogtest.Log) yarnlog.Run {
	return parsed(l.String(), l.Now()).Summarize(time.Time{}, false, []string{"8031"}, l.Now())
}

func parsed(text string, modified time.Time) yarnlog.Log {
	log, _ := yarnlogtest.Parse(text, modified)
	return log
}

func first(quotes []condition.Quote) string {
	if len(quotes) == 0 {
		return ""
	}
	return quotes[0].Text
}

func TestLayouts(t *testing.T) {
	const class = "org.apache.hadoop.yarn.server.nodemanager.NodeManager"
	for _, header := range []string{
		"2026-01-02 12:00:00,000 FATAL " + class + ": ",
		"26/01/02 12:00:00 ERROR nodemanager.NodeManager: ",
		"2026-01-02 12:00:00,000 ERROR nodemanager.NodeManager (NodeManager.java:initAndStartNodeManager(936)) - ",
		"2026-01-02 12:00:00,000 ERROR " + class + " (main): ",
		"2026-01-02 12:00:00,000 ERROR [main] nodemanager.NodeManager: ",
		"2026-01-02T12:00:00.000Z [main] ERROR NodeManager - ",
		"2026-01-02 12:00:00,000 - ERROR [main:NodeManager@936] - ",
		"2026-01-02 12:00:00 ERROR NodeManager:936 - ",
		"2026-01-02,12:00:00,000 ERROR " + class + ": ",
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			text := header + "Error starting NodeManager\njava.io.IOException: outer" + yarnlogtest.Frames + "\nCaused by: java.net.BindException: in use" + yarnlogtest.Frames + "\n"
			want := []condition.Quote{{Time: noon(), Text: "BindException: in use"}, {Time: noon(), Text: "Error starting NodeManager IOException: outer"}}
			if diff := cmp.Diff(want, parsed(strings.ReplaceAll(text, "\n", newline), noon()).Summarize(time.Time{}, false, nil, noon()).End); diff != "" {
				t.Errorf("%q: %s", header, diff)
			}
		}
	}
}

func TestWhyItEnded(t *testing.T) {
	failed := func(cause string) *yarnlogtest.Log {
		return new(yarnlogtest.Log).Start().Add("ERROR", "NodeManager", "Error starting NodeManager\n%s"+yarnlogtest.Frames, cause).Stop()
	}
	oldError := func() *yarnlogtest.Log {
		l := failed("Old: error").Start().Add("ERROR", "Other", "harmless")
		l.Wait(time.Hour)
		return l
	}
	const retry = "Retrying connect to server: h/10.0.0.1:%d. Already tried 9 time(s)"
	for want, log := range map[string]*yarnlogtest.Log{
		"Unheard: of, with password=***": failed("Outer: x" + yarnlogtest.Frames + "\n\tSuppressed: no" + yarnlogtest.Frames + "\nCaused by: Unheard: of,\nwith password=hunter2"),
		"RECEIVED SIGNAL 15: SIGTERM":    oldError().Add("ERROR", "NodeManager", "RECEIVED SIGNAL 15: SIGTERM").Add("FATAL", "Other", "interrupted").Stop(),
		"OutOfMemoryError: heap":         oldError().Add("ERROR", "Handler", "threw an Error\njava.lang.OutOfMemoryError: heap"+yarnlogtest.Frames).Stop(),
		"Message from ResourceManager: Disallowed": oldError().Add("WARN", "NodeStatusUpdaterImpl", "Message from ResourceManager: Resync").
			Add("INFO", "NodeStatusUpdaterImpl", "Registered with ResourceManager as w").Add("WARN", "NodeStatusUpdaterImpl", "Message from ResourceManager: Disallowed").Stop(),
		fmt.Sprintf(retry, 8031): oldError().Add("INFO", "ipc.Client", retry, 8031).Add("INFO", "ipc.Client", retry, 8020).Stop(),
		"":                       oldError().Add("ERROR", "DeletionService", "Exception during execution of task").Stop(),
	} {
		if got := first(summary(log).End); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	log := failed("Old: error")
	if run := parsed(log.String(), log.Now()).Summarize(log.Now().Add(time.Minute), false, nil, log.Now().Add(time.Hour)); run.End != nil || run.Logged || first(run.PreviousEnd) != "Old: error" {
		t.Errorf("a later process that logged nothing gave %+v", run)
	}
}

func TestASecondNodeManagerIsNotTheRunningOne(t *testing.T) {
	log := new(yarnlogtest.Log).Start().Add("INFO", "NodeStatusUpdaterImpl", "Registered with ResourceManager as w")
	log.Start().Stop().Start().Stop().Start().Stop()
	if run := parsed(log.String(), log.Now()).Summarize(noon(), true, nil, log.Now()); len(run.Starts) != 1 || !run.UnregisteredSince.IsZero() {
		t.Errorf("got %+v", run)
	}
}

func TestAStormPushesNothingOut(t *testing.T) {
	log := new(yarnlogtest.Log).Start()
	for range 10_000 {
		log.Add("ERROR", "Server", "Too many open files")
	}
	if run := summary(log); len(run.Starts) != 1 || run.Exhaustion.Count == 0 {
		t.Errorf("got %+v", run)
	}
}

func TestTimesThatAreAheadAreMovedBack(t *testing.T) {
	for modified, want := range map[time.Duration]time.Duration{-8 * time.Hour: -8*time.Hour - 20*time.Millisecond, 8 * time.Hour: 10 * time.Millisecond} {
		parser := &yarnlog.Parser{Zone: time.UTC}
		_, _ = io.WriteString(parser, new(yarnlogtest.Log).Start().Stop().String())
		parser.Flush(noon().Add(modified), noon().Add(modified))
		log, _ := parser.Flush(noon().Add(modified), noon().Add(modified))
		if got := log.Summarize(time.Time{}, false, nil, noon().Add(modified)).Starts; len(got) != 1 || !got[0].Equal(noon().Add(want)) {
			t.Errorf("written at noon%+v: got %v", modified, got)
		}
	}
}

func TestRecordsFromBeforeTheClockWasSteppedBackAreNotRecentForLong(t *testing.T) {
	log := new(yarnlogtest.Log).Start().Add("INFO", "ipc.Client", "Retrying connect to server: h:8031. Already").Wait(-time.Hour).Add("INFO", "X", "x")
	if run := parsed(log.String(), log.Now()).Summarize(time.Time{}, true, []string{"8031"}, log.Now()); len(run.Starts) != 1 || !run.TrackerFailures.Last.Equal(log.Now()) {
		t.Errorf("got %+v", run)
	}
}

func TestQuoteOutput(t *testing.T) {
	const routine = "ulimit -a for user yarn\nopen files                          (-n) 1024\nreal-time non-blocking time  (microseconds, -R) unlimited\n" +
		"Jan 2, 2026 8:42:53 AM com.sun.jersey.Factory register\nINFO: Registering\nSLF4J: Found binding\nlog4j:WARN No appenders\n"
	for text, want := range map[string]string{
		routine: "",
		"Unrecognized VM option 'X'\nError: Could not create the Java Virtual Machine.\n" + routine:             "Unrecognized VM option 'X' Error: Could not create the Java Virtual Machine.",
		routine + "#\n# There is insufficient memory\n":                                                         "There is insufficient memory",
		"Exception in thread \"main\" Outer" + yarnlogtest.Frames + "\nCaused by: Root: x" + yarnlogtest.Frames: `Root: x; Exception in thread "main" Outer`,
	} {
		if got := first(yarnlog.QuoteOutput(text, noon())); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALogInAnotherZoneIsPutOnOurClock(t *testing.T) {
	for _, test := range []struct {
		isDaemonsFile        bool
		fileIsLater, wantAge time.Duration
	}{
		{true, 5 * time.Hour, 0},
		{true, 3*time.Hour + 30*time.Minute, 0},
		{true, 26 * time.Hour, 0},
		{true, 40 * time.Minute, 40 * time.Minute}, // the JVM has printed into the same file since
		{true, 48 * time.Hour, 48 * time.Hour},
		{false, 5 * time.Hour, 5 * time.Hour}, // a copy of an old log
	} {
		log := new(yarnlogtest.Log).Accept("ann", 1).Run().Exit(1, "").Fail()
		parser, modified := &yarnlog.Parser{Zone: time.UTC, IsDaemonsFile: test.isDaemonsFile}, log.Now().Add(test.fileIsLater)
		_, _ = io.WriteString(parser, log.String())
		if _, ended := parser.Flush(modified, modified); len(ended) != 1 || modified.Sub(ended[0].Last) != test.wantAge || ended[0].Last.Sub(ended[0].Quotes[0].Time).Abs() > time.Second {
			t.Errorf("%+v: got %+v", test, ended)
		}
	}
}

// BenchmarkParser shows what the limit on a log's growth can cost.
func BenchmarkParser(b *testing.B) {
	log := new(yarnlogtest.Log)
	for i := range 1000 {
		log.Accept("ann", i).Run().Succeed()
		for range 20 {
			log.Add("DEBUG", "ipc.Server", "IPC Server handler 3 on default port 8041: responding to Call#%d Retry#0 from 10.0.0.7:41234", i)
		}
	}
	text := log.String()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		yarnlogtest.Parse(text, log.Now())
	}
}
