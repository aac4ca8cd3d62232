package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/internal/webclient"
)

// server answers as an idle active ResourceManager, apart from the paths that a test replaces.
type server struct {
	*httptest.Server
	requests atomic.Int64
}

func serve(t *testing.T, replaced map[string]http.HandlerFunc) *server {
	replies := map[string]string{
		"info":          `{"clusterInfo":{"haState":"ACTIVE","startedOn":1}}`,
		"jmx":           `{"beans":[]}`,
		"metrics":       `{"clusterMetrics":{"appsSubmitted":1}}`,
		"nodes":         `{"nodes":{"node":[{"id":"a:1","nodeHostName":"a","state":"RUNNING","nodeHTTPAddress":"a:8042"}]}}`,
		"appstatistics": `{"appStatInfo":{"statItem":[{"state":"RUNNING","count":1}]}}`,
		"apps":          `{"apps":{"app":[{"id":"application_1_0001","state":"RUNNING","startedTime":1,"elapsedTime":-1}]}}`,
		"appattempts":   `{"appAttempts":{"appAttempt":[{"id":1,"finishedTime":0}]}}`,
	}
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if handler := replaced[path.Base(r.URL.Path)]; handler != nil {
			handler(w, r)
		} else {
			_, _ = io.WriteString(w, replies[path.Base(r.URL.Path)])
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func optionsFor(t *testing.T, servers ...*server) Options {
	client, err := webclient.New(webclient.Options{})
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Client: client, Logger: slog.New(slog.DiscardHandler), Interval: 100 * time.Millisecond, RequestsPerSecond: 100}
	for i, s := range servers {
		options.Source.ResourceManagers = append(options.Source.ResourceManagers, settings.ResourceManager{ID: string(rune('a' + i)), URL: s.URL})
	}
	return options
}

// start runs a monitor until the test ends or stop is called.
func start(t *testing.T, options Options) (_ *Monitor, stop func()) {
	m := New(options)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { m.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return m, stop
}

func TestABadReplyCostsOnlyItsPart(t *testing.T) {
	t.Parallel()
	for api, part := range map[string]string{"nodes": collectorNodes, "jmx": collectorJVM, "appstatistics": collectorStateStore, "apps": collectorStateStore} {
		for _, body := range []string{"", "<html>", `{"nodes":{"node":[`} {
			s := New(optionsFor(t, serve(t, map[string]http.HandlerFunc{api: reply(body)}))).Once(t.Context(), func(Snapshot) bool { return true })
			for _, got := range s.Collectors {
				if readsApps := api == "apps" && got.Name == collectorWaiting; (got.Err != nil) != (got.Name == part || readsApps) {
					t.Errorf("%q from %s: part %s has error %v", body, api, got.Name, got.Err)
				}
			}
			if verdict := s.Status; (s.Nodes == nil) != (part == collectorNodes) || (s.Store.Writes == nil) != (part == collectorStateStore) ||
				(verdict == condition.Unknown) == (part == collectorJVM) {
				t.Errorf("%q from %s: %s, nodes %v, writes %v", body, api, verdict, s.Nodes, s.Store.Writes)
			}
		}
	}
}

func TestAResourceManagerThatNeverEndsItsReplyCostsNothingElse(t *testing.T) {
	t.Parallel()
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	trickle := func(w http.ResponseWriter, r *http.Request) {
		for ; r.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			_, _ = io.WriteString(w, " ")
			_ = http.NewResponseController(w).Flush()
		}
	}
	flood := func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, strings.Repeat(" ", 1<<16))
		}
	}
	servers := []*server{serve(t, nil)}
	for _, handler := range []http.HandlerFunc{silent, trickle, flood} {
		servers = append(servers, serve(t, map[string]http.HandlerFunc{"info": handler}))
	}
	s := New(optionsFor(t, servers...)).Once(t.Context(), func(Snapshot) bool { return true })
	for i, want := range []webclient.Cause{webclient.Timeout, webclient.Timeout, webclient.TooLarge} {
		if rm := s.ResourceManagers[i+1]; len(rm.Failures) != 1 || rm.Failures[0].Cause != string(want) || (rm.Up != nil) != want.Down() {
			t.Errorf("want %s, got %+v", want, rm)
		}
	}
	if active, _ := s.ResourceManagers.CountActive(); active != 1 || len(s.Nodes) != 1 || s.Store.Writes == nil {
		t.Errorf("the active's part of the picture is lost: %+v", s)
	}
}

