//go:build e2e

package judge

import (
	"os"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// shareTrials are about min-healthy-disks, the share of directories that must be good.
func shareTrials() map[string]trial {
	return map[string]trial{
		"default share":  defaultShare,
		"share of 0.6":   share("0.6", 5, 2),
		"share of 1/3":   share("0.33333334", 3, 2),
		"share over 1/3": share("0.33333337", 3, 1),
		"share of 0": func(t *testing.T, c *cluster) {
			dirs := makeDirs(t, 2)
			n := c.start(t, lab.Site{localDirs: list(dirs...), minHealthy: "0"})
			n.judge("a good start", healthy())
			n.judge("every directory failed", healthy(lock(t, dirs)...))
		},
		"share as a percentage": func(t *testing.T, c *cluster) {
			c.start(t, lab.Site{minHealthy: "25"}).judge("every directory good", unhealthy())
		},
		"duplicates": duplicates,
	}
}

func list(dirs ...string) string { return strings.Join(dirs, ",") }

func makeDirs(t *testing.T, count int) []string {
	t.Helper()
	dirs := make([]string, count)
	for i := range dirs {
		dirs[i] = lab.Dir(t)
	}
	return dirs
}

// lock makes directories fail, and returns how.
func lock(t *testing.T, dirs []string) (failures []failure) {
	t.Helper()
	for _, dir := range dirs {
		lab.Must(t, os.Chmod(dir, 0o555))
		failures = append(failures, directoryIsNot("writable", dir))
	}
	return failures
}

func unlock(t *testing.T, dirs []string) {
	t.Helper()
	for _, dir := range dirs {
		lab.Must(t, os.Chmod(dir, 0o755))
	}
}

// hasSpare holds our count of directories that may still fail to what the NodeManager has just confirmed.
func (n *node) hasSpare(kind string, count int) {
	n.t.Helper()
	if err := n.exporter.Scrape(n.t).Is(float64(count), "yarn_dirs_spare", "kind", kind); err != nil {
		n.t.Error(err)
	}
}

func share(fraction string, count, mayFail int) trial {
	return func(t *testing.T, c *cluster) {
		dirs := makeDirs(t, count)
		n := c.start(t, lab.Site{logDirs: list(dirs...), minHealthy: fraction})
		n.judge("every directory good", healthy())
		n.hasSpare("log", mayFail)
		n.judge("just enough", healthy(lock(t, dirs[:mayFail])...))
		n.hasSpare("log", 0)
		n.judge("one too few", unhealthy(lock(t, dirs[:mayFail+1])...))
		n.hasSpare("log", -1)
	}
}

func defaultShare(t *testing.T, c *cluster) {
	disk := lab.Tmpfs(t, lab.MiB)
	local := append(makeDirs(t, 2), lab.Mkdir(t, disk.Path, "local1"), lab.Mkdir(t, disk.Path, "local2"))
	log := append(makeDirs(t, 4), lab.Mkdir(t, disk.Path, "log"))
	n := c.start(t, lab.Site{localDirs: list(local...), logDirs: list(log...)})
	n.judge("every directory good", healthy())
	n.judge("1 of 4 local directories good", healthy(lock(t, local[:3])...))
	n.judge("0 of 4 local directories good", unhealthy(lock(t, local)...))
	unlock(t, local)
	n.judge("2 of 5 log directories good", healthy(lock(t, log[:3])...))
	n.judge("1 of 5 log directories good", unhealthy(lock(t, log[:4])...))
	unlock(t, log)

	disk.LeaveFree(t, 0)
	full := []failure{overLimit(local[2], "90.0"), overLimit(local[3], "90.0"), overLimit(log[4], "90.0")}
	n.judge("full and errored of both kinds", healthy(append(lock(t, []string{local[0], log[0], log[1]}), full...)...))
	n.judge("full and errored add up", unhealthy(append(lock(t, []string{local[0], local[1], log[0], log[1]}), full...)...))
}

func duplicates(t *testing.T, c *cluster) {
	bad, good, other := lab.Dir(t), lab.Dir(t), lab.Dir(t)
	failures := lock(t, []string{bad})
	n := c.start(t, lab.Site{logDirs: list(bad, good, bad+"/", good, "file://"+bad, bad, other), minHealthy: "0.7"})
	n.judge("good ones each count, failed ones once", healthy(failures...))
	n.judge("a good pair fails as one", unhealthy(lock(t, []string{bad, good})...))
	unlock(t, []string{good})
	n.judgeWithHistory("and recovers as one", unhealthy(failures...))
}
