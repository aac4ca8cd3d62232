//go:build e2e

package fleet_test

import (
	"fmt"
	"slices"
	"strings"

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
