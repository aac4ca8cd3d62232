package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/internal/webclient"
)

func nodeManagerReplying(t *testing.T, body string) NodeManager {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
	t.Cleanup(server.Close)
	client, err := webclient.New(webclient.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return NodeManager{client, webclient.Endpoint{URL: server.URL}}
}

func TestNodeInfo(t *testing.T) {
	for body, want := range map[string]NodeInfo{
		`{"nodeInfo":{"healthReport":"ERROR a\n","lastNodeUpdateTime":1700000000123,"nodeHealthy":false,"nodeManagerVersion":"3.4.2",
			"hadoopVersion":"3.4.1","id":"w1:8041","nodeHostName":"w1","nmStartupTime":1600000000000}}`: {
			Report: "ERROR a\n", ID: "w1:8041", HostName: "w1", Version: "3.4.2", LastCheck: time.UnixMilli(1700000000123), Started: time.Unix(1600000000, 0),
		},
		`{"nodeInfo":{"nodeHealthy":true,"id":"w1:1","hadoopVersion":"2.7.3.2.6.5.0-292","lastNodeUpdateTime":0}}`: {
			Healthy: true, ID: "w1:1", Version: "2.7.3.2.6.5.0-292",
		},
	} {
		got, err := nodeManagerReplying(t, body).Info(t.Context())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", body, err, diff)
		}
	}
}

func TestNodeMetrics(t *testing.T) {
	const bean = `{"name":"Hadoop:service=NodeManager,name=`
	for body, want := range map[string]NodeMetrics{
		bean + `NodeManagerMetrics","BadLocalDirs":1,"BadLogDirs":2,"ContainersRunning":3,"ContainersLaunched":9,"ContainerLaunchDurationNumOps":8,` +
			`"ContainersCompleted":1,"ContainersFailed":2,"ContainersKilled":3,"NodeCpuUtilization" : NaN,"tag":"\"NaN"},` +
			bean + `JvmMetrics","MemHeapUsedM":1.5,"MemHeapMaxM":512,"GcTimeMillis":1234,"GcNumInfoThresholdExceeded":4,"GcNumWarnThresholdExceeded":5},` +
			bean + `ShuffleMetrics","ShuffleOutputBytes":6,"ShuffleOutputsOK":7,"ShuffleOutputsFailed":8,"ShuffleConnections":9},` +
			bean + `UgiMetrics"}`: {
			BadLocalDirs: new(1.0), BadLogDirs: new(2.0), ContainersRunning: new(3.0),
			Containers: &ContainerCounts{Launched: 9, Completed: 1, Failed: 2, Killed: 3},
			JVM:        JVM{new(1572864.0), new(536870912.0), new(1.234), new(4.0), new(5.0), nil},
			Shuffle:    &ShuffleMetrics{OutputBytes: 6, OutputsOK: 7},
		},
		bean + `NodeManagerMetrics","ContainersRunning":0},` + bean + `JvmMetrics","MemHeapMaxM":-1,"MemHeapUsedM":-Infinity},` + bean + `ShuffleMetrics"}`: {
			ContainersRunning: new(0.0),
		},
	} {
		got, err := nodeManagerReplying(t, `{"beans":[`+body+`]}`).Metrics(t.Context())
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", body, err, diff)
		}
	}
}

func TestIncompleteNodeManagerReplyIsAnError(t *testing.T) {
	for _, body := range []string{
		``, `null`, `{}`, `[]`, `<nodeInfo/>`, `{"nodeInfo":{"id":"w1:1"}}`, `{"nodeInfo":{"nodeHealthy":true}}`, `{"nodeInfo":{"id":"w1:1","nodeHealthy":"yes"}}`,
		`{"beans":[]}`, `{"beans":[{"name":"Hadoop:service=NodeManager,name=NodeManagerMetrics"}]}`,
	} {
		nodeManager := nodeManagerReplying(t, body)
		_, infoErr := nodeManager.Info(t.Context())
		_, metricsErr := nodeManager.Metrics(t.Context())
		if webclient.CauseOf(infoErr) != webclient.BadReply || webclient.CauseOf(metricsErr) != webclient.BadReply {
			t.Errorf("%s: %v and %v, want two bad replies", body, infoErr, metricsErr)
		}
	}
}
