package logfile

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Output is the end of the .out file, which has the JVM's own stdout and stderr.
type Output struct {
	Text     string
	Modified time.Time
	// Starts has the times at which the file and its older copies were made. Hadoop's scripts make one for each start,
	// so they count even a JVM that logs nothing. A filesystem that keeps no birth times gives none.
	Starts []time.Time
}

// readEnd returns the whole lines in the last limit bytes. It returns zero values for a file that cannot be read.
func readEnd(path string, limit int64) (text string, modified time.Time) {
	info, err := statRegular(path)
	var end strings.Builder
	if err != nil || copyRange(&end, path, max(0, info.Size()-limit), info.Size()) != nil {
		return "", modified
	}
	text = end.String()
	if info.Size() > limit {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, info.ModTime()
}

// ReadOutput returns no text for a file that cannot be read.
func ReadOutput(path string) (output Output) {
	output.Text, output.Modified = readEnd(path, 16<<10)
	for _, suffix := range []string{".5", ".4", ".3", ".2", ".1", ""} {
		var stat unix.Statx_t
		if unix.Statx(unix.AT_FDCWD, path+suffix, 0, unix.STATX_BTIME, &stat) == nil && stat.Mask&unix.STATX_BTIME != 0 {
			output.Starts = append(output.Starts, time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)))
		}
	}
	return output
}
