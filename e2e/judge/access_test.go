//go:build e2e

package judge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/hadoop/release"
)

func accessTrials() map[string]trial {
	return map[string]trial{
		"permissions":          permissions,
		"missing directories":  missingDirectories,
		"broken filesystems":   brokenFilesystems,
		"read-write validator": readWriteValidator,
		"content check":        contentCheck,
	}
}

// swap exchanges two paths in one step, so that the NodeManager never finds one missing and creates it.
func swap(t *testing.T, a, b string) {
	t.Helper()
	lab.Must(t, unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE))
}

func cannotCreate(dir string) failure { return failure{dir, "Cannot create directory: " + dir} }

// failsTestDirectory is the verdict on a sole directory that looks fine but takes no new entry.
func failsTestDirectory(c *cluster, dir string) expectation {
	return pick(c, release.TestDirectory, unhealthy(failure{dir, "Cannot create directory: " + dir + "/"}), healthy())
}

func permissions(t *testing.T, c *cluster) {
	disk := lab.Ext4(t, 16*lab.MiB)
	parent := lab.Mkdir(t, disk.Path, "yarn")
	dir := lab.Mkdir(t, parent, "local")
	n := c.start(t, lab.Site{localDirs: dir, validator: "Basic"})
	n.judge("a good directory", healthy())

	for mode, lacks := range map[os.FileMode]string{0o377: "readable", 0o577: "writable", 0o677: "executable", 0: "readable"} {
		lab.Must(t, os.Chmod(dir, mode))
		n.judge("mode "+mode.String(), unhealthy(directoryIsNot(lacks, dir)))
	}
	lab.Must(t, os.Chmod(dir, 0o770))
	lab.Must(t, os.Chown(dir, 0, lab.HadoopGID))
	n.judge("writable through a supplementary group", healthy())
	lab.Must(t, os.Chown(dir, 0, 0))
	n.judge("another user's and another group's", unhealthy(directoryIsNot("readable", dir)))
	lab.Exec(t, "setfacl", "-m", "u:yarn:rwx", dir)
	n.judge("granted by an ACL", healthy())
	lab.Exec(t, "setfacl", "-m", "u:yarn:r-x,o::rwx", dir)
	n.judge("denied by an ACL", unhealthy(directoryIsNot("writable", dir)))
	lab.Exec(t, "setfacl", "-b", dir)
	n.judge("open to all", healthy())
	lab.Exec(t, "chattr", "+i", dir)
	n.judge("immutable", unhealthy(directoryIsNot("writable", dir)))
	lab.Exec(t, "chattr", "-i", dir)

	lab.Must(t, os.Chmod(parent, 0o600))
	n.judge("a parent that cannot be searched", unhealthy(cannotCreate(dir)))
	lab.Must(t, os.Chmod(parent, 0o755))
	n.judge("all mended", healthy())

	swap(t, dir, lab.WriteFile(t, parent, "file", "", 0o755))
	n.judge("a file in its place", unhealthy(failure{dir, "Not a directory: " + dir}))
	for _, link := range []struct {
		name, target string
		want         expectation
	}{
		{"link to a directory", lab.Dir(t), healthy()},
		{"link to itself", dir, unhealthy(cannotCreate(dir))},
		{"link to a device", "/dev/null", unhealthy(failure{dir, "Not a directory: " + dir})},
		{"dangling link", filepath.Join(lab.Dir(t), "absent"), unhealthy(cannotCreate(dir))},
	} {
		path := filepath.Join(parent, link.name)
		lab.Must(t, os.Symlink(link.target, path))
		swap(t, dir, path)
		n.judge(link.name, link.want)
	}
}

