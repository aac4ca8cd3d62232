package report

import (
	"strings"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/probe/script"
)

// reader is who gets a report. That decides how much of a job's or a script's own output it has.
type reader uint8

const (
	// anybody can reach the exporter's port.
	anybody reader = iota
	// localUser has run check or cluster --once, which read with that user's own rights.
	localUser
)

func (r reader) quote(quote condition.Quote) condition.Quote {
	if r == localUser {
		return condition.Quote{Time: quote.Time, Text: quote.Whole()}
	}
	return condition.Quote{Time: quote.Time, Text: quote.Text}
}

// conditions leaves out the fields that JSON does not have, so that no format can come to depend on them.
func (r reader) conditions(conditions condition.List) []condition.Condition {
	shown := make([]condition.Condition, len(conditions))
	for i, c := range conditions {
		shown[i] = condition.Condition{
			Name: c.Name, Blocks: c.Blocks, Since: c.Since, SinceAtLeast: c.SinceAtLeast, LastSeen: c.LastSeen, Summary: c.Headline(), Cure: c.Cure,
		}
		for _, quote := range c.Quotes {
			shown[i].Quotes = append(shown[i].Quotes, r.quote(quote))
		}
	}
	return shown
}

// scriptOutput masks what YARN itself shows to nobody: a script's standard error, where set -x prints its commands, and the output of a run that passes.
func (r reader) scriptOutput(run script.Result) (stdout, stderr string) {
	switch {
	case r == localUser:
		return run.Stdout, run.Stderr
	case run.Outcome == script.ErrorLine: // YARN publishes this as the health report
		return run.Stdout, maskLines(run.Stderr)
	}
	return maskLines(run.Stdout), maskLines(run.Stderr)
}

func maskLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escape.JobText(line)
	}
	return strings.Join(lines, "\n")
}
