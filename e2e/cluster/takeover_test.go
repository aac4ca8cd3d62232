//go:build e2e

package cluster_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// elect brings about an election by an outage of ZooKeeper. It calls meanwhile when both ResourceManagers stand by.
func elect(t *testing.T, ha *lab.HA, zooKeeper *lab.ZooKeeper, meanwhile func()) {
	t.Helper()
	active, _ := ha.Active(t)
	const stoodBy = "Transitioned to standby state"
	before := strings.Count(ha.Managers[active].Log(), stoodBy)
	zooKeeper.Kill(t)
	ha.Managers[active].Until(t, "the active to step down", func() error {
		if strings.Count(ha.Managers[active].Log(), stoodBy) == before {
			return errors.New("it has not")
		}
		return nil
	})
	meanwhile()
	zooKeeper.Start(t)
}

func writeQueues(t *testing.T, ha *lab.HA, queues lab.Site) {
	t.Helper()
	for _, dir := range ha.ConfDirs {
		lab.WriteSite(t, dir, "capacity-scheduler.xml", queues)
	}
}

func TestEveryTakeoverFails(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		zooKeeper := h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions())
		ha.NodeManager(t, nil)
		e := watch(t, ha.ConfDir)
		e.Await(t, 1, ready)

		step("the queues' capacities sum to 110")
		queues := lab.Site{queueKey + "queues": "default,etl", queueKey + "default.capacity": "60", queueKey + "etl.capacity": "50"}
		elect(t, ha, zooKeeper, func() { writeQueues(t, ha, queues) })
		const none, cause = "no_active_resourcemanager!", "of 1.1 for children of queue root"
		expect(t, e, none, "every takeover fails", "Illegal capacity", cause)
		expectOnce(t, 2, ha.ConfDir, none, "every takeover fails", cause)
		m := e.Scrape(t)
		must(t, m.Is(0, ready), m.Is(1, noActive, "cause", "takeover_fails"), m.Is(0, failovers), m.Absent(lastFailover))
		if strings.Contains(e.Log(), "election_lock") {
			t.Error("the election lock was blamed")
		}

		step("the cure is one failover")
		writeQueues(t, ha, queues.With(lab.Site{queueKey + "default.capacity": "50"}))
		must(t, e.Await(t, 1, ready).Is(1, failovers))

		step("the scheduler's counters still move after the same JVMs have changed places")
		elect(t, ha, zooKeeper, func() {})
		e.Await(t, 2, failovers)
		expectOnce(t, 0, ha.ConfDir, "")
		if strings.Contains(e.Log(), "scheduler_stuck") {
			t.Error("the scheduler was blamed")
		}
	})
}

func TestALogThatIsClosedToUs(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		zooKeeper := h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions().With(lab.Site{"yarn.acl.enable": "true", "yarn.admin.acl": lab.User, "hadoop.security.authorization": "true"}))
		lab.Must(t, os.Chmod(ha.LogDir, 0o700))
		elect(t, ha, zooKeeper, func() {
			writeQueues(t, ha, lab.Site{queueKey + "queues": "default", queueKey + "default.capacity": "90"})
		})
		start := func(flags ...string) *lab.Exporter {
			cmd := lab.ExporterCommand(t, clusterArgs(ha.ConfDir, flags...)...)
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: lab.UID + 1, Gid: lab.GID + 1}
			return lab.Serve(t, cmd)
		}
		const none = "no_active_resourcemanager!"
		expect(t, start("--http.user-name=guest"), none, "every takeover fails", "yarn.admin.acl")
		expect(t, start("--http.user-name="+lab.User), none, "Illegal capacity")
		expect(t, watch(t, ha.ConfDir, "--http.user-name=guest", "--resourcemanager.log-file=rm1="+ha.LogFile("rm1")), none, "Illegal capacity")
	})
}
