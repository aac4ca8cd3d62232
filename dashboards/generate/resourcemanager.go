package main

func resourceManagerBoard() board {
	return board{
		uid: resourceManagerUID, title: "YARN / ResourceManager", help: "Whether work gets through, failovers, and the ZooKeeper state store. Needs the cluster command.",
		clustersFrom: "yarn_cluster_info",
		rows:         []row{glance(), resourceManagerNow(), resourceManagerFailover(), stateStore(), zooKeeper()},
	}
}

func activeResourceManagers(width uint32) panel {
	return figure(width, "Active ResourceManagers", "Exactly one should be active. Needs the cluster command.",
		format{base: red, steps: []step{{1, green}, {2, red}}}, merged(cluster("yarn_cluster_active_resourcemanagers")))
}

func resourceManagerNow() row {
	return row{"The ResourceManagers and their store, now", []panel{
		activeResourceManagers(4),
		figure(4, "Failovers", "Changes of the active ResourceManager in the time range. A rolling restart makes two.",
			format{base: green, steps: []step{{1, yellow}, {3, red}}},
			merged("round(increase("+cluster("yarn_cluster_failovers_total")+"[$__range]))")),
		figure(4, "State store", "While it is stalled, no application can start or finish.",
			states(state{"Writing", green}, state{"Stalled", red}), merged(cluster("yarn_state_store_stalled"))),
		figure(4, "In NEW_SAVING", "Applications that wait for their state to be stored. A few at a time are normal.", format{},
			merged(cluster("yarn_cluster_apps_new_saving"))),
		figure(4, "Oldest pending write", "How long the state store has kept a write waiting.", format{unit: seconds, base: green, steps: []step{{30, red}}},
			merged(cluster("yarn_state_store_oldest_pending_write_seconds"))),
		figure(4, "Largest znode", "As a share of jute.maxbuffer. A write past 100% is never stored, so it does not show here.",
			format{unit: ratio, base: green, steps: []step{{0.8, orange}, {0.95, red}}}, merged(cluster("yarn_state_store_largest_znode_ratio"))),
		list{
			width: 24, height: 5, title: "Suspects", empty: "None in the time range", sortBy: "Last seen", descending: true,
			help: "Applications blamed for a stall in the time range. Kill nothing for an unconfirmed suspect: fail over first, and see whether it returns.",
			keys: []string{"yarn_cluster", "application", "attempt", "user", "am_host", "am_container", "confirmed"},
			columns: []column{{
				title: "Last seen", format: format{unit: "dateTimeFromNow"},
				expr: "1000 * max_over_time(timestamp(" + cluster("yarn_state_store_suspect") + ")[$__range:])",
			}},
		}.panel(),
	}}
}

func resourceManagerFailover() row {
	perRM := func(expr string) string { return merged(expr, "rm_id") }
	up := cluster("yarn_resourcemanager_up")
	return row{"Failover", []panel{
		timeline(24, 6, "Who was active", "Each ResourceManager's role. It counts as up if any replica of the exporter reaches it. A gap is unknown.",
			states(state{"Down", red}, state{"In transition", yellow}, state{"Standby", blue}, state{"Active", green}),
			series{legend: "{{yarn_cluster}} {{rm_id}}", expr: lowest("(" + perRM(anyOf(
				"3 * ("+cluster("yarn_resourcemanager_active")+" == 1)",
				"2 * "+cluster("yarn_resourcemanager_ha_state", `state=~"(?i)standby"`),
				up,
			)) + ")")}),
		list{
			width: 12, title: "Each ResourceManager", help: "What each one reports now, and why a request to it fails.", empty: "Unknown",
			keys: []string{"yarn_cluster", "rm_id"},
			columns: []column{
				{title: "Web port", expr: up, format: format{states: upOrDown().states, empty: "Unknown"}},
				{title: "Role", label: "state", expr: cluster("yarn_resourcemanager_ha_state")},
				{title: "ZooKeeper", expr: cluster("yarn_resourcemanager_zookeeper_connected"), format: states(state{"Not connected", red}, state{"Connected", green})},
				{title: "Version", label: "version", expr: cluster("yarn_resourcemanager_info")},
				{title: "Error", label: "cause", expr: cluster("yarn_resourcemanager_request_error")},
			},
		}.panel(),
		graph(12, "Time in GC", "The share of time spent collecting garbage. A pause longer than the ZooKeeper session timeout causes a failover.", format{unit: ratio},
			series{legend: "{{yarn_cluster}} {{rm_id}}", expr: perRM(rate(cluster("yarn_resourcemanager_gc_seconds_total")))}),
	}}
}

func stateStore() row {
	perCluster := func(name, expr string) series { return series{legend: "{{yarn_cluster}} " + name, expr: merged(expr)} }
	return row{"State store", []panel{
		timeline(24, 5, "Stalls", "When the store was stalled, with a band for each likely cause.", states(state{"Writing", green}, state{"Stalled", red}),
			perCluster("store", highest(cluster("yarn_state_store_stalled"))),
			series{legend: "{{yarn_cluster}} cause: {{cause}}", expr: merged(highest(cluster("yarn_state_store_stall_cause")), "cause")}),
		graph(8, "Applications in NEW_SAVING", "Applications pile up behind a write that ZooKeeper refuses.", format{unit: count},
			perCluster("applications", highest(cluster("yarn_cluster_apps_new_saving")))),
		graph(8, "Store writes", "Completed writes. None while applications wait means a stall.", format{unit: perSecond},
			perCluster("writes", rate(cluster("yarn_state_store_commits_total")))),
		graph(8, "Pending write age", "The wait of the oldest write that is not yet stored.", format{unit: seconds},
			perCluster("oldest", highest(cluster("yarn_state_store_oldest_pending_write_seconds")))),
	}}
}

func zooKeeper() row {
	return row{"ZooKeeper", []panel{
		graph(8, "Size against jute.maxbuffer", "The largest stored znode, against the servers' limit, and the largest list of children, against the ResourceManager's.", format{unit: ratio},
			series{legend: "{{yarn_cluster}} znode", expr: merged(highest(cluster("yarn_state_store_largest_znode_ratio")))},
			series{legend: "{{yarn_cluster}} listing", expr: merged(highest(cluster("yarn_state_store_largest_listing_ratio")))},
			series{legend: "limit", expr: "group(" + cluster("yarn_zookeeper_max_buffer_bytes") + ")", colour: red, limit: true}),
		timeline(8, 8, "ZooKeeper servers", "Whether each server answers the exporter.", upOrDown(),
			series{legend: "{{server}}", expr: merged(lowest(cluster("yarn_zookeeper_up")), "server")}),
		list{
			width: 8, title: "Missing signals", empty: "None", keys: []string{"yarn_cluster", "signal", "cause"},
			help:    "What the exporter cannot read. A stall is then found later, or without its suspect.",
			columns: []column{{expr: cluster("yarn_state_store_signal_missing")}},
		}.panel(),
	}}
}
