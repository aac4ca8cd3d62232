//go:build e2e

package cluster_test

import (
	"errors"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// The incident itself: an ApplicationMaster in a container unregisters with 2.2 MB of diagnostics, and again after
// each failover. ZooKeeper has its defaults, so it gives no sign.
func TestManagedMasterStallsTheStoreTwice(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		h.ZooKeeper(t)
		ha := h.StartHA(t, quickSessions())
		ha.NodeManager(t, nil)
		e := watch(t, ha.ConfDir)
		older, killed := ha.Submit(t, "ann"), ha.Submit(t, "ann")
		culprit := ha.ManagedMaster(t)
		ha.AwaitState(t, older, "ACCEPTED")
		must(t, e.Await(t, 0, stalled).Is(1, "yarn_config_findings", "kind", "diagnostics_limit"))

		step("the write is found although nobody submits")
		culprit.Finish(t, lab.Oversized)
		ha.AwaitState(t, culprit.Application, "FINAL_SAVING")
		m := e.Await(t, 1, suspect, "application", culprit.Application)
		id := strings.TrimPrefix(culprit.Application, "application_")
		must(t, m.Is(0, "yarn_cluster_apps_new_saving"), m.Is(1, stalled), m.Is(1, stallCause, "cause", "write_size"),
			m.Is(1, suspect, "attempt", "appattempt_"+id+"_000001", "user", lab.User, "am_host", "localhost", "confirmed", "false"))
		if container := string(m.Select(suspect)[0].Metric["am_container"]); !strings.HasSuffix(container, id+"_01_000001") {
			t.Errorf("am_container is %q", container)
		}
		e.AwaitLog(t, "am_host=localhost")

		step("innocents queue behind it")
		ha.Kill(t, killed, "ann", 10)
		ha.Submit(t, "bob")
		must(t, e.Await(t, 1, "yarn_cluster_apps_new_saving").Is(1, suspect, "application", culprit.Application))

		step("it leads again after a failover")
		ha.FailOver(t)
		ha.AwaitState(t, culprit.Application, "FINAL_SAVING")
		ha.Submit(t, "bob")
		e.Await(t, 1, failovers)
		awaitFailover(t, e, "cause", "stalled_store")
		e.Await(t, 1, activeCount) // until then, the suspect is that of the last stall
		if m = e.Await(t, 1, suspect, "application", culprit.Application); strings.HasPrefix(h.Release, "2.7.") {
			must(t, m.Is(1, suspect, "confirmed", "false"), m.Is(1, missing, "signal", "attempt_finish"))
		} else {
			must(t, m.Is(1, suspect, "confirmed", "true"))
		}
		page, err := lab.Get(e.URL)
		if err != nil || !strings.Contains(string(page), "Suspect: <code>"+culprit.Application) {
			t.Errorf("the page does not name the suspect: %v\n%s", err, page)
		}

		step("the cure: kill the ApplicationMaster, then restart the active")
		culprit.Kill(t)
		ha.FailOver(t)
		ha.AwaitState(t, ha.Submit(t, "bob"), "ACCEPTED")
		awaitAll(t, e, "the stall to end", func(m lab.Metrics) []error {
			return []error{m.Is(2, failovers), m.Is(0, stalled), m.Absent(suspect), m.Absent(stallCause)}
		})
		blamesOnly(t, e, culprit.Application)
	})
}

