//go:build e2e

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestStartedAsRoot(t *testing.T) {
	inLab(t, func() {
		const rootsGroup = 4003
		groupDir := func(gid int) string {
			dir := lab.Dir(t)
			all(t, os.Chown(dir, 0, gid), os.Chmod(dir, 0o770))
			return dir
		}
		yarns, roots := groupDir(lab.HadoopGID), groupDir(rootsGroup)
		site := lab.Site{localDirs: list(yarns, roots), scriptPath: writeScript(t, lab.Dir(t), `echo "ERROR as $(id -un) in $(id -Gn)."`)}
		asRoot := func(args ...string) *exec.Cmd {
			cmd := lab.ExporterCommand(t, configure(t, site, args...)...)
			cmd.SysProcAttr.Credential = &syscall.Credential{Groups: []uint32{rootsGroup}}
			return cmd
		}

		exporter := lab.Serve(t, asRoot())
		metrics := exporter.Await(t, 0, "yarn_node_healthy")
		all(t, metrics.Is(1, "yarn_dir_healthy", "path", yarns), metrics.Is(0, "yarn_dir_healthy", "path", roots))
		everyThreadIsYarn(t, exporter)

		expect(t, lab.Finish(t, asRoot("check")), 2, "ERROR as yarn in yarn hadoop.", "Directory is not readable: "+roots)
		expect(t, lab.Finish(t, asRoot("check", "--yarn.user=absent")), 3, "--yarn.user", "absent")
		all(t, lab.Serve(t, asRoot("--yarn.user=root")).Await(t, 0, "yarn_node_healthy").Is(1, "yarn_dir_healthy", "path", roots))
	})
}

// everyThreadIsYarn looks at each thread, because the kernel keeps credentials for each.
func everyThreadIsYarn(t *testing.T, exporter *lab.Exporter) {
	t.Helper()
	want := regexp.MustCompile(fmt.Sprintf(`(?s)Uid:(\t%d){4}\nGid:(\t%d){4}\n.*Groups:\t%[2]d %d \n.*CapPrm:\t0+\n`, lab.UID, lab.GID, lab.HadoopGID))
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", exporter.PID))
	if len(threads) == 0 {
		t.Fatalf("found no thread: %v", err)
	}
	for _, thread := range threads {
		if status, err := os.ReadFile(thread); err != nil || !want.Match(status) {
			t.Fatalf("%s is not just yarn: %v\n%s", thread, err, status)
		}
	}
}
