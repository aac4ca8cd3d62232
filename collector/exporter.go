package collector

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// Exporter returns a registry with the metrics about the serving process.
// A textfile must not have them, as they would collide with node_exporter's.
func Exporter(droppedLogLines func() float64) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "yarn_health_exporter_log_lines_dropped_total", Help: "Log lines that were dropped because standard error did not take them.",
		}, droppedLogLines),
	)
	return registry
}
