//go:build e2e

package lab

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// OverlaySystem makes changes under /etc, /usr and /var the lab's alone. An empty /run keeps the machine's systemd out of reach.
func OverlaySystem(t testing.TB) {
	t.Helper()
	accounts := map[string][]byte{} // an overlay hides the mounts below it
	for _, path := range []string{"/etc/passwd", "/etc/group"} {
		content, err := os.ReadFile(path)
		Must(t, err)
		accounts[path] = content
	}
	for _, dir := range []string{"/etc", "/usr", "/var"} {
		upper := Dir(t)
		Must(t, os.Chown(upper, 0, 0))
		Must(t, unix.Mount("overlay", dir, "overlay", 0, fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s", dir, upper, Dir(t))))
	}
	Must(t, unix.Mount("run", "/run", "tmpfs", 0, ""))
	for path, content := range accounts {
		Must(t, os.WriteFile(path, content, 0o644))
	}
}
