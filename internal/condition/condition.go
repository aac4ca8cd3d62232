package condition

import (
	"cmp"
	"regexp"
	"slices"
	"time"
)

// Name is fit for a label.
type Name string

// EpisodeCause is the kind of trouble with which an episode began. It is fit for a label.
type EpisodeCause string

// Condition is something that keeps work off a node or a cluster, or that may come to.
type Condition struct {
	Name Name `json:"name"`
	// Blocks is false for a condition that only warns.
	Blocks bool `json:"blocks"`
	// Since is when it began, as far as the evidence shows, or else when it was first seen.
	Since time.Time `json:"since"`
	// Summary is a sentence with the evidence, without a capital or a full stop.
	Summary string `json:"summary"`
	// Quotes are from a daemon's log, the root cause first.
	Quotes []Quote `json:"quotes,omitempty"`
	// Cure has its steps apart by semicolons. A notification quotes the first, so that is an action which stands alone, without figures that change.
	Cure string `json:"cure"`

	// Cause tells two troubles with one name apart. It is needed only where Summary without its figures would not.
	Cause string `json:"-"`
	// Episode is the cause of an episode that begins with this condition.
	Episode EpisodeCause `json:"-"`
	// Vague is set if Summary says that something is wrong, but not what.
	Vague bool `json:"-"`
}

// Effect is Blocks in words.
func (c Condition) Effect() string {
	if c.Blocks {
		return "blocks work"
	}
	return "warning"
}

var (
	figures = regexp.MustCompile(`\b\d[\w.:]*`)
	digits  = regexp.MustCompile(`\d+`)
)

// WithoutFigures drops numbers, times and addresses, but not the digits in a name such as an application's or a disk's.
func WithoutFigures(sentence string) string { return figures.ReplaceAllString(sentence, "") }

// Trouble is the same text for as long as the condition has the same cause, whatever its figures do.
func (c Condition) Trouble() string {
	trouble := string(c.Name) + ": " + cmp.Or(c.Cause, WithoutFigures(c.Summary))
	if len(c.Quotes) > 0 {
		trouble += ": " + digits.ReplaceAllString(c.Quotes[0].Text, "") // each repeat of an error names another container
	}
	return trouble
}

// Row is one row of a table of conditions.
type Row[Facts any] struct {
	Name Name
	// Episode is the cause of an episode that begins with it, unless Check sets another.
	Episode EpisodeCause
	// Check returns nil unless the condition holds. A fact that is unknown raises none.
	Check func(Facts) *Condition
	// Help says in a few words when it holds.
	Help string
}

// Table lists causes before their effects.
type Table[Facts any] []Row[Facts]

// Check returns the conditions that hold: first those that block, each sort in the table's order.
// One that held before keeps the time at which it began.
func (t Table[Facts]) Check(facts Facts, now time.Time, before List) List {
	var blocking, warnings List
	for _, definition := range t {
		condition := definition.Check(facts)
		if condition == nil {
			continue
		}
		condition.Name = definition.Name
		condition.Episode = cmp.Or(condition.Episode, definition.Episode)
		if earlier := before.Named(condition.Name); earlier != nil {
			condition.Since = earlier.Since
		} else if condition.Since.IsZero() || condition.Since.After(now) {
			condition.Since = now
		}
		if condition.Blocks {
			blocking = append(blocking, *condition)
		} else {
			warnings = append(warnings, *condition)
		}
	}
	return append(blocking, warnings...)
}

// List are those that hold, the worst first.
type List []Condition

// Named is nil unless that condition holds.
func (c List) Named(name Name) *Condition {
	if i := slices.IndexFunc(c, func(one Condition) bool { return one.Name == name }); i >= 0 {
		return &c[i]
	}
	return nil
}

// Block reports whether any of them blocks work.
func (c List) Block() bool { return len(c) > 0 && c[0].Blocks }
