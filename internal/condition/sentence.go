package condition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"yarn_health_exporter/internal/escape"
)

const (
	sentenceLength = 200
	stepLength     = 300
)

// Sentence is the summary and the root cause, short enough for a label.
func (c Condition) Sentence() string {
	summary := escape.Secrets(c.Summary)
	if len(c.Quotes) == 0 {
		return shortSummary(summary, sentenceLength)
	}
	// The quote is the cause, so it gets at least half of the room.
	quote := c.RootCause()
	summary = shortSummary(summary, max(sentenceLength/2, sentenceLength-utf8.RuneCountInString(quote))-len(": ")) + ": "
	return summary + escape.Gist(quote, sentenceLength-utf8.RuneCountInString(summary))
}

// shortSummary cuts the end off, unless that has the host, path or key.
func shortSummary(summary string, limit int) string {
	short := escape.Short(summary, limit)
	if escape.NamesSubject(summary) && !escape.NamesSubject(short) {
		return escape.Gist(summary, limit)
	}
	return short
}

// RootCause is the first quote, which the condition must have. That may say no more than "Connection refused", and only a later quote by whom.
func (c Condition) RootCause() string {
	root := c.Quotes[0].Text
	i := slices.IndexFunc(c.Quotes, func(quote Quote) bool { return escape.NamesSubject(quote.Text) })
	if i <= 0 || escape.NamesSubject(c.Summary) {
		return root
	}
	context := c.Quotes[i].Text
	_, message, _ := strings.Cut(root, ": ") // what follows the exception's class
	if strings.Contains(context, cmp.Or(message, root)) {
		return context
	}
	return root + "; " + context
}

// Listed names the first few, for a summary or a cure.
func Listed(names []string) string {
	const shown = 3
	if more := len(names) - shown; more > 0 {
		return fmt.Sprintf("%.200s and %d more", strings.Join(names[:shown], ", "), more)
	}
	return fmt.Sprintf("%.200s", strings.Join(names, ", "))
}

// FirstStep is the cure up to its first semicolon.
func (c Condition) FirstStep() string {
	step, _, _ := strings.Cut(c.Cure, "; ")
	return escape.Short(escape.Secrets(strings.TrimRight(step, ". ")), stepLength)
}
