package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const walkBatch = 1024

// walker visits all that is below a directory, in the filesystem's order and without following links.
// filepath.WalkDir reads each directory whole, and a million names take hundreds of megabytes.
type walker struct {
	// visit says whether to enter the entry, if it is a directory.
	visit func(path string, entry fs.DirEntry) (enter bool)
	// unlistable is not called for a directory that has vanished.
	unlistable func(path string, err error)
}

// walk follows the root if that is a link, as YARN does.
func (w walker) walk(ctx context.Context, root string) { w.enter(ctx, root, 0) }

// enter closes a directory before it enters the subdirectories, unless there are very many. So a deep tree takes few descriptors.
func (w walker) enter(ctx context.Context, dir string, flags int) {
	var subdirs []string
	enterSubdirs := func() {
		for i := 0; i < len(subdirs) && ctx.Err() == nil; i++ {
			w.enter(ctx, subdirs[i], unix.O_NOFOLLOW) // it may have been replaced by a link since it was listed
		}
		subdirs = nil
	}
	defer enterSubdirs()
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|flags, 0)
	if err == nil {
		defer file.Close()
	}
	for err == nil && ctx.Err() == nil {
		var entries []fs.DirEntry
		entries, err = file.ReadDir(walkBatch)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); ctx.Err() == nil && w.visit(path, entry) && entry.IsDir() {
				subdirs = append(subdirs, path)
			}
		}
		if len(subdirs) >= walkBatch {
			enterSubdirs()
		}
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
		w.unlistable(dir, err)
	}
}
