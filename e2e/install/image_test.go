//go:build e2e

package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/testenv"
)

// guestPackages are few on purpose: a unit that needs a program which our package does not ask for must fail in the guest.
const guestPackages = "linux-image-cloud-amd64,systemd-sysv,udev,dbus,dnsmasq-base"

// debianImage returns the cache's folder with root.ext4, vmlinuz and initrd.img, which it builds the first time.
// The release is the host's, so the test binary finds its C library there.
func debianImage(t *testing.T) string {
	t.Helper()
	codename := settings(read(t, "/etc/os-release")).get("VERSION_CODENAME")
	cache, err := os.UserCacheDir()
	lab.Must(t, err)
	cache = filepath.Join(cache, "yarn_health_exporter", "lab")
	image := filepath.Join(cache, fmt.Sprintf("debian-%s-%.4x", codename, sha256.Sum256([]byte(guestPackages))))
	if _, err := os.Stat(image); err == nil {
		return image
	}

	lab.Require(t, "mmdebstrap", "mke2fs")
	source, _, _ := strings.Cut(lab.Exec(t, "apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) main",
		"Origin: Debian", "Codename: "+codename, "Component: main"), "\n")
	if source == "" {
		testenv.Missing(t, "apt knows no Debian source for this host's release: run apt-get update, on Debian")
	}
	t.Logf("building %s", image)
	lab.Must(t, os.MkdirAll(cache, 0o755))
	partial, err := os.MkdirTemp(cache, "debian.partial") // the image appears only when it is whole
	lab.Must(t, err)
	defer os.RemoveAll(partial)
	root := t.TempDir()
	// In unshare mode, a build that fails leaves no /proc or /dev mounted in a folder that is about to be removed.
	lab.Exec(t, "mmdebstrap", "--mode=unshare", "--variant=apt", "--include="+guestPackages, codename, root, source)
	lab.Exec(t, "cp", "--dereference", root+"/vmlinuz", root+"/initrd.img", partial)
	lab.Exec(t, "mke2fs", "-q", "-t", "ext4", "-d", root, partial+"/root.ext4", "1G")
	lab.Must(t, os.Rename(partial, image))
	return image
}
