package main

import (
	"fmt"
	"slices"
)

// The recorded series that several boards read.
const (
	statusCode = "yarn_node:yarn_status:code"
	lastSeen   = "instance:yarn_exporter:last_seen_timestamp_seconds"
)

// The counter of containers that have ended, and the matcher for those that failed.
const containerEnds, failedEnds = "yarn_nodemanager_container_ends_total", `cause!~"succeeded|stopped"`

// glance is a row for the boards that are about something else: readiness, who is waiting, and why.
func glance() row {
	return row{"The cluster and its nodes, now", slices.Concat(
		withHeight(5,
			clusterReady(3), unhealthyNodes(2),
			total(2, "Cannot work", "Nodes that are not ready, for any reason, outside maintenance.", noneIsGood(red),
				"sum(1 - "+cluster("yarn_node_ready")+" and on (yarn_cluster, job, instance) "+cluster("yarn_node:yarn_watched:info")+")"),
			waitingApplications(3), longestWait(2), clusterConditions(12)),
		withHeight(6, nodesInTrouble(16), containerFailures(8)),
	)}
}

func readiness() format { return states(state{"Not ready", red}, state{"Ready", green}) }

func effect() format { return states(state{"Warning", orange}, state{"Blocks work", red}) }

// clusterReady takes the worse of two replicas, as the table of conditions and YarnClusterNotReady do.
func clusterReady(width uint32) panel {
	return figure(width, "Cluster", "Whether work gets through the ResourceManager. Needs the cluster command.", readiness(),
		"min by (yarn_cluster) ("+cluster("yarn_cluster_ready")+")")
}

func clusterConditions(width uint32) panel {
	return list{
		width: width, title: "The cluster's conditions", empty: "None", keys: []string{"yarn_cluster", "condition"}, sortBy: "Effect", descending: true,
		help: "What keeps work from getting through, or may soon do so. Needs the cluster command, whose status page has the cure.",
		columns: []column{
			{title: "Effect", expr: cluster("yarn_cluster_condition_blocking"), format: effect()},
			{title: "Cause", label: "summary", expr: cluster("yarn_cluster_trouble_info")},
		},
	}.panel()
}

// containerFailures is a table, as a graph would read a series for each cause on each node.
func containerFailures(width uint32) panel {
	ends := cluster(containerEnds, failedEnds)
	// An exporter that starts counts the end of the log again, which increase would take for new failures.
	failed := fmt.Sprintf("(round(increase(%[1]s[15m])) unless resets(%[1]s[15m]) > 0 or %[1]s - min_over_time(%[1]s[15m])) > 0", ends)
	return list{
		width: width, title: "Why containers died, last 15m", empty: "None", keys: []string{"cause"}, sortBy: "Containers", descending: true,
		help: "From the NodeManagers' logs. Failures on one node point at that node, and on many at a job or a rollout. The status pages name the applications and users.",
		columns: []column{
			{title: "Containers", expr: "sum by (cause) (" + failed + ")"},
			{title: "Nodes", expr: "count by (cause) (" + failed + ")"},
		},
	}.panel()
}

func unhealthyNodes(width uint32) panel {
	return total(width, "Unhealthy", "Nodes that are unhealthy by the exporter's verdict or the ResourceManager's.", noneIsGood(red), nodesIn(cluster(statusCode), statusUnhealthy))
}

func waitingApplications(width uint32) panel {
	return figure(width, "Waiting applications", "Applications in the cluster whose ApplicationMaster has no container yet. Needs the cluster command.", format{},
		merged(cluster("yarn_cluster_pending_applications")))
}

func longestWait(width uint32) panel {
	return figure(width, "Longest wait", "How long the oldest application has waited to be RUNNING. The cluster command's status page names it, with YARN's reason.",
		format{unit: seconds}, merged(cluster("yarn_cluster_oldest_accepted_application_seconds")))
}

// withExporter adds the label instance to series of whole nodes. A node without an exporter gets its host name, so that its link names it.
func withExporter(nodes string) string {
	exporters := "topk by (yarn_cluster, yarn_node) (1, group by (yarn_cluster, yarn_node, instance) (" + cluster(lastSeen, `yarn_role!="cluster"`) + "))"
	return merged("("+nodes+") * on (yarn_cluster, yarn_node) group_left (instance) "+exporters+
		` or on (yarn_cluster, yarn_node) label_join(`+nodes+`, "instance", "", "yarn_node")`, "yarn_node", "instance")
}

func nodesInTrouble(width uint32) panel {
	troubled := withExporter("topk(50, " + cluster(statusCode) + " > 0)")
	// The comparison of the workers comes first. The exporter's sentence can be missing for a while.
	compared := "topk by (yarn_cluster, yarn_node) (1, " + cluster("yarn_cluster_node_trouble_info") +
		" and on (yarn_cluster, yarn_node, condition) " + cluster("yarn_cluster_node_condition_blocking") + " == 1)"
	why := "group by (yarn_cluster, instance, summary) ((" + troubled + ") * on (yarn_cluster, yarn_node) group_left (summary) " + compared + ")" +
		" or on (yarn_cluster, instance) " + cluster("yarn_node_trouble_info")
	for _, source := range [][2]string{{"yarn_node_unhealthy_cause", "cause"}, {"yarn_node_condition", "condition"}, {"yarn_node_unknown_cause", "cause"}, {"yarn_nodemanager_request_error", "cause"}} {
		why += " or on (yarn_cluster, instance) label_join(" + cluster(source[0]) + `, "summary", "", "` + source[1] + `")`
	}
	return list{
		width: width, title: "Nodes in trouble", help: "Up to 50 nodes that are not healthy or not ready, worst first.", empty: "None",
		keys: []string{"yarn_cluster", "yarn_node", "instance"}, sortBy: "Status", descending: true,
		columns: []column{
			{title: "Status", expr: troubled, format: status()},
			{title: "Why", label: "summary", expr: troubled + " * on (yarn_cluster, instance) group_left (summary) topk by (yarn_cluster, instance) (1, " + why + ")"},
			{title: "ResourceManager says", label: "state", expr: troubled +
				" * on (yarn_cluster, yarn_node) group_left (state) topk by (yarn_cluster, yarn_node) (1, " + cluster("yarn_node:yarn_state:info") + ")"},
		},
	}.panel()
}
