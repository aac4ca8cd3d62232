//go:build e2e

// Package demo runs the program behind `make demo` as an ordinary user at a terminal.
package demo

import (
	"fmt"
	"os"
	"regexp"
	"syscall"
	"testing"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/tools/stack"
)

func TestDemoNotifiesAndLeavesNothing(t *testing.T) {
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		bin, tmp := lab.Dir(t), lab.Dir(t)
		programs, err := stack.FindPrograms()
		if err != nil {
			testenv.Missing(t, err.Error())
		}
		lab.Exec(t, "install", programs.Prometheus, programs.Alertmanager, bin) // the pinned builds are out of the user's reach
		lab.Exec(t, "go", "build", "-buildvcs=false", "-o", bin, "../../tools/demo")
		cmd := lab.Command(t, bin+"/demo")
		cmd.Dir, cmd.Env, cmd.SysProcAttr.Setpgid = lab.Repository, []string{"PATH=" + bin + ":/usr/bin:/bin", "TMPDIR=" + tmp}, true

		demo := lab.Start(t, "the demo", cmd)
		demo.AwaitLog(t, "] YarnNodeUnhealthy")
		lab.Must(t, os.Remove(regexp.MustCompile(`/\S+/unhealthy`).FindString(demo.Log())))
		exporter := lab.Exporter{Process: demo, URL: regexp.MustCompile(`http://\S+`).FindString(demo.Log())}
		exporter.Await(t, 1, "yarn_node_healthy")

		lab.Must(t, syscall.Kill(-demo.PID, syscall.SIGINT)) // Ctrl-C goes to the whole group
		if code := demo.Wait(t); code != 0 {
			t.Errorf("Ctrl-C gave exit code %d", code)
		}
		if left, err := os.ReadDir(tmp); err != nil || len(left) > 0 {
			t.Errorf("files are left: %v, %v", left, err)
		}
		lab.Eventually(t, "only the lab's init and this test to be left", func() error {
			if all, err := procfs.AllProcs(); err != nil || len(all) != 2 {
				return fmt.Errorf("%d processes (%w)", len(all), err)
			}
			return nil
		})
	})
}
