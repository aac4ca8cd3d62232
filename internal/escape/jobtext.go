package escape

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A job can print a secret in more ways than anybody could list. So JobText goes the other way round:
// it keeps the words that are shaped like those of an error message, and masks all else.

const (
	hostPattern    = `(?:[a-z][a-z0-9.-]*|\d{1,3}(?:\.\d{1,3}){3})`
	classPattern   = `(?:[A-Z][a-zA-Z]{0,50})?(?:Exception|Error)`
	segmentPattern = `(?:[a-z0-9_.+*-]*|[a-zA-Z_.+-]{1,30}|[a-z_]+_DEL_\d+)`
	pathPattern    = `(?:/` + segmentPattern + `)+`
	// osErrorPattern is what an operating system, a shell or a loader says. The wording is fixed, so it is nobody's secret.
	osErrorPattern = `(?i)No such file or directory|Permission denied|Operation not permitted|No space left on device|Read-only file system|Input/output error|` +
		`Too many open files|Cannot allocate memory|Disk quota exceeded|Argument list too long|Exec format error|Not a directory|Is a directory|File exists|` +
		`Connection (?:refused|reset|timed out)|No route to host|Network is unreachable|Name or service not known|Address already in use|` +
		`(?:command )?not found|does not exist|cannot open shared object file|bad substitution|Segmentation fault|non-zero exit status \d{1,3}\b`
)

func wholeWord(patterns ...string) string { return `^(?:` + strings.Join(patterns, "|") + `)$` }

var (
	proseWord = regexp.MustCompile(wholeWord(
		`[A-Za-z][a-z]{0,15}(?:[-_][a-z]{1,12})?(?:'[a-z]{1,2})?`, // failed, Read-only, can't
		`(?:[A-Z][a-z]{2,12}){2,4}|[A-Z]{2,8}(?:_[A-Z]{2,12})*`,   // NameNode, JAVA_HOME
		`[Ii]nput/output|I/O|-|#`,
	))
	// subjectWord matches what an error can be about: a class, path, host, id or number.
	subjectWord = regexp.MustCompile(wholeWord(
		classPattern,
		`(?:[a-z][a-z0-9_]*[./]){2,}[A-Z][\w$]{0,60}|(?:[a-z]+\.)`+classPattern, // a class with its package
		`[a-z][a-z0-9_+-]*(?:\.[a-z0-9_+-]+)+`,                                  // libsnappy.so.1, a host's name, a key
		`(?:file:/{0,2}|(?:hdfs|viewfs|s3a?|gs)://(?:`+hostPattern+`(?::\d+)?)?)?`+pathPattern,
		`(?:`+hostPattern+`/)?\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?|`+hostPattern+`:\d{2,5}`,
		`(?:application|appattempt|container|job)_[e\d_]+`,
		`-?\d{1,5}(?:\.\d{1,3}){0,2}(?:%|[kKmMgG]i?[bB]?|m?s)?|1\d{12}`, // a figure, or a time in milliseconds
		`[a-zA-Z]*(?:[Cc]ode|error|errno|status)=-?\d{1,3}`,
		`-XX:[+-][A-Za-z]+|-Xm[sx]\d+[kKmMgG]`,
	))
	// simpleName is kept only where the words around it say that it is the name of something.
	simpleName = regexp.MustCompile(wholeWord(`[a-zA-Z][a-zA-Z_.+-]{0,30}[\d.]{0,4}`))
	beforeName = regexp.MustCompile(wholeWord(`(?i)user|queue:?|host|named|program|option|directory:|symbol:|\S*UnknownHostException:`))
	// hexDigits matches what may be a token, even inside a path or a host name.
	hexDigits = regexp.MustCompile(`[0-9a-f]{16}|[0-9a-f]{8}-[0-9a-f]{4}-|[a-z0-9]{24}`)

	// beforeArguments is followed by a command line, a value or a payload, which can go on to the end of the line.
	beforeArguments = regexp.MustCompile(`(?i)(?:^| )(?:` + strings.Join([]string{
		`(?:command|cmd)(?: \w+)?:|(?:line|args|argv|arguments|run|running|exec|execute|executing):`,
		`(?:body|payload|headers?|data|query|statement|url):`,
		`\S*\.(?:sh|py|pl)|\./\S*[^: ]|echo|\++`, // a script's name, and the mark of set -x
	}, "|") + `)$`)
	// opensArguments also matches where a line was shortened, as the opening quote may have been there.
	opensArguments = regexp.MustCompile(`^-.|=|^[:|<>]|…`)
	// In a sentence, a password that is made of letters has the shape of any other word. Only the word before it gives it away.
	beforeSecret = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase|code)?|\bpwd?|\bpin|secret|token|key|credentials?|cookie|authorization|bearer|basic|identified):?$`)
	isNoSecret   = regexp.MustCompile(wholeWord(`(?i)(?:for|of|file|has|authentication|failed|provided|Kind):?`))

	osError    = regexp.MustCompile(osErrorPattern)
	errorClass = regexp.MustCompile(`(?:^|[\s.])([A-Z][a-zA-Z]{0,50}(?:Exception|Error))(?::|$)`)
	// launcherError is the fixed words with which java refuses to start a program. It throws no exception then.
	launcherError = regexp.MustCompile(`Unrecognized (?:VM )?option|Could not find or load main class|Invalid (?:maximum|initial) heap size|Could not reserve enough space`)
	webAddress    = regexp.MustCompile(`^(https?://` + hostPattern + `(?::\d+)?)(?:[/?][^@]*)?$`)
)

