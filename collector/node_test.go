package collector

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/node/nodetest"
	"yarn_health_exporter/internal/server"
	"yarn_health_exporter/internal/testenv"
)

// exposition returns the text of a scrape that passes a registry's checks and Prometheus's naming rules.
func exposition(t *testing.T, families []*dto.MetricFamily) string {
	t.Helper()
	var text strings.Builder
	if err := server.WriteMetrics(&text, families); err != nil {
		t.Fatal(err)
	}
	if _, err := (prometheus.Gatherers{prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, nil })}).Gather(); err != nil {
		t.Error(err)
	}
	if problems, err := promlint.New(strings.NewReader(text.String())).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, %v", problems, err)
	}
	return strings.NewReplacer(runtime.Version(), "go", `"`+version.GetRevision()+`",goversion`, `"",goversion`).Replace(text.String())
}

// requireAll fails for a metric that is declared, and so documented, but in none of the scrapes.
func requireAll(t *testing.T, metrics []Metric, scrapes ...string) {
	t.Helper()
	for _, metric := range metrics {
		if !slices.ContainsFunc(scrapes, func(scrape string) bool { return strings.Contains(scrape, "# TYPE "+metric.Name+" ") }) {
			t.Errorf("%s is never exported", metric.Name)
		}
	}
}

func TestNodeOutput(t *testing.T) {
	troubled := exposition(t, Node().Gather(nodetest.Troubled(t, "../fixtures/troubled")))
	unconfigured := exposition(t, Node().Gather(nodetest.Unconfigured()))
	testenv.Golden(t, "testdata/troubled.prom", troubled)
	testenv.Golden(t, "testdata/unconfigured.prom", unconfigured)
	requireAll(t, Node().Metrics(), troubled, unconfigured)
}

func TestProcessOutput(t *testing.T) {
	requireAll(t, newProcess().Metrics(), exposition(t, Process()()))
}
