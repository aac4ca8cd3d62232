package escape

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// longestWord is the length to which Gist shortens a word. That keeps both ends of a path or a class path.
const longestWord = 60

var (
	// reasonWords are the words with which an operating system or a library gives the reason for a failure.
	reasonWords = regexp.MustCompile(`(?i)^\W*(denied|permitted|no|not|cannot|can't|couldn't|unable|refused|exceeded|too|out|timed|unknown|unrecognized|` +
		`invalid|missing|expired|read-only|input/output|unavailable|unreachable|broken|bad|corrupt\w*)\W*$`)
	exceptionName = regexp.MustCompile(`\w(Exception|Error):?$`)
	// subject matches a path or URL, a host and port, and a dotted key or host name, but no Java class.
	subject = regexp.MustCompile(`(^|[\s"'(\[=:])/[^\s\]]|([a-zA-Z][\w.-]*|\.\d+):\d{1,5}\b|(^|[\s"'(\[])[a-z][\w-]*(\.[a-z][\w-]*){2,}[.,:;)"'\]]*($|[\s=])`)
)

// GivesReason reports whether a line has a word such as "denied" or "refused".
func GivesReason(line string) bool {
	return slices.ContainsFunc(strings.Fields(line), reasonWords.MatchString)
}

// NamesSubject reports whether a text says which host, path or key it is about. A stack frame's line number is no port.
func NamesSubject(text string) bool {
	return subject.MatchString(strings.ReplaceAll(text, ".java:", " "))
}

// Gist shortens a line whose cause may be anywhere in it. It keeps the reason and the host, path or key that it is about,
// and then the words nearest to those and to both ends of the line.
func Gist(text string, limit int) string {
	text = Line(strings.Join(strings.Fields(text), " "))
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	words := strings.Fields(text)
	for i, word := range words {
		if chars := []rune(word); len(chars) > longestWord {
			words[i] = string(chars[:longestWord/2]) + "…" + string(chars[len(chars)-longestWord/2+1:])
		}
	}
	kept := make([]bool, len(words))
	room := limit - 1 // for the first "…"
	for _, i := range byImportance(words) {
		cost := utf8.RuneCountInString(words[i]) + 1
		if gapBefore, gapAfter := i > 0 && !kept[i-1], i < len(words)-1 && !kept[i+1]; gapBefore && gapAfter {
			cost += 2
		}
		if cost <= room {
			kept[i] = true
			room -= cost
		} else if !NamesSubject(words[i]) { // a subject that is too long must not keep the shorter words out
			break
		}
	}
	var gist []string
	for i, word := range words {
		if kept[i] {
			gist = append(gist, word)
		} else if i == 0 || kept[i-1] {
			gist = append(gist, "…")
		}
	}
	return strings.Join(gist, " ")
}

// byImportance returns the words' positions, the most informative first.
func byImportance(words []string) []int {
	distance, positions := make([]int, len(words)), make([]int, len(words))
	for i, word := range words {
		positions[i], distance[i] = i, 2+min(i, len(words)-1-i)
		if reasonWords.MatchString(word) {
			distance[i] = 0
		} else if exceptionName.MatchString(word) {
			distance[i] = 1
		}
		if i > 0 {
			distance[i] = min(distance[i], distance[i-1]+1)
		}
	}
	for i := len(words) - 2; i >= 0; i-- {
		distance[i] = min(distance[i], distance[i+1]+1)
	}
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(distance[a], distance[b]) })

	// The subject that is nearest to a reason comes right after the first reason and its neighbours.
	if i := slices.IndexFunc(positions, func(i int) bool { return NamesSubject(words[i]) }); i >= 0 {
		nearest, reason := positions[i], positions[0]
		leads := func(i int) bool { return i == nearest || max(i-reason, reason-i) <= 1 }
		first := slices.DeleteFunc(slices.Clone(positions), func(i int) bool { return !leads(i) })
		return append(first, slices.DeleteFunc(positions, leads)...)
	}
	return positions
}
