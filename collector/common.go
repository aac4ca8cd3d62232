package collector

import (
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe"
)

// common is what both commands say about themselves and their configuration.
type common struct {
	build, success, duration, valid, failure, findings Metric
}

func newCommon(c *catalog) common {
	return common{
		build:    c.gauge("yarn_health_exporter_build_info", "Always 1; the labels describe this build.", "version", "revision", "goversion"),
		success:  c.gauge("yarn_health_exporter_collector_success", "Whether this part of the scrape could be gathered.", "collector"),
		duration: c.gauge("yarn_health_exporter_collector_duration_seconds", "How long this part of the scrape took.", "collector"),
		valid:    c.gauge("yarn_config_valid", "Whether the Hadoop configuration was valid when it was last read."),
		failure: c.gauge("yarn_config_error", "1 while the configuration is invalid. Causes: missing, unreadable, malformed, too_large, bad_value.",
			"file", "key", "cause"),
		findings: c.gauge("yarn_config_findings", "Findings of this kind in the configuration. The status page lists them.", "kind"),
	}
}

func (m common) update(config settings.Status, parts []probe.CollectorResult, ch chan<- prometheus.Metric) {
	m.build.send(ch, 1, version.Version, version.GetRevision(), runtime.Version())
	for _, part := range parts {
		m.success.sendBool(ch, part.Err == nil, part.Name)
		m.duration.send(ch, part.Duration.Seconds(), part.Name)
	}
	m.valid.sendBool(ch, config.Err == nil)
	if err := config.Err; err != nil {
		m.failure.send(ch, 1, err.Source.File, err.Key, string(err.Cause))
	}
	counts := map[settings.FindingKind]float64{}
	for _, finding := range config.Findings {
		counts[finding.Kind]++
	}
	for kind, count := range counts {
		m.findings.send(ch, count, string(kind))
	}
}
