package main

import (
	"cmp"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// The uids are in links and bookmarks, so they never change.
const (
	fleetUID           = "yarn-fleet"
	historyUID         = "yarn-history"
	nodeUID            = "yarn-node"
	resourceManagerUID = "yarn-resourcemanager"

	tag = "yarn-health"
)

// Matchers for the board's variables. "All" clusters is .*, which matches series without the label too.
const (
	inCluster = `yarn_cluster=~"$cluster"`
	onNode    = inCluster + `, instance="$node"`
)

type board struct {
	uid, title, help string
	clustersFrom     string // a metric whose series name the clusters
	from             string // the start of the time range; six hours ago by default
	picksNode        bool
	rows             []row
}

type row struct {
	title  string
	panels []panel
}

func datasource() common.DataSourceRef {
	return common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
}

func (b board) build() (dashboard.Dashboard, error) { //nolint:staticcheck // Grafana 10 and 11 read only this schema
	all := dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
	builder := dashboard.NewDashboardBuilder(b.title). //nolint:staticcheck // as above
								Uid(b.uid).Description(b.help).Tags([]string{tag}).
								Time(cmp.Or(b.from, "now-6h"), "now").Refresh("1m").Tooltip(dashboard.DashboardCursorSyncCrosshair).
								WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
								WithVariable(labelVariable("cluster", "Cluster", b.clustersFrom, "yarn_cluster").IncludeAll(true).AllValue(".*").Current(all))
	if b.picksNode {
		builder.WithVariable(labelVariable("node", "Node", "yarn_node_info{"+inCluster+"}", "instance"))
		builder.WithVariable(labelVariable("scheme", "Scheme", node("yarn_health_exporter_web_info"), "scheme").Hide(dashboard.VariableHideHideVariable))
	}
	var id uint32
	for _, r := range b.rows {
		id++
		builder.WithRow(dashboard.NewRowBuilder(r.title).Id(id))
		for _, p := range r.panels {
			id++
			p.id = id
			builder.WithPanel(p)
		}
	}
	model, err := builder.Build()
	// The SDK's link builder would hide the links in a menu.
	model.Links = []dashboard.DashboardLink{{
		Title: "YARN", Type: dashboard.DashboardLinkTypeDashboards, Tags: []string{tag}, IncludeVars: true, KeepTime: true,
	}}
	return model, err
}

func labelVariable(name, title, selector, label string) *dashboard.QueryVariableBuilder {
	query := "label_values(" + selector + ", " + label + ")"
	return dashboard.NewQueryVariableBuilder(name).Label(title).Datasource(datasource()).
		Query(dashboard.StringOrMap{String: &query}).Definition(query).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}

// linkTo opens another board on the same data source, cluster and time. node is a template, or empty.
func linkTo(uid, title, node string) []dashboard.DashboardLink {
	url := "/d/" + uid + "?${datasource:queryparam}&${cluster:queryparam}&${__url_time_range}"
	if node != "" {
		url += "&var-node=" + node
	}
	return []dashboard.DashboardLink{{Title: title, Type: dashboard.DashboardLinkTypeLink, Url: &url, Tags: []string{}}}
}

func statusPage() []dashboard.DashboardLink {
	return []dashboard.DashboardLink{{
		Title: "Open the status page", Type: dashboard.DashboardLinkTypeLink, Url: new("${scheme}://${node:raw}/"), TargetBlank: true, Tags: []string{},
	}}
}
