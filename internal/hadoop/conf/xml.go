package conf

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// handler turns a document's events into entries, as one of Hadoop's parsers does.
type handler interface {
	start(element) error
	text(data string, cdata bool)
	end(element) error
}

// document adds to encoding/xml's tokens the rules of well-formedness that it leaves out, and entities.
type document struct {
	*loader
	handler  handler
	stack    []element
	prefixes map[string][]string // the namespaces in scope, innermost last
	hasRoot  bool
	entities map[string]entity
	declared map[string]string // the entities' names, for xml.Decoder
}

func (l *loader) parseFile(path string, h handler) error {
	return l.nested(Source{File: path}, path, func() error {
		text, err := l.readText(path, false)
		if err != nil {
			return err
		}
		d := &document{loader: l, handler: h, prefixes: map[string][]string{}, entities: map[string]entity{}, declared: map[string]string{}}
		if err := d.parse(Source{path, 1}, text); err != nil {
			return err
		}
		if !d.hasRoot {
			return Source{File: path}.errorf(Malformed, "the file is empty: it has no <configuration> element")
		}
		return nil
	})
}

// tokenReader stops a decoder from gathering a token larger than MaxTokenBytes.
type tokenReader struct {
	*strings.Reader
	left int
}

func tokenTooLarge(at Source) error {
	return at.errorf(TooLarge, "a tag, comment or text is larger than %d MiB", MaxTokenBytes>>20)
}

func (r *tokenReader) ReadByte() (byte, error) {
	if r.left--; r.left < 0 {
		return 0, io.ErrShortBuffer
	}
	return r.Reader.ReadByte()
}

// parse reads a file's or an entity's text, in which each element that opens must close.
func (d *document) parse(at Source, text string) error {
	input := &tokenReader{Reader: strings.NewReader(text)}
	decoder := xml.NewDecoder(input)
	decoder.Entity = d.declared
	depth, firstLine := len(d.stack), at.Line
	for {
		input.left = MaxTokenBytes
		offset := decoder.InputOffset()
		token, err := decoder.RawToken()
		if input.left < 0 {
			return tokenTooLarge(at)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			line, _ := decoder.InputPos()
			return syntaxError(Source{at.File, firstLine + line - 1}, err)
		}
		raw := text[offset:decoder.InputOffset()]
		if err := d.token(at, token, raw, depth); err != nil {
			return err
		}
		at.Line += strings.Count(raw, "\n")
	}
	if len(d.stack) > depth {
		open := d.stack[len(d.stack)-1]
		return open.at.errorf(Malformed, "%s is never closed", open)
	}
	return nil
}

func (d *document) token(at Source, token xml.Token, raw string, depth int) error {
	switch token := token.(type) {
	case xml.StartElement:
		return d.start(at, token, raw)
	case xml.EndElement:
		if len(d.stack) == depth {
			return at.errorf(Malformed, "a closing tag without an opening one")
		}
		open := d.stack[len(d.stack)-1]
		if open.name != token.Name {
			return at.errorf(Malformed, "this closing tag does not match %s opened on line %d", open, open.at.Line)
		}
		d.stack = d.stack[:len(d.stack)-1]
		for prefix := range open.declarations {
			d.prefixes[prefix] = d.prefixes[prefix][:len(d.prefixes[prefix])-1]
		}
		return d.handler.end(open)
	case xml.CharData:
		switch cdata := strings.HasPrefix(raw, "<![CDATA["); {
		case len(d.stack) == 0:
			if stray := strings.TrimLeft(raw, " \t\n"); stray != "" {
				at.Line += strings.Count(raw[:len(raw)-len(stray)], "\n")
				return at.errorf(Malformed, "text outside the root element")
			}
		case !cdata && d.findEntity(raw) != nil:
			return d.parseWithEntities(at, raw)
		default:
			d.handler.text(string(token), cdata)
		}
	case xml.ProcInst:
		if strings.EqualFold(token.Target, "xml") {
			return at.errorf(Malformed, "the <?xml ...?> declaration is invalid, or is not the very first thing in the file")
		}
	case xml.Directive:
		if d.hasRoot || !strings.HasPrefix(raw, "<!DOCTYPE") {
			return at.errorf(Malformed, "<! starts neither a comment nor CDATA")
		}
		return d.readDoctype(at, raw)
	}
	return nil
}

// syntaxError replaces encoding/xml's messages, some of which quote the input.
func syntaxError(at Source, err error) error {
	switch message := err.Error(); {
	case strings.Contains(message, "entity"):
		return at.errorf(Malformed, "an & that starts no known entity; write it as &amp;")
	case strings.Contains(message, `"--"`):
		return at.errorf(Malformed, "-- inside a comment")
	case strings.Contains(message, "EOF"):
		return at.errorf(Malformed, "the file ends inside a tag, comment or CDATA section")
	}
	return at.errorf(Malformed, "invalid XML: a broken tag, or a character that must be escaped, such as < as &lt;")
}
