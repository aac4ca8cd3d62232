package follow

import (
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/hadoop/settings"
)

// fileStamp changes whenever its file does. It is zero for a missing file.
type fileStamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampFiles(node *settings.Node) (stamps []fileStamp) {
	for i := 0; node != nil && i < len(node.Files); i++ {
		var stat unix.Stat_t
		_ = unix.Stat(node.Files[i], &stat)
		stamps = append(stamps, fileStamp{stat.Ino, stat.Size, stat.Ctim})
	}
	return stamps
}

func lastChange(stamps []fileStamp) (last time.Time) {
	for _, stamp := range stamps {
		if changed := time.Unix(stamp.changed.Unix()); changed.After(last) {
			last = changed
		}
	}
	return last
}
