package process

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/account"
)

// The NodeManager's threads, by the 15 characters of a name that Linux keeps.
const (
	timerThread         = "HealthReporterS" // HealthReporterService-Timer, from Hadoop 3.3
	timerThreadBefore33 = "NodeHealthMonit" // NodeHealthMonitor-Timer
	listenerThread      = "IPC Server list" // IPC Server listener
)

// ErrNoListener is from a NodeManager that is still starting, or whose JVM does not name its threads, as before Java 8u222.
var ErrNoListener = errors.New("the NodeManager has no thread named IPC Server listener")

// ScriptTimer is the thread on which a NodeManager runs its health script at a fixed rate.
type ScriptTimer struct {
	// Started is when the thread began. The fixed rate counts from a moment between that and Scheduled.
	// With run-before-startup, a whole run of the script lies between the two.
	Started, Scheduled time.Time

	process Process
	thread  int
}

// ScriptTimer is nil if the NodeManager runs no health script.
func (p Process) ScriptTimer() (*ScriptTimer, error) {
	threads, err := p.threadsOldestFirst()
	if err != nil {
		return nil, err
	}
	timer := slices.IndexFunc(threads, func(t procfs.ProcStat) bool { return t.Comm == timerThread || t.Comm == timerThreadBefore33 })
	// The NodeManager starts its services in order: the health checker, and later its first RPC server.
	later := threads[timer+1:]
	listener := slices.IndexFunc(later, func(t procfs.ProcStat) bool { return t.Comm == listenerThread })
	if listener < 0 {
		return nil, ErrNoListener
	}
	if timer < 0 {
		return nil, nil
	}
	return &ScriptTimer{
		Started: timeOfTick(threads[timer].Starttime), Scheduled: timeOfTick(later[listener].Starttime),
		process: p, thread: threads[timer].PID,
	}, nil
}

func (p Process) threadsOldestFirst() (stats []procfs.ProcStat, err error) {
	threads, err := procfs.AllThreads(p.PID)
	if err != nil {
		return nil, err
	}
	for _, thread := range threads {
		stat, err := thread.Stat()
		if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) { // it has ended meanwhile
			continue
		}
		if err != nil {
			return nil, err
		}
		stats = append(stats, stat)
	}
	slices.SortStableFunc(stats, func(a, b procfs.ProcStat) int { return int(a.Starttime) - int(b.Starttime) })
	return stats, nil
}

// RunsScript reports whether the NodeManager's run of the script is going on.
func (t *ScriptTimer) RunsScript() (bool, error) {
	defer account.BorrowGroup(t.process.gid)()
	dir := fmt.Sprintf("/proc/%d/task/%d/", t.process.PID, t.thread)
	children, err := os.ReadFile(dir + "children")
	if err != nil {
		return false, err
	}
	// A script that has exited may have left a child that holds its output open. The thread then still reads the pipe.
	waitsIn, _ := os.ReadFile(dir + "wchan") // some kernels do not say
	return len(children) > 0 || strings.Contains(string(waitsIn), "pipe"), nil
}

// Sleeps is false if the timer thread is running, or is frozen and so may be late for a run.
func (t *ScriptTimer) Sleeps() bool {
	stat, err := readStat(t.thread)
	return err == nil && stat.State == "S"
}

// Age is the time since the process's start, whatever has been done to the clock.
func (p Process) Age() time.Duration { return time.Since(timeOfTick(p.startTicks)) }

// Uptime is the time since the host's boot.
func Uptime() time.Duration {
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // every kernel has this clock
	return time.Duration(uptime.Nano())
}

// timeOfTick converts a start time from /proc. procfs's own conversion can be a second early.
func timeOfTick(ticks uint64) time.Time {
	const tick = 10 * time.Millisecond
	return time.Now().Add(time.Duration(ticks)*tick - Uptime())
}