func TestARefusalHidesTheActive(t *testing.T) {
	t.Parallel()
	refusing := serve(t, map[string]http.HandlerFunc{"info": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }})
	standby := serve(t, map[string]http.HandlerFunc{"info": reply(`{"clusterInfo":{"haState":"STANDBY","startedOn":1}}`)})
	s := New(optionsFor(t, refusing, standby)).Once(t.Context(), func(Snapshot) bool { return true })
	if verdict, problems := s.Status, s.Problems(); verdict != condition.Unknown {
		t.Errorf("%s: %v", verdict, problems)
	}
}

func TestScrapesShareTheBudgetAndLogNothing(t *testing.T) {
	t.Parallel()
	rm := serve(t, nil)
	var log bytes.Buffer
	options := optionsFor(t, rm)
	options.RequestsPerSecond, options.Logger = 10, slog.New(slog.NewTextHandler(&log, nil))
	started := time.Now()
	m, stop := start(t, options)
	var scrapes sync.WaitGroup
	for range 200 {
		scrapes.Go(func() {
			if nodes := m.Snapshot(t.Context()).Nodes; len(nodes) != 1 {
				t.Errorf("a scrape has nodes %v", nodes)
			}
		})
	}
	scrapes.Wait()
	testenv.Eventually(t, "several rounds have passed", func() bool { return rm.requests.Load() > 25 })
	stop()
	if requests, allowed := rm.requests.Load(), 1+10*time.Since(started).Seconds(); float64(requests) > allowed || log.Len() > 0 {
		t.Errorf("%d requests of %.0f allowed, and the log has %q", requests, allowed, &log)
	}
}

func TestEachChangeIsLoggedOnce(t *testing.T) {
	t.Parallel()
	rm := serve(t, map[string]http.HandlerFunc{"jmx": reply(""), "nodes": reply(`{"nodes":{"node":[{"id":"a:1","nodeHostName":"a","state":"LOST"}]}}`)})
	var log bytes.Buffer
	options := optionsFor(t, rm)
	options.Logger = slog.New(slog.NewTextHandler(&log, nil))
	_, stop := start(t, options)
	testenv.Eventually(t, "several rounds have passed", func() bool { return rm.requests.Load() > 40 })
	stop()
	if text := log.String(); strings.Count(text, "\n") != 3 || !strings.Contains(text, "no_usable_node") || !strings.Contains(text, "state=LOST") || !strings.Contains(text, "state=bad_reply") {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestTheConfigurationIsFollowedAndTheLastGoodOneKept(t *testing.T) {
	t.Parallel()
	options := optionsFor(t)
	options.Source.Dir = t.TempDir()
	m, _ := start(t, options)
	if s := m.Snapshot(t.Context()); s.Config.Err == nil {
		t.Error("an empty directory is a configuration")
	}
	file := path.Join(options.Source.Dir, "yarn-site.xml")
	for _, rm := range []*server{serve(t, nil), serve(t, nil)} {
		testenv.WriteFile(t, file, "<configuration><property><name>yarn.resourcemanager.webapp.address</name><value>"+
			rm.Listener.Addr().String()+"</value></property></configuration>", 0o644)
		testenv.Eventually(t, "the new address is used", func() bool {
			s := m.Snapshot(t.Context())
			return len(s.Nodes) == 1 && s.ResourceManagers[0].URL == rm.URL
		})
	}
	testenv.WriteFile(t, file, "<configuration>", 0o644)
	testenv.Eventually(t, "the error shows beside the nodes", func() bool {
		s := m.Snapshot(t.Context())
		return s.Config.Err != nil && len(s.Nodes) == 1
	})
	lastGood := m.Snapshot(t.Context()).ResourceManagers[0].URL
	testenv.WriteFile(t, path.Join(options.Source.Dir, "core-site.xml"), "<configuration/>", 0o644)
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the deleted file is an error, and not a reason to turn to localhost:8088", func() bool {
		s := m.Snapshot(t.Context())
		return s.Config.Err != nil && s.Config.Err.Cause == conf.Missing && len(s.Nodes) == 1 && s.ResourceManagers[0].URL == lastGood
	})
}

