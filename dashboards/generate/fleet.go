package main

import (
	"fmt"
	"slices"
)

// The values of yarn_node:yarn_status:code.
const (
	statusHealthy = iota
	statusUnknown
	statusNotReady
	statusUnhealthy
	statusDown
)

func status() format {
	return states(state{"Healthy", green}, state{"Unknown", grey}, state{"Not ready", orange}, state{"Unhealthy", red}, state{"Down", purple})
}

func timeToFull() format {
	return format{unit: seconds, base: red, steps: []step{{3600, orange}, {4 * 3600, plain}}}
}

func spare() format {
	return format{unit: count, base: red, steps: []step{{0, orange}, {1, green}}}
}

func headroom() format { return format{unit: bytes, base: red, steps: []step{{0, plain}}} }

// fleetBoard's graphs read one series a node at most, except for series that exist only during a fault.
func fleetBoard() board {
	return board{
		uid: fleetUID, title: "YARN / Fleet", help: "Which nodes cannot take work, why, who is waiting, and which nodes may fail next.",
		clustersFrom: "yarn_cluster:yarn_site:info",
		rows:         []row{fleetNow(), fleetHistory(), fleetAtRisk(), fleetAgainstYARN()},
	}
}

// nodesIn counts the nodes with a status: 0 if there are none, absent if no node is known at all.
func nodesIn(codes string, code int) string {
	return fmt.Sprintf("sum(%s == bool %d)", codes, code)
}

func fleetNow() row {
	codes := cluster(statusCode)
	figures := withHeight(3,
		clusterReady(4),
		total(4, "Healthy", "Nodes with a healthy verdict, which neither the NodeManager nor the ResourceManager contradicts, and nothing that blocks work.", format{}, nodesIn(codes, statusHealthy)),
		unhealthyNodes(4),
		total(4, "Not ready", "Healthy by YARN's rule and running, but unable to take work.", noneIsGood(red), nodesIn(codes, statusNotReady)),
		total(4, "Down", "The NodeManager does not answer, or the ResourceManager lists it as stopped, lost or missing.", noneIsGood(red), nodesIn(codes, statusDown)),
		total(4, "Unknown", "The exporter is silent, or cannot tell whether the node is healthy or can take work.", noneIsGood(orange), nodesIn(codes, statusUnknown)),
		activeResourceManagers(4).linked(linkTo(resourceManagerUID, "Open the ResourceManager board", "")),
		total(3, "Healthy share", "Healthy and ready nodes among those that alerts count. Maintenance and decommissions are left out; an unknown node is not healthy.",
			format{unit: ratio, base: red, steps: []step{{0.9, orange}, {0.98, green}}},
			nodesIn(codes, statusHealthy)+" / count("+codes+")"),
		total(3, "In maintenance", "Nodes with a maintenance marker. They raise no alerts.", format{base: plain, steps: []step{{1, blue}}},
			"sum("+anyOf("group without () ("+cluster(lastSeen, `yarn_role="maintenance"`)+")", "0 * "+cluster(lastSeen))+")"),
		waitingApplications(4),
		longestWait(3),
		figure(4, "Waiting containers", "Containers that were asked for and are not placed. Needs the cluster command.", format{},
			merged(cluster("yarn_cluster_pending_containers"))),
		figure(3, "Starved partitions", "Partitions with waiting work and no usable node. Needs the cluster command.", noneIsGood(red),
			"sum by (yarn_cluster) ("+merged(cluster("yarn_partition_starved"), "partition")+")"),
	)
	alerts := list{
		width: 8, title: "Firing alerts", help: "The YARN alerts that fire now, including silenced and inhibited ones.", empty: "None",
		keys: []string{"severity", "alertname"}, sortBy: "Severity",
		columns: []column{{title: "Count", expr: "count by (severity, alertname) (" + cluster("ALERTS", `alertname=~"Yarn.+"`, `alertstate="firing"`) + ")"}},
	}.panel()
	return row{"Now", slices.Concat(figures, withHeight(5, clusterConditions(16), containerFailures(8)), withHeight(8, nodesInTrouble(16), alerts))}
}

