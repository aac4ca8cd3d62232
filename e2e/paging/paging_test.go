//go:build e2e

package paging

import (
	"errors"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/docs"
	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/tools/stack"
)

const (
	speedup  = 15
	diskSize = 64 * lab.MiB
)

// TestPaging stages the three faults one after another. It awaits their ends last.
func TestPaging(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		disk := lab.Tmpfs(t, diskSize)
		scripts := lab.Dir(t)
		lab.WriteFile(t, scripts, "health", "#!/bin/sh\necho OK\n", 0o755)
		worker := lab.Site{
			"yarn.nodemanager.local-dirs":                                                   disk.Path,
			"yarn.nodemanager.log-dirs":                                                     lab.Tmpfs(t, diskSize).Path,
			"yarn.nodemanager.disk-health-checker.interval-ms":                              "1000",
			"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "90",
			"yarn.nodemanager.health-checker.script.path":                                   scripts + "/health",
			"yarn.nodemanager.aux-services":                                                 "mapreduce_shuffle",
			"yarn.nodemanager.aux-services.mapreduce_shuffle.class":                         "org.apache.hadoop.mapred.ShuffleHandler",
		}
		h.ZooKeeper(t)
		ha := h.StartHA(t, nil)
		nodeManager := ha.NodeManager(t, worker)
		node := lab.StartExporter(t, "--web.listen-address=127.0.0.1:10842")
		var replicas []string
		for range 2 {
			replica := lab.StartExporter(t, "cluster", "--hadoop.conf-dir="+ha.ConfDir, "--resourcemanager.poll-interval=2s")
			replica.Await(t, 1, "yarn_cluster_nodes", "state", "RUNNING")
			replicas = append(replicas, strings.TrimPrefix(replica.URL, "http://"))
		}
		node.Await(t, 1, "yarn_node_healthy")
		start := time.Now()
		pager := pager{startStack(t, stack.Options{Speedup: speedup, Clusters: replicas})}
		pager.awaitSeries(t, `yarn_node:yarn_watched:info{instance="localhost:10842"}`)

		t.Log("a disk fills")
		disk.LeaveFree(t, lab.MiB)
		pager.awaitFiring(t, "YarnNodeUnhealthy", "yarn-ticket", "localhost is unhealthy", "Since ", "1 of 1 local directories", "First step: free space on", "http://localhost:10842/")
		disk.LeaveFree(t, diskSize)
		node.Await(t, 1, "yarn_nodemanager_reported_healthy")

		t.Log("the NodeManager is killed")
		nodeManager.Kill(t)
		pager.awaitFiring(t, "YarnNodeManagerDown", "yarn-ticket", "The NodeManager on localhost is down", "Since ", "First step: start it again")
		pager.awaitSeries(t, `yarn_cluster_node_state{state="RUNNING"}`)
		ha.NodeManager(t, worker)

		t.Log("an ApplicationMaster's last words are too large for ZooKeeper")
		culprit := ha.ManagedMaster(t)
		culprit.Finish(t, lab.Oversized)
		ha.AwaitState(t, culprit.Application, "FINAL_SAVING")
		ha.Submit(t, "innocent")
		page := pager.awaitFiring(t, "YarnStateStoreStalled", "yarn-page", "write_size", "Unconfirmed suspect: "+culprit.Application,
			`user "yarn", ApplicationMaster on "localhost" in container_`, "Kill nothing yet")
		pager.awaitSeries(t, `ALERTS{alertname="YarnAppsStuckSaving", alertstate="firing"}`)
		killMaster(t, page)
		allowed := restartActive(t, ha)

		pager.awaitOnly(t, allowed, "YarnNodeUnhealthy", "YarnNodeManagerDown", "YarnStateStoreStalled")
		pager.checkRulesRan(t)
		checkBoards(t, pager.PrometheusURL, start, time.Now())
	})
}

// killMaster runs the runbook's first step, as it is written there, on the container that the page names.
func killMaster(t *testing.T, page string) {
	t.Helper()
	commands := regexp.MustCompile("pids=[^`]+").FindString(docs.Runbooks)
	container := regexp.MustCompile(`container_\w+`).FindString(page)
	if output := lab.Exec(t, "env", "container="+container, "sh", "-c", commands); !strings.Contains(output, "/bin/java") {
		t.Fatalf("the runbook's commands did not find the ApplicationMaster:\n%s", output)
	}
}

// restartActive is the runbook's second step. A restart does not run faster as the rules do, so on a busy machine
// it can rightly raise alerts of its own. It returns those whose shortened wait it came near.
func restartActive(t *testing.T, ha *lab.HA) (allowed []string) {
	t.Helper()
	old, _ := ha.Active(t)
	start := time.Now()
	allow := func(alert string, wait time.Duration) {
		if took := time.Since(start); took > wait/speedup*2/3 {
			t.Logf("the restart has taken %v, so %s may fire", took, alert)
			allowed = append(allowed, alert)
		}
	}
	ha.Managers[old].Signal(t, syscall.SIGTERM)
	lab.Eventually(t, "the standby to take over", func() error {
		if active, _ := ha.Active(t); active == old {
			return errors.New(old + " is still active")
		}
		return nil
	})
	allow("YarnNoActiveResourceManager", 3*time.Minute)
	ha.Managers[old].Kill(t)
	ha.Start(t, old)
	allow("YarnStandbyMissing", 10*time.Minute)
	return allowed
}
