package conf

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
)

// tagPattern asks for space between attributes, which encoding/xml does not.
var tagPattern = regexp.MustCompile(`^<(?:[^"']+` + quoted + `[\s/>])+[\s/>]*$`)

type element struct {
	name      xml.Name // Space is the prefix
	namespace string
	attrs     []xml.Attr
	at        Source
}

func (e element) attr(name string) (string, bool) {
	for _, a := range slices.Backward(e.attrs) {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value, true
		}
	}
	return "", false
}

// String names Hadoop's own elements only: any other may be a piece of a password with a < in it.
func (e element) String() string {
	switch e.name.Local {
	case "configuration", "property", "name", "value", "final", "description", "source", "tag", "include", "fallback":
		return "<" + e.name.Local + ">"
	}
	return "the element"
}

func (d *document) start(at Source, token xml.StartElement, raw string) error {
	if len(d.stack) == 0 && d.hasRoot {
		return at.errorf(Malformed, "a second root element; everything must be inside one <configuration>")
	}
	if len(d.stack) == MaxElementDepth {
		return at.errorf(TooLarge, "elements are nested more than %d deep", MaxElementDepth)
	}
	attrs, err := d.attributes(at, token, raw)
	if err != nil {
		return err
	}
	d.hasRoot, d.stack = true, append(d.stack, element{name: token.Name, attrs: attrs, at: at})
	e := &d.stack[len(d.stack)-1]
	for prefix, uri := range e.declarations {
		d.prefixes[prefix] = append(d.prefixes[prefix], uri)
	}
	var bound bool
	if e.namespace, bound = d.namespace(e.name.Space); !bound {
		return at.errorf(Malformed, "the prefix of %s has no xmlns declaration", e)
	}
	for _, a := range attrs {
		if _, bound := d.namespace(a.Name.Space); !bound {
			return at.errorf(Malformed, "the prefix of an attribute has no xmlns declaration")
		}
	}
	return d.handler.start(*e)
}

func (d *document) namespace(prefix string) (uri string, bound bool) {
	if uris := d.prefixes[prefix]; len(uris) > 0 {
		return uris[len(uris)-1], true
	}
	return "", prefix == "" || prefix == "xml" || prefix == "xmlns"
}

// declarations yields the prefixes that the element declares, and their namespaces.
func (e element) declarations(yield func(prefix, uri string) bool) {
	for _, a := range e.attrs {
		if a.Name.Space == "xmlns" && !yield(a.Name.Local, a.Value) || a.Name == (xml.Name{Local: "xmlns"}) && !yield("", a.Value) {
			return
		}
	}
}

// attributes reads a tag again with entities expanded and line breaks as spaces, which encoding/xml omits.
func (d *document) attributes(at Source, token xml.StartElement, raw string) ([]xml.Attr, error) {
	if len(token.Attr) > MaxAttributes {
		return nil, at.errorf(TooLarge, "a tag has more than %d attributes", MaxAttributes)
	}
	seen := map[xml.Name]bool{}
	for _, a := range token.Attr {
		if seen[a.Name] {
			return nil, at.errorf(Malformed, "a tag has the same attribute twice")
		}
		seen[a.Name] = true
	}
	if len(token.Attr) > 1 && !tagPattern.MatchString(raw) {
		return nil, at.errorf(Malformed, "no space between two attributes")
	}
	if len(token.Attr) == 0 || !strings.ContainsAny(raw, "&\n\t") {
		return token.Attr, nil
	}
	var tag strings.Builder
	write := func(_ Source, text string) error {
		_, err := tag.WriteString(text)
		return err
	}
	quotes := strings.NewReplacer(`"`, "&quot;", "'", "&apos;")
	var expand func(Source, string) error
	expand = func(at Source, text string) error {
		return d.splitEntities(at, quotes.Replace(text), write, expand)
	}
	if err := d.splitEntities(at, raw, write, expand); err != nil {
		return nil, err
	}
	if tag.Len() > MaxTokenBytes {
		return nil, tokenTooLarge(at)
	}
	again, err := xml.NewDecoder(strings.NewReader(strings.NewReplacer("\n", " ", "\t", " ").Replace(tag.String()))).RawToken()
	if err != nil {
		return nil, syntaxError(at, err)
	}
	token, _ = again.(xml.StartElement)
	return token.Attr, nil
}
