//go:build e2e

package faults

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

// busyNode has every kind of probe that needs a descriptor.
func busyNode(t *testing.T) []string {
	t.Helper()
	return configure(t, lab.Site{
		localDirs: lab.Mkdir(t, lab.Ext4(t, 16*lab.MiB).Path, "local"), scriptPath: writeScript(t, lab.Dir(t), ""), scriptInterval: "100",
		"yarn.nodemanager.disk-validator":                                                           "read-write",
		"yarn.nodemanager.disk-health-checker.interval-ms":                                          "100",
		"yarn.nodemanager.disk-health-checker.working-dir-content-accessibility-validation.enabled": "true",
	}, "--dirs.write-probe")
}

func dial(t *testing.T, exporter *lab.Exporter) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(exporter.URL, "http://"))
	lab.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestIdleConnectionsTakeNoDescriptorsFromTheProbes(t *testing.T) {
	inLab(t, func() {
		exporter := lab.Serve(t, inShell(t, `ulimit -n 1024 && exec "$@"`, busyNode(t)...))
		exporter.Await(t, 1, "yarn_node_healthy")
		for range 2000 {
			dial(t, exporter)
		}
		throughout(t, 2*time.Second, func() error { return scrape(t, exporter).Is(1, "yarn_node_healthy") })
		if held := footprintOf(t, exporter).descriptors; held > 512 {
			t.Errorf("the exporter holds %d descriptors", held)
		}
	})
}

func TestOutOfDescriptorsIsUnknown(t *testing.T) {
	inLab(t, func() {
		exporter := lab.StartExporter(t, busyNode(t)...)
		exporter.Await(t, 1, "yarn_node_healthy")
		keptAlive := &http.Client{Transport: &http.Transport{}}
		scrapeWith(t, keptAlive, exporter, "10")

		setLimit := func(soft string) {
			expect(t, lab.Finish(t, lab.Command(t, "prlimit", fmt.Sprint("--pid=", exporter.PID), "--nofile="+soft+":")), 0)
		}
		setLimit("3")
		throughout(t, 5*time.Second, func() error {
			m := scrapeWith(t, keptAlive, exporter, "10")
			return errors.Join(m.Absent("yarn_node_healthy"), m.Is(1, "yarn_node_unknown_cause", "cause", "exporter"),
				m.Absent("yarn_dir_failure"), m.Absent(hazard), m.Absent("yarn_nodemanager_up"), m.Is(1, "yarn_config_valid"))
		})
		setLimit("1024")
		exporter.Await(t, 1, "yarn_node_healthy")
	})
}

// The kernel counts a user's threads across all namespaces, so this test has a uid of its own.
func TestFewThreadsAndHungMounts(t *testing.T) {
	inLab(t, func() {
		hung := lab.Fuse(t)
		var dirs []string
		for i := range 48 {
			dirs = append(dirs, lab.Mkdir(t, hung.Path, strconv.Itoa(i)))
		}
		limited := func(threads string, args ...string) *exec.Cmd {
			cmd := inShell(t, "ulimit -u "+threads+` && exec "$@"`, append(args, configure(t, lab.Site{localDirs: list(dirs...)})...)...)
			cmd.SysProcAttr.Credential.Uid = lab.UID + 4000
			return cmd
		}
		expect(t, lab.Finish(t, limited("12", "check")), 3, "ulimit -u")

		exporter := lab.Serve(t, limited("40"))
		exporter.Await(t, 1, "yarn_config_valid")
		resume := hung.Hang()
		defer resume()
		exporter.AwaitMetrics(t, "a hung directory", func(m lab.Metrics) error {
			if len(m.Select(hazard, "hazard", "unresponsive")) == 0 {
				return errors.New("none is unresponsive")
			}
			return nil
		})
		throughout(t, 3*time.Second, func() error { return scrape(t, exporter).Is(1, "yarn_config_valid") })
		resume()
		exporter.AwaitAbsent(t, hazard, "hazard", "unresponsive")
	})
}

