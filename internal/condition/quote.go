package condition

import (
	"cmp"
	"strings"
	"time"

	"yarn_health_exporter/internal/escape"
)

// Quote is Hadoop's or a job's own words on one line, with secrets masked. Time is when it was logged.
type Quote struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
	// Private is the whole line, where Text leaves out what a job has written. It never leaves over HTTP.
	Private string `json:"-"`
}

// Whole is the line for somebody who may read its source.
func (q Quote) Whole() string { return cmp.Or(q.Private, q.Text) }

// Masked is for Hadoop's words that may have a job's own in them, such as a file's URL or a variable.
func (q Quote) Masked() Quote {
	return Quote{Time: q.Time, Text: escape.JobText(q.Whole()), Private: q.Whole()}
}

// OfOneUser is for a line that only one user's jobs have written. The line is that user's, so Text has no more than the error's class.
func (q Quote) OfOneUser() Quote {
	const withheld = "(the job's own error is not shown)"
	return Quote{Time: q.Time, Text: cmp.Or(escape.ErrorClass(q.Whole()), withheld), Private: q.Whole()}
}

// SharedWith takes the line that another user's job has written alike. If there is none, the line is OfOneUser.
// Two users can share a wrapper that prints a secret, so Text is masked. It also lacks the words in which the two lines differ.
func (q Quote) SharedWith(othersLine string) Quote {
	if othersLine == "" {
		return q.OfOneUser()
	}
	shared := q.Masked()
	words, others := strings.Fields(shared.Text), strings.Fields(escape.JobText(othersLine))
	for i := range words {
		if i >= len(others) || others[i] != words[i] {
			words[i] = "…"
		}
	}
	shared.Text = strings.Join(words, " ")
	return shared
}
