//go:build e2e

package nodemanager

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// lockingScript is sound as long as it never runs twice at once. It notes each run, and takes as long as its file "seconds" says.
type lockingScript struct {
	t   *testing.T
	dir string
}

func newLockingScript(t *testing.T, seconds string) lockingScript {
	s := lockingScript{t, lab.Dir(t)}
	s.takes(seconds)
	lab.WriteFile(t, s.dir, "health", `#!/bin/sh
cd "$(dirname "$0")"
who=yarn
[ -z "$YARN_HEALTH_EXPORTER" ] || who=exporter
exec 9>lock
if ! flock -n 9 || ! mkdir scratch; then
	echo "overlap by $who" >>runs
	echo "ERROR it is running already"
	exit
fi
trap 'rmdir scratch' EXIT
trap exit TERM
echo "$who begins" >>runs
sleep "$(cat seconds)"
[ ! -e broken ] || echo "ERROR broken"
echo "$who ends" >>runs
`, 0o755)
	return s
}

func (s lockingScript) takes(seconds string) { lab.WriteFile(s.t, s.dir, "seconds", seconds, 0o644) }

func (s lockingScript) site(interval time.Duration) lab.Site {
	return lab.Site{healthChecker + "script.path": s.dir + "/health", healthChecker + "interval-ms": fmt.Sprint(interval.Milliseconds())}
}

// count ends the test if any run has met another.
func (s lockingScript) count(event string) int {
	s.t.Helper()
	runs, _ := os.ReadFile(filepath.Join(s.dir, "runs")) // the first run makes it
	if strings.Contains(string(runs), "overlap") {
		s.t.Fatalf("two runs have met:\n%s", runs)
	}
	return strings.Count(string(runs), event)
}

// await waits for so many more of the event, and calls meanwhile again and again.
func (s lockingScript) await(more int, event string, meanwhile ...func()) {
	s.t.Helper()
	want := s.count(event) + more
	lab.Eventually(s.t, event, func() error {
		for _, call := range meanwhile {
			call()
		}
		if got := s.count(event); got < want {
			return fmt.Errorf("%d of %d", got, want)
		}
		return nil
	})
}

func onEachRelease(t *testing.T, body func(*testing.T, lab.Hadoop)) {
	t.Parallel()
	for _, release := range lab.Releases() {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			lab.Run(t, lab.Needs{Hadoop: release}, func(h lab.Hadoop) {
				h.ResourceManager(t, lab.JVM{ConfDir: lab.ConfDir(t, nil)}).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
				body(t, h)
			})
		})
	}
}

func TestOurRunsOfAScriptNeverOverlapYARNs(t *testing.T) {
	onEachRelease(t, func(t *testing.T, h lab.Hadoop) {
		script := newLockingScript(t, "60")
		conf := workerConf(t, script.site(12*time.Second))
		textfile := lab.Dir(t) + "/yarn.prom"
		checkInEachMode := func() {
			lab.RunExporter(t, "check")
			lab.RunExporter(t, "check", "--output=prometheus", "--output.file="+textfile)
		}

		t.Log("at a boot, the exporter's run is under way when the NodeManager starts")
		e := lab.StartExporter(t, "--hadoop.conf-dir="+conf)
		script.await(1-script.count("exporter begins"), "exporter begins")
		time.Sleep(time.Second)
		script.takes("2")
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf})

		t.Log("the exporter goes on running it, between YARN's runs")
		expect(t, e.Await(t, 1, "yarn_script_result", "result", "ok").Absent("yarn_script_relayed"))
		script.await(2, "yarn ends", checkInEachMode)

		t.Log("the NodeManager restarts during the exporter's run")
		script.await(1, "yarn ends")
		script.takes("60")
		script.await(1, "exporter begins", func() { lab.Start(t, "check", lab.ExporterCommand(t, "check")) })
		nodeManager.Kill(t)
		script.takes("2")
		startNodeManager(t, h, lab.JVM{ConfDir: conf})
		script.await(1, "exporter ends")
		e.AwaitMetrics(t, "two healthy verdicts", func(m lab.Metrics) error {
			return errors.Join(m.Is(1, "yarn_node_healthy"), m.Is(1, "yarn_nodemanager_reported_healthy"), m.Is(0, "yarn_script_runs_total", "result", "error_line"))
		})
	})
}

func TestAScriptThatLeavesNoRoomIsRelayed(t *testing.T) {
	lab.Long(t)
	onEachRelease(t, func(t *testing.T, h lab.Hadoop) {
		script, ignored := newLockingScript(t, "4"), newLockingScript(t, "0")
		conf := workerConf(t, script.site(6*time.Second).With(lab.Site{
			healthChecker + "scripts": "script,second", healthChecker + "second.path": ignored.dir + "/health", healthChecker + "run-before-startup": "true",
		}))
		startNodeManager(t, h, lab.JVM{ConfDir: conf})
		e := lab.StartExporter(t)
		e.Await(t, 1, "yarn_script_relayed", "script", "script")
		e.Await(t, 1, "yarn_node_healthy")
		if !strings.HasPrefix(h.Release, "2.") { // that has only one script
			ignored.await(2, "exporter ends")
		}

		lab.WriteFile(t, script.dir, "broken", "", 0o644)
		e.Await(t, 0, "yarn_node_healthy")
		e.Stop(t)
		if got := lab.RunExporter(t, "check"); got.Code != 2 || !strings.Contains(got.Stdout, "is from the NodeManager's report") || strings.Contains(got.Stdout, "mended") {
			t.Errorf("check: %+v", got)
		}
		if got := lab.RunExporter(t, "check", "--no-collector.nodemanager"); got.Code != 3 || !strings.Contains(got.Stdout, "drop --no-collector.nodemanager") {
			t.Errorf("check without the report: %+v", got)
		}
		if runs := script.count("exporter begins"); runs > 0 {
			t.Errorf("the exporter has begun %d runs", runs)
		}
	})
}

// In each of these the schedule in the files is not the NodeManager's, or not known to be.
func TestAScriptIsNotRunWhereYARNsScheduleIsInDoubt(t *testing.T) {
	lab.Long(t)
	onEachRelease(t, func(t *testing.T, h lab.Hadoop) {
		script := newLockingScript(t, "0")
		conf := workerConf(t, script.site(time.Minute))
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf})
		script.await(1, "exporter ends", func() { lab.RunExporter(t, "check") }) // the innocent case
		expectNoRun := func(says string, flags ...string) {
			t.Helper()
			before := script.count("exporter begins")
			if got := lab.RunExporter(t, append([]string{"check"}, flags...)...); script.count("exporter begins") > before || !strings.Contains(got.Stdout, says) {
				t.Errorf("%q has run the script, or does not say %q:\n%s", flags, says, got.Stdout)
			}
		}
		expectNoRun("is from the NodeManager's report", "--ready")
		nodeManager.Signal(t, syscall.SIGSTOP)
		expectNoRun("has not run it")
		nodeManager.Signal(t, syscall.SIGCONT)

		expectNoRun("another interval", "--hadoop.property="+healthChecker+"interval-ms=3600000")
		copied := lab.Dir(t)
		lab.Must(t, os.CopyFS(copied, os.DirFS(conf)))
		expectNoRun("has not run", "--hadoop.conf-dir="+copied)
		addProperty(t, conf, healthChecker+"interval-ms", "3600000")
		expectNoRun("another interval")
		expectNoRun("another interval", "--no-collector.nodemanager")
	})
}