func TestAFullStderrHoldsUpNoScrape(t *testing.T) {
	inLab(t, func() {
		pipe := filepath.Join(lab.Dir(t), "stderr")
		all(t, unix.Mkfifo(pipe, 0o666), os.Chmod(pipe, 0o666))
		neverRead, err := unix.Open(pipe, unix.O_RDWR|unix.O_NONBLOCK, 0)
		lab.Must(t, err)
		defer unix.Close(neverRead)
		for err == nil {
			_, err = unix.Write(neverRead, make([]byte, 4096))
		}

		disk := lab.Tmpfs(t, lab.MiB)
		var dirs []string
		for i := range 1000 {
			dirs = append(dirs, lab.Mkdir(t, disk.Path, strconv.Itoa(i)))
		}
		exporter := lab.Serve(t, inShell(t, `exec "$@" 2>`+pipe, configure(t, lab.Site{localDirs: list(dirs...)})...))
		for range 3 { // each change is a line for each directory
			exporter.Await(t, 1, "yarn_node_healthy")
			disk.LeaveFree(t, 0)
			exporter.Await(t, 0, "yarn_node_healthy")
			disk.LeaveFree(t, lab.MiB)
		}
		if dropped, err := scrape(t, exporter).Value("yarn_health_exporter_log_lines_dropped_total"); dropped == 0 {
			t.Errorf("no line is counted as dropped: %v", err)
		}
		if code := exporter.Stop(t); code != 0 {
			t.Errorf("exit code %d", code)
		}
	})
}

func TestAFullStdoutIsAnError(t *testing.T) {
	inLab(t, func() {
		once := []string{"cluster", "--once", "--resourcemanager.url=http://" + lab.FreeAddress(t)}
		for _, args := range [][]string{once, append(once, "--output=json"), append([]string{"check"}, configure(t, nil)...)} {
			expect(t, lab.Finish(t, inShell(t, `exec "$@" >/dev/full`, args...)), 1, "no space left")
		}
	})
}

func TestWhatCannotBeReadIsAbsent(t *testing.T) {
	inLab(t, func() {
		markers := lab.Dir(t)
		exporter := lab.StartExporter(t, configure(t, nil, "--maintenance.file="+markers+"/maintenance")...)
		all(t, exporter.Await(t, 0, "yarn_nodemanager_processes", "owner", "self").Is(0, "yarn_node_maintenance"))

		lab.Must(t, os.Chmod(markers, 0))
		lab.Must(t, unix.Mount("closed", "/proc", "tmpfs", 0, "mode=0"))
		defer func() { lab.Must(t, unix.Unmount("/proc", 0)) }()
		exporter.AwaitAbsent(t, "yarn_node_maintenance")
		all(t, exporter.AwaitAbsent(t, "yarn_nodemanager_processes").Is(1, "yarn_node_healthy"))
	})
}

func TestAMillionFilesInOneDirectory(t *testing.T) {
	inLab(t, func() {
		disk := lab.Tmpfs(t, lab.MiB, "nr_inodes=2m")
		cache := lab.Mkdir(t, disk.Path, "filecache")
		for i := range 1_000_000 {
			lab.Must(t, unix.Mknod(fmt.Sprintf("%s/attempt_1700000000000_0001_m_%07d", cache, i), unix.S_IFREG|0o666, 0))
		}
		flags := configure(t, lab.Site{
			localDirs: disk.Path, "yarn.nodemanager.disk-health-checker.working-dir-content-accessibility-validation.enabled": "true",
		})
		exporter := lab.StartExporter(t, flags...)
		exporter.Await(t, 1, "yarn_node_healthy")
		staysSmall(t, exporter)

		disk.LeaveFree(t, 0)
		usage := lab.ExporterCommand(t, append([]string{"check", "--usage"}, flags...)...)
		expect(t, lab.Finish(t, usage), 2)
		if peak := usage.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10; peak >= 64 {
			t.Errorf("check --usage took %d MiB", peak)
		}
	})
}
