//go:build e2e

package cluster_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/report"
)

const (
	rmKey    = "yarn.resourcemanager."
	queueKey = "yarn.scheduler.capacity.root."
	ready    = "yarn_cluster_ready"
)

func withoutHA() lab.Site {
	return lab.Site{rmKey + "ha.enabled": "false", "yarn.nodemanager.resource.memory-mb": "4096", rmKey + "nodemanagers.heartbeat-interval-ms": "200"}
}

// expect waits until the serving exporter has just these conditions, and the phrases on its page. A ! marks one that blocks.
func expect(t *testing.T, e *lab.Exporter, want string, phrases ...string) {
	t.Helper()
	var view report.Cluster
	e.Until(t, want, func() (err error) {
		view, err = lab.GetJSON[report.Cluster](e.URL + "/status.json")
		return errors.Join(err, shows(view, want, phrases))
	})
	for _, condition := range view.Conditions {
		t.Logf("%s: %s; %v; %s", condition.Name, condition.Summary, condition.Quotes, condition.Cure)
	}
}

func shows(view report.Cluster, want string, phrases []string) error {
	var names []string
	for _, condition := range view.Conditions {
		names = append(names, string(condition.Name)+map[bool]string{true: "!"}[condition.Blocks])
	}
	var text strings.Builder
	err := view.WriteText(&text)
	if strings.Join(names, " ") != want || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text.String(), phrase) }) {
		return fmt.Errorf("want %q with %q, got:\n%s", want, phrases, &text)
	}
	return err
}

// expectOnce holds --once to the same, and to its time.
func expectOnce(t *testing.T, code int, confDir, want string, phrases ...string) {
	t.Helper()
	result := lab.RunExporter(t, "cluster", "--once", "--output=json", "--hadoop.conf-dir="+confDir)
	var view report.Cluster
	must(t, json.Unmarshal([]byte(result.Stdout), &view), shows(view, want, phrases))
	if result.Code != code {
		t.Errorf("--once exits %d, want %d", result.Code, code)
	}
}

// schedulers give the queue etl.daily an eighth of the cluster for its masters, and the queue default no limit.
func schedulers(t *testing.T) map[string]lab.Site {
	const allocations = `<allocations><queue name="etl"><queue name="daily"><maxAMShare>0.125</maxAMShare></queue></queue>
		<queue name="default"><maxAMShare>-1</maxAMShare></queue></allocations>`
	return map[string]lab.Site{
		"maximum-am-resource-percent": {
			queueKey + "queues": "default,etl", queueKey + "default.capacity": "50", queueKey + "default.user-limit-factor": "2", queueKey + "etl.capacity": "50",
			queueKey + "etl.queues": "daily", queueKey + "etl.daily.capacity": "100", queueKey + "etl.daily.maximum-am-resource-percent": "0.125",
		},
		"maxAMShare": {
			rmKey + "scheduler.class":                "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
			"yarn.scheduler.fair.allocation.file":    lab.WriteFile(t, lab.Dir(t), "fair-scheduler.xml", allocations, 0o644),
			"yarn.scheduler.increment-allocation-mb": "128", "yarn.scheduler.fair.user-as-default-queue": "false",
		},
	}
}

func TestWhyWorkWaits(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	for limit, queue := range map[string]string{"maximum-am-resource-percent": "daily", "maxAMShare": "root.etl.daily"} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
				step, url := steps(t), lab.HAURL("rm1")
				h.ZooKeeper(t)
				ha := h.StartSteeredHA(t, withoutHA().With(schedulers(t)[limit]))
				ha.NodeManager(t, nil)
				e := watch(t, ha.ConfDir)
				must(t, e.Await(t, 1, ready).Absent(lastFailover))

				step("a master is launched and never registers")
				job := lab.Job{User: "ann", Command: "sleep 900", Queue: queue, MemoryMB: 512}
				holder := job.Submit(t, url)
				expect(t, e, "", "Pending: 1 application,", holder+" of user ann: its ApplicationMaster was launched on localhost", "Its log: http://localhost:8042/node/containerlogs/")

				step("it holds the queue's share for masters")
				job.User = "bob"
				for range 15 {
					job.Submit(t, url)
				}
				expect(t, e, "queue_limit", "daily holds work back by", limit, "held by "+holder+" of ann", "15 applications wait", "3.50 GiB free")
				must(t, e.Scrape(t).Is(0, "yarn_partition_full"), e.Scrape(t).Is(1, ready))
				if pending, _ := e.Scrape(t).Value("yarn_cluster_pending_containers"); pending == 0 && limit == "maxAMShare" {
					t.Error("the containers that wait in a nested queue are not counted")
				}

				step("the cluster is merely full")
				lab.Job{User: "cy", Command: "sleep 900", MemoryMB: 3584}.Submit(t, url)
				lab.Job{User: "cy", Command: "sleep 900", MemoryMB: 1024}.Submit(t, url)
				expect(t, e, "", "HEALTHY", "in use: 4.00 GiB (100%)", "The cluster is full")

				step("the scheduler's thread is stuck")
				ha.Order(t, "hold-scheduler")
				expect(t, e, "scheduler_stuck!", "Event Processor is WAITING at", "Scheduler.")
				time.Sleep(10 * time.Second)
				if dumps := strings.Count(ha.Managers["rm1"].Log(), "jsp requested"); dumps > 1 {
					t.Errorf("/stacks was read %d times", dumps)
				}
				expectOnce(t, 2, ha.ConfDir, "scheduler_stuck!", "NOT READY", "Event Processor")
				ha.Order(t, "release-scheduler")
				e.Await(t, 1, ready)
			})
		})
	}
}

