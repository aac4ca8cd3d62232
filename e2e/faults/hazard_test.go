//go:build e2e

package faults

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/testenv"
)

const hazard = "yarn_dir_hazard"

// hasHazard expects that hazard alone, on a node that YARN still calls healthy.
func hasHazard(t *testing.T, exporter *lab.Exporter, dir, name string) {
	t.Helper()
	metrics := exporter.Await(t, 1, hazard, "kind", "local", "path", dir, "hazard", name)
	all(t, metrics.Is(1, hazard), metrics.Is(1, "yarn_dir_healthy", "path", dir), metrics.Is(1, "yarn_node_healthy"))
}

func hasNoHazard(t *testing.T, exporter *lab.Exporter) {
	t.Helper()
	exporter.AwaitMetrics(t, "a healthy node without hazards", func(m lab.Metrics) error {
		return errors.Join(m.Absent(hazard), m.Is(1, "yarn_node_healthy"))
	})
}

func TestNoInodes(t *testing.T) {
	inLab(t, func() {
		disk := lab.Ext4(t, 8*lab.MiB)
		// A filesystem without an inode limit also says that none is free.
		flags := configure(t, lab.Site{localDirs: disk.Path, logDirs: lab.Tmpfs(t, lab.MiB, "nr_inodes=0").Path})
		exporter := lab.StartExporter(t, flags...)
		hasNoHazard(t, exporter)

		files := disk.UseUpInodes(t)
		hasHazard(t, exporter, disk.Path, "no_inodes")
		check(t, flags, 0, disk.Path, "every inode is in use")
		check(t, append(flags, "--hadoop.version=2.10.2"), 2, "Cannot create directory") // that release tries a mkdir

		lab.Must(t, os.RemoveAll(files))
		hasNoHazard(t, exporter)
	})
}

func TestFilesystemError(t *testing.T) {
	for mark, stage := range map[string]func(*testing.T, lab.Disk){
		"shutdown": func(t *testing.T, disk lab.Disk) { disk.ShutDown(t) },
		"emergency_ro": func(t *testing.T, disk lab.Disk) {
			device := filepath.Base(strings.TrimSpace(lab.Exec(t, "findmnt", "-no", "SOURCE", disk.Path)))
			lab.Must(t, os.WriteFile("/sys/fs/ext4/"+device+"/trigger_fs_error", []byte("staged\n"), 0))
		},
	} {
		t.Run(mark, func(t *testing.T) {
			inLab(t, func() {
				disk := lab.Ext4(t, 8*lab.MiB)
				flags := configure(t, lab.Site{localDirs: disk.Path, logDirs: lab.Ext4(t, 8*lab.MiB).Path})
				exporter := lab.StartExporter(t, flags...)
				hasNoHazard(t, exporter)

				stage(t, disk)
				if !strings.Contains(lab.Exec(t, "findmnt", "-no", "FS-OPTIONS", disk.Path), mark) {
					testenv.Missing(t, "this kernel does not show "+mark+" in its mount table")
				}
				hasHazard(t, exporter, disk.Path, "filesystem_error")
				check(t, flags, 0, disk.Path, "marked the filesystem "+mark)

				lab.Must(t, unix.Mount(lab.Ext4(t, 8*lab.MiB).Path, disk.Path, "", unix.MS_BIND, ""))
				hasNoHazard(t, exporter)
			})
		})
	}
}

func TestFailingFilesystem(t *testing.T) {
	inLab(t, func() {
		disk := lab.Fuse(t)
		flags := configure(t, lab.Site{localDirs: disk.Path})
		exporter := lab.StartExporter(t, flags...)
		for _, errno := range []unix.Errno{unix.EIO, unix.ESTALE, unix.ENOTCONN} {
			disk.Fail(errno)
			metrics := scrape(t, exporter)
			all(t, metrics.Is(1, hazard, "path", disk.Path, "hazard", "filesystem_error"), metrics.Is(0, "yarn_node_healthy"))
			check(t, flags, 2, errno.Error())
			disk.Fail(0)
			hasNoHazard(t, exporter)
		}
	})
}

