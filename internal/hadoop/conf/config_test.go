package conf

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

func TestLayers(t *testing.T) {
	opts := files{
		"core-site.xml": configuration("\n", property("defaulted", "core"), "\n", property("locked", "core", final), "\n", property("forced", "core", final)),
		siteFile:        configuration("\n", property("locked", "yarn"), "\n", k("first"), include("i.xml"), property("empty", "")),
		"i.xml":         "<property>\n\n\n<name>k</name>\n<value>second</value></property>",
	}.options(t, "3.4.2")
	c := mustLoad(t, opts,
		Overrides("-D", Property{"forced", "flag"}),
		File("core-site.xml"),
		Defaults("yarn-default.xml", Property{"defaulted", "default"}, Property{"locked", "default"}, Property{"k", "default"}, Property{"other", "default"}),
		File("absent.xml"), File(siteFile))
	core, yarn, included := filepath.Join(opts.Dir, "core-site.xml"), filepath.Join(opts.Dir, siteFile), filepath.Join(opts.Dir, "i.xml")

	for key, want := range map[string]string{
		"defaulted": "default from yarn-default.xml",
		"locked":    "core from " + core + ":3",
		"forced":    "flag from -D",
		"k":         "second from " + included + ":4",
	} {
		if v := mustGet(t, c, key); v.Text+" from "+v.Source.String() != want {
			t.Errorf("%s: got %+v, want %s", key, v, want)
		}
	}
	if v := mustGet(t, c, "empty"); v != (Value{Key: "empty"}) {
		t.Errorf("got %+v, want an unset value", v)
	}
	diff := cmp.Diff([]string{"defaulted", "empty", "forced", "k", "locked"}, c.Keys()) +
		cmp.Diff([]string{core, yarn, included}, c.Files()) +
		cmp.Diff([]Shadowed{
			{"defaulted", Source{core, 2}, Source{File: "yarn-default.xml"}},
			{"locked", Source{yarn, 2}, Source{core, 3}},
			{"k", Source{yarn, 3}, Source{included, 4}},
		}, c.Shadowed())
	if diff != "" {
		t.Error(diff)
	}
}

func TestRenamedKeysShareTheLastValue(t *testing.T) {
	for first, last := range map[string]string{"new": "old", "old": "new"} {
		opts := site(property(first, "a"), property(last, "b")).options(t, "3.4.2")
		opts.Renamed = map[string]string{"old": "new"}
		c := mustLoad(t, opts, Defaults("defaults", Property{"k", "${old}"}), File(siteFile))
		for key, setAs := range map[string]string{"old": last, "new": last, "k": "k"} {
			if got := mustGet(t, c, key); got.Text != "b" || got.Key != setAs {
				t.Errorf("%s: got %+v, want b under %s", key, got, setAs)
			}
		}
	}
}

func TestDirectoryMustExist(t *testing.T) {
	dir := site().options(t, "3.4.2").Dir
	for name, want := range map[string]Cause{"absent": Missing, siteFile: Unreadable} {
		_, err := Load(Options{Dir: filepath.Join(dir, name)})
		if e := asError(t, err); e.Cause != want || !strings.Contains(e.Error(), name) {
			t.Errorf("got %s %q, want %s", e.Cause, e, want)
		}
	}
}

func TestAnyEscapedValueIsReadBack(t *testing.T) {
	for _, version := range []string{"2.7.3", "3.4.2"} {
		opts := files{}.options(t, version)
		testenv.Check(t, func(rt *rapid.T) {
			value := rapid.StringMatching(`[ -#%-~\t\r\né数😀]+`).Draw(rt, "value")
			var escaped strings.Builder
			_ = xml.EscapeText(&escaped, []byte(value))
			if err := os.WriteFile(filepath.Join(opts.Dir, siteFile), []byte(configuration(k(escaped.String()))), 0o644); err != nil {
				rt.Fatal(err)
			}
			if got := outcome(t, opts); got != value {
				rt.Fatalf("got %q", got)
			}
		})
	}
}
