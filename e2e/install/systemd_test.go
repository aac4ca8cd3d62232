//go:build e2e

package install

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/testenv"
)

const (
	clusterUnit  = "yarn_health_exporter-cluster.service"
	textfileUnit = "yarn_health_exporter-textfile.service"
	timerUnit    = "yarn_health_exporter-textfile.timer"
	nodeURL      = "http://127.0.0.1:10842"
	clusterURL   = "http://127.0.0.1:10888"
	textfile     = "/var/lib/yarn_health_exporter/yarn.prom"
	buildInfo    = "yarn_health_exporter_build_info"
	// lastWords are in the log of the dead ResourceManager.
	lastWords = "Address already in use"
)

// TestSystemd takes the three units through their life under a running systemd. Each step starts where the last one ended.
func TestSystemd(t *testing.T) {
	inGuest(t, func() {
		t.Cleanup(func() {
			if t.Failed() {
				t.Log(lab.Exec(t, "journalctl", "--no-hostname", "--lines=80", "--unit=yarn_health_exporter*"))
			}
		})
		t.Log(lab.Exec(t, "dpkg-query", "--show", "base-files", "systemd", "linux-image-cloud-amd64"))
		conf, failNode := worker(t)
		options := map[string]string{"node": "--hadoop.conf-dir=" + conf, "textfile": "--hadoop.conf-dir=" + conf, "cluster": serveCluster(t)}
		began := time.Now()
		step := func(name string) { t.Logf("%3.0f s: %s", time.Since(began).Seconds(), name) }

		step("start the last release")
		lab.Exec(t, "dpkg", "-i", artifact(t, lastRelease+"*_amd64.deb"))
		wantNothingRunning(t)
		edited := map[string]string{}
		for name, flags := range options {
			path := "/etc/yarn_health_exporter/" + name + ".env"
			edited[path] = strings.Replace(read(t, path), `OPTIONS=""`, `OPTIONS="`+flags+`"`, 1)
			testenv.WriteFile(t, path, edited[path], 0o644)
		}
		lab.Exec(t, "systemctl", "enable", "--now", nodeUnit, clusterUnit, timerUnit)
		awaitMetric(t, nodeUnit, nodeURL, 1, "yarn_node_healthy")
		awaitMetric(t, clusterUnit, clusterURL, 1, "yarn_cluster_nodes", "state", "RUNNING")
		awaitTextfile(t, 1)

		step("upgrade")
		lab.Exec(t, "dpkg", "-i", artifact(t, "*_amd64.deb"))
		for path, content := range edited {
			wantText(t, read(t, path), content)
		}
		for unit, url := range map[string]string{nodeUnit: nodeURL, clusterUnit: clusterURL} {
			awaitMetric(t, unit, url, 1, buildInfo, "version", version(t))
			// The version alone proves nothing while VERSION is still that of the last release.
			wantSameFile(t, "/proc/"+property(t, unit, "MainPID")+"/exe", "/usr/bin/yarn_health_exporter")
		}
		awaitMetric(t, nodeUnit, nodeURL, 1, "yarn_node_healthy")

		step("reload, and fill the disk")
		lab.Exec(t, "systemctl", "reload", nodeUnit)
		failNode()
		awaitMetric(t, nodeUnit, nodeURL, 0, "yarn_node_healthy")
		awaitClusterWork(t)
		awaitTextfile(t, 0) // only the timer's next tick can write this

		step("stop")
		lab.Exec(t, "systemctl", "stop", nodeUnit, clusterUnit, timerUnit, textfileUnit)
		wantNothingRunning(t)
		lab.Exec(t, "dpkg", "-i", artifact(t, "*_amd64.deb")) // must not start what was stopped
		wantNothingRunning(t)

		// The shipped filter answers with EPERM, which the exporter might swallow. Now any call that it refuses is fatal.
		step("start with a filter that kills")
		testenv.WriteFile(t, "/run/systemd/system/"+clusterUnit+".d/kill.conf", "[Service]\nSystemCallErrorNumber=\n", 0o644)
		lab.Exec(t, "systemctl", "daemon-reload")
		lab.Exec(t, "systemctl", "start", nodeUnit, clusterUnit)
		awaitClusterWork(t)

		step("remove, in the middle of a check")
		startSlowCheck(t, options["textfile"])
		lab.Exec(t, "dpkg", "-r", packageName)
		wantNothingRunning(t)
		wantGone(t, "/etc/systemd/system/multi-user.target.wants/"+nodeUnit, "/etc/systemd/system/multi-user.target.wants/"+clusterUnit,
			"/etc/systemd/system/timers.target.wants/"+timerUnit)
		wantText(t, read(t, "/etc/yarn_health_exporter/node.env"), options["node"])

		step("purge")
		lab.Exec(t, "dpkg", "--purge", packageName)
		lab.Exec(t, "dpkg", "-i", artifact(t, "*_amd64.deb")) // only a first install has env files that dpkg has never known
		wantText(t, read(t, "/etc/yarn_health_exporter/node.env"), `OPTIONS=""`)
		lab.Exec(t, "dpkg", "--purge", packageName)
		wantGone(t, "/etc/yarn_health_exporter")
	})
}

