package rules_test

import (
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

func metricsIn(expr parser.Expr) (names []string) {
	parser.Inspect(expr, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			names = append(names, selector.Name)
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
	for top := range reads {
		for _, middle := range reads[top] {
			for _, bottom := range reads[middle] {
				if _, isRecord := reads[bottom]; isRecord {
					t.Errorf("three levels of records: %s, %s, %s", top, middle, bottom)
				}
			}
		}
	}
}
