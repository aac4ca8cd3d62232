package collector

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/webclient"
)

// Metric is a prometheus.Desc that also shows its fields, for the manual and for the tests of the rules and boards.
type Metric struct {
	Name, Help string
	Type       prometheus.ValueType
	Labels     []string
	desc       *prometheus.Desc
}

// catalog is where topics declare their metrics.
type catalog struct {
	metrics []Metric
}

func (c *catalog) gauge(name, help string, labels ...string) Metric {
	return c.declare(name, help, prometheus.GaugeValue, labels)
}

func (c *catalog) counter(name, help string, labels ...string) Metric {
	return c.declare(name, help, prometheus.CounterValue, labels)
}

func (c *catalog) declare(name, help string, valueType prometheus.ValueType, labels []string) Metric {
	metric := Metric{name, help, valueType, labels, prometheus.NewDesc(name, help, labels, nil)}
	c.metrics = append(c.metrics, metric)
	return metric
}

func (m Metric) send(ch chan<- prometheus.Metric, value float64, labels ...string) {
	for i := range labels {
		labels[i] = escape.Lines(labels[i])
	}
	ch <- prometheus.MustNewConstMetric(m.desc, m.Type, value, labels...)
}

func (m Metric) sendBool(ch chan<- prometheus.Metric, value bool, labels ...string) {
	if value {
		m.send(ch, 1, labels...)
	} else {
		m.send(ch, 0, labels...)
	}
}

func (m Metric) sendUnlessZero(ch chan<- prometheus.Metric, count int, labels ...string) {
	if count != 0 {
		m.send(ch, float64(count), labels...)
	}
}

// The rest send nothing for a value that is unknown.

func (m Metric) sendKnown(ch chan<- prometheus.Metric, value *float64, labels ...string) {
	if value != nil {
		m.send(ch, *value, labels...)
	}
}

func (m Metric) sendAnswer(ch chan<- prometheus.Metric, answer *bool, labels ...string) {
	if answer != nil {
		m.sendBool(ch, *answer, labels...)
	}
}

func (m Metric) sendTime(ch chan<- prometheus.Metric, value time.Time, labels ...string) {
	if !value.IsZero() {
		m.send(ch, float64(value.UnixMilli())/1000, labels...)
	}
}

// sendFailure adds the error's cause as the last label.
func (m Metric) sendFailure(ch chan<- prometheus.Metric, err error, labels ...string) {
	if err != nil {
		m.send(ch, 1, append(labels, string(webclient.CauseOf(err)))...)
	}
}
