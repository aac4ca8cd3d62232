//go:build e2e

package install

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/testenv"
)

const (
	qemu = "qemu-system-x86_64"
	// guestVariable is set in the copy of the test binary that runs in the guest.
	guestVariable = "YARN_HEALTH_EXPORTER_GUEST"
)

// inGuest runs body as root on a freshly booted Debian that has systemd as PID 1 and no network but loopback.
// Like lab.Run, it starts the test binary again there. The guest has the lab's user, and the .deb packages of dist.
func inGuest(t *testing.T, body func()) {
	t.Helper()
	if os.Getenv(guestVariable) != "" {
		lab.Exec(t, "groupadd", "--gid", fmt.Sprint(lab.GID), lab.User)
		lab.Exec(t, "useradd", "--uid", fmt.Sprint(lab.UID), "--gid", lab.User, lab.User)
		body()
		return
	}
	if runtime.GOARCH != "amd64" || os.Geteuid() != 0 {
		testenv.Missing(t, "the guest needs root on amd64")
	}
	lab.Require(t, qemu)
	image := debianImage(t)
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) { boot(t, image) })
}

func boot(t *testing.T, image string) {
	t.Helper()
	binary, payload := lab.Dir(t)+"/test", lab.Dir(t)+"/payload.tar"
	lab.Exec(t, "install", fmt.Sprintf("/proc/%d/exe", os.Getpid()), binary) // the lab's /tmp hides the file itself
	lab.Exec(t, "tar", "-cf", payload, binary, lab.Repository+"/VERSION", artifact(t, "*_amd64.deb"), artifact(t, lastRelease+"*_amd64.deb"))

	// systemd.run is a service that runs these commands once the system is up, and then powers it off.
	kernelArgs := []string{
		"root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.show_status=no systemd.hostname=guest systemd.mask=getty.target",
		"systemd.unit=multi-user.target systemd.wants=kernel-command-line.service",
		`systemd.run="tar -C / -xf /dev/vdb"`,
		fmt.Sprintf(`systemd.run="env CI=true %s=1 %s -test.v -test.timeout=20m -test.run=%s"`, guestVariable, binary, t.Name()),
		"systemd.run_success_action=poweroff systemd.run_failure_action=poweroff",
	}
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Minute) // a guest that fails to boot never powers off
	defer cancel()
	// Emulation is slow, but needs nothing of the host. -snapshot keeps the guest's writes out of the cached image.
	cmd := exec.CommandContext(ctx, qemu, "-accel", "tcg", "-m", "1G", "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
		"-snapshot", "-drive", "if=virtio,format=raw,file="+image+"/root.ext4", "-drive", "if=virtio,format=raw,file="+payload,
		"-kernel", image+"/vmlinuz", "-initrd", image+"/initrd.img", "-append", strings.Join(kernelArgs, " "))
	cmd.Env = append(os.Environ(), "TMPDIR="+lab.Dir(t))
	var console strings.Builder
	cmd.Stdout = io.MultiWriter(&console, t.Output())
	cmd.Stderr = cmd.Stdout
	lab.Must(t, cmd.Run())
	if !strings.Contains(console.String(), "--- PASS: "+t.Name()+" (") {
		t.Fatal("the test did not pass in the guest")
	}
}
