// Package condition is the one model of trouble, shared by a worker, each compared worker and the cluster.
//
// A check answers holds, clear or unknown. The Tracker turns a Table's answers into all the rest: when each condition began,
// its sentence, its hold after a relapse, the episodes and the status. It does no I/O and reads no clock.
package condition

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"time"
)

// Name is used as a label value.
type Name string

// Condition is something that keeps work off a node or a cluster, or that may come to.
type Condition struct {
	Name Name `json:"name"`
	// Blocks is false for a condition that only warns.
	Blocks bool `json:"blocks"`
	// Since is when it began, as far as the evidence shows, or else when it was first seen.
	Since time.Time `json:"since"`
	// SinceAtLeast is set if it may have begun before Since, because the exporter did not see it begin.
	SinceAtLeast bool `json:"since_at_least,omitempty"`
	// LastSeen is zero while the condition is seen to hold. It is set while its check answers unknown.
	LastSeen time.Time `json:"last_seen,omitzero"`
	// Summary is a sentence with the evidence, without a capital or a full stop.
	Summary string `json:"summary"`
	// Quotes are from a daemon's log, the root cause first.
	Quotes []Quote `json:"quotes,omitempty"`
	// Cure has its steps separated by semicolons. A notification quotes the first step,
	// so that must be an action that stands alone, without figures that change.
	Cure string `json:"cure"`

	// Unhealthy is set if the condition makes the status unhealthy, whether it blocks work or not.
	Unhealthy bool `json:"-"`
	// Cause tells two troubles with one Name apart. It has no figures that change while the trouble lasts.
	Cause string `json:"-"`
	// Culprit is what Summary blames, if anything: an application, a kind of files or a service.
	Culprit string `json:"-"`
	// PID is the process that Summary names, if any. Another process gets another sentence.
	PID int `json:"-"`
	// Episode is the cause of an episode that begins with this condition. It is empty if none does.
	Episode EpisodeCause `json:"-"`
	// Vague is set if Summary says that something is wrong, but not what.
	Vague bool `json:"-"`
	// Mended is set when the fault is gone but YARN has not noticed yet. It says so, and pages show it instead of Summary.
	Mended string `json:"-"`
}

// IsSeen is false for a condition that is kept only because its check cannot tell whether it is over.
func (c Condition) IsSeen() bool { return c.LastSeen.IsZero() }

// Effect is Blocks in words.
func (c Condition) Effect() string {
	switch {
	case !c.IsSeen():
		return "cannot be checked now"
	case c.Blocks:
		return "blocks work"
	}
	return "warning"
}

// Headline is what a page says of it.
func (c Condition) Headline() string { return cmp.Or(c.Mended, c.Summary) }

var figures = regexp.MustCompile(`\b\d[\w.:]*`)

// WithoutFigures makes a Cause from outside text, such as a script's output.
// It drops numbers, times and addresses, but not the digits in a name such as an application's or a disk's.
func WithoutFigures(outsideText string) string { return figures.ReplaceAllString(outsideText, "") }

// Key stands for the parts without revealing them, and is always short.
func Key(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(part + "\x00"))
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// List has the worst condition first.
type List []Condition

// Named is nil if the list has no such condition.
func (l List) Named(name Name) *Condition {
	if i := slices.IndexFunc(l, func(c Condition) bool { return c.Name == name }); i >= 0 {
		return &l[i]
	}
	return nil
}

// Block reports whether any of them is seen to block work.
func (l List) Block() bool {
	return slices.ContainsFunc(l, func(c Condition) bool { return c.Blocks && c.IsSeen() })
}

// rank is a condition's place in a List.
func (c Condition) rank() int {
	switch {
	case c.Blocks && c.IsSeen() && c.Mended == "":
		return 0
	case c.Blocks && c.IsSeen():
		return 1
	case c.IsSeen():
		return 2
	}
	return 3
}
