package ledger

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
)

// Entries is a part of the ledger.
type Entries []*Entry

// Where returns those that match.
func (e Entries) Where(matches func(*Entry) bool) (found Entries) {
	for _, entry := range e {
		if matches(entry) {
			found = append(found, entry)
		}
	}
	return found
}

// Of returns those with the cause.
func (e Entries) Of(cause Cause) Entries {
	return e.Where(func(entry *Entry) bool { return entry.Cause == cause })
}

// Failures leaves out the containers that succeeded or were stopped.
func (e Entries) Failures() Entries {
	return e.Where(func(entry *Entry) bool { return entry.Cause.IsFailure() })
}

// After returns the entries whose last container ended after that time.
func (e Entries) After(then time.Time) Entries {
	return e.Where(func(entry *Entry) bool { return entry.Last.After(then) })
}

// Count is the number of containers.
func (e Entries) Count() (count int) {
	for _, entry := range e {
		count += entry.Count
	}
	return count
}

// Latest returns the entry that ended last. The list must not be empty.
func (e Entries) Latest() *Entry {
	return slices.MaxFunc(e, func(a, b *Entry) int { return a.Last.Compare(b.Last) })
}

// LastStart is when the NodeManager last accepted a container whose command then ran.
// It uses the time of acceptance and not of the end, because an old container that succeeds says nothing about newer ones that fail.
func (e Entries) LastStart() (last time.Time) {
	for _, entry := range e {
		if entry.Ran && entry.Accepted.After(last) {
			last = entry.Accepted
		}
	}
	return last
}

// Applications lists the known application ids, sorted.
func (e Entries) Applications() []string {
	return e.distinct(func(entry *Entry) string { return entry.Application })
}

// Users lists the known users, sorted.
func (e Entries) Users() []string {
	return e.distinct(func(entry *Entry) string { return entry.User })
}

func (e Entries) distinct(field func(*Entry) string) (values []string) {
	for _, entry := range e {
		if value := field(entry); value != "" {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Alike groups those that have ended in the same way and for the same reason, the largest group first.
func (e Entries) Alike() []Entries {
	return e.groupBy(func(entry *Entry) string { return entry.failureKey })
}

// AlikeInPublic groups as Alike does, but ignores the containers' own output, which is private.
func (e Entries) AlikeInPublic() []Entries {
	return e.groupBy(func(entry *Entry) string {
		public, _, _ := strings.Cut(entry.failureKey, "\n")
		return public
	})
}

func (e Entries) groupBy(key func(*Entry) string) (groups []Entries) {
	index := map[string]int{}
	for _, entry := range e {
		i, found := index[key(entry)]
		if !found {
			i = len(groups)
			index[key(entry)], groups = i, append(groups, nil)
		}
		groups[i] = append(groups[i], entry)
	}
	slices.SortStableFunc(groups, func(a, b Entries) int { return cmp.Compare(b.Count(), a.Count()) })
	return groups
}

// variableParts matches what differs between two containers that fail for the same reason: YARN's paths and ids, and numbers.
var variableParts = regexp.MustCompile(`\S*(/usercache|/nmPrivate|/filecache|application_\d|container_[e\d])\S*|\d+`)

// failureKey is equal for containers that ended the same way. Its first line has the NodeManager's reason, and its second the container's output.
func failureKey(entry Entry) string {
	general := func(text string) string {
		words := strings.Fields(variableParts.ReplaceAllString(text, "#"))
		user := variableParts.ReplaceAllString(entry.User, "#")
		for i, word := range words {
			if strings.Trim(word, `.,:;"'()[]`) == user {
				words[i] = "#"
			}
		}
		return strings.Join(words, " ")
	}
	reason := ""
	if len(entry.Quotes) > 0 && !entry.Ran {
		reason = general(entry.Quotes[0].Whole())
	}
	return fmt.Sprintf("%s %d %s\n%s", entry.Cause, entry.ExitCode, reason, general(entry.Output))
}

// QuoteOutput quotes the error line of one group from Alike, or returns nil if there is none.
// Other users may read the line only if jobs of two users printed it.
func (e Entries) QuoteOutput() []condition.Quote {
	latest := e.Latest()
	if latest.Output == "" {
		return nil
	}
	othersLine := ""
	if ofOthers := e.Where(func(entry *Entry) bool { return entry.User != "" && entry.User != latest.User }); latest.User != "" && ofOthers != nil {
		othersLine = ofOthers.Latest().Output
	}
	return []condition.Quote{condition.Quote{Time: latest.Last, Text: latest.Output}.SharedWith(othersLine)}
}
