package main

import "strings"

// overRange applies a function such as max_over_time to the whole time range.
func overRange(function, metric string) string {
	return function + "(" + cluster(metric) + "[$__range])"
}

// lostHours adds up a gauge of lost capacity, minute by minute.
func lostHours(gauge string) string {
	return "sum_over_time(" + merged(cluster(gauge, `state="lost"`)) + "[$__range:1m]) / 60"
}

func historyBoard() board {
	return board{
		uid: historyUID, title: "YARN / History", help: "What happened while you were away. Set the time range to that time.",
		clustersFrom: "yarn_node_info", from: "now-24h",
		rows: []row{
			{"Which nodes, when, why, and at what cost", []panel{incidents()}},
			glance(),
			{"In the time range", historyTotals()},
			{"Over time", []panel{
				timeline(24, 6, "Incidents over time", "A band for each node, from when its trouble was found. Up to 50 at a time.", states(state{"Just over", grey}, state{"Going on", red}),
					series{legend: "{{yarn_node}} {{cause}}", expr: "topk(50, " + merged(highest(cluster("yarn_incident_ongoing")), "yarn_node", "cause") + ")"}),
				timeline(24, 6, "The cluster's conditions over time", "A band for each condition that held. Needs the cluster command.", effect(),
					series{legend: "{{yarn_cluster}} {{condition}}", expr: merged(highest(cluster("yarn_cluster_condition_blocking")), "condition")}),
				list{
					width: 24, height: 6, title: "The cluster's own trouble", empty: "None", keys: []string{"yarn_cluster", "condition", "summary"},
					help:    "What those conditions said. Work that fails everywhere is here, and lists no node.",
					columns: []column{{expr: "group by (yarn_cluster, condition, summary) (" + overRange("max_over_time", "yarn_cluster_trouble_info") + ")"}},
				}.panel(),
			}},
			{"Who", []panel{
				list{
					width: 12, title: "Failed applications by user", empty: "None", keys: []string{"yarn_cluster", "user"}, sortBy: "Applications", descending: true,
					help:    "Whoever was at fault: the explain command tells for each. Needs the cluster command.",
					columns: []column{{title: "Applications", expr: failedApplications()}},
				}.panel(),
				diskFillers(),
			}},
		},
	}
}

// byIncident aggregates into the rows of the table, whichever exporters have reported them.
func byIncident(operator, expr string, labels ...string) string {
	return operator + " by (" + strings.Join(append([]string{"yarn_cluster", "yarn_node", "cause"}, labels...), ", ") + ") (" + expr + ")"
}

// cost takes the greatest report of each period, so that nothing is counted twice.
func cost(gauge string) string {
	return byIncident("sum", byIncident("max", overRange("max_over_time", gauge), "period"))
}

func failedApplications() string {
	return "count by (yarn_cluster, user) (group by (yarn_cluster, user, application) (" + overRange("max_over_time", "yarn_cluster_failed_application_info") + "))"
}

func incidents() panel {
	moment := format{unit: "dateTimeAsIsoNoDateIfToday"}
	return list{
		width: 24, height: 7, title: "Incidents", empty: "None in the time range", keys: []string{"yarn_cluster", "yarn_node", "cause"}, sortBy: "From",
		help: "Nodes that were unhealthy or not ready. Restarts and maintenance are left out. " +
			"Several incidents of one node and cause show as the first start, the last end, the longest one's reason and the sum of their costs.",
		columns: []column{
			{title: "From", format: moment, expr: "1000 * " + byIncident("min", overRange("min_over_time", "yarn_incident_start_timestamp_seconds"))},
			{title: "Until", format: moment, expr: "1000 * " + byIncident("max", overRange("max_over_time", "yarn_incident_end_timestamp_seconds"))},
			{title: "Why", label: "summary", expr: overRange("max_over_time", "yarn_incident_duration_seconds")},
			{title: "Failed containers", expr: cost("yarn_incident_failed_containers")},
			{title: "Failed tasks", expr: cost("yarn_incident_failed_tasks")},
			{title: "Killed containers", expr: cost("yarn_incident_killed_containers")},
		},
	}.panel()
}

func historyTotals() []panel {
	// A figure without a series is 0 only if some exporter was there to report one.
	orNone := func(expr string) string {
		return anyOf(expr, "0 * group("+overRange("max_over_time", "yarn_config_valid")+")")
	}
	nodes := "count(group by (yarn_cluster, yarn_node) (" + overRange("max_over_time", "yarn_incident_ongoing") + "))"
	nodeHours := "sum(sum_over_time(" + merged(cluster("yarn_incident_ongoing"), "yarn_node") + "[$__range:1m])) / 60"
	return []panel{
		total(4, "Nodes with an incident", "Each counts once.", noneIsGood(orange), orNone(nodes)),
		total(5, "Failed containers", "On black holes. A broken job's failures on sound nodes are left out.", noneIsGood(red), orNone("sum("+cost("yarn_incident_failed_containers")+")")),
		total(5, "Failed tasks", "Task attempts on black holes.", noneIsGood(red), orNone("sum("+cost("yarn_incident_failed_tasks")+")")),
		total(5, "Containers killed", "By YARN, on unhealthy nodes.", noneIsGood(red), orNone("sum("+cost("yarn_incident_killed_containers")+")")),
		total(5, "Failed applications", "Whoever was at fault. Needs the cluster command.", format{unit: count},
			anyOf("sum("+failedApplications()+")", "0 * group("+overRange("max_over_time", "yarn_cluster_pending_applications")+")")),
		total(6, "Node-hours lost", "From when each incident was found until its end.", format{unit: short}, orNone(nodeHours)),
		figure(6, "Core-hours lost", "Cores on nodes that the ResourceManager listed as unhealthy, lost or missing. Needs the cluster command.", format{unit: short},
			lostHours("yarn_cluster_vcores")),
		figure(6, "Memory-hours lost", "The same in memory, times hours.", format{unit: bytes}, lostHours("yarn_cluster_memory_bytes")),
		figure(6, "Stalls", "Times that the state store stalled. The ResourceManager board has the failovers.", noneIsGood(red),
			merged("round("+overRange("increase", "yarn_state_store_stalls_total")+")")),
	}
}

func diskFillers() panel {
	fillers := overRange("max_over_time", "yarn_node_disk_filler_info")
	return list{
		width: 12, title: "Users who filled disks", empty: "None", keys: []string{"yarn_cluster", "user", "application"}, sortBy: "Nodes", descending: true,
		help: "Applications that accounted for most of the growth, or of the content, of a disk near YARN's limit. One that merely had files there is not listed.",
		columns: []column{
			{title: "Nodes", expr: "count by (yarn_cluster, user, application) (" + fillers + ")"},
			{title: "Most on one node", expr: overRange("max_over_time", "yarn_node_disk_consumer_bytes") + " and " + fillers, format: format{unit: bytes}},
		},
	}.panel()
}
