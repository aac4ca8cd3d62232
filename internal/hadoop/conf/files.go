package conf

import (
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
)

// The limits of one Load, all far above any real configuration.
const (
	MaxBytes        = 8 << 20 // all files and entity expansions together; also one expanded value
	MaxTokenBytes   = 1 << 20 // one tag, comment or run of text
	MaxFiles        = 1000    // a file counts each time that it is included
	MaxNesting      = 32      // includes and entities inside each other
	MaxEntityUses   = 100_000
	MaxElementDepth = 1000
	MaxAttributes   = 1000 // of one element
)

var schemePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)

// loader reads the files of one Load and holds them to the limits.
type loader struct {
	opts  Options
	add   func(entry)
	files []string
	open  []string // the files and entities being read, outermost first

	bytes, reads, entityUses int
}

func (l *loader) spend(at Source, bytes int) error {
	l.bytes += bytes
	if l.bytes > MaxBytes {
		return at.errorf(TooLarge, "the configuration, with its includes and entities, is larger than %d MiB", MaxBytes>>20)
	}
	return nil
}

// nested runs read with the named file or entity open.
func (l *loader) nested(at Source, name string, read func() error) error {
	if slices.Contains(l.open, name) {
		return at.errorf(Malformed, "a cycle: an include or entity refers to itself")
	}
	if len(l.open) > MaxNesting {
		return at.errorf(TooLarge, "includes and entities are nested more than %d deep", MaxNesting)
	}
	l.open = append(l.open, name)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	return read()
}

// readText returns a file as UTF-8, without its XML declaration but with every line in place.
func (l *loader) readText(path string, isEntity bool) (string, error) {
	at := Source{File: path}
	l.reads++
	if l.reads > MaxFiles {
		return "", at.errorf(TooLarge, "the configuration includes more than %d files", MaxFiles)
	}
	data, err := readRegular(path, MaxBytes-l.bytes+1)
	if err != nil {
		return "", fileError(path, err)
	}
	if err := l.spend(at, len(data)); err != nil {
		return "", err
	}
	if !slices.Contains(l.files, path) {
		l.files = append(l.files, path)
	}
	return decode(path, data, isEntity)
}

// readRegular refuses FIFOs and devices, which can block or never end.
func readRegular(path string, limit int) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have been replaced since
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

// localPath resolves a URI against the file that holds it. Only file: URIs without a host are followed.
func localPath(at Source, uri string) (string, error) {
	path := uri
	if schemePattern.MatchString(uri) {
		u, err := url.Parse(uri)
		if err != nil || u.Scheme != "file" || (u.Host != "" && u.Host != "localhost") {
			return "", at.errorf(Unreadable, "this refers to a URL that is not a local file, which is never fetched")
		}
		path = u.Path + u.Opaque
	} else if unescaped, err := url.PathUnescape(uri); err == nil {
		path = unescaped
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Join(filepath.Dir(at.File), path), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || errors.Is(err, os.ErrPermission) // reading it will say that access is denied
}
