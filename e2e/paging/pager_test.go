//go:build e2e

package paging

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/tools/stack"
)

// pager is what the person on call sees.
type pager struct{ *stack.Stack }

func (p pager) awaitSeries(t *testing.T, query string) {
	t.Helper()
	lab.Eventually(t, query, func() error {
		reply, err := lab.GetJSON[struct{ Data struct{ Result []struct{} } }](p.PrometheusURL + "/api/v1/query?query=" + url.QueryEscape(query))
		if err == nil && len(reply.Data.Result) == 0 {
			err = errors.New("no such series")
		}
		return err
	})
}

// statuses lists, by alert name, the status of each notification so far.
func (p pager) statuses() map[string][]string {
	statuses := map[string][]string{}
	for _, n := range p.Notifications() {
		name := n.CommonLabels["alertname"]
		statuses[name] = append(statuses[name], n.Status)
	}
	return statuses
}

// awaitFiring waits for an alert's first notification, and checks who got it, what it says and where it links.
func (p pager) awaitFiring(t *testing.T, name, receiver string, phrases ...string) (text string) {
	t.Helper()
	var notification stack.Notification
	var message stack.Message
	lab.Eventually(t, "a notification of "+name, func() error {
		notifications, messages := p.Notifications(), p.Messages()
		n := slices.IndexFunc(notifications, func(n stack.Notification) bool { return n.CommonLabels["alertname"] == name })
		m := slices.IndexFunc(messages, func(m stack.Message) bool { return strings.HasSuffix(m.Title, name+" in prod") })
		if n < 0 || m < 0 {
			return fmt.Errorf("there are only %v", p.statuses())
		}
		notification, message = notifications[n], messages[m]
		return nil
	})
	t.Logf("%s\n%s", message.Title, message.Text)
	if notification.Receiver != receiver || len(notification.Alerts) != 1 {
		t.Errorf("want one alert for %s, got %+v", receiver, notification)
	}
	for _, phrase := range phrases {
		if !strings.Contains(message.Text, phrase) {
			t.Errorf("the message lacks %q", phrase)
		}
	}
	for link, phrase := range map[string]string{"status_url": "localhost", "runbook_url": "## " + name} {
		if page, err := lab.Get(notification.Alerts[0].Annotations[link]); err != nil || !strings.Contains(string(page), phrase) {
			t.Errorf("the page at %s lacks %q: %v", link, phrase, err)
		}
	}
	return message.Text
}

// awaitOnly waits until nothing fires and the named alerts have resolved. Each must have been sent once, and no other.
func (p pager) awaitOnly(t *testing.T, allowed []string, names ...string) {
	t.Helper()
	want := map[string][]string{}
	for _, name := range names {
		want[name] = []string{"firing", "resolved"}
		lab.Eventually(t, name+" to resolve", func() error {
			if statuses := p.statuses(); !slices.Contains(statuses[name], "resolved") {
				return fmt.Errorf("there are only %v", statuses)
			}
			return nil
		})
	}
	p.awaitSeries(t, `absent(ALERTS{alertstate="firing"})`)
	got := p.statuses()
	for _, name := range allowed {
		delete(got, name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("notifications (-want +got):\n%s", diff)
	}
}

func (p pager) checkRulesRan(t *testing.T) {
	t.Helper()
	body, err := lab.Get(p.PrometheusURL + "/metrics")
	lab.Must(t, err)
	groups := lab.ParseMetrics(t, string(body)).Select("prometheus_rule_evaluation_failures_total")
	if len(groups) == 0 {
		t.Error("Prometheus reports on no rule group")
	}
	for _, failures := range groups {
		if failures.Value != 0 {
			t.Errorf("rules failed: %v", failures)
		}
	}
}
