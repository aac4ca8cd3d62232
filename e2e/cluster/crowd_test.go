//go:build e2e

package cluster_test

import (
	"fmt"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// incident is an oversized write on a cluster where every setting that bears on the time has its default.
type incident struct {
	exporter *lab.Exporter
	culprit  string
	written  time.Time
}

func stallAmong(t testing.TB, h lab.Hadoop, applications int) incident {
	t.Helper()
	h.ZooKeeper(t)
	ha := h.StartHA(t, nil)
	e := lab.StartExporter(t, "cluster", "--hadoop.conf-dir="+ha.ConfDir)
	culprit := ha.UnmanagedMaster(t, applications-1)
	ha.AwaitState(t, ha.Submit(t, "ann"), "ACCEPTED") // a commit just before the write is the slow case
	culprit.Finish(t, lab.Oversized)
	return incident{e, culprit.Application, time.Now()}
}

func TestTheCulpritIsNamedInACrowd(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		stall := stallAmong(t, h, 300)
		stall.exporter.Await(t, 1, suspect, "application", stall.culprit)
		blamesOnly(t, stall.exporter, stall.culprit)
	})
}

func BenchmarkNaming(b *testing.B) {
	for _, applications := range []int{100, 300, 1000} {
		b.Run(fmt.Sprint(applications), func(b *testing.B) {
			lab.Benchmark(b, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) { stallAmong(b, h, applications).reportNaming(b) })
		})
	}
}

// BenchmarkDetection lets the stall run until YARN shows it, by failing over. That takes half an hour.
func BenchmarkDetection(b *testing.B) {
	lab.Benchmark(b, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		stall := stallAmong(b, h, 1)
		stall.reportNaming(b)
		lab.Must(b, lab.Within(45*time.Minute, func() error { return stall.exporter.Scrape(b).Is(1, failovers) }))
		b.ReportMetric(time.Since(stall.written).Seconds(), "s-to-failover")
	})
}

func (i incident) reportNaming(b *testing.B) {
	b.Helper()
	i.exporter.Await(b, 1, suspect, "application", i.culprit)
	b.ReportMetric(time.Since(i.written).Seconds(), "s-to-name")
	b.ReportMetric(0, "ns/op")
}
