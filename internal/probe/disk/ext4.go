package disk

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ext4Fault returns the option with which the kernel marks a filesystem that refuses every write, although stat, access and
// statfs succeed. The mount table has the options too, but on a container host it has thousands of lines.
func (p *Prober) ext4Fault(device uint64, round *Round) (string, error) {
	if fault, known := round.ext4Faults.Load(device); known {
		return fault.(string), nil
	}
	if device != p.ext4Device {
		link, err := os.Readlink(fmt.Sprintf("/sys/dev/block/%d:%d", unix.Major(device), unix.Minor(device)))
		if err != nil {
			return "", err
		}
		p.ext4Device, p.ext4Options = device, "/proc/fs/ext4/"+filepath.Base(link)+"/options"
	}
	// os.ReadFile makes three times the system calls, which for 24 disks is a quarter of a scrape's cost.
	file, err := unix.Open(p.ext4Options, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(file)
	options := make([]byte, 1024)
	size, err := unix.Read(file, options)
	if err != nil {
		return "", err
	}
	fault := faultAmong(options[:size])
	round.ext4Faults.Store(device, fault)
	return fault, nil
}

func faultAmong(options []byte) string {
	for _, fault := range []string{"emergency_ro", "shutdown"} {
		if bytes.Contains(options, []byte("\n"+fault+"\n")) {
			return fault
		}
	}
	return ""
}
