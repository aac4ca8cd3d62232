package conf

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/testenv"
)

const (
	siteFile = "yarn-site.xml"
	final    = "<final>true</final>"
	unset    = "(unset)"
)

// files maps names in the configuration directory to contents. DIR in a content stands for that directory.
type files map[string]string

func property(key, value string, extra ...string) string {
	return "<property><name>" + key + "</name><value>" + value + "</value>" + strings.Join(extra, "") + "</property>"
}

// k sets the key that most tests read.
func k(value string, extra ...string) string { return property("k", value, extra...) }

func configuration(body ...string) string {
	return `<configuration xmlns:xi="` + xincludeNamespace + `">` + strings.Join(body, "") + "</configuration>"
}

func site(body ...string) files { return files{siteFile: configuration(body...)} }

func (f files) with(name, content string) files {
	f[name] = content
	return f
}

func withDTD(dtd string, body ...string) files {
	return files{siteFile: "<!DOCTYPE configuration [" + dtd + "]>" + configuration(body...)}
}

func include(href string, fallback ...string) string {
	if fallback == nil {
		return `<xi:include href="` + href + `"/>`
	}
	return `<xi:include href="` + href + `"><xi:fallback>` + strings.Join(fallback, "") + "</xi:fallback></xi:include>"
}

func (f files) options(t testing.TB, version string) Options {
	t.Helper()
	v, err := release.Parse(version)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, content := range f {
		testenv.WriteFile(t, filepath.Join(dir, name), strings.ReplaceAll(content, "DIR", dir), 0o644)
	}
	return Options{Dir: dir, Release: v}
}

func mustLoad(t testing.TB, opts Options, layers ...Layer) *Config {
	t.Helper()
	c, err := Load(opts, layers...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustGet(t testing.TB, c *Config, key string) Value {
	t.Helper()
	v, err := c.Get(key)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// outcome is the text of k, or unset, or the cause of the refusal.
func outcome(t testing.TB, opts Options) string {
	t.Helper()
	c, err := Load(opts, File(siteFile))
	if err != nil {
		return string(asError(t, err).Cause)
	}
	if v := mustGet(t, c, "k"); v.Set {
		return v.Text
	}
	return unset
}

func asError(t testing.TB, err error) *Error {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("got %v, want an *Error", err)
	}
	return e
}
