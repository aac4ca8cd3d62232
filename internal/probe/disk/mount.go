package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
)

// mountWatch notices that a directory's disk is not mounted, so that the directory lies on the filesystem below.
type mountWatch struct {
	device uint64
	// current is where the directory's filesystem is mounted now, and expected where it was when all was well.
	current, expected string
}

// update returns why the directory counts as unmounted, if it does. It makes no system call while nothing changes.
func (m *mountWatch) update(path, existing string, device uint64) (why string, err error) {
	if device == m.device && m.current == m.expected && m.expected != "" {
		return "", nil
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", err
	}
	m.device, m.current = device, mountPoint(resolved, device)
	if m.expected != m.current && m.expected != "" && Within(m.expected, m.current) {
		return fmt.Sprintf("%s is no longer mounted, so the directory now lies on %s", m.expected, m.current), nil
	}
	m.expected = ""
	fstab, err := os.ReadFile("/etc/fstab") // without one, nothing is expected
	if probe.OutOfResources(err) {
		return "", err
	}
	listed := fstabMountPoint(string(fstab), filepath.Join(resolved, strings.TrimPrefix(path, existing)))
	if listed != m.current && Within(listed, m.current) {
		return fmt.Sprintf("/etc/fstab lists %s, which is not mounted, so the directory lies on %s", listed, m.current), nil
	}
	m.expected = m.current
	return "", nil
}

// mountPoint climbs until the device changes. Unlike the mount table, this sees through a service manager's bind mounts.
func mountPoint(path string, device uint64) string {
	for path != "/" {
		var parent unix.Stat_t
		if unix.Stat(filepath.Dir(path), &parent) != nil || parent.Dev != device {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// Within reports whether the path is the directory or lies below it.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Unescape decodes a path from fstab or the mount table.
func Unescape(path string) string {
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(path)
}

// fstabMountPoint is the deepest filesystem that should be mounted over the path. A bind mount need not change the device.
func fstabMountPoint(fstab, path string) string {
	deepest := "/"
	for line := range strings.Lines(fstab) {
		fields := append(strings.Fields(line), "", "", "", "")
		if strings.HasPrefix(fields[0], "#") || !strings.HasPrefix(fields[1], "/") {
			continue
		}
		optional := slices.ContainsFunc(strings.Split(fields[3], ","), func(option string) bool {
			return option == "noauto" || option == "bind" || option == "rbind"
		})
		point := filepath.Clean(Unescape(fields[1]))
		if !optional && Within(path, point) && len(point) > len(deepest) {
			deepest = point
		}
	}
	return deepest
}

// Ext4 finds the filesystems that refuse every write although stat, access and statfs succeed. The kernel marks them with an option.
// The mount table has the options too, but on a container host it has thousands of lines.
type Ext4 struct {
	// options has an open file in /proc for each device, as opening it costs more than reading it. It does not keep the disk busy.
	options sync.Map
}

// fault returns the option that marks the filesystem as failed, if any.
func (e *Ext4) fault(device uint64) (string, error) {
	options := make([]byte, 1024)
	if file, open := e.options.Load(device); open {
		if _, err := file.(*os.File).ReadAt(options, 0); errors.Is(err, io.EOF) {
			return faultAmong(options), nil
		}
		e.options.CompareAndDelete(device, file) // it was unmounted, and may have been mounted again
		_ = file.(*os.File).Close()
	}
	link, err := os.Readlink(fmt.Sprintf("/sys/dev/block/%d:%d", unix.Major(device), unix.Minor(device)))
	if err != nil {
		return "", err
	}
	file, err := os.Open("/proc/fs/ext4/" + filepath.Base(link) + "/options")
	if err != nil {
		return "", err
	}
	_, err = file.Read(options)
	if _, raced := e.options.LoadOrStore(device, file); raced {
		_ = file.Close()
	}
	return faultAmong(options), err
}

func faultAmong(options []byte) string {
	for _, fault := range []string{"emergency_ro", "shutdown"} {
		if bytes.Contains(options, []byte("\n"+fault+"\n")) {
			return fault
		}
	}
	return ""
}
