//go:build e2e

// Package bench prints what the exporter costs, beside node_exporter on the same mounts. `make bench` runs it.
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

func BenchmarkBesideNodeExporter(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		disks := mount(24, func() lab.Disk { return lab.Ext4(b, 16*lab.MiB) })
		costs := interleave(b, ours(b, "yarn_health_exporter", disks, time.Second), nodeExporter(b, disks))
		printCosts(b, "24 ext4 disks", costs[0], costs[1])
	})
}

// Tmpfs, because few machines give out 240 loop devices.
func BenchmarkTenTimesTheDisks(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		disks := mount(24, func() lab.Disk { return lab.Tmpfs(b, 16*lab.MiB) })
		few := ours(b, "24 disks", disks, time.Second)
		alone := interleave(b, few)[0] // before the mount table grows, which every scrape may read
		disks = append(disks, mount(216, func() lab.Disk { return lab.Tmpfs(b, 16*lab.MiB) })...)
		few.Kill(b)
		printCosts(b, "tmpfs disks", interleave(b, ours(b, "240 disks", disks, time.Second))[0], alone)
	})
}

func BenchmarkSoak(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		target := ours(b, "", mount(24, func() lab.Disk { return lab.Ext4(b, 16*lab.MiB) }), 100*time.Millisecond)
		rows := []string{"scrapes\tRSS (MiB)\tthreads\tdescriptors\tgoroutines\tscript runs"}
		for done := 1; done <= soakScrapes; done++ {
			target.scrape(b)
			if done == scrapes || done%(soakScrapes/5) == 0 {
				metrics := target.Scrape(b)
				goroutines, err := metrics.Value("go_goroutines")
				lab.Must(b, err)
				runs, err := metrics.Value("yarn_script_runs_total", "result", "ok")
				lab.Must(b, err)
				now := target.footprint(b)
				rows = append(rows, fmt.Sprintf("%d\t%.1f\t%d\t%d\t%.0f\t%.0f", done, now.residentMiB, now.threads, now.descriptors, goroutines, runs))
			}
		}
		printTable(b, rows...)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(target.footprint(b).residentMiB, "RSS-MiB")
	})
}

func mount(count int, disk func() lab.Disk) []lab.Disk {
	disks := make([]lab.Disk, count)
	for i := range disks {
		disks[i] = disk()
	}
	return disks
}

func printCosts(b *testing.B, title string, subject, base cost) {
	b.Helper()
	row := func(name string, x, y float64) string { return fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f", name, x, y, x/y) }
	printTable(b,
		fmt.Sprintf("%s, %d scrapes\t%s\t%s\tratio", title, scrapes, subject.name, base.name),
		row("CPU a scrape (ms)", subject.cpuMillis, base.cpuMillis),
		row("median latency (ms)", subject.medianMillis, base.medianMillis),
		row("RSS (MiB)", subject.residentMiB, base.residentMiB),
		row("gzipped reply (KiB)", subject.replyKiB, base.replyKiB),
		fmt.Sprintf("series\t%d\t%d\t%.2f", subject.series, base.series, float64(subject.series)/float64(base.series)),
	)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(subject.cpuMillis/base.cpuMillis, "cpu-ratio")
}

func printTable(b *testing.B, rows ...string) {
	b.Helper()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(table, "\n"+strings.Join(rows, "\n")+"\n\n")
	lab.Must(b, err)
	lab.Must(b, table.Flush())
}
