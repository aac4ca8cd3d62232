package conf

import (
	"errors"
	"fmt"
	"io/fs"
)

// Source is where a value or a fault is. Line is 0 outside a file.
type Source struct {
	File string
	Line int
}

func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Cause is the kind of an Error. It is used as a label value.
type Cause string

// The causes.
const (
	Missing    Cause = "missing"
	Unreadable Cause = "unreadable"
	Malformed  Cause = "malformed"
	TooLarge   Cause = "too_large"
	BadValue   Cause = "bad_value"
)

// Error is every error of this package. Files hold passwords, so its text quotes no value but that of Key.
type Error struct {
	Source Source
	Key    string
	Cause  Cause
	Err    error
}

func (e *Error) Error() string {
	text := e.Err.Error()
	if e.Key != "" {
		text = e.Key + ": " + text
	}
	if e.Source.File != "" {
		text = e.Source.String() + ": " + text
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

func (s Source) errorf(cause Cause, format string, args ...any) error {
	return &Error{Source: s, Cause: cause, Err: fmt.Errorf(format, args...)}
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the path is in Source
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Source{File: path}.errorf(Missing, "%w", err)
	}
	return Source{File: path}.errorf(Unreadable, "%w", err)
}

// HungError is the error to show while a read of dir has not returned.
func HungError(dir string) *Error {
	return &Error{Source: Source{File: dir}, Cause: Unreadable, Err: errors.New("the configuration has not been read yet; its disk may be hung")}
}
