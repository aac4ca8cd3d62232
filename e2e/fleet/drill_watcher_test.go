//go:build e2e

package fleet_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/report"
	"yarn_health_exporter/tools/stack"
)

// watcher logs what the cluster's page, Prometheus and the receiver have, and notes when.
// It never asks a worker's exporter, as that would make it look sooner than Prometheus does.
type watcher struct {
	pager
	// shown and gone have the time at which a sign first came, and at which it last went for good.
	shown, gone   map[string]time.Time
	signs, alerts []string
	received      []notification
	// eachSecond is called while it watches.
	eachSecond func()
}

type notification struct {
	stack.Notification
	arrived time.Time
}

func (n notification) title() string { return n.CommonLabels["alertname"] + " " + n.Status }

func (n notification) text() (text string) {
	for _, alert := range n.Alerts {
		text += alert.Annotations["summary"] + "\n" + alert.Annotations["description"] + "\n"
	}
	return text
}

func newWatcher(p pager) *watcher {
	return &watcher{pager: p, shown: map[string]time.Time{}, gone: map[string]time.Time{}, eachSecond: func() {}}
}

// begin makes the log count from now.
func (w *watcher) begin(what string) time.Time {
	w.Helper()
	w.began = time.Now()
	w.step(what)
	return w.began
}

// watch goes on until done, which may be nil, is true. It returns false if the deadline comes first.
func (w *watcher) watch(deadline time.Time, done func() bool) bool {
	for ; time.Now().Before(deadline); time.Sleep(time.Second) {
		w.eachSecond()
		w.readPage()
		w.readAlerts()
		for _, n := range w.Notifications()[len(w.received):] {
			sent := notification{n, time.Now()}
			w.received = append(w.received, sent)
			w.step(fmt.Sprintf("%s gets %s:\n%s", sent.Receiver, sent.title(), sent.text()))
		}
		if done != nil && done() {
			return true
		}
	}
	return false
}

func (w *watcher) readPage() {
	if w.exporter.Exited() { // its cluster was ended
		return
	}
	view, err := lab.GetJSON[report.Cluster](w.exporter.URL + "/status.json")
	lab.Must(w, err)
	signs := signsOf(view)
	if slices.Equal(signs, w.signs) {
		return
	}
	w.step(fmt.Sprintf("the page shows %q", signs))
	for _, sign := range w.signs {
		w.gone[sign] = time.Now()
	}
	for _, sign := range signs {
		delete(w.gone, sign)
		if w.shown[sign].IsZero() {
			w.shown[sign] = time.Now()
		}
	}
	w.signs = signs
}

func signsOf(view report.Cluster) (signs []string) {
	for _, condition := range view.Conditions {
		signs = append(signs, string(condition.Name))
	}
	for _, worker := range view.Workers {
		if worker.State != roster.Running {
			signs = append(signs, worker.Host+" "+string(worker.State))
		}
		for _, condition := range worker.Conditions {
			signs = append(signs, worker.Host+" "+string(condition))
		}
	}
	for _, application := range view.Failing {
		signs = append(signs, application.User+" fails")
	}
	if len(view.Partitions) > 0 && view.Partitions[0].Full {
		signs = append(signs, "full")
	}
	slices.Sort(signs)
	return slices.Compact(signs)
}

func (w *watcher) readAlerts() {
	if alerts := w.query("ALERTS"); !slices.Equal(alerts, w.alerts) {
		w.alerts = alerts
		w.step(fmt.Sprintf("Prometheus has %q", alerts))
	}
}

func (w *watcher) samples(expression string) model.Vector {
	w.Helper()
	reply, err := lab.GetJSON[struct {
		Data struct{ Result model.Vector }
	}](w.PrometheusURL + "/api/v1/query?query=" + url.QueryEscape(expression))
	lab.Must(w, err)
	return reply.Data.Result
}

// query returns a few words for each series.
func (w *watcher) query(expression string) (series []string) {
	w.Helper()
	for _, result := range w.samples(expression) {
		labels := result.Metric
		words := fmt.Sprintln(labels["alertname"], labels["yarn_node"], labels["condition"], labels["alertstate"])
		series = append(series, strings.Join(strings.Fields(words), " "))
	}
	slices.Sort(series)
	return series
}

// noAlertIsOnItsWay is false while one is pending, or may still be in Alertmanager's group_wait: 2 minutes, or 15 for severity info.
func (w *watcher) noAlertIsOnItsWay() bool {
	return w.query(`ALERTS{alertstate="pending"} or (ALERTS unless ALERTS offset 130s) or (ALERTS{severity="info"} unless ALERTS offset 16m)`) == nil
}

func (w *watcher) noAlertIsLeft() bool { return w.alerts == nil }

// first is zero if no notification has had the status.
func (w *watcher) first(status string) notification {
	if i := slices.IndexFunc(w.received, func(n notification) bool { return n.Status == status }); i >= 0 {
		return w.received[i]
	}
	return notification{}
}

// expectSent takes the titles of all notifications so far.
func (w *watcher) expectSent(want ...string) {
	w.Helper()
	var got []string
	for _, n := range w.received {
		got = append(got, n.title())
	}
	if !slices.Equal(got, want) {
		w.Errorf("the notifications were %q, want %q", got, want)
	}
}
