package conf

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"yarn_health_exporter/internal/hadoop/release"
)

// MaxListItems is far more directories, scripts or services than any node has. Each directory can strand a thread on a hung mount.
const MaxListItems = 1024

// Value is a key's expanded value. Its methods parse it as Hadoop's typed getters do.
type Value struct {
	Key, Text  string
	Set        bool
	Source     Source
	Unresolved string // the name of the variable at which expansion stopped

	release release.Version
}

var (
	floatPattern = regexp.MustCompile(
		`^[+-]?(?:NaN|Infinity|(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|0[xX](?:[[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)[pP][+-]?\d+)[fFdD]?)$`)
	commaPattern          = regexp.MustCompile(`[\s\v]*,[\s\v]*`)
	commaOrNewlinePattern = regexp.MustCompile(`[\s\v]*[,\n][\s\v]*`)
)

// Int is getLong: decimal, or hexadecimal after 0x.
func (v Value) Int(def int64) (int64, error) {
	if !v.Set {
		return def, nil
	}
	text, base := trim(v.Text), 10
	if unsigned := strings.TrimPrefix(text, "-"); strings.HasPrefix(unsigned, "0x") || strings.HasPrefix(unsigned, "0X") {
		text, base = strings.TrimSuffix(text, unsigned)+unsigned[len("0x"):], 16
	}
	n, err := strconv.ParseInt(strings.Map(asciiDigit, text), base, 64)
	if err != nil {
		return 0, v.errorf(BadValue, "%.80q is not a whole number that fits in 64 bits", v.Text)
	}
	return n, nil
}

// Float is getFloat: Java's syntax, in which 90f and NaN are numbers and 90% is not.
func (v Value) Float(def float32) (float32, error) {
	if !v.Set {
		return def, nil
	}
	text := trim(v.Text)
	if !floatPattern.MatchString(text) {
		return 0, v.errorf(BadValue, "%.80q is not a number", v.Text)
	}
	if strings.HasSuffix(text, "NaN") {
		return float32(math.NaN()), nil
	}
	f, _ := strconv.ParseFloat(strings.TrimRight(text, "fFdD"), 32) // too large is infinite, as in Java
	return float32(f), nil
}

// Bool is getBoolean: any text but true or false gives the default, and is then not recognised.
func (v Value) Bool(def bool) (value, recognised bool) {
	switch text := trim(v.Text); {
	case strings.EqualFold(text, "true"):
		return true, true
	case strings.EqualFold(text, "false"):
		return false, true
	}
	return def, !v.Set
}

// TrimmedStrings is getTrimmedStrings. Empty items are kept, but not at the end.
// Past MaxListItems, one more item holds the rest.
func (v Value) TrimmedStrings() []string {
	separator := commaOrNewlinePattern
	if !v.release.Has(release.NewlineSeparatesLists) {
		separator = commaPattern
	}
	items := separator.Split(trim(v.Text), MaxListItems+1)
	for len(items) > 0 && items[len(items)-1] == "" {
		items = items[:len(items)-1]
	}
	return items
}

// Strings is getStrings: split on commas, not trimmed, without empty items.
func (v Value) Strings() []string {
	return strings.FieldsFunc(v.Text, func(r rune) bool { return r == ',' })
}

func (v Value) errorf(cause Cause, format string, args ...any) error {
	return &Error{Source: v.Source, Key: v.Key, Cause: cause, Err: fmt.Errorf(format, args...)}
}

// trim is Java's String.trim.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// asciiDigit converts the digits of other scripts, such as full-width ones, which Java's integers accept.
func asciiDigit(r rune) rune {
	for _, digits := range unicode.Nd.R16 {
		if rune(digits.Lo) <= r && r <= rune(digits.Hi) {
			return '0' + (r-rune(digits.Lo))%10
		}
	}
	return r
}
