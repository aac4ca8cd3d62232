package judge

import (
	"strings"
	"testing"
	"time"
)

func (w *worker) stop() *worker {
	w.exit().wait(time.Second).log.Add("ERROR", "NodeManager", "RECEIVED SIGNAL 15").Stop()
	return w
}

func TestTheEvidenceOutlivesTheStop(t *testing.T) {
	const (
		never, maybe, again = "do not start it unrepaired: ", "do not start it unrepaired, unless the same jobs", "start it again"
		noStart, exitAlike  = "a1:N a2:N b1:N", "a1:MM b1:MM c1:MM"
	)
	closed := SelfTest{Kind: SelfTestDir, Path: "/d/usercache", Fails: true}
	for name, test := range map[string]struct {
		stage           func(*worker)
		says, firstStep string
	}{
		"no container starts": {func(w *worker) { w.containers(noStart).stop() }, "mkdir of /d/usercache/bob", never + "fix what is quoted"},
		"and it was killed":   {func(w *worker) { w.containers(noStart).exit() }, "went down with this fault", never},
		"all exit alike":      {func(w *worker) { w.containers(exitAlike).stop() }, "Could not find or load main class", maybe},
		"a closed usercache":  {func(w *worker) { w.containers("a1:N").stop().SelfTests = []SelfTest{closed} }, "/d/usercache", never + "give that directory back"},
		"a clock that is ahead": {func(w *worker) {
			w.log.RefuseToken(1, 600).RefuseToken(2, 600).RefuseToken(3, 600)
			w.stop()
		}, "refuses every container", never + "compare this host's clock"},
		"the exporter never saw it run": {func(w *worker) { w.containers(exitAlike).stop().Config.Process = nil }, "main class", maybe},

		"it has been repaired since": {func(w *worker) {
			w.containers(noStart).stop().wait(time.Minute)
			w.SelfTests = []SelfTest{{Kind: SelfTestDir, Path: closed.Path, Changed: w.log.Now()}}
		}, "is down", again},
		"one job was broken":              {func(w *worker) { w.containers("a1:MMMMMM b1:RR").stop() }, "is down", again},
		"the failures were long over":     {func(w *worker) { w.containers(noStart).wait(20 * time.Minute).stop() }, "is down", again},
		"jobs failed, and it was killed":  {func(w *worker) { w.containers(exitAlike).exit() }, "without a shutdown message", again},
		"they were before its last start": {func(w *worker) { w.containers(noStart).stop().wait(time.Minute).start().stop().Config.Process = nil }, "is down", again},
	} {
		for _, downFor := range []time.Duration{time.Second, 48 * time.Hour} {
			w := newWorker()
			test.stage(w)
			s := w.wait(downFor).observe()
			notice := s.Notice()
			if answers(s) != "not_ready nodemanager_down!" || !strings.Contains(notice.Text, test.says) || !strings.HasPrefix(notice.FirstStep, test.firstStep) {
				t.Errorf("%s, after %v: got %s with %+v", name, downFor, answers(s), notice)
			}
		}
	}
}

func TestAStoppedWorkerKeepsItsLastWorkUntilItStarts(t *testing.T) {
	w := newWorker().containers("a1:MM b1:MM c1:MM").stop().wait(48 * time.Hour)
	if s := w.observe(); s.Containers.Recent.Failures().Count() != 6 || len(s.ForComparison()) != 0 {
		t.Errorf("it shows %d failures, and sends %d entries to be compared", s.Containers.Recent.Failures().Count(), len(s.ForComparison()))
	}
	w.start().log.Register()
	if s := w.wait(time.Minute).observe(); answers(s) != "healthy" || len(s.Containers.Recent) != 0 {
		t.Errorf("after its start: %s with %d entries", answers(s), len(s.Containers.Recent))
	}
}

func TestAJobsLackOfDescriptorsIsNotTheStoppedNodeManagers(t *testing.T) {
	w := newWorker().containers("a1:MM b1:MM c1:MM")
	for container := range w.stderr {
		w.stderr[container] = "java.io.IOException: Too many open files"
	}
	if notice := w.stop().observe().Notice(); !strings.HasPrefix(notice.FirstStep, "do not start it unrepaired") {
		t.Errorf("got %+v", notice)
	}
}
