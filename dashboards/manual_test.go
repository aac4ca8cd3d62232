package dashboards

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/testenv"
)

// manualQueries are by their titles.
func manualQueries(t *testing.T) map[string]string {
	t.Helper()
	manual, err := os.ReadFile("../docs/history.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| (.+) \\| `(.+\\[12h.+)` \\|$").FindAllStringSubmatch(string(manual), -1) {
		shown[row[1]] = row[2]
	}
	if len(shown) < 5 {
		t.Fatalf("the manual has %d queries", len(shown))
	}
	return shown
}

func TestTheManualsQueriesAreTheBoards(t *testing.T) {
	// Grafana takes its times in milliseconds.
	plain := strings.NewReplacer(`{yarn_cluster=~""}`, "", `yarn_cluster=~"", `, "", "43200s", "12h", "(1000 * ", "(")
	for _, expr := range manualQueries(t) {
		if !slices.ContainsFunc(queries(t), func(q Query) bool {
			onBoard := plain.Replace(q.With(Selection{Range: 12 * time.Hour}))
			return onBoard == expr || strings.HasSuffix(onBoard, ") ("+expr+")") // a table wraps each column in max by
		}) {
			t.Errorf("no board has the query %s", expr)
		}
	}
}

func TestTheManualTellsANight(t *testing.T) {
	const w1, w2, w3 = `yarn_node="w1", cause="containers"`, `yarn_node="w2", cause="containers"`, `yarn_node="w3", cause="containers"`
	const w4 = `yarn_node="w4", cause="disks"`
	want := map[string]map[string]float64{
		"Which nodes, and why": {
			w1 + `, summary="12 of 12 failed: no libgomp"`: 600, w2 + `, summary="cannot start: /data/usercache"`: 300,
			w3 + `, summary="40 of 40 failed: no python3"`: 900, w4 + `, summary="the disks are full"`: 14,
		},
		"From, in Unix time":                  {w1: 60, w2: 600, w3: 1200, w4: 1810},
		"Until":                               {w1: 660, w2: 905, w3: 2280, w4: 1824},
		"Failed containers":                   {w1: 30 + 20, w2: 25, w3: 40 + 22 + 10},
		"Failed task attempts":                {w1: 9},
		"Containers that YARN killed":         {w4: 1},
		"Failed applications":                 {`user="ann"`: 2, `user="eve"`: 1},
		"The cluster's own trouble":           {`condition="queue_limit", summary="etl is held"`: 1},
		"Who filled disks, on how many nodes": {`user="dan", application="application_1_9"`: 1},
	}
	test := promtoolTest{Interval: "1m"}
	test.scrape(t, "night.series", `yarn_cluster="prod"`)
	shown := manualQueries(t)
	for title, expr := range shown {
		check := testenv.ExprCheck{Expr: expr, At: "8h"}
		for labels, value := range want[title] {
			check.Samples = append(check.Samples, testenv.Sample{Labels: `{yarn_cluster="prod", ` + labels + "}", Value: value})
		}
		test.Checks = append(test.Checks, check)
	}
	if len(shown) != len(want) {
		t.Errorf("the manual has %d queries, want %d", len(shown), len(want))
	}
	testenv.RuleTestFile{Tests: []testenv.RuleTest{testenv.RuleTest(test)}}.Run(t)
}
