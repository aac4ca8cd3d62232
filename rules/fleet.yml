# Figures for the boards, so that a graph reads at most one series for each node.
groups:
  - name: yarn-fleet
    rules:
      # How many nodes are unhealthy by the exporters' verdicts, and by the NodeManagers'.
      - record: yarn_cluster:yarn_unhealthy:sum
        expr: |
          label_replace(sum by (yarn_cluster) (1 - yarn_node_healthy), "judge", "exporter", "", "")
          or label_replace(
            sum by (yarn_cluster) (1 - yarn_nodemanager_reported_healthy), "judge", "nodemanager", "", ""
          )

      # A worker's status as a number: 0 healthy, 2 not ready, 3 unhealthy, and 4 not ready with its NodeManager down.
      # Unknown has no series.
      - record: instance:yarn_status:code
        expr: |
          max by (yarn_cluster, job, instance) (
            4 * yarn_node_status{status="not_ready"} and on (yarn_cluster, job, instance) yarn_nodemanager_up == 0
            or 3 * yarn_node_status{status="unhealthy"}
            or 2 * yarn_node_status{status="not_ready"}
            or 0 * yarn_node_status{status="healthy"}
          )

      # The same for a node in trouble, as the ResourceManager and the comparison of the workers see it.
      - record: yarn_node:yarn_seen_by_cluster:code
        expr: |
          max by (yarn_cluster, yarn_node) (
            4 * yarn_node:yarn_state:info{state!~"RUNNING|UNHEALTHY"}
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            or 3 * yarn_node:yarn_state:info{state="UNHEALTHY"}
            or 2 * (yarn_node:yarn_compared:blocks == 1)
          )

      # The worse of the two for each node that alerts count, and 1 for unknown. A node without an exporter is healthy
      # unless the cluster says otherwise. A host that has left an elastic cluster has no series.
      - record: yarn_node:yarn_status:code
        expr: |
          max by (yarn_cluster, yarn_node) (
            yarn_node:yarn_seen_by_cluster:code
            or yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
              max by (yarn_cluster, job, instance) (instance:yarn_status:code)
            or yarn_node:yarn_watched:info{instance!=""}
            or on (yarn_cluster, yarn_node) 0 * yarn_node:yarn_state:info
          )
          unless on (yarn_cluster, yarn_node) (
            yarn_node:yarn_retired:info
            or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
            or yarn_node:yarn_watched:info
              and on (yarn_cluster) (yarn_cluster_elastic == 1 and on (yarn_cluster) yarn_cluster_nodes)
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
          )
