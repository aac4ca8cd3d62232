//go:build e2e

package lab

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics is the samples of one scrape.
type Metrics model.Vector

// ParseMetrics reads Prometheus's text format. Bad text, or a series that appears twice, ends the test.
func ParseMetrics(t testing.TB, text string) Metrics {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	Must(t, err)
	var metrics Metrics
	seen := map[model.Fingerprint]bool{}
	for _, family := range families {
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		Must(t, err)
		for _, sample := range samples {
			series := sample.Metric.Fingerprint()
			if seen[series] {
				t.Fatalf("%v appears twice", sample.Metric)
			}
			seen[series] = true
		}
		metrics = append(metrics, samples...)
	}
	return metrics
}

// Select returns the series of a metric that have the labels, given as name, value, name, value.
func (m Metrics) Select(name string, labels ...string) Metrics {
	var selected Metrics
	for _, sample := range m {
		matches := string(sample.Metric[model.MetricNameLabel]) == name
		for i := 0; matches && i < len(labels); i += 2 {
			matches = string(sample.Metric[model.LabelName(labels[i])]) == labels[i+1]
		}
		if matches {
			selected = append(selected, sample)
		}
	}
	return selected
}

// Value is the value of the one series that Select finds.
func (m Metrics) Value(name string, labels ...string) (float64, error) {
	selected := m.Select(name, labels...)
	if len(selected) != 1 {
		return 0, fmt.Errorf("%d series match %s%q, want one; the metric has %v", len(selected), name, labels, m.Select(name))
	}
	return float64(selected[0].Value), nil
}

// Is returns an error unless Value is want.
func (m Metrics) Is(want float64, name string, labels ...string) error {
	got, err := m.Value(name, labels...)
	if err == nil && got != want {
		err = fmt.Errorf("%s%q is %v, want %v", name, labels, got, want)
	}
	return err
}

// Absent returns an error if Select finds anything.
func (m Metrics) Absent(name string, labels ...string) error {
	if selected := m.Select(name, labels...); len(selected) > 0 {
		return fmt.Errorf("want no such series, got %v", selected)
	}
	return nil
}
