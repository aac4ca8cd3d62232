//go:build e2e

package bench

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// prometheusAccept is what Prometheus 3 sends with its default scrape_protocols.
const prometheusAccept = "application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.7," +
	"application/openmetrics-text;version=0.0.1;q=0.6," +
	"text/plain;version=1.0.0;escaping=allow-utf-8;q=0.5," +
	"text/plain;version=0.0.4;q=0.4,*/*;q=0.3"

// target is an exporter to be measured.
type target struct {
	*lab.Exporter
	name string
}

// workerSite puts a local and a log directory on each disk, and adds a health script.
func workerSite(b *testing.B, disks []lab.Disk) lab.Site {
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
	return lab.Site{
		"yarn.nodemanager.local-dirs":                 dirs("local"),
		"yarn.nodemanager.log-dirs":                   dirs("logs"),
		"yarn.nodemanager.health-checker.script.path": lab.WriteFile(b, lab.Dir(b), "health.sh", "#!/bin/sh\necho OK\n", 0o755),
	}
}

// ours starts the exporter without the collectors that need a NodeManager.
func ours(b *testing.B, name string, disks []lab.Disk, scriptInterval time.Duration) target {
	b.Helper()
	return serveDisks(b, name, disksOnlyCommand(b, disks, scriptInterval), disks)
}

func disksOnlyCommand(b *testing.B, disks []lab.Disk, scriptInterval time.Duration) *exec.Cmd {
	b.Helper()
	site := workerSite(b, disks).With(lab.Site{"yarn.nodemanager.health-checker.interval-ms": fmt.Sprint(scriptInterval.Milliseconds())})
	return lab.ExporterCommand(b, "--hadoop.conf-dir="+lab.ConfDir(b, site), "--no-collector.nodemanager", "--no-collector.shuffle")
}

// serveDisks starts the exporter and returns once it reports every disk.
func serveDisks(b *testing.B, name string, cmd *exec.Cmd, disks []lab.Disk) target {
	b.Helper()
	exporter := lab.Serve(b, cmd)
	wantDirs(b, exporter.Await(b, 1, "yarn_node_healthy"), disks)
	return target{exporter, name}
}

func nodeExporterCommand(b *testing.B, args ...string) *exec.Cmd {
	b.Helper()
	lab.Require(b, "node_exporter")
	installed, _ := exec.LookPath("node_exporter")
	reachable := lab.Dir(b) + "/node_exporter"
	lab.Exec(b, "install", installed, reachable)
	return lab.Command(b, reachable, args...)
}

// filesystemsOnly starts a node_exporter that reports the disks and nothing else of the machine.
func filesystemsOnly(b *testing.B, disks []lab.Disk) target {
	b.Helper()
	var paths []string
	for _, disk := range disks {
		paths = append(paths, disk.Path)
	}
	address := lab.FreeAddress(b)
	process := lab.Start(b, "node_exporter", nodeExporterCommand(b, "--collector.disable-defaults", "--collector.filesystem",
		"--collector.filesystem.mount-points-include=^("+strings.Join(paths, "|")+")$", "--web.listen-address="+address))
	exporter := &lab.Exporter{Process: process, URL: "http://" + address}
	exporter.AwaitURL(b, exporter.URL)
	wantSeries(b, exporter.Scrape(b), len(disks), "node_filesystem_avail_bytes")
	return target{exporter, "node_exporter"}
}

func wantDirs(b *testing.B, metrics lab.Metrics, disks []lab.Disk) {
	b.Helper()
	wantSeries(b, metrics, 2*len(disks), "yarn_dir_headroom_bytes")
}

func wantFilesystems(b *testing.B, metrics lab.Metrics, disks []lab.Disk) {
	b.Helper()
	for _, disk := range disks {
		wantSeries(b, metrics, 1, "node_filesystem_avail_bytes", "mountpoint", disk.Path)
	}
}

func wantSeries(b *testing.B, metrics lab.Metrics, want int, name string, labels ...string) {
	b.Helper()
	if got := len(metrics.Select(name, labels...)); got != want {
		b.Fatalf("%s%q has %d series, want %d", name, labels, got, want)
	}
}

// scrape asks as Prometheus does, on a kept connection, and returns the size of the compressed reply.
func (e target) scrape(b *testing.B) int64 {
	request, err := http.NewRequest(http.MethodGet, e.URL+"/metrics", nil)
	lab.Must(b, err)
	request.Header.Set("Accept", prometheusAccept)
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
