package rules_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/promql/parser"
)

func parse(t *testing.T, expr string) parser.Expr {
	t.Helper()
	tree, err := parser.NewParser(parser.Options{}).ParseExpr(expr)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// everyThreshold is the only pattern by which a rule may select metrics.
const everyThreshold = "yarn:threshold:.+"

func metricsIn(expr parser.Expr) (names []string) {
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			name := selector.Name
			if strings.Contains(selector.String(), `__name__=~"`+everyThreshold+`"`) {
				name = everyThreshold
			}
			names = append(names, name)
		}
		return nil
	})
	return names
}

// TestThePackIsShallow keeps the rules within reach of someone who has to change one.
func TestThePackIsShallow(t *testing.T) {
	reads := map[string][]string{}
	var readThemselves []string
	for _, r := range shipped(t).rules() {
		names := metricsIn(parse(t, r.Expr))
		if slices.ContainsFunc(names, func(name string) bool { return name == "" || strings.HasPrefix(name, "ALERTS") }) {
			t.Errorf("%s%s reads ALERTS, or a metric that it does not name", r.Alert, r.Record)
		}
		if slices.Contains(names, r.Record) {
			readThemselves = append(readThemselves, r.Record)
		}
		if r.Record != "" {
			reads[r.Record] = append(reads[r.Record], slices.DeleteFunc(names, func(name string) bool { return name == r.Record })...)
		}
	}
	if len(readThemselves) > 1 {
		t.Errorf("only one record may read itself: %v", readThemselves)
	}
	var deepest func(name string) []string
	deepest = func(name string) (chain []string) {
		if _, isRecord := reads[name]; !isRecord {
			return nil
		}
		for _, read := range reads[name] {
			if below := deepest(read); len(below) > len(chain) {
				chain = below
			}
		}
		return append([]string{name}, chain...)
	}
	for name := range reads {
		if chain := deepest(name); len(chain) > 3 {
			t.Errorf("over three levels of records: %v", chain)
		}
	}
}

func TestThePackIsSmall(t *testing.T) {
	const maxRecords, maxWidth = 70, 120
	rules := shipped(t).without("yarn-thresholds")
	if records := len(rules.rules()) - len(rules.alerts()); records > maxRecords {
		t.Errorf("there are %d recording rules besides thresholds.yml, and may be %d", records, maxRecords)
	}
	for _, path := range glob(t, "*.yml") {
		for i, line := range strings.Split(read(t, path), "\n") {
			if len(line) > maxWidth {
				t.Errorf("%s:%d has %d characters, and may have %d", path, i+1, len(line), maxWidth)
			}
		}
	}
}

// An annotation's queries run for every alert at every evaluation.
func TestAnnotationsAreSmall(t *testing.T) {
	const maxQueries, maxText = 3, 1300
	for _, r := range shipped(t).alerts() {
		name := r.Alert
		text := strings.Join(slices.Collect(maps.Values(r.Annotations)), "")
		if queries := strings.Count(text, "query"); queries > maxQueries || len(text) > maxText {
			t.Errorf("the annotations of %s have %d queries and %d characters, and may have %d and %d", name, queries, len(text), maxQueries, maxText)
		}
		if strings.Contains(text, "yarn_health_exporter check") {
			t.Errorf("%s sends the reader to the host, and should give the first step", name)
		}
	}
}

// TestTheMainFilesStandAlone keeps fallback.yml a file that a site can leave out.
func TestTheMainFilesStandAlone(t *testing.T) {
	main := shipped(t).without("yarn-fallback")
	for _, r := range main.rules() {
		for _, name := range metricsIn(parse(t, r.Expr)) {
			if strings.Contains(name, ":") && name != everyThreshold && !slices.ContainsFunc(main.rules(), func(other rule) bool { return other.Record == name }) {
				t.Errorf("%s%s reads %s, which only fallback.yml records", r.Alert, r.Record, name)
			}
		}
	}
	if len(main.alerts()) != len(shipped(t).alerts()) {
		t.Error("fallback.yml has an alert")
	}
}

func TestNoRuleLeavesOutConditionsByName(t *testing.T) {
	for _, r := range shipped(t).rules() {
		if strings.Contains(r.Expr, "condition!") {
			t.Errorf("%s%s should use condition:yarn_own_alert:info", r.Alert, r.Record)
		}
	}
}
