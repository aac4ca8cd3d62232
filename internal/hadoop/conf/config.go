// Package conf reads XML configuration as Hadoop's Configuration class does, and remembers
// where each value came from. It knows no keys.
//
// These files hold passwords, so an error quotes no value but that of the setting that it is about.
//
// It differs from Hadoop in a few cases:
//   - An include from a URL, a FIFO, a device or a directory is an error even with a fallback: Hadoop might read
//     settings there, and a verdict without them could be wrong. One from elsewhere on the classpath is not found.
//   - It refuses XML 1.1's control characters, a DTD's conditional sections and, up to 2.8, xpointer and parse="text".
//   - It ignores a DTD's attribute defaults.
//   - It reads what Hadoop refuses or cuts short: a reference to half of a UTF-16 pair and, up to 2.8,
//     UTF-32 or a processing instruction inside a value.
package conf

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"yarn_health_exporter/internal/hadoop/release"
)

// Options describe the daemon's JVM, so that the files are read as it reads them.
type Options struct {
	Dir        string // the configuration directory, which leads the classpath
	WorkDir    string // the JVM's working directory, if known; relative includes fall back to it
	Release    release.Version
	Properties map[string]string // system properties
	Env        map[string]string
	Renamed    map[string]string // deprecated keys and their successors; the two share one value
}

// Property is a key and its unexpanded value.
type Property struct{ Key, Value string }

// Layer is one resource of a configuration.
type Layer struct {
	kind       layerKind
	name       string
	properties []Property
}

type layerKind int

const (
	fileLayer layerKind = iota
	defaultsLayer
	overridesLayer
)

// File is an XML file, by its name in Options.Dir or by its absolute path. A missing file is skipped.
func File(name string) Layer { return Layer{kind: fileLayer, name: name} }

// Defaults stands for a resource inside Hadoop's jars, such as core-default.xml.
func Defaults(name string, p ...Property) Layer { return Layer{defaultsLayer, name, p} }

// Overrides stands for calls of Configuration.set, which beat every file and final.
func Overrides(name string, p ...Property) Layer { return Layer{overridesLayer, name, p} }

// Shadowed is a value in a file that has no effect.
type Shadowed struct {
	Key       string
	Lost, Won Source
}

// Config is a loaded configuration. It is not safe for concurrent use.
type Config struct {
	opts     Options
	values   map[string]entry
	finals   map[string]Source
	named    map[string]bool
	files    []string
	shadowed []Shadowed

	expandedBytes int
}

// entry is one <property>. It may lack a value and still be final.
type entry struct {
	key, value      string
	hasValue, final bool
	source          Source
}

// Load reads the layers in order; a later one wins.
func Load(opts Options, layers ...Layer) (*Config, error) {
	if info, err := os.Stat(opts.Dir); err != nil {
		return nil, fileError(opts.Dir, err)
	} else if !info.IsDir() {
		return nil, fileError(opts.Dir, errors.New("not a directory"))
	}
	opts.Properties, opts.Env, opts.Renamed = maps.Clone(opts.Properties), maps.Clone(opts.Env), maps.Clone(opts.Renamed)
	c := &Config{opts: opts, values: map[string]entry{}, finals: map[string]Source{}, named: map[string]bool{}}
	l := &loader{opts: opts, add: func(e entry) { c.named[e.key] = true; c.apply(e) }}
	overrides := map[string]entry{}
	for _, layer := range layers {
		if layer.kind == fileLayer {
			if err := l.loadLayer(layer.name); err != nil {
				return nil, err
			}
		}
		for _, p := range layer.properties {
			e := entry{key: trim(p.Key), value: p.Value, hasValue: true, source: Source{File: layer.name}}
			if layer.kind == defaultsLayer {
				c.apply(e)
			} else {
				overrides[c.current(e.key)], c.named[e.key] = e, true
			}
		}
	}
	for i, s := range c.shadowed {
		if winner, ok := c.values[s.Key]; ok {
			c.shadowed[i].Won = winner.source
		}
	}
	maps.Copy(c.values, overrides)
	c.files = l.files
	return c, nil
}

func (c *Config) current(key string) string { return cmp.Or(c.opts.Renamed[key], key) }

func (c *Config) apply(e entry) {
	key := c.current(e.key)
	lock, locked := c.finals[key]
	if e.hasValue {
		loser := e
		if !locked {
			loser, c.values[key] = c.values[key], e
		}
		if loser.source.Line > 0 { // only files have lines
			c.shadowed = append(c.shadowed, Shadowed{Key: key, Lost: loser.source, Won: lock})
		}
	}
	if e.final && !locked {
		c.finals[key] = e.source
	}
}

// loadLayer reads one file and all that it includes.
func (l *loader) loadLayer(name string) error {
	path, base := name, filepath.Dir(name)
	if !filepath.IsAbs(name) {
		// Hadoop knows a classpath resource by its bare name, whose parent is the working directory.
		path, base = filepath.Join(l.opts.Dir, name), l.opts.WorkDir
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if l.opts.Release.Has(release.StreamingXMLParser) {
		return l.parseFile(path, &streamReader{loader: l, base: base})
	}
	return l.parseFile(path, &domReader{loader: l})
}

// Keys returns, sorted, the keys that a File or Overrides layer names, even where its value lost.
func (c *Config) Keys() []string { return slices.Sorted(maps.Keys(c.named)) }

// Files returns the files that were read, includes and external entities too.
func (c *Config) Files() []string { return slices.Clone(c.files) }

// Shadowed returns each value from a file that lost to a duplicate, a later layer or a final.
// Overrides shadow nothing.
func (c *Config) Shadowed() []Shadowed { return slices.Clone(c.shadowed) }
