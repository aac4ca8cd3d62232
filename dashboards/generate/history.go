package main

func inRange(counter string) string { return "increase(" + cluster(counter) + "[$__range])" }

// lostHours adds up a gauge of lost capacity, minute by minute.
func lostHours(gauge string) string {
	return "sum_over_time(" + merged(cluster(gauge, `state="lost"`)) + "[$__range:1m]) / 60"
}

func historyBoard() board {
	const perNode = "sum by (yarn_cluster, instance) ("
	episodes := "round(" + inRange("yarn_node_episodes_total") + ")"
	offenders := "topk(20, " + perNode + episodes + ") > 1)"
	ofOffenders := func(counter string) string { return perNode + inRange(counter) + ") and " + offenders }
	fillers := "max_over_time(" + cluster("yarn_node_disk_filler_info") + "[$__range])"
	return board{
		uid: historyUID, title: "YARN / History", help: "What happened while you were away. Set the time range to that time.",
		clustersFrom: "yarn_node_info", from: "now-24h",
		rows: []row{
			{"In the time range", []panel{
				total(4, "Episodes", "Times that a node turned unhealthy or not ready, however briefly. Maintenance is left out.", noneIsGood(orange), "sum("+episodes+")"),
				total(4, "Containers killed", "By YARN, on unhealthy nodes.", noneIsGood(red), "sum(round("+inRange("yarn_node_episode_containers_killed_total")+"))"),
				total(4, "Node-hours lost", "The time that nodes were unhealthy or not ready, as their own exporters saw it.", format{unit: short},
					"sum("+inRange("yarn_node_episode_seconds_total")+") / 3600"),
				figure(4, "Core-hours lost", "Cores on nodes that the ResourceManager listed as unhealthy, lost or missing. Needs the cluster command.", format{unit: short},
					lostHours("yarn_cluster_vcores")),
				figure(4, "Memory-hours lost", "The same in memory, times hours.", format{unit: bytes}, lostHours("yarn_cluster_memory_bytes")),
				figure(4, "Stalls", "Times that the state store stalled. The ResourceManager board has the failovers.", noneIsGood(red),
					merged("round("+inRange("yarn_state_store_stalls_total")+")")),
			}},
			glance(timeRange),
			{"Which nodes, and who", []panel{
				list{
					width: 12, title: "Episodes by node and cause", help: "Up to 50. A node's status page describes its last 20 episodes.", empty: "None",
					keys: []string{"yarn_cluster", "instance", "cause"}, sortBy: "Episodes", descending: true,
					columns: []column{{title: "Episodes", expr: "topk(50, " + episodes + " > 0)"}},
				}.panel(),
				list{
					width: 12, title: "Repeat offenders", help: "Up to 20 nodes with more than one episode.", empty: "None",
					keys: []string{"yarn_cluster", "instance"}, sortBy: "Episodes", descending: true,
					columns: []column{
						{title: "Episodes", expr: offenders},
						{title: "Time out", expr: ofOffenders("yarn_node_episode_seconds_total"), format: format{unit: seconds}},
						{title: "Containers killed", expr: "round(" + ofOffenders("yarn_node_episode_containers_killed_total") + ")"},
					},
				}.panel(),
				list{
					width: 12, title: "Users who filled disks", empty: "None", keys: []string{"yarn_cluster", "user", "application"}, sortBy: "Nodes", descending: true,
					help: "Applications that accounted for most of the growth, or of the content, of a disk near YARN's limit. One that merely had files there is not listed.",
					columns: []column{
						{title: "Nodes", expr: "count by (yarn_cluster, user, application) (" + fillers + ")"},
						{title: "Most on one node", expr: "max_over_time(" + cluster("yarn_node_disk_consumer_bytes") + "[$__range]) and " + fillers, format: format{unit: bytes}},
					},
				}.panel(),
				graph(12, "Episodes over time", "Episodes that began since the point before.", format{unit: count},
					series{legend: "{{cause}}", expr: "sum by (cause) (" + sinceLastPoint(cluster("yarn_node_episodes_total")) + ")"}),
				timeline(24, 6, "The cluster's conditions over time", "A band for each condition that held. Needs the cluster command.", effect(),
					series{legend: "{{yarn_cluster}} {{condition}}", expr: merged(highest(cluster("yarn_cluster_condition_blocking")), "condition")}),
			}},
		},
	}
}
