package dashboards

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/testenv"
)

func TestEveryFirstScreenSaysWhetherWorkRunsAndWhyNot(t *testing.T) {
	const firstScreen = 20 // rows of the grid, of 38 px each
	for _, board := range []string{"yarn-fleet/", "yarn-node/", "yarn-resourcemanager/", "yarn-history/"} {
		for _, metric := range []string{
			"yarn_cluster_ready", "yarn_cluster_condition_blocking", "yarn_cluster_trouble_info", "yarn_cluster_pending_applications",
			"yarn_status:code", "yarn_node_trouble_info", "yarn_cluster_node_trouble_info", "yarn_nodemanager_container_ends_total",
		} {
			if !slices.ContainsFunc(queries(t), func(q Query) bool {
				return strings.HasPrefix(q.Name, board) && !q.Variable && q.Bottom <= firstScreen && strings.Contains(q.Expr, metric+"{")
			}) {
				t.Errorf("%s does not show %s on its first screen", board, metric)
			}
		}
	}
}

func TestEveryGraphReadsItsWholeStep(t *testing.T) {
	fixedWindow := regexp.MustCompile(`\[\d|offset \d`)
	// These only draw a setting, as a line.
	limit := regexp.MustCompile(`yarn_cluster_expected_nodes|_max_utilization_ratio|_heap_max_bytes|_max_fds|_max_buffer_bytes`)
	for _, q := range queries(t) {
		followsStep := strings.Contains(q.Expr, "[$__interval") || strings.Contains(q.Expr, "[$__rate_interval]") || limit.MatchString(q.Expr)
		if q.OverTime && (fixedWindow.MatchString(q.Expr) || !followsStep) {
			t.Errorf("%s skips what happens between two points: %s", q.Name, q.Expr)
		}
	}
}

// TestShortTroubleShowsOverALongRange looks at the point at 45 minutes of a graph whose point before is at 15.
func TestShortTroubleShowsOverALongRange(t *testing.T) {
	const rises, falls, appears = "0x19 1x1 0x23", "1x19 0x1 1x23", "_x20 1x1 stale" // for two minutes, from the 20th
	test := promtoolTest{Interval: "1m"}
	for series, values := range map[string]string{
		`up{}`:                                                         "1x45",
		`yarn_node_info{yarn_node="w1"}`:                               "1x45",
		`yarn_node_healthy{}`:                                          falls,
		`yarn_node_status{status="unhealthy"}`:                         appears,
		`yarn_node_unhealthy_cause{cause="script"}`:                    appears,
		`yarn_shuffle_up{aux_service="mapreduce_shuffle"}`:             falls,
		`yarn_dir_utilization_ratio{kind="local", path="/d"}`:          rises,
		`yarn_resourcemanager_up{rm_id="rm1"}`:                         falls,
		`yarn_resourcemanager_active{rm_id="rm1"}`:                     falls,
		`yarn_state_store_stalled{}`:                                   rises,
		`yarn_cluster_condition_blocking{condition="scheduler_stuck"}`: appears,
		`yarn_incident_ongoing{yarn_node="w1", cause="disks"}`:         appears,
	} {
		series = strings.Replace(series, "{", `{job="workers", instance="w1", `, 1)
		test.Input = append(test.Input, testenv.InputSeries{Series: series, Values: values})
	}
	wanted := map[string]float64{
		"yarn-fleet/Nodes by status/D":                      1,
		"yarn-fleet/Nodes by cause/A":                       1,
		"yarn-fleet/Most troubled nodes/A":                  3,
		"yarn-fleet/Unhealthy nodes, by who says so/A":      1,
		"yarn-node/Verdicts/A":                              0,
		"yarn-node/Who answers/B":                           0,
		"yarn-node/Local utilisation/A":                     1,
		"yarn-resourcemanager/Who was active/A":             0,
		"yarn-resourcemanager/Stalls/A":                     1,
		"yarn-history/Incidents over time/A":                1,
		"yarn-history/The cluster's conditions over time/A": 1,
	}
	for _, q := range queries(t) {
		if want, ok := wanted[q.Name]; ok {
			test.expect(q.Name, "sum("+q.With(Selection{Cluster: ".*", Node: "w1", Range: 45 * time.Minute, Step: 30 * time.Minute})+")", want)
			delete(wanted, q.Name)
		}
	}
	for name := range wanted {
		t.Errorf("no board has the query %s", name)
	}
	rules, _ := filepath.Abs(ruleFiles)
	testenv.RuleTestFile{RuleFiles: []string{rules}, Tests: []testenv.RuleTest{testenv.RuleTest(test)}}.Run(t)
}
