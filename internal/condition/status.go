package condition

import (
	"slices"
	"strings"
)

// Status is the one answer that headlines, tables, episodes and boards show. It is fit for a label.
type Status string

// The statuses, worst first.
const (
	Unhealthy Status = "unhealthy"
	NotReady  Status = "not_ready"
	Unknown   Status = "unknown"
	Healthy   Status = "healthy"
)

// Statuses lists them all, worst first.
func Statuses() []Status {
	return []Status{Unhealthy, NotReady, Unknown, Healthy}
}

// Worse is the only place where two answers become one.
func Worse(a, b Status) Status {
	if slices.Index(Statuses(), b) < slices.Index(Statuses(), a) {
		return b
	}
	return a
}

// InTrouble is false for unknown, which is neither good nor bad.
func (s Status) InTrouble() bool { return s == Unhealthy || s == NotReady }

// ParseStatus takes a status or its Words. Any other text is unknown.
func ParseStatus(text string) Status {
	for _, status := range Statuses() {
		if text == string(status) || text == status.Words() {
			return status
		}
	}
	return Unknown
}

// Words is the status as a person reads it.
func (s Status) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// IsHealthy is the status in three values, as an exit code has them: not ready counts as unhealthy, and unknown is nil.
func (s Status) IsHealthy() *bool {
	if s == Unknown {
		return nil
	}
	return new(s == Healthy)
}

// StatusOf turns YARN's verdict into a status. A nil verdict is unknown.
func StatusOf(healthy *bool) Status {
	switch {
	case healthy == nil:
		return Unknown
	case *healthy:
		return Healthy
	}
	return Unhealthy
}

// Readiness says whether YARN can run work on a node or a cluster.
type Readiness struct {
	Conditions List
	// Doubt is a gap in the evidence that keeps us from saying ready. It is empty while a condition blocks.
	Doubt string
}

// Status is readiness's part in the status.
func (r Readiness) Status() Status {
	switch {
	case r.Conditions.Block():
		return NotReady
	case r.Doubt != "":
		return Unknown
	}
	return Healthy
}

// Ready is nil while that is unknown.
func (r Readiness) Ready() *bool {
	if r.Status() == Unknown {
		return nil
	}
	return new(r.Status() == Healthy)
}
