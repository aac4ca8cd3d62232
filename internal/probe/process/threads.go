package process

import (
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/account"
	"yarn_health_exporter/internal/probe"
)

// Threads is the limit on threads to which a process is closest. It is zero if none is near.
type Threads struct {
	Used, Limit int
	// Cgroup is the one whose limit it is. It is empty for the limit on the process's user.
	Cgroup string
}

// Share is 0 without a limit.
func (t Threads) Share() float64 { return float64(t.Used) / float64(max(1, t.Limit)) }

// Threads reads every process's status, but only if the whole host has enough threads for the user to be near the limit.
func (p Process) Threads() (closest Threads) {
	defer account.BorrowGroup(p.gid)()
	var limit unix.Rlimit
	var host unix.Sysinfo_t
	isKnown := unix.Prlimit(p.PID, unix.RLIMIT_NPROC, nil, &limit) == nil && unix.Sysinfo(&host) == nil
	if isKnown && p.uid != 0 && uint64(host.Procs) > limit.Cur/2 { // the kernel does not hold root to it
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