const quotesAndBrackets = "'\"`[]{}()<>"

// JobText masks a line of a job's output so that other users may read it. It removes anything shaped like arguments, credentials or a payload.
func JobText(text string) string {
	var kept []string
	words := strings.Fields(text)
	for i := 0; i < len(words); {
		count := countToMask(words, i)
		if count == 0 {
			kept = append(kept, words[i])
			i++
			continue
		}
		mask := masked
		if address := webAddress.FindStringSubmatch(words[i]); address != nil && !hexDigits.MatchString(address[1]) {
			mask = address[1] + "/" + masked
		}
		kept = append(kept, mask)
		if reason := osError.FindString(strings.Join(words[i:i+count], " ")); reason != "" {
			kept = append(kept, reason)
		}
		i += count
	}
	return strings.Join(slices.Compact(kept), " ")
}

// countToMask returns how many words, starting at i, may hold a secret. It returns 0 if words[i] can be shown.
func countToMask(words []string, i int) int {
	word, before, rest := words[i], "", words[i+1:]
	if i > 0 {
		before = words[i-1]
	}
	toTheEnd := len(words) - i
	// What follows "exec:" may also be a shell's complaint, as in "exec: setsid: not found".
	isComplaint := startsWithOSError(words[i:]) || strings.HasSuffix(word, ":") && startsWithOSError(rest)
	switch {
	case beforeArguments.MatchString(strings.Join(words[max(0, i-2):i], " ")) && !isComplaint, namesSecret(before, words[i:]):
		return toTheEnd
	case isSubject(word), isName(before, word, rest):
		return 0
	case proseWord.MatchString(bare(word)):
		if isValue(before, word, rest) {
			return 1
		}
		return 0
	case strings.ContainsAny(word, quotesAndBrackets) && !strings.Contains(word, "=") && word[0] != '-':
		return countEnclosed(words[i:])
	case opensArguments.MatchString(word):
		return toTheEnd
	}
	return 1
}

// bare is a word without the punctuation that a sentence puts around it. A bracket before a list stays.
func bare(word string) string {
	if !strings.HasSuffix(word, ",") {
		word = strings.TrimPrefix(word, "(")
	}
	return strings.TrimRight(strings.Replace(word, "[Errno", "Errno", 1), ".,;:!?)]")
}

func unquoted(word string) string {
	word = bare(word)
	if last := len(word) - 1; last > 0 && word[0] == word[last] && (word[0] == '"' || word[0] == '\'') {
		return word[1:last]
	}
	return word
}

func isSubject(word string) bool {
	text := unquoted(word)
	isQuoted := text != bare(word)
	// In quotes, only a path is known not to be a value.
	return subjectWord.MatchString(text) && !hexDigits.MatchString(text) && (!isQuoted || text[0] == '/')
}

// isName finds the name in "No module named 'numpy'" and in "python3: command not found".
func isName(before, word string, rest []string) bool {
	beginsClause := before == "" || strings.HasSuffix(before, ":")
	isProgram := beginsClause && strings.HasSuffix(word, ":") && startsWithOSError(rest)
	return (isProgram || beforeName.MatchString(before)) && simpleName.MatchString(unquoted(word))
}

// isValue finds the lone word in "key: value", which is no part of a sentence.
func isValue(before, word string, rest []string) bool {
	standsAlone := len(rest) == 0 || strings.ContainsAny(word, ",;") || strings.HasSuffix(rest[0], ":") && !strings.HasSuffix(word, ":")
	isMessage := errorClass.MatchString(before) || reasonWords.MatchString(word) || word == "line" || word == "undefined"
	return strings.HasSuffix(before, ":") && standsAlone && !isMessage
}

func namesSecret(before string, words []string) bool {
	if !beforeSecret.MatchString(before) || isNoSecret.MatchString(words[0]) {
		return false
	}
	if len(words) > 1 && (words[0] == "is" || words[0] == "was") {
		words = words[1:]
	}
	isPathOrClass := strings.ContainsAny(before, "/$") && isSubject(before)
	return !reasonWords.MatchString(words[0]) && !isPathOrClass
}

func startsWithOSError(words []string) bool {
	const longest = 5
	found := osError.FindStringIndex(strings.Join(words[:min(len(words), longest)], " "))
	return found != nil && found[0] == 0
}

// countEnclosed counts the words up to the last quote or bracket in the line, because a secret may itself contain one.
// If that one closes nothing, the line was cut short, and all words count.
func countEnclosed(words []string) int {
	for i, word := range slices.Backward(words) {
		word = strings.TrimRight(word, ".,;:")
		if !strings.ContainsAny(word, quotesAndBrackets) {
			continue
		}
		hasArguments := slices.ContainsFunc(words[:i+1], func(enclosed string) bool { return opensArguments.MatchString(enclosed) })
		if strings.ContainsAny(word[len(word)-1:], "'\"`]})>") && !hasArguments {
			return i + 1
		}
		break
	}
	return len(words)
}

// ErrorClass returns what may be shown of a line that only one user's jobs printed: the exception class, and the error of the operating system or of java.
// It may be empty.
func ErrorClass(line string) string {
	var parts []string
	line = JobText(line)
	if classes := errorClass.FindAllStringSubmatch(line, -1); classes != nil {
		parts = append(parts, classes[len(classes)-1][1])
	}
	if reason := cmp.Or(osError.FindString(line), launcherError.FindString(line)); reason != "" {
		parts = append(parts, reason)
	}
	return strings.Join(parts, ": ")
}
