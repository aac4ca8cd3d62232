// Package collector turns a snapshot into metrics, one file for each collector. It is not a public API.
package collector

import (
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
)

// Metric describes one metric family.
type Metric struct {
	Name, Help string
	Type       dto.MetricType
	Labels     []string
	index      int
}

// Catalog lists every metric that some command exports, by name.
func Catalog() []Metric {
	all := slices.Concat(Node().Metrics(), Cluster().Metrics(), newProcess().Metrics())
	slices.SortFunc(all, func(a, b Metric) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b Metric) bool { return a.Name == b.Name })
}

// catalog is where collectors declare their metrics.
type catalog struct {
	metrics []*Metric
}

func (c *catalog) gauge(name, help string, labels ...string) *Metric {
	return c.declare(Metric{Name: name, Help: help, Type: dto.MetricType_GAUGE, Labels: labels})
}

func (c *catalog) counter(name, help string, labels ...string) *Metric {
	return c.declare(Metric{Name: name, Help: help, Type: dto.MetricType_COUNTER, Labels: labels})
}

func (c *catalog) declare(metric Metric) *Metric {
	metric.index = len(c.metrics)
	c.metrics = append(c.metrics, &metric)
	return &metric
}

// collector writes one topic's series from a snapshot of type S.
type collector[S any] interface {
	collect(snapshot S, out *sink)
}

// Set is the collectors of one command.
type Set[S any] struct {
	catalog    *catalog
	collectors []collector[S]
}

// Gather returns the snapshot's metric families, leaving out the empty ones.
func (s Set[S]) Gather(snapshot S) []*dto.MetricFamily {
	out := sink{families: make([]*dto.MetricFamily, len(s.catalog.metrics))}
	for _, c := range s.collectors {
		c.collect(snapshot, &out)
	}
	return slices.DeleteFunc(out.families, func(family *dto.MetricFamily) bool { return family == nil })
}

// Metrics lists what the set can export, in the order of its output.
func (s Set[S]) Metrics() []Metric {
	metrics := make([]Metric, len(s.catalog.metrics))
	for i, metric := range s.catalog.metrics {
		metrics[i] = *metric
	}
	return metrics
}