func TestWorkWaitsForALabelThatNoNodeHas(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		h.ZooKeeper(t)
		ha := h.StartHA(t, withoutHA().With(lab.Site{
			"yarn.node-labels.enabled": "true", "yarn.node-labels.fs-store.root-dir": "file://" + lab.Dir(t), queueKey + "default.accessible-node-labels": "*",
		}))
		ha.Admin(t, "-addToClusterNodeLabels", "gpu")
		nodeManager := ha.NodeManager(t, lab.Site{"yarn.nodemanager.resource.memory-mb": "4096"})
		lab.Job{User: "ann", Command: "true", Partition: "gpu"}.Submit(t, lab.HAURL("rm1"))
		e := watch(t, ha.ConfDir)
		expect(t, e, "partition_without_nodes", "partition gpu has no usable node, and 1 containers wait")

		t.Log("the only node has no resources")
		nodeManager.AwaitRegistered(t)
		nodes, err := lab.GetJSON[struct {
			Nodes struct{ Node []struct{ ID string } }
		}](lab.HAURL("rm1") + "/ws/v1/cluster/nodes")
		lab.Must(t, err)
		ha.Admin(t, "-updateNodeResource", nodes.Nodes.Node[0].ID, "0", "0")
		expect(t, e, "no_usable_node! partition_without_nodes", "Usable: 0 nodes")
	})
}

func TestTheHeapIsFull(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		h.ZooKeeper(t)
		ha := h.StartSteeredHA(t, withoutHA())
		ha.Order(t, "fill-heap")
		e := watch(t, ha.ConfDir, "--nodes.expected=0")
		expect(t, e, "garbage_collection", "% of its time collecting garbage, and its heap of")
		m := e.Scrape(t)
		used, errUsed := m.Value("yarn_resourcemanager_heap_used_bytes")
		limit, errLimit := m.Value("yarn_resourcemanager_heap_max_bytes")
		if must(t, errUsed, errLimit); used < 0.8*limit {
			t.Errorf("the heap has %v of %v", used, limit)
		}
	})
}

func TestSubmissionsFail(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step, kdc := steps(t), lab.StartKDC(t)
		lab.OverlaySystem(t)
		lab.Exec(t, "cp", kdc.Config, "/etc/krb5.conf")
		h.ZooKeeper(t)
		ha := h.StartSteeredHA(t, withoutHA().With(lab.Site{
			"hadoop.security.authentication": "kerberos", rmKey + "principal": "rm/localhost@" + lab.Realm, rmKey + "keytab": kdc.Keytab(t, "rm/localhost"),
			rmKey + "delegation-token-renewer.thread-timeout": "600s",
		}))
		e := watch(t, ha.ConfDir, "--nodes.expected=0")
		submit := func(users, service string) {
			for user := range strings.FieldsSeq(users) {
				ha.Order(t, "submit-with-token "+user+" "+service)
			}
		}
		const twelve = "ann bob cy ann bob cy ann bob cy ann bob cy"
		submit("ann", "sound")
		e.Await(t, 1, ready)

		step("the service that renews their tokens hangs")
		submit("ann bob cy ann bob cy", "hung")
		expect(t, e, "submissions_wait!", "of 3 users do not reach the scheduler: 6 wait", "has been NEW for")
		submit("dan", "sound")
		expect(t, e, "submissions_wait")

		step("the renewer's timer has died")
		ha.Order(t, "kill-renewer")
		submit(twelve, "sound")
		expect(t, e, "submissions_rejected! submissions_wait", "12 submissions of 3 users", "Timer already cancelled", "a task of the renewer has failed")
		e.Await(t, 0, ready)

		step("a restart cures both")
		ha.Managers["rm1"].Kill(t)
		ha.Start(t, "rm1")
		e.Await(t, 1, ready)
		expect(t, e, "")
	})
}

func TestOneUsersBadSubmissions(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		h.ZooKeeper(t)
		ha := h.StartHA(t, withoutHA())
		ha.NodeManager(t, nil)
		e := watch(t, ha.ConfDir)
		forged := "x\n2026-01-01 00:00:00,000 FATAL resourcemanager.ResourceManager: Error starting ResourceManager\n"
		for i := range 12 {
			lab.Job{User: []string{"ann", "ann", "bob"}[i%3], Command: "true", Queue: "nightly"}.Submit(t, lab.HAURL("rm1"))
		}
		lab.Job{User: "eve", Command: "true", Queue: forged}.Submit(t, lab.HAURL("rm1"))
		expect(t, e, "submissions_rejected", "HEALTHY", "unknown queue: nightly", "may be these submissions' own fault")
		lab.Job{User: "cy", Command: "sleep 600"}.Submit(t, lab.HAURL("rm1"))
		expect(t, e, "")
		must(t, e.Scrape(t).Is(1, ready))
	})
}
