package ledger

import (
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalBase is what a shell adds to the number of the signal that has ended its child.
const signalBase = 128

// SIGKILL is the exit code after that signal.
const SIGKILL = signalBase + 9

// CauseOfExit returns Signal or ExitCode. Not every code above 128 is a signal: a Java program that exits with -1 gives 255.
func CauseOfExit(code int) Cause {
	if code > signalBase && unix.SignalName(syscall.Signal(code-signalBase)) != "" {
		return Signal
	}
	return ExitCode
}

// What describes how they ended. It follows a count, as in "3 failed to launch".
func (e *Entry) What() string {
	switch e.Cause {
	case Succeeded:
		return "succeeded"
	case Stopped:
		return e.Stopper.What()
	case ExitCode:
		return fmt.Sprintf("died with exit code %d", e.ExitCode)
	case Signal:
		return "died of " + unix.SignalName(syscall.Signal(e.ExitCode-signalBase))
	case PhysicalMemory:
		return "killed for physical memory"
	case VirtualMemory:
		return "killed for virtual memory"
	case LogSize:
		return "killed for the size of their logs"
	case TaskError:
		return "failed"
	case Fetch:
		return "could not fetch from " + e.Source
	case Download:
		return "failed during localization"
	case Launch:
		return "failed to launch"
	}
	return "refused"
}

// What follows a count, as Entry.What does.
func (s Stopper) What() string {
	switch s {
	case ByAM:
		return "stopped by their ApplicationMasters"
	case ByRestart:
		return "ended by the NodeManager's stop"
	case ByYARN:
		return "killed by YARN when the node became unhealthy"
	}
	return "stopped"
}

// Unit is what they are, in the plural.
func (e *Entry) Unit() string {
	if e.IsTask() {
		return "tasks"
	}
	return "containers"
}

// Whose names their applications and users, or counts them if they are many.
func (e Entries) Whose() string {
	applications, users := e.Applications(), e.Users()
	var whose string
	switch len(applications) {
	case 0:
		return "of applications that the log does not name"
	case 1:
		whose = "all of " + applications[0]
	case 2:
		whose = "of " + strings.Join(applications, " and ")
	default:
		whose = fmt.Sprintf("of %d applications", len(applications))
	}
	switch len(users) {
	case 0:
		return whose
	case 1, 2:
		return whose + " of " + strings.Join(users, " and ")
	}
	return fmt.Sprintf("%s of %d users", whose, len(users))
}
