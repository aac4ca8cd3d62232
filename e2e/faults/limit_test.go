//go:build e2e

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

// capped runs the exporter with 256 MiB of memory and 10 s of CPU time. Past either it crashes, which no test expects.
func capped(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return inShell(t, `ulimit -d 262144 && ulimit -t 10 && exec "$@"`, args...)
}

func configuration(body string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + body + "</configuration>"
}

func include(name string) string { return `<xi:include href="` + name + `"/>` }

func manyDirs(t *testing.T, count int) string {
	t.Helper()
	base, dirs := lab.Dir(t), make([]string, count)
	for i := range dirs {
		dirs[i] = fmt.Sprintf("%s/%d", base, i)
	}
	return list(dirs...)
}

// oversizedConfigs gives, for each case, a phrase of its refusal and the files of its config.
func oversizedConfigs(t *testing.T) map[string]oversized {
	chain := func(links, width int) map[string]string {
		files := map[string]string{"yarn-site.xml": configuration(include("0.xml")), fmt.Sprintf("%d.xml", links): configuration("")}
		for i := range links {
			files[fmt.Sprintf("%d.xml", i)] = configuration(strings.Repeat(include(fmt.Sprintf("%d.xml", i+1)), width))
		}
		return files
	}
	site := func(text string) map[string]string { return map[string]string{"yarn-site.xml": text} }
	entities, variables := `<!ENTITY e0 "x">`, lab.Site{localDirs: "${v0}", "v0": strings.Repeat("${v1}", 19), "v1": strings.Repeat("x", 900_000)}
	for i := range 12 {
		entities += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	manyKeys := lab.Site{localDirs: lab.Dir(t), "large": strings.Repeat("x", 800_000)}
	for i := range 1000 {
		manyKeys[fmt.Sprint("yarn.nodemanager.disk-health-checker.key", i)] = strings.Repeat("${large}", 9)
	}
	return map[string]oversized{
		"many properties":    {"larger than 8 MiB", site(configuration(strings.Repeat("<property><name>a</name><value>b</value></property>", 200_000)))},
		"one long value":     {"larger than 1 MiB", site(lab.Site{"a": strings.Repeat("x", 4*lab.MiB)}.XML())},
		"deep elements":      {"nested more than 1000", site(configuration(strings.Repeat("<a>", lab.MiB)))},
		"deep includes":      {"nested more than 32", chain(40, 1)},
		"branching includes": {"more than 1000 files", chain(20, 4)},
		"include cycle":      {"itself", site(configuration(include("yarn-site.xml")))},
		"endless include":    {"regular file", site(configuration(include("/dev/zero")))},
		"entity expansion":   {"expanded more than", site("<!DOCTYPE configuration [" + entities + "]>" + configuration("<property><name>a</name><value>&e12;</value></property>"))},
		"variable expansion": {"expand to more than", site(variables.XML())},
		"many keys expand":   {"expand to more than", site(manyKeys.XML())},
		"1025 directories":   {"past the limit of 1024", site(lab.Site{localDirs: manyDirs(t, 1025)}.XML())},
	}
}

type oversized struct {
	refusal string
	files   map[string]string
}

func refuses(t *testing.T, confDir, refusal string) {
	t.Helper()
	expect(t, lab.Finish(t, capped(t, "check", "--hadoop.conf-dir="+confDir)), 3, confDir, refusal)
	metrics := lab.Serve(t, capped(t, "--hadoop.conf-dir="+confDir)).Await(t, 1, "yarn_config_error")
	all(t, metrics.Is(0, "yarn_config_valid"), metrics.Absent("yarn_node_healthy"))
}

func TestLimits(t *testing.T) {
	inLab(t, func() {
		for name, config := range oversizedConfigs(t) {
			t.Run(name, func(t *testing.T) {
				confDir := lab.Dir(t)
				for file, text := range config.files {
					lab.WriteFile(t, confDir, file, text, 0o644)
				}
				refuses(t, confDir, config.refusal)
			})
		}
		t.Run("a file of 100 GiB", func(t *testing.T) {
			confDir := lab.Dir(t)
			lab.Must(t, os.Truncate(lab.WriteFile(t, confDir, "yarn-site.xml", "<configuration>", 0o644), 100*lab.GiB))
			refuses(t, confDir, "larger than 8 MiB")
		})
		t.Run("a pipe that nobody writes", func(t *testing.T) {
			confDir := lab.Dir(t)
			lab.Must(t, unix.Mkfifo(filepath.Join(confDir, "yarn-site.xml"), 0o644))
			refuses(t, confDir, "regular file")
		})
		t.Run("1024 directories are accepted", func(t *testing.T) {
			exporter := lab.StartExporter(t, configure(t, lab.Site{localDirs: manyDirs(t, 1024), logDirs: manyDirs(t, 1024)})...)
			exporter.Await(t, 1024, "yarn_dirs", "kind", "local", "state", "good")
			staysSmall(t, exporter)
		})
	})
}
