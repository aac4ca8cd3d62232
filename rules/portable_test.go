package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/promql/parser"
)

// unportable says why an expression could fail, or match nothing, on some site's labels.
func unportable(t *testing.T, expr string) (why string) {
	t.Helper()
	parser.Inspect(parse(t, expr), func(node parser.Node, _ []parser.Node) error {
		switch n := node.(type) {
		case *parser.VectorSelector:
			for _, matcher := range n.LabelMatchers {
				if matcher.Name == "job" {
					why = "it assumes a job name in " + n.String()
				}
			}
		case *parser.BinaryExpr:
			if m := n.VectorMatching; m != nil && !m.On && !n.Op.IsSetOperator() && readsRecord(n.LHS) != readsRecord(n.RHS) {
				why = "this join finds nothing if the ruler adds a label: " + n.String()
			} else if !joinsSafely(n) {
				why = "this join could meet duplicate series: " + n.String()
			}
		}
		return nil
	})
	return why
}

// joinsSafely holds for set operators, for joins on all labels, and for a group_left whose right side is
// aggregated to the join's own labels. Any other fails while a target's old and new labels overlap.
func joinsSafely(join *parser.BinaryExpr) bool {
	m := join.VectorMatching
	if m == nil || join.Op.IsSetOperator() || !m.On && len(m.MatchingLabels) == 0 {
		return true
	}
	return m.On && m.Card == parser.CardManyToOne && uniqueBy(join.RHS, m.MatchingLabels)
}

func readsRecord(expr parser.Expr) bool {
	return slices.ContainsFunc(metricsIn(expr), func(name string) bool { return strings.Contains(name, ":") })
}

func uniqueBy(expr parser.Expr, labels []string) bool {
	switch e := expr.(type) {
	case *parser.ParenExpr:
		return uniqueBy(e.Expr, labels)
	case *parser.BinaryExpr:
		return !e.Op.IsSetOperator() && (uniqueBy(e.LHS, labels) || e.LHS.Type() == parser.ValueTypeScalar && uniqueBy(e.RHS, labels))
	case *parser.VectorSelector:
		return strings.Contains(e.String(), `:threshold{name="`) && slices.Equal(labels, []string{"yarn_cluster"})
	case *parser.AggregateExpr:
		keepsOne := e.Param == nil || e.Op == parser.TOPK && e.Param.String() == "1"
		return !e.Without && keepsOne && slices.Equal(e.Grouping, labels)
	}
	return false
}

func TestRulesHoldOnAnySitesLabels(t *testing.T) {
	for _, r := range shipped(t).rules() {
		if why := unportable(t, r.Expr); why != "" {
			t.Errorf("%s%s: %s", r.Alert, r.Record, why)
		}
	}
	for _, bad := range []string{`up{job="yarn"}`, `a / b:c:d`, `a * on (x) group_left (y) b`, `a > on (x) max by (x) (b)`, `a * on (x) group_left () max by (x, y) (b)`,
		`a * on (x) group_left (y) topk by (x) (2, b)`} {
		if unportable(t, bad) == "" {
			t.Errorf("%s passes for portable", bad)
		}
	}
}
