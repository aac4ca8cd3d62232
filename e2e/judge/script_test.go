//go:build e2e

package judge

import (
	"errors"
	"os"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/hadoop/release"
)

const (
	shell    = "#!/bin/sh\n"
	timedOut = "Node health script timed out"
)

func scriptTrials() map[string]trial {
	return map[string]trial{
		"script output":         scriptOutput,
		"script timeouts":       scriptTimeouts,
		"script and disks":      scriptAndDisks,
		"script not executable": scriptNotExecutable,
		"script path untrimmed": func(t *testing.T, c *cluster) {
			n := c.startScripts(t, lab.Site{scriptPath: failingScript(t, "ERROR") + " ", diskInterval: "100"})
			n.judge("a trailing space disables it", healthy())
		},
		"script is a directory": func(t *testing.T, c *cluster) {
			c.startScripts(t, lab.Site{scriptPath: lab.Dir(t)}).judge("fails every run", scriptFails("error=13, Permission denied"))
		},
		"two scripts":          twoScripts,
		"first script missing": firstScriptMissing,
		"documented list key": func(t *testing.T, c *cluster) {
			n := c.startScripts(t, lab.Site{scriptChecker + "script": "a", scriptChecker + "a.path": failingScript(t, "ERROR"), diskInterval: "100"})
			n.judge("does nothing", healthy())
		},
	}
}

// startScripts starts a node on which only script runs move the time of the NodeManager's last check.
// A run every 150 ms leaves an exporter no gap for its own. So one that sees no NodeManager runs the script, and a second one relays.
func (c *cluster) startScripts(t *testing.T, site lab.Site) *node {
	t.Helper()
	n := c.configure(t, lab.Site{diskInterval: "3600000", scriptInterval: "150"}.With(site))
	n.background, n.runsScripts = true, true
	n.start()
	n.relaying = lab.StartExporter(t, "--hadoop.conf-dir="+n.confDir, "--scripts.policy=nodemanager")
	// The exporter notes which scripts are executable when it finds the process, so a test may change that only afterwards.
	n.relaying.Until(t, "the NodeManager's process", func() error {
		status, err := lab.GetJSON[struct{ NodeManager struct{ PID int } }](n.relaying.URL + "/status.json")
		if err == nil && status.NodeManager.PID == 0 {
			return errors.New("not found yet")
		}
		return err
	})
	return n
}

func failingScript(t *testing.T, line string) string {
	t.Helper()
	return lab.WriteFile(t, lab.Dir(t), "health", shell+"echo "+line+"\n", 0o755)
}

type scriptCase struct {
	name, text string
	want       expectation
}

// judgeScripts replaces the script with each case in turn. Cases that pass and fail take turns, so that each changes the verdict.
func (n *node) judgeScripts(dir string, cases []scriptCase) {
	n.t.Helper()
	for _, c := range cases {
		lab.WriteFile(n.t, dir, "health", c.text, 0o755)
		n.judge(c.name, c.want)
	}
}

func scriptOutput(t *testing.T, c *cluster) {
	dir := lab.Dir(t)
	path := lab.WriteFile(t, dir, "health", shell+"echo fine\n", 0o755)
	n := c.startScripts(t, lab.Site{scriptPath: path, scriptChecker + "script.opts": `-a b,, c,"d,e"`})
	n.judge("passes", healthy())
	n.judgeScripts(dir, []scriptCase{
		{"an ERROR line", shell + "echo ERROR disk", scriptFails("ERROR disk\n")},
		{"ERROR and a non-zero exit", shell + "echo ERROR; exit 1", healthy()},
		{"ERROR on a later line", shell + `printf ' one \n\nERROR two\nthree'`, scriptFails(" one \n\nERROR two\nthree")},
		{"not at the start of a line", shell + `printf ' ERROR\nan ERROR\nerror\nERRO\nR\n'`, healthy()},
		{"ERRORS, with CRLF", shell + `printf 'a\r\nERRORS\r\n'`, scriptFails("ERRORS\r\n")},
		{"after a bare carriage return", shell + `printf 'a\rERROR\n'`, healthy()},
		{"without a newline", shell + "printf ERROR", scriptFails("ERROR")},
		{"on stderr", shell + "echo ERROR >&2", healthy()},
		{"no shebang", "echo ERROR from sh", scriptFails("ERROR from sh")},
		{"an empty file", "", healthy()},
		{"arguments split on commas alone", shell + `printf ERROR; printf '<%s>' "$@"`, scriptFails(`ERROR<-a b>< c><"d><e">`)},
		{"killed by a signal", shell + "echo ERROR; kill -9 $$", healthy()},
		{"the NodeManager's user and groups", shell + "echo ERROR $(id -Gn) é", scriptFails("ERROR yarn hadoop é")},
		{"an ERROR line after 10 MB, and exit 2", shell + "yes | head -c 10000000; echo ERROR; exit 2", healthy()},
		{"invalid UTF-8", shell + `printf 'ERROR caf\351\n'`, scriptFails("ERROR caf\uFFFD")},
		{"env finds no interpreter", "#!/usr/bin/env absent\n", healthy()},
		{"no interpreter", "#!/absent\n", scriptFails("error=2, No such file or directory")},
		{"exit 127", shell + "absent", healthy()},
		{"a shebang with CRLF", "#!/bin/sh\r\necho fine\r\n", scriptFails("error=2, No such file or directory")},
		{"a byte order mark before ERROR", shell + `printf '\357\273\277ERROR\n'`, healthy()},
		{"a child that prints after the script exits", shell + "(sleep 0.3; echo ERROR late) & sleep 0.1", scriptFails("ERROR late")},
		{"recovers", shell, healthy()},
	})
	lab.Must(t, os.Chmod(path, 0o644))
	n.judgeWithHistory("made non-executable after the start", scriptFails("error=13, Permission denied"))
	lab.Must(t, os.Remove(path))
	n.judgeWithHistory("removed after the start", scriptFails("error=2, No such file or directory"))
	n.judgeScripts(dir, []scriptCase{{"put back", shell, healthy()}})
}

