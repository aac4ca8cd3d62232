// Package process finds the NodeManager among this host's processes and reads how it was started.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/internal/hadoop/conf"
)

// Process is a running NodeManager.
type Process struct {
	PID        int
	Started    time.Time
	ConfDir    string // absolute; empty if neither its classpath nor its environment names one
	WorkDir    string
	Env        []string
	Properties map[string]string // the JVM's -D options
	Overrides  []conf.Property   // -D after the main class
	ConfFiles  []string          // -conf after the main class, made absolute
	Version    string            // from the name of a Hadoop jar, or empty

	startTicks uint64
}

// Alive reports whether the process still runs, and not another with its PID. It never blocks.
func (p Process) Alive() bool {
	proc, err := procfs.NewProc(p.PID)
	if err != nil {
		return false
	}
	stat, err := proc.Stat()
	return err == nil && stat.Starttime == p.startTicks && stat.State != "Z"
}

// Find returns the NodeManagers of our own uid, oldest first, and the uid of each that runs as somebody else.
// The error names one of ours that could not be read; the other results hold all the same.
//
// Find can block for as long as some JVM outside the NodeManager is stuck on a disk while it maps memory.
func Find() (own []Process, otherUIDs []int, err error) { return find("java") }

func find(program string) (own []Process, otherUIDs []int, err error) {
	procs, err := procfs.AllProcs()
	if err != nil {
		return nil, nil, fmt.Errorf("listing processes: %w", err)
	}
	// Reading stat takes no lock on a process's memory, as cmdline and environ do, so it narrows the search first.
	type jvm struct {
		proc procfs.Proc
		stat procfs.ProcStat
	}
	var jvms []jvm
	parents := map[int]int{}
	for _, proc := range procs {
		if stat, err := proc.Stat(); err == nil {
			parents[proc.PID] = stat.PPID
			if stat.Comm == program {
				jvms = append(jvms, jvm{proc, stat})
			}
		}
	}
	slices.SortFunc(jvms, func(a, b jvm) int {
		return cmp.Or(cmp.Compare(a.stat.Starttime, b.stat.Starttime), a.proc.PID-b.proc.PID)
	})

	var nodeManagers []int
	for _, j := range jvms {
		// With the default executor, containers run as the NodeManager's user and can copy its command line.
		if descends(j.proc.PID, nodeManagers, parents) {
			continue
		}
		args, _ := j.proc.CmdLine() // none if it has exited
		command := parseCommand(args)
		if !command.isNodeManager() {
			continue
		}
		status, statusErr := j.proc.NewStatus()
		if statusErr != nil {
			continue
		}
		nodeManagers = append(nodeManagers, j.proc.PID)
		if uid := int(status.UIDs[0]); uid != os.Geteuid() {
			otherUIDs = append(otherUIDs, uid)
			continue
		}
		process, readErr := describe(j.proc, j.stat, command)
		switch {
		case !process.Alive():
		case errors.Is(readErr, fs.ErrPermission):
			err = fmt.Errorf("NodeManager process %d has our uid but not our gid, or is privileged: %w", j.proc.PID, readErr)
		case readErr != nil:
			err = fmt.Errorf("NodeManager process %d: %w", j.proc.PID, readErr)
		case process.WorkDir != "" && !process.inContainer(): // an exiting process has lost its directory
			own = append(own, process)
		}
	}
	return own, otherUIDs, err
}

func descends(pid int, ancestors []int, parents map[int]int) bool {
	for range len(parents) { // bounded, because a PID reused during the listing could close a loop
		if pid = parents[pid]; pid == 0 {
			break
		}
		if slices.Contains(ancestors, pid) {
			return true
		}
	}
	return false
}

// inContainer catches a container that has outlived its NodeManager and so no longer descends from it.
func (p Process) inContainer() bool {
	return strings.HasPrefix(p.getenv("CONTAINER_ID"), "container_") || strings.Contains(p.WorkDir, "/appcache/application_")
}

func (p Process) getenv(name string) string {
	for _, entry := range p.Env {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func describe(proc procfs.Proc, stat procfs.ProcStat, command command) (Process, error) {
	p := Process{PID: proc.PID, startTicks: stat.Starttime}
	started, err := stat.StartTime()
	if err != nil {
		return p, err
	}
	p.Started = time.UnixMilli(int64(started * 1000))
	if p.Env, err = proc.Environ(); err != nil {
		return p, err
	}
	if p.WorkDir, err = proc.Cwd(); err != nil {
		return p, err
	}
	p.apply(command)
	return p, nil
}
