//go:build e2e

// Package bench prints what the exporter costs, beside node_exporter on the same mounts. `make bench` runs it.
package bench

import (
	"fmt"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

const (
	scrapes     = 2000
	fewScrapes  = 500 // where a scrape is slow
	soakScrapes = 100_000
)

func BenchmarkBesideNodeExporter(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		disks := ext4Disks(b)
		costs := warmUpAndMeasure(b, scrapes, ours(b, "yarn_health_exporter", disks, time.Second), filesystemsOnly(b, disks))
		printCosts(b, "24 ext4 disks", costs[0], costs[1])
	})
}

// Tmpfs, because few machines give out 240 loop devices.
func BenchmarkTenTimesTheDisks(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		disks := mount(24, func() lab.Disk { return lab.Tmpfs(b, 16*lab.MiB) })
		few := ours(b, "24 disks", disks, time.Second)
		alone := warmUpAndMeasure(b, scrapes, few)[0] // before the mount table grows, which every scrape may read
		disks = append(disks, mount(216, func() lab.Disk { return lab.Tmpfs(b, 16*lab.MiB) })...)
		few.Kill(b)
		printCosts(b, "tmpfs disks", warmUpAndMeasure(b, scrapes, ours(b, "240 disks", disks, time.Second))[0], alone)
	})
}

func BenchmarkSoak(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		target := ours(b, "", ext4Disks(b), 100*time.Millisecond)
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

func ext4Disks(b *testing.B) []lab.Disk {
	return mount(24, func() lab.Disk { return lab.Ext4(b, 16*lab.MiB) })
}

func mount(count int, disk func() lab.Disk) []lab.Disk {
	disks := make([]lab.Disk, count)
	for i := range disks {
		disks[i] = disk()
	}
	return disks
}
