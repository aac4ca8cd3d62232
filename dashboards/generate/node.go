package main

import "slices"

func nodeBoard() board {
	return board{
		uid: nodeUID, title: "YARN / Node", help: "One node's verdict and readiness, then its health in the order in which YARN decides it.",
		clustersFrom: "yarn_node_info", picksNode: true,
		rows: []row{nodeReadiness(), nodeVerdict(), nodeDirs("local", "Local"), nodeDirs("log", "Log"), nodeScripts(), nodeManager(), nodeShuffle()},
	}
}

// ofThisHost narrows the cluster command's per-host series to the chosen node, also while its exporter is down.
func ofThisHost(expr string) string {
	return expr + " and on (yarn_cluster, yarn_node) " + node(lastSeen)
}

func seenByResourceManager(expr string) string { return merged(ofThisHost(expr)) }

func nodeVerdict() row {
	const hostState = "yarn_node:yarn_state:info"
	return row{"Verdict: healthy if there are enough good local and log directories, and no script fails", []panel{
		figure(6, "As YARN enforces it", "The verdict without the scripts that the NodeManager ignores.", verdict(), node("yarn_node_enforced_healthy")),
		figure(6, "NodeManager says", "Its own verdict, which lags by up to one check interval.", verdict(), node("yarn_nodemanager_reported_healthy")),
		figure(6, "ResourceManager says", "The host's state in the node list. Needs the cluster command.",
			states(state{"Running", green}, state{"Decommissioning", blue}, state{"Decommissioned", blue}, state{"Shut down", purple},
				state{"Unhealthy", red}, state{"Lost", darkRed}, state{"Missing", darkRed}),
			seenByResourceManager(numbered(cluster, hostState, "RUNNING", "DECOMMISSIONING", "DECOMMISSIONED", "SHUTDOWN", "UNHEALTHY", "LOST|REBOOTED", "MISSING")),
		).linked(linkTo(resourceManagerUID, "Open the ResourceManager board", "")),
		figure(6, "Exporter", "Whether Prometheus reaches it. Its status page has the reports and the scripts' output.", upOrDown(), node("up")).
			linked(statusPage()),
		list{
			width: 12, title: "What is wrong", empty: "Nothing reported", keys: []string{"topic", "subject", "reason"},
			help: "Every fault that the exporter reports now. `yarn_health_exporter check` on the node gives the cure.",
			columns: []column{{expr: anyOf(
				problem("unhealthy", node("yarn_node_unhealthy_cause"), "cause"),
				problem("no verdict", node("yarn_node_unknown_cause"), "cause"),
				problem("failed directory", node("yarn_dir_failure"), "cause", "kind", "path"),
				problem("hazard", node("yarn_dir_hazard"), "hazard", "kind", "path"),
				problem("script", node("yarn_script_result", `result!~"ok|exit_nonzero"`), "result", "script"),
				problem("useless script", node("yarn_script_ineffective"), "cause", "script"),
				problem("NodeManager request", node("yarn_nodemanager_request_error"), "cause", "api"),
				problem("NodeManager disagrees", node("yarn_nodemanager_verdict_mismatch"), "cause"),
				problem("shuffle", node("yarn_shuffle_probe_error"), "cause", "aux_service"),
				problem("config error", node("yarn_config_error"), "cause", "file", "key"),
				problem("config drift", node("yarn_config_drift"), "key"),
				problem("config finding", node("yarn_config_findings"), "kind"),
			)}},
		}.panel(),
		timeline(12, 8, "Verdicts", "Who called the node unhealthy, and when. A gap is unknown.", verdict(),
			series{legend: "exporter", expr: lowest(node("yarn_node_healthy"))},
			series{legend: "NodeManager", expr: lowest(node("yarn_nodemanager_reported_healthy"))},
			series{legend: "ResourceManager", expr: lowest("(" + seenByResourceManager(numbered(cluster, hostState, "UNHEALTHY", "RUNNING")) + ")")}),
	}}
}

