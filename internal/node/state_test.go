package node

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/webclient"
)

type dirOutcome = probe.Outcome[disk.Observation]

func used(percent int64) dirOutcome {
	return dirOutcome{Value: &disk.Observation{Facts: health.DirFacts{Space: health.Space{Total: 100, Usable: 100 - percent}}}, Current: true}
}

// oneDir is a scrape of a node whose only directory is listed twice, fails at 90% and recovers at 80%.
func oneDir(probed dirOutcome, info *reply[api.NodeInfo]) observations {
	node := &settings.Node{
		Dirs: []settings.Dir{{Kind: health.Local, Path: "/d", Location: "/d", Copies: 2}},
		Checker: health.DiskChecker{Enabled: true, MinHealthy: 0.25, Limits: health.Limits{
			CheckUtilization: true, Fail: health.Mark{MaxUsedPercent: 90}, Recover: health.Mark{MaxUsedPercent: 80},
		}},
	}
	return observations{
		config: &activeConfig{configState: configState{inForce: reading{node: node}}}, dirs: map[string]dirOutcome{"/d": probed},
		info: info, metrics: &reply[api.NodeMetrics]{}, maintenance: &reply[time.Time]{},
	}
}

func TestADirectoryOverTime(t *testing.T) {
	says := func(report string) *reply[api.NodeInfo] {
		return &reply[api.NodeInfo]{value: &api.NodeInfo{Report: report}}
	}
	const listed = "1/1 local-dirs are bad: /d; "
	late, hung, short := used(97), used(85), used(75)
	late.Slow, hung.Slow, hung.Current, short.Value.Err = true, true, false, syscall.EMFILE
	noThread := dirOutcome{Value: &disk.Observation{Err: syscall.EAGAIN, Skipped: true}, Current: true}
	var st state
	for _, step := range []struct {
		name   string
		probed dirOutcome
		info   *reply[api.NodeInfo]
		state  health.State
		copies int
	}{
		{"hung from the start", dirOutcome{Slow: true}, nil, health.Unjudged, 2},
		{"between the watermarks", used(85), nil, health.Good, 2},
		{"a late result counts", late, nil, health.Full, 2},
		{"not yet recovered", used(85), nil, health.Full, 1},
		{"hung, so as it was", hung, nil, health.Full, 1},
		{"out of descriptors", short, nil, health.Unjudged, 1},
		{"out of threads", noThread, nil, health.Unjudged, 1},
		{"our trouble has lost no history", used(85), nil, health.Full, 1},
		{"the NodeManager never saw it fail", used(85), says(""), health.Good, 1},
		{"the NodeManager saw it fail", used(85), says(listed), health.Full, 1},
		{"recovered", used(75), says(listed), health.Good, 1},
	} {
		var s *Snapshot
		st, s = st.next(oneDir(step.probed, step.info))
		dir, ownTrouble := s.Dirs[0], step.probed.Value != nil && step.probed.Value.Err != nil
		if dir.State != step.state || dir.Copies != step.copies || s.hasUnresponsiveDir() != step.probed.Slow ||
			slices.Contains(s.Decision.Reasons, health.ReasonExporter) != ownTrouble {
			t.Errorf("%s: got %+v, %+v", step.name, dir, s.Decision)
		}
	}

	st, _ = st.next(oneDir(used(95), nil))
	restarted := oneDir(used(85), nil)
	restarted.config.starts++
	if _, s := st.next(restarted); s.Dirs[0].State != health.Good || s.Dirs[0].Copies != 2 {
		t.Errorf("after a restart of the NodeManager: got %+v", s.Dirs[0])
	}
}

func TestWhichScrapesChangeTheState(t *testing.T) {
	now := time.Unix(1000, 0)
	at := func(moment time.Time, seen observations) observations { seen.time = moment; return seen }
	cutShort := &reply[api.NodeInfo]{err: &webclient.Error{Cause: webclient.ScrapeTimeout, Err: errScrapeTimeout}}
	for name, test := range map[string]struct {
		seen     observations
		accepted bool
	}{
		"a whole one":                 {at(now, oneDir(used(1), nil)), true},
		"one that met a hung disk":    {at(now, oneDir(dirOutcome{Slow: true}, nil)), true},
		"one that has been overtaken": {at(now.Add(-time.Second), oneDir(used(1), nil)), false},
		"too short for a disk":        {at(now, oneDir(dirOutcome{}, nil)), false},
		"too short for the daemon":    {at(now, oneDir(used(1), cutShort)), false},
	} {
		st := state{time: now}
		if st.accepts(test.seen) != test.accepted {
			t.Errorf("%s: accepted is not %t", name, test.accepted)
		}
		if _, s := st.next(test.seen); s.NodeManager.Up != health.Unknown || !test.accepted && s.hasUnresponsiveDir() {
			t.Errorf("%s: a short deadline became an answer: %+v", name, s)
		}
	}
}
