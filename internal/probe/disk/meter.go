package disk

import (
	"context"
	"runtime"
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
	_ = m.Threads.Use(Patience, func() {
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
