package node

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe/disk"
)

// look is a node with full disks, or not, by our verdict and by the NodeManager's.
func look(second int64, ours health.Verdict, theirsHealthy bool, killed int) *Snapshot {
	s := &Snapshot{Time: time.Unix(second, 0), Decision: health.Node{Verdict: ours, Enforced: ours}}
	if ours == health.Unhealthy {
		s.Decision.Reasons = []health.Reason{health.ReasonLocalDirs}
	}
	s.NodeManager.Info = &api.NodeInfo{Healthy: theirsHealthy}
	s.NodeManager.Metrics = &api.NodeMetrics{Containers: &api.ContainerCounts{Killed: killed}}
	evidence := health.Evidence{Now: s.Time, Decision: s.Decision, Daemon: health.Daemon{Running: true, Unhealthy: !theirsHealthy}}
	if ours == health.Unknown {
		evidence.Doubt = "no descriptors"
	}
	s.Readiness = health.Assess(evidence, health.Readiness{})
	return s
}

func TestOnlyKillsAfterYARNsVerdictAreCounted(t *testing.T) {
	var e Episodes
	for _, s := range []*Snapshot{
		look(0, health.Healthy, true, 10), look(10, health.Unhealthy, true, 11), look(20, health.Unknown, true, 13), // ApplicationMasters stop some
		look(21, health.Unhealthy, false, 13), look(24, health.Healthy, true, 13), look(40, health.Healthy, true, 17), // /jmx shows the kills late
		look(50, health.Healthy, true, 25), look(60, health.Unhealthy, true, 26), look(65, health.Healthy, true, 27),
	} {
		e = e.next(s)
	}
	unnoticed, noticed := e.Recent[0], e.Recent[1]
	if e.Counts[Disks] != 2 || e.Seconds != 14+5 || e.ContainersKilled != 4 || *noticed.ContainersKilled != 4 || noticed.DurationSeconds != 14 || unnoticed.ContainersKilled != nil {
		t.Errorf("got %+v", e)
	}
}

func TestOurOwnWordsReplaceTheNodeManagersReport(t *testing.T) {
	theirs := look(0, health.Unknown, false, 0)
	theirs.NodeManager.Info.Report = "1/1 local-dirs have errors:  [ /a : Directory is not writable: /a ]"
	ours := look(2, health.Unhealthy, false, 0)
	if e := (Episodes{}).next(theirs).next(ours).Recent[0]; e.Why != noticeText(ours.Readiness.Conditions[0]) {
		t.Errorf("got %+v", e)
	}
}

func TestEpisodesAreBoundedAndMaintenanceIsNotCounted(t *testing.T) {
	var e Episodes
	for i := range int64(100) {
		s := look(10*i, health.Unhealthy, true, 0)
		if i%2 == 0 {
			s.Maintenance = s.Time.Add(-time.Hour)
		}
		e = e.next(s).next(look(10*i+5, health.Healthy, true, 0))
	}
	if len(e.Recent) != keptEpisodes || e.Counts[Disks] != 50 || e.Seconds != 50*5 {
		t.Errorf("%d are kept; counts %v; %v s", len(e.Recent), e.Counts, e.Seconds)
	}
}

func TestWhenADiskIsWalked(t *testing.T) {
	const size = 1_000_000
	for name, test := range map[string]struct {
		headroom    func(second int64) int64
		least, most int // walks in an hour
	}{
		"quiet":                 {func(int64) int64 { return size / 2 }, 0, 0},
		"a slow drip":           {func(s int64) int64 { return size/2 - s }, 0, 0},
		"nearly full and still": {func(int64) int64 { return size / 50 }, 1, 2},
		"full in ten minutes":   {func(s int64) int64 { return max(-size/20, size*9/10-s*1500) }, 5, 45},
	} {
		var h diskHistory
		walks := 0
		for second := int64(0); second < 3600; second += 2 {
			now := time.Unix(1_700_000_000+second, 0)
			if h.sample(now, size, test.headroom(second)); h.needsWalk(now) {
				walks++
				h.walked, h.walkedHeadroom, h.emptiestSince, h.usage = now, h.headroom, h.headroom, &disk.Usage{Compared: walks > 1}
			}
		}
		if walks < test.least || walks > test.most {
			t.Errorf("%s: %d walks", name, walks)
		}
	}
}
