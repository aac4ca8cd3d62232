package fleet

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/testenv"
)

func clientOf(t *testing.T, server *httptest.Server, configFile string) *Client {
	t.Helper()
	client, err := NewClient(configFile, "", uint16(server.Listener.Addr().(*net.TCPAddr).Port))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func askOne(t *testing.T, server *httptest.Server, configFile string, node roster.Node) []Worker {
	t.Helper()
	return clientOf(t, server, configFile).Run(t.Context(), Round{Nodes: []roster.Node{node}}).Workers
}

func running() roster.Node { return roster.Node{Host: "127.0.0.1", State: roster.Running} }

func serving(t *testing.T, body string) *httptest.Server {
	mux := http.NewServeMux()
	if body != "" {
		mux.HandleFunc(digest.Path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func TestWhatAWorkerSays(t *testing.T) {
	const down = `"healthy":true,"ready":false,"headline":"not ready","conditions":[{"name":"nodemanager_down","blocks":true,"summary":"it is down"}]`
	const otherVersion = "unknown: its exporter is of another version, so it is not compared; upgrade"
	absurd := "unknown: its exporter gives no answer: " + errStranger.Error()
	withDetails := func(details string) string {
		return `{"healthy":true,"ready":true,"headline":"healthy","details":` + details + `}`
	}
	withBatches := func(batches string) string { return withDetails(`{"batches":[` + batches + `]}`) }
	for body, want := range map[string]string{
		withBatches(`{"app":"a","starts":1,"good":1}`):                                            "healthy: ",
		withBatches(strings.Repeat(`{"app":"a","starts":1,"good":1},`, digest.MaxBatches) + `{}`): absurd + ": a list is too long",
		withBatches(`{"app":"a"}`):                                                                absurd + ": its figures on containers make no sense",
		withBatches(`{"app":"a","starts":1,"good":1,"seconds":1e30}`):                             absurd + ": its figures on containers make no sense",
		withBatches(`{"app":"a","starts":1,"good":1,"end_age":-5}`):                               absurd + ": its figures on containers make no sense",
		withBatches(`{"app":"a","starts":1,"good":2000000000,"failed":2000000000}`):               absurd + ": its figures on containers make no sense",
		withBatches(`{"app":"` + strings.Repeat("a", 201) + `","starts":1,"good":1}`):             absurd + ": a name is too long",
		withDetails(`{"shuffle_ports":[1,2,3,4,5,6,7,8,9]}`):                                      absurd + ": a list is too long",
		withDetails(`{"port":"elsewhere:80"}`):                                                    absurd,
		`{"healthy":true,"problems":[],"resourcemanagers":[]}`:                                    absurd,
		`<html>`: absurd,
		strings.Repeat(" ", digest.MaxBytes) + "{}": "unknown: its exporter gives no answer: its reply is over 262144 bytes",

		`{` + down + `}`: "not ready: it is down",
		`{` + down + `,"maintenance_since":"2026-03-01T03:00:00Z"}`:                  "maintenance: in maintenance; it is down",
		`{"healthy":true,"ready":null,"headline":"unknown","headline_reason":"401"}`: "unknown: 401",

		"": otherVersion,
		`{"version":"9.9.9","headline":"healthy","details":{"batches":"of another type"}}`: otherVersion,
	} {
		worker := askOne(t, serving(t, body), "", running())[0]
		if got := worker.Status + ": " + worker.Why; got != want && (want != otherVersion || !strings.HasPrefix(got, want)) {
			t.Errorf("%.100s: got %s", body, got)
		}
	}
}

// The third worker fails every container of three applications, which work on the others.
func TestABlockingFindingMakesAWorkerNotReady(t *testing.T) {
	for name, test := range map[string]struct {
		headline string
		own      condition.List
		want     string
	}{
		"it sees nothing itself":       {"healthy", nil, "not ready false containers_fail_here"},
		"a script that YARN ignores":   {"unhealthy", condition.List{{Name: "unhealthy", Summary: "a script fails"}}, "unhealthy false containers_fail_here"},
		"YARN sends it no work anyway": {"unhealthy", condition.List{{Name: "unhealthy", Blocks: true, Summary: "a disk is full"}}, "unhealthy false "},
	} {
		now := time.Now()
		workers, seen := make([]Worker, 3), make([]compare.Worker, 3)
		for i := range workers {
			reply := &digest.Digest{Headline: "healthy", Ready: new(true)}
			batch := digest.Batch{User: "ann", Starts: 1, StartAge: 10, EndAge: 10, Good: 4}
			if i == 2 {
				reply.Headline, reply.Conditions, reply.Ready = test.headline, digest.Conditions(test.own, ""), new(!test.own.Block())
				batch.Good, batch.Failed = 0, 4
			}
			for _, batch.Application = range []string{"a", "b", "c"} {
				reply.Details.Batches = append(reply.Details.Batches, batch)
			}
			seen[i].Answered = now
			workers[i].addOwnAnswers(reply, &seen[i])
		}
		worst := newView(now, workers, compare.Fleet(seen, now)).Workers[0]
		finding := ""
		if worst.Findings.Named(worst.Lead.Name) != nil {
			finding = string(worst.Lead.Name)
		}
		if got := fmt.Sprint(worst.Status, " ", *worst.Ready, " ", finding); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestBlackHolesWithoutAQuoteShareALineOnlyForFailuresAlike(t *testing.T) {
	now, kinds := time.Now(), []uint32{7, 7, 8}
	workers, seen := make([]Worker, 12), make([]compare.Worker, 12)
	for i := range workers {
		reply := &digest.Digest{Headline: "healthy", Ready: new(true)}
		batch := digest.Batch{User: "ann", Starts: 1, StartAge: 10, EndAge: 10, Good: 8}
		if i < len(kinds) {
			batch.Good, batch.Failed, batch.Kind = 0, 8, kinds[i]
		}
		for _, batch.Application = range strings.Fields("a b c d e f") {
			reply.Details.Batches = append(reply.Details.Batches, batch)
		}
		seen[i].Answered = now
		workers[i].addOwnAnswers(reply, &seen[i])
	}
	var sizes []int
	for _, line := range Lines(newView(now, workers, compare.Fleet(seen, now)).Workers) {
		sizes = append(sizes, len(line.Members))
	}
	if !slices.Equal(sizes, []int{2, 1, 9}) {
		t.Errorf("the lines have %v workers", sizes)
	}
}

func TestOnlyListedHostsAreAsked(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went elsewhere") }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer redirecting.Close()
	follow := testenv.WriteFile(t, filepath.Join(t.TempDir(), "http.yml"), "follow_redirects: true\n", 0o644)
	for server, nodes := range map[*httptest.Server][]roster.Node{
		redirecting: {running()},
		elsewhere: {
			{Host: "a@127.0.0.1", State: roster.Running}, {Host: "127.0.0.1", State: roster.Decommissioned},
			{Host: "127.0.0.1", State: roster.Missing, NeverListed: true},
		},
	} {
		for _, node := range nodes {
			if workers := askOne(t, server, follow, node); len(workers) > 0 && workers[0].Status != "unknown" {
				t.Errorf("%+v gives %+v", node, workers)
			}
		}
	}
}

func TestTLSAndAPassword(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+":"+password != "oncall:secret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"healthy":true,"ready":true,"headline":"healthy","details":{}}`)
	}))
	defer server.Close()
	dir := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), 0o644)
	const trust = "tls_config: {ca_file: ca.pem}\n"
	for config, want := range map[string]string{trust + "basic_auth: {username: oncall, password: secret}": "healthy", trust: "unknown", "": "unknown"} {
		worker := askOne(t, server, testenv.WriteFile(t, filepath.Join(dir, "http.yml"), config, 0o644), running())[0]
		if worker.Status != want || want == "unknown" && !strings.Contains(worker.Why, "--workers.http-config") {
			t.Errorf("%q: got %+v", config, worker)
		}
	}
}

func TestTheSameCauseSharesALine(t *testing.T) {
	var workers []Worker
	for i, why := range []string{
		"w0: application_1_0007 holds 1.5 GiB", "w1: application_1_0007 holds 20 GiB", "w2: application_1_0008 holds 20 GiB", "/data1 is full", "/data2 is full",
	} {
		cause := []string{"a", "a", "b", "c", "d"}[i]
		workers = append(workers, Worker{Host: fmt.Sprint("w", i), Status: "unhealthy", Why: why, Lead: &digest.Condition{Group: cause}, Since: time.Unix(int64(100-i), 0)})
	}
	lines := Lines(workers)
	if first := lines[0]; len(lines) != 4 || len(first.Members) != 2 || !first.Varies || first.Since.Unix() != 99 {
		t.Errorf("got %+v", lines)
	}
}

func TestSilentWorkersShareALine(t *testing.T) {
	closed := serving(t, "")
	closed.Close()
	workers := slices.Concat(askOne(t, closed, "", running()), askOne(t, closed, "", roster.Node{Host: "127.0.0.2", State: roster.Running}))
	if lines := Lines(workers); len(lines) != 1 || !lines[0].Varies {
		t.Errorf("got %+v", lines)
	}
}

func TestAWorkersEpisodesOutlastARound(t *testing.T) {
	blocks := func(int) condition.Answer { return condition.Holds(condition.Condition{Blocks: true}) }
	tracker, _ := condition.Table[int]{{Name: compare.FailHere, Episode: "containers", Check: blocks}}.Track(condition.Tracker{}, 0, condition.Observation{Time: time.Now()})
	before := &View{Workers: []Worker{{Host: running().Host, Tracker: tracker}}}
	view := clientOf(t, serving(t, ""), "").Run(t.Context(), Round{Nodes: []roster.Node{running()}, Before: before})
	if worker := view.Workers[0]; len(worker.Episodes) != 1 || worker.Findings[0].IsSeen() {
		t.Errorf("got %+v", worker)
	}
}

func TestADecommissionedBlackHoleIsKeptForReportsUntilItIsBack(t *testing.T) {
	blocks := func(int) condition.Answer { return condition.Holds(condition.Condition{Blocks: true}) }
	tracker, result := condition.Table[int]{{Name: compare.FailHere, Check: blocks}}.Track(condition.Tracker{}, 0, condition.Observation{Time: time.Now()})
	before := &View{Workers: []Worker{{Host: running().Host, Tracker: tracker, Findings: result.Conditions}}}
	client, gone := clientOf(t, serving(t, `{"headline":"healthy"}`), ""), roster.Node{Host: running().Host, State: roster.Decommissioned}
	before = client.Run(t.Context(), Round{Nodes: []roster.Node{gone, gone}, Before: before})
	if len(before.Workers) != 0 || len(before.Decommissioned) != 1 {
		t.Fatalf("got %+v", before)
	}
	for name, nodes := range map[string][]roster.Node{"back in service": {running()}, "forgotten": nil} {
		if view := client.Run(t.Context(), Round{Nodes: nodes, Before: before}); len(view.Decommissioned) != 0 {
			t.Errorf("%s: got %+v", name, view)
		}
	}
}

func TestANodeManagerThatIsKnownToBeDownIsNotDialled(t *testing.T) {
	for conditions, want := range map[string]int{`[]`: 1, `[{"name":"nodemanager_down","blocks":true}]`: 0} {
		server, node := serving(t, `{"headline":"not ready","conditions":`+conditions+`}`), running()
		node.ID = server.Listener.Addr().String()
		if _, seen := clientOf(t, server, "").visit(t.Context(), node, Round{}); len(seen.Dials) != want {
			t.Errorf("with %s: got %+v", conditions, seen.Dials)
		}
	}
}
