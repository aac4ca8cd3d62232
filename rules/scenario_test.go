package rules_test

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"yarn_health_exporter/internal/testenv"
)

// tick is the time between evaluations, and by default between scrapes, as in the examples.
const tick = 30 * time.Second

// scenario is a promtool scenario that is too large to write out. It plays Prometheus: a scrape that fails sets `up` to 0 and ends the target's series.
type scenario struct {
	length time.Duration
	series []testenv.InputSeries
	// thresholds replaces the text of thresholds.yml.
	thresholds string
	// noFallback leaves fallback.yml out.
	noFallback bool
	// quiet has the times at which nothing may be firing.
	quiet []time.Duration
	// never has queries that may have no result at any time.
	never []string
}

// reading gives a series' value at a time. It is absent if the text is empty.
type reading func(at time.Duration) string

func always(value float64) reading { return changes(0, "", fmt.Sprint(value)) }

func changes(when time.Duration, before, after string) reading {
	return func(at time.Duration) string {
		if at < when {
			return before
		}
		return after
	}
}

func during(from, to time.Duration, inside, outside string) reading {
	return func(at time.Duration) string {
		if from <= at && at < to {
			return inside
		}
		return outside
	}
}

// counts is a counter that rises by so much a minute, and by so much from some time on.
func counts(before float64, when time.Duration, after float64) reading {
	return func(at time.Duration) string {
		return fmt.Sprint(int(before*min(at, when).Minutes() + after*max(0, at-when).Minutes()))
	}
}

// target is one exporter. Its up reading may also be "gone", for a target that discovery has dropped, or "" while nothing is scraped.
type target struct {
	labels  string
	up      reading
	metrics map[string]reading // by `name{labels}`, or by name
}

func (s *scenario) scrape(t target) {
	for name, value := range t.metrics {
		s.add(name, t, value)
	}
	s.add("up", t, nil)
}

func (s *scenario) add(name string, t target, value reading) {
	var values []string
	present := false
	for at := time.Duration(0); at <= s.length; at += tick {
		up, text := t.up(at), ""
		switch {
		case up == "":
			values = append(values, "_")
			continue
		case value == nil && up != "gone":
			text = up
		case up == "1":
			text = value(at)
		}
		end := "_"
		if present {
			end = "stale"
		}
		values, present = append(values, cmp.Or(text, end)), text != ""
	}
	name, labels, _ := strings.Cut(strings.TrimSuffix(name, "}"), "{")
	s.series = append(s.series, testenv.InputSeries{Series: name + "{" + t.labels + "," + labels + "}", Values: strings.Join(values, " ")})
}

// workers adds w0, w1 and so on, each healthy and ready until change says otherwise.
func (s *scenario) workers(cluster string, count int, change func(i int, w *target)) {
	for i := range count {
		w := target{fmt.Sprintf(`job="workers",yarn_cluster=%q,instance="w%d:10842"`, cluster, i), always(1), map[string]reading{
			fmt.Sprintf(`yarn_node_info{yarn_node="w%d"}`, i): always(1), "yarn_node_healthy": always(1), "yarn_node_enforced_healthy": always(1),
			"yarn_nodemanager_reported_healthy": always(1), "yarn_nodemanager_up": always(1), "yarn_shuffle_up": always(1), "yarn_node_ready": always(1),
		}}
		change(i, &w)
		s.scrape(w)
	}
}

func nothing(int, *target) {}

func (t *target) set(value reading, names ...string) {
	for _, name := range names {
		t.metrics[name] = value
	}
}

func (t *target) unhealthy() {
	t.set(changes(fault, "1", "0"), "yarn_node_healthy", "yarn_node_enforced_healthy", "yarn_nodemanager_reported_healthy", "yarn_node_ready")
	t.set(changes(fault, "", "1"), `yarn_node_condition_blocking{condition="unhealthy"}`)
}

func (t *target) nodeManagerDown(from, to time.Duration) {
	t.set(during(from, to, "0", "1"), "yarn_nodemanager_up", "yarn_shuffle_up", "yarn_node_ready")
	t.set(during(from, to, "", "1"), "yarn_nodemanager_reported_healthy")
	t.set(secondsIn([]spell{{from, to}}), "yarn_shuffle_down_seconds")
}

