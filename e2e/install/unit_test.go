//go:build e2e

package install

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/e2e/lab"
)

func awaitMetric(t *testing.T, unit, url string, value float64, name string, labels ...string) {
	t.Helper()
	awaitUnit(t, unit, func() error {
		body, err := lab.Get(url + "/metrics")
		if err != nil {
			return err
		}
		return lab.ParseMetrics(t, string(body)).Is(value, name, labels...)
	})
}

// awaitUnit is lab.Eventually, but ends the test if the unit has failed, which Restart=always would hide.
func awaitUnit(t *testing.T, unit string, check func() error) {
	t.Helper()
	lab.Eventually(t, unit, func() error {
		t.Helper()
		err := check()
		if state := property(t, unit, "Result,NRestarts"); state != "success\n0" {
			t.Fatalf("%s has failed: its Result and NRestarts are %q", unit, state)
		}
		if err != nil {
			time.Sleep(2 * time.Second) // asking more often would starve the emulated CPU
		}
		return err
	})
}

// wantNothingRunning also wants no unit to have failed, as one does that has to be killed.
func wantNothingRunning(t *testing.T) {
	t.Helper()
	if units := lab.Exec(t, "systemctl", "list-units", "--no-legend", "yarn_health_exporter*"); units != "" {
		t.Errorf("these units are active or have failed:\n%s", units)
	}
	processes, err := procfs.AllProcs()
	lab.Must(t, err)
	for _, process := range processes {
		groups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", process.PID)) // it may have ended since
		if strings.Contains(string(groups), "yarn_health_exporter") {
			t.Errorf("process %d is left in %s", process.PID, groups)
		}
	}
}

func wantSameFile(t *testing.T, path, other string) {
	t.Helper()
	first, firstErr := os.Stat(path)
	second, secondErr := os.Stat(other)
	lab.Must(t, errors.Join(firstErr, secondErr))
	if !os.SameFile(first, second) {
		t.Errorf("%s is not %s", path, other)
	}
}

func property(t *testing.T, unit, name string) string {
	t.Helper()
	return strings.TrimSpace(lab.Exec(t, "systemctl", "show", "--value", "--property="+name, unit))
}
