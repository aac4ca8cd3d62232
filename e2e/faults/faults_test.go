//go:build e2e

// Package faults runs the built exporter on a broken machine: it must keep answering, name the fault and leak nothing.
package faults

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/e2e/lab"
)

const (
	localDirs = "yarn.nodemanager.local-dirs"
	logDirs   = "yarn.nodemanager.log-dirs"

	// scrapeTimeout is Prometheus's default.
	scrapeTimeout = 10 * time.Second
)

// inLab runs body on a machine of its own.
func inLab(t *testing.T, body func()) {
	t.Helper()
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) { body() })
}

// configure returns the flags for a node with one good directory of each kind, unless site says otherwise.
func configure(t *testing.T, site lab.Site, flags ...string) []string {
	t.Helper()
	confDir := lab.ConfDir(t, lab.Site{localDirs: lab.Dir(t), logDirs: lab.Dir(t)}.With(site))
	return append(flags, "--hadoop.conf-dir="+confDir)
}

// inShell runs a bash script that has the exporter's command line in "$@".
func inShell(t *testing.T, script string, args ...string) *exec.Cmd {
	t.Helper()
	return lab.Command(t, "/bin/bash", append([]string{"-c", script, "bash"}, lab.ExporterCommand(t, args...).Args...)...)
}

// throughout checks again and again for a while, for something that must not change.
func throughout(t *testing.T, period time.Duration, check func() error) {
	t.Helper()
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		lab.Must(t, check())
	}
}

func list(dirs ...string) string { return strings.Join(dirs, ",") }

func all(t *testing.T, errs ...error) {
	t.Helper()
	lab.Must(t, errors.Join(errs...))
}

// check runs the check command, which must exit with code and print each of the phrases.
func check(t *testing.T, flags []string, code int, phrases ...string) string {
	t.Helper()
	return expect(t, lab.RunExporter(t, append([]string{"check"}, flags...)...), code, phrases...)
}

func expect(t *testing.T, got lab.Result, code int, phrases ...string) string {
	t.Helper()
	output := got.Stdout + got.Stderr
	if got.Code != code {
		t.Fatalf("exit code %d, want %d:\n%.5000s", got.Code, code, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Fatalf("no %q in:\n%.5000s", phrase, output)
		}
	}
	return output
}

// scrape fails where Prometheus would have given up.
func scrape(t *testing.T, exporter *lab.Exporter) lab.Metrics {
	t.Helper()
	started := time.Now()
	metrics := exporter.Scrape(t)
	if took := time.Since(started); took > scrapeTimeout {
		t.Fatalf("a scrape took %v", took)
	}
	return metrics
}

// footprint is what a process holds, as the kernel counts it.
type footprint struct {
	threads, descriptors, residentMiB, peakMiB int
}

func footprintOf(t *testing.T, exporter *lab.Exporter) footprint {
	t.Helper()
	process, err := procfs.NewProc(exporter.PID)
	lab.Must(t, err)
	stat, statErr := process.Stat()
	status, statusErr := process.NewStatus()
	descriptors, descriptorsErr := process.FileDescriptorsLen()
	all(t, statErr, statusErr, descriptorsErr)
	return footprint{stat.NumThreads, descriptors, int(status.VmRSS / lab.MiB), int(status.VmHWM / lab.MiB)}
}

// staysFlat runs step count times, and fails if the exporter keeps a thread or a descriptor for even every other one.
func staysFlat(t *testing.T, exporter *lab.Exporter, count int, step func()) {
	t.Helper()
	const slackMiB = 12 // the heap's own breathing
	slack := min(count/2, 20)
	step()
	before := footprintOf(t, exporter)
	for range count {
		step()
	}
	after := footprintOf(t, exporter)
	t.Logf("from %+v to %+v", before, after)
	if after.threads > before.threads+slack || after.descriptors > before.descriptors+slack || after.residentMiB > before.residentMiB+slackMiB {
		t.Errorf("the exporter grew from %+v to %+v", before, after)
	}
}

// staysSmall holds the exporter's peak memory to its promise.
func staysSmall(t *testing.T, exporter *lab.Exporter) {
	t.Helper()
	if peak := footprintOf(t, exporter).peakMiB; peak >= 64 {
		t.Errorf("the exporter took %d MiB", peak)
	}
}
