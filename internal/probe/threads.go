package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// reservedThreads are for the Go runtime and the few other calls that can hang.
	reservedThreads = 12
	// plentyOfThreads is more than the largest configuration can use.
	plentyOfThreads = 10_000
	cgroupRoot      = "/sys/fs/cgroup"
)

// Threads limits how many calls may be blocked on disks at once. Each holds a thread,
// and the Go runtime crashes when the kernel refuses it another.
type Threads struct {
	inUse chan struct{}
	limit string
}

// NewThreads sets the limit to half of the threads that ulimit and cgroups still allow, as health scripts need some too.
// It fails if too few are left.
func NewThreads() (*Threads, error) {
	spare, limit := plentyOfThreads, "the exporter's own limit"
	var user unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &user) == nil && user.Cur != unix.RLIM_INFINITY && os.Geteuid() != 0 {
		spare, limit = min(spare, int(user.Cur)-ThreadsOf(os.Geteuid())), fmt.Sprintf("ulimit -u (LimitNPROC) is %d", user.Cur)
	}
	cgroups, _ := os.ReadFile("/proc/self/cgroup") // without it, no such limit can be seen
	for line := range strings.Lines(string(cgroups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // the id, the controller (none in cgroup v2) and the path
		if len(fields) < 3 || fields[1] != "" && fields[1] != "pids" {
			continue
		}
		for dir := filepath.Join(cgroupRoot, fields[1], fields[2]); strings.HasPrefix(dir, cgroupRoot); dir = filepath.Dir(dir) {
			most := ReadNumber(dir + "/pids.max")
			if left := most - ReadNumber(dir+"/pids.current"); most > 0 && left < spare {
				spare, limit = left, fmt.Sprintf("%s/pids.max (TasksMax) is %d", dir, most)
			}
		}
	}
	if spare < reservedThreads+2 {
		return nil, fmt.Errorf("%s, which leaves room for %d more threads; the exporter needs at least %d", limit, max(spare, 0), reservedThreads+2)
	}
	return &Threads{make(chan struct{}, (spare-reservedThreads)/2), limit}, nil
}

// Use runs a call that may block on a disk. It fails if no thread becomes free in time.
func (t *Threads) Use(wait time.Duration, call func()) error {
	select {
	case t.inUse <- struct{}{}: // the usual case needs no timer
	default:
		select {
		case t.inUse <- struct{}{}:
		case <-time.After(wait):
			return fmt.Errorf("all %d threads for disks are blocked, because %s", cap(t.inUse), t.limit)
		}
	}
	defer func() { <-t.inUse }()
	call()
	return nil
}

// ThreadsOf counts the threads of a user's processes, as far as /proc shows them.
func ThreadsOf(uid int) (threads int) {
	pids, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	for _, pid := range pids {
		var tasks unix.Stat_t
		if unix.Stat(pid+"/task", &tasks) == nil && int(tasks.Uid) == uid {
			threads += int(tasks.Nlink) - 2 // a link for each thread, and for . and ..
		}
	}
	return threads
}

// ReadNumber reads a cgroup's counter or limit. It returns 0 for a missing file, and for "max".
func ReadNumber(path string) int {
	text, _ := os.ReadFile(path)
	number, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return number
}
