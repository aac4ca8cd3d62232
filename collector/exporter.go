package collector

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// Exporter returns a registry with the metrics about the serving process. setScheme says whether it serves http or https.
// A textfile must not have them, as they would collide with node_exporter's.
func Exporter(droppedLogLines func() float64) (_ *prometheus.Registry, setScheme func(string)) {
	web := prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "yarn_health_exporter_web_info", Help: "Always 1; the label is http or https, for the links in notifications and boards.",
	}, []string{"scheme"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		web,
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "yarn_health_exporter_log_lines_dropped_total", Help: "Log lines that were dropped because standard error did not take them.",
		}, droppedLogLines),
	)
	return registry, func(scheme string) { web.WithLabelValues(scheme).Set(1) }
}