func missingDirectories(t *testing.T, c *cluster) {
	locked := lab.Dir(t)
	lab.Must(t, os.Chmod(locked, 0o555))
	underLocked, underFile := locked+"/a/b", lab.WriteFile(t, lab.Dir(t), "file", "", 0o644)+"/log"
	full := lab.Tmpfs(t, lab.MiB)
	full.LeaveFree(t, 0)
	onFull := full.Path + "/yarn/log"
	// A new directory takes a block on ext4, and none on tmpfs.
	fullExt4 := lab.Ext4(t, 16*lab.MiB)
	fullExt4.LeaveFree(t, 0)
	onFullExt4, tooLong := fullExt4.Path+"/log", lab.Dir(t)+"/"+strings.Repeat("x", 256)
	lasting := []failure{cannotCreate(underFile), overLimit(onFull, "90.0"), cannotCreate(onFullExt4), cannotCreate(tooLong)}

	n := c.configure(t, lab.Site{localDirs: underLocked, logDirs: list(lab.Dir(t)+"/a/b/c", lab.Dir(t), underFile, onFull, onFullExt4, tooLong)})
	n.judgeStart("creatable, forbidden, under a file, on full disks and too long", unhealthy(append(lasting, cannotCreate(underLocked))...))
	lab.Must(t, os.Chmod(locked, 0o755))
	n.judge("the parent made writable", healthy(lasting...))
}

func brokenFilesystems(t *testing.T, c *cluster) {
	mountPoint := lab.Dir(t)
	dir := lab.Mkdir(t, mountPoint, "log")
	n := c.start(t, lab.Site{logDirs: dir})
	// Each disk is mounted over the last, with the directory already on it.
	mount := func(disk lab.Disk) {
		lab.Must(t, unix.Mount(disk.Path, mountPoint, "", unix.MS_BIND, ""))
	}
	prepared := func(disk lab.Disk) lab.Disk {
		lab.Mkdir(t, disk.Path, "log")
		return disk
	}
	n.judge("a good directory", healthy())

	disk := prepared(lab.Tmpfs(t, lab.MiB, "nr_inodes=16"))
	files := disk.UseUpInodes(t)
	mount(disk)
	n.judge("no inodes", failsTestDirectory(c, dir))
	lab.Must(t, os.RemoveAll(files))
	n.judge("inodes freed", healthy())

	disk = prepared(lab.Ext4(t, 16*lab.MiB))
	lab.Exec(t, "mount", "-o", "remount,ro", disk.Path)
	mount(disk)
	n.judge("mounted read-only", unhealthy(directoryIsNot("writable", dir)))
	lab.Exec(t, "mount", "-o", "remount,rw", mountPoint)
	n.judge("mounted read-write again", healthy())
	disk.ShutDown(t)
	n.judge("ext4 shut down", failsTestDirectory(c, dir))

	disk = lab.Tmpfs(t, lab.MiB, "nr_inodes=16")
	disk.UseUpInodes(t)
	mount(disk)
	n.judge("missing, with no inode to create it", unhealthy(cannotCreate(dir)))
	mount(lab.Tmpfs(t, lab.MiB, "ro"))
	n.judge("missing, on a read-only mount", unhealthy(cannotCreate(dir)))

	failing := lab.Fuse(t)
	lab.Mkdir(t, failing.Path, "log")
	mount(lab.Disk{Path: failing.Path})
	n.judge("replaced", healthy())
	failing.Fail(unix.EIO)
	n.judge("every call fails", unhealthy(cannotCreate(dir)))

	for unix.Unmount(mountPoint, unix.MNT_DETACH) == nil {
		continue
	}
	n.judge("unmounted, with a directory beneath", healthy())
}

