package report

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/docs"
	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/node/nodetest"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

// twoDisks has a local directory on /e too.
func twoDisks(t *testing.T) *worker {
	t.Helper()
	return newWorker(t, "yarn.nodemanager.local-dirs=/d/local,/e/local").fillSecond(50)
}

func (w *worker) fillSecond(percent int64) *worker {
	w.Dirs["/e/local"] = probe.Outcome[disk.Observation]{Current: true, Value: &disk.Observation{
		MountPoint: "/e", Facts: verdict.DirFacts{Space: verdict.Space{Total: 100 << 30, Usable: (100 - percent) << 30}},
	}}
	return w
}

func (w *worker) blame(mountPoints ...string) *worker {
	for _, mountPoint := range mountPoints {
		filler := &diskuse.Share{Name: "application_1_7", User: "bob", Bytes: 60 << 30}
		w.Disks.Usage = append(w.Disks.Usage, diskuse.Usage{MountPoint: mountPoint, Time: w.Time, Judged: true, Filler: filler})
	}
	return w
}

func (w *worker) breakDirs(paths ...string) *worker {
	for _, path := range paths {
		seen := *w.Dirs[path].Value
		seen.Facts.Access = verdict.NotDirectory
		w.Dirs[path] = probe.Outcome[disk.Observation]{Current: true, Value: &seen}
	}
	return w
}

func TestEachFaultHasOneCard(t *testing.T) {
	const kill = "yarn application -kill application_1_7"
	heading := func(w *worker) *worker {
		w.Disks.TimeToLimit = map[string]time.Duration{"/e/local": time.Minute}
		return w
	}
	for name, test := range map[string]struct {
		w     *worker
		cards int
		shown []string
	}{
		"a full disk with both kinds of directory": {
			newWorker(t).fill(95).blame("/d"), 1,
			[]string{"the disk /d is full (blocks work)", "application_1_7 of user bob holds 60 GiB", "above threshold", kill, "free 5.00 GiB on /d;", "max-disk-utilization"},
		},
		"before it is measured": {newWorker(t).fill(95), 1, []string{"the disk /d is full", "free 5.00 GiB on /d; check --usage"}},
		"one job fills two disks": {
			twoDisks(t).fill(95).fillSecond(97).blame("/d", "/e"), 1,
			[]string{"2 disks are full: /d, /e", "/d: application_1_7", "/e: application_1_7", kill + "; free 5.00 GiB on /d, 7.00 GiB on /e"},
		},
		"one full disk of two": {twoDisks(t).fillSecond(95).blame("/e"), 1, []string{"the disk /e is full (warning)", kill, judge.OrElseKills}},
		"a failing script":     {newWorker(t).runScript(script.ErrorLine), 1, []string{"script script (blocks work)", scriptReport}},
		"broken directories": {
			twoDisks(t).breakDirs("/d/local", "/e/local", "/d/logs"), 1,
			[]string{"(blocks work)", "Not a directory: /d/local", "Not a directory: /e/local", "Not a directory: /d/logs", "move the file away"},
		},
		"a full disk and a script": {newWorker(t).fill(95).runScript(script.ErrorLine), 2, []string{"/d is full", scriptReport}},
		"one disk is full, and another fills": {
			heading(twoDisks(t).fill(95).fillSecond(80).blame("/e")), 2, []string{"the disk /d is full", "disk_filling", "/e will soon reach", kill},
		},
		"only the NodeManager sees a fault": {newWorker(t).reports(scriptReport), 1, []string{"unhealthy (blocks work", scriptReport}},
		"no number of disks will do":        {newWorker(t, "yarn.nodemanager.disk-health-checker.min-healthy-disks=2"), 1, []string{"set a fraction"}},
	} {
		t.Run(name, func(t *testing.T) {
			view := OfNode(test.w.observe())
			text, page := written(t, view.WriteText), written(t, view.WritePage)
			expectShown(t, text, page, test.shown...)
			if strings.Count(text, "cure:") != test.cards || strings.Count(page, "Cure:") != test.cards || strings.Count(page, `href="runbooks#`) != test.cards {
				t.Errorf("want %d cards, each with a link:\n%s", test.cards, text)
			}
		})
	}
}

