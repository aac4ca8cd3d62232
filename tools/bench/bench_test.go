//go:build e2e

// Package bench prints what the exporter costs, beside node_exporter on the same mounts. `make bench` runs it.
// The lab runs under `go test`, so each measurement is a test; none passes or fails by a figure.
package bench

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"yarn_health_exporter/e2e/lab"
)

const (
	warmUp      = 200
	scrapes     = 2000
	soakScrapes = 100_000
)

func TestBesideNodeExporter(t *testing.T) {
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		disks := mount(24, func() lab.Disk { return lab.Ext4(t, 16*lab.MiB) })
		costs := interleave(t, ours(t, "yarn_health_exporter", disks, time.Second), nodeExporter(t, disks))
		printCosts(t, "24 ext4 disks", costs[0], costs[1])
	})
}

// Tmpfs, because few machines give out 240 loop devices.
func TestTenTimesTheDisks(t *testing.T) {
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		disks := mount(24, func() lab.Disk { return lab.Tmpfs(t, 16*lab.MiB) })
		few := ours(t, "24 disks", disks, time.Second)
		alone := interleave(t, few)[0] // before the mount table grows, which every scrape may read
		disks = append(disks, mount(216, func() lab.Disk { return lab.Tmpfs(t, 16*lab.MiB) })...)
		few.Kill(t)
		printCosts(t, "tmpfs disks", interleave(t, ours(t, "240 disks", disks, time.Second))[0], alone)
	})
}

func TestSoak(t *testing.T) {
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		target := ours(t, "", mount(24, func() lab.Disk { return lab.Ext4(t, 16*lab.MiB) }), 100*time.Millisecond)
		rows := []string{"scrapes\tRSS (MiB)\tthreads\tdescriptors\tgoroutines\tscript runs"}
		for done := 1; done <= soakScrapes; done++ {
			target.scrape(t)
			if done == scrapes || done%(soakScrapes/5) == 0 {
				metrics := target.Scrape(t)
				goroutines, err := metrics.Value("go_goroutines")
				lab.Must(t, err)
				runs, err := metrics.Value("yarn_script_runs_total", "result", "ok")
				lab.Must(t, err)
				now := target.footprint(t)
				rows = append(rows, fmt.Sprintf("%d\t%.1f\t%d\t%d\t%.0f\t%.0f", done, now.residentMiB, now.threads, now.descriptors, goroutines, runs))
			}
		}
		printTable(t, rows...)
	})
}

func mount(count int, disk func() lab.Disk) []lab.Disk {
	disks := make([]lab.Disk, count)
	for i := range disks {
		disks[i] = disk()
	}
	return disks
}

func printCosts(t *testing.T, title string, a, b cost) {
	t.Helper()
	row := func(name string, a, b float64) string { return fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f", name, a, b, a/b) }
	printTable(t,
		fmt.Sprintf("%s, %d scrapes\t%s\t%s\tratio", title, scrapes, a.name, b.name),
		row("CPU a scrape (ms)", a.cpuMillis, b.cpuMillis),
		row("median latency (ms)", a.medianMillis, b.medianMillis),
		row("RSS (MiB)", a.residentMiB, b.residentMiB),
		row("gzipped reply (KiB)", a.replyKiB, b.replyKiB),
		fmt.Sprintf("series\t%d\t%d\t%.2f", a.series, b.series, float64(a.series)/float64(b.series)),
	)
}

func printTable(t *testing.T, rows ...string) {
	t.Helper()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(table, "\n"+strings.Join(rows, "\n")+"\n\n")
	lab.Must(t, err)
	lab.Must(t, table.Flush())
}
