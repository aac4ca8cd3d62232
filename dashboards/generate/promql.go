package main

import (
	"fmt"
	"strings"
)

func selector(scope, metric string, matchers []string) string {
	return metric + "{" + strings.Join(append([]string{scope}, matchers...), ", ") + "}"
}

// cluster selects a metric in the chosen clusters.
func cluster(metric string, matchers ...string) string { return selector(inCluster, metric, matchers) }

// node selects a metric of the chosen node.
func node(metric string, matchers ...string) string { return selector(onNode, metric, matchers) }

func rate(selector string) string { return "rate(" + selector + "[$__rate_interval])" }

// Over a long range a graph has a point only every few minutes or hours, and a plain query skips what begins and ends between two.
// So highest and lowest give each point the worst since the one before. They take a selector, or an expression in brackets.
func highest(expr string) string { return overStep("max_over_time", expr) }

func lowest(expr string) string { return overStep("min_over_time", expr) }

func overStep(function, expr string) string {
	window := "[$__interval]"
	if strings.HasPrefix(expr, "(") {
		window = "[$__interval:]"
	}
	return "(" + function + "(" + expr + window + ") or " + expr + ")" // a short step may hold no sample
}

// merged keeps clusters apart and counts the replicas of a `cluster` exporter once.
func merged(expr string, labels ...string) string {
	return "max by (" + strings.Join(append([]string{"yarn_cluster"}, labels...), ", ") + ") (" + expr + ")"
}

// numbered turns series that carry a state in a label into the position of the first pattern that matches it.
func numbered(pick func(metric string, matchers ...string) string, metric string, patterns ...string) string {
	terms := make([]string, len(patterns))
	for i, pattern := range patterns {
		terms[i] = fmt.Sprintf("%d * %s", i, pick(metric, `state=~"`+pattern+`"`))
	}
	return "(" + strings.Join(terms, " or ") + ")"
}

// problem gives a series the labels topic, subject and reason, so that unlike ones fit one table.
func problem(topic, expr, reason string, subject ...string) string {
	expr = fmt.Sprintf(`label_join(label_replace(%s, "topic", %q, "", ""), "reason", "", %q)`, expr, topic, reason)
	if subject == nil {
		return expr
	}
	return fmt.Sprintf(`label_join(%s, "subject", " ", "%s")`, expr, strings.Join(subject, `", "`))
}

func anyOf(exprs ...string) string { return strings.Join(exprs, " or ") }
