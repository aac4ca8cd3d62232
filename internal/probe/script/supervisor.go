package script

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Each run has a supervisor, which is this binary started again under another name. It exists for two reasons:
// starting a file on a hung mount freezes the whole process that tries, and only a subreaper of the run's own
// can find every process that the script leaves behind.
//
// Its arguments are the working directory and the command. On descriptor 3 it writes the script's PID, and later its ending.
// It kills what is left when it gets a signal, or when its standard input closes, as that also does when the exporter dies.
const (
	supervisorName = "yarn_health_exporter: script supervisor"
	endingFD       = 3
	// cleanUpTime is the time between SIGTERM and SIGKILL. A lock or scratch file left behind would make the NodeManager's own runs fail.
	cleanUpTime = 250 * time.Millisecond
)

// ending is how the script's own process ended.
type ending struct {
	StartError syscall.Errno
	Status     syscall.WaitStatus
}

// SuperviseIfAsked never returns in a supervisor. It must come first in main.
func SuperviseIfAsked() {
	if len(os.Args) >= 3 && os.Args[0] == supervisorName {
		supervise(os.Args[1], os.Args[2:])
		os.Exit(0)
	}
}

func supervise(dir string, command []string) {
	// On a hung mount the thread that starts the script is stuck in vfork. It keeps its processor and would block
	// a garbage collection, and the goroutine that kills must still run.
	runtime.GOMAXPROCS(2)
	debug.SetGCPercent(-1)
	syscall.CloseOnExec(endingFD)
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return
	}
	stdinOpen, stdinClosed := context.WithCancel(context.Background())
	stopped, _ := signal.NotifyContext(stdinOpen, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // an error ends the run just as well
		stdinClosed()
	}()
	var decided atomic.Bool // whoever sets it decides whether the script starts at all
	go func() {
		<-stopped.Done()
		if decided.CompareAndSwap(false, true) {
			os.Exit(0)
		}
		signalDescendants(syscall.SIGTERM)
		time.Sleep(cleanUpTime)
		for pause := 10 * time.Millisecond; ; pause *= 2 {
			signalDescendants(syscall.SIGKILL)
			time.Sleep(pause)
		}
	}()
	if os.Chdir(dir) != nil { // the NodeManager may sit in a directory that nobody can enter any more
		_ = os.Chdir("/")
	}
	var neverWritten [2]int
	if unix.Pipe2(neverWritten[:], unix.O_CLOEXEC) != nil || !decided.CompareAndSwap(false, true) {
		return
	}
	endings := json.NewEncoder(os.NewFile(endingFD, "ending"))
	script, err := spawn(command, neverWritten[0])
	_ = os.Stdout.Close()
	_ = os.Stderr.Close()
	_ = endings.Encode(script) // fails only if the exporter has gone
	if errno, failed := errors.AsType[syscall.Errno](err); failed {
		_ = endings.Encode(ending{StartError: errno})
	}
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid == script && stopped.Err() == nil: // otherwise we killed it, which is no result
			_ = endings.Encode(ending{Status: status})
		}
	}
}

// spawn starts the script as Java does: without a shell, unless the kernel does not know the file's format.
func spawn(command []string, stdin int) (int, error) {
	attributes := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{uintptr(stdin), 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true}}
	pid, err := syscall.ForkExec(command[0], command, attributes)
	if errors.Is(err, syscall.ENOEXEC) {
		return syscall.ForkExec("/bin/sh", append([]string{"/bin/sh"}, command...), attributes)
	}
	return pid, err
}

func signalDescendants(signal syscall.Signal) {
	processes, _ := procfs.AllProcs() // what is missed now is found on the next pass
	children := map[int][]int{}
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], process.PID)
		}
	}
	for doomed := children[os.Getpid()]; len(doomed) > 0; doomed = doomed[1:] {
		_ = syscall.Kill(doomed[0], signal)
		doomed = append(doomed, children[doomed[0]]...)
		delete(children, doomed[0])
	}
}
