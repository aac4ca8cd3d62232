// Package process finds the NodeManager among this host's processes and reads how it was started.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/internal/account"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/probe"
)

// Process is a running NodeManager.
type Process struct {
	PID        int
	Started    time.Time
	ConfDir    string // absolute; empty if neither its classpath nor its environment names one
	WorkDir    string
	Output     string // where its stderr goes: a path, or something like pipe:[1]
	Env        []string
	Zone       *time.Location    // in which it writes times
	Properties map[string]string // the JVM's -D options
	Overrides  []conf.Property   // -D after the main class
	ConfFiles  []string          // -conf after the main class, made absolute
	Version    string            // from the name of a Hadoop jar, or empty

	// Unit is its systemd service, and DockerID its Docker container. Either may be empty.
	Unit, DockerID string
	// AgentPorts are the numbers in its options for JMX and agents, which listen on ports of their own.
	AgentPorts []string

	startTicks uint64
	uid, gid   int
}

// Is reports whether the two are one process, and not just one PID.
func (p Process) Is(other Process) bool {
	return p.PID == other.PID && p.startTicks == other.startTicks
}

// Exited is false if the exporter is out of descriptors and cannot tell. It never blocks.
func (p Process) Exited() bool {
	stat, err := readStat(p.PID)
	return !probe.OutOfResources(err) && (err != nil || stat.Starttime != p.startTicks || stat.State == "Z")
}

// Found is the NodeManagers on this host.
type Found struct {
	// Own run under our uid. Foreign run under another uid, or we may not inspect them. Both have the oldest first.
	// Any container can give itself a NodeManager's command line, so only Own are trusted.
	Own     []Process
	Foreign []Foreign
	// OwnErr is why Own may be incomplete, and OthersHidden is set if Foreign may be.
	OwnErr       error
	OthersHidden bool
}

const (
	// While no NodeManager runs, a search is made every few seconds, and a busy host has thousands of processes.
	// So a search looks at the new ones, and at only about this many of the rest, in turn.
	oldProcessesPerSearch = 100
	// newForSearches gives Hadoop's start script the time to replace itself with the JVM.
	newForSearches = 8
)

// Finder searches /proc. It is not safe for concurrent use.
type Finder struct {
	// program is the name of a JVM's process.
	program  string
	searches int
	// newUntil has, for each PID that has been seen, the last search in which it counts as new.
	newUntil map[int]int
}

// NewFinder returns a finder that has seen no process yet.
func NewFinder() *Finder { return &Finder{program: "java"} }

// Find looks at every process the first time, and whenever thorough is set.
// It can block for as long as some JVM is stuck on a disk while it maps memory.
func (f *Finder) Find(thorough bool) Found {
	jvms, err := f.listJVMs(thorough)
	if err != nil {
		return Found{OwnErr: fmt.Errorf("cannot list processes: %w", err), OthersHidden: true}
	}
	_, err = readStat(1) // fails if /proc is mounted with hidepid
	found := Found{OthersHidden: err != nil}
	var nodeManagers []int
	for _, stat := range jvms {
		// With the default executor, containers run as the NodeManager's user and can copy its command line.
		if descends(stat, nodeManagers) {
			continue
		}
		process, err := describe(stat)
		if errors.Is(err, errNotNodeManager) || process.Exited() {
			continue
		}
		nodeManagers, f.newUntil[stat.PID] = append(nodeManagers, stat.PID), f.searches+1
		switch {
		case errors.Is(err, fs.ErrPermission):
			found.OwnErr, found.Foreign = fmt.Errorf("process %d: %w", stat.PID, err), append(found.Foreign, process.AsForeign())
		case err != nil:
			found.OwnErr, found.OthersHidden = fmt.Errorf("process %d: %w", stat.PID, err), true
		case process.uid != os.Geteuid():
			found.Foreign = append(found.Foreign, process.AsForeign())
		case process.WorkDir != "" && !process.inContainer(): // an exiting process has lost its directory
			found.Own = append(found.Own, process)
		}
	}
	return found
}

// listJVMs returns them oldest first. It reads only comm and stat, which take no lock on a process's memory as cmdline does.
func (f *Finder) listJVMs(thorough bool) (jvms []procfs.ProcStat, err error) {
	procs, err := procfs.AllProcs()
	if err != nil || len(procs) == 0 {
		return nil, cmp.Or(err, errors.New("/proc is empty"))
	}
	f.searches++
	newUntil, turns := make(map[int]int, len(procs)), 1+len(procs)/oldProcessesPerSearch
	for _, proc := range procs {
		until, seen := f.newUntil[proc.PID]
		if !seen && f.newUntil != nil {
			until = f.searches + newForSearches
		}
		newUntil[proc.PID] = until
		if seen && !thorough && until < f.searches && (proc.PID+f.searches)%turns != 0 {
			continue
		}
		var stat procfs.ProcStat
		name, err := proc.Comm() // several times cheaper than its stat
		if name == f.program {
			stat, err = proc.Stat()
		}
		if probe.OutOfResources(err) {
			return nil, err
		} else if stat.Comm == f.program {
			jvms = append(jvms, stat)
		}
	}
	f.newUntil = newUntil
	slices.SortFunc(jvms, func(a, b procfs.ProcStat) int { return cmp.Or(cmp.Compare(a.Starttime, b.Starttime), a.PID-b.PID) })
	return jvms, nil
}

