package collector

import (
	"strconv"
	"time"
	"unicode/utf8"

	dto "github.com/prometheus/client_model/go"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/webclient"
)

// sink builds metric families directly. A registry would hash, check and sort every series on every scrape;
// the tests make those checks once instead.
type sink struct {
	families []*dto.MetricFamily
}

// add writes one series. Its label values are in the order of the metric's declaration.
func (s *sink) add(metric *Metric, value float64, labelValues ...string) {
	family := s.families[metric.index]
	if family == nil {
		family = &dto.MetricFamily{Name: &metric.Name, Help: &metric.Help, Type: &metric.Type}
		s.families[metric.index] = family
	}
	series := &dto.Metric{Label: make([]*dto.LabelPair, len(metric.Labels))}
	for i := range metric.Labels {
		series.Label[i] = &dto.LabelPair{Name: &metric.Labels[i], Value: new(validText(labelValues[i]))}
	}
	if metric.Type == dto.MetricType_COUNTER {
		series.Counter = &dto.Counter{Value: &value}
	} else {
		series.Gauge = &dto.Gauge{Value: &value}
	}
	family.Metric = append(family.Metric, series)
}

func (s *sink) addBool(metric *Metric, value bool, labelValues ...string) {
	if value {
		s.add(metric, 1, labelValues...)
	} else {
		s.add(metric, 0, labelValues...)
	}
}

// addKnown leaves the series out when the value is unknown.
func (s *sink) addKnown(metric *Metric, value *float64, labelValues ...string) {
	if value != nil {
		s.add(metric, *value, labelValues...)
	}
}

// addVerdict leaves the series out when the verdict is unknown.
func (s *sink) addVerdict(metric *Metric, verdict health.Verdict, labelValues ...string) {
	if verdict == health.Healthy || verdict == health.Unhealthy {
		s.addBool(metric, verdict == health.Healthy, labelValues...)
	}
}

// addFailure writes a series for a call that failed, with its cause as the last label.
func (s *sink) addFailure(metric *Metric, err error, labelValues ...string) {
	if err != nil {
		s.add(metric, 1, append(labelValues, string(webclient.CauseOf(err)))...)
	}
}

// addTime leaves the series out when the time is zero.
func (s *sink) addTime(metric *Metric, value time.Time, labelValues ...string) {
	if !value.IsZero() {
		s.add(metric, float64(value.UnixMilli())/1000, labelValues...)
	}
}

// validText escapes text that is not UTF-8. Replacing the bad bytes could give two paths one label.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
