package collector

import "yarn_health_exporter/internal/cluster"

// clusterNodes is the ResourceManager's view of its nodes.
type clusterNodes struct {
	count, expected, elastic, state, report, updated *Metric
}

func newClusterNodes(c *catalog) clusterNodes {
	return clusterNodes{
		count: c.gauge("yarn_cluster_nodes", "NodeManagers in this state, each counted once. MISSING ones were forgotten in a failover. "+
			"Absent while the list cannot be read.", "state"),
		expected: c.gauge("yarn_cluster_expected_nodes", "Nodes that should be registered: --nodes.expected, else the include file's hosts less the exclude file's."),
		elastic:  c.gauge("yarn_cluster_elastic", "Whether departed hosts are aged out, by --nodes.forget-after."),
		state: c.gauge("yarn_cluster_node_state", "1 for the node's current state. The label nodemanager is its web port, which tells several on a host apart.",
			"yarn_node", "nodemanager", "state"),
		report: c.gauge("yarn_cluster_node_health_report", "1 while the node has a health report of this class: disks_full, disk_errors, script or other.",
			"yarn_node", "nodemanager", "class"),
		updated: c.gauge("yarn_cluster_node_last_health_update_timestamp_seconds", "When the node last checked its health, on its own clock.",
			"yarn_node", "nodemanager"),
	}
}

func (m clusterNodes) collect(s cluster.Snapshot, out *sink) {
	out.addBool(m.elastic, s.Elastic)
	if s.ExpectedNodes > 0 {
		out.add(m.expected, float64(s.ExpectedNodes))
	}
	if s.Nodes == nil {
		return
	}
	counts := s.NodeCounts()
	for _, state := range cluster.NodeStates() {
		out.add(m.count, float64(counts[state]), string(state))
	}
	for _, node := range s.Nodes {
		out.add(m.state, 1, node.Host, node.NodeManager, string(node.State))
		out.addTime(m.updated, node.LastHealthUpdate, node.Host, node.NodeManager)
		if node.ReportClass != "" {
			out.add(m.report, 1, node.Host, node.NodeManager, string(node.ReportClass))
		}
	}
}