func readStat(pid int) (procfs.ProcStat, error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return proc.Stat()
}

func descends(child procfs.ProcStat, ancestors []int) bool {
	for len(ancestors) > 0 && !slices.Contains(ancestors, child.PPID) {
		parent, err := readStat(child.PPID)
		if err != nil || parent.Starttime > child.Starttime { // a younger "parent" has only reused the PID
			return false
		}
		child = parent
	}
	return len(ancestors) > 0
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

var errNotNodeManager = errors.New("not a NodeManager")

// describe reads a NodeManager's details from /proc. Of another user's NodeManager it reads only the uid and gid.
func describe(stat procfs.ProcStat) (p Process, err error) {
	p = Process{PID: stat.PID, startTicks: stat.Starttime}
	proc, err := procfs.NewProc(stat.PID)
	if err != nil {
		return p, err
	}
	args, err := proc.CmdLine()
	command := parseCommand(args)
	if !probe.OutOfResources(err) && !command.isNodeManager() {
		return p, errNotNodeManager
	}
	status, statusErr := proc.NewStatus()
	p.uid, p.gid = int(status.UIDs[0]), int(status.GIDs[0])
	if err := cmp.Or(err, statusErr); err != nil || p.uid != os.Geteuid() {
		return p, err
	}
	defer account.BorrowGroup(p.gid)()
	started, startErr := stat.StartTime()
	env, envErr := proc.Environ()
	workDir, dirErr := proc.Cwd()
	if err := cmp.Or(startErr, envErr, dirErr); err != nil {
		return p, err
	}
	p.Started, p.Env, p.WorkDir = time.UnixMilli(int64(started*1000)), env, workDir
	p.Output, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/2", p.PID)) // it may be closed
	p.Unit, p.DockerID = unitOf(proc), p.Mounts().dockerID()
	p.apply(command)
	p.Zone = p.zone()
	return p, nil
}

// unitOf returns the service in the process's cgroup path.
func unitOf(proc procfs.Proc) (unit string) {
	cgroups, _ := proc.Cgroups() // a kernel may have none
	for _, cgroup := range cgroups {
		isSystemds := cgroup.HierarchyID == 0 || slices.Contains(cgroup.Controllers, "name=systemd")
		for name := range strings.SplitSeq(cgroup.Path, "/") {
			if isSystemds && strings.HasSuffix(name, ".service") {
				unit = name
			}
		}
	}
	return unit
}

// Foreign is a process that claims to be a NodeManager but is not monitored. Any user can start one,
// so it holds only what the kernel reports, and nothing from its command line or environment.
type Foreign struct {
	PID, UID, GID int
	Groups        []int
	Started       time.Time
	// User and Group are names, or else the numbers.
	User, Group string
	// OtherRoot is set if it has another root filesystem than we have, as when either of us is in a container.
	OtherRoot bool
	// Readable is set if it runs under our uid and we can inspect it.
	Readable bool
	// PrintsToSocket is set if its stderr is one, as under journald. Only root can tell that of another user's process.
	PrintsToSocket bool
}

var groupsLine = regexp.MustCompile(`(?m)^Groups:(.*)`)

// AsForeign describes the process by what the kernel reports.
func (p Process) AsForeign() Foreign {
	s := Foreign{PID: p.PID, UID: p.uid, GID: p.gid, User: strconv.Itoa(p.uid), Group: strconv.Itoa(p.gid), OtherRoot: !p.Mounts().Shared("/")}
	s.Started = timeOfTick(p.startTicks)
	s.Readable = p.WorkDir != ""
	output, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/2", p.PID))
	s.PrintsToSocket = strings.HasPrefix(output, "socket:")
	if account, err := user.LookupId(s.User); err == nil {
		s.User = account.Username
	}
	if group, err := user.LookupGroupId(s.Group); err == nil {
		s.Group = group.Name
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID)) // one that has just exited has no groups
	if line := groupsLine.FindSubmatch(status); line != nil {
		for group := range strings.FieldsSeq(string(line[1])) {
			id, _ := strconv.Atoi(group) // the kernel writes only numbers
			s.Groups = append(s.Groups, id)
		}
	}
	return s
}