func nodeReadiness() row {
	figures := []panel{
		figure(4, "Status", "The worse of the verdict and readiness, as on the node's status page.", status(),
			anyOf(node("instance:yarn_status:code"), "group by (yarn_cluster, job, instance) ("+node("yarn_node_info")+")")),
		figure(4, "Verdict", "The exporter's verdict, by YARN's documented rules.", verdict(), node("yarn_node_healthy")),
		figure(4, "Can take work", "Not ready while a condition blocks work. A healthy node can be dead, cut off, or fail every container.", readiness(), node("yarn_node_ready")),
		figure(3, "Maintenance", "While the marker file exists, the node raises no alerts.", states(state{"No", plain}, state{"Yes", blue}), node("yarn_node_maintenance")),
		clusterReady(3),
		waitingApplications(3),
		longestWait(3),
	}
	conditions := list{
		width: 14, title: "Conditions", empty: "None", keys: []string{"condition"}, sortBy: "Effect", descending: true,
		help: "Only the worst condition shows its cause here. The node's status page has every cause and cure.",
		columns: []column{
			{title: "Effect", expr: node("yarn_node_condition_blocking"), format: effect()},
			{title: "For", expr: "time() - " + node("yarn_node_condition_start_timestamp_seconds"), format: format{unit: seconds}},
			{title: "Cause", label: "summary", expr: node("yarn_node_trouble_info")},
		},
	}.panel()
	failures := graph(10, "Why containers fail", "From the NodeManager's log. The status page names the applications and users.", format{unit: perSecond},
		series{legend: "{{cause}}", expr: rate(node(containerEnds, failedEnds))})
	compared := list{
		width: 12, title: "Against the other workers", empty: "Nothing found", keys: []string{"condition"},
		help:    "What only a comparison shows, such as containers that fail here and work elsewhere. Needs cluster --workers.",
		columns: []column{{title: "Cause", label: "summary", expr: ofThisHost(cluster("yarn_cluster_node_trouble_info"))}},
	}.panel()
	return row{"Now: is it healthy, can it take work, and why not", slices.Concat(figures, withHeight(7, conditions, failures), withHeight(5, compared, clusterConditions(12)))}
}

func nodeDirs(kind, name string) row {
	dirs := func(metric string, matchers ...string) string {
		return node(metric, append([]string{`kind="` + kind + `"`}, matchers...)...)
	}
	watermark := func(which string) string {
		return node("yarn_disk_checker_max_utilization_ratio", `watermark="`+which+`"`)
	}
	spares := spare()
	spares.empty = "-"
	return row{name + " directories", []panel{
		figure(6, "Good "+kind+" directories", "The share that passes YARN's check.", format{unit: ratio, base: orange, steps: []step{{1, green}}},
			merged(dirs("yarn_dirs", `state="good"`))+" / sum by (yarn_cluster) ("+dirs("yarn_dirs")+")"),
		figure(6, "Needed "+kind+" directories", "min-healthy-disks: below this share, or with no good directory, the node is unhealthy.", format{unit: ratio},
			node("yarn_disk_checker_min_healthy_ratio")),
		figure(6, "Spare "+kind+" directories", "How many more can fail with the node still healthy. Negative once too many have failed; absent if no failure can make it unhealthy.", spares,
			dirs("yarn_dirs_spare")),
		figure(6, "Least "+kind+" headroom", "Bytes until the fullest directory reaches YARN's limit.", headroom(),
			"min by (yarn_cluster) ("+dirs("yarn_dir_headroom_bytes")+")"),
		list{
			width: 24, height: 7, title: "Each " + kind + " directory", empty: "Unknown", keys: []string{"path"}, sortBy: "Headroom",
			help: "Headroom and time to full are against YARN's limit, not against 100%. There is a time only while the directory is heading there.",
			columns: []column{
				{title: "State", expr: dirs("yarn_dir_healthy"), format: format{states: []state{{"Failed", red}, {"Good", green}}, empty: "Unknown"}},
				{title: "Cause", label: "cause", expr: dirs("yarn_dir_failure")},
				{title: "Hazard", label: "hazard", expr: dirs("yarn_dir_hazard")},
				{title: "Used", expr: dirs("yarn_dir_utilization_ratio"), format: format{unit: ratio}},
				{title: "Size", expr: dirs("yarn_dir_size_bytes"), format: format{unit: bytes}},
				{title: "Headroom", expr: dirs("yarn_dir_headroom_bytes"), format: headroom()},
				{title: "Time to full", expr: dirs("yarn_dir_time_to_limit_seconds"), format: timeToFull()},
			},
		}.panel(),
		graph(12, name+" utilisation", "A directory fails above the red line, and then stays failed until it is back under the orange one.", format{unit: ratio},
			series{legend: "{{path}}", expr: highest(dirs("yarn_dir_utilization_ratio"))},
			series{legend: "recovers under", expr: watermark("recover") + " < ignoring (watermark) " + watermark("fail"), colour: orange, limit: true},
			series{legend: "fails above", expr: watermark("fail"), colour: red, limit: true}),
		graph(12, name+" headroom", "Bytes left under the nearer of the utilisation and free-space limits. A directory fails at the line.",
			format{unit: bytes, steps: []step{{0, red}}},
			series{legend: "{{path}}", expr: lowest(dirs("yarn_dir_headroom_bytes"))}),
	}}
}

