package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/testenv"
)

// standIn is not named java, so that an exporter running meanwhile does not take it for a NodeManager.
const standIn = "stand-in-jvm"

// TestMain lets this binary stand in for a JVM when it is run under that name. It lives until its input closes,
// and with the argument "parent" it first starts a copy of itself, as a container might.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != standIn {
		os.Exit(m.Run())
	}
	if slices.Contains(os.Args, "parent") {
		child := exec.Command(os.Args[0], mainClass)
		child.Stdin, child.Stdout = os.Stdin, os.Stdout
		_ = child.Run()
		return
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startJava(t *testing.T, dir string, env []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	java := filepath.Join(t.TempDir(), standIn)
	if err := os.Symlink(self, java); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(java, args...)
	cmd.Dir, cmd.Env = dir, append([]string{"LANG=C"}, env...)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stdin.Close(); _ = cmd.Wait() })
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func TestFindPassesOverContainers(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	startJava(t, dir, []string{"CONTAINER_ID=container_1_0001_01_000002"}, mainClass)
	startJava(t, dir+"/usercache/eve/appcache/application_1_0001/container_1_0001_01_000003", nil, mainClass)
	startJava(t, dir, nil, "org.apache.hadoop.yarn.server.nodemanager.containermanager.localizer.ContainerLocalizer")
	older := startJava(t, dir, []string{"HADOOP_CONF_DIR=conf"}, "-Dyarn.log.dir=/var/log/a b", mainClass, "parent")
	newer := startJava(t, dir, []string{"CONTAINER_ID=toolbox"}, mainClass)

	found := slices.DeleteFunc((&Finder{program: standIn}).Find(false).Own, func(p Process) bool { return !strings.HasPrefix(p.WorkDir, dir) })
	if len(found) != 2 || found[0].PID != older.Process.Pid || found[1].PID != newer.Process.Pid {
		t.Fatalf("found %+v, want PIDs %d and %d", found, older.Process.Pid, newer.Process.Pid)
	}
	if p := found[0]; p.ConfDir != dir+"/conf" || p.Properties["yarn.log.dir"] != "/var/log/a b" ||
		!slices.Contains(p.Env, "LANG=C") || time.Since(p.Started).Abs() > 5*time.Minute {
		t.Errorf("misread: %+v", p)
	}

	process, successor := found[1], found[1]
	successor.startTicks++
	if process.Exited() || !successor.Exited() {
		t.Errorf("exited: %t, and %t with another start time", process.Exited(), successor.Exited())
	}
	_ = newer.Process.Kill()
	if err := unix.Waitid(unix.P_PID, process.PID, nil, unix.WEXITED|unix.WNOWAIT, nil); err != nil {
		t.Fatal(err)
	}
	if !process.Exited() {
		t.Error("a zombie counts as alive")
	}
}

// Hadoop's start script replaces itself with the JVM, so a process that has been seen can still become a NodeManager.
func TestAKnownProcessIsLookedAtAgainInTurn(t *testing.T) {
	pid := startJava(t, t.TempDir(), nil, mainClass).Process.Pid
	finder := &Finder{program: "not yet"}
	finder.Find(false)
	finder.program = standIn
	finds := func() bool {
		return slices.ContainsFunc(finder.Find(false).Own, func(p Process) bool { return p.PID == pid })
	}
	testenv.Eventually(t, "it has its turn", finds)
	for range 2 * newForSearches {
		if !finds() {
			t.Fatal("a NodeManager that was found is left out of a later search")
		}
	}
}
