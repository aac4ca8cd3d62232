package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/fleet/digest"
)

const (
	// A worker's reply is outside text, so its conditions are bounded, and each sentence is cut at maxText characters.
	maxConditions  = 20
	maxText        = 300
	refusedBecause = "its request to the NodeManager fails: "
)

var errStranger = errors.New("its reply is not that of a worker's exporter")

// page is a worker's digest, or the same from the /status.json of an older exporter. The first release has no Headline, Ready or Conditions.
type page struct {
	digest.Digest
	Summary     string
	Problems    []struct{ Subject, Cause string }
	NodeManager struct {
		Up    *bool
		Error string
	}
}

func readDigest(body []byte) (p page, _ error) {
	if json.Unmarshal(body, &p.Digest) != nil || p.Details == nil || p.Headline == "" {
		return page{}, errStranger
	}
	if err := p.Details.Validate(); err != nil {
		return page{}, fmt.Errorf("%w: %w", errStranger, err)
	}
	slices.SortStableFunc(p.Details.Batches, func(a, b digest.Batch) int { return cmp.Compare(b.Age, a.Age) })
	return p, nil
}

func readPage(body []byte) (p page, _ error) {
	if json.Unmarshal(body, &p) != nil || p.Summary == "" || p.Details != nil {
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
	p := page{Summary: "its status page is off"}
	p.Healthy, p.Ready = answer("yarn_node_healthy"), answer("yarn_node_ready")
	p.NodeManager.Up = answer("yarn_nodemanager_up")
	for _, failure := range series("yarn_nodemanager_request_error") {
		if label(failure, "api") == "info" {
			p.NodeManager.Error = label(failure, "cause")
			p.Summary = refusedBecause + p.NodeManager.Error
		}
	}
	if status := series("yarn_node_status"); len(status) > 0 {
		p.Headline = label(status[0], "status")
	} else if families["yarn_node_episodes_total"] != nil { // an exporter of version 0.1.0 with readiness, but no status
		p.Headline = string(p.statusOfOldExporter(p.NodeManager.Up != nil || p.NodeManager.Error != ""))
	}
	for _, cause := range slices.Concat(series("yarn_node_unhealthy_cause"), series("yarn_node_unknown_cause")) {
		p.Summary = "cause: " + label(cause, "cause")
	}
	for _, start := range series("yarn_node_maintenance_start_timestamp_seconds") {
		p.Maintenance = timeOf(start)
	}
	for _, start := range series("yarn_node_condition_start_timestamp_seconds") {
		name := label(start, "condition")
		cond, isThis := condition.Condition{Name: condition.Name(name), Since: timeOf(start), Summary: name}, func(m *dto.Metric) bool { return label(m, "condition") == name }
		if i := slices.IndexFunc(series("yarn_node_trouble_info"), isThis); i >= 0 {
			cond.Summary = label(series("yarn_node_trouble_info")[i], "summary")
			p.Conditions = slices.Insert(p.Conditions, 0, cond)
		} else {
			p.Conditions = append(p.Conditions, cond)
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

// statusOfOldExporter is for one that gives only its two answers.
func (p page) statusOfOldExporter(readinessAsked bool) condition.Status {
	readiness := condition.Healthy
	if p.Ready == nil && readinessAsked {
		readiness = condition.Unknown
	} else if p.Ready != nil && !*p.Ready {
		readiness = condition.NotReady
	}
	return condition.Worse(condition.StatusOf(p.Healthy), readiness)
}

// withReadiness gives the page of the first release what later ones have.
func (p page) withReadiness() page {
	if p.NodeManager.Up != nil && !*p.NodeManager.Up {
		p.Ready = new(false)
	}
	status := p.statusOfOldExporter(p.NodeManager.Error != "")
	p.Headline = string(status)
	switch {
	case status == condition.NotReady:
		p.HeadlineReason = "the NodeManager is down"
	case status == condition.Unknown && p.Healthy != nil:
		p.HeadlineReason = refusedBecause + p.NodeManager.Error
	case len(p.Problems) > 0:
		last := p.Problems[len(p.Problems)-1] // the first only counts the directories
		p.HeadlineReason = p.Summary + " (" + last.Subject + ": " + last.Cause + ")"
	}
	return p
}

// shortText is for all that a worker says.
func shortText(text string) string { return escape.Short(escape.Secrets(text), maxText) }

// describe fills in the worker's own answers, and returns its own conditions.
func (p page) describe(w *Worker) (own condition.List) {
	w.VerdictOnly = p.Headline == ""
	if w.VerdictOnly {
		p = p.withReadiness()
	}
	w.Healthy, w.Ready, w.maintenance = p.Healthy, p.Ready, p.Maintenance
	w.Judged = condition.ParseStatus(p.Headline)
	if w.Judged != condition.Healthy {
		w.Why = shortText(cmp.Or(p.HeadlineReason, p.Summary))
	}
	for _, cond := range p.Conditions[:min(len(p.Conditions), maxConditions)] {
		kept := condition.Condition{Name: condition.Name(shortText(string(cond.Name))), Since: cond.Since, Summary: shortText(cond.Summary)}
		if len(cond.Quotes) > 0 {
			kept.Quotes = []condition.Quote{{Time: cond.Quotes[0].Time, Text: escape.Gist(escape.Secrets(cond.Quotes[0].Text), maxText)}}
		}
		own, w.Conditions = append(own, kept), append(w.Conditions, kept.Name)
	}
	if len(own) > 0 && w.Judged != condition.Unknown {
		w.Since, w.Why = own[0].Since, own[0].Summary
	}
	if p.Details != nil {
		w.Proven, w.Filler = p.Details.Proven, p.Details.Filler.String()
	}
	return own
}
