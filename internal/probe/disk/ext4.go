package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// Ext4 finds the filesystems that refuse every write although stat, access and statfs succeed. The kernel marks them with an option.
// The mount table has the options too, but on a container host it has thousands of lines.
type Ext4 struct {
	// options has an open file in /proc for each device, as opening it costs more than reading it. It does not keep the disk busy.
	options sync.Map
}

// fault returns the option that marks the filesystem as failed, if any.
func (e *Ext4) fault(device uint64) (string, error) {
	options := make([]byte, 1024)
	if file, open := e.options.Load(device); open {
		if _, err := file.(*os.File).ReadAt(options, 0); errors.Is(err, io.EOF) {
			return faultAmong(options), nil
		}
		e.options.CompareAndDelete(device, file) // it was unmounted, and may have been mounted again
		_ = file.(*os.File).Close()
	}
	link, err := os.Readlink(fmt.Sprintf("/sys/dev/block/%d:%d", unix.Major(device), unix.Minor(device)))
	if err != nil {
		return "", err
	}
	file, err := os.Open("/proc/fs/ext4/" + filepath.Base(link) + "/options")
	if err != nil {
		return "", err
	}
	_, err = file.Read(options)
	if _, raced := e.options.LoadOrStore(device, file); raced {
		_ = file.Close()
	}
	return faultAmong(options), err
}

func faultAmong(options []byte) string {
	for _, fault := range []string{"emergency_ro", "shutdown"} {
		if bytes.Contains(options, []byte("\n"+fault+"\n")) {
			return fault
		}
	}
	return ""
}
