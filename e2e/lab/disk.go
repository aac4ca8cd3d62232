//go:build e2e

package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/testenv"
)

// Sizes of disks.
const (
	// Block is the unit in which the lab's disks fill.
	Block = 4096
	MiB   = 1 << 20
)

// Disk is a mounted filesystem whose root User owns.
type Disk struct {
	Path string
}

// Tmpfs mounts a tmpfs of size bytes until the test ends. Options are mount's, such as nr_inodes=16.
func Tmpfs(t testing.TB, size int64, options ...string) Disk {
	t.Helper()
	disk := Disk{Dir(t)}
	options = append([]string{fmt.Sprintf("size=%d,mode=755,uid=%d,gid=%d", size, UID, GID)}, options...)
	Must(t, unix.Mount("disk", disk.Path, "tmpfs", 0, strings.Join(options, ",")))
	disk.unmountAtEnd(t)
	return disk
}

// Ext4 mounts an ext4 image of size bytes until the test ends. A tenth is reserved for root, and an error makes it read-only.
func Ext4(t testing.TB, size int64) Disk {
	t.Helper()
	return Ext4Image(t, filepath.Join(Dir(t), "image"), size)
}

// Ext4Image is Ext4 with the image file at a given path.
func Ext4Image(t testing.TB, image string, size int64) Disk {
	t.Helper()
	disk := Disk{Dir(t)}
	Must(t, os.WriteFile(image, nil, 0o600))
	Must(t, os.Truncate(image, size))
	Exec(t, "mkfs.ext4", "-q", "-b", fmt.Sprint(Block), "-m", "10", "-E", fmt.Sprintf("root_owner=%d:%d", UID, GID), image)
	if output, err := exec.Command("mount", "-o", "loop,errors=remount-ro", image, disk.Path).CombinedOutput(); err != nil {
		testenv.Missing(t, fmt.Sprintf("cannot mount a loop device: %v: %s", err, output))
	}
	disk.unmountAtEnd(t)
	return disk
}

func (d Disk) unmountAtEnd(t testing.TB) {
	t.Cleanup(func() { _ = unix.Unmount(d.Path, unix.MNT_DETACH) }) // the test may have unmounted it
}

// Space returns the bytes that User may still write, and the disk's size.
func (d Disk) Space(t testing.TB) (usable, total int64) {
	t.Helper()
	var stat unix.Statfs_t
	Must(t, unix.Statfs(d.Path, &stat))
	return int64(stat.Bavail) * stat.Frsize, int64(stat.Blocks) * stat.Frsize
}

// LeaveFree grows or shrinks a filler file until exactly usable bytes, a multiple of Block, are left.
func (d Disk) LeaveFree(t testing.TB, usable int64) {
	t.Helper()
	filler, err := os.OpenFile(filepath.Join(d.Path, "filler"), os.O_CREATE|os.O_WRONLY, 0o644)
	Must(t, err)
	defer filler.Close()
	// One step can miss: a filesystem takes and frees blocks for its own records.
	var left int64
	for range 20 {
		if left, _ = d.Space(t); left == usable {
			return
		}
		info, err := filler.Stat()
		Must(t, err)
		if left > usable {
			Must(t, unix.Fallocate(int(filler.Fd()), 0, info.Size(), left-usable))
		} else {
			Must(t, filler.Truncate(max(0, info.Size()+left-usable)))
		}
		Must(t, unix.Syncfs(int(filler.Fd())))
	}
	t.Fatalf("%s has %d bytes left, want %d", d.Path, left, usable)
}

// UseUpInodes makes empty files until there is no inode left, and returns the directory that holds them.
func (d Disk) UseUpInodes(t testing.TB) string {
	t.Helper()
	dir := Mkdir(t, d.Path, "inodes")
	for i := 0; ; i++ {
		err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), nil, 0o644)
		if errors.Is(err, unix.ENOSPC) {
			return dir
		}
		Must(t, err)
	}
}

// ShutDown stops an ext4 disk as the kernel does after a fatal error: it still answers stat and statfs, and fails every change.
func (d Disk) ShutDown(t testing.TB) {
	t.Helper()
	const shutdown = 0x8004587d // EXT4_IOC_SHUTDOWN
	root, err := os.Open(d.Path)
	Must(t, err)
	defer root.Close()
	Must(t, unix.IoctlSetPointerInt(int(root.Fd()), shutdown, 1)) // 1 flushes the journal first
}
