// Package disk checks YARN's directories as the current user, and leaves nothing behind in them.
package disk

import (
	"errors"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// HazardKind is a fault that YARN's own check misses.
type HazardKind string

// The hazards.
const (
	Unresponsive    HazardKind = "unresponsive"
	NoInodes        HazardKind = "no_inodes"
	FilesystemError HazardKind = "filesystem_error"
	Unmounted       HazardKind = "unmounted"
	WriteFailed     HazardKind = "write_failed"
)

// Hazard is one such fault, with what was seen.
type Hazard struct {
	Kind   HazardKind `json:"hazard"`
	Detail string     `json:"detail"`
}

// Observation is the result of one probe of a directory.
type Observation struct {
	Facts      verdict.DirFacts
	Hazards    []Hazard
	MountPoint string
	// Device identifies the filesystem, even if it is mounted in several places.
	Device uint64
	// NoExec is the mount option.
	NoExec bool
	// Err is set if a check was left out because the exporter is out of descriptors, memory or threads.
	// Skipped is set too if all of them were.
	Err     error
	Skipped bool
}

// Timeout is how long a disk may take before it counts as unresponsive.
const Timeout = 2 * time.Second

// Round is what the probes of one scrape share.
type Round struct {
	// Validator and WriteProbe ask for the checks that write a file: the NodeManager's read-write validator, and --dirs.write-probe.
	Validator, WriteProbe bool
	Ext4                  *Ext4
	// ext4Faults caches each device's fault for this scrape, as a disk usually holds two directories.
	ext4Faults sync.Map
}

func (r *Round) ext4Fault(device uint64) (string, error) {
	if fault, known := r.ext4Faults.Load(device); known {
		return fault.(string), nil
	}
	fault, err := r.Ext4.fault(device)
	if err == nil {
		r.ext4Faults.Store(device, fault)
	}
	return fault, err
}

// Prober looks at one directory, with at most one probe in flight.
type Prober struct {
	path    string
	threads *probe.Threads
	gate    probe.Gate[Observation]
	mount   mountWatch
}

// NewProber takes an absolute path.
func NewProber(path string, threads *probe.Threads) *Prober {
	return &Prober{path: path, threads: threads}
}

// Start begins a probe, or joins the one that has not returned.
func (p *Prober) Start(round *Round) *probe.Call[Observation] {
	return p.gate.Start(Timeout, func() (seen Observation) {
		// Give up early, or other disks that hold every thread would make this one look unresponsive.
		if err := p.threads.Use(Timeout/4, func() { seen = p.observe(round) }); err != nil {
			seen.Err, seen.Skipped = err, true
		}
		return seen
	})
}

// WasSlow reports whether the latest probe returned late.
func (p *Prober) WasSlow() bool { return p.gate.Last().Slow }

func (p *Prober) observe(round *Round) (seen Observation) {
	facts := &seen.Facts
	hazard := func(kind HazardKind, detail string) { seen.Hazards = append(seen.Hazards, Hazard{kind, detail}) }
	// diskFault keeps the exporter's own errors from being blamed on the disk.
	diskFault := func(err error) bool {
		if probe.OutOfResources(err) {
			seen.Err = err
			return false
		}
		return err != nil
	}

	var stat unix.Stat_t
	existing, dangling, err := nearestExisting(p.path, &stat)
	if err != nil {
		facts.Access = verdict.CannotCreate
		if brokenFilesystem(err) {
			hazard(FilesystemError, "stat fails: "+err.Error())
		}
		return seen
	}
	facts.Missing = existing != p.path
	if !facts.Missing {
		facts.Access = accessFault(p.path, stat.Mode&unix.S_IFMT == unix.S_IFDIR)
	} else if dangling || !allows(existing, unix.W_OK|unix.X_OK) {
		facts.Access = verdict.CannotCreate
	}

	fs, err := statfs(existing)
	if err != nil {
		hazard(FilesystemError, "statfs fails: "+err.Error()) // Java then sees a size of 0
	}
	facts.Space = spaceOf(fs)
	seen.NoExec = fs.Flags&unix.ST_NOEXEC != 0
	if fs.Files > 0 && fs.Ffree == 0 {
		facts.MkdirFails = true
		hazard(NoInodes, "every inode is in use")
	}
	if fs.Type == unix.EXT4_SUPER_MAGIC {
		facts.MkdirFails = facts.MkdirFails || fs.Bavail == 0 // here a directory takes a block
		if fault, err := round.ext4Fault(stat.Dev); !diskFault(err) && fault != "" {
			facts.MkdirFails = true
			hazard(FilesystemError, "the kernel has marked the filesystem "+fault)
		}
	}
	if why, err := p.mount.update(p.path, existing, stat.Dev); !diskFault(err) && why != "" {
		hazard(Unmounted, why)
	}
	seen.MountPoint, seen.Device = p.mount.current, stat.Dev

	if facts.Access == "" && !facts.Missing {
		facts.RoundTripFails = round.Validator && diskFault(roundTrip(p.path, false))
		if round.WriteProbe {
			if err := roundTrip(p.path, true); diskFault(err) {
				hazard(WriteFailed, err.Error())
			}
		}
	}
	return seen
}

func statfs(path string) (fs unix.Statfs_t, err error) {
	err = uninterrupted(func() error { return unix.Statfs(path, &fs) })
	return fs, err
}

func spaceOf(fs unix.Statfs_t) verdict.Space {
	return verdict.Space{Total: int64(fs.Blocks) * fs.Frsize, Usable: int64(fs.Bavail) * fs.Frsize}
}

// brokenFilesystem tells a failed device, FUSE daemon or NFS server from a wrong path or permission.
func brokenFilesystem(err error) bool {
	return errors.Is(err, unix.EIO) || errors.Is(err, unix.ENOTCONN) || errors.Is(err, unix.ESTALE) || errors.Is(err, unix.EUCLEAN)
}

// nearestExisting stats the path or, while that is missing, its parents. A dangling link on the way cannot be created.
func nearestExisting(path string, stat *unix.Stat_t) (existing string, dangling bool, err error) {
	for {
		err := uninterrupted(func() error { return unix.Stat(path, stat) })
		if !errors.Is(err, unix.ENOENT) || path == "/" {
			return path, dangling, err
		}
		dangling = dangling || unix.Lstat(path, stat) == nil
		path = filepath.Dir(path)
	}
}

// accessFault is the basic validator's checks of something that exists.
func accessFault(path string, isDir bool) verdict.Cause {
	switch {
	case !isDir:
		return verdict.NotDirectory
	case allows(path, unix.R_OK|unix.W_OK|unix.X_OK):
		return ""
	case !allows(path, unix.R_OK):
		return verdict.NotReadable
	case !allows(path, unix.W_OK):
		return verdict.NotWritable
	case !allows(path, unix.X_OK):
		return verdict.NotExecutable
	}
	return ""
}

// allows is access(2), which honours groups, ACLs, immutable flags and read-only mounts.
func allows(path string, mode uint32) bool {
	return uninterrupted(func() error { return unix.Access(path, mode) }) == nil
}

// uninterrupted repeats a call that a signal cut short. On FUSE and NFS the runtime's own signals can do that.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
