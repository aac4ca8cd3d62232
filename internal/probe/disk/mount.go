package disk

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// mountHistory notices a directory that has fallen through to the filesystem below its own.
type mountHistory struct {
	device uint64
	// point is where the directory's filesystem is mounted now, and home where it was when all was well.
	point, home string
}

// update returns why the directory counts as unmounted, if it does. It makes no call while nothing changes.
func (m *mountHistory) update(path, existing string, device uint64) string {
	if device == m.device && m.point == m.home && m.home != "" {
		return ""
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return ""
	}
	m.device, m.point = device, mountPoint(resolved, device)
	if m.home != m.point && m.home != "" && within(m.home, m.point) {
		return fmt.Sprintf("%s is no longer mounted, so the directory now lies on %s", m.home, m.point)
	}
	fstab, _ := os.ReadFile("/etc/fstab") // without one, nothing is expected
	expected := fstabMountPoint(string(fstab), filepath.Join(resolved, strings.TrimPrefix(path, existing)))
	if expected != m.point && within(expected, m.point) {
		m.home = ""
		return fmt.Sprintf("/etc/fstab lists %s, which is not mounted, so the directory lies on %s", expected, m.point)
	}
	m.home = m.point
	return ""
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

// within reports whether the path is the directory or lies below it.
func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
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
		point := filepath.Clean(strings.NewReplacer(`\040`, " ", `\011`, "\t", `\134`, `\`).Replace(fields[1]))
		if !optional && within(path, point) && len(point) > len(deepest) {
			deepest = point
		}
	}
	return deepest
}

// ext4FaultsOnce reads the mount table at most once, and only if some directory is on ext4.
func ext4FaultsOnce() func() map[uint64]string {
	return sync.OnceValue(func() map[uint64]string {
		table, _ := os.ReadFile("/proc/self/mountinfo") // without it, no fault can be seen
		return ext4Faults(table)
	})
}

// ext4Faults finds, by device, the filesystems that refuse every write although stat, access and statfs succeed.
func ext4Faults(mountinfo []byte) map[uint64]string {
	faults := map[uint64]string{}
	for line := range bytes.Lines(mountinfo) {
		superOptions := bytes.TrimSpace(line[bytes.LastIndexByte(line, ' ')+1:])
		for option := range bytes.SplitSeq(superOptions, []byte(",")) {
			if string(option) == "emergency_ro" || string(option) == "shutdown" {
				var id, parent, major, minor uint32
				if _, err := fmt.Sscanf(string(line), "%d %d %d:%d", &id, &parent, &major, &minor); err == nil {
					faults[unix.Mkdev(major, minor)] = string(option)
				}
			}
		}
	}
	return faults
}
