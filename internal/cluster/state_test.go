package cluster

import (
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/zk"
)

func configured(ids ...string) loaded {
	l := loaded{settings: &settings.Cluster{}}
	for _, id := range ids {
		l.settings.ResourceManagers = append(l.settings.ResourceManagers, settings.ResourceManager{ID: id, URL: "http://" + id})
	}
	return l
}

func unreadable(err error) loaded {
	return loaded{status: settings.Status{Err: &conf.Error{Cause: conf.Unreadable, Err: err}}}
}

// polled is a poll in which one of two ResourceManagers has been active since a second, and the other gives an error.
func polled(active int, since float64, otherErr error) result[daemons] {
	seen := daemons{infos: make([]api.ClusterInfo, 2), errs: make([]error, 2)}
	seen.infos[active], seen.errs[1-active] = api.ClusterInfo{HAState: "ACTIVE", Started: at(since)}, otherErr
	return result[daemons]{value: seen, asked: at(since + 1)}
}

func nodeList(count int) result[[]api.Node] {
	r := result[[]api.Node]{asked: at(10), received: at(10)}
	for i := range count {
		r.value = append(r.value, api.Node{ID: fmt.Sprintf("w%d:1", i), Host: fmt.Sprint("w", i), State: "RUNNING"})
	}
	return r
}

// watching has seen a active, with one node.
func watching() *state {
	s := newState(Options{Interval: 5 * time.Second})
	s.afterConfig(configured("a", "b"))
	s.afterDaemons(polled(0, 1, nil))
	s.afterNodes(s.active, nodeList(1))
	return s
}

func TestConfigTransitions(t *testing.T) {
	for name, test := range map[string]struct {
		next                  loaded
		otherDaemons, invalid bool
	}{
		"unchanged":                 {next: configured("a", "b")},
		"another ResourceManager":   {next: configured("a", "c"), otherDaemons: true},
		"a file is unreadable":      {next: unreadable(syscall.EACCES), invalid: true},
		"its disk hangs":            {next: loaded{status: settings.Status{Err: conf.HungError("/conf")}}, invalid: true},
		"we are out of descriptors": {next: unreadable(syscall.EMFILE)},
	} {
		s := watching()
		otherDaemons := s.afterConfig(test.next)
		if otherDaemons != test.otherDaemons || (s.Config.Err != nil) != test.invalid || (s.Nodes == nil) != otherDaemons || len(s.LastNodes) != 1 {
			t.Errorf("%s: other daemons %t, error %v, nodes %v, last nodes %v", name, otherDaemons, s.Config.Err, s.Nodes, s.LastNodes)
		}
	}
}

func TestOnlyTheDaemonsOwnSilenceIsDown(t *testing.T) {
	for err, want := range map[syscall.Errno]string{syscall.ECONNREFUSED: "false", syscall.ETIMEDOUT: "false", syscall.EMFILE: "unknown", syscall.ENOBUFS: "unknown"} {
		s, poll := watching(), polled(0, 1, err)
		poll.value.zooKeeper = []zk.Reading{failedReading(err)}
		s.afterDaemons(poll)
		for daemon, up := range map[string]*bool{"ResourceManager": s.ResourceManagers[1].Up, "ZooKeeper": s.ZooKeeper[0].Up} {
			got := "unknown"
			if up != nil {
				got = fmt.Sprint(*up)
			}
			if got != want {
				t.Errorf("after %q, %s is up: %s", err, daemon, got)
			}
		}
	}
}

func TestAFailoverDropsWhatTheOldActiveSays(t *testing.T) {
	s := watching()
	old := s.active
	s.afterRequest(requestOutcome{old, apiApps, errors.New("before")})
	published := s.Snapshot
	s.afterDaemons(polled(1, 20, nil))
	s.afterRequest(requestOutcome{old, apiNodes, errors.New("late")})
	s.afterNodes(old, nodeList(2))
	if s.Failovers != 1 || s.Nodes != nil || len(s.LastNodes) != 1 || len(s.ResourceManagers[0].Failures) != 0 || s.storeIsQuiet(old) {
		t.Errorf("after the failover: %+v", s.Snapshot)
	}
	if rm := published.ResourceManagers[0]; len(rm.Failures) != 1 || !rm.Info.Active() {
		t.Errorf("a published snapshot has changed: %+v", rm)
	}
}

func TestALongNodeListIsReadLessOften(t *testing.T) {
	s := watching()
	s.afterNodes(s.active, nodeList(10_000))
	if s.nodesAreDue(at(39)) || !s.nodesAreDue(at(40)) {
		t.Errorf("a list read at %v is due at %v", at(10), s.nextNodes)
	}
	s.afterNodes(s.active, result[[]api.Node]{err: errors.New("failed")})
	if !s.nodesAreDue(at(11)) || len(s.LastNodes) != 10_000 {
		t.Error("a list that could not be read must be asked for again, and the last one kept")
	}
}

func TestOnlyATermsFirstScanBringsAPollForward(t *testing.T) {
	s := watching()
	for _, since := range []float64{1, 20} {
		s.afterDaemons(polled(0, since, nil))
		s.afterAppCounts(result[appCounts]{value: appCounts{counts: &api.AppCounts{}}})
		if s.decide(at(since+1), nil); s.Store.Writes != nil {
			t.Errorf("term %v: a quiet store is judged before its applications are seen", since)
		}
		s.afterAppList(s.active, result[[]api.App]{asked: at(since + 2), received: at(since + 2)})
		if first, second := s.afterScan(s.active, nil), s.afterScan(s.active, nil); !first || second {
			t.Errorf("term %v: the first scan asks for a poll: %t; the second: %t", since, first, second)
		}
		if s.decide(at(since+3), nil); s.Store.Writes == nil || s.Store.Writes.Stalled {
			t.Errorf("term %v: an idle store gives %+v", since, s.Store.Writes)
		}
	}
}
