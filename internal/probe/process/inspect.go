package process

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/account"
	"yarn_health_exporter/internal/probe"
)

// The states of a socket, as /proc/net/tcp numbers them.
const (
	established = 1
	listening   = 10
)

// Descriptors is how many files and sockets a process has open, and how many it may.
type Descriptors struct {
	Open, Limit int
}

// Descriptors counts the process's descriptors. That needs its uid and gid.
func (p Process) Descriptors() (Descriptors, error) {
	defer account.BorrowGroup(p.gid)()
	proc, err := procfs.NewProc(p.PID)
	if err != nil {
		return Descriptors{}, err
	}
	var limit unix.Rlimit
	open, err := proc.FileDescriptorsLen()
	err = cmp.Or(err, unix.Prlimit(p.PID, unix.RLIMIT_NOFILE, nil, &limit))
	return Descriptors{open, int(min(limit.Cur, 1<<31-1))}, err
}

// Sockets is what a process's sockets show: where it listens, and its link to the ResourceManager.
type Sockets struct {
	// Connected is set if it has a connection to one of the ports asked for, and Remote if that leads to another machine.
	Connected, Remote bool
	// Ports are those on which it listens, and LoopbackPorts those of them on a loopback address.
	Ports, LoopbackPorts []string

	// link is the connection's entry in /proc/PID/fd, and target what that points to.
	link, target string
}

// Sockets looks for a connection to one of the ports. A busy worker has thousands of sockets,
// so it returns the previous answer for as long as the connection in that is still open.
func (p Process) Sockets(ports []string, previous Sockets) (Sockets, error) {
	defer account.BorrowGroup(p.gid)()
	if target, err := os.Readlink(previous.link); err == nil && target == previous.target {
		return previous, nil
	}
	dir := fmt.Sprintf("/proc/%d", p.PID)
	entries, err := os.ReadDir(dir + "/fd")
	if err != nil {
		return Sockets{}, err
	}
	links := make(map[string]string, len(entries))
	for _, entry := range entries {
		link := dir + "/fd/" + entry.Name()
		target, _ := os.Readlink(link) // it may have been closed meanwhile
		links[target] = link
	}
	sockets, err := tcpSockets(dir)
	var found Sockets
	for _, socket := range sockets {
		switch target := fmt.Sprintf("socket:[%d]", socket.Inode); {
		case links[target] == "":
		case socket.St == listening:
			port := strconv.FormatUint(socket.LocalPort, 10)
			found.Ports = append(found.Ports, port)
			if socket.LocalAddr.IsLoopback() {
				found.LoopbackPorts = append(found.LoopbackPorts, port)
			}
		case socket.St == established && slices.Contains(ports, strconv.FormatUint(socket.RemPort, 10)):
			found.Connected, found.link, found.target = true, links[target], target
			found.Remote = !socket.RemAddr.IsLoopback() && !socket.RemAddr.Equal(socket.LocalAddr)
		}
	}
	return found, err
}

// IsListenedOn reports whether any process in our network namespace listens on the port. It makes no connection.
func IsListenedOn(port string) (bool, error) {
	sockets, err := tcpSockets("/proc/self")
	for _, socket := range sockets {
		if socket.St == listening && strconv.FormatUint(socket.LocalPort, 10) == port {
			return true, nil
		}
	}
	return false, err
}

// tcpSockets lists those in the network namespace of the process with this directory in /proc.
func tcpSockets(dir string) (procfs.NetTCP, error) {
	namespace, err := procfs.NewFS(dir)
	if err != nil {
		return nil, err
	}
	v4, err := namespace.NetTCP()          //nolint:staticcheck // netlink would show our network namespace, and this shows the process's
	v6, v6Err := namespace.NetTCP6()       //nolint:staticcheck // as above
	if !errors.Is(v6Err, fs.ErrNotExist) { // a kernel may have no IPv6
		err = cmp.Or(err, v6Err)
	}
	return append(v4, v6...), err
}

var javaVersion = regexp.MustCompile(`(?m)^JAVA_VERSION="([\w.+-]+)"`)

// JavaVersion is from the release file of its JVM's installation. It is empty without one.
func (p Process) JavaVersion() string {
	binary, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", p.PID))
	if err != nil {
		return ""
	}
	for _, home := range []string{"..", "../.."} { // Java 8 has its binary in jre/bin
		release, _ := os.ReadFile(filepath.Join(filepath.Dir(binary), home, "release")) // only one of them exists
		if match := javaVersion.FindSubmatch(release); match != nil {
			return string(match[1])
		}
	}
	return ""
}

// Threads is the thread limit that a process is closest to, and its use. It is zero if no limit is near.
type Threads struct {
	Used, Limit int
	// Cgroup is the cgroup that sets the limit. It is empty for the user's ulimit.
	Cgroup string
}

// Share is 0 without a limit.
func (t Threads) Share() float64 { return float64(t.Used) / float64(max(1, t.Limit)) }

// Threads finds the closest limit. Counting a user's threads means visiting every process,
// so that is done only if the whole host has enough threads for the user to be near the limit.
func (p Process) Threads() (closest Threads) {
	defer account.BorrowGroup(p.gid)()
	var limit unix.Rlimit
	var host unix.Sysinfo_t
	isKnown := unix.Prlimit(p.PID, unix.RLIMIT_NPROC, nil, &limit) == nil && unix.Sysinfo(&host) == nil
	if isKnown && p.uid != 0 && uint64(host.Procs) > limit.Cur/2 { // the limit does not apply to root
		closest = Threads{Used: probe.ThreadsOf(p.uid), Limit: int(limit.Cur)}
	}
	proc, err := procfs.NewProc(p.PID)
	if err != nil {
		return closest
	}
	cgroups, _ := proc.Cgroups() // a kernel may have none
	for _, cgroup := range cgroups {
		if controllers := strings.Join(cgroup.Controllers, ","); controllers == "" || controllers == "pids" {
			dir := filepath.Join("/sys/fs/cgroup", controllers, cgroup.Path)
			tasks := Threads{probe.ReadNumber(dir + "/pids.current"), probe.ReadNumber(dir + "/pids.max"), cgroup.Path}
			if tasks.Limit > 0 && tasks.Share() > closest.Share() {
				closest = tasks
			}
		}
	}
	return closest
}
