package report

import (
	"encoding/json"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
)

const (
	startIt  = "start it again, unless somebody has stopped it on purpose"
	fixIt    = "fix what has ended it, then start it again"
	portUsed = "java.net.BindException: Address already in use"
)

func loopback(i int) string { return fmt.Sprint("127.0.0.", i+1) }

// stagedWorker is how the ResourceManager lists a worker, and what its exporter answers.
type stagedWorker struct {
	state                     roster.State
	own                       condition.List
	isSilent, isInMaintenance bool
}

func (w stagedWorker) digest(host string) digest.Digest {
	reply := digest.Digest{Headline: "healthy", Healthy: new(true), Ready: new(!w.own.Block()), Conditions: digest.Conditions(w.own, host)}
	if w.own.Block() {
		reply.Headline = "not ready"
	}
	if w.isInMaintenance {
		reply.Maintenance = time.Now()
	}
	return reply
}

// afterRound serves each worker's digest on a loopback address of its own, and has the real client ask them.
func afterRound(t *testing.T, before *fleet.View, workers ...stagedWorker) cluster.Snapshot {
	t.Helper()
	s, port := soundCluster(), 0
	s.Nodes, s.AsksWorkers = nil, true
	for i, w := range workers {
		host := loopback(i)
		listener, err := net.Listen("tcp", fmt.Sprint(host, ":", port))
		if err != nil {
			t.Fatal(err)
		}
		port = listener.Addr().(*net.TCPAddr).Port
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			if w.isSilent {
				panic(http.ErrAbortHandler)
			}
			_ = json.NewEncoder(out).Encode(w.digest(host))
		})}}
		server.Start()
		t.Cleanup(server.Close)
		s.Nodes = append(s.Nodes, roster.Node{Host: host, ID: host, State: w.state})
	}
	client, err := fleet.NewClient("", "", uint16(port))
	if err != nil {
		t.Fatal(err)
	}
	s.Fleet = client.Run(t.Context(), fleet.Round{Nodes: s.Nodes, Listed: time.Now(), Before: before})
	s.Time = time.Now()
	s.Judge(s.Time)
	return s
}

func down(cure string, lines ...string) condition.List {
	c := condition.Condition{Name: "nodemanager_down", Blocks: true, Summary: "the NodeManager is down", Cure: cure + "; the log is /var/log/nm.log"}
	for _, line := range lines {
		c.Quotes = append(c.Quotes, condition.Quote{Text: line})
	}
	return condition.List{c}
}

func expectOnBoth(t *testing.T, view Cluster, phrases ...string) {
	t.Helper()
	expectShown(t, written(t, view.WriteText), written(t, view.WritePage), phrases...)
}

var (
	hostList = regexp.MustCompile(`(?s)<pre class="hosts">(.*?)</pre>`)
	tags     = regexp.MustCompile(`<[^>]*>`)
)

// hostLists is what a reader gets by copying each list of the page.
func hostLists(t *testing.T, view Cluster) (lists []string) {
	for _, match := range hostList.FindAllStringSubmatch(written(t, view.WritePage), -1) {
		lists = append(lists, html.UnescapeString(tags.ReplaceAllString(match[1], "")))
	}
	return lists
}

func linesOf(name func(int) string, from, to int) (text string) {
	for i := from; i < to; i++ {
		text += name(i) + "\n"
	}
	return text
}

