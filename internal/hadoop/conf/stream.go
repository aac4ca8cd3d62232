package conf

import (
	"path/filepath"
	"strings"

	"yarn_health_exporter/internal/hadoop/release"
)

// streamReader reads one file as Hadoop 2.9 and later do: by local names, at any depth.
type streamReader struct {
	*loader
	base string // where relative includes that are not on the classpath are looked for

	property entry
	named    bool
	token    strings.Builder

	includeFailed, inFallback bool
}

func (r *streamReader) start(e element) error {
	switch e.name.Local {
	case "property":
		r.property = entry{source: e.at}
		r.property.key, r.named = e.attr("name")
		r.property.value, r.property.hasValue = e.attr("value")
		final, _ := e.attr("final")
		r.property.final = final == "true"
	case "name", "value", "final", "source", "tag":
		r.token.Reset()
	case "include":
		return r.include(e)
	case "fallback":
		r.inFallback = true
	}
	return nil
}

func (r *streamReader) text(data string, cdata bool) {
	if !cdata || !r.opts.Release.Has(release.LosesCDATA) {
		r.token.WriteString(data)
	}
}

func (r *streamReader) end(e element) error {
	switch token := r.token.String(); e.name.Local {
	case "name":
		if token != "" {
			r.property.key, r.named, r.property.source = trim(token), true, e.at
		}
	case "value":
		if token != "" {
			r.property.value, r.property.hasValue = token, true
		}
	case "final":
		r.property.final = token == "true"
	case "include":
		if r.includeFailed && !r.inFallback {
			return missingInclude(e)
		}
		r.includeFailed, r.inFallback = false, false
	case "property":
		if r.named && (r.includeFailed || !r.inFallback) {
			r.add(r.property)
		}
	}
	return nil
}

// include tries the classpath, then a URL, then a file.
func (r *streamReader) include(e element) error {
	href, ok := e.attr("href")
	if !ok {
		return nil
	}
	var candidates []string
	switch {
	case schemePattern.MatchString(href):
		path, err := localPath(e.at, href)
		if err != nil {
			return err
		}
		candidates = append(candidates, path)
	case filepath.IsAbs(href):
		candidates = append(candidates, href)
	default:
		// A class loader finds nothing outside its directory.
		path := filepath.Join(r.opts.Dir, href)
		if inside, _ := filepath.Rel(r.opts.Dir, path); filepath.IsLocal(inside) {
			candidates = append(candidates, path)
		}
		if r.base != "" {
			candidates = append(candidates, filepath.Join(r.base, href))
		}
	}
	for _, path := range candidates {
		if exists(path) {
			return r.parseFile(path, &streamReader{loader: r.loader, base: r.base})
		}
	}
	r.includeFailed = true
	return nil
}

func missingInclude(e element) error {
	href, _ := e.attr("href")
	return e.at.errorf(Missing, "the included file %.200q is not found, and the include has no fallback", href)
}
