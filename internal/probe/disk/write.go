package disk

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// roundTrip writes 16 bytes to a new file in the directory and reads them back.
func roundTrip(dir string, sync bool) error {
	file, err := namelessFile(dir)
	if err != nil {
		return err
	}
	return writeAndReadBack(file, sync)
}

// writeAndReadBack closes the file.
func writeAndReadBack(file *os.File, sync bool) error {
	defer file.Close()
	var written, read [16]byte
	_, _ = rand.Read(written[:]) // documented never to fail
	if _, err := file.Write(written[:]); err != nil {
		return err
	}
	if sync {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	if _, err := file.ReadAt(read[:], 0); err != nil {
		return err
	}
	if read != written {
		return errors.New("the file does not hold what was written")
	}
	return nil
}

// namelessFile leaves nothing behind after a crash, and nothing for the NodeManager's content check to trip over.
func namelessFile(dir string) (*os.File, error) {
	file, err := openTmpfile(dir)
	if !lacksTmpfile(err) {
		return file, err
	}
	file, err = os.CreateTemp(dir, ".yarn_health_exporter-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func openTmpfile(dir string) (*os.File, error) {
	return os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600)
}

// lacksTmpfile reports whether the error is from a filesystem or a kernel without O_TMPFILE.
func lacksTmpfile(err error) bool {
	return errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EISDIR)
}

// WriteInterval is the time between two background writes to one filesystem.
const WriteInterval = time.Minute

// BackgroundWrites finds a dead device. Its filesystem answers stat and statfs from the cache, and only a synced write fails.
// It is safe for concurrent use.
type BackgroundWrites struct {
	Threads *probe.Threads

	mu       sync.Mutex
	byDevice map[uint64]*backgroundWrite
}

// backgroundWrite is the latest write to one filesystem. The gate's value is the error text, or empty after a success.
type backgroundWrite struct {
	gate    probe.Gate[string]
	call    *probe.Call[string]
	started time.Time
}

// StartDue takes a directory for each device, and begins the writes that are due. It returns the time until the next is.
// A write that takes longer than the timeout marks its filesystem as unresponsive.
func (w *BackgroundWrites) StartDue(dirs map[uint64]string, limits verdict.Limits, timeout time.Duration) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byDevice == nil {
		w.byDevice = map[uint64]*backgroundWrite{}
	}
	next := WriteInterval
	for device, dir := range dirs {
		write := w.byDevice[device]
		if write == nil {
			write = &backgroundWrite{}
			w.byDevice[device] = write
		}
		if wait := WriteInterval - time.Since(write.started); wait > 0 {
			next = min(next, wait)
			continue
		}
		write.started = time.Now()
		write.call = write.gate.Start(timeout, func() (fault string) {
			_ = w.Threads.Use(Timeout, func() { fault = tryWrite(dir, limits) }) // if no thread is free, the disk is not to blame
			return fault
		})
	}
	return next
}

// Hazards returns the hazard that the latest write found on each device. It waits for running writes until the context ends.
func (w *BackgroundWrites) Hazards(ctx context.Context) map[uint64]Hazard {
	calls := map[uint64]*probe.Call[string]{}
	w.mu.Lock()
	for device, write := range w.byDevice {
		calls[device] = write.call
	}
	w.mu.Unlock()
	hazards := map[uint64]Hazard{}
	for device, call := range calls {
		switch outcome := call.Wait(ctx); {
		case outcome.Value != nil && *outcome.Value != "":
			hazards[device] = Hazard{WriteFailed, *outcome.Value}
		case outcome.Slow:
			hazards[device] = Hazard{Unresponsive, "a write of 16 bytes has not returned in time"}
		}
	}
	return hazards
}

// tryWrite returns why the disk has refused a write, or "".
// It never makes a file with a name: the NodeManager's content check fails a directory in which one vanishes.
func tryWrite(dir string, limits verdict.Limits) string {
	if !shouldTakeWrite(dir, limits) {
		return ""
	}
	file, err := openTmpfile(dir)
	if err == nil {
		err = writeAndReadBack(file, true)
	}
	// The directory may have filled up or been closed just now. YARN sees that itself.
	if err == nil || lacksTmpfile(err) || probe.OutOfResources(err) || errors.Is(err, os.ErrNotExist) || !shouldTakeWrite(dir, limits) {
		return ""
	}
	return err.Error()
}

// shouldTakeWrite reports whether a write to the directory ought to succeed. It is also false near YARN's limit,
// so that our one block cannot make the NodeManager's check fail.
func shouldTakeWrite(dir string, limits verdict.Limits) bool {
	const room = 64 << 10
	fs, err := statfs(dir)
	if err != nil || !allows(dir, unix.W_OK|unix.X_OK) {
		return false
	}
	space := spaceOf(fs)
	hasInodes := fs.Files == 0 || fs.Ffree > 1
	return hasInodes && min(space.Usable, limits.Headroom(space, limits.Fail)) > room
}
