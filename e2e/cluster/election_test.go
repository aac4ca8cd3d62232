//go:build e2e

package cluster_test

import (
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestAPauseAndAForcedStandby(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions())
		e := watch(t, ha.ConfDir)
		must(t, e.Await(t, 0, stalled).Absent(lastFailover))

		step("the active's JVM stands still for longer than its session")
		paused, active := ha.Active(t)
		ha.Managers[paused].Signal(t, syscall.SIGSTOP)
		e.Await(t, 1, "yarn_resourcemanager_active", "rm_id", active)
		ha.Managers[paused].Signal(t, syscall.SIGCONT)
		awaitFailover(t, e, "from", paused, "to", active, "cause", "pause")
		e.Await(t, 0, "yarn_resourcemanager_active", "rm_id", paused)
		if got := once(t, 0, ha.ConfDir, "--nodes.expected=0").RecentFailovers; len(got) == 0 || got[0].To != active || !got[0].BeforeStart {
			t.Errorf("cluster --once gives %+v", got)
		}

		step("a forced -transitionToStandby keeps the election lock")
		ha.Admin(t, "-transitionToStandby", "--forcemanual", active)
		must(t, e.Await(t, 1, noActive, "rm_id", active, "cause", "election_lock").Is(0, activeCount))
		if why := once(t, 2, ha.ConfDir).NoActive; why == nil || why.ResourceManager != active {
			t.Errorf("cluster --once gives %+v", why)
		}

		step("the cure")
		ha.Admin(t, "-transitionToActive", "--forcemanual", active)
		must(t, e.Await(t, 1, activeCount).Absent(noActive))
		awaitFailover(t, e, "from", active, "to", active, "cause", "unknown")
	})
}

func TestAnOversizedWriteUnderTheCuratorElector(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions().With(lab.Site{"yarn.resourcemanager.ha.curator-leader-elector.enabled": "true"}))
		e := watch(t, ha.ConfDir)
		culprit := ha.UnmanagedMaster(t, 1)
		active, standby := ha.Active(t)
		e.Await(t, 0, stalled)
		culprit.Finish(t, lab.Oversized)
		cause := "write_size"
		if isHadoop2(h) { // its standby does not answer /jmx
			cause = "election_lock"
		}
		must(t, e.Await(t, 1, noActive, "rm_id", active, "cause", cause).Is(0, activeCount))
		ha.Managers[active].AwaitLog(t, "relinquish leadership")
		ha.Managers[active].Kill(t)
		awaitFailover(t, e, "to", standby)
		m := e.Scrape(t)
		// On Hadoop 2 the write shows only to a poll that comes in the moment before the active steps down.
		sawOnlyTheKill := isHadoop2(h) && len(m.Select(lastFailover, "failover", "1", "cause", "restart")) == 1
		if !sawOnlyTheKill {
			awaitFailover(t, e, "to", standby, "cause", "stalled_store")
		}
		blamesOnly(t, e, culprit.Application)
	})
}
