//go:build e2e

package bench

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"text/tabwriter"

	"yarn_health_exporter/e2e/lab"
)

func printCosts(b *testing.B, title string, subject, base cost) {
	b.Helper()
	row := func(name string, x, y float64) string { return fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f", name, x, y, x/y) }
	printTable(b,
		fmt.Sprintf("%s, %d scrapes\t%s\t%s\tratio", title, subject.scrapes, subject.name, base.name),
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