func TestEachCauseHasACardWithItsQuoteAndCure(t *testing.T) {
	var workers []stagedWorker
	for i := range 6 {
		binding := fmt.Sprintf("Problem binding to [%s:%d] %s", loopback(i), 8040+i, portUsed)
		workers = append(workers, stagedWorker{state: []roster.State{roster.Lost, roster.Running}[i/4], own: down(fixIt, portUsed, binding)})
	}
	for range 6 {
		workers = append(workers, stagedWorker{state: roster.Shutdown, own: down(startIt, "RECEIVED SIGNAL 15: SIGTERM")})
	}
	workers = append(workers, stagedWorker{state: roster.Shutdown, own: down(fixIt, "java.lang.OutOfMemoryError: Java heap space")})
	workers[1].own = append(workers[1].own, condition.Condition{Name: "noexec", Summary: "/d is noexec", Quotes: []condition.Quote{{Text: "error=13"}}, Cure: "remount it"})

	view := OfCluster(afterRound(t, nil, workers...))
	expectOnBoth(t, view, "Problem binding to [127.0.0.1:8040] "+portUsed, fixIt, "noexec", "error=13", "remount it", "SIGTERM", startIt, "OutOfMemoryError", fixIt, "!/var/log")
	want := []string{linesOf(loopback, 0, 6), linesOf(loopback, 1, 2), linesOf(loopback, 6, 12)}
	if got := hostLists(t, view); !slices.Equal(got, want) {
		t.Errorf("the lists are %q, want %q", got, want)
	}
	if page := written(t, view.WritePage); !strings.Contains(page, "4 LOST, 2 RUNNING in") || strings.Count(page, `href="runbooks#nodemanager_down"`) != 3 {
		t.Errorf("got:\n%s", page)
	}
	if text := strings.ReplaceAll(written(t, view.WriteText), "    ", ""); !strings.Contains(text, want[0]) || !strings.Contains(text, want[2]) {
		t.Errorf("the text lacks a list:\n%s", text)
	}
}

func TestABlackHoleThatIsTakenOutLeadsWithItsFinding(t *testing.T) {
	const quote, cure = "libgomp.so.1: cannot open shared object file", "do not start it unrepaired"
	accuses := func(int) condition.Answer {
		return condition.Holds(condition.Condition{Blocks: true, Summary: "24 of 24 tasks failed here", Quotes: []condition.Quote{{Text: quote}}, Cure: "stop its NodeManager"})
	}
	tracker, result := condition.Table[int]{{Name: compare.FailHere, Check: accuses}}.Track(condition.Tracker{}, 0, condition.Observation{Time: time.Now()})
	before := &fleet.View{Workers: []fleet.Worker{{Host: loopback(0), Tracker: tracker, Findings: result.Conditions}}}
	stopped := down(startIt, "RECEIVED SIGNAL 15: SIGTERM")
	for name, worker := range map[string]stagedWorker{
		"stopped":              {state: roster.Shutdown, own: stopped},
		"still listed":         {state: roster.Running, own: stopped},
		"in maintenance":       {state: roster.Shutdown, own: stopped, isInMaintenance: true},
		"its exporter is gone": {state: roster.Shutdown, isSilent: true},
		"decommissioned":       {state: roster.Decommissioned, own: stopped},
	} {
		t.Run(name, func(t *testing.T) {
			first := afterRound(t, before, worker, worker, worker)
			view := OfCluster(afterRound(t, first.Fleet, worker, worker, worker))
			cards := slices.Concat(view.WorkerCards().Shown, view.NodeCards().Removed.Shown)
			i := slices.IndexFunc(cards, func(card Card) bool { return card.Title == loopback(0) })
			if len(cards) != 2 || i < 0 || cards[i].Runbook != string(compare.FailHere) || cards[i].Class != "warning" {
				t.Fatalf("the cards are %+v", cards)
			}
			alone := view.WithSearch(loopback(0))
			expectOnBoth(t, alone, "24 of 24 tasks failed here", quote, cure, "!"+startIt)
			if sent := written(t, alone.WriteJSON); strings.Contains(sent, startIt) {
				t.Errorf("the JSON advises to start it: %s", sent)
			}
		})
	}
}

// letters tells i apart without a figure.
func letters(i int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(i))
}

