package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

// list is a table of the present, with a row for each combination of its keys.
type list struct {
	width, height uint32
	title, help   string
	empty         string
	keys          []string // labels
	columns       []column
	sortBy        string
	descending    bool
}

// column shows the values of expr or, if label is set, that label of its series. Without a title it only makes rows.
type column struct {
	title, expr, label string
	format             format
}

// organize holds the options of Grafana's transformation of that name.
type organize struct {
	Exclude map[string]bool   `json:"excludeByName"`
	Index   map[string]int    `json:"indexByName"`
	Rename  map[string]string `json:"renameByName"`
}

func (o organize) show(field, title string) { o.Index[field], o.Rename[field] = len(o.Index), title }

func keyTitle(label string) string {
	titles := map[string]string{
		"yarn_cluster": "Cluster", "yarn_node": "Host", "instance": "Exporter", "alertname": "Alert", "path": "Directory",
		"rm_id": "ResourceManager", "am_host": "AM host", "am_container": "AM container",
	}
	return cmp.Or(titles[label], strings.ToUpper(label[:1])+label[1:])
}

func (l list) panel() panel {
	p := panel{width: l.width, height: cmp.Or(l.height, 8), title: l.title, help: l.help}
	fields := organize{map[string]bool{"Time": true}, map[string]int{}, map[string]string{}}
	for _, key := range l.keys {
		fields.show(key, keyTitle(key))
		if key == "instance" {
			p.override("byName", keyTitle(key), dashboard.DynamicConfigValue{Id: "links", Value: linkTo(nodeUID, "Open the node", "${__data.fields.instance}")})
		}
	}
	for _, c := range l.columns {
		labels := l.keys
		if c.label != "" {
			labels = append(slices.Clip(labels), c.label)
		}
		// Equal label sets let Grafana merge the columns, and max folds `cluster` replicas into one.
		expr := "max by (" + strings.Join(labels, ", ") + ") (" + c.expr + ")"
		if c.label != "" { // a second value of the label would make a second row
			expr = "topk by (" + strings.Join(l.keys, ", ") + ") (1, " + expr + ")"
		}
		target, ref := p.query(expr)
		target.Instant().Format(prometheus.PromQueryFormatTable)
		value := "Value #" + ref
		if len(l.columns) == 1 {
			value = "Value"
		}
		switch {
		case c.label != "":
			fields.Exclude[value] = true
			fields.show(c.label, c.title)
		case c.title == "":
			fields.Exclude[value] = true
		default:
			fields.show(value, c.title)
			p.override("byName", c.title, c.format.cell()...)
		}
	}
	builder := table.NewPanelBuilder().NoValue(l.empty).
		WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}}).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: fields})
	if l.sortBy != "" {
		builder.SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(l.sortBy).Desc(l.descending)})
	}
	// The panel's own text for "no value" would otherwise fill every empty cell.
	p.override("byRegexp", ".*", dashboard.DynamicConfigValue{Id: "noValue", Value: "-"})
	p.kind = builder
	return p
}

func (f format) cell() []dashboard.DynamicConfigValue {
	f.empty = cmp.Or(f.empty, "-")
	return []dashboard.DynamicConfigValue{
		{Id: "unit", Value: cmp.Or(f.unit, count)},
		{Id: "mappings", Value: f.mappings()},
		{Id: "thresholds", Value: f.thresholds()},
		{Id: "custom.cellOptions", Value: common.NewTableColorTextCellOptions()},
	}
}
