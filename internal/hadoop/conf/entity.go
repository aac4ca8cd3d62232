package conf

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// entity is declared in a DOCTYPE, with its text or with the URI of a file that holds it.
type entity struct {
	text, uri string
	external  bool
	at        Source
}

const (
	quoted     = `("[^"]*"|'[^']*')`
	externalID = `(?:SYSTEM|PUBLIC\s+(?:"[^"]*"|'[^']*'))\s+` + quoted
)

var (
	doctypePattern = regexp.MustCompile(`(?s)^<!DOCTYPE\s+[^\s\[>]+(?:\s+` + externalID + `)?\s*(?:\[(.*)\]\s*)?>$`)
	// markupPattern matches the next item of a DTD: an entity's declaration, a parameter entity's use, or one to skip.
	markupPattern = regexp.MustCompile(`(?s)^(?:<!ENTITY\s+(%\s+)?([^\s"']+)\s+(?:` + quoted + `|` + externalID + `)\s*>|(%[^\s;]+);|` +
		`\s+|<!--.*?-->|<\?.*?\?>|<!(?:ELEMENT|ATTLIST|NOTATION)\s(?:[^>"']|"[^"]*"|'[^']*')*>)`)
	characterPattern = regexp.MustCompile(`&#(?:\d+|x[[:xdigit:]]+);`)
	referencePattern = regexp.MustCompile(`&[^\s&;#]+;`)
)

func unquote(literal string) string { return literal[1 : len(literal)-1] }

func (d *document) readDoctype(at Source, raw string) error {
	parts := doctypePattern.FindStringSubmatch(raw)
	if parts == nil {
		return at.errorf(Malformed, "invalid DOCTYPE")
	}
	if err := d.readDTD(at, parts[2]); err != nil || parts[1] == "" {
		return err
	}
	return d.use(at, "DOCTYPE", entity{uri: unquote(parts[1]), external: true, at: at}, d.readDTD)
}

// readDTD collects entities. The name of a parameter entity is kept with its %.
func (d *document) readDTD(at Source, text string) error {
	for text != "" {
		parts := markupPattern.FindStringSubmatch(text)
		if parts == nil {
			return at.errorf(Malformed, "an invalid or unsupported declaration in the DOCTYPE")
		}
		name, literal, uri, used := strings.TrimSpace(parts[1])+parts[2], parts[3], parts[4], parts[5]
		if _, known := d.entities[name]; name != "" && !known && !slices.Contains([]string{"amp", "lt", "gt", "quot", "apos"}, name) {
			if uri != "" {
				d.entities[name] = entity{uri: unquote(uri), external: true, at: at}
			} else {
				d.entities[name] = entity{text: characterPattern.ReplaceAllStringFunc(unquote(literal), character)}
			}
			d.declared[name] = ""
		}
		if used != "" {
			if err := d.use(at, used, d.entities[used], d.readDTD); err != nil {
				return err
			}
		}
		text, at.Line = text[len(parts[0]):], at.Line+strings.Count(parts[0], "\n")
	}
	return nil
}

// character resolves a reference such as &#65; or &#x41;.
func character(reference string) string {
	digits, base := strings.Trim(reference, "&#;"), 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	code, _ := strconv.ParseInt(digits, base, 32) // out of range becomes U+FFFD
	return string(rune(code))
}

// use passes an entity's text to read, within the limits.
func (d *document) use(at Source, name string, e entity, read func(Source, string) error) error {
	if d.entityUses++; d.entityUses > MaxEntityUses {
		return at.errorf(TooLarge, "entities are expanded more than %d times", MaxEntityUses)
	}
	return d.nested(at, "&"+name, func() error {
		if !e.external {
			if err := d.spend(at, len(e.text)); err != nil {
				return err
			}
			return read(at, e.text)
		}
		path, err := localPath(e.at, e.uri)
		if err != nil {
			return err
		}
		text, err := d.readText(path, true)
		if err != nil {
			return err
		}
		return read(Source{path, 1}, text)
	})
}

// findEntity returns the span of the first reference to a declared entity, or nil.
func (d *document) findEntity(text string) []int {
	for offset := 0; len(d.entities) > 0; {
		span := referencePattern.FindStringIndex(text[offset:])
		if span == nil {
			break
		}
		start, end := offset+span[0], offset+span[1]
		if _, ok := d.entities[text[start+1:end-1]]; ok {
			return []int{start, end}
		}
		offset = end
	}
	return nil
}

// splitEntities passes the text between references to plain, and each entity's text to expanded.
func (d *document) splitEntities(at Source, text string, plain, expanded func(Source, string) error) error {
	for span := d.findEntity(text); span != nil; span = d.findEntity(text) {
		before, name := text[:span[0]], text[span[0]+1:span[1]-1]
		if err := plain(at, before); err != nil {
			return err
		}
		at.Line += strings.Count(before, "\n")
		if err := d.use(at, name, d.entities[name], expanded); err != nil {
			return err
		}
		text = text[span[1]:]
	}
	return plain(at, text)
}

// parseWithEntities parses entities in place, as they may hold elements.
func (d *document) parseWithEntities(at Source, text string) error {
	return d.splitEntities(at, text, d.parse, d.parse)
}
