package disk

import (
	"crypto/rand"
	"errors"
	"os"

	"golang.org/x/sys/unix"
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
