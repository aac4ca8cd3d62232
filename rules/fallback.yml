# Estimates for what `cluster --workers` would otherwise tell: for a site without it, and for workers that it cannot
# compare, such as those in textfile mode. This file has no alert. It adds series to records that the other files read,
# with the label `from` to tell them apart. If `cluster --workers` compares all your workers, you may leave it out.
groups:
  - name: yarn-fallback
    rules:
      # ---- Without `cluster`, a dead host looks like a dead exporter.

      # So a silent worker counts as lost capacity, unless all are silent.
      - record: yarn_node:yarn_out_of_order:info
        expr: |
          group by (yarn_cluster, yarn_node) (
            instance:yarn_exporter:last_seen_timestamp_seconds
            and on (yarn_cluster, job, instance) instance:yarn_silent_target:info
            and on (yarn_cluster, job, instance) instance:yarn_silent_target:info offset 1m
            and on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}
            unless on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
          )
        labels: {from: silence}

      # ---- Without the comparison of the workers, the NodeManager's counters find a black hole.

      # Workers that are not compared, and on which containers keep failing. One burst can be a single broken job.
      - record: instance:yarn_containers_failed:uncompared
        expr: |
          increase(yarn_nodemanager_containers_total{result="failed"}[150s]) > 0
          and increase(yarn_nodemanager_containers_total{result="failed"}[150s] offset 90s) > 0
          unless on (yarn_cluster, job, instance) (
            yarn_nodemanager_container_ends_total{cause="succeeded"}
            and on (yarn_cluster) yarn_cluster_compared_workers >= 3
          )

      # For each worker of such a cluster: how many containers have failed in four minutes, and their share of all that
      # have ended. An idle worker has no share.
      - record: instance:yarn_containers_failed:4m
        expr: |
          max by (yarn_cluster, job, instance, figure) (
            label_replace(
              increase(yarn_nodemanager_containers_total{result="failed"}[4m]) > 0, "figure", "number", "", ""
            )
            or label_replace(
              sum without (result) (increase(yarn_nodemanager_containers_total{result="failed"}[4m]))
              / (sum without (result) (increase(yarn_nodemanager_containers_total[4m])) > 0),
              "figure", "share", "", ""
            )
          )
          and on (yarn_cluster) instance:yarn_containers_failed:uncompared

      # Both figures must be over k times the average of the other workers, which is `x > sum / (others / k + 1)`.
      # A job that fails everywhere never causes that.
      - record: yarn_node:yarn_black_hole:bool
        expr: |
          group by (yarn_cluster, yarn_node) (
            yarn_node:yarn_watched:info
            and on (yarn_cluster, job, instance) instance:yarn_containers_failed:uncompared
            and on (yarn_cluster, job, instance) instance:yarn_containers_failed:4m{figure="share"} >= 0.5
            and on (yarn_cluster, job, instance) instance:yarn_containers_failed:4m{figure="number"}
              >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="black_hole_failures"}
            and on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (
              instance:yarn_containers_failed:4m > on (yarn_cluster, figure) group_left ()
              sum by (yarn_cluster, figure) (instance:yarn_containers_failed:4m) / on (yarn_cluster) group_left () (
                (count by (yarn_cluster) (instance:yarn_containers_failed:4m{figure="share"}) - 1)
                / on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="black_hole_factor"} + 1
              )
            ) == 2
          )
        labels:
          from: counters
          summary: Half or more of its containers have failed in the last 4 minutes
          first_step: stop its NodeManager, unless its status page shows a quick cure
