package conf

import "encoding/xml"

const xincludeNamespace = "http://www.w3.org/2001/XInclude"

// domReader reads a file and its includes as Hadoop 2.8 and earlier do: by position in the tree,
// after standard XInclude processing.
type domReader struct {
	*loader
	frames []frame

	property entry
	named    bool
	// A field's value is its first child node alone.
	field                  []byte
	hasChild, childIsEnded bool
}

// role is what an element's children mean.
type role int

const (
	inConfiguration role = iota + 1
	inProperty
	inField
	inInclude // only a fallback counts
	inIgnored
)

type frame struct {
	role role
	// spliced marks an include or a fallback, whose children stand in its place.
	spliced       bool
	needsFallback bool
}

func (r *domReader) role() role {
	if len(r.frames) == 0 {
		return 0
	}
	return r.frames[len(r.frames)-1].role
}

func (r *domReader) start(e element) error {
	next, parent := frame{role: inIgnored}, r.role()
	switch {
	case parent == inIgnored:
	case parent == inInclude:
		if include := &r.frames[len(r.frames)-1]; include.needsFallback && e.namespace == xincludeNamespace && e.name.Local == "fallback" {
			include.needsFallback = false
			next = frame{spliced: true}
			if len(r.frames) > 1 {
				next.role = r.frames[len(r.frames)-2].role
			}
		}
	case e.namespace == xincludeNamespace && e.name.Local == "include":
		found, err := r.include(e)
		if err != nil {
			return err
		}
		next = frame{role: inInclude, spliced: true, needsFallback: !found}
	case parent == 0, parent == inConfiguration && e.name == xml.Name{Local: "configuration"}:
		next.role = inConfiguration
	case parent == inConfiguration:
		next.role, r.property, r.named = inProperty, entry{}, false
	case parent == inProperty:
		if e.name.Space == "" && (e.name.Local == "name" || e.name.Local == "value" || e.name.Local == "final") {
			next.role, r.field, r.hasChild, r.childIsEnded = inField, nil, false, false
		}
	case !r.hasChild:
		return e.at.errorf(Malformed, "an element where a property's name or value is expected")
	default:
		r.childIsEnded = true
	}
	r.frames = append(r.frames, next)
	return nil
}

func (r *domReader) text(data string, cdata bool) {
	if r.role() != inField || r.childIsEnded {
		return
	}
	if !cdata || !r.hasChild {
		r.field = append(r.field, data...)
	}
	r.hasChild, r.childIsEnded = true, cdata
}

func (r *domReader) end(e element) error {
	ended := r.frames[len(r.frames)-1]
	r.frames = r.frames[:len(r.frames)-1]
	switch {
	case ended.needsFallback:
		return missingInclude(e)
	case ended.spliced:
	case ended.role == inProperty && r.named:
		r.add(r.property)
	case ended.role == inField && r.hasChild:
		switch text := string(r.field); e.name.Local {
		case "name":
			r.property.key, r.named, r.property.source = trim(text), true, e.at
		case "value":
			r.property.value, r.property.hasValue = text, true
		case "final":
			r.property.final = text == "true"
		}
	}
	return nil
}

func (r *domReader) include(e element) (found bool, err error) {
	href, _ := e.attr("href")
	parse, _ := e.attr("parse")
	if _, pointer := e.attr("xpointer"); pointer || parse == "text" {
		return false, e.at.errorf(Unreadable, `an include with xpointer or parse="text" is not supported`)
	}
	path, err := localPath(e.at, href)
	if err != nil || !exists(path) {
		return false, err
	}
	return true, r.parseFile(path, r)
}
