package conf

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var declarationPattern = regexp.MustCompile(`^<\?xml` +
	`(\s+version\s*=\s*(?:"1\.[01]"|'1\.[01]'))?` +
	`(?:\s+encoding\s*=\s*(?:"([\w.:-]+)"|'([\w.:-]+)'))?` +
	`(?:\s+standalone\s*=\s*(?:"(?:yes|no)"|'(?:yes|no)'))?\s*\?>`)

// decode converts a file to UTF-8 with \n line ends, and blanks out its XML declaration.
// Only an entity's declaration may lack a version.
func decode(path string, data []byte, isEntity bool) (string, error) {
	at := Source{path, 1}
	wide := wideEncoding(data)
	if wide != nil {
		data, _ = wide.NewDecoder().Bytes(data) // decoders replace what is invalid
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	declaration, charset := "", ""
	if parts := declarationPattern.FindSubmatch(data); parts != nil && (parts[1] != nil || isEntity) {
		declaration, charset = string(parts[0]), strings.ToUpper(string(parts[2])+string(parts[3]))
	}
	declaredWide := strings.HasPrefix(charset, "UTF-16") || strings.HasPrefix(charset, "UTF-32") || strings.Contains(charset, "UCS")
	if charset != "" && declaredWide != (wide != nil) {
		return "", at.errorf(Malformed, "the file declares the encoding %.40s but is not saved in it", charset)
	}
	if wide == nil && charset != "" && charset != "UTF-8" && charset != "UTF8" {
		declared, _ := ianaindex.IANA.Encoding(charset)
		if declared == nil {
			declared, _ = htmlindex.Get(charset)
		}
		if declared == nil {
			return "", at.errorf(Malformed, "unknown encoding %.40s", charset)
		}
		data, _ = declared.NewDecoder().Bytes(data)
	}
	text := strings.TrimPrefix(string(data), declaration)
	if declaration != "" {
		text = "<!--" + strings.Repeat("\n", strings.Count(declaration, "\n")) + "-->" + text
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return text, checkCharacters(at, text, strings.HasSuffix(charset, "ASCII"))
}

// wideEncoding recognises UTF-32 and UTF-16 by a byte order mark or an opening bracket.
func wideEncoding(data []byte) encoding.Encoding {
	starts := func(mark, bracket string) bool {
		return bytes.HasPrefix(data, []byte(mark)) || bytes.HasPrefix(data, []byte(bracket))
	}
	switch {
	case starts("\xff\xfe\x00\x00", "<\x00\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff", "\x00\x00\x00<"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe", "<\x00?\x00"):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff", "\x00<\x00?"):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// checkCharacters covers comments too, which encoding/xml lets through and Hadoop does not.
func checkCharacters(at Source, text string, ascii bool) error {
	for i, r := range text {
		switch {
		case r == '\n':
			at.Line++
		case r < ' ' && r != '\t':
			return at.errorf(Malformed, "a control character, which XML does not allow")
		case ascii && r >= utf8.RuneSelf:
			return at.errorf(Malformed, "a character outside ASCII, which is the declared encoding")
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			return at.errorf(Malformed, "invalid UTF-8; save the file as UTF-8 or declare its encoding")
		}
	}
	return nil
}
