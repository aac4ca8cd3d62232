//go:build e2e

package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"

	"yarn_health_exporter/internal/report"
)

func TestHalfOfTheWorkersFail(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		c := startCluster(t, h, nil, nil, nil, nil)
		pager := c.startPager(10)
		// The two alerts may begin an evaluation apart, which is longer than group_wait. They are held back until both fire.
		silence := pager.silence("YarnNodeBlackHole", "w3|w4")
		c.run(threeUsers+" "+threeUsers, 4, `case $NM_HOST in w3|w4) echo "ImportError: libgomp.so.1" >&2; exit 1; esac`)
		c.expect(2, "w3 containers_fail_here, w4 containers_fail_here", "24 of 24 containers")
		pager.awaitSilenced(2)
		pager.expire(silence)
		lab.Eventually(t, "a notification that names both", func() error {
			if sent := pager.Notifications(); len(sent) == 0 || len(sent[0].Alerts) != 2 {
				return fmt.Errorf("the notifications are %+v", sent)
			}
			return nil
		})
		pager.expectPages("YarnNodeBlackHole")
	})
}

func TestApplicationMastersDieOnOneWorker(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		c, deaths := startCluster(t, h, nil, nil, nil), lab.WriteFile(t, lab.Dir(t), "deaths", "", 0o644)
		for i := 0; len(lab.Exec(t, "cat", deaths)) < 15; i++ {
			job := lab.Job{User: strings.Fields(threeUsers)[i%3], Command: "test $NM_HOST != w3 || ! printf x >>" + deaths}
			job.Submit(t, lab.ResourceManagerURL)
			time.Sleep(530 * time.Millisecond) // out of step with the heartbeats, so that each worker gets some
		}
		c.expect(2, "w3 containers_fail_here", "ApplicationMasters of")
	})
}

func TestTheOnlyActiveUserFailsEverywhere(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		c := startCluster(t, h, nil, nil, nil)
		c.submitter.Submit(t, lab.Tasks{User: "bob", Command: "sleep 600", Hosts: []string{"w1"}, Heartbeat: time.Second})
		time.Sleep(35 * time.Second)
		c.run(strings.Repeat("hive ", 12), 1, "exit 1")
		c.expect(0, "work_fails_everywhere", "all of hive")
	})
}

func TestOrdinaryTroubleAccusesNobody(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		kills := lab.Site{nm + "resource.memory.enforced": "false"} // or the NodeManager leaves that to cgroups
		c := startCluster(t, h, kills, kills, kills)
		pager := c.startPager(10)
		together := func(applications []lab.Tasks, meanwhile func()) {
			var masters []*lab.Process
			for _, application := range applications {
				masters = append(masters, c.submitter.Start(t, application))
			}
			for _, master := range masters {
				master.AwaitLog(t, "submitted application_")
			}
			meanwhile()
			for _, master := range masters {
				master.Wait(t)
			}
		}

		c.step("a shared service is away just while w3 gets its containers, and later work goes elsewhere")
		applications := c.applications(threeUsers, 4, `sleep 15; [ $NM_HOST != w3 ] || { echo "ConnectException: Call to nn:8020 failed" >&2; exit 1; }`)
		for i := range applications {
			applications[i].Hosts, applications[i].AtOnce = strings.Fields("w1 w2 w1 w2 w3 w3 w3 w3 w1 w2 w1 w2"), 4
		}
		together(applications, func() {})
		c.expect(0, "")

		c.step("a shared jar is replaced while containers wait for it")
		dir := lab.Dir(t)
		applications = c.applications(threeUsers, 1, "true")
		for i := range applications {
			a := &applications[i]
			a.File, a.Visibility, a.Hosts, a.StartAfter = lab.WriteFile(t, dir, "common.jar", "old", 0o644), "PUBLIC", []string{"w2"}, 5*time.Second
		}
		together(applications, func() {
			time.Sleep(2 * time.Second)
			lab.WriteFile(t, dir, "common.jar", "new", 0o644)
		})
		c.expect(0, "")
		node, err := lab.GetJSON[report.Node]("http://w2:10842/status.json")
		lab.Must(t, err)
		if failures := node.Containers.Failures; len(failures) != 1 || failures[0].Count != 9 || !strings.Contains(failures[0].Reason, "changed on src") {
			t.Errorf("the failures on w2 are %+v", failures)
		}

		c.step("two users retry two bugs, while a third's jobs succeed")
		for range 4 {
			c.submitter.Run(t, slices.Concat(
				c.applications("dan", 2, `echo "KeyError: 'customer_id'" >&2; exit 1`), c.applications("eve", 2, `echo "TypeError: no len()" >&2; exit 1`),
			)...)
		}
		c.run("cy", 1, "true")
		c.expect(0, "")

		c.step("one job's largest task is killed for its memory on w1, three times")
		c.run("fay fay fay", 1, `[ $NM_HOST != w1 ] || { head -c 300M /dev/zero; sleep 60; } | tail`)
		c.workers[0].exporter.Await(t, 3, "yarn_nodemanager_container_ends_total", "cause", "physical_memory")
		c.expect(0, "")
		pager.expectPages()
	})
}
