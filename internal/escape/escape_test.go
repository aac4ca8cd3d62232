package escape

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

func TestExamples(t *testing.T) {
	const text = "café \\ \"数据\"\n\x1b[2J\u009b\u202e\xff"
	if got, want := Line(text), `café \ "数据"\n\x1b[2J\u009b\u202e\xff`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := Lines(text), "café \\ \"数据\"\n"+`\x1b[2J\u009b\u202e\xff`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoControlCharacterGetsThrough(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		line := Line(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if strings.ContainsFunc(line, unicode.IsControl) || !utf8.ValidString(line) {
			t.Fatalf("got %q", line)
		}
	})
}

func TestEscapedJSONDecodesToTheSameText(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		encoded, _ := json.Marshal(text) // a string cannot fail
		var decoded string
		escaped := JSON(string(encoded))
		if err := json.Unmarshal([]byte(escaped), &decoded); err != nil || decoded != text || strings.ContainsFunc(escaped, unicode.IsControl) {
			t.Fatalf("%s decodes to %q, %v", escaped, decoded, err)
		}
	})
}
