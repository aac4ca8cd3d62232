package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// contentRetry is the pause after a walk that failed through the exporter's own fault.
const contentRetry = 5 * time.Second

// Content is the result of the NodeManager's content check on one directory.
type Content struct {
	// Complaint is the NodeManager's words for the first fault.
	Complaint string
	// Pending is set until the first walk has ended, and Err if the exporter lacked the resources for the latest.
	Pending bool
	Err     error
}

// ContentWatch repeats the content check of one directory in the background, because it walks the whole tree.
type ContentWatch struct {
	Stop context.CancelFunc
	// Walked is closed when the first walk has ended.
	Walked chan struct{}
	latest atomic.Pointer[Content]
}

// WatchContent walks at once and then at every interval. With an interval of 0 it walks only once.
func WatchContent(ctx context.Context, path string, interval time.Duration, threads *probe.Threads) *ContentWatch {
	ctx, stop := context.WithCancel(ctx)
	watch := &ContentWatch{Stop: stop, Walked: make(chan struct{})}
	watch.latest.Store(&Content{Pending: true})
	walked := sync.OnceFunc(func() { close(watch.Walked) })
	go func() {
		for due := time.Tick(interval); ; {
			var content Content
			if err := threads.Use(time.Minute, func() { content = checkContent(ctx, path) }); err != nil {
				content.Err = err
			}
			if ctx.Err() != nil {
				return
			}
			watch.latest.Store(&content)
			walked()
			next := due
			if content.Err != nil {
				next = time.After(contentRetry)
			}
			select {
			case <-ctx.Done():
			case <-next:
			}
		}
	}()
	return watch
}

// Latest never waits for a walk.
func (w *ContentWatch) Latest() Content { return *w.latest.Load() }

// checkContent follows the NodeManager, which lists the whole tree before it checks any entry.
// So a directory that cannot be listed is the complaint, even if a bad entry came first.
func checkContent(ctx context.Context, root string) (content Content) {
	if info, err := os.Lstat(root); err == nil && !info.IsDir() {
		return content // if the configured directory is itself a link, the NodeManager does not enter it
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	unlistable := func(path string, err error) {
		switch {
		case probe.OutOfResources(err):
			content.Err = err
		case path == root, errors.Is(err, fs.ErrNotExist): // the validator judges the root, and what vanishes is no fault
			return
		case errors.Is(err, fs.ErrPermission):
			content.Complaint = "java.nio.file.AccessDeniedException: " + path
		default:
			content.Complaint = "java.nio.file.FileSystemException: " + path + ": " + errors.Unwrap(err).Error()
		}
		stop()
	}
	visit := func(path string, entry fs.DirEntry) bool {
		if fault := entryFault(path, entry); fault != "" {
			if _, err := os.Lstat(path); err != nil {
				unlistable(path, err)
			} else if content.Complaint == "" {
				content.Complaint = fault
			}
		}
		return true
	}
	walker{visit, unlistable}.walk(ctx, root)
	return content
}

func entryFault(path string, entry fs.DirEntry) string {
	isDir := entry.IsDir()
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Stat(path)
		isDir = err == nil && target.IsDir()
	}
	if isDir {
		return verdict.AccessFault(accessFault(path, true), path).Message
	}
	if !allows(path, unix.R_OK) {
		return "Can not read " + path
	}
	return ""
}
