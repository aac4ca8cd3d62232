package process

import (
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"yarn_health_exporter/internal/account"
)

// Orphan is a container that has outlived the NodeManager which started it, and that the present one does not know.
type Orphan struct {
	Container string
	// User is empty if we can read only the process's command line.
	User string
	// PID is that of its command, if that can be told.
	PID int
}

var (
	// A NodeManager that starts without recovery renames its usercache, and deletes it.
	abandonedDir = regexp.MustCompile(`^(.*)/usercache_DEL_\d+/([^/]+)/appcache/application_[\d_]+/(container_[e\d_]+)`)
	// The shell that runs a container's command redirects its output.
	redirection = regexp.MustCompile(`> *"?(/\S*)/application_[\d_]+/(container_[e\d_]+)/`)
)

// Orphans finds the containers among the processes that are older than this NodeManager. localDirs and logDirs exclude another NodeManager's.
// We cannot read the working directory of another user's process. Its command line is used instead, unless recovery is on and may have adopted it.
func (p Process) Orphans(localDirs, logDirs []string, recovers bool) (orphans []Orphan) {
	defer account.BorrowGroup(p.gid)()
	procs, _ := procfs.AllProcs() // what we cannot see is not listed
	slices.SortFunc(procs, func(a, b procfs.Proc) int { return a.PID - b.PID })
	for _, proc := range procs {
		stat, err := proc.Stat()
		// An operator's shell may stand in a container's directory. A container has no terminal.
		if err != nil || stat.Starttime >= p.startTicks || stat.VSize == 0 || stat.TTY != 0 {
			continue
		}
		orphan := Orphan{PID: stat.PID}
		dir, err := proc.Cwd()
		if match := abandonedDir.FindStringSubmatch(dir); match != nil && slices.Contains(localDirs, match[1]) {
			orphan.User, orphan.Container = match[2], match[3]
		} else if err != nil && !recovers && stat.Session == stat.PID {
			args, _ := proc.CmdLine() // it may have ended
			if match := redirection.FindStringSubmatch(strings.Join(args, " ")); match != nil && slices.Contains(logDirs, match[1]) {
				orphan.Container = match[2]
			}
		}
		i := slices.IndexFunc(orphans, func(known Orphan) bool { return known.Container == orphan.Container })
		switch {
		case orphan.Container == "":
		case i < 0:
			orphans = append(orphans, orphan)
		case stat.Session == stat.PID: // the executor's wrapper is in the old NodeManager's group, and the command leads one of its own
			orphans[i] = orphan
		}
	}
	return orphans
}