func TestUnmountedWhileRunning(t *testing.T) {
	inLab(t, func() {
		mountPoint, disk := lab.Dir(t), lab.Ext4(t, 8*lab.MiB)
		dir := filepath.Join(mountPoint, "local")
		lab.Mkdir(t, disk.Path, "local")
		lab.Must(t, unix.Mount(disk.Path, mountPoint, "", unix.MS_BIND, ""))
		exporter := lab.StartExporter(t, configure(t, lab.Site{localDirs: dir})...)
		hasNoHazard(t, exporter)

		lab.Must(t, unix.Unmount(mountPoint, 0)) // busy, if the exporter held anything open there
		hasHazard(t, exporter, dir, "unmounted")
		lab.Mkdir(t, mountPoint, "local") // as the NodeManager would, and so it must not be there yet
		hasHazard(t, exporter, dir, "unmounted")

		lab.Must(t, unix.Mount(lab.Tmpfs(t, lab.MiB).Path, mountPoint, "", unix.MS_BIND, "")) // a new disk
		hasNoHazard(t, exporter)
	})
}

func TestUnmountedAtStart(t *testing.T) {
	inLab(t, func() {
		if _, err := os.Stat("/etc/fstab"); err != nil {
			testenv.Missing(t, "there is no /etc/fstab to cover")
		}
		mountPoint, optional := lab.Mkdir(t, lab.Dir(t), "data 1"), lab.Dir(t)
		dir := lab.Mkdir(t, mountPoint, "local")
		lab.Cover(t, "/etc/fstab", "# a comment\n"+
			"LABEL=data1\t"+strings.ReplaceAll(mountPoint, " ", `\040`)+"/\text4\tnofail,noatime\t0 2\n"+
			"LABEL=spare "+optional+" ext4 noauto 0 0\n")
		flags := configure(t, lab.Site{localDirs: dir, logDirs: optional})
		exporter := lab.StartExporter(t, flags...)
		hasHazard(t, exporter, dir, "unmounted")
		check(t, flags, 0, "/etc/fstab lists "+mountPoint+", which is not mounted")

		lab.Must(t, unix.Mount(lab.Tmpfs(t, lab.MiB).Path, mountPoint, "", unix.MS_BIND, ""))
		hasNoHazard(t, exporter)
	})
}

func TestWriteFailed(t *testing.T) {
	inLab(t, func() {
		// The device fails every write to a new block, while all that is cached looks fine.
		backing := lab.Tmpfs(t, 64*lab.MiB)
		disk := lab.Ext4Image(t, filepath.Join(backing.Path, "image"), 32*lab.MiB)
		dir := lab.Mkdir(t, disk.Path, "local")
		flags := configure(t, lab.Site{localDirs: dir})
		probing := append([]string{"--dirs.write-probe"}, flags...)
		exporter := lab.StartExporter(t, probing...)
		hasNoHazard(t, exporter)
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Fatalf("the probe left %v, %v", left, err)
		}

		lab.Exec(t, "sync", "-f", disk.Path)
		lab.Exec(t, "fstrim", disk.Path)
		backing.LeaveFree(t, 0)
		exporter.Await(t, 1, hazard, "path", dir, "hazard", "write_failed")
		check(t, probing, 0, dir, "write_failed")
		check(t, flags, 0, dir, "write_failed")
	})
}