func readWriteValidator(t *testing.T, c *cluster) {
	if !c.Has(release.DiskValidators) {
		t.Skip("this release has no validators")
	}
	disk, local := lab.Tmpfs(t, lab.MiB, "nr_inodes=32"), lab.Dir(t)
	dir, missing := lab.Mkdir(t, disk.Path, "log"), lab.Dir(t)+"/missing"
	n := c.configure(t, lab.Site{localDirs: local, logDirs: list(dir, missing), validator: "READ-write", minHealthy: "1"})
	checkFails := func(dirs ...string) (failures []failure) {
		for _, dir := range dirs {
			failures = append(failures, failure{dir, "Disk Check failed!"})
		}
		return failures
	}
	if c.Has(release.TestDirectory) {
		n.judgeStart("fails every directory, as it does not create the test directory", unhealthy(checkFails(local, dir, missing)...))
		return
	}
	n.judgeStart("good directories, one of them still to be created", healthy())
	disk.LeaveFree(t, 8*lab.Block)
	n.judge("over the limit, yet writable", unhealthy(overLimit(dir, "90.0")))
	lab.Must(t, os.Chmod(dir, 0o555))
	n.judge("not writable", unhealthy(checkFails(dir)...))
	disk.LeaveFree(t, 0) // while no test file holds a block
	lab.Must(t, os.Chmod(dir, 0o755))
	n.judge("no block to write", unhealthy(checkFails(dir)...))
	lab.Must(t, os.Remove(disk.Path+"/filler"))
	n.judge("space freed", healthy())
	lab.Must(t, os.Chmod(dir, 0o555))
	n.judge("not writable again", unhealthy(checkFails(dir)...))
	files := disk.UseUpInodes(t)
	lab.Must(t, os.Chmod(dir, 0o755))
	n.judge("no inodes", unhealthy(checkFails(dir)...))
	// When a directory turns good, the NodeManager creates all that it holds to be good. So it must have missed this one first.
	lab.Must(t, os.Rename(missing, missing+".moved"))
	_, err := n.awaitNodeManager(unhealthy(checkFails(dir, missing)...))
	lab.Must(t, err)
	lab.Must(t, os.RemoveAll(files))
	n.judgeWithHistory("removed while running", unhealthy(checkFails(missing)...))
}

func contentCheck(t *testing.T, c *cluster) {
	dir := lab.Dir(t)
	application := lab.Mkdir(t, dir, "application")
	file := lab.WriteFile(t, application, "stdout", "", 0o644)
	// The walk does not enter a directory that is itself a link.
	linked, unwalked := lab.Dir(t)+"/link", lab.Dir(t)
	lab.WriteFile(t, unwalked, "secret", "", 0)
	lab.Must(t, os.Symlink(unwalked, linked))
	lab.Must(t, unix.Mkfifo(dir+"/pipe", 0o644)) // not beside the file: the report names whichever entry is listed first
	n := c.configure(t, lab.Site{localDirs: list(linked, lab.Dir(t)+"/missing"), logDirs: dir, diskChecker + "working-dir-content-accessibility-validation.enabled": "true"})
	n.background = true
	fails := func(message string) expectation {
		return pick(c, release.ContentCheck, unhealthy(failure{dir, message}), healthy())
	}
	n.judgeStart("readable content", healthy())

	lab.Must(t, os.Chmod(file, 0o200))
	n.judge("an unreadable file", fails("Can not read "+file))
	lab.Must(t, os.Chmod(file, 0o400))
	n.judge("a read-only file", healthy())
	lab.Must(t, os.Chmod(application, 0o555))
	n.judge("a read-only subdirectory", fails("Directory is not writable: "+application))
	lab.Must(t, os.Chmod(application, 0o300))
	n.judge("a subdirectory that cannot be listed", fails("java.nio.file.AccessDeniedException: "+application))
	lab.Must(t, os.Chmod(application, 0o600))
	n.judge("a subdirectory that cannot be searched", fails("java.nio.file.AccessDeniedException: "+file))
	lab.Must(t, os.Chmod(application, 0o700))

	target, link := lab.Dir(t), filepath.Join(application, "link")
	lab.WriteFile(t, target, "secret", "", 0)
	lab.Must(t, os.Symlink(target, link))
	n.judge("a link is not followed into its directory", healthy())
	lab.Must(t, os.Chmod(target, 0o500))
	n.judge("a link to a read-only directory", fails("Directory is not writable: "+link))
	lab.Must(t, os.Rename(target, target+".moved"))
	n.judge("a dangling link", fails("Can not read "+link))
	lab.Must(t, os.Remove(link))
	n.judge("all mended", healthy())
}
