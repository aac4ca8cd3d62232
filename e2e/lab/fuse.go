//go:build e2e

package lab

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/testenv"
)

// GiB is a size that only a FuseDisk can afford.
const GiB = 1 << 30

// FuseDisk is a mount that the test serves itself. Unlike any other, it can be terabytes large,
// cross a limit by a single byte, and hang.
type FuseDisk struct {
	Path  string
	files *fuseFiles
}

// Fuse mounts an empty disk of 100 GiB until the test ends.
func Fuse(t testing.TB) FuseDisk {
	t.Helper()
	root, err := fs.NewLoopbackRoot(Dir(t))
	Must(t, err)
	// These options turn the kernel's caches off, so every call reaches the server.
	disk := FuseDisk{Dir(t), &fuseFiles{RawFileSystem: fs.NewNodeFS(root, &fs.Options{})}}
	disk.Resize(100*GiB, 100*GiB)
	server, err := fuse.NewServer(disk.files, disk.Path, &fuse.MountOptions{DirectMountStrict: true, AllowOther: true})
	if err != nil {
		testenv.Missing(t, "cannot mount FUSE: "+err.Error())
	}
	go server.Serve()
	Must(t, server.WaitMount())
	t.Cleanup(func() { _ = unix.Unmount(disk.Path, unix.MNT_FORCE|unix.MNT_DETACH) })
	return disk
}

// Resize sets what statfs says, in bytes.
func (d FuseDisk) Resize(usable, total int) {
	d.files.space.Store(&fuse.StatfsOut{Bsize: 1, Frsize: 1, Blocks: uint64(total), Bfree: uint64(usable), Bavail: uint64(usable), NameLen: 255})
}

// LeaveFree is Resize with the same total.
func (d FuseDisk) LeaveFree(usable int) { d.Resize(usable, int(d.files.space.Load().Blocks)) }

// Hang blocks every caller, beyond the reach of SIGKILL, until resume. Defer that: the test cannot end its processes before it.
func (d FuseDisk) Hang() (resume func()) {
	d.files.hang.Lock()
	return sync.OnceFunc(d.files.hang.Unlock)
}

// Fail makes every call fail with errno, or work again after 0.
func (d FuseDisk) Fail(errno unix.Errno) { d.files.errno.Store(int32(errno)) }

// Delay makes every lookup, stat and statfs take so long.
func (d FuseDisk) Delay(delay time.Duration) { d.files.delay.Store(int64(delay)) }

// DelayFsync makes every fsync take so long.
func (d FuseDisk) DelayFsync(delay time.Duration) { d.files.fsyncDelay.Store(int64(delay)) }

type fuseFiles struct {
	fuse.RawFileSystem
	space atomic.Pointer[fuse.StatfsOut]
	hang  sync.RWMutex
	errno atomic.Int32

	delay, fsyncDelay atomic.Int64
}

func (f *fuseFiles) unlessBroken(call func() fuse.Status) fuse.Status {
	f.hang.RLock()
	defer f.hang.RUnlock()
	time.Sleep(time.Duration(f.delay.Load()))
	if status := fuse.Status(f.errno.Load()); !status.Ok() {
		return status
	}
	return call()
}

func (f *fuseFiles) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	return f.unlessBroken(func() fuse.Status {
		*out = *f.space.Load()
		return fuse.OK
	})
}

func (f *fuseFiles) Fsync(cancel <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	time.Sleep(time.Duration(f.fsyncDelay.Load()))
	return f.RawFileSystem.Fsync(cancel, in)
}

func (f *fuseFiles) Lookup(cancel <-chan struct{}, header *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	return f.unlessBroken(func() fuse.Status { return f.RawFileSystem.Lookup(cancel, header, name, out) })
}

func (f *fuseFiles) GetAttr(cancel <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return f.unlessBroken(func() fuse.Status { return f.RawFileSystem.GetAttr(cancel, in, out) })
}
