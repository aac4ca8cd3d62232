# Figures for the Fleet board, so that no panel reads every directory and no graph reads every node.
groups:
  - name: yarn-fleet
    rules:
      - record: instance_kind:yarn_dir_headroom_bytes:min
        expr: min without (path) (yarn_dir_headroom_bytes and yarn_dir_healthy == 1)
      - record: instance_kind:yarn_dir_utilization_ratio:max
        expr: max without (path) (yarn_dir_utilization_ratio)

      # 0 healthy, 1 unknown, 2 unhealthy, 3 down. A host that has left an elastic cluster has no series.
      - record: yarn_node:yarn_status:code
        expr: |
          (
            3 * yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_nodemanager_up == 0
            or 3 * yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) (
              yarn_node:yarn_state:info unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            )
            or 2 * yarn_node:yarn_unhealthy:bool and yarn_node:yarn_watched:info
            or yarn_node:yarn_watched:info
          )
          unless (
            yarn_node:yarn_watched:info and on (yarn_cluster) yarn_cluster_elastic == 1 and on (yarn_cluster) yarn_node:yarn_state:info
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
          )
      - record: yarn_cluster:yarn_status:count
        expr: count_values by (yarn_cluster) ("status", yarn_node:yarn_status:code)

      - record: yarn_cluster:yarn_unhealthy:sum
        expr: sum by (yarn_cluster) (1 - yarn_node_healthy)
        labels: {judge: exporter}
      - record: yarn_cluster:yarn_unhealthy:sum
        expr: sum by (yarn_cluster) (1 - yarn_nodemanager_reported_healthy)
        labels: {judge: nodemanager}