func nodeScripts() row {
	duration := format{unit: seconds}
	return row{"Health scripts", []panel{
		list{
			width: 24, height: 5, title: "Each script", empty: "No scripts", keys: []string{"script"},
			help: "An ERROR line, a timeout or a failure to start is unhealthy; a non-zero exit is not. The NodeManager acts only on an enforced script.",
			columns: []column{
				{title: "State", expr: node("yarn_script_healthy"), format: format{states: verdict().states, empty: "Unknown"}},
				{title: "Result", label: "result", expr: node("yarn_script_result")},
				{title: "Exit code", expr: node("yarn_script_exit_code")},
				{title: "Enforced", expr: node("yarn_script_enforced"), format: states(state{"No", orange}, state{"Yes", plain})},
				{title: "Since last run", expr: "time() - " + node("yarn_script_last_run_timestamp_seconds"), format: duration},
				{title: "Interval", expr: node("yarn_script_interval_seconds"), format: duration},
				{title: "Took", expr: node("yarn_script_duration_seconds"), format: duration},
				{title: "Timeout", expr: node("yarn_script_timeout_seconds"), format: duration},
			},
		}.panel(),
		timeline(12, 8, "Script results", "Each script's latest result.", verdict(), series{legend: "{{script}}", expr: lowest(node("yarn_script_healthy"))}),
		graph(12, "Run time as a share of the timeout", "A script that reaches the line is killed, and makes the node unhealthy.",
			format{unit: ratio, steps: []step{{1, red}}, empty: "No scripts"},
			series{legend: "{{script}}", expr: highest(node("yarn_script_duration_seconds")) + " / (" + node("yarn_script_timeout_seconds") + " > 0)"}),
	}}
}

func nodeManager() row {
	return row{"NodeManager", []panel{
		figure(8, "NodeManager", "Whether its web port answers. Unknown if it refuses the exporter's credentials.", upOrDown(), node("yarn_nodemanager_up")),
		figure(8, "Running for", "Time since it started.", format{unit: seconds}, "time() - "+node("yarn_nodemanager_start_timestamp_seconds")),
		figure(8, "Since its last check", "Time since the NodeManager last checked its own health.", format{unit: seconds},
			"time() - "+node("yarn_nodemanager_last_health_check_timestamp_seconds")),
		graph(24, "Container starts and ends", "A failure can be the node's fault or the job's. A refused start creates no container, so it is counted separately.", format{unit: perSecond},
			series{legend: "launched", expr: rate(node("yarn_nodemanager_container_launches_total"))},
			series{legend: "{{result}}", expr: rate(node("yarn_nodemanager_containers_total"))},
			series{legend: "refused", expr: rate(node("yarn_nodemanager_container_starts_refused_total")), colour: red}),
		graph(8, "Containers", "Running containers. YARN kills them when the node turns unhealthy.", format{unit: count},
			series{legend: "running", expr: highest(node("yarn_nodemanager_containers_running"))}),
		graph(8, "Heap", "The NodeManager's heap, which its shuffle services share.", format{unit: bytes},
			series{legend: "used", expr: highest(node("yarn_nodemanager_heap_used_bytes"))},
			series{legend: "maximum", expr: node("yarn_nodemanager_heap_max_bytes"), colour: red, limit: true}),
		graph(8, "Time in GC", "The share of time spent collecting garbage. Long pauses stall the shuffle.", format{unit: ratio},
			series{legend: "GC", expr: rate(node("yarn_nodemanager_gc_seconds_total"))}),
	}}
}

func nodeShuffle() row {
	return row{"Shuffle", []panel{
		timeline(24, 5, "Who answers", "While a shuffle service is down, jobs that need this node's output stall, whatever the ResourceManager says.", upOrDown(),
			series{legend: "NodeManager", expr: lowest(node("yarn_nodemanager_up"))},
			series{legend: "{{aux_service}}", expr: lowest(node("yarn_shuffle_up"))}),
		graph(8, "Probe time", "How long each shuffle service takes to answer.", format{unit: seconds},
			series{legend: "{{aux_service}}", expr: highest(node("yarn_shuffle_probe_duration_seconds"))}),
		graph(8, "Shuffle output", "Bytes served to reducers.", format{unit: bytesPerSecond},
			series{legend: "sent", expr: rate(node("yarn_nodemanager_shuffle_output_bytes_total"))}),
		graph(8, "File descriptors", "The NodeManager's file descriptors. Idle shuffle connections can use them up.", format{unit: count},
			series{legend: "open", expr: highest(node("yarn_nodemanager_open_fds"))},
			series{legend: "limit", expr: node("yarn_nodemanager_max_fds"), colour: red, limit: true}),
	}}
}
