//go:build e2e

package judge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/hadoop/release"
)

// configTrials lock the directories that a config should name: only a failed directory shows in the report.
func configTrials() map[string]trial {
	return map[string]trial{
		"path forms":          pathForms,
		"variables":           variables,
		"default directories": defaultDirectories,
		"empty list":          emptyList,
		"precedence":          precedence,
	}
}

// appendXML adds raw XML to the end of the node's yarn-site.xml.
func (n *node) appendXML(xml string) {
	n.t.Helper()
	text, err := os.ReadFile(filepath.Join(n.confDir, "yarn-site.xml"))
	lab.Must(n.t, err)
	lab.WriteFile(n.t, n.confDir, "yarn-site.xml", strings.Replace(string(text), "</configuration>", xml+"</configuration>", 1), 0o644)
}

func property(key, value, more string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value>%s</property>\n", key, value, more)
}

func pathForms(t *testing.T, c *cluster) {
	dirs := append(makeDirs(t, 6), lab.Mkdir(t, lab.Dir(t), "x%20y"), lab.Mkdir(t, lab.Dir(t), "a:b c?d#é"))
	entries := []string{
		dirs[0] + "/", "file:" + dirs[1], "file://" + dirs[2], "file://host" + dirs[3], "//host" + dirs[4],
		"/tmp//absent/.././.." + dirs[5], "file:" + dirs[6], dirs[7],
	}
	separator := pick(c, release.NewlineSeparatesLists, "\n\t", ",")
	value := "\n  " + strings.Join(entries[:4], " ,\t") + separator + strings.Join(entries[4:], ",\n  ") + ",,\n"
	n := c.start(t, lab.Site{logDirs: value})
	n.judge("every form names a good directory", healthy())
	n.judge("and the same one", unhealthy(lock(t, dirs)...))
}

func variables(t *testing.T, c *cluster) {
	base := lab.Dir(t)
	entries := []string{"${base}/${site.key}", "${base}/${both}", "${base}/${user.name}", "${base}/${key.${both}}"}
	names := []string{"from-site", "jvm", lab.User, "nested"}
	if c.Has(release.EnvVariables) {
		entries = append(entries, "${base}/${env.DISK}", "${base}/${env.EMPTY:-fallback}", "${base}/x${env.EMPTY-unused}")
		names = append(names, "from-env", "fallback", "x")
	}
	var dirs []string
	for _, name := range names {
		dirs = append(dirs, lab.Mkdir(t, base, name))
	}
	failures := lock(t, dirs)
	n := c.configure(t, lab.Site{logDirs: list(entries...), "site.key": "from-site", "both": "site", "key.jvm": "nested"})
	lab.WriteSite(t, n.confDir, "core-site.xml", lab.Site{"base": base})
	// A JVM property feeds variables, but does not replace the key of the same name.
	n.properties = []string{"both=jvm", minHealthy + "=0"}
	n.env = []string{"DISK=from-env", "EMPTY="}
	n.judgeStart("from files, the JVM and the environment", unhealthy(failures...))
}

func defaultDirectories(t *testing.T, c *cluster) {
	temporary, logs := lab.Dir(t), lab.Dir(t)
	n := c.configure(t, lab.Site{localDirs: "", logDirs: "", "hadoop.tmp.dir": temporary})
	n.properties = []string{"yarn.log.dir=" + logs}
	n.judgeStart("an empty value leaves the default", healthy())
	n.judge("under hadoop.tmp.dir and yarn.log.dir", unhealthy(lock(t, []string{temporary + "/nm-local-dir", logs + "/userlogs"})...))
}

func emptyList(t *testing.T, c *cluster) {
	c.start(t, lab.Site{logDirs: " , ", minHealthy: "1"}).judge("no log directory at all", healthy())
}

func precedence(t *testing.T, c *cluster) {
	local, log, loser := lab.Fuse(t), lab.Dir(t), lab.Dir(t)
	lock(t, []string{loser})
	n := c.configure(t, lab.Site{localDirs: loser, logDirs: loser})
	// yarn-default.xml comes after core-site.xml, so only what is final there counts.
	lab.WriteFile(t, n.confDir, "core-site.xml", "<configuration>"+
		property(localDirs, local.Path, "<final>true</final>")+property(minHealthy, "25", "")+"</configuration>", 0o644)
	included := lab.WriteFile(t, n.confDir, "limits.xml", lab.Site{maxUtilization: "70"}.XML(), 0o644)
	n.appendXML(property(maxUtilization, "50", "") + property(logDirs, log, "") +
		"<!-- " + property(logDirs, loser, "") + " -->" +
		`<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="` + included + `"/>` + property(maxUtilization, "", ""))
	local.LeaveFree(leastUsable(100*lab.GiB, 70))
	n.judgeStart("final, duplicate, comment and include", healthy())
	local.LeaveFree(leastUsable(100*lab.GiB, 70) - 1)
	n.judge("the winners fail", unhealthy(append(lock(t, []string{log}), overLimit(local.Path, "70.0"))...))
}
