package report

import (
	"errors"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

// worker is a sound node at noon, whose observations a test changes between observations.
// Its NodeManager checks the one disk every 2 minutes, and runs the script every 10.
type worker struct {
	judge.Observed
	state judge.State
}

func newWorker(t *testing.T, properties ...string) *worker {
	t.Helper()
	const nm = "yarn.nodemanager."
	dir := t.TempDir()
	usual := []string{nm + "local-dirs=/d/local", nm + "log-dirs=/d/logs", nm + "aux-services=mapreduce_shuffle", nm + "health-checker.script.path=/health.sh"}
	testenv.WriteSite(t, filepath.Join(dir, "yarn-site.xml"), append(usual, properties...)...)
	node, status := settings.LoadNode(settings.NodeSource{Source: settings.Source{Dir: dir}, Usable: func(string) bool { return true }})
	if status.Err != nil {
		t.Fatal(status.Err)
	}
	node.Tez.Configured = false // whatever this machine has in /etc/tez
	w := &worker{state: judge.New(judge.Documented, judge.Enabled{Dirs: true, Scripts: true, NodeManager: true, Shuffle: true, Log: true})}
	w.Time = yarnlogtest.Noon()
	w.Config = follow.Config{Settings: node, Status: status, Valid: true, Release: release.Newest(), Shuffle: []follow.ShuffleTarget{{AuxService: node.Shuffle[0]}}}
	w.Shuffle = []judge.Reply[struct{}]{{}}
	return w.fill(50).runScript(script.OK).reports("")
}

func (w *worker) fill(percent int64) *worker {
	probed := probe.Outcome[disk.Observation]{Current: true, Value: &disk.Observation{
		MountPoint: "/d", Facts: verdict.DirFacts{Space: verdict.Space{Total: 100 << 30, Usable: (100 - percent) << 30}},
	}}
	w.Dirs = map[string]probe.Outcome[disk.Observation]{"/d/local": probed, "/d/logs": probed}
	return w
}

func (w *worker) runScript(outcome script.Outcome) *worker {
	w.Scripts = map[string]script.History{"script": {Last: script.Result{Outcome: outcome, Ended: w.Time, Summary: "ERROR no link", Report: "ERROR no link"}}}
	return w
}

// reports is a check by the NodeManager, which finds the node healthy if the report is empty.
func (w *worker) reports(report string) *worker {
	w.Info = &judge.Reply[api.NodeInfo]{Value: &api.NodeInfo{Healthy: report == "", Report: report, HostName: "w1", Version: "3.5.0", LastCheck: w.Time}}
	return w
}

func (w *worker) breakShuffle() *worker {
	w.Shuffle[0].Err = &webclient.Error{Cause: webclient.Refused, Err: errors.New("connection refused")}
	return w
}

func (w *worker) failContainers() *worker {
	log := new(yarnlogtest.Log).At(w.Time)
	for application := range 12 {
		log.Accept([]string{"ann", "bob", "cy"}[application%3], application).Run().Exit(1, "").Fail()
	}
	parsed, ended := log.Parsed()
	w.Log = &judge.Reply[judge.LogReading]{Value: &judge.LogReading{Path: "/nm.log", Log: parsed, Ledger: ledger.Ledger{}.Add(ended, w.Time)}}
	return w
}

// wait observes first.
func (w *worker) wait(pause time.Duration) *worker {
	w.observe()
	w.Time = w.Time.Add(pause)
	return w
}

func (w *worker) observe() (s *judge.Snapshot) {
	w.Info.Ended = w.Time
	w.state, s = w.state.Next(w.Observed)
	return s
}

// expectShown wants the phrases in that order in the text and on the page. A phrase that begins with ! must be in neither.
func expectShown(t *testing.T, text, page string, phrases ...string) {
	t.Helper()
	expectInOrder(t, text, phrases...)
	expectInOrder(t, pageText(page), phrases...)
}

func pageText(page string) string {
	_, body, _ := strings.Cut(page, "<body>")
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, ""))
}

func expectInOrder(t *testing.T, whole string, phrases ...string) {
	t.Helper()
	rest := strings.ToLower(whole)
	for _, phrase := range phrases {
		var found bool
		if unwanted, is := strings.CutPrefix(strings.ToLower(phrase), "!"); is {
			if strings.Contains(strings.ToLower(whole), unwanted) {
				t.Errorf("%q does not apply, but is in:\n%s", unwanted, whole)
			}
		} else if _, rest, found = strings.Cut(rest, strings.ToLower(phrase)); !found {
			t.Fatalf("%q is missing, or too early, in:\n%s", phrase, whole)
		}
	}
}
