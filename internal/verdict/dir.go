package verdict

import (
	"time"

	"yarn_health_exporter/internal/hadoop/release"
)

// Kind tells local directories from log directories.
type Kind string

// The kinds.
const (
	Local Kind = "local"
	Log   Kind = "log"
)

// State is what the NodeManager makes of a directory.
type State string

// The states.
const (
	Good     State = "good"
	Full     State = "full"
	Errored  State = "error"
	Unjudged State = "unknown"
)

// Failed reports whether YARN would stop using the directory.
func (s State) Failed() bool { return s == Full || s == Errored }

// Cause is why a directory failed.
type Cause string

// The causes.
const (
	Utilization    Cause = "utilization"
	FreeSpace      Cause = "free_space"
	CannotCreate   Cause = "cannot_create"
	NotDirectory   Cause = "not_directory"
	NotReadable    Cause = "not_readable"
	NotWritable    Cause = "not_writable"
	NotExecutable  Cause = "not_executable"
	ReadWriteCheck Cause = "read_write_check"
	Content        Cause = "content"
)

// Fault is a failed check, with the NodeManager's words for it. The zero value is a pass.
type Fault struct {
	Cause   Cause
	Message string
}

// AccessFault is the basic validator's fault for one of its causes, or a pass for no cause.
func AccessFault(cause Cause, path string) Fault {
	switch cause {
	case CannotCreate:
		return Fault{cause, "Cannot create directory: " + path}
	case NotDirectory:
		return Fault{cause, "Not a directory: " + path}
	case NotReadable:
		return Fault{cause, "Directory is not readable: " + path}
	case NotWritable:
		return Fault{cause, "Directory is not writable: " + path}
	case NotExecutable:
		return Fault{cause, "Directory is not executable: " + path}
	}
	return Fault{}
}

// DiskChecker is the NodeManager's settings for directories.
type DiskChecker struct {
	Enabled    bool
	Interval   time.Duration
	MinHealthy float32
	Limits     Limits
	// ReadWrite picks the read-write validator instead of the basic one.
	ReadWrite    bool
	ContentCheck bool
	Release      release.Version
}

// DirFacts is what was seen of one directory, or of its nearest parent when it is missing.
type DirFacts struct {
	Space   Space
	Missing bool
	// Access is the basic check's failure, if any. A missing directory passes if its parent may be written to.
	Access Cause
	// MkdirFails is set when the filesystem would refuse a new directory although its permissions allow one.
	MkdirFails bool
	// RoundTripFails is set when the read-write validator's file could not be written and read back.
	RoundTripFails bool
	// Content is the content check's complaint.
	Content string
	// Incomplete is set if a check has no result. The directory can then be found bad, but not good.
	Incomplete bool
}

// DirHistory is what the NodeManager's next check of a directory depends on besides the directory itself.
type DirHistory struct {
	Failed bool
	// Created is set once the NodeManager is past creating its missing directories at start.
	Created bool
}

// JudgeDir makes the NodeManager's checks in its order. The first failure wins.
func (c DiskChecker) JudgeDir(path string, facts DirFacts, history DirHistory) (State, Fault) {
	readWriteFault := Fault{ReadWriteCheck, "Disk Check failed!"}
	access := facts.Access
	if facts.Missing && facts.MkdirFails {
		access = CannotCreate
	}
	if c.ReadWrite && (access != "" || facts.RoundTripFails || facts.Missing && history.Created) {
		return Errored, readWriteFault
	}
	if access != "" {
		return Errored, AccessFault(access, path)
	}
	mark := c.Limits.Fail
	if history.Failed {
		mark = c.Limits.Recover
	}
	if fault := c.Limits.check(facts.Space, mark); fault.Cause != "" {
		return Full, fault
	}
	makesTestDirectory := c.Release.Has(release.TestDirectory)
	switch {
	case makesTestDirectory && c.ReadWrite: // this validator wants the test directory to exist, and nothing creates it
		return Errored, readWriteFault
	case makesTestDirectory && facts.MkdirFails:
		return Errored, AccessFault(CannotCreate, path+"/XXXXX") // the NodeManager draws five random characters
	case facts.Content != "":
		return Errored, Fault{Content, facts.Content}
	case facts.Incomplete:
		return Unjudged, Fault{}
	}
	return Good, Fault{}
}
