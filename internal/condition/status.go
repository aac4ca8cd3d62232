package condition

import (
	"slices"
	"strings"
)

// Status is the one answer that headlines, tables, episodes and boards show. It is used as a label value.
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

// Worse combines two statuses, in the order of Statuses.
func Worse(a, b Status) Status {
	if slices.Index(Statuses(), b) < slices.Index(Statuses(), a) {
		return b
	}
	return a
}

// InTrouble is false for unknown, which is neither good nor bad.
func (s Status) InTrouble() bool { return s == Unhealthy || s == NotReady }

// ParseStatus undoes Words. Any other text is unknown.
func ParseStatus(text string) Status {
	for _, status := range Statuses() {
		if text == status.Words() {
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