// serveCluster gives the cluster unit each kind of work that its sandbox could break, and returns the flags for it.
// Hadoop is too slow under emulation, so rm1 is a stand-in, behind HTTPS. rm2 is dead and has left a log.
// Their one worker is the node unit. Only DNS knows the names, which are those of httptest's certificate.
func serveCluster(t *testing.T) string {
	t.Helper()
	testenv.WriteFile(t, "/etc/resolv.conf", "nameserver 127.0.0.1\n", 0o644)
	lab.Start(t, "dnsmasq", exec.Command("dnsmasq", "--no-daemon", "--no-resolv", "--local=/#/", "--address=/example.com/127.0.0.1")).AwaitLog(t, "started")

	plain, err := url.Parse(clustertest.ServeNodes(t,
		`{"state":"RUNNING","id":"w1.example.com:8041","nodeHostName":"w1.example.com","nodeHTTPAddress":"w1.example.com:8042"}`))
	lab.Must(t, err)
	rm1 := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(plain))
	t.Cleanup(rm1.Close)
	ca := testenv.WriteFile(t, "/home/operator/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rm1.Certificate().Raw})), 0o644)

	testenv.WriteFile(t, "/var/log/hadoop-yarn/hadoop-yarn-resourcemanager-guest.log",
		time.Now().Format("2006-01-02 15:04:05,000")+" FATAL org.apache.hadoop.yarn.server.resourcemanager.ResourceManager: Error starting ResourceManager\n"+
			"java.net.BindException: "+lastWords+"\n", 0o644)
	const rm = "yarn.resourcemanager."
	return "--http.ca-file=" + ca + " --hadoop.conf-dir=" + lab.ConfDir(t, lab.Site{
		"yarn.http.policy": "HTTPS_ONLY", rm + "ha.enabled": "true", rm + "ha.rm-ids": "rm1,rm2", rm + "cluster-id": "guest",
		rm + "ha.automatic-failover.enabled": "false",
		rm + "hostname.rm1":                  "rm1.example.com",
		rm + "webapp.https.address.rm1":      strings.Replace(rm1.Listener.Addr().String(), "127.0.0.1", "rm1.example.com", 1),
		rm + "hostname.rm2":                  "rm2.example.com",
	})
}

// awaitClusterWork waits until the cluster unit, in its sandbox, has done all that serveCluster gave it. The node must be unhealthy.
func awaitClusterWork(t *testing.T) {
	t.Helper()
	awaitMetric(t, clusterUnit, clusterURL, 1, "yarn_resourcemanager_active", "rm_id", "rm1")
	awaitMetric(t, clusterUnit, clusterURL, 1, "yarn_cluster_workers", "status", "unhealthy")
	// To learn that rm2's log is on this host, it asks netlink for the host's addresses.
	awaitUnit(t, clusterUnit, func() error {
		page, err := lab.Get(clusterURL + "/status.json")
		if err == nil && !strings.Contains(string(page), lastWords) {
			err = fmt.Errorf("rm2's log is not quoted in %s", page)
		}
		return err
	})
	// systemd runs a unit without the filter where it cannot apply one.
	wantText(t, read(t, "/proc/"+property(t, clusterUnit, "MainPID")+"/status"), "Seccomp:\t2", "NoNewPrivs:\t1", "CapBnd:\t0000000000000000")
}

// startSlowCheck has the timer start a check whose health script does not end.
func startSlowCheck(t *testing.T, options string) {
	t.Helper()
	dir := lab.Dir(t)
	script := lab.WriteFile(t, dir, "slow.sh", "#!/bin/sh\ntouch "+dir+"/started\nsleep 1000\n", 0o755)
	testenv.WriteFile(t, "/etc/yarn_health_exporter/textfile.env",
		`OPTIONS="`+options+" --hadoop.property=yarn.nodemanager.health-checker.script.path="+script+"\"\n", 0o644)
	lab.Exec(t, "systemctl", "start", timerUnit)
	awaitUnit(t, textfileUnit, func() error {
		_, err := os.Stat(dir + "/started")
		return err
	})
}

// awaitTextfile also waits for the check to end, as only then does systemd judge its exit code.
func awaitTextfile(t *testing.T, healthy float64) {
	t.Helper()
	awaitUnit(t, textfileUnit, func() error {
		text, err := os.ReadFile(textfile)
		if err = errors.Join(err, lab.ParseMetrics(t, string(text)).Is(healthy, "yarn_node_healthy")); err != nil {
			return err
		}
		if state := property(t, textfileUnit, "ActiveState"); state != "inactive" {
			return fmt.Errorf("it is %s", state)
		}
		return nil
	})
	lab.Exec(t, "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "cat", textfile) // node_exporter is another user
}
