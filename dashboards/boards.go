// Package dashboards holds the Grafana boards, and reads their queries back for the tests that run them.
package dashboards

//go:generate go run ./generate

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"
)

//go:embed *.json
var files embed.FS

// Query is one PromQL expression in a committed board.
type Query struct {
	// Name is "uid/panel title/refId", or "uid/$variable".
	Name string
	Expr string
	// Labels are those that the legend or the variable takes from the result.
	Labels []string
	// Variable marks an Expr that selects the series whose label gives a variable's values.
	Variable bool
	// OverTime marks the query of a graph or a timeline, which is run at every step.
	OverTime bool
	// Bottom is the grid row at which its panel ends.
	Bottom int
}

type board struct {
	UID    string
	Panels []struct {
		Title   string
		GridPos struct{ Y, H int }
		Targets []struct {
			RefID, Expr, LegendFormat string
			Range                     bool
		}
	}
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
}

var (
	legendPattern   = regexp.MustCompile(`\{\{(\w+)\}\}`)
	variablePattern = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)
)

// Queries returns every panel's and variable's query.
func Queries() ([]Query, error) {
	names, err := fs.Glob(files, "*.json")
	if err != nil {
		return nil, err
	}
	var queries []Query
	for _, name := range names {
		var b board
		data, _ := files.ReadFile(name) // Glob has just listed it
		if err := json.Unmarshal(data, &b); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, v := range b.Templating.List {
			if v.Type != "query" {
				continue
			}
			parts := variablePattern.FindStringSubmatch(v.Query)
			if parts == nil {
				return nil, fmt.Errorf("%s: variable %s is not label_values(selector, label)", name, v.Name)
			}
			queries = append(queries, Query{Name: b.UID + "/$" + v.Name, Expr: parts[1], Labels: parts[2:], Variable: true})
		}
		for _, p := range b.Panels {
			for _, target := range p.Targets {
				q := Query{Name: b.UID + "/" + p.Title + "/" + target.RefID, Expr: target.Expr, OverTime: target.Range, Bottom: p.GridPos.Y + p.GridPos.H}
				for _, label := range legendPattern.FindAllStringSubmatch(target.LegendFormat, -1) {
					q.Labels = append(q.Labels, label[1])
				}
				queries = append(queries, q)
			}
		}
	}
	return queries, nil
}

// Selection is what a viewer has picked.
type Selection struct {
	Cluster, Node string
	// Step is the time between two points of a graph.
	Range, Step, RateInterval time.Duration
}

// With returns the expression as Grafana would send it.
func (q Query) With(s Selection) string {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.0fs", d.Seconds()) }
	return strings.NewReplacer(
		"$cluster", s.Cluster, "$node", s.Node, "$__range", seconds(s.Range), "$__interval", seconds(s.Step), "$__rate_interval", seconds(s.RateInterval),
	).Replace(q.Expr)
}
