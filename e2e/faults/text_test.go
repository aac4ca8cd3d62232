//go:build e2e

package faults

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"yarn_health_exporter/e2e/lab"
)

type status struct {
	Report string
}

// showsOnlyText fails if markup, a terminal escape or invalid UTF-8 from outside got into a route or the log as such.
func showsOnlyText(t *testing.T, exporter *lab.Exporter) status {
	t.Helper()
	page, err := lab.Get(exporter.URL + "/")
	lab.Must(t, err)
	if strings.Contains(string(page), `"<script>`) {
		t.Error("the page carries markup from outside")
	}
	for _, route := range []string{"/", "/metrics", "/status.json"} {
		body, err := lab.Get(exporter.URL + route)
		lab.Must(t, err)
		isText(t, string(body))
	}
	isText(t, exporter.Log())
	got, err := lab.GetJSON[status](exporter.URL + "/status.json")
	lab.Must(t, err)
	return got
}

func isText(t *testing.T, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		if strings.ContainsAny(line, "\x00\x1b\u009b") || !utf8.ValidString(line) {
			t.Errorf("control characters or invalid UTF-8 in %.300q", line)
			return
		}
	}
}

func TestOddPaths(t *testing.T) {
	inLab(t, func() {
		base, twice := lab.Dir(t), lab.Dir(t)
		// XML cannot carry these, but the environment can. The last two differ only in their invalid byte.
		names := []string{`"<script>\`, "it's {a=b} #", "\x1b[2J", "\u009b2J", "caf\xe9", "caf\xe8"}
		entries, env := []string{twice, twice + "/", lab.Dir(t)}, []string{}
		for i, name := range names {
			lab.Must(t, os.Chmod(lab.Mkdir(t, base, name), 0o555))
			variable := "DIR" + strconv.Itoa(i)
			entries, env = append(entries, "${env."+variable+"}"), append(env, variable+"="+base+"/"+name)
		}
		command := func(args ...string) *exec.Cmd {
			cmd := lab.ExporterCommand(t, configure(t, lab.Site{localDirs: list(entries...), logDirs: twice}, args...)...)
			cmd.Env = append(cmd.Env, env...)
			return cmd
		}

		exporter := lab.Serve(t, command())
		metrics := exporter.Await(t, 1, "yarn_node_healthy")
		all(t, metrics.Is(0, "yarn_dir_healthy", "path", base+"/"+names[0]), metrics.Is(1, "yarn_dir_healthy", "kind", "local", "path", twice),
			metrics.Is(3, "yarn_dirs", "kind", "local", "state", "good"), metrics.Is(6, "yarn_dirs", "kind", "local", "state", "error"))
		if failed := metrics.Select("yarn_dir_failure"); len(failed) != len(names) {
			t.Errorf("want a series for each failed directory, got %v", failed)
		}
		showsOnlyText(t, exporter)
		isText(t, expect(t, lab.Finish(t, command("check")), 0, "it's {a=b} #"))
		isText(t, expect(t, lab.Finish(t, command("check", "--output=json")), 0, "it's {a=b} #"))
		textfile := expect(t, lab.Finish(t, command("check", "--output=prometheus", "--log.level=error")), 0, "yarn_node_healthy 1")
		isText(t, textfile)
		lab.ParseMetrics(t, textfile)
	})
}

func TestNewlineInPath(t *testing.T) {
	inLab(t, func() {
		dir := lab.Mkdir(t, lab.Dir(t), "a\nforged 1")
		lab.Must(t, os.Chmod(dir, 0o555))
		flags := configure(t, lab.Site{localDirs: dir}, "--hadoop.version=2.7.3") // later releases split a list there
		exporter := lab.StartExporter(t, flags...)
		exporter.Await(t, 0, "yarn_dir_healthy", "path", dir)
		if output := check(t, flags, 2, "forged 1") + exporter.Log(); strings.Contains(output, "\nforged 1") {
			t.Errorf("the path forges a line:\n%s", output)
		}
	})
}
