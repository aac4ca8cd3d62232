//go:build e2e

package bench

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

// target is an exporter that has been seen to report every disk.
type target struct {
	*lab.Exporter
	name string
}

func ours(b *testing.B, name string, disks []lab.Disk, scriptInterval time.Duration) target {
	b.Helper()
	dirs := func(name string) string {
		var paths []string
		for _, disk := range disks {
			path := disk.Path + "/" + name
			if _, err := os.Stat(path); err != nil {
				lab.Mkdir(b, disk.Path, name)
			}
			paths = append(paths, path)
		}
		return strings.Join(paths, ",")
	}
	conf := lab.ConfDir(b, lab.Site{
		"yarn.nodemanager.local-dirs":                 dirs("local"),
		"yarn.nodemanager.log-dirs":                   dirs("logs"),
		"yarn.nodemanager.health-checker.script.path": lab.WriteFile(b, lab.Dir(b), "health.sh", "#!/bin/sh\necho OK\n", 0o755),
		"yarn.nodemanager.health-checker.interval-ms": fmt.Sprint(scriptInterval.Milliseconds()),
	})
	exporter := lab.StartExporter(b, "--hadoop.conf-dir="+conf, "--no-collector.nodemanager", "--no-collector.shuffle")
	wantSeries(b, exporter.Await(b, 1, "yarn_node_healthy"), "yarn_dir_headroom_bytes", 2*len(disks))
	return target{exporter, name}
}

func nodeExporter(b *testing.B, disks []lab.Disk) target {
	b.Helper()
	lab.Require(b, "node_exporter")
	installed, _ := exec.LookPath("node_exporter")
	reachable := lab.Dir(b) + "/node_exporter"
	lab.Exec(b, "install", installed, reachable)
	var paths []string
	for _, disk := range disks {
		paths = append(paths, disk.Path)
	}
	address := lab.FreeAddress(b)
	process := lab.Start(b, "node_exporter", lab.Command(b, reachable, "--collector.disable-defaults", "--collector.filesystem",
		"--collector.filesystem.mount-points-include=^("+strings.Join(paths, "|")+")$", "--web.listen-address="+address))
	exporter := &lab.Exporter{Process: process, URL: "http://" + address}
	exporter.AwaitURL(b, exporter.URL)
	wantSeries(b, exporter.Scrape(b), "node_filesystem_avail_bytes", len(disks))
	return target{exporter, "node_exporter"}
}

func wantSeries(b *testing.B, metrics lab.Metrics, name string, want int) {
	b.Helper()
	if got := len(metrics.Select(name)); got != want {
		b.Fatalf("%s has %d series, want %d", name, got, want)
	}
}

// scrape asks as Prometheus does, on a kept connection, and returns the size of the compressed reply.
func (e target) scrape(b *testing.B) int64 {
	request, err := http.NewRequest(http.MethodGet, e.URL+"/metrics", nil)
	lab.Must(b, err)
	request.Header.Set("Accept-Encoding", "gzip")
	request.Header.Set("X-Prometheus-Scrape-Timeout-Seconds", "10")
	reply, err := http.DefaultClient.Do(request)
	lab.Must(b, err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK || reply.Header.Get("Content-Encoding") != "gzip" {
		b.Fatalf("%s answered %s with %v", e.name, reply.Status, reply.Header)
	}
	size, err := io.Copy(io.Discard, reply.Body)
	lab.Must(b, err)
	return size
}

type footprint struct {
	cpu                  time.Duration // of all threads, and of the children that have ended
	residentMiB          float64
	threads, descriptors int
}

func (e target) footprint(b *testing.B) footprint {
	b.Helper()
	process, err := procfs.NewProc(e.PID)
	lab.Must(b, err)
	stat, err := process.Stat()
	lab.Must(b, err)
	memory, err := process.ProcSMapsRollup() // exact, where stat's counter lags
	lab.Must(b, err)
	descriptors, err := process.FileDescriptorsLen()
	lab.Must(b, err)
	var own unix.Timespec
	lab.Must(b, unix.ClockGettime(int32(^e.PID<<3|2), &own)) // the scheduler's clock, as clock_getcpuclockid(3) names it
	const tick = 10 * time.Millisecond
	children := time.Duration(stat.CUTime+stat.CSTime) * tick
	return footprint{time.Duration(own.Nano()) + children, float64(memory.Rss) / lab.MiB, stat.NumThreads, descriptors}
}

type cost struct {
	name                                           string
	cpuMillis, medianMillis, residentMiB, replyKiB float64
	series                                         int
}

// interleave scrapes the targets in turn, so that a busy moment costs each the same.
func interleave(b *testing.B, targets ...target) []cost {
	b.Helper()
	before := make([]footprint, len(targets))
	latencies := make([][]time.Duration, len(targets))
	for round := -warmUp; round < scrapes; round++ {
		for i, one := range targets {
			if round == 0 {
				before[i], latencies[i] = one.footprint(b), nil
			}
			started := time.Now()
			one.scrape(b)
			latencies[i] = append(latencies[i], time.Since(started))
		}
	}
	costs := make([]cost, len(targets))
	for i, one := range targets {
		after := one.footprint(b)
		slices.Sort(latencies[i])
		costs[i] = cost{
			name: one.name, residentMiB: after.residentMiB, replyKiB: float64(one.scrape(b)) / 1024, series: len(one.Scrape(b)),
			cpuMillis:    (after.cpu - before[i].cpu).Seconds() * 1000 / scrapes,
			medianMillis: latencies[i][scrapes/2].Seconds() * 1000,
		}
	}
	return costs
}
