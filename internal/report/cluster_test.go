package report

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/testenv"
)

func TestClusterReports(t *testing.T) {
	view := OfCluster(clustertest.Troubled())
	testenv.Golden(t, "testdata/cluster.txt", written(t, view.WriteText))
	testenv.Golden(t, "testdata/cluster.json", written(t, view.WriteJSON))
	page := written(t, view.WritePage)
	for _, want := range []string{"application_1_0007", "container_1_0007_01_000001", "&lt;script&gt;", "&lt;b&gt;ann", "from rm2 to rm1, in 2 activations; likely cause: pause", "MISSING", "401 Unauthorized",
		`<a href="http://w1:10842/">w1</a>`, `href="http://m1:8088/cluster/app/application_1_0009"`, "work_fails_everywhere",
		"w1 was not ready for 6m0s:</b> &lt;b&gt;containers fail",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if empty := written(t, OfCluster(cluster.New(cluster.Options{}).Snapshot(ended)).WritePage); !strings.Contains(empty, "Cluster: unknown") {
		t.Errorf("before the first poll, the page is:\n%s", empty)
	}
}

func TestTargets(t *testing.T) {
	snapshot := clustertest.Troubled()
	snapshot.Nodes = nil // the ResourceManager is away
	got := written(t, func(w io.Writer) error { return WriteTargets(w, snapshot, "", 9000) })
	const group = `{"targets":["HOST:9000"],"labels":{"yarn_cluster":"prod","yarn_node":"HOST","rack":"/r1"}}`
	var want []string
	for _, host := range []string{"w1", "w2", "w3"} {
		want = append(want, strings.ReplaceAll(group, "HOST", host))
	}
	if got != "["+strings.Join(want, ",")+"]\n" {
		t.Errorf("got %s", got)
	}
	if WriteTargets(io.Discard, cluster.Snapshot{}, "", 9000) == nil {
		t.Error("there is a list before any node was seen")
	}
}

func TestTheWorkersTable(t *testing.T) {
	view := Cluster{Workers: []fleet.Worker{
		{Host: "w1", State: "RUNNING", Status: "not ready", Healthy: new(true), Ready: new(false), Since: time.Unix(0, 0), Why: "down", Remark: "down\n\x1b[2J"},
		{Host: "w2", State: "RUNNING", Status: "healthy", Healthy: new(true), Ready: new(true)},
	}}
	const want = `
NODE  STATE    VERDICT  READY  SINCE               WHY
w1    RUNNING  healthy  NO     Jan 1 00:00:00 UTC  down\n\x1b[2J
w2    RUNNING  healthy  yes    -
`
	if text := written(t, view.WriteText); !strings.Contains(text, want) {
		t.Errorf("got:\n%s", text)
	}
}
