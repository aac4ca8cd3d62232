//go:build e2e

package cluster_test

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/cluster/stall"
)

// keepReconnecting is an unrelated client of ZooKeeper, which resumes its session once a second.
func keepReconnecting(t *testing.T) {
	t.Helper()
	const helloBytes, sessionAt, replySessionAt, sessionAndPassword = 45, 4 + 16, 4 + 8, 8 + 4 + 16
	hello := make([]byte, 4+helloBytes)
	hello[3], hello[4+14], hello[sessionAt+11] = helloBytes, 0x75, 16 // the length, a timeout of 30 s, the password's length
	connect := func() error {
		conn, err := net.Dial("tcp", lab.ZooKeeperAddress)
		if err != nil {
			return err
		}
		defer conn.Close()
		reply := make([]byte, replySessionAt+sessionAndPassword)
		_, writeErr := conn.Write(hello)
		_, err = io.ReadFull(conn, reply)
		copy(hello[sessionAt:], reply[replySessionAt:])
		return errors.Join(writeErr, err)
	}
	must(t, connect())
	go func() {
		for t.Context().Err() == nil && connect() == nil {
			time.Sleep(time.Second)
		}
	}()
}

func wantAdvice(t *testing.T, writes *stall.Writes, cause stall.Cause, nextStep string) {
	t.Helper()
	if writes == nil || writes.Cause != cause || writes.Suspect != nil || !strings.Contains(writes.NextStep, nextStep) {
		t.Errorf("want the cause %s, no suspect and %q; got %+v", cause, nextStep, writes)
	}
}

func TestNobodyIsBlamedForAStallWithoutALargeWrite(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		h.ZooKeeper(t, lab.AllowMonitor)
		ha := h.StartSteeredHA(t, quickSessions())
		e := watch(t, ha.ConfDir)
		must(t, e.Await(t, 0, stalled).Absent(missing, "signal", "buffer_pool"))

		step("the main dispatcher is stuck, while a stranger reconnects")
		ha.Order(t, "hold-dispatcher")
		innocent := ha.Submit(t, "ann")
		keepReconnecting(t)
		e.Await(t, 1, stallCause, "cause", "resourcemanager")
		wantAdvice(t, once(t, 2, ha.ConfDir).Store.Writes, stall.ResourceManagerStuck, "/stacks")
		ha.Order(t, "release-dispatcher")
		ha.AwaitState(t, innocent, "ACCEPTED")
		e.Await(t, 0, stalled)

		step("the store is fenced, and the ResourceManager stays active")
		ha.Order(t, "fence")
		ha.Submit(t, "bob")
		e.Await(t, 1, stallCause, "cause", "unknown")
		const logLine = "RMStateStore state change from ACTIVE to FENCED"
		wantAdvice(t, once(t, 2, ha.ConfDir).Store.Writes, stall.UnknownCause, logLine)
		active, _ := ha.Active(t)
		ha.Managers[active].AwaitLog(t, logLine)
		blamesOnly(t, e)
		if strings.Contains(e.Log(), "write_size") {
			t.Error("size was given as a cause")
		}
	})
}

func TestAWriteThatFailsForGoodIsNoStall(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		const limit, stuck = "--zookeeper.max-buffer=65536", "yarn_state_store_stuck_application"
		h.ZooKeeper(t, "-Djute.maxbuffer=65536")
		ha := h.StartHA(t, quickSessions().With(lab.Site{"yarn.resourcemanager.ha.enabled": "false", "yarn.resourcemanager.zk-num-retries": "3"}))
		e := watch(t, ha.ConfDir, limit)
		e.Await(t, 0, stalled)
		failed := ha.SubmitOversized(t, "carl", 200_000)
		e.Await(t, 1, stalled)
		ha.AwaitState(t, ha.Submit(t, "ann"), "ACCEPTED")
		must(t, e.Await(t, 1, stuck, "application", failed, "user", "carl").Is(0, stalled))
		if writes := once(t, 0, ha.ConfDir, limit, "--nodes.expected=0").Store.Writes; len(writes.Stuck) != 1 || writes.Stuck[0].Application != failed {
			t.Errorf("cluster --once gives %+v", writes)
		}
		must(t, e.Scrape(t).Is(0, stalled))
		ha.Kill(t, failed, "carl", 10)
		if isHadoop2(h) { // its final write repeats the submission, and fails too
			ha.Managers["rm1"].Kill(t)
			ha.Start(t, "rm1")
		}
		awaitAll(t, e, "the cure", func(m lab.Metrics) []error { return []error{m.Absent(stuck), m.Is(0, stalled)} })
		blamesOnly(t, e, failed)
	})
}

func TestAResourceManagerThatAnswersBadly(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		h.ZooKeeper(t)
		ha := h.StartSteeredHA(t, quickSessions())
		bystander, culprit := ha.Submit(t, "ann"), ha.UnmanagedMaster(t, 2)
		between := startProxy(t)
		e := watch(t, ha.ConfDir, between.flags...)
		e.Await(t, 0, stalled)

		step("requests hang on an application's lock")
		ha.Order(t, "lock "+bystander)
		e.Await(t, 1, "yarn_resourcemanager_request_error", "api", "appstatistics", "cause", "timeout")
		asked := between.requests.Load()
		e.Until(t, "ten more polls", func() error {
			if between.requests.Load() < asked+40 {
				return errors.New("not yet")
			}
			return nil
		})
		if waiting := between.waiting.Load(); waiting > 4 { // the counts, the locked application, and whatever is passing
			t.Errorf("%d requests wait in the ResourceManager", waiting)
		}
		ha.Order(t, "unlock "+bystander)
		e.Await(t, 0, stalled)

		step("one application's attempts cannot be read")
		between.failing.Store(new(bystander + "/appattempts"))
		culprit.Finish(t, lab.Oversized)
		m := e.Await(t, 1, suspect, "application", culprit.Application, "confirmed", "false")
		must(t, m.Is(1, missing, "signal", "attempts"), m.Is(1, stallCause, "cause", "write_size"))
		e.AwaitLog(t, "the attempts of "+bystander+" could not be read")

		step("the suspect stays in view while none is active")
		active, standby := ha.Active(t)
		ha.Managers[standby].Kill(t)
		ha.Managers[active].Kill(t)
		must(t, e.AwaitAbsent(t, stalled).Is(1, suspect, "application", culprit.Application))
		blamesOnly(t, e, culprit.Application)
	})
}
