package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// The limits of one walk.
const (
	walkTime    = 30 * time.Second
	walkEntries = 3_000_000
)

// Meter measures what fills one filesystem. It is safe for concurrent use.
type Meter struct {
	MountPoint string
	Threads    *probe.Threads
	walking    atomic.Bool
}

// Measure adds up YARN's directories, and returns what it has when a limit is reached.
// It does nothing, and returns false, while an earlier walk still hangs in a system call.
func (m *Meter) Measure(ctx context.Context, dirs []string) (Measurement, bool) {
	if m.walking.Swap(true) {
		return Measurement{}, false
	}
	ctx, stop := context.WithTimeout(ctx, walkTime)
	defer stop()
	c, done := newUsageCounter(m.MountPoint, stop), make(chan bool, 1)
	go func() {
		err := m.Threads.Use(walkTime, func() { atIdlePriority(func() { c.walkAll(ctx, dirs) }) })
		m.walking.Store(false)
		done <- err == nil && ctx.Err() == nil
	}()
	select {
	case whole := <-done:
		return c.result(!whole), true
	case <-ctx.Done():
		return c.result(true), true
	}
}

// Space reads the filesystem's counters, which touches no disk. It is zero if that fails.
func (m *Meter) Space() (space verdict.Space) {
	_ = m.Threads.Use(Timeout, func() {
		if fs, err := statfs(m.MountPoint); err == nil {
			space = spaceOf(fs)
		}
	})
	return space
}

// atIdlePriority lets every other reader of a disk go first, where its I/O scheduler has priorities.
func atIdlePriority(work func()) {
	const thread, idleClass = 1, 3 << 13 // IOPRIO_WHO_PROCESS, and IOPRIO_CLASS_IDLE
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if before, _, errno := unix.Syscall(unix.SYS_IOPRIO_GET, thread, 0, 0); errno == 0 {
		// A sandbox may refuse these, and the walk is still worth making.
		_, _, _ = unix.Syscall(unix.SYS_IOPRIO_SET, thread, 0, idleClass)
		defer func() { _, _, _ = unix.Syscall(unix.SYS_IOPRIO_SET, thread, 0, before) }()
	}
	work()
}

// maxTracked bounds the memory for applications, users and hard links. A real disk has far fewer.
const maxTracked = 20_000

const listedUnreadable = 5

// usageCounter adds up a walk. It has a lock because a walk on a hung mount outlives its reader.
type usageCounter struct {
	mu sync.Mutex
	Measurement
	hardLinks map[uint64]bool
	entries   int
	stop      func()
}

func newUsageCounter(mountPoint string, stop func()) *usageCounter {
	return &usageCounter{stop: stop, hardLinks: map[uint64]bool{}, Measurement: Measurement{
		MountPoint: mountPoint, Time: time.Now(), ByKind: map[Kind]int64{},
		Applications: map[string]Holding{}, Users: map[string]Holding{}, Closed: map[string]bool{},
	}}
}

func (c *usageCounter) walkAll(ctx context.Context, dirs []string) {
	if fs, err := statfs(c.MountPoint); err == nil {
		c.mu.Lock()
		c.UsedBytes = int64(fs.Blocks-fs.Bfree) * fs.Frsize
		c.mu.Unlock()
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	for _, dir := range dirs {
		if ctx.Err() == nil {
			c.walk(ctx, dir, dirs)
		}
	}
}

// walk stays on the root's device and out of the other roots, which may lie inside it.
func (c *usageCounter) walk(ctx context.Context, root string, roots []string) {
	unreadable := func(path string, err error) { c.unreadable(path, strings.TrimPrefix(path, root+"/"), err) }
	var top unix.Stat_t
	if err := unix.Stat(root, &top); err != nil {
		unreadable(root, err)
		return
	}
	visit := func(path string, entry fs.DirEntry) bool {
		if entry.Type()&fs.ModeSymlink != 0 { // a container's directory has hundreds, and they take next to no space
			return false
		}
		var stat unix.Stat_t
		if err := unix.Lstat(path, &stat); err != nil {
			unreadable(path, err)
			return false
		}
		if entry.IsDir() && (stat.Dev != top.Dev || slices.Contains(roots, path)) {
			return false
		}
		c.count(strings.TrimPrefix(path, root+"/"), &stat)
		return true
	}
	walker{visit, unreadable}.walk(ctx, root)
}

func (c *usageCounter) unreadable(path, relative string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// If a YARN directory is the root of a disk, it also holds lost+found and HDFS's directory. We cannot read those, but they hold nothing of YARN's.
	owner := ownerOf(relative)
	isNeighbour := owner.kind == NotYARNs && relative != path
	if isNeighbour || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if c.UnreadableCount < listedUnreadable {
		c.Unreadable = append(c.Unreadable, path)
	}
	c.UnreadableCount++
	if name := cmp.Or(owner.application, owner.user); name != "" && len(c.Closed) < maxTracked {
		c.Closed[name] = true
	}
}

func (c *usageCounter) count(relative string, stat *unix.Stat_t) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries++
	if c.entries == walkEntries {
		c.stop()
	}
	bytes := stat.Blocks * 512
	switch {
	case stat.Nlink <= 1, stat.Mode&unix.S_IFMT == unix.S_IFDIR:
	case c.hardLinks[stat.Ino]:
		return
	case len(c.hardLinks) < maxTracked:
		c.hardLinks[stat.Ino] = true
	default: // the table is full, so give each link an equal share, which adds up to the same total
		bytes /= int64(stat.Nlink)
	}
	owner := ownerOf(relative)
	c.YARNBytes += bytes
	c.ByKind[owner.kind] += bytes
	if owner.application != "" {
		add(c.Applications, owner.application, Holding{owner.user, bytes})
	} else if owner.user != "" {
		add(c.Users, owner.user, Holding{Bytes: bytes})
	}
}

// add adds to a holding. If the table is full, it first drops the smaller half.
func add(holdings map[string]Holding, name string, more Holding) {
	if len(holdings) == maxTracked {
		smallestFirst := func(a, b string) int { return cmp.Compare(holdings[a].Bytes, holdings[b].Bytes) }
		for _, small := range slices.SortedFunc(maps.Keys(holdings), smallestFirst)[:maxTracked/2] {
			delete(holdings, small)
		}
	}
	known := holdings[name]
	holdings[name] = Holding{User: cmp.Or(more.User, known.User), Bytes: known.Bytes + more.Bytes}
}

// result is a copy, as a walk that hangs may go on later.
func (c *usageCounter) result(timedOut bool) Measurement {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.Measurement
	m.Applications, m.Users = maps.Clone(m.Applications), maps.Clone(m.Users)
	m.ByKind, m.Closed, m.Unreadable = maps.Clone(m.ByKind), maps.Clone(m.Closed), slices.Clone(m.Unreadable)
	m.ByKind[NotYARNs] += max(0, m.UsedBytes-m.YARNBytes)
	m.TimedOut = timedOut
	return m
}
