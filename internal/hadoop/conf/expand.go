package conf

import (
	"regexp"
	"strings"

	"yarn_health_exporter/internal/hadoop/release"
)

const (
	// maxSubstitutions is Hadoop's own limit: it gives up on making this many in one value.
	maxSubstitutions = 20
	// maxExpandedBytes bounds the text that expansion builds for one Config. Without it, a small file whose keys
	// all refer to one large value takes gigabytes.
	maxExpandedBytes = 4 << 20
)

var variablePattern = regexp.MustCompile(`\$\{[^}$ ]+\}`)

// Get returns the key's value with its variables expanded. It fails only where Hadoop would throw,
// or past maxExpandedBytes. The value of a renamed key has the name under which it was set.
func (c *Config) Get(key string) (Value, error) {
	e, ok := c.values[c.current(key)]
	if !ok {
		return Value{Key: key}, nil
	}
	v := Value{Key: e.key, Text: e.value, Set: true, Source: e.source, release: c.opts.Release}
	for range maxSubstitutions {
		span := variablePattern.FindStringIndex(v.Text)
		if span == nil {
			return v, nil
		}
		reference := v.Text[span[0]:span[1]]
		name := reference[len("${") : len(reference)-len("}")]
		text, bound := c.variable(name)
		if !bound {
			v.Unresolved = name
			return v, nil
		}
		c.expandedBytes += len(v.Text) + len(text)
		if c.expandedBytes > maxExpandedBytes {
			return Value{Key: key}, v.errorf(TooLarge, "with this value, the ${...} references expand to more than %d MiB in all", maxExpandedBytes>>20)
		}
		if c.opts.Release.Has(release.SelfReferenceGuard) && strings.Contains(text, reference) {
			v.Text, v.Unresolved = e.value, name
			return v, nil
		}
		v.Text = v.Text[:span[0]] + text + v.Text[span[1]:]
	}
	return Value{Key: key}, v.errorf(BadValue,
		"Hadoop expands at most %d ${...} references in one value; this one has more, or a cycle", maxSubstitutions-1)
}

func (c *Config) variable(name string) (text string, bound bool) {
	if spec, ok := strings.CutPrefix(name, "env."); ok && spec != "" && c.opts.Release.Has(release.EnvVariables) {
		text, bound = c.environment(spec)
	} else {
		text, bound = c.opts.Properties[name]
	}
	if bound {
		return text, true
	}
	e, bound := c.values[c.current(trim(name))]
	return e.value, bound
}

// environment resolves NAME, NAME-default (if unset) and NAME:-default (if unset or empty).
func (c *Config) environment(spec string) (text string, bound bool) {
	name, fallback, hasFallback := strings.Cut(spec, "-")
	if !hasFallback {
		text, bound = c.opts.Env[name]
		return text, bound
	}
	name, emptyIsUnset := strings.CutSuffix(name, ":")
	if text, bound := c.opts.Env[name]; bound && (text != "" || !emptyIsUnset) {
		return text, true
	}
	return fallback, true
}
