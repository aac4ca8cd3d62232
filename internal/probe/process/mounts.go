package process

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/internal/account"
	"yarn_health_exporter/internal/probe/disk"
)

// Mounts holds another process's mount table and ours. The zero value means that it sees the same files as we do.
type Mounts struct {
	theirs, ours []*procfs.MountInfo
}

// Mounts reads both tables. It touches no disk, and needs no rights over the process.
func (p Process) Mounts() Mounts {
	namespace, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", p.PID)) // without the rights, the tables decide
	root, _ := os.Readlink(fmt.Sprintf("/proc/%d/root", p.PID))
	if ours, _ := os.Readlink("/proc/self/ns/mnt"); namespace == ours && root == "/" {
		return Mounts{}
	}
	theirs, theirErr := procfs.GetProcMounts(p.PID)
	ours, ourErr := procfs.GetMounts()
	if theirErr != nil || ourErr != nil {
		return Mounts{}
	}
	return Mounts{theirs, ours}
}

// Shared reports whether an absolute path leads to the same files for both processes. A separate mount namespace does not rule that out:
// systemd gives one to many services, and a container may have the host's disks at the host's paths.
// The path is compared as written, without following links.
func (m Mounts) Shared(path string) bool { return placeOf(m.theirs, path) == placeOf(m.ours, path) }

// Reads reports whether dir is the process's configuration directory, even if the process sees it at another path.
func (p Process) Reads(dir string) bool {
	theirs := p.ConfDir
	if !p.Mounts().Shared(theirs) {
		defer account.BorrowGroup(p.gid)()
		theirs = fmt.Sprintf("/proc/%d/root%s", p.PID, theirs)
	}
	a, errA := os.Stat(dir)
	b, errB := os.Stat(theirs)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// place is a path inside one filesystem.
type place struct {
	device, path string
	readOnly     bool
}

// placeOf walks down the tree of mounts, because the table also lists those that a later one hides.
func placeOf(table []*procfs.MountInfo, name string) (found place) {
	covering := slices.DeleteFunc(slices.Clone(table), func(mount *procfs.MountInfo) bool {
		return !disk.Within(name, disk.Unescape(mount.MountPoint))
	})
	slices.SortStableFunc(covering, func(a, b *procfs.MountInfo) int { return len(a.MountPoint) - len(b.MountPoint) })
	next := slices.IndexFunc(covering, func(top *procfs.MountInfo) bool {
		return !slices.ContainsFunc(covering, func(parent *procfs.MountInfo) bool { return parent != top && parent.MountID == top.ParentID })
	})
	for next >= 0 {
		mount := covering[next]
		_, readOnly := mount.Options["ro"]
		found = place{mount.MajorMinorVer, path.Join(disk.Unescape(mount.Root), strings.TrimPrefix(name, disk.Unescape(mount.MountPoint))), readOnly}
		covering = slices.Delete(covering, next, next+1)
		next = slices.IndexFunc(covering, func(child *procfs.MountInfo) bool { return child.ParentID == mount.MountID })
	}
	return found
}
