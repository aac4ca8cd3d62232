package escape

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

const (
	masked      = "***"
	secretName  = `(?:pass(?:word|wd|phrase)?|pwd|secret|token|delegation|credentials?|sig(?:nature)?|(?:secret|access|api|private|account)[._-]?key)`
	secretValue = `(?:"[^"]*"|'[^']*'|[^\s"'&<]+)`
)

var (
	// Each alternative has one group, which is what comes before the secret.
	namedSecret = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(://[^\s/:@]+:)[^\s@]+@`,
		`(\b(?:https?|ftps?|ssh|git|s3[an]?)://)[^\s/:@]+@`, // Azure's abfs and wasb have a container's name there
		`(\bjdbc:[\w:]+:\w+/)\S+@`,
		`(\b(?:Bearer|Basic|Negotiate) )[\w+/=.~-]{8,}`,
		`(\bIdent: )(?:\([^)]*\)|[0-9a-f ]+)`,
		`(` + secretName + `(?:[._-][\w.-]*)?["']? ?= ?)` + secretValue,
		`((?:\b|_|access|auth|session)` + secretName + `["']? ?: ?)` + secretValue,
		`((?:^|\s)--?[\w.-]*` + secretName + ` )` + secretValue,
		`(` + secretName + `>|` + secretName + `</name>\s*<value>)[^<]+`,
	}, "|"))
	urlQuery = regexp.MustCompile(`://[^\s?]*\?[^\s"'<>]+`)
	// queryValue matches a URL parameter. op, user.name and doas are not masked, as they show what Hadoop was doing.
	queryValue = regexp.MustCompile(`([?&;](?:op|user\.name|doas)=[^&;]*)|([?&;](?:[^=&;]*=)?)[^&;]+`)
	// variable matches an environment variable as a shell, env or a JVM prints it.
	variable = regexp.MustCompile(`(\b[A-Z][A-Z0-9_]+=|\b(?:export|declare -x) \w+=|\bPicked up \w+: )(?:"[^"]*"|'[^']*'|\S+)`)
	longWord = regexp.MustCompile(`[\w+-]{40,}={0,2}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w.-]+`)
)

// Secrets masks what looks like a password or a token, by its name or by its shape.
// It is for text from daemons and operators, which must stay readable. Use JobText for a job's output.
func Secrets(text string) string {
	text = namedSecret.ReplaceAllString(text, "$1$2$3$4$5$6$7$8$9"+masked)
	text = urlQuery.ReplaceAllStringFunc(text, func(url string) string {
		address, query, _ := strings.Cut(url, "?")
		return address + queryValue.ReplaceAllStringFunc("?"+query, func(parameter string) string {
			match := queryValue.FindStringSubmatch(parameter)
			return cmp.Or(match[1], match[2]+masked)
		})
	})
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		// Class names have no digits, and Hadoop's ids no capitals.
		if strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsUpper) {
			return masked
		}
		return word
	})
}

// Variables masks the values of environment variables, which may be secret under any name.
func Variables(text string) string { return variable.ReplaceAllString(text, "$1"+masked) }

// Short squeezes white space, escapes the text as Line does, and cuts it to at most limit characters.
func Short(text string, limit int) string {
	chars := []rune(Line(strings.Join(strings.Fields(text), " ")))
	if len(chars) > limit {
		return string(chars[:limit-1]) + "…"
	}
	return string(chars)
}
