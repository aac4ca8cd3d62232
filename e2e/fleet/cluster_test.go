//go:build e2e

// Package fleet_test runs `cluster --workers` on several real NodeManagers, each with its own exporter and loopback address.
package fleet_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/report"
)

const nm = "yarn.nodemanager."

type cluster struct {
	testing.TB
	hadoop lab.Hadoop
	// confDir and excludeFile are the ResourceManager's.
	confDir, excludeFile string
	workers              []*worker
	submitter            lab.Submitter
	// exporter is a serving `cluster --workers`.
	exporter *lab.Exporter
	began    time.Time
}

type worker struct {
	host, address, confDir, logDir string
	site                           lab.Site
	nodeManager                    *lab.Process
	exporter                       *lab.Exporter
}

// startCluster starts a worker for each site, from w1 on, and waits until all are healthy. Its heartbeats and polls are quick.
func startCluster(t testing.TB, h lab.Hadoop, sites ...lab.Site) *cluster {
	t.Helper()
	c := newCluster(t, h, lab.Site{"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "200"}, sites...)
	h.ResourceManager(t, lab.JVM{ConfDir: c.confDir})
	c.startWorkers()
	c.startExporter(c.args()...)
	return c
}

// newCluster only writes the configuration.
func newCluster(t testing.TB, h lab.Hadoop, resourceManager lab.Site, sites ...lab.Site) *cluster {
	t.Helper()
	c := &cluster{TB: t, hadoop: h, excludeFile: lab.WriteFile(t, lab.Dir(t), "exclude", "", 0o644), began: time.Now()}
	for i, site := range sites {
		c.workers = append(c.workers, newWorker(t, i+1, site))
	}
	lab.Cover(t, "/etc/hosts", c.hostsFile())
	c.confDir = lab.ConfDir(t, lab.Site{"yarn.scheduler.minimum-allocation-mb": "128", "yarn.resourcemanager.nodes.exclude-path": c.excludeFile}.With(resourceManager))
	return c
}

func (c *cluster) startWorkers() {
	c.Helper()
	for _, w := range c.workers {
		c.launch(w)
	}
	// By default a master tries a dead NodeManager for three minutes, and starts nothing elsewhere meanwhile.
	c.submitter = c.hadoop.Submitter(c, lab.ConfDir(c, lab.Site{
		"yarn.client.nodemanager-connect.max-wait-ms": "1000", "yarn.client.nodemanager-connect.retry-interval-ms": "500",
	}))
	for _, w := range c.workers {
		c.launchExporter(w)
		w.exporter.Await(c, 1, "yarn_node_ready")
	}
}

func (c *cluster) launchExporter(w *worker, flags ...string) {
	c.Helper()
	w.exporter = lab.StartExporter(c, append(flags, "--hadoop.conf-dir="+w.confDir, "--web.listen-address="+w.address+":10842")...)
}

func (c *cluster) startExporter(args ...string) {
	c.Helper()
	c.exporter = lab.StartExporter(c, args...)
	c.exporter.Await(c, float64(len(c.workers)), "yarn_cluster_workers", "status", "healthy")
}

// yarn runs one of the yarn command's classes to its end.
func (c *cluster) yarn(class string, args ...string) {
	c.Helper()
	if code := c.hadoop.Java(c, "org.apache.hadoop.yarn.client.cli."+class, lab.JVM{ConfDir: c.confDir, Args: args}).Wait(c); code != 0 {
		c.Fatalf("%s %v exits %d", class, args, code)
	}
}

// drain begins a graceful decommission.
func (c *cluster) drain(hosts ...string) {
	c.Helper()
	lab.Must(c, os.WriteFile(c.excludeFile, []byte(strings.Join(hosts, "\n")+"\n"), 0o644))
	c.yarn("RMAdminCLI", "-refreshNodes", "-g", "600", "-server")
}

func newWorker(t testing.TB, number int, more lab.Site) *worker {
	t.Helper()
	w := &worker{host: fmt.Sprint("w", number), address: fmt.Sprint("127.0.0.", 10+number), confDir: lab.ConfDir(t, nil), logDir: lab.Dir(t)}
	w.site = lab.Site{
		"yarn.resourcemanager.hostname": "127.0.0.1", "yarn.resourcemanager.connect.retry-interval.ms": "200",
		nm + "hostname": w.host, nm + "local-dirs": lab.Dir(t), nm + "log-dirs": lab.Dir(t),
		nm + "aux-services":       "mapreduce_shuffle",
		nm + "vmem-check-enabled": "false", nm + "resource.memory-mb": "2048", nm + "sleep-delay-before-sigkill.ms": "0",
	}.With(more)
	lab.WriteSite(t, w.confDir, "mapred-site.xml", lab.Site{"mapreduce.shuffle.port": fmt.Sprint(13560 + number)})
	lab.WriteFile(t, w.confDir, "log4j.properties", lab.RollingLog(lab.ShippedLayout), 0o644)
	return w
}

func (c *cluster) hostsFile() string {
	text := "127.0.0.1 localhost\n"
	for _, w := range c.workers {
		text += w.address + " " + w.host + "\n"
	}
	return text
}

func (c *cluster) hosts() (hosts []string) {
	for _, w := range c.workers {
		hosts = append(hosts, w.host)
	}
	return hosts
}

// launch does not wait for anything.
func (c *cluster) launch(w *worker) {
	c.Helper()
	lab.WriteSite(c, w.confDir, "yarn-site.xml", w.site)
	w.nodeManager = c.hadoop.NodeManager(c, lab.JVM{ConfDir: w.confDir, Flags: []string{"-Dhadoop.log.dir=" + w.logDir, "-Dhadoop.log.file=nodemanager.log"}})
}

// restart does not wait for the new NodeManager either.
func (c *cluster) restart(w *worker, changes lab.Site) {
	c.Helper()
	w.nodeManager.Stop(c)
	w.site = w.site.With(changes)
	c.launch(w)
}

func (c *cluster) log(w *worker) string {
	c.Helper()
	text, err := os.ReadFile(w.logDir + "/nodemanager.log")
	lab.Must(c, err)
	return string(text)
}

// step logs the parts of a test that share their daemons, and so cannot be subtests.
func (c *cluster) step(name string) {
	c.Helper()
	c.Logf("%3.0f s: %s", time.Since(c.began).Seconds(), name)
}

// applications has one for each user, with so many containers on each worker.
func (c *cluster) applications(users string, each int, command string) (applications []lab.Tasks) {
	script := lab.WriteFile(c, lab.Dir(c), "task", "#!/bin/sh\nexec 2>$LOG_DIRS/stderr\n"+command, 0o755)
	for user := range strings.FieldsSeq(users) {
		applications = append(applications, lab.Tasks{User: user, Command: script, Hosts: c.hosts(), Count: each * len(c.workers), AtOnce: 4 * len(c.workers)})
	}
	return applications
}

func (c *cluster) run(users string, each int, command string) (ids []string) {
	c.Helper()
	return c.submitter.Run(c, c.applications(users, each, command)...)
}

func (c *cluster) args(more ...string) []string {
	return append([]string{"cluster", "--workers", "--hadoop.conf-dir=" + c.confDir, "--resourcemanager.poll-interval=1s"}, more...)
}

// conditions has the cluster's, and each worker's from the comparison.
func conditions(view report.Cluster) string {
	var list []string
	for _, condition := range view.Conditions {
		list = append(list, string(condition.Name))
	}
	for _, worker := range view.Workers {
		for _, finding := range worker.Findings {
			list = append(list, worker.Host+" "+string(finding.Name))
		}
	}
	slices.Sort(list)
	return strings.Join(list, ", ")
}

func conditionsOfMetrics(m lab.Metrics) string {
	var list []string
	for _, series := range slices.Concat(m.Select("yarn_cluster_condition"), m.Select("yarn_cluster_node_condition")) {
		list = append(list, strings.TrimSpace(string(series.Metric["yarn_node"]+" "+series.Metric["condition"])))
	}
	slices.Sort(list)
	return strings.Join(list, ", ")
}

// expect requires that the metrics, the page and --once have just these conditions, and that the latter two have the phrases.
func (c *cluster) expect(code int, want string, phrases ...string) (view report.Cluster) {
	c.Helper()
	asked := time.Now()
	time.Sleep(5 * time.Second) // for a round that has begun after the last container's end
	c.exporter.Until(c, want, func() error {
		page, err := lab.Get(c.exporter.URL)
		if got := conditionsOfMetrics(c.exporter.Scrape(c)); got != want {
			status, _ := lab.Get(c.exporter.URL + "/status.json")
			return fmt.Errorf("the metrics have %q: %s", got, status)
		}
		return errors.Join(err, lacks(strings.ReplaceAll(string(page), "&#34;", `"`), phrases))
	})
	c.Logf("that took %.0f s", time.Since(asked).Seconds())
	result := lab.RunExporter(c, c.args("--once", "--output=json")...)
	lab.Must(c, json.Unmarshal([]byte(result.Stdout), &view))
	if err := lacks(strings.ReplaceAll(result.Stdout, `\"`, `"`), phrases); err != nil || result.Code != code || conditions(view) != want {
		c.Fatalf("--once exits %d with %q, want %d with %q (%v):\n%s", result.Code, conditions(view), code, want, err, result.Stdout)
	}
	return view
}

func lacks(text string, phrases []string) error {
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			return fmt.Errorf("no %q in:\n%s", phrase, text)
		}
	}
	return nil
}
