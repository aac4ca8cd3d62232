//go:build e2e

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

func TestAWalkThatHangsHoldsUpNoOtherDiskForGood(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		first, second, hung := lab.Tmpfs(t, 16*lab.MiB), lab.Tmpfs(t, 16*lab.MiB), lab.Fuse(t)
		lab.Must(t, unix.Mount(hung.Path, lab.Mkdir(t, first.Path, "mounted"), "", unix.MS_BIND, ""))
		defer hung.Hang()()
		first.LeaveFree(t, 0)
		e := lab.StartExporter(t, "--hadoop.conf-dir="+lab.ConfDir(t, lab.Site{"yarn.nodemanager.local-dirs": first.Path + "," + second.Path, "yarn.nodemanager.log-dirs": second.Path}))
		e.AwaitMetrics(t, "the walk to be left behind", func(m lab.Metrics) error {
			_, err := m.Value("yarn_node_disk_other_bytes", "partial", "true")
			return err
		})
		lab.WriteFile(t, lab.Mkdir(t, second.Path, "application_1_0001"), "stdout", string(make([]byte, 15*lab.MiB)), 0o644)
		e.Await(t, 1, "yarn_node_disk_filler_info", "application", "application_1_0001")
	})
}

// BenchmarkWalk has check --usage walk a million empty files on ext4, in directories of a thousand.
func BenchmarkWalk(b *testing.B) {
	lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
		image, mountPoint := lab.Dir(b)+"/image", lab.Dir(b)
		lab.Exec(b, "mkfs.ext4", "-q", "-N", "1100000", "-O", "^has_journal", image, "2G")
		lab.Exec(b, "mount", "-o", "loop", image, mountPoint)
		local := lab.Mkdir(b, mountPoint, "local")
		for i := range 1000 {
			dir := filepath.Join(local, fmt.Sprintf("usercache/ann/appcache/application_1_%04d/blockmgr-%d", i%10, i))
			lab.Must(b, os.MkdirAll(dir, 0o755))
			for j := range 1000 {
				lab.Must(b, unix.Mknod(fmt.Sprintf("%s/shuffle_0_%d_0.data", dir, j), unix.S_IFREG|0o644, 0))
			}
		}
		conf := lab.ConfDir(b, lab.Site{"yarn.nodemanager.local-dirs": local, "yarn.nodemanager.log-dirs": local})
		lab.Exec(b, "umount", mountPoint) // drops its inodes from the kernel's cache
		lab.Exec(b, "mount", "-o", "loop", image, mountPoint)
		for _, cache := range []string{"cold", "warm"} {
			check, started := lab.ExporterCommand(b, "check", "--usage", "--hadoop.conf-dir="+conf), time.Now()
			if result := lab.Finish(b, check); !strings.Contains(result.Stdout, "application_1_0000") || strings.Contains(result.Stdout, "incomplete") {
				b.Fatal(result.Stdout)
			}
			b.ReportMetric(time.Since(started).Seconds(), cache+"-s")
			b.ReportMetric((check.ProcessState.UserTime() + check.ProcessState.SystemTime()).Seconds(), cache+"-cpu-s")
		}
		b.ReportMetric(0, "ns/op")
	})
}