func TestADeadDeviceShowsWithoutAFlag(t *testing.T) {
	lab.Long(t)
	inLab(t, func() {
		image := filepath.Join(lab.Dir(t), "image")
		disk := lab.Ext4Image(t, image, 32*lab.MiB)
		dir, logs := lab.Mkdir(t, disk.Path, "local"), lab.Mkdir(t, disk.Path, "logs")
		// These refuse writes too, and YARN sees that itself.
		full, closed := lab.Ext4(t, 8*lab.MiB), lab.Mkdir(t, lab.Tmpfs(t, lab.MiB).Path, "closed")
		full.LeaveFree(t, 0)
		lab.Must(t, os.Chmod(closed, 0o555))
		flags := configure(t, lab.Site{localDirs: list(dir, full.Path, closed), logDirs: logs})
		writes := countWrites(t, dir, logs)
		exporter := lab.StartExporter(t, flags...)
		throughout(t, 10*time.Second, func() error { return scrape(t, exporter).Absent(hazard) })
		if got := writes(); got != 1 {
			t.Errorf("%d writes to one filesystem in 10 s of scrapes", got)
		}

		lab.Exec(t, "sync", "-f", disk.Path)
		lab.Must(t, os.Truncate(image, 0))
		lab.Exec(t, "losetup", "-c", strings.TrimSpace(lab.Exec(t, "findmnt", "-no", "SOURCE", disk.Path)))
		time.Sleep(time.Minute) // without a scrape, so that none can have caused the write
		metrics := scrape(t, exporter)
		all(t, metrics.Is(1, hazard, "path", dir), metrics.Is(1, hazard, "path", logs), metrics.Is(1, "yarn_node_healthy"))
		check(t, flags, 0, "hazard ")
	})
}

func TestAWriteThatHangsHoldsUpNoScrape(t *testing.T) {
	inLab(t, func() {
		disk := lab.Ext4(t, 8*lab.MiB)
		flags := configure(t, lab.Site{localDirs: disk.Path})
		lab.Exec(t, "fsfreeze", "--freeze", disk.Path)
		defer lab.Exec(t, "fsfreeze", "--unfreeze", disk.Path)
		exporter, single := lab.StartExporter(t, flags...), lab.Start(t, "check", lab.ExporterCommand(t, append(flags, "check")...))
		single.AwaitLog(t, "a write of 16 bytes has not returned")
		// A backup may freeze a filesystem for a few seconds.
		metrics := scrape(t, exporter)
		all(t, metrics.Absent(hazard), metrics.Is(1, "yarn_node_healthy"), metrics.Is(1, "yarn_health_exporter_collector_success", "collector", "dirs"))
	})
}

// countWrites returns a function that counts the files written and closed in the directories so far, nameless ones too.
func countWrites(t *testing.T, dirs ...string) func() int {
	t.Helper()
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	lab.Must(t, err)
	t.Cleanup(func() { _ = unix.Close(events) })
	for _, dir := range dirs {
		// Open events keep two closes apart, which the kernel would merge.
		_, err := unix.InotifyAddWatch(events, dir, unix.IN_OPEN|unix.IN_CLOSE_WRITE)
		lab.Must(t, err)
	}
	return func() (count int) {
		buffer := make([]byte, 1<<20)
		size, err := unix.Read(events, buffer)
		lab.Must(t, err)
		for queue := bytes.NewBuffer(buffer[:size]); queue.Len() > 0; {
			var event unix.InotifyEvent
			lab.Must(t, binary.Read(queue, binary.NativeEndian, &event))
			queue.Next(int(event.Len))
			if event.Mask&unix.IN_CLOSE_WRITE != 0 {
				count++
			}
		}
		return count
	}
}

func TestUnresponsiveInCheck(t *testing.T) {
	inLab(t, func() {
		disk := lab.Fuse(t)
		cmd := lab.ExporterCommand(t, configure(t, lab.Site{localDirs: disk.Path}, "check")...)
		resume := disk.Hang()
		defer resume()
		// The kernel keeps the process until its stuck thread returns, but the answer must not wait for that.
		process := lab.Start(t, "check", cmd)
		process.AwaitLog(t, "has not returned")
		resume()
		expect(t, lab.Result{Code: process.Wait(t), Stdout: process.Log()}, 3, disk.Path, "unresponsive")
	})
}
