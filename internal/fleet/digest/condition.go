package digest

import (
	"net"
	"regexp"
	"strconv"
	"strings"
	"unique"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
)

// Condition is one of a worker's conditions, with what it takes to find the same trouble on other workers.
type Condition struct {
	condition.Condition
	// Group is the same on all workers that have this condition for the same cause.
	Group string `json:"group"`
}

// Conditions keeps no more of each condition than a notification has, as this route is served without the status page too.
// That is its sentence, its root cause and the first step of its cure.
func Conditions(list condition.List, host string) (kept []Condition) {
	for _, c := range list {
		kept = append(kept, Condition{c, GroupOf(c, host)})
	}
	return Bounded(kept)
}

// Bounded masks and shortens the conditions. Both sides call it, because what a worker sends is outside text to `cluster`.
func Bounded(list []Condition) (kept []Condition) {
	for _, c := range list[:min(len(list), maxConditions)] {
		brief := condition.Condition{
			Name: condition.Name(Name(string(c.Name))), Blocks: c.Blocks, Since: c.Since, SinceAtLeast: c.SinceAtLeast, LastSeen: c.LastSeen,
			Summary: once(Sentence(c.Headline())), Cure: once(c.FirstStep()),
		}
		if len(c.Quotes) > 0 {
			cause := escape.Gist(escape.Secrets(c.RootCause()), maxSentence)
			brief.Quotes = []condition.Quote{{Time: c.Quotes[0].Time, Text: once(cause)}}
		}
		kept = append(kept, Condition{brief, Name(c.Group)})
	}
	return kept
}

// once keeps in memory only once a text that thousands of workers repeat.
func once(text string) string { return unique.Make(text).Value() }

// GroupOf is the same for the conditions of two hosts if one quote and one cure are true of both.
func GroupOf(c condition.Condition, host string) string {
	quote := ""
	if len(c.Quotes) > 0 {
		quote = c.RootCause()
	}
	return condition.Key(
		string(c.Name), c.Effect(), strconv.FormatBool(c.Mended != ""), c.Culprit,
		withoutHost(c.Cause, host), general(c.FirstStep(), host), general(quote, host),
	)
}

var (
	dottedName = regexp.MustCompile(`[\w-]+(\.[\w-]+)*`)
	// particular matches what differs between two hosts with the same error. Its one group is a figure that tells errors apart, and stays.
	particular = regexp.MustCompile(strings.Join([]string{
		`((?i:\b(?:code|status|errno|error|signal))[ :=]+\d+\b)`,
		`\S*(?:/usercache/|/nmPrivate/|/filecache/|application_\d|container_[e\d]|attempt_\d)\S*`,
		`[\w.#-]*/(?:#|\d+(?:\.\d+){3})(?::\d+)?`, // Java's host/address
		`(?:[\w.#-]+|\[[\da-f:]+\]):\d+\b`,        // a host and port
		`\b[A-Z][a-z]{2},? [A-Z][a-z]{2} +\d+`,    // a weekday and date
		`(?:\b0x|@)[\da-f]+\b|\b[\da-f]{8}[\da-f-]*\b`,
		`\d+(?:[.,:]\d+)*`,
	}, "|"))
)

// general leaves out host names, ports, ids and times.
func general(text, host string) string {
	return particular.ReplaceAllString(withoutHost(text, host), "$1#")
}

// withoutHost leaves out the host's name, short or long, and the names of its neighbours in the same domain.
func withoutHost(text, host string) string {
	host = strings.ToLower(host)
	short, domain, _ := strings.Cut(host, ".")
	isAddress := net.ParseIP(host) != nil
	return dottedName.ReplaceAllStringFunc(text, func(name string) string {
		first, rest, _ := strings.Cut(strings.ToLower(name), ".")
		isKin := first == short || rest != "" && rest == domain
		if name == host || isKin && !isAddress {
			return "#"
		}
		return name
	})
}