// has gives a worker a condition from the fault on. blocks is "1", or "0" for a warning.
func (t *target) has(condition, blocks string) {
	labels := fmt.Sprintf("{condition=%q}", condition)
	t.set(changes(fault, "", "1"), "yarn_node_condition"+labels)
	t.set(changes(fault, "", blocks), "yarn_node_condition_blocking"+labels)
}

// replica is a `cluster` exporter that expects count nodes, and lists each in the state that it is given.
func replica(labels string, count int, state func(i int) reading) target {
	r := target{`job="cluster",` + labels, always(1), map[string]reading{
		"yarn_cluster_info": always(1), "yarn_cluster_active_resourcemanagers": always(1),
		`yarn_cluster_nodes{state="RUNNING"}`: always(1), "yarn_cluster_expected_nodes": always(float64(count)),
	}}
	for i := range count {
		for _, name := range slices.Compact([]string{state(i)(0), state(i)(forever)}) {
			r.metrics[fmt.Sprintf(`yarn_cluster_node_state{yarn_node="w%d",state=%q}`, i, name)] = func(at time.Duration) string {
				if state(i)(at) == name {
					return "1"
				}
				return ""
			}
		}
	}
	return r
}

const (
	forever       = 1000 * time.Hour
	clusterLabels = `yarn_cluster="a",instance="m:10888"`
)

// leave makes the first few nodes change from RUNNING to a state.
func leave(few int, when time.Duration, state string) func(int) reading {
	return func(i int) reading {
		if i < few {
			return changes(when, "RUNNING", state)
		}
		return changes(forever+1, "RUNNING", "")
	}
}

// fired says that so many alerts of a name began to fire, by a time or else in the whole scenario.
type fired struct {
	alert string
	count int
	by    time.Duration
}

// expect fails unless just these alerts fire. The ruler adds a label of its own to every record, which must change nothing.
func (s *scenario) expect(t *testing.T, want ...fired) {
	t.Helper()
	const firings = `sum by (alertname) (count_over_time((ALERTS{alertstate="firing"%s} unless ALERTS{alertstate="firing"} offset 30s)[12h:30s]))`
	checks := []testenv.ExprCheck{{Expr: fmt.Sprintf(firings, ""), At: s.length.String()}}
	for _, w := range want {
		found := testenv.Sample{Labels: "{alertname=" + strconv.Quote(w.alert) + "}", Value: float64(w.count)}
		checks[0].Samples = append(checks[0].Samples, found)
		if w.by > 0 {
			checks = append(checks, testenv.ExprCheck{Expr: fmt.Sprintf(firings, ",alertname="+strconv.Quote(w.alert)), At: w.by.String(), Samples: []testenv.Sample{found}})
		}
	}
	for _, at := range s.quiet {
		checks = append(checks, testenv.ExprCheck{Expr: `ALERTS{alertstate="firing"}`, At: at.String()})
	}
	for _, query := range s.never {
		checks = append(checks, testenv.ExprCheck{Expr: "count_over_time((" + query + ")[12h:30s])", At: s.length.String()})
	}
	rules := shipped(t)
	if s.noFallback {
		rules = rules.without("yarn-fallback")
	}
	if s.thresholds != "" {
		rules = rules.without("yarn-thresholds")
		rules.Groups = append(rules.Groups, parsePack(t, "thresholds", s.thresholds).Groups...)
	}
	for _, g := range rules.Groups {
		for i, r := range g.Rules {
			if r.Record != "" {
				g.Rules[i].Labels = map[string]string{"ruler": "one"}
				maps.Copy(g.Rules[i].Labels, r.Labels)
			}
		}
	}
	ruleText, err := yaml.Marshal(rules)
	if err != nil {
		t.Fatal(err)
	}
	order := []string{"yarn-thresholds", "yarn-inventory", "yarn-fallback", "yarn-fleet", "yarn-cluster", "yarn-resourcemanager", "yarn-node", "yarn-node-slow", "yarn-checks"}
	path := testenv.WriteFile(t, filepath.Join(t.TempDir(), "rules.yml"), string(ruleText), 0o644)
	test := testenv.RuleTest{Interval: tick.String(), Input: s.series, Checks: checks}
	testenv.RuleTestFile{RuleFiles: []string{path}, Interval: tick.String(), GroupOrder: order, Tests: []testenv.RuleTest{test}}.Run(t)
}
