package replay_test

import (
	"bufio"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/tools/recording"
)

// serve returns the server's URL.
func serve(t *testing.T, address string, handler http.Handler) string {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// reply is a recorded HTTP response.
type reply struct {
	status int
	header http.Header
	body   string
}

func parseReply(t *testing.T, file recording.File) reply {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(file.Text)), nil)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	response.Header.Del("Date") // the server sends the present one
	// ReadResponse takes this header out. The shuffle probe waits for the handler to hang up.
	if response.Close {
		response.Header.Set("Connection", "close")
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

func (r reply) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = io.WriteString(w, r.body) // the exporter may have hung up
}

// webServer answers as the daemon did. A request that was not recorded fails the test, as any answer to it would be made up.
func (p playback) webServer(t *testing.T, daemon string) http.Handler {
	t.Helper()
	replies := map[string]reply{}
	for name, file := range p.Files {
		if strings.HasPrefix(name, daemon+"/http/") {
			replies[name] = parseReply(t, file)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer, isRecorded := replies[recording.ReplyPath(daemon, request.URL)]
		if !isRecorded {
			t.Errorf("%s was asked for %s, which is not recorded: add it in tools/capture, and run make fixtures", daemon, request.URL)
			w.WriteHeader(http.StatusNotImplemented)
			return
		}
		answer.body = keptAlive(answer.body, time.Since(p.Time))
		if request.URL.Path == "/ws/v1/cluster/apps" && answer.status == http.StatusOK {
			var err error
			if answer.body, err = filterApps(answer.body, request.URL.Query()); err != nil {
				t.Errorf("the applications of %s: %v", daemon, err)
			}
		}
		answer.ServeHTTP(w, request)
	})
}

// A live daemon moves some fields on even when nothing happens. Left alone, they would tell of a hang.
var (
	runningTime      = regexp.MustCompile(`("(?:lastNodeUpdateTime|lastHealthUpdate|finishedTime":0,"elapsedTime)":)(\d+)`)
	heartbeatCounter = regexp.MustCompile(`("(?:NodeHeartbeatNumOps|NodeUpdateNumOps|NODE_UPDATE_event_count)" : )([1-9]\d*)`)
)

// keptAlive moves those fields on, with one heartbeat a second.
func keptAlive(body string, passed time.Duration) string {
	return increased(increased(body, runningTime, passed.Milliseconds()), heartbeatCounter, int64(passed.Seconds()))
}

// filterApps applies the parameters of /apps to the whole list. The exporter's queries hold times, so they cannot be recorded one by one.
func filterApps(body string, query url.Values) (string, error) {
	var list struct {
		Apps struct {
			App []json.RawMessage `json:"app,omitempty"`
		} `json:"apps"`
	}
	if err := json.Unmarshal([]byte(body), &list); err != nil {
		return "", err
	}
	all := list.Apps.App
	list.Apps.App = nil
	limit := numberIn(query, "limit", int64(len(all)))
	for _, entry := range all {
		var app application
		if err := json.Unmarshal(entry, &app); err != nil {
			return "", err
		}
		if app.matches(query) && int64(len(list.Apps.App)) < limit {
			list.Apps.App = append(list.Apps.App, entry)
		}
	}
	filtered, err := json.Marshal(list)
	return string(filtered), err
}

type application struct {
	State, Queue              string
	StartedTime, FinishedTime int64
}

func (a application) matches(query url.Values) bool {
	isWithin := func(name string, millis int64) bool {
		return numberIn(query, name+"Begin", millis) <= millis && millis <= numberIn(query, name+"End", millis)
	}
	inStates := !query.Has("states") || slices.Contains(strings.Split(query.Get("states"), ","), a.State)
	inQueue := !query.Has("queue") || query.Get("queue") == a.Queue
	return inStates && inQueue && isWithin("startedTime", a.StartedTime) && isWithin("finishedTime", a.FinishedTime)
}

func numberIn(query url.Values, name string, fallback int64) int64 {
	number, err := strconv.ParseInt(query.Get(name), 10, 64)
	if err != nil {
		return fallback
	}
	return number
}
