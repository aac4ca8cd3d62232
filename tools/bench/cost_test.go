//go:build e2e

package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/e2e/lab"
)

// cpuDuring returns the CPU time that a process uses while work runs, and how long that is.
func cpuDuring(b *testing.B, p *lab.Process, work func()) (cpu, elapsed time.Duration) {
	b.Helper()
	before, started := p.CPUTime(b), time.Now()
	work()
	return p.CPUTime(b) - before, time.Since(started)
}

// idleShare is the part of a core that a process uses when it is left alone for a while.
func idleShare(b *testing.B, p *lab.Process, window time.Duration) float64 {
	b.Helper()
	cpu, elapsed := cpuDuring(b, p, func() { time.Sleep(window) })
	return cpu.Seconds() / elapsed.Seconds()
}

type footprint struct {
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
	return footprint{float64(memory.Rss) / lab.MiB, stat.NumThreads, descriptors}
}

type cost struct {
	name                                           string
	cpuMillis, medianMillis, residentMiB, replyKiB float64
	scrapes, series                                int
}

// warmUp scrapes until heaps, caches and a JVM's compiler have settled.
func warmUp(b *testing.B, targets ...target) {
	b.Helper()
	for range 200 {
		for _, one := range targets {
			one.scrape(b)
		}
	}
}

// measure scrapes the targets in turn, so that a busy moment costs each the same.
func measure(b *testing.B, scrapes int, targets ...target) []cost {
	b.Helper()
	before := make([]time.Duration, len(targets))
	for i, one := range targets {
		before[i] = one.CPUTime(b)
	}
	latencies := make([][]time.Duration, len(targets))
	for range scrapes {
		for i, one := range targets {
			started := time.Now()
			one.scrape(b)
			latencies[i] = append(latencies[i], time.Since(started))
		}
	}
	costs := make([]cost, len(targets))
	for i, one := range targets {
		cpu := one.CPUTime(b) - before[i]
		slices.Sort(latencies[i])
		costs[i] = cost{
			name: one.name, scrapes: scrapes,
			cpuMillis: millis(cpu) / float64(scrapes), medianMillis: millis(latencies[i][scrapes/2]),
			residentMiB: one.footprint(b).residentMiB, replyKiB: float64(one.scrape(b)) / 1024, series: len(one.Scrape(b)),
		}
	}
	return costs
}

func warmUpAndMeasure(b *testing.B, scrapes int, targets ...target) []cost {
	b.Helper()
	warmUp(b, targets...)
	return measure(b, scrapes, targets...)
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
