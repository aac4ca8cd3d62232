// Package replay_test runs the real binary on incidents that were captured from real daemons. It needs no JVM and no root.
// It sees only what a user does: flags, routes, JSON fields, metrics and exit codes.
package replay_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	repository   = "../.."
	incidentsDir = repository + "/fixtures/incidents"
)

func TestEveryRecordingIsReplayed(t *testing.T) {
	entries, err := os.ReadDir(incidentsDir)
	must(t, err)
	for _, entry := range entries {
		if _, isExpected := incidents()[strings.TrimSuffix(entry.Name(), ".tar.gz")]; !isExpected {
			t.Errorf("%s has no expectations", entry.Name())
		}
	}
}

func TestReplay(t *testing.T) {
	binary := buildExporter(t)
	// They mostly wait for polls, so all run at once. t.Parallel would run only one for each core.
	var running sync.WaitGroup
	for name, want := range incidents() {
		running.Go(func() { t.Run(name, func(t *testing.T) { replay(t, binary, play(t, name), want) }) })
	}
	running.Wait()
}

func replay(t *testing.T, binary exporter, p playback, want incident) {
	if recorded, expected := p.Daemons("w"), slices.Sorted(maps.Keys(want.workers)); !slices.Equal(recorded, expected) {
		t.Fatalf("the recording has the workers %v, and the expectations %v", recorded, expected)
	}
	urls := map[string]string{}
	for name, worker := range want.workers {
		urls[name] = binary.start(t, addressOf(name)+":"+p.exporterPort, p.workerArgs("node", name, worker.flags))
	}
	// The comparison needs every worker to have read its log.
	for name, worker := range want.workers {
		awaitServed(t, urls[name], "yarn_node", worker.outcome)
	}

	var commands sync.WaitGroup
	defer commands.Wait()
	for name, worker := range want.workers {
		commands.Go(func() {
			args := p.workerArgs("check", name, worker.flags)
			expectReport(t, binary, args, worker.outcome)
			expectExit(t, binary, append(args, "--ready"), worker.readyExit)
		})
	}
	if want.cluster == nil {
		return
	}
	args := p.clusterArgs(want.cluster.flags)
	commands.Go(func() { expectReport(t, binary, slices.Concat(args, []string{"--once"}), want.cluster.outcome) })
	for flags, code := range want.cluster.gates {
		flags = strings.NewReplacer("w1", addressOf("w1"), "w2", addressOf("w2"), "w3", addressOf("w3")).Replace(flags)
		commands.Go(func() { expectExit(t, binary, slices.Concat(args, []string{"--once"}, strings.Fields(flags)), code) })
	}
	awaitServed(t, binary.start(t, "127.0.0.2:"+p.exporterPort, slices.Clone(args)), "yarn_cluster", want.cluster.outcome)
}

func (p playback) workerArgs(command, worker string, more []string) []string {
	dir := filepath.Join(p.dir, worker)
	return slices.Concat([]string{
		command, "--hadoop.conf-dir=" + dir + "/conf", "--nodemanager.log-file=" + dir + "/log/nodemanager.log", "--maintenance.file=" + dir + "/maintenance",
	}, more)
}

// clusterArgs names no configuration, so ZooKeeper, which is not recorded, is not asked.
func (p playback) clusterArgs(more []string) []string {
	workers := []string{"--workers", "--sd.node-port=" + p.exporterPort}
	if len(p.Daemons("w")) == 0 {
		workers = []string{"--nodes.expected=0"}
	}
	return slices.Concat([]string{"cluster", "--resourcemanager.poll-interval=1s"}, p.resourceManagerFlags, workers, more)
}

// awaitServed waits until the metrics with the prefix, and /status.json, both show the outcome.
func awaitServed(t *testing.T, url, prefix string, want outcome) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(250 * time.Millisecond) {
		metrics, metricsErr := get(t.Context(), url+"/metrics")
		report, reportErr := get(t.Context(), url+"/status.json")
		err := errors.Join(metricsErr, reportErr, want.inMetrics(metrics, prefix), want.inReport(report))
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s: %v\n%s", withNames(url), err, report)
		}
	}
}

func expectReport(t *testing.T, binary exporter, args []string, want outcome) {
	t.Helper()
	report := expectExit(t, binary, slices.Concat(args, []string{"--output=json"}), want.exit)
	if err := want.inReport(report); err != nil {
		t.Errorf("%v: %v\n%s", args, err, report)
	}
}

func expectExit(t *testing.T, binary exporter, args []string, want int) (output string) {
	t.Helper()
	code, output := binary.run(t, args)
	if code != want {
		t.Errorf("%v exits %d, want %d:\n%s", args, code, want, output)
	}
	return output
}
