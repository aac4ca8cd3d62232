package script

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

func TestMain(m *testing.M) {
	SuperviseIfAsked()
	goleak.VerifyTestMain(m)
}

// command has a script with this text, and a working directory of its own.
func command(t *testing.T, text string) Command {
	dir := t.TempDir()
	return Command{
		Path: testenv.WriteFile(t, filepath.Join(dir, "script"), text, 0o755), Dir: dir,
		Env: []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}, Interval: time.Hour, Timeout: time.Minute,
	}
}

type unguarded struct{}

func (unguarded) Do(ctx context.Context, _ time.Duration, run func(context.Context)) *Hold {
	run(ctx)
	return nil
}

func runOnce(t *testing.T, c Command) (result Result) {
	c.run(t.Context(), func(r Result) { result = r })
	return result
}

func TestOutcomes(t *testing.T) {
	const sh = "#!/bin/sh\n"
	for _, test := range []struct {
		text    string
		outcome Outcome
		report  string
	}{
		{sh + "echo fine", OK, ""},
		{"", OK, ""},
		{sh + `printf ' ERROR\nerror\na\rERROR\n'; echo ERROR >&2`, OK, ""},
		{sh + `printf 'a\nERRORS\r\nb'`, ErrorLine, "a\nERRORS\r\nb"},
		{"printf ERROR", ErrorLine, "ERROR"},
		{sh + "(sleep 0.2; echo ERROR late) &", ErrorLine, "ERROR late\n"},
		{sh + "echo ERROR; exit 1", ErrorIgnored, ""},
		{sh + "exit 3", ExitNonZero, ""},
		{"#!/usr/bin/env no-such-interpreter\n", ExitNonZero, ""},
		{sh + "kill 0", Killed, ""},
		{sh + "kill -9 $PPID", ExporterError, ""},
		{sh + "kill $PPID; sleep 300", ExporterError, ""},
		{"#!/bin/sh\r\n", StartFailed, `java.io.IOException: Cannot run program "PATH": error=2, No such file or directory`},
	} {
		c := command(t, test.text)
		if got := runOnce(t, c); got.Outcome != test.outcome || got.Report != strings.ReplaceAll(test.report, "PATH", c.Path) {
			t.Errorf("%q: got %s %q, want %s %q", test.text, got.Outcome, got.Report, test.outcome, test.report)
		}
	}
}

func TestAScriptGetsItsArgumentsEnvironmentAndDirectory(t *testing.T) {
	c := command(t, "#!/bin/sh\n"+`printf '%s|' "$@" "$SITE" "$YARN_HEALTH_EXPORTER" *; exit 7`)
	c.Args, c.Env = []string{"-a b", "$(x)"}, append(c.Env, "SITE=east")
	if got := runOnce(t, c); got.Stdout != "-a b|$(x)|east|1|script|" || *got.ExitCode != 7 {
		t.Errorf("got %+v", got)
	}
}

func TestNothingOfARunIsLeft(t *testing.T) {
	const leave = "#!/bin/sh\ntrap '' TERM\nsetsid sleep 300 >/dev/null & echo $! >>pids\ntimeout 300 sleep 300 >/dev/null & echo $! >>pids\necho $$ >>pids\n"
	for ending, want := range map[string]Outcome{"cat": TimedOut, "exit": OK, "sleep 300 & echo $! >>pids": OK} {
		c := command(t, leave+ending)
		c.Timeout = 2 * time.Second
		if got := runOnce(t, c); got.Outcome != want {
			t.Errorf("%s: got %+v, want %s", ending, got, want)
		}
		pids, _ := os.ReadFile(filepath.Join(c.Dir, "pids"))
		left := slices.DeleteFunc(strings.Fields(string(pids)), func(text string) bool {
			pid, _ := strconv.Atoi(text)
			return syscall.Kill(pid, 0) != nil
		})
		if len(pids) == 0 || len(left) > 0 {
			t.Errorf("%s: of %q, %v are left", ending, pids, left)
		}
	}
}

func TestAnErrorLineAfterMegabytesCounts(t *testing.T) {
	got := runOnce(t, command(t, "#!/bin/sh\nhead -c 20000000 /dev/zero; echo; echo ERROR at last; head -c 1000000 /dev/zero"))
	if got.Outcome != ErrorLine || !strings.HasSuffix(got.Report, "ERROR at last") || len(got.Report) > 2*keptOutput {
		t.Errorf("got %s with a report of %d bytes", got.Outcome, len(got.Report))
	}
}

func TestCaptureDoesNotDependOnChunking(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "ERR", "OR", "ERROR", "x\nE", "RROR y\nz", "\r", " "})).Draw(t, "chunks")
		var c capture
		for _, chunk := range chunks {
			_, _ = c.Write([]byte(chunk))
		}
		whole, want := strings.Join(chunks, ""), ""
		if _, after, found := strings.Cut("\n"+whole, "\nERROR"); found {
			want, _, _ = strings.Cut("ERROR"+after, "\n")
		}
		if output, errorLine := c.result(); output != whole || errorLine != want {
			t.Fatalf("got %q, %q; want the line %q", output, errorLine, want)
		}
	})
}

func TestTheNextGoodRunRecovers(t *testing.T) {
	c := command(t, "#!/bin/sh\n[ -e mended ] || echo ERROR")
	c.Interval = 10 * time.Millisecond
	runner := Start(t.Context(), c, unguarded{}, nil)
	defer runner.Stop()
	<-runner.Ran
	if got := runner.History(); got.Last.Outcome != ErrorLine || got.AlwaysCrashes() {
		t.Fatalf("got %+v", got)
	}
	testenv.WriteFile(t, filepath.Join(c.Dir, "mended"), "", 0o644)
	testenv.Eventually(t, "it has long recovered", func() bool { return runner.History().Runs[OK] > recentRuns })
	if got := runner.History(); got.Runs[ErrorLine] == 0 || len(got.Recent) != recentRuns || slices.Contains(got.Recent, ErrorLine) {
		t.Errorf("got %+v", got)
	}
}

func TestARunThatIsEndedMayCleanUp(t *testing.T) {
	c := command(t, "#!/bin/sh\ntrap 'rmdir lock; exit' TERM\nmkdir lock\nsleep 300")
	hasLock := func() bool {
		_, err := os.Stat(filepath.Join(c.Dir, "lock"))
		return err == nil
	}
	runner := Start(t.Context(), c, unguarded{}, nil)
	testenv.Eventually(t, "it has taken its lock", hasLock)
	runner.Stop()
	<-runner.stopped
	if got := runner.History().Last; hasLock() || got.Outcome != "" {
		t.Errorf("the lock is left (%t), or the run has a result: %+v", hasLock(), got)
	}
}
