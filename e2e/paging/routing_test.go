//go:build e2e

package paging

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/tools/stack"
)

// post fires an alert written as "Name severity label=value ...".
func post(t *testing.T, s *stack.Stack, cluster, alert string, annotations map[string]string) {
	t.Helper()
	words := strings.Fields(alert)
	labels := map[string]string{"alertname": "Yarn" + words[0], "severity": words[1], "yarn_cluster": cluster}
	for _, pair := range words[2:] {
		name, value, _ := strings.Cut(pair, "=")
		labels[name] = value
	}
	body, err := json.Marshal([]map[string]map[string]string{{"labels": labels, "annotations": annotations}})
	lab.Must(t, err)
	if _, err := lab.SendJSON(t, http.MethodPost, s.AlertmanagerURL+"/api/v2/alerts", body); err != nil {
		t.Fatalf("posting %s: %v", alert, err)
	}
}

// TestRouting covers the inhibitions that need more nodes than TestPaging has. Each scenario is a cluster of its own in
// one Alertmanager, so an inhibition that crossed clusters would lose another scenario's notification.
func TestRouting(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		scenarios := map[string]struct{ sent, held []string }{
			"full": {
				[]string{"ClusterCapacityLow critical", "ZooKeeperUnreachable warning", "NodeBlackHole critical instance=c", "WorkStarving critical partition=gpu"},
				[]string{"WorkStarving critical partition=<DEFAULT_PARTITION>", "NodeUnhealthy warning instance=a", "DirHazard warning instance=a", "DirBad warning instance=b"},
			},
			"pages": {
				[]string{"ShuffleOutage critical", "ClusterCapacityLow critical", "TooFewNodes critical", "ClusterDisksFilling critical", "ClusterUnobserved critical"}, nil,
			},
			"killed": {[]string{"ShuffleOutage critical"}, []string{"NodeManagerDown warning instance=a", "NodeLost warning", "NodeNotReady warning condition=shuffle_down"}},
			"ready": {
				[]string{"NodeBlackHole critical instance=a", "NodeManagerRestarting warning instance=b", "NodeNotReady warning instance=c condition=shuffle_down"},
				[]string{"NodeDegraded warning instance=a", "NodeManagerDown warning instance=b", "ShuffleDown warning instance=c"},
			},
			"quorum":  {[]string{"NoActiveResourceManager critical"}, []string{"StateStoreStalled critical", "ZooKeeperUnreachable warning"}},
			"expired": {[]string{"ClusterUnobserved critical"}, []string{"VerdictUnknown warning instance=a", "ExporterDown warning instance=b"}},
			"nodes": {
				[]string{"NodeUnhealthy warning instance=a", "DirBad warning instance=b", "NodeManagerDown warning instance=c", "NodeLost warning instance=d"},
				[]string{"DirBad warning instance=a", "ScriptFailing warning instance=a", "ShuffleDown warning instance=c", "NodeLost warning instance=c"},
			},
			"dead": {
				[]string{"NodeUnreachable warning instance=a yarn_node=a", "NodeLost warning instance=b yarn_node=b"},
				[]string{"NodeLost warning instance=a yarn_node=a", "NodeMissing warning instance=a yarn_node=a"},
			},
			"spare": {
				[]string{"NodeLastSpareDisk warning instance=a kind=local", "DirBad warning instance=a kind=log"},
				[]string{"DirBad warning instance=a kind=local"},
			},
			"": {[]string{"TooFewNodes critical", "NodeUnhealthy warning"}, []string{"NodeLost warning"}},
		}
		s := startStack(t, stack.Options{Speedup: 60, Node: lab.FreeAddress(t)})
		var want []string
		for cluster, scenario := range scenarios {
			for _, alert := range slices.Concat(scenario.sent, scenario.held) { // the sources first, as some routes hardly wait
				post(t, s, cluster, alert, map[string]string{"summary": cluster + ": " + alert})
			}
			for _, alert := range scenario.sent {
				receiver := "yarn-ticket"
				if strings.Contains(alert, " critical") {
					receiver = "yarn-page"
				}
				want = append(want, receiver+" "+cluster+": "+alert)
			}
		}
		// An info alert waits longest, so it arrives after everything else that is going to.
		const mention = "<!channel> & <http://x|y> @all #general [a](b) https://x www.x"
		for node := range 12 {
			post(t, s, "last", fmt.Sprint("ConfigDrift info instance=", node), map[string]string{"summary": mention, "description": mention + " example.com"})
		}
		var last stack.Message
		lab.Eventually(t, "the last message", func() error {
			for _, last = range s.Messages() {
				if last.Title == "[info] YarnConfigDrift in last (12 firing)" {
					return nil
				}
			}
			return errors.New("not yet sent")
		})

		var got []string
		for _, notification := range s.Notifications() {
			for _, alert := range notification.Alerts {
				if strings.HasPrefix(alert.Annotations["summary"], alert.Labels["yarn_cluster"]+": ") { // only the scenarios': Prometheus adds that it sees nothing
					got = append(got, notification.Receiver+" "+alert.Annotations["summary"])
				}
			}
		}
		slices.Sort(want)
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("notified alerts (-want +got):\n%s", diff)
		}
		readable := strings.ReplaceAll(last.Text, "\u200b", "")
		if strings.Count(readable, "&lt;!channel&gt; &amp; &lt;http://x|y&gt; @all #general [a](b) https://x www.x") != 20 || !strings.Contains(last.Text, "These are 10 of 12.") {
			t.Errorf("the message should list ten alerts with their markup escaped:\n%s", last.Text)
		}
		for _, live := range []string{"<", "@all", "#general", "](", "://", "www.", "example.com"} {
			if strings.Contains(last.Text, live) {
				t.Errorf("a chat server would act on %q", live)
			}
		}
	})
}

// Alertmanager orders alerts by instance, which would put eleven nodes that have recovered before the sick one, and crowd it out.
func TestTheSickComeFirst(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		s := startStack(t, stack.Options{Speedup: 60, Node: lab.FreeAddress(t)})
		for node := range 11 {
			post(t, s, "a", fmt.Sprint("NodeUnhealthy warning instance=a", node), map[string]string{"summary": "has recovered", "recovered": "true"})
		}
		post(t, s, "a", "NodeUnhealthy warning instance=z", map[string]string{"summary": "z is unhealthy", "recovered": "false"})
		var text string
		lab.Eventually(t, "the message about all", func() error {
			for _, message := range s.Messages() {
				if text = message.Text; strings.HasSuffix(message.Title, "(12 firing)") {
					return nil
				}
			}
			return errors.New("not yet sent")
		})
		if !strings.HasPrefix(text, "z is unhealthy\n") || strings.Count(text, "has recovered") != 9 {
			t.Errorf("want the sick node, and then nine others:\n%s", text)
		}
	})
}
