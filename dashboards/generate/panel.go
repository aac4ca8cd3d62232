package main

import (
	"cmp"
	"strconv"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// Grafana's named colours, and its ids of units.
const (
	green, yellow, orange, red, darkRed = "green", "yellow", "orange", "red", "dark-red"
	blue, purple, grey, plain           = "blue", "purple", "#808080", "text"

	count, ratio, bytes, seconds     = "none", "percentunit", "bytes", "s"
	perSecond, bytesPerSecond, short = "ops", "binBps", "short"
)

// format is how a number is shown.
type format struct {
	unit   string
	states []state // names for the values 0, 1, 2...
	base   string  // the colour below the first step
	steps  []step
	empty  string // shown when there is no value; a stat's default is "Unknown"
}

type state struct{ text, colour string }

type step struct {
	from   float64
	colour string
}

func states(s ...state) format { return format{states: s} }

func verdict() format { return states(state{"Unhealthy", red}, state{"Healthy", green}) }

func upOrDown() format { return states(state{"Down", red}, state{"Up", green}) }

// noneIsGood is for a count that should be 0.
func noneIsGood(colour string) format {
	return format{unit: count, base: green, steps: []step{{1, colour}}}
}

func (f format) thresholds() *dashboard.ThresholdsConfig {
	steps := []dashboard.Threshold{{Color: cmp.Or(f.base, plain)}}
	for _, s := range f.steps {
		steps = append(steps, dashboard.Threshold{Value: &s.from, Color: s.colour})
	}
	return &dashboard.ThresholdsConfig{Mode: dashboard.ThresholdsModeAbsolute, Steps: steps}
}

func (f format) mappings() []dashboard.ValueMapping {
	var mappings []dashboard.ValueMapping
	if f.states != nil {
		names := map[string]dashboard.ValueMappingResult{}
		for i, s := range f.states {
			names[strconv.Itoa(i)] = dashboard.ValueMappingResult{Text: &s.text, Color: &s.colour, Index: new(int32(i))}
		}
		mappings = append(mappings, dashboard.ValueMapping{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: names}})
	}
	if f.empty != "" { // or a missing value would take the base colour, which is often green
		missing := dashboard.NewSpecialValueMap()
		missing.Options.Match = dashboard.SpecialValueMatchNull
		missing.Options.Result = dashboard.ValueMappingResult{Text: &f.empty, Color: new(plain)}
		mappings = append(mappings, dashboard.ValueMapping{SpecialValueMap: missing})
	}
	return mappings
}

// series is one query of a panel.
type series struct {
	legend, expr string
	colour       string
	limit        bool // drawn as a dashed line
}

// panel is what every kind of panel has, on top of the builder of its kind.
type panel struct {
	kind              cog.Builder[dashboard.Panel]
	id, width, height uint32
	title, help       string
	format            format
	targets           []*prometheus.DataqueryBuilder
	overrides         []dashboard.DashboardFieldConfigSourceOverrides
	links             []dashboard.DashboardLink
}

func (p panel) linked(links []dashboard.DashboardLink) panel {
	p.links = links
	return p
}

func withHeight(height uint32, panels ...panel) []panel {
	for i := range panels {
		panels[i].height = height
	}
	return panels
}

func (p *panel) override(matcher, name string, properties ...dashboard.DynamicConfigValue) {
	p.overrides = append(p.overrides, dashboard.DashboardFieldConfigSourceOverrides{
		Matcher: dashboard.MatcherConfig{Id: matcher, Options: name}, Properties: properties,
	})
}

// query adds a target and returns it with its refId.
func (p *panel) query(expr string) (*prometheus.DataqueryBuilder, string) {
	ref := string(rune('A' + len(p.targets)))
	target := prometheus.NewDataqueryBuilder().RefId(ref).Datasource(datasource()).Expr(expr)
	p.targets = append(p.targets, target)
	return target, ref
}

func (p panel) Build() (dashboard.Panel, error) {
	built, err := p.kind.Build()
	if err != nil {
		return built, err
	}
	built.Id, built.Title, built.Description, built.Datasource = &p.id, &p.title, &p.help, new(datasource())
	built.GridPos = &dashboard.GridPos{W: p.width, H: p.height}
	for _, target := range p.targets {
		query, err := target.Build()
		if err != nil {
			return built, err
		}
		built.Targets = append(built.Targets, query)
	}
	built.FieldConfig = cmp.Or(built.FieldConfig, dashboard.NewFieldConfigSource())
	built.FieldConfig.Overrides = append(built.FieldConfig.Overrides, p.overrides...)
	defaults := &built.FieldConfig.Defaults
	defaults.Unit, defaults.Links = new(cmp.Or(p.format.unit, count)), p.links
	defaults.Thresholds, defaults.Mappings = p.format.thresholds(), p.format.mappings()
	return built, nil
}

// figure shows a value now. Its query is instant, so that a silent exporter reads "Unknown" and not its last answer.
func figure(width uint32, title, help string, f format, expr string) panel {
	f.empty = cmp.Or(f.empty, "Unknown")
	p := panel{width: width, height: 4, title: title, help: help, format: f}
	p.kind = stat.NewPanelBuilder().NoValue(f.empty).GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
		Orientation(common.VizOrientationAuto).ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"last"}))
	target, _ := p.query(expr)
	target.Instant().LegendFormat("{{yarn_cluster}}")
	return p
}

// total is a figure that adds up the chosen clusters instead of showing each.
func total(width uint32, title, help string, f format, expr string) panel {
	p := figure(width, title, help, f, expr)
	p.targets[0].LegendFormat(title)
	return p
}

func legend() *common.VizLegendOptionsBuilder {
	return common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)
}

// graph draws series over time, and the format's steps as dashed lines.
func graph(width uint32, title, help string, f format, lines ...series) panel {
	builder := timeseries.NewPanelBuilder().LineWidth(2).AxisSoftMin(0).ShowPoints(common.VisibilityModeAuto).Legend(legend()).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdPaletteClassic)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	if f.steps != nil {
		builder.ThresholdsStyle(common.NewGraphThresholdsStyleConfigBuilder().Mode(common.GraphThresholdsStyleModeDashed)).
			AxisSoftMax(f.steps[len(f.steps)-1].from)
	}
	if f.unit == count {
		builder.Decimals(0).LineInterpolation(common.LineInterpolationStepAfter)
	}
	if f.empty != "" {
		builder.NoValue(f.empty)
	}
	f.empty = ""
	p := panel{kind: builder, width: width, height: 8, title: title, help: help, format: f}
	for _, line := range lines {
		target, ref := p.query(line.expr)
		target.Range().LegendFormat(line.legend)
		if line.colour != "" {
			p.override("byFrameRefID", ref, dashboard.DynamicConfigValue{
				Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &line.colour},
			})
		}
		if line.limit {
			p.override("byFrameRefID", ref, dashboard.DynamicConfigValue{
				Id: "custom.lineStyle", Value: common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{10, 10}},
			})
		}
	}
	return p
}

// timeline draws a band of states for each series. A gap is unknown.
func timeline(width, height uint32, title, help string, f format, bands ...series) panel {
	builder := statetimeline.NewPanelBuilder().MergeValues(true).ShowValue(common.VisibilityModeAuto).FillOpacity(80).RowHeight(0.9).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor(grey)).
		Legend(legend()).Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle)).MaxDataPoints(400).PerPage(25)
	p := panel{kind: builder, width: width, height: height, title: title, help: help, format: f}
	for _, band := range bands {
		target, _ := p.query(band.expr)
		target.Range().LegendFormat(band.legend)
	}
	return p
}
