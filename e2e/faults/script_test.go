//go:build e2e

package faults

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/e2e/lab"
)

const (
	scriptPath     = "yarn.nodemanager.health-checker.script.path"
	scriptTimeout  = "yarn.nodemanager.health-checker.script.timeout-ms"
	scriptInterval = "yarn.nodemanager.health-checker.interval-ms"
	scriptResult   = "yarn_script_result"
)

func writeScript(t *testing.T, dir, body string) string {
	t.Helper()
	return lab.WriteFile(t, dir, "health", "#!/bin/sh\n"+body+"\n", 0o755)
}

// strays lists the processes of the daemons' user besides the exporter, dead but unreaped ones too.
func strays(t *testing.T, exporter *lab.Exporter) (names []string) {
	t.Helper()
	processes, err := procfs.AllProcs()
	lab.Must(t, err)
	for _, process := range processes {
		if status, err := process.NewStatus(); err == nil && status.UIDs[0] == lab.UID && process.PID != exporter.PID {
			names = append(names, status.Name)
		}
	}
	return names
}

func awaitNoStrays(t *testing.T, exporter *lab.Exporter) {
	t.Helper()
	lab.Eventually(t, "the script's processes to go", func() error {
		if left := strays(t, exporter); len(left) > 0 {
			return fmt.Errorf("left: %q", left)
		}
		return nil
	})
}

func awaitSleeper(t *testing.T, exporter *lab.Exporter) {
	t.Helper()
	exporter.Until(t, "the script to start", func() error {
		if running := strays(t, exporter); !slices.Contains(running, "sleep") {
			return fmt.Errorf("running: %q", running)
		}
		return nil
	})
}

func TestScriptLeavesNothing(t *testing.T) {
	for name, script := range map[string]struct{ body, result string }{
		"hangs":                     {"sleep 999", "timeout"},
		"ignores SIGTERM":           {"trap '' TERM HUP INT; sleep 999", "timeout"},
		"stops itself":              {"sleep 999 & kill -STOP $$", "timeout"},
		"reads stdin":               {"sleep 999 & read line", "timeout"},
		"child in a new session":    {"(setsid sleep 999 &); sleep 999", "timeout"},
		"child under timeout":       {"timeout 999 sleep 999", "timeout"},
		"keeps forking":             {"while :; do (setsid sleep 999 &); sleep 0.05; done", "timeout"},
		"prints without end":        {"sleep 999 & yes", "timeout"},
		"exits, child holds stdout": {"setsid sleep 999 &", "ok"},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func() {
				exporter := lab.StartExporter(t, configure(t, lab.Site{scriptPath: writeScript(t, lab.Dir(t), script.body), scriptTimeout: "3000"})...)
				awaitSleeper(t, exporter)
				metrics := exporter.Await(t, 1, scriptResult, "result", script.result)
				all(t, metrics.Is(map[string]float64{"ok": 1, "timeout": 0}[script.result], "yarn_node_healthy"))
				awaitNoStrays(t, exporter)
				staysSmall(t, exporter)
			})
		})
	}
}

func TestScriptDiesWithExporter(t *testing.T) {
	inLab(t, func() {
		flags := configure(t, lab.Site{scriptPath: writeScript(t, lab.Dir(t), "trap '' TERM; (setsid sleep 999 &); sleep 999")})
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			exporter := lab.StartExporter(t, flags...)
			awaitSleeper(t, exporter)
			// A scrape does not wait for the run, and no result is no verdict.
			metrics := scrape(t, exporter)
			all(t, metrics.Absent("yarn_node_healthy"), metrics.Is(1, "yarn_node_unknown_cause", "cause", "scripts"))
			exporter.Signal(t, signal)
			exporter.Wait(t)
			awaitNoStrays(t, exporter)
		}
	})
}

func TestScriptDiesWithItsSupervisor(t *testing.T) {
	inLab(t, func() {
		dir := lab.Dir(t)
		flags := configure(t, lab.Site{scriptPath: writeScript(t, dir, "echo $PPID >"+dir+"/supervisor; trap '' TERM HUP INT; (setsid sleep 999 &); sleep 999")})
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
			exporter := lab.StartExporter(t, flags...)
			awaitSleeper(t, exporter)
			supervisor, err := strconv.Atoi(strings.TrimSpace(lab.Exec(t, "cat", dir+"/supervisor")))
			all(t, err)
			lab.Must(t, syscall.Kill(supervisor, signal))
			awaitNoStrays(t, exporter)
			if err := scrape(t, exporter).Is(0, "yarn_node_healthy"); err == nil {
				t.Errorf("%v: a run that was cut short counts against the node", signal)
			}
			exporter.Stop(t)
		}
	})
}

