// Package probe holds what all probes share: a gate for calls that can hang, a timeout that allows for our own pauses,
// and the test for an error of our own making. Each package below it looks at one outside thing and returns plain values.
package probe

import (
	"errors"
	"syscall"
	"time"
)

// CollectorResult is exported as one collector's success and duration.
type CollectorResult struct {
	Name     string
	Duration time.Duration
	Err      error
}

// OutOfResources reports whether a call failed because the exporter has no descriptor, memory or process left.
// Such an error says nothing about the thing that was probed, so the answer is unknown.
func OutOfResources(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno == syscall.EMFILE || errno == syscall.ENFILE || errno == syscall.ENOMEM || errno == syscall.ENOBUFS || errno == syscall.EAGAIN
}
