package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/health"
)

// ContentWatch repeats the content check of one directory in the background, because it walks the whole tree.
type ContentWatch struct {
	// Stop ends the watch.
	Stop context.CancelFunc
	// Walked is closed when the first walk has ended.
	Walked    chan struct{}
	complaint atomic.Pointer[string]
}

// WatchContent walks at once and then at every interval. With an interval of 0 it walks only once.
func WatchContent(ctx context.Context, path string, interval time.Duration) *ContentWatch {
	ctx, stop := context.WithCancel(ctx)
	watch := &ContentWatch{Stop: stop, Walked: make(chan struct{})}
	go func() {
		due := time.Tick(interval)
		watch.complaint.Store(new(checkContent(ctx, path)))
		close(watch.Walked)
		for {
			select {
			case <-ctx.Done():
				return
			case <-due:
				watch.complaint.Store(new(checkContent(ctx, path)))
			}
		}
	}()
	return watch
}

// Result is the latest walk's complaint, if it had one.
func (w *ContentWatch) Result() (complaint string, pending bool) {
	if latest := w.complaint.Load(); latest != nil {
		return *latest, false
	}
	return "", true
}

// checkContent returns the NodeManager's words for the first fault. It lists the whole tree before it checks
// any entry, so a directory that cannot be listed comes first. What vanishes meanwhile is no fault.
func checkContent(ctx context.Context, root string) (complaint string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // the callback returns no error
		if ctx.Err() != nil {
			return fs.SkipAll
		}
		if path == root { // the validator has judged it
			return nil
		}
		var fault string
		if err == nil {
			if fault = entryFault(path, entry); fault != "" {
				_, err = os.Lstat(path)
			}
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, fs.ErrPermission):
			complaint = "java.nio.file.AccessDeniedException: " + path
			return fs.SkipAll
		case err != nil:
			complaint = "java.nio.file.FileSystemException: " + path + ": " + errors.Unwrap(err).Error()
			return fs.SkipAll
		case complaint == "":
			complaint = fault
		}
		return nil
	})
	return complaint
}

func entryFault(path string, entry fs.DirEntry) string {
	isDir := entry.IsDir()
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Stat(path)
		isDir = err == nil && target.IsDir()
	}
	if isDir {
		return health.AccessFault(accessFault(path, true), path).Message
	}
	if !allows(path, unix.R_OK) {
		return "Can not read " + path
	}
	return ""
}
