package dashboards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"
)

// labels are the names that a series can carry.
type labels []string

func (l labels) with(names ...string) labels {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(l, names))))
}

func (l labels) without(names ...string) labels {
	return slices.DeleteFunc(slices.Clone(l), func(name string) bool { return slices.Contains(names, name) })
}

func (l labels) lack(what string, names ...string) (faults []string) {
	for _, name := range labels(names).without(l...) {
		faults = append(faults, fmt.Sprintf("%.100s has no label %s", what, name))
	}
	return faults
}

// schema gives each metric's labels.
type schema map[string]labels

// check follows labels through an expression. It returns those of the result, and each use of a name that cannot be there.
func (s schema) check(expr string) (labels, []string) {
	tree, err := parser.NewParser(parser.Options{}).ParseExpr(expr)
	if err != nil {
		return nil, []string{expr + ": " + err.Error()}
	}
	f := flow{schema: s}
	result := f.of(tree)
	return result, f.faults
}

type flow struct {
	schema schema
	faults []string
}

// need returns the labels of expr, which must include names.
func (f *flow) need(expr parser.Expr, names ...string) labels {
	have := f.of(expr)
	f.faults = append(f.faults, have.lack(expr.String(), names...)...)
	return have
}

func (f *flow) of(node parser.Node) labels {
	switch e := node.(type) {
	case *parser.VectorSelector:
		have, known := f.schema[e.Name]
		if strings.Contains(e.String(), `__name__=~"yarn:threshold:.+"`) {
			have, known = labels{"__name__", "yarn_cluster"}, true
		}
		if !known {
			f.faults = append(f.faults, "there is no metric "+e.Name)
			return nil
		}
		for _, matcher := range e.LabelMatchers {
			f.faults = append(f.faults, have.with("__name__").lack(e.Name, matcher.Name)...)
		}
		return have
	case *parser.AggregateExpr:
		return f.aggregate(e)
	case *parser.BinaryExpr:
		if e.VectorMatching != nil {
			return f.join(e)
		}
	case *parser.Call:
		switch text := func(arg parser.Expr) string { return arg.(*parser.StringLiteral).Val }; e.Func.Name {
		case "label_replace":
			return f.need(e.Args[0], labels{text(e.Args[3])}.without("")...).with(text(e.Args[1]))
		case "label_join":
			var sources labels
			for _, arg := range e.Args[3:] {
				sources = append(sources, text(arg))
			}
			return f.need(e.Args[0], sources...).with(text(e.Args[1]))
		case "scalar":
			f.of(e.Args[0])
			return nil
		}
	}
	var all labels
	for child := range parser.ChildrenIter(node) {
		all = all.with(f.of(child)...)
	}
	return all
}

func (f *flow) aggregate(e *parser.AggregateExpr) labels {
	var added labels
	if name, ok := e.Param.(*parser.StringLiteral); ok { // count_values
		added = labels{name.Val}
	} else if e.Param != nil {
		f.of(e.Param)
	}
	if e.Without {
		// Rules also drop labels that only some sites' targets have.
		optional := labels{"pod", "rack", "yarn_node", "exported_yarn_node"}
		return f.need(e.Expr, labels(e.Grouping).without(optional...)...).without(e.Grouping...).with(added...)
	}
	have := f.need(e.Expr, e.Grouping...)
	if e.Op == parser.TOPK || e.Op == parser.BOTTOMK {
		return have
	}
	return added.with(e.Grouping...)
}

func (f *flow) join(e *parser.BinaryExpr) labels {
	m := e.VectorMatching
	var on labels
	if m.On {
		on = m.MatchingLabels
	}
	left, right := f.need(e.LHS, on...), f.need(e.RHS, on...)
	if !m.On {
		f.faults = append(f.faults, left.with(right...).lack(e.String(), m.MatchingLabels...)...)
	}
	if m.Card == parser.CardOneToMany {
		left, right = right, left
	}
	f.faults = append(f.faults, right.lack("the one side of "+e.String(), m.Include...)...)
	switch {
	case e.Op == parser.LOR:
		return left.with(right...)
	case m.Card != parser.CardOneToOne:
		return left.with(m.Include...)
	case m.On:
		return on
	}
	return left.without(m.MatchingLabels...)
}
