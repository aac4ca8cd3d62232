// Package collector has the prometheus.Collectors that show a snapshot, one file for each topic. It is not a public API.
package collector

import (
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// topic is some related metrics. Update only reads the snapshot.
type topic[Snapshot any] interface {
	Update(Snapshot, chan<- prometheus.Metric)
}

// Set is some topics, and the metrics that they have declared.
type Set[Snapshot any] struct {
	catalog *catalog
	topics  []topic[Snapshot]
}

// Metrics lists what the set can export.
func (s Set[Snapshot]) Metrics() []Metric { return s.catalog.metrics }

// Gather collects one snapshot through a registry of its own. On an error it still returns the series that are sound.
func (s Set[Snapshot]) Gather(snapshot Snapshot) ([]*dto.MetricFamily, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(snapshotCollector[Snapshot]{s, snapshot})
	return registry.Gather()
}

// snapshotCollector is the prometheus.Collector for one snapshot.
type snapshotCollector[Snapshot any] struct {
	Set[Snapshot]
	snapshot Snapshot
}

// Describe sends nothing, which makes this an unchecked collector. It is alone in its registry, so nothing can collide with it,
// and registering every descriptor anew would be 3% of a scrape. Gather still checks the series.
func (snapshotCollector[Snapshot]) Describe(chan<- *prometheus.Desc) {}

func (c snapshotCollector[Snapshot]) Collect(ch chan<- prometheus.Metric) {
	for _, topic := range c.topics {
		topic.Update(c.snapshot, ch)
	}
}
