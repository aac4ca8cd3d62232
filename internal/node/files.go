package node

import (
	"context"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
)

// fileStamp changes whenever its file does. It is zero for a missing file.
type fileStamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampFiles(paths []string) []fileStamp {
	stamps := make([]fileStamp, len(paths))
	for i, path := range paths {
		var stat unix.Stat_t
		if unix.Stat(path, &stat) == nil {
			stamps[i] = fileStamp{stat.Ino, stat.Size, stat.Ctim}
		}
	}
	return stamps
}

// usability remembers which scripts were executable when first seen, because the NodeManager asks only when it starts.
type usability map[string]bool

// check takes a script on a hung mount for usable: running it will show a timeout.
func (u usability) check(ctx context.Context, path string) bool {
	if _, known := u[path]; !known {
		var gate probe.Gate[error]
		err, _ := gate.Start(func() error { return unix.Access(path, unix.X_OK) }).Wait(ctx, time.Second)
		u[path] = err == nil
	}
	return u[path]
}
