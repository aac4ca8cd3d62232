package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"yarn_health_exporter/internal/health"
)

const maxConditions = 20

var errStranger = errors.New("its reply is not that of a worker's exporter")

// page is the part of a worker's /status.json that the table needs. The first release has no Headline, Ready or Conditions.
type page struct {
	Healthy, Ready *bool
	Headline       string
	HeadlineReason string `json:"headline_reason"`
	Summary        string
	Maintenance    time.Time `json:"maintenance_since"`
	Conditions     []health.Condition
	Problems       []struct{ Subject, Cause string }
	NodeManager    struct{ Up *bool }
}

func readPage(body []byte) (p page, _ error) {
	if json.Unmarshal(body, &p) != nil || p.Summary == "" {
		return page{}, errStranger
	}
	return p, nil
}

// readMetrics makes do without the page. It has the same answers, and fewer words.
func readMetrics(body []byte) (page, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(body))
	if err != nil || families["yarn_node_info"] == nil {
		return page{}, errStranger
	}
	series := func(name string) []*dto.Metric { return families[name].GetMetric() }
	answer := func(name string) *bool {
		if len(series(name)) == 0 {
			return nil
		}
		return new(series(name)[0].GetGauge().GetValue() == 1)
	}
	p := page{Healthy: answer("yarn_node_healthy"), Ready: answer("yarn_node_ready"), Summary: "its status page is off"}
	p.NodeManager.Up = answer("yarn_nodemanager_up")
	if families["yarn_node_episodes_total"] != nil {
		p.Headline = string(Healthy)
		if p.Ready == nil && p.NodeManager.Up != nil {
			p.Headline = string(Unknown)
		}
	}
	for _, cause := range slices.Concat(series("yarn_node_unhealthy_cause"), series("yarn_node_unknown_cause")) {
		p.Summary = "cause: " + label(cause, "cause")
	}
	for _, start := range series("yarn_node_maintenance_start_timestamp_seconds") {
		p.Maintenance = timeOf(start)
	}
	for _, start := range series("yarn_node_condition_start_timestamp_seconds") {
		name := label(start, "condition")
		condition, isThis := health.Condition{Name: health.ConditionName(name), Since: timeOf(start), Summary: name}, func(m *dto.Metric) bool { return label(m, "condition") == name }
		if i := slices.IndexFunc(series("yarn_node_trouble_info"), isThis); i >= 0 {
			condition.Summary = label(series("yarn_node_trouble_info")[i], "summary")
			p.Conditions = slices.Insert(p.Conditions, 0, condition)
		} else {
			p.Conditions = append(p.Conditions, condition)
		}
	}
	return p, nil
}

func label(metric *dto.Metric, name string) string {
	if i := slices.IndexFunc(metric.GetLabel(), func(l *dto.LabelPair) bool { return l.GetName() == name }); i >= 0 {
		return metric.GetLabel()[i].GetValue()
	}
	return ""
}

func timeOf(metric *dto.Metric) time.Time { return time.Unix(int64(metric.GetGauge().GetValue()), 0) }

func (p page) describe(w Worker) Worker {
	w.Healthy, w.Ready, w.VerdictOnly, w.Why = p.Healthy, p.Ready, p.Headline == "", cmp.Or(p.HeadlineReason, p.Summary)
	if w.VerdictOnly && len(p.Problems) > 0 && verdictOf(p.Healthy) != health.Healthy {
		last := p.Problems[len(p.Problems)-1] // the first only counts the directories
		w.Why += " (" + last.Subject + ": " + last.Cause + ")"
	}
	if w.VerdictOnly && verdictOf(p.NodeManager.Up) == health.Unhealthy {
		if w.Ready = new(false); verdictOf(p.Healthy) != health.Unhealthy {
			w.Why = "the NodeManager is down"
		}
	}
	switch {
	case verdictOf(w.Healthy) == health.Unhealthy:
		w.Status = Unhealthy
	case verdictOf(w.Ready) == health.Unhealthy:
		w.Status = NotReady
	case w.Healthy == nil, p.Headline == string(Unknown):
		w.Status = Unknown
	default:
		w.Status, w.Why = Healthy, ""
	}
	for _, condition := range p.Conditions[:min(len(p.Conditions), maxConditions)] {
		w.Conditions = append(w.Conditions, condition.Name)
	}
	if len(p.Conditions) > 0 && w.Status != Unknown {
		w.Since, w.Why = p.Conditions[0].Since, p.Conditions[0].Summary
	}
	if !p.Maintenance.IsZero() {
		w.Status, w.Since, w.Why = Maintenance, p.Maintenance, strings.TrimSuffix("in maintenance: "+w.Why, ": ")
	}
	return w
}