func TestARunDuringAPauseIsDiscarded(t *testing.T) {
	inLab(t, func() {
		exporter := lab.StartExporter(t, configure(t, lab.Site{scriptPath: writeScript(t, lab.Dir(t), "sleep 1"), scriptTimeout: "3000", scriptInterval: "100"})...)
		exporter.Await(t, 1, "yarn_node_healthy")
		// SIGSTOP pauses the exporter alone, and a frozen VM every process.
		for _, paused := range []string{strconv.Itoa(exporter.PID), "-1"} {
			awaitSleeper(t, exporter)
			expect(t, lab.Finish(t, lab.Command(t, "/bin/sh", "-c", "kill -STOP "+paused+"; sleep 5; kill -CONT "+paused)), 0)
			throughout(t, 3*time.Second, func() error { return scrape(t, exporter).Is(1, "yarn_node_healthy") })
		}
		if timeouts, _ := scrape(t, exporter).Value("yarn_script_runs_total", "result", "timeout"); timeouts > 0 {
			t.Errorf("%v runs count as timeouts", timeouts)
		}
	})
}

func TestRepeatedTimeoutsLeakNothing(t *testing.T) {
	inLab(t, func() {
		dir := lab.Dir(t)
		exporter := lab.StartExporter(t, configure(t, lab.Site{
			scriptPath: writeScript(t, dir, "(setsid sleep 999 &); sleep 999"), scriptTimeout: "100", scriptInterval: "50",
		})...)
		var runs float64
		staysFlat(t, exporter, 30, func() {
			runs++
			exporter.AwaitMetrics(t, "another timeout", func(m lab.Metrics) error {
				if got, err := m.Value("yarn_script_runs_total", "result", "timeout"); got < runs {
					return errors.Join(err, fmt.Errorf("%v so far", got))
				}
				return nil
			})
		})
		if left := strays(t, exporter); len(left) > 6 {
			t.Errorf("more than one run's processes: %q", left)
		}
		writeScript(t, dir, "")
		exporter.Await(t, 1, "yarn_node_healthy")
	})
}

func TestScriptFloods(t *testing.T) {
	for name, script := range map[string]struct{ body, result string }{
		"1 GiB in one line":   {"head -c 1G /dev/zero", "ok"},
		"1 GiB on stderr":     {"head -c 1G /dev/zero >&2", "ok"},
		"ERROR after 64 MiB":  {"yes fine | head -c 64M; echo; echo ERROR at last", "error_line"},
		"ERROR line of 1 GiB": {"printf 'ERROR at last'; head -c 1G /dev/zero", "error_line"},
		"binary":              {`printf 'ERROR at last \377\376\000\033[2J\302\2332J"<script>\n'; head -c 1M /bin/sh`, "error_line"},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func() {
				flags := configure(t, lab.Site{scriptPath: writeScript(t, lab.Dir(t), script.body)})
				exporter := lab.StartExporter(t, flags...)
				exporter.Await(t, 1, scriptResult, "result", script.result)
				status := showsOnlyText(t, exporter)
				if script.result == "error_line" && !strings.Contains(status.Report, "ERROR at last") {
					t.Errorf("the report lacks the ERROR line: %.200q", status.Report)
				}
				staysSmall(t, exporter)
			})
		})
	}
}

func TestScriptOnHungMount(t *testing.T) {
	inLab(t, func() {
		hung, disk := lab.Fuse(t), lab.Tmpfs(t, lab.MiB)
		flags := configure(t, lab.Site{localDirs: disk.Path, scriptPath: writeScript(t, hung.Path, ""), scriptTimeout: "1000", scriptInterval: "100"})
		exporter := lab.StartExporter(t, flags...)
		exporter.Await(t, 1, scriptResult, "result", "ok")

		resume := hung.Hang()
		defer resume()
		exporter.Await(t, 1, scriptResult, "result", "timeout")
		// So many scrapes force garbage collections, which a stuck fork would block.
		scrapeThroughHang(t, exporter, func(m lab.Metrics) error {
			return errors.Join(m.Is(0, "yarn_node_healthy"), m.Is(1, "yarn_dir_healthy", "path", disk.Path))
		})
		if left := strays(t, exporter); len(left) > 2 {
			t.Errorf("more than one run is stuck: %q", left)
		}

		late := lab.StartExporter(t, flags...)
		all(t, late.Await(t, 1, scriptResult, "result", "timeout").Is(1, "yarn_dir_healthy", "path", disk.Path))

		resume()
		exporter.Await(t, 1, "yarn_node_healthy")
		late.Await(t, 1, "yarn_node_healthy")
	})
}
