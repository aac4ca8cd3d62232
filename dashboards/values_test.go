package dashboards

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/testenv"
)

const ruleFiles = "../rules/*.yml"

func queries(t *testing.T) []Query {
	t.Helper()
	all, err := Queries()
	if err != nil || len(all) == 0 {
		t.Fatalf("%d queries: %v", len(all), err)
	}
	return all
}

// wantedSums gives the sum of a query's series at the end of testdata's 45 minutes, with w1 as the node.
func wantedSums() map[string]float64 {
	return map[string]float64{
		"yarn-fleet/Healthy share/A":                   1.0 / 6,
		"yarn-fleet/Cluster/A":                         0,
		"yarn-fleet/The cluster's conditions/A":        1 + 0,
		"yarn-fleet/The cluster's conditions/B":        2,
		"yarn-fleet/Why containers died, last 15m/A":   15 * 120,
		"yarn-fleet/Why containers died, last 15m/B":   1,
		"yarn-fleet/Healthy/A":                         1,
		"yarn-fleet/Unhealthy/A":                       1,
		"yarn-fleet/Not ready/A":                       0,
		"yarn-fleet/Filling soonest/A":                 1800,
		"yarn-fleet/Waiting applications/A":            3,
		"yarn-history/Cannot work/A":                   1,
		"yarn-fleet/Down/A":                            2,
		"yarn-fleet/Unknown/A":                         2,
		"yarn-fleet/In maintenance/A":                  1,
		"yarn-fleet/Nodes in trouble/A":                3 + 4 + 1 + 1 + 4,
		"yarn-fleet/Nodes in trouble/C":                3 + 4 + 1 + 1 + 4,
		"yarn-fleet/Nodes by ResourceManager state/A":  7,
		"yarn-fleet/Most troubled nodes/A":             3 + 4 + 1 + 1 + 4,
		"yarn-fleet/Least room left/A":                 2 * 1800,
		"yarn-fleet/Fewest spare directories/B":        2,
		"yarn-fleet/Unhealthy nodes, by who says so/A": 2,
		"yarn-fleet/Unhealthy nodes, by who says so/B": 0,
		"yarn-fleet/Unhealthy nodes, by who says so/C": 1,

		"yarn-history/Why containers died, last 15m/A": 15 * 120,
		"yarn-history/Nodes with an incident/A":        2,
		"yarn-history/Failed containers/A":             30 + 12,
		"yarn-history/Failed tasks/A":                  50,
		"yarn-history/Containers killed/A":             4,
		"yarn-history/Failed applications/A":           2,
		"yarn-history/Node-hours lost/A":               (10 + 6) / 60.0,
		"yarn-history/Core-hours lost/A":               16,
		"yarn-history/Users who filled disks/A":        1,
		"yarn-history/Users who filled disks/B":        900,

		"yarn-node/Status/A":                             3,
		"yarn-node/Verdict/A":                            0,
		"yarn-node/ResourceManager says/A":               0,
		"yarn-node/Verdicts/C":                           1,
		"yarn-node/What is wrong/A":                      9,
		"yarn-node/Good local directories/A":             0.5,
		"yarn-node/Least log headroom/A":                 -500,
		"yarn-node/Local utilisation/B":                  0.8,
		"yarn-node/Each script/E":                        20,
		"yarn-node/Run time as a share of the timeout/A": 0.25,
		"yarn-node/Against the other workers/A":          1,
		"yarn-node/Time in GC/A":                         0.05,

		"yarn-resourcemanager/Active ResourceManagers/A": 1,
		"yarn-resourcemanager/Failovers/A":               1,
		"yarn-resourcemanager/In NEW_SAVING/A":           12,
		"yarn-resourcemanager/Suspects/A":                40 * 60 * 1000,
		"yarn-resourcemanager/Who was active/A":          3 + 2 + 0,
		"yarn-resourcemanager/Store writes/A":            0,
	}
}

type promtoolTest testenv.RuleTest

// scrape adds a file's series under a target's labels. A line with KIND stands for both kinds of directory.
func (p *promtoolTest) scrape(t *testing.T, file, targetLabels string) {
	text, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		series, values, ok := strings.Cut(strings.TrimSpace(line), "} ")
		if !ok {
			continue
		}
		if !strings.Contains(values, "x") {
			values += "+0x45"
		}
		series = strings.Replace(series, "{", "{"+targetLabels+",", 1) + "}"
		p.Input = append(p.Input, testenv.InputSeries{Series: strings.ReplaceAll(series, "KIND", "local"), Values: values})
		if strings.Contains(series, "KIND") {
			p.Input = append(p.Input, testenv.InputSeries{Series: strings.ReplaceAll(series, "KIND", "log"), Values: values})
		}
	}
}

// expect puts the query's name in a label, so that promtool's report shows it.
func (p *promtoolTest) expect(name, expr string, want float64) {
	p.Checks = append(p.Checks, testenv.ExprCheck{
		Expr: fmt.Sprintf(`label_replace(%s, "query", %q, "", "")`, expr, strings.ReplaceAll(name, "$", "")), At: "45m",
		Samples: []testenv.Sample{{Labels: "{query=" + strconv.Quote(strings.ReplaceAll(name, "$", "")) + "}", Value: want}},
	})
}

// TestQueriesGiveTheRightValuesOnAnySite holds three like clusters in one Prometheus. Every query must
// find data, and the same data with one `cluster` replica, with two, and without a yarn_cluster label.
func TestQueriesGiveTheRightValuesOnAnySite(t *testing.T) {
	test := promtoolTest{Interval: "1m"}
	for _, labels := range []string{`yarn_cluster="single",`, `yarn_cluster="replicated", env="prod",`, ""} {
		test.scrape(t, "workers.series", labels+`job="workers"`)
		test.scrape(t, "cluster.series", labels+`job="masters", instance="m1"`)
	}
	test.scrape(t, "cluster.series", `yarn_cluster="replicated", env="prod", job="masters", instance="m2"`)

	wanted := wantedSums()
	for _, q := range queries(t) {
		in := func(function, cluster string) string {
			return function + "(" + q.With(Selection{cluster, "w1", 40 * time.Minute, time.Minute, 4 * time.Minute}) + ")"
		}
		test.expect(q.Name+" in all clusters", in("group", ".*"), 1)
		if want, ok := wanted[q.Name]; ok {
			test.expect(q.Name, "round(1000 * "+in("sum", "single")+")", math.Round(1000*want))
			delete(wanted, q.Name)
		}
		if q.Variable {
			continue
		}
		for _, other := range []string{"replicated", ""} {
			same := fmt.Sprintf("(%s == bool %s) * (abs(%s - %s) < bool 1e-6)", in("count", "single"), in("count", other), in("sum", "single"), in("sum", other))
			test.expect(q.Name+" in cluster '"+other+"'", same, 1)
		}
	}
	for name := range wanted {
		t.Errorf("no board has the query %s", name)
	}

	rules, _ := filepath.Abs(ruleFiles)
	testenv.RuleTestFile{RuleFiles: []string{rules}, Tests: []testenv.RuleTest{testenv.RuleTest(test)}}.Run(t)
}