func TestNoHostVanishesPastTheLastCard(t *testing.T) {
	const hosts = maxCards + 50
	name := func(i int) string { return fmt.Sprint("w", i) }
	for _, asksWorkers := range []bool{false, true} {
		s := soundCluster()
		s.Nodes, s.AsksWorkers = nil, asksWorkers
		workers := &fleet.View{}
		for i := range hosts {
			cause := "ERROR " + letters(i)
			s.Nodes = append(s.Nodes, roster.Node{Host: name(i), ID: name(i) + ":8041", State: roster.Unhealthy, Report: cause})
			w := fleet.Worker{Host: name(i), State: roster.Unhealthy, Status: "unhealthy", Healthy: new(false)}
			w.Explain(cause)
			workers.Workers = append(workers.Workers, w)
		}
		if asksWorkers {
			s.Fleet = workers
		}
		view := OfCluster(s)
		if got := hostLists(t, view); len(got) != 1 || got[0] != linesOf(name, maxCards, hosts) {
			t.Errorf("with workers %v, the lists are %q", asksWorkers, got)
		}
		last := "ERROR " + letters(hosts-1)
		if !strings.Contains(written(t, view.WritePage), "50 more, with 50 other causes") || !strings.Contains(written(t, view.WriteText), last) {
			t.Errorf("with workers %v, the page or the text is silent on the rest", asksWorkers)
		}
		expectOnBoth(t, view.WithSearch(name(hosts-1)), last)
	}
}

func TestTheResourceManagersNodesAreListedByCause(t *testing.T) {
	name := func(i int) string { return "w-" + letters(i) + ".example.com" }
	s := soundCluster()
	for i := range 1000 {
		node := roster.Node{Host: name(i), ID: name(i) + ":8041", State: roster.Lost}
		switch {
		case i < 16:
			node.State, node.Report = roster.Unhealthy, fmt.Sprintf("ERROR %s has lost %d packets", name(i), i)
		case i < 18:
			node.State, node.Report = roster.Unhealthy, fullReport
		}
		s.Nodes = append(s.Nodes, node)
	}
	want := []string{linesOf(name, 0, 16), linesOf(name, 16, 18), linesOf(name, 18, 1000)}
	if got := hostLists(t, OfCluster(s)); !slices.Equal(got, want) {
		t.Errorf("the lists are %q", got)
	}
	if text := strings.ReplaceAll(written(t, OfCluster(s).WriteText), "    ", ""); !strings.Contains(text, want[0]) || !strings.Contains(text, want[2]) {
		t.Errorf("the text lacks a list:\n%s", text)
	}
}

func TestAnyHostCanBeLookedUp(t *testing.T) {
	s := soundCluster()
	s.Nodes = []roster.Node{
		{Host: "w1.example.com", State: roster.Running}, {Host: "w10.example.com", State: roster.Lost},
		{Host: "w11.example.com", State: roster.Decommissioned}, {Host: "x", State: roster.Running},
	}
	for typed, want := range map[string]string{
		"w1": "w1.example.com", "W1.Example.com": "w1.example.com", "w1.example.com:8041": "w1.example.com", "x.example.com": "x",
		"w11": "w11.example.com", "example": "w1.example.com w10.example.com w11.example.com", "w2": "", "http://elsewhere/": "",
	} {
		var got []string
		cards := OfCluster(s).WithSearch(" " + typed + "\n").NodeCards()
		for _, card := range slices.Concat(cards.Present.Shown, cards.Removed.Shown) {
			for _, host := range card.Hosts {
				got = append(got, host.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q finds %q, want %q", typed, got, want)
		}
	}
	page := written(t, OfCluster(s).WithSearch(`"><b>`+strings.Repeat("x", 5000)).WritePage)
	if strings.Contains(page, `"><b>x`) || strings.Contains(page, strings.Repeat("x", 300)) || !strings.Contains(page, "No host that") {
		t.Errorf("got:\n%s", page)
	}
}

func TestAWorkersTimeIsShownInThePagesZone(t *testing.T) {
	own := down(startIt)
	own[0].Since, own[0].SinceAtLeast = time.Date(2026, 3, 1, 21, 0, 0, 0, time.FixedZone("JST", 9*3600)), true
	s := afterRound(t, nil, stagedWorker{state: roster.Shutdown, own: own})
	expectOnBoth(t, OfCluster(s), "at least", "12:00:00", "!21:00:00 ")
	if page := written(t, OfCluster(s).WritePage); !strings.Contains(page, "at least since 2026-03-01 12:00:00 UTC") {
		t.Errorf("got:\n%s", page)
	}
}
