//go:build e2e

package fleet_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/tools/stack"
)

// pager has the shipped rules and routes, at several times their speed.
type pager struct {
	*cluster
	*stack.Stack
}

func (c *cluster) startPager(speedup int) pager {
	c.Helper()
	s, err := stack.Start(c.Context(), stack.Options{
		Repository: lab.Repository, Dir: lab.Dir(c), Speedup: speedup, Clusters: []string{strings.TrimPrefix(c.exporter.URL, "http://")},
	})
	lab.Must(c, err)
	c.Cleanup(s.Stop)
	return pager{c, s}
}

// sent has the alerts of which a firing was sent to the receiver.
func (p pager) sent(receiver string) (names []string) {
	for _, n := range p.Notifications() {
		if n.Status == "firing" && n.Receiver == receiver {
			names = append(names, n.CommonLabels["alertname"])
		}
	}
	return names
}

// await requires a notification that has the phrases and links to the cluster's page.
func (p pager) await(receiver, alert string, phrases ...string) {
	p.Helper()
	p.awaitFrom(p.exporter.URL, receiver, alert, phrases...)
}

// awaitFrom is for one that links to another exporter's page.
func (p pager) awaitFrom(exporterURL, receiver, alert string, phrases ...string) {
	p.Helper()
	lab.Eventually(p, alert, func() error {
		if !slices.Contains(p.sent(receiver), alert) {
			return fmt.Errorf("%s has got only %v", receiver, p.sent(receiver))
		}
		return nil
	})
	notifications := p.Notifications()
	first := notifications[slices.IndexFunc(notifications, func(n stack.Notification) bool { return n.CommonLabels["alertname"] == alert })]
	said := first.Alerts[0].Annotations
	text := said["summary"] + "\n" + said["description"]
	p.Log(text)
	if err := lacks(text, phrases); err != nil || len(first.Alerts) != 1 || said["status_url"] != exporterURL+"/" {
		p.Errorf("%v: %+v", err, first)
	}
}

// expectPages fails if another one has been sent, or one of these twice.
func (p pager) expectPages(alerts ...string) {
	p.Helper()
	if got := p.sent("yarn-page"); !slices.Equal(got, alerts) {
		p.Errorf("the pages were %v, want %v", got, alerts)
	}
}

// silence holds back one alert for the nodes that match the regular expression, and returns the silence's id.
func (p pager) silence(alert, nodes string) string {
	p.Helper()
	body := fmt.Appendf(nil, `{
		"matchers": [{"name": "alertname", "value": %q, "isRegex": false}, {"name": "yarn_node", "value": %q, "isRegex": true}],
		"startsAt": %q, "endsAt": %q, "createdBy": "e2e", "comment": "until all of them fire"
	}`, alert, nodes, time.Now().Format(time.RFC3339), time.Now().Add(time.Hour).Format(time.RFC3339))
	reply, err := lab.SendJSON(p, http.MethodPost, p.AlertmanagerURL+"/api/v2/silences", body)
	lab.Must(p, err)
	var created struct{ SilenceID string }
	if err := json.Unmarshal(reply, &created); err != nil || created.SilenceID == "" {
		p.Fatalf("Alertmanager has made no silence: %s (%v)", reply, err)
	}
	return created.SilenceID
}

// awaitSilenced waits until so many alerts fire under a silence.
func (p pager) awaitSilenced(want int) {
	p.Helper()
	lab.Eventually(p, "the silenced alerts", func() error {
		alerts, err := lab.GetJSON[[]struct{ Status struct{ SilencedBy []string } }](p.AlertmanagerURL + "/api/v2/alerts")
		if err != nil {
			return err
		}
		got := 0
		for _, alert := range alerts {
			if len(alert.Status.SilencedBy) > 0 {
				got++
			}
		}
		if got != want {
			return fmt.Errorf("%d alerts are silenced, want %d", got, want)
		}
		return nil
	})
}

func (p pager) expire(silenceID string) {
	p.Helper()
	_, err := lab.SendJSON(p, http.MethodDelete, p.AlertmanagerURL+"/api/v2/silence/"+silenceID, nil)
	lab.Must(p, err)
}
