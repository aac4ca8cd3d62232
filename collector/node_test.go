package collector

import (
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/node/nodetest"
	"yarn_health_exporter/internal/testenv"
)

// exposition returns the text of a scrape that passes a registry's checks and Prometheus's naming rules.
func exposition[Snapshot any](t *testing.T, gather func(Snapshot) ([]*dto.MetricFamily, error), snapshot Snapshot) string {
	t.Helper()
	families, err := gather(snapshot)
	if err != nil {
		t.Error(err)
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			t.Fatal(err)
		}
	}
	if problems, err := promlint.New(strings.NewReader(text.String())).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, %v", problems, err)
	}
	return strings.NewReplacer(runtime.Version(), "go", `revision="`+version.GetRevision()+`"`, `revision=""`).Replace(text.String())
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
	troubled := exposition(t, Node().Gather, nodetest.Troubled(t, "../fixtures/troubled"))
	unconfigured := exposition(t, Node().Gather, nodetest.Unconfigured())
	testenv.Golden(t, "testdata/troubled.prom", troubled)
	testenv.Golden(t, "testdata/unconfigured.prom", unconfigured)

	relaying := nodetest.Troubled(t, "../fixtures/troubled")
	relaying.Scripts[0].NotRunReason = "the NodeManager is running it"
	relaying.Conditions = append(relaying.Conditions, condition.Condition{Name: judge.ContainersFailing})
	relaying.Episodes.Incidents = costlyIncidents()
	requireAll(t, Node().Metrics(), troubled, unconfigured, exposition(t, Node().Gather, relaying))
}

func TestExporterOutput(t *testing.T) {
	registry, _ := Exporter(func() float64 { return 3 })
	scrape := exposition(t, (*prometheus.Registry).Gather, registry)
	for _, want := range []string{"\nprocess_max_fds ", "\ngo_memstats_alloc_bytes ", "\nyarn_health_exporter_log_lines_dropped_total 3\n"} {
		if !strings.Contains(scrape, want) {
			t.Errorf("no %q in:\n%s", want, scrape)
		}
	}
}

func TestWhatCannotBeReadIsAbsent(t *testing.T) {
	snapshot := nodetest.Unconfigured()
	snapshot.MaintenanceErr = fs.ErrPermission
	scrape := exposition(t, Node().Gather, snapshot)
	if strings.Contains(scrape, "yarn_node_maintenance") || strings.Contains(scrape, "yarn_nodemanager_processes") {
		t.Errorf("got:\n%s", scrape)
	}
}
