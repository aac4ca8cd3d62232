//go:build e2e

package capture_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/tools/recording"
)

const (
	nm = "yarn.nodemanager."
	rm = "yarn.resourcemanager."
	// workersDir has a directory for each worker, laid out as in a recording.
	workersDir = "/tmp/lab/workers"
	maxWorkers = 4
)

// cluster is one ResourceManager, on which workers can be started.
type cluster struct {
	t         *testing.T
	ha        *lab.HA
	submitter lab.Submitter
}

// worker is a NodeManager with a loopback address of its own. Change its site, then start it.
type worker struct {
	name, host, dir, confDir, shuffleAddress string
	site                                     lab.Site
	process                                  *lab.Process
}

func hostName(number int) string { return fmt.Sprint("w", number, recording.Domain) }

func singleResourceManager() lab.Site {
	return lab.Site{rm + "ha.enabled": "false", rm + "recovery.enabled": "false", rm + "nodemanagers.heartbeat-interval-ms": "200"}
}

func startCluster(t *testing.T, h lab.Hadoop, more lab.Site) *cluster {
	t.Helper()
	hosts := "127.0.0.1 localhost\n"
	for number := 1; number <= maxWorkers; number++ {
		hosts += fmt.Sprintf("127.0.0.%d %s\n", 10+number, hostName(number))
	}
	lab.Cover(t, "/etc/hosts", hosts)
	lab.Must(t, os.Mkdir(workersDir, 0o755))
	return &cluster{t: t, ha: h.StartHA(t, singleResourceManager().With(more)), submitter: h.Submitter(t, lab.ConfDir(t, nil))}
}

func (c *cluster) newWorker(number int) *worker {
	t := c.t
	t.Helper()
	w := &worker{name: fmt.Sprint("w", number), host: hostName(number)}
	w.dir = lab.Mkdir(t, workersDir, w.name)
	w.confDir = lab.Mkdir(t, w.dir, "conf")
	lab.Mkdir(t, w.dir, "log")
	shufflePort := fmt.Sprint(13560 + number) // it listens on every address
	w.shuffleAddress = w.host + ":" + shufflePort
	w.site = lab.Site{
		rm + "hostname": "127.0.0.1", nm + "hostname": w.host,
		nm + "address": w.host + ":8041", nm + "webapp.address": w.host + ":8042", nm + "localizer.address": w.host + ":8040",
		nm + "local-dirs": lab.Mkdir(t, w.dir, "local"), nm + "log-dirs": lab.Mkdir(t, w.dir, "userlogs"),
		nm + "aux-services": "mapreduce_shuffle", nm + "resource.memory-mb": "2048",
		nm + "vmem-check-enabled": "false", nm + "sleep-delay-before-sigkill.ms": "0",
		// A replay checks real directories, on a disk that may be nearly full.
		nm + "disk-health-checker.max-disk-utilization-per-disk-percentage": "100",
	}
	lab.WriteSite(t, w.confDir, "core-site.xml", nil)
	lab.WriteSite(t, w.confDir, "mapred-site.xml", lab.Site{"mapreduce.shuffle.port": shufflePort})
	lab.WriteFile(t, w.confDir, "log4j.properties", lab.RollingLog(lab.ShippedLayout), 0o644)
	return w
}

// mountLocalDisk gives its local directory a small disk of its own.
func (w *worker) mountLocalDisk(t *testing.T, size int64) lab.Disk {
	t.Helper()
	disk := lab.Tmpfs(t, size)
	lab.Must(t, unix.Mount(disk.Path, w.site[nm+"local-dirs"], "", unix.MS_BIND, ""))
	return disk
}

// launch does not wait for anything.
func (c *cluster) launch(w *worker) *lab.Process {
	c.t.Helper()
	lab.WriteSite(c.t, w.confDir, "yarn-site.xml", w.site)
	w.process = c.ha.Hadoop.NodeManager(c.t, lab.JVM{
		ConfDir: w.confDir, Output: w.dir + "/log/nodemanager.out",
		Flags: []string{"-Dhadoop.log.dir=" + w.dir + "/log", "-Dhadoop.log.file=nodemanager.log"},
	})
	return w.process
}

// start waits until they have registered and serve.
func (c *cluster) start(workers ...*worker) {
	c.t.Helper()
	const registered = "Registered with ResourceManager as"
	before := map[*worker]int{}
	for _, w := range workers {
		before[w] = strings.Count(w.log(), registered)
		c.launch(w)
	}
	for _, w := range workers {
		w.awaitLog(c.t, registered, before[w]+1)
		w.process.AwaitURL(c.t, w.url()+"/ws/v1/node/info")
	}
}

func (w *worker) url() string { return "http://" + w.site[nm+"webapp.address"] }

func (w *worker) log() string {
	text, _ := os.ReadFile(filepath.Join(w.dir, "log", "nodemanager.log")) // empty until the JVM has made it
	return string(text)
}

func (w *worker) awaitLog(t *testing.T, text string, times int) {
	t.Helper()
	w.process.Until(t, "a log line", func() error {
		if log := w.log(); strings.Count(log, text) < times {
			return fmt.Errorf("%q is not there %d times; the log ends:\n%s", text, times, log[max(0, len(log)-3000):])
		}
		return nil
	})
}

// run runs an application for each user, with so many containers on each worker, and waits for their end.
func (c *cluster) run(workers []*worker, users string, each int, command string) {
	c.t.Helper()
	script := lab.WriteFile(c.t, lab.Dir(c.t), "task", "#!/bin/sh\nexec 2>$LOG_DIRS/stderr\n"+command, 0o755)
	var hosts []string
	for _, w := range workers {
		hosts = append(hosts, w.host)
	}
	var applications []lab.Tasks
	for user := range strings.FieldsSeq(users) {
		applications = append(applications, lab.Tasks{User: user, Command: script, Hosts: hosts, Count: each * len(hosts), AtOnce: 4 * len(hosts)})
	}
	c.submitter.Run(c.t, applications...)
}