func fleetHistory() row {
	codes := highest(cluster(statusCode))
	none := format{unit: count, empty: "None"}
	countBy := func(label, metric string) string {
		return "count by (" + label + ") (" + highest(cluster(metric)) + ")"
	}
	return row{"History", []panel{
		graph(12, "Nodes by status", "The counts at the top, over time. Each node counts by its worst status since the point before.", format{unit: count},
			series{legend: "healthy", expr: nodesIn(codes, statusHealthy), colour: green},
			series{legend: "unknown", expr: nodesIn(codes, statusUnknown), colour: grey},
			series{legend: "not ready", expr: nodesIn(codes, statusNotReady), colour: orange},
			series{legend: "unhealthy", expr: nodesIn(codes, statusUnhealthy), colour: red},
			series{legend: "down", expr: nodesIn(codes, statusDown), colour: purple}),
		graph(12, "Nodes by ResourceManager state", "The ResourceManager keeps a dead NodeManager as RUNNING for ten minutes or more. Needs the cluster command.", format{unit: count},
			series{legend: "{{state}}", expr: "sum by (state) (" + merged(anyOf(
				lowest(cluster("yarn_cluster_nodes", `state="RUNNING"`)), highest(cluster("yarn_cluster_nodes"))), "state") + ") > 0"},
			series{legend: "expected", expr: "sum(" + merged(cluster("yarn_cluster_expected_nodes")) + ")", colour: grey, limit: true}),
		graph(12, "Nodes by cause", "Why nodes are unhealthy or have no verdict. A node can have several causes.", none,
			series{legend: "unhealthy: {{cause}}", expr: countBy("cause", "yarn_node_unhealthy_cause")},
			series{legend: "unknown: {{cause}}", expr: countBy("cause", "yarn_node_unknown_cause")},
			series{legend: "shuffle: {{cause}}", expr: countBy("cause", "yarn_shuffle_probe_error")}),
		graph(12, "Directories by fault", "Directories that fail YARN's check, and hazards that YARN does not check for.", none,
			series{legend: "failed: {{cause}}", expr: countBy("cause", "yarn_dir_failure")},
			series{legend: "hazard: {{hazard}}", expr: countBy("hazard", "yarn_dir_hazard")}),
		timeline(24, 12, "Most troubled nodes", "The 25 nodes with the most trouble in the time range. A gap is maintenance, or a node that was not there.", status(),
			series{legend: "{{yarn_node}}", expr: withExporter(codes + " and topk(25, sum_over_time(" + cluster(statusCode) + "[$__range] @ end()) > 0)")},
		).linked(linkTo(nodeUID, "Open the node", "${__field.labels.instance}")),
	}}
}

func fleetAtRisk() row {
	keys := []string{"yarn_cluster", "instance", "kind"}
	spares := cluster("yarn_dirs_spare")
	tightest := "bottomk(20, min without (path) (" + cluster("yarn_dir_headroom_bytes") + " >= 0))"
	const sameKind = " and on (yarn_cluster, job, instance, kind) "
	bad := "sum without (state) (" + cluster("yarn_dirs", `state=~"full|error"`) + ") > 0"
	weakest := "bottomk(20, " + spares + " >= 0" + sameKind + bad + ")"
	return row{"Closest to turning unhealthy", []panel{
		list{
			width: 24, title: "Least room left", empty: "No good directories", keys: keys, sortBy: "Headroom",
			help: "The 20 places where a directory is closest to YARN's limit without being past it. With no spare directory, reaching it makes the node unhealthy.",
			columns: []column{
				{title: "Headroom", expr: tightest, format: headroom()},
				{title: "Spare directories", expr: spares + sameKind + tightest, format: spare()},
			},
		}.panel(),
		list{
			width: 12, title: "Fewest spare directories", empty: "None", keys: keys, sortBy: "Spare",
			help: "Up to 20 nodes that have lost directories and still have enough. At 0 spare, the next failure makes the node unhealthy.",
			columns: []column{
				{title: "Spare", expr: weakest, format: spare()},
				{title: "Failed", expr: bad + sameKind + weakest},
			},
		}.panel(),
		list{
			width: 12, title: "Filling soonest", empty: "None", keys: []string{"yarn_cluster", "instance", "path"}, sortBy: "Time to full",
			help:    "Up to 20 nodes with a directory that is heading for YARN's limit, and the first to get there. Shuffle data that comes and goes does not count.",
			columns: []column{{title: "Time to full", expr: "bottomk(20, bottomk by (yarn_cluster, instance) (1, " + cluster("yarn_dir_time_to_limit_seconds") + "))", format: timeToFull()}},
		}.panel(),
	}}
}

func fleetAgainstYARN() row {
	judged := func(judge string) string {
		return "sum(" + highest(cluster("yarn_cluster:yarn_unhealthy:sum", `judge="`+judge+`"`)) + ")"
	}
	return row{"The exporter's verdict against YARN's", []panel{
		graph(12, "Unhealthy nodes, by who says so", "The exporter checks on every scrape and YARN every few minutes, so the exporter's line moves first.", format{unit: count},
			series{legend: "exporter", expr: judged("exporter"), colour: red},
			series{legend: "NodeManagers", expr: judged("nodemanager"), colour: orange},
			series{legend: "ResourceManager", expr: "sum(" + merged(highest(cluster("yarn_cluster_nodes", `state="UNHEALTHY"`))) + ")", colour: blue}),
		list{
			width: 12, title: "Disagreements", empty: "None", keys: []string{"yarn_cluster", "instance", "cause"},
			help:    "Up to 50 nodes whose NodeManager disagrees with the exporter. check_not_due ends at the NodeManager's next check.",
			columns: []column{{expr: "topk(50, " + cluster("yarn_nodemanager_verdict_mismatch") + ")"}},
		}.panel(),
	}}
}