// The three ways to stall the store that need no NodeManager. One failover ends each.
func TestOversizedWritesWithoutContainers(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		const maxBuffer = "65536"
		h.ZooKeeper(t, lab.AllowMonitor, "-Djute.maxbuffer="+maxBuffer)
		ha := h.StartHA(t, quickSessions().With(lab.Site{"yarn.resourcemanager.zk-appid-node.split-index": "2"}))
		e := watch(t, ha.ConfDir, "--zookeeper.max-buffer="+maxBuffer)
		restOnly := lab.StartExporter(t, "cluster", "--resourcemanager.url="+lab.HAURL("rm1"), "--resourcemanager.url="+lab.HAURL("rm2"),
			"--resourcemanager.poll-interval=2s", "--hadoop.property=hadoop.zk.timeout-ms=6000", "--zookeeper.max-buffer="+maxBuffer)
		var culprits []string
		awaitNamed := func(culprit, confirmed string, labels ...string) {
			t.Helper()
			culprits = append(culprits, culprit)
			if isHadoop2(h) {
				confirmed = "false"
			}
			e.Await(t, 1, suspect, append(labels, "application", culprit, "confirmed", confirmed, "am_host", "", "am_container", "")...)
			must(t, restOnly.Await(t, 1, suspect, "application", culprit, "confirmed", "false").Is(1, missing, "signal", "commits", "cause", "not_configured"))
		}
		recoverStore := func() {
			t.Helper()
			ha.FailOver(t)
			e.Await(t, 0, stalled)
		}

		step("a large submission that fits shows in the walk")
		innocent := ha.SubmitOversized(t, "ann", 40_000)
		ha.AwaitState(t, innocent, "ACCEPTED")
		view := once(t, 0, ha.ConfDir, "--zookeeper.max-buffer="+maxBuffer, "--nodes.expected=0")
		if znode := view.Store.Largest.Znode; znode.Bytes < 40_000 || znode.Bytes > 42_000 || !strings.Contains(znode.Path, "/HIERARCHIES/2/") {
			t.Errorf("the largest znode is %+v", znode)
		}

		if limit, want := view.Store.ListingLimit, map[bool]int64{true: 4 << 20, false: 1<<20 - 1}[isHadoop2(h)]; limit != want {
			t.Errorf("a listing may have %d bytes, want %d", limit, want)
		}

		step("an unmanaged ApplicationMaster's tracking URL, with innocents right behind it")
		master := ha.UnmanagedMaster(t, 3)
		master.Finish(t, lab.Oversized)
		ha.AwaitState(t, master.Application, "FINAL_SAVING")
		ha.Submit(t, "bob")
		ha.Kill(t, innocent, "ann", 10)
		awaitNamed(master.Application, "true", "user", lab.User)
		if named := once(t, 2, ha.ConfDir).Suspect(); named == nil || named.Application != master.Application {
			t.Errorf("cluster --once names %+v", named)
		}
		if ratio, err := e.Scrape(t).Value("yarn_state_store_largest_znode_ratio"); err != nil || ratio < 0.6 || ratio > 0.65 {
			t.Errorf("the refused write should leave the largest znode at 0.61 of the limit: %v, %v", ratio, err)
		}
		recoverStore()

		step("a submission")
		submitted := ha.SubmitOversized(t, "carl", 100_000)
		ha.AwaitState(t, submitted, "NEW_SAVING")
		awaitNamed(submitted, "true", "user", "carl", "attempt", "")
		ha.Submit(t, "bob")
		must(t, e.Await(t, 2, "yarn_cluster_apps_new_saving").Is(1, suspect, "application", submitted))
		recoverStore()

		step("a kill message; an innocent this close behind it might have been ahead")
		killed := ha.Submit(t, "dora")
		ha.AwaitState(t, killed, "ACCEPTED")
		ha.Kill(t, killed, "dora", lab.Oversized)
		ha.AwaitState(t, killed, "FINAL_SAVING")
		ha.Submit(t, "bob")
		culprits = append(culprits, killed)
		e.Await(t, 1, suspect, "application", killed, "user", "dora")
		must(t, e.Scrape(t).Is(2, failovers), restOnly.Scrape(t).Is(2, failovers))
		blamesOnly(t, e, culprits...)
		blamesOnly(t, restOnly, culprits...)
	})
}

// An application's state can fit when it is submitted and overflow when its launch time is added. No API shows that write.
func TestNobodyIsConfirmedBehindAnUnseenWrite(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		h.ZooKeeper(t, lab.AllowMonitor, "-Djute.maxbuffer=65536")
		ha := h.StartHA(t, quickSessions())
		e := watch(t, ha.ConfDir, "--zookeeper.max-buffer=65536")
		var behind string
		for size := 64_800; behind == ""; size += 6 { // a launch time takes 7 bytes
			id := ha.SubmitOversized(t, "carl", size)
			e.Until(t, "a launch or a stall", func() error {
				if e.Scrape(t).Is(1, stalled) == nil {
					behind = id
					return nil
				}
				active, _ := ha.Active(t)
				reply, err := lab.GetJSON[struct{ App struct{ LaunchTime int64 } }](lab.HAURL(active) + "/ws/v1/cluster/apps/" + id + "?user.name=carl")
				if err == nil && reply.App.LaunchTime == 0 {
					err = errors.New("not launched")
				}
				return err
			})
		}
		if named := once(t, 2, ha.ConfDir, "--zookeeper.max-buffer=65536").Suspect(); named != nil && named.Confirmed {
			t.Errorf("cluster --once confirms %+v", named)
		}
		must(t, e.Scrape(t).Absent(suspect, "confirmed", "true"))
		blamesOnly(t, e, behind)
	})
}