func scriptTimeouts(t *testing.T, c *cluster) {
	dir := lab.Dir(t)
	path := lab.WriteFile(t, dir, "health", shell, 0o755)
	n := c.startScripts(t, lab.Site{scriptPath: path, scriptTimeout: "1500"})
	n.judge("passes", healthy())
	n.judgeScripts(dir, []scriptCase{
		{"too slow", shell + "sleep 2; true", scriptFails(timedOut)},
		{"slow, but in time", shell + "sleep 0.3", healthy()},
		{"ignores SIGTERM and prints ERROR", shell + "trap '' TERM; echo ERROR; sleep 2; true", scriptFails(timedOut)},
		{"recovers", shell, healthy()},
		{"waits for input", shell + "sleep 2 & read line", scriptFails(timedOut)},
	})

	// The NodeManager notices a timeout only when reading the output fails, and it times only the script's own process.
	lab.WriteFile(t, dir, "health", shell+"exec >/dev/null; sleep 2; true", 0o755)
	n.knownDifference("too slow, with stdout redirected", healthy(), verdict{false, timedOut + pick(c, release.DetailedReport, "", ";")})
	lab.WriteFile(t, dir, "health", shell+"(sleep 2; echo ERROR late) & sleep 0.1", 0o755)
	n.knownDifference("a child prints ERROR after the timeout", scriptFails("ERROR late"), verdict{healthy: true})
}

func scriptAndDisks(t *testing.T, c *cluster) {
	dir, logs := lab.Dir(t), makeDirs(t, 2)
	path := lab.WriteFile(t, dir, "health", shell+"echo ERROR both", 0o755)
	n := c.startScripts(t, lab.Site{scriptPath: path, logDirs: list(logs...), diskInterval: "100", scriptChecker + "run-before-startup": "true"})
	n.judge("the script fails from the start", scriptFails("ERROR both"))
	n.judge("with one directory", expectation{script: "ERROR both", failures: lock(t, logs[:1])})
	n.judge("with both directories", expectation{script: "ERROR both", failures: lock(t, logs)})
	unlock(t, logs[1:])
	n.judgeScripts(dir, []scriptCase{{"only one directory left failing", shell, healthy(lock(t, logs[:1])...)}})
}

func scriptNotExecutable(t *testing.T, c *cluster) {
	path := failingScript(t, "ERROR")
	lab.Must(t, os.Chmod(path, 0o655))
	n := c.startScripts(t, lab.Site{scriptPath: path, scriptTimeout: "-1", diskInterval: "100"})
	n.judge("skipped, and its bad timeout with it", healthy())
	lab.Must(t, os.Chmod(path, 0o755))
	n.judgeWithHistory("still skipped once mended", healthy())
}

func twoScripts(t *testing.T, c *cluster) {
	dir := lab.Dir(t)
	n := c.startScripts(t, lab.Site{
		scriptChecker + "scripts": " a , b ", scriptInterval: "3600000", diskInterval: pick(c, release.NamedScripts, "3600000", "100"),
		scriptChecker + "a.path": lab.WriteFile(t, dir, "health", shell, 0o755), scriptChecker + "a.interval-ms": "150", scriptChecker + "a.opts": "first",
		scriptChecker + "b.path": failingScript(t, "ERROR second"), scriptChecker + "b.interval-ms": "150",
	})
	n.judge("the second never runs", healthy())
	n.judgeScripts(dir, []scriptCase{
		{"the first does, with its own settings", shell + "echo ERROR $1", pick(c, release.NamedScripts, scriptFails("ERROR first"), healthy())},
	})
}

func firstScriptMissing(t *testing.T, c *cluster) {
	n := c.startScripts(t, lab.Site{
		scriptChecker + "scripts": "a,b,c,d", scriptChecker + "a.path": "/absent", scriptChecker + "b.path": " ",
		scriptChecker + "c.path": failingScript(t, "ERROR third"), scriptChecker + "c.interval-ms": "0", scriptChecker + "c.timeout-ms": "0",
		scriptChecker + "d.path": failingScript(t, "ERROR fourth"),
		scriptPath:               failingScript(t, "ERROR unlisted"), scriptTimeout: "0",
	})
	n.judge("the first usable one runs", scriptFails(pick(c, release.NamedScripts, "ERROR third", "ERROR unlisted")))
}
