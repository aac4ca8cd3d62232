//go:build e2e

package capture_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/tools/recording"
)

// A replay fails on a request that is not recorded. Add it here, and capture again.

func (r recorder) addNodeManagerReplies(w *worker) {
	r.t.Helper()
	const beans = "Hadoop:service=NodeManager,name="
	for _, target := range []string{
		"/ws/v1/node/info", "/ws/v1/node/apps",
		jmx(beans + "*Metrics"), jmx(beans + "RpcDetailedActivityForPort*"), jmx("java.lang:type=GarbageCollector,*"),
	} {
		r.addReply(w.name, w.url()+target, nil)
	}
	r.addReply(w.name, w.url()+"/conf?format=json", r.withoutDefaults)
	r.add(w.name+"/shuffle", r.get("http://"+w.shuffleAddress, http.Header{"name": {"mapreduce"}, "version": {"1.0.0"}}, nil))
}

func (r recorder) addResourceManagers(ha *lab.HA) {
	r.t.Helper()
	const cluster, beans = "/ws/v1/cluster", "Hadoop:service=ResourceManager,name="
	for id := range ha.Managers {
		targets := []string{
			cluster + "/info", cluster + "/metrics", cluster + "/nodes", cluster + "/apps",
			cluster + "/appstatistics?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", "/logs/",
			jmx(beans + "JvmMetrics"), jmx(beans + "RpcDetailedActivityForPort*"), jmx(beans + "PartitionQueueMetrics,partition=*"),
			jmx(beans + "*Scheduler*"), jmx(beans + "FSOpDurations"), jmx("java.lang:type=Runtime"), jmx("java.nio:type=BufferPool,name=direct"),
		}
		list, _ := lab.GetJSON[struct {
			Apps struct{ App []struct{ ID string } }
		}](lab.HAURL(id) + cluster + "/apps") // a standby redirects
		for _, app := range list.Apps.App {
			path := cluster + "/apps/" + app.ID
			targets = append(targets, path, path+"/state", path+"/appattempts")
		}
		for _, target := range targets {
			r.addReply(id, lab.HAURL(id)+target, nil)
		}
		r.addReply(id, lab.HAURL(id)+"/logs/"+filepath.Base(ha.LogFile(id)), lastLines)
	}
}

func jmx(pattern string) string { return "/jmx?qry=" + url.QueryEscape(pattern) }

// addReply takes a function that shortens the body, or nil.
func (r recorder) addReply(daemon, address string, trim func(string) string) {
	r.t.Helper()
	parsed, err := url.Parse(address)
	lab.Must(r.t, err)
	r.add(recording.ReplyPath(daemon, parsed), r.get(address, http.Header{"Accept": {"application/json"}}, trim))
}

func (r recorder) add(path, text string) {
	r.files[path] = recording.File{Text: text, Mode: 0o644, Modified: time.Now()}
}

// get returns the whole reply, whatever its status. It has no Content-Length, because paths and ports in it will be rewritten.
func (r recorder) get(address string, header http.Header, trim func(string) string) string {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, address, nil)
	lab.Must(r.t, err)
	request.Header, request.Close = header, true
	response, err := (&http.Transport{ResponseHeaderTimeout: lab.Patience}).RoundTrip(request)
	lab.Must(r.t, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	lab.Must(r.t, err)
	body := string(raw)
	if trim != nil {
		body = trim(body)
	}
	response.Header.Del("Content-Length")
	var headers strings.Builder
	lab.Must(r.t, response.Header.Write(&headers))
	return fmt.Sprintf("%s %s\r\n%s\r\n%s", response.Proto, response.Status, &headers, body)
}

// withoutDefaults drops from /conf Hadoop's own defaults, which would be half of a recording's size.
func (r recorder) withoutDefaults(body string) string {
	r.t.Helper()
	var reply struct {
		Properties []json.RawMessage `json:"properties"`
	}
	lab.Must(r.t, json.Unmarshal([]byte(body), &reply))
	reply.Properties = slices.DeleteFunc(reply.Properties, func(property json.RawMessage) bool {
		return strings.Contains(string(property), `-default.xml"`)
	})
	trimmed, err := json.Marshal(reply)
	lab.Must(r.t, err)
	return string(trimmed)
}

// lastLines keeps enough of a ResourceManager's log for several failed takeovers.
func lastLines(log string) string {
	const kept = 128 << 10
	if len(log) <= kept {
		return log
	}
	_, lines, _ := strings.Cut(log[len(log)-kept:], "\n")
	return lines
}
