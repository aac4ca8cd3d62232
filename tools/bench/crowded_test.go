//go:build e2e

package bench

import (
	"fmt"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

// BenchmarkManyMounts is a container host, whose mount table is long although YARN uses little of it.
func BenchmarkManyMounts(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		const others = 3000
		disks := ext4Disks(b)
		// A mount namespace of its own hides the later mounts from one exporter, so the two can be scraped in turn.
		cmd := disksOnlyCommand(b, disks, time.Second)
		cmd.SysProcAttr.Unshareflags = unix.CLONE_NEWNS
		without := serveDisks(b, "without", cmd, disks)

		parent := lab.Tmpfs(b, lab.MiB).Path // unmounting it takes all the others along
		for i := range others {
			lab.Must(b, unix.Mount("container", lab.Mkdir(b, parent, fmt.Sprint(i)), "tmpfs", 0, "size=4k"))
		}
		with := ours(b, fmt.Sprintf("with %d other mounts", others), disks, time.Second)
		if more := mountsSeen(b, with) - mountsSeen(b, without); more < others {
			b.Fatalf("one exporter sees %d more mounts than the other, want %d", more, others)
		}
		costs := warmUpAndMeasure(b, fewScrapes, with, without)
		printCosts(b, "24 ext4 disks", costs[0], costs[1])
	})
}

func mountsSeen(b *testing.B, e target) int {
	b.Helper()
	mounts, err := procfs.GetProcMounts(e.PID)
	lab.Must(b, err)
	return len(mounts)
}

// BenchmarkIdleAmongManyProcesses is the cost of searching for a NodeManager that is not there, while nobody scrapes.
func BenchmarkIdleAmongManyProcesses(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		const processes = 4000
		const window = time.Minute // so that work done once a minute counts too
		for range processes {
			// They run as the exporter's user, as YARN's containers do by default, and end with the lab.
			cmd := exec.Command("sleep", "3600")
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: lab.UID, Gid: lab.GID}}
			lab.Must(b, cmd.Start())
			lab.Must(b, cmd.Process.Release())
		}
		exporter := lab.StartExporter(b)
		exporter.Await(b, 0, "yarn_nodemanager_processes", "owner", "self")
		percent := 100 * idleShare(b, exporter.Process, window)
		printTable(b,
			fmt.Sprintf("no NodeManager, %d processes, %.0f s\t%% of a core", processes, window.Seconds()),
			fmt.Sprintf("idle CPU\t%.2f", percent),
		)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(percent, "%-of-a-core")
	})
}