func TestAWorkerWithAWarningIsNotGreen(t *testing.T) {
	const green, onlyTheCluster = `is <span class="healthy">`, "Only the cluster's page can tell"
	unreadMarker := newWorker(t).failContainers()
	unreadMarker.Maintenance.Err = errors.New("permission denied")
	for _, test := range []struct {
		w         *worker
		title     string
		workFails bool
	}{
		{newWorker(t), "healthy", false},
		{newWorker(t).failContainers(), "1 warning", true},
		{twoDisks(t).fillSecond(95).blame("/e"), "1 warning", false},
		{unreadMarker, "2 warnings", true},
	} {
		view := OfNode(test.w.observe())
		page := written(t, view.WritePage)
		hasHeadline := strings.Contains(page, "<title>w1: "+test.title+"<") && strings.Contains(page, green) == (test.title == "healthy")
		if !hasHeadline || strings.Contains(page, onlyTheCluster) != test.workFails || view.Headline != "healthy" {
			t.Errorf("want %q, and healthy in the JSON, which has %q:\n%s", test.title, view.Headline, page)
		}
	}
}

func TestAnEpisodeThatIsOverIsUnderTheHeadline(t *testing.T) {
	w := newWorker(t).fill(95).blame("/d").reports(fullReport).wait(time.Minute)
	log := new(yarnlogtest.Log).At(w.Time)
	killed, released := log.Accept("bob", 7).Run(), log.Accept("ann", 8).Run()
	released.Kill().FailDisks()
	parsed, ended := killed.Kill().Parsed()
	w.Log = &judge.Reply[judge.LogReading]{Value: &judge.LogReading{Log: parsed, Ledger: ledger.Ledger{}.Add(ended, w.Time)}}
	expect := func(phrases ...string) {
		t.Helper()
		expectInOrder(t, pageText(written(t, OfNode(w.observe()).WritePage)), phrases...)
	}
	expect("unhealthy", "for 1m0s or more, at least since 2026-01-02 12:00:00 UTC", "Episodes", "at least since", "!What had happened")
	w.fill(50)
	expect(judge.MendedText, "What had happened", "From 12:00 UTC or earlier until now", "application_1_7 of user bob", "rules of Hadoop")
	w.reports("").wait(3 * time.Minute).reports("")
	expect("is healthy", "It was unhealthy until 3m0s ago", "From 12:00 or earlier to 12:01 UTC", "application_1_7 of user bob", "rules of Hadoop",
		"1 killed by YARN when the node became unhealthy and 1 stopped.", "!ApplicationMaster")
	w.wait(time.Hour).reports("")
	expect("Episodes", "!It was unhealthy")
}

func TestAPageHasOneTimeZone(t *testing.T) {
	w := newWorker(t)
	w.Time = w.Time.In(time.FixedZone("NST", -7*1800))
	view := OfNode(w.failContainers().fill(95).wait(time.Minute).observe())
	quote := &view.Conditions[1].Quotes[0]
	quote.Time = quote.Time.In(time.FixedZone("JST", 9*3600))
	for _, shown := range []string{written(t, view.WriteText), pageText(written(t, view.WritePage))} {
		times := regexp.MustCompile(`\d\d:\d\d:\d\d ?\w*`).FindAllString(shown, -1)
		for _, moment := range times {
			if !strings.HasPrefix(moment, "12:0") || !strings.HasSuffix(moment, " UTC") {
				t.Errorf("%s is not in UTC:\n%s", moment, shown)
			}
		}
		if len(times) < 5 {
			t.Errorf("only %q in:\n%s", times, shown)
		}
	}
}

func TestEveryLinkToARunbookHasAnAnchor(t *testing.T) {
	anchors := []string{
		runbookConfig, runbookMaintenance, runbookRecovery, runbookUnhealthy, runbookUnknown, runbookDir, runbookHazard, runbookScript, runbookNotEnforced,
	}
	for _, row := range judge.Conditions() {
		anchors = append(anchors, string(row.Name))
	}
	recovered := newWorker(t).wait(time.Minute).breakShuffle().wait(time.Minute)
	recovered.Shuffle[0].Err = nil
	for _, s := range []*judge.Snapshot{nodetest.Troubled(t, "../../fixtures/troubled"), recovered.observe()} {
		links := regexp.MustCompile(`href="runbooks#([^"]*)"`).FindAllStringSubmatch(written(t, OfNode(s).WritePage), -1)
		if len(links) == 0 {
			t.Errorf("the page of a node that is %s has no link", s.Status)
		}
		for _, link := range links {
			anchors = append(anchors, link[1])
		}
	}
	for _, anchor := range anchors {
		if !strings.Contains(docs.RunbooksPage, ` id="`+anchor+`"`) {
			t.Errorf("the runbooks have no #%s", anchor)
		}
	}
}