func TestTheLookupsOfHostsThatAreLongGoneAreDropped(t *testing.T) {
	options := optionsFor(t, serve(t, nil))
	p := newPoller(t.Context(), options).probes.forSettings(t.Context(), settings.Cluster{ResourceManagers: options.Source.ResourceManagers}, func(context.Context, requestOutcome) {})
	p.lookups = map[string]lookup{"lately": {"10.0.0.1", time.Now().Add(-time.Hour)}, "long ago": {"10.0.0.2", time.Now().Add(-25 * time.Hour)}}
	list, err := p.nodes(target{term: stall.Term{ID: "a"}}, settings.HostsFiles{})
	if err != nil || len(p.lookups) != 1 || list.files.Addresses["lately"] != "10.0.0.1" {
		t.Errorf("%v: %v", err, p.lookups)
	}
}

func TestAFailedListOfApplicationsClearsNothing(t *testing.T) {
	t.Parallel()
	var apps []string
	for i := range 6 {
		apps = append(apps, fmt.Sprintf(`{"id":"application_1_000%d","user":"user%d","state":"NEW","startedTime":1,"elapsedTime":90000}`, i, i%3))
	}
	var isBroken atomic.Bool
	options := optionsFor(t, serve(t, map[string]http.HandlerFunc{
		"appstatistics": reply(`{"appStatInfo":{"statItem":[{"state":"NEW","count":6}]}}`),
		"apps": func(w http.ResponseWriter, r *http.Request) {
			switch states := r.URL.Query().Get("states"); {
			case isBroken.Load():
				w.WriteHeader(http.StatusInternalServerError)
			case slices.Contains(strings.Split(states, ","), "NEW"):
				reply(`{"apps":{"app":[`+strings.Join(apps, ",")+`]}}`)(w, r)
			default:
				reply(`{"apps":{}}`)(w, r)
			}
		},
	}))
	m, _ := start(t, options)
	testenv.Eventually(t, "it is not ready", func() bool { return m.Snapshot(t.Context()).Status == condition.NotReady })
	isBroken.Store(true)
	served := m.await(t.Context(), func(s Snapshot) bool { return s.Status != condition.NotReady })
	if served.Conditions.Named("submissions_wait") == nil {
		t.Errorf("the condition is cleared: %+v", served.Result)
	}
	for _, s := range []Snapshot{served, New(options).Once(t.Context(), func(Snapshot) bool { return true })} {
		if s.Status != condition.Unknown || s.Ready() != nil {
			t.Errorf("got %+v", s.Result)
		}
	}
}

func TestAPanicMakesTheStatusUnknown(t *testing.T) {
	t.Parallel()
	workers, err := fleet.NewClient("", "", 1)
	if err != nil {
		t.Fatal(err)
	}
	for name, addBug := range map[string]func(*Options){
		"in a request": func(o *Options) { o.Client = nil },
		"in a probe":   func(o *Options) { o.Workers, o.Progress = workers, func(int, int) { panic("a bug") } },
	} {
		options := optionsFor(t, serve(t, map[string]http.HandlerFunc{
			"nodes": reply(`{"nodes":{"node":[{"id":"127.0.0.1:1","nodeHostName":"127.0.0.1","state":"RUNNING"}]}}`),
		}))
		var log bytes.Buffer
		options.Logger = slog.New(slog.NewTextHandler(&log, nil))
		addBug(&options)
		s := New(options).Once(t.Context(), func(Snapshot) bool { return true })
		if s.Panic == nil || s.Status != condition.Unknown || s.Ready() != nil || s.Gate(fleet.Gate{}).Status != condition.Unknown {
			t.Errorf("%s: got %+v", name, s.Result)
		}
		if strings.Count(log.String(), "goroutine ") == 0 {
			t.Errorf("%s: the log has no stack: %s", name, &log)
		}
	}
}

func TestAFailedListOfFailedApplicationsIsUnknown(t *testing.T) {
	t.Parallel()
	rm := serve(t, map[string]http.HandlerFunc{"apps": func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("states") == "FAILED" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		reply(`{"apps":{}}`)(w, r)
	}})
	if s := New(optionsFor(t, rm)).Once(t.Context(), func(Snapshot) bool { return true }); s.Status != condition.Unknown || s.Store.Writes == nil {
		t.Errorf("got %+v", s.Result)
	}
}
