// Package stderr reads the end of a failed container's own error output. Any call can hang on a dead disk, so call it through a gate.
//
// The files are the job's. One may be a link to a secret, a FIFO that blocks its reader, or larger than the host's memory.
package stderr

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxRead is enough for a stack trace with its causes.
	maxRead = 16 << 10
	// maxNames is how many of a container's files are looked at.
	maxNames = 64
	// noFollow refuses symbolic links, and does not block on a FIFO.
	noFollow = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC
)

// Output is the ends of a container's files. One that cannot be read is empty.
type Output struct {
	// Command is from the command's own file, which is called stderr, AppMaster.stderr or jobmanager.err.
	Command string
	// Script is from prelaunch.err, and Steps from prelaunch.out. There the launch script says what it is about to do.
	Script, Steps string
}

// Read looks in each of the NodeManager's log directories. The two ids must be plain names.
func Read(logDirs []string, application, container string) (output Output) {
	for _, logDir := range logDirs {
		parent, err := os.OpenFile(filepath.Join(logDir, application), noFollow|unix.O_DIRECTORY, 0)
		if err != nil {
			continue
		}
		dir, err := openIn(parent, container, unix.O_DIRECTORY)
		parent.Close()
		if err == nil {
			output.add(dir)
			dir.Close()
		}
	}
	return output
}

func openIn(dir *os.File, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(int(dir.Fd()), name, noFollow|flags, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (o *Output) add(dir *os.File) {
	entries, _ := dir.ReadDir(maxNames) // log aggregation may have removed it meanwhile
	var newest time.Time
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.Type().IsRegular():
		case name == "prelaunch.err":
			o.Script, _ = readEnd(dir, name)
		case name == "prelaunch.out":
			o.Steps, _ = readEnd(dir, name)
		case strings.Contains(name, "stderr"), strings.HasSuffix(name, ".err"):
			if text, modified := readEnd(dir, name); text != "" && modified.After(newest) {
				o.Command, newest = text, modified
			}
		}
	}
}

// readEnd checks the file after opening it, because the job may have replaced it since the listing.
// It refuses a hard link, which could lead to another user's file.
func readEnd(dir *os.File, name string) (text string, modified time.Time) {
	file, err := openIn(dir, name, 0)
	if err != nil {
		return "", modified
	}
	defer file.Close()
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Nlink != 1 {
		return "", modified
	}
	end := make([]byte, min(stat.Size, maxRead))
	count, _ := file.ReadAt(end, stat.Size-int64(len(end))) // what it has read before an error will do
	end = end[:count]
	if stat.Size > maxRead { // drop the partial first line: it may have a secret without the name that would get it masked
		_, end, _ = bytes.Cut(end, []byte("\n"))
	}
	return string(end), time.Unix(stat.Mtim.Unix())
}
