# What the other files need where an exporter is of an earlier release, runs in textfile mode, or where there is no `cluster --workers`.
# It has no alert. It only adds series to records that the other files read, with the label `from` to tell them apart.
# A site with none of these may leave the file out.
groups:
  - name: yarn-compat
    rules:
      # ---- Without the ResourceManager's list.

      # Every worker should take work.
      - record: yarn_node:yarn_in_service:info
        expr: |
          group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} unless on (yarn_cluster) yarn_node:yarn_state:info)
          unless on (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"} or yarn_node:yarn_retired:info)
        labels: {from: workers}

      # Nobody can tell a dead host from a dead exporter, so a silent worker counts as lost, unless all are silent.
      - record: yarn_node:yarn_out_of_order:info
        expr: |
          group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
            up == 0 and on (yarn_cluster, job, instance) instance:yarn_silent_target:info offset 1m
            and on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}
            unless on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
          ))
        labels: {from: silence}

      # ---- Without the comparison of the workers, the NodeManager's counters find a black hole.

      # How many containers have failed lately, and their share of all that have ended. An idle node has no share.
      - record: instance:yarn_containers_failed:4m
        expr: max by (yarn_cluster, job, instance) (increase(yarn_nodemanager_containers_total{result="failed"}[4m]) > 0)
        labels: {figure: number}
      - record: instance:yarn_containers_failed:4m
        expr: |
          max by (yarn_cluster, job, instance) (
            sum without (result) (increase(yarn_nodemanager_containers_total{result="failed"}[4m]))
            / (sum without (result) (increase(yarn_nodemanager_containers_total[4m])) > 0)
          )
        labels: {figure: share}

      - record: yarn_cluster:yarn_containers_failed:sum4m
        expr: sum by (yarn_cluster, figure) (instance:yarn_containers_failed:4m)
      - record: yarn_cluster:yarn_other_busy_nodes:count
        expr: count by (yarn_cluster) (instance:yarn_containers_failed:4m{figure="share"}) - 1

      # The failures must go on for longer than the alert waits: a burst can be one broken job that landed here.
      - record: instance:yarn_containers_failed:uncompared
        expr: |
          increase(yarn_nodemanager_containers_total{result="failed"}[150s]) > 0
          and increase(yarn_nodemanager_containers_total{result="failed"}[150s] offset 90s) > 0
          unless on (yarn_cluster, job, instance) (yarn_nodemanager_container_ends_total{cause="succeeded"} and on (yarn_cluster) yarn_cluster_compared_workers >= 3)

      # Both figures of a node on which half of them fail.
      - record: instance:yarn_containers_failed:suspect
        expr: |
          instance:yarn_containers_failed:4m and on (yarn_cluster, job, instance) instance:yarn_containers_failed:4m{figure="share"} >= 0.5
          and on (yarn_cluster, job, instance) instance:yarn_containers_failed:uncompared

      # `x > sum / (others / k + 1)` says that x is over k times the average of the others, which a job that fails everywhere never brings about.
      - record: yarn_node:yarn_black_hole:bool
        expr: |
          group by (yarn_cluster, yarn_node) (yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (
            instance:yarn_containers_failed:suspect > on (yarn_cluster, figure) group_left ()
              max by (yarn_cluster, figure) (yarn_cluster:yarn_containers_failed:sum4m) / on (yarn_cluster) group_left ()
              (max by (yarn_cluster) (yarn_cluster:yarn_other_busy_nodes:count) / on (yarn_cluster) group_left () yarn_cluster:black_hole_factor:threshold + 1)
          ) == 2 and on (yarn_cluster, job, instance)
            instance:yarn_containers_failed:suspect{figure="number"} >= on (yarn_cluster) group_left () yarn_cluster:black_hole_failures:threshold)
        labels: {from: counters}

      # ---- Workers that do not say how long a shuffle service has been down.

      # When each last answered. Time in maintenance is no part of an outage.
      - record: instance:yarn_shuffle:last_up_timestamp_seconds
        expr: timestamp(yarn_shuffle_up) unless (yarn_shuffle_up == 0 unless on (yarn_cluster, job, instance) yarn_node_maintenance == 1)

      # 5 s allow for scrapes that are a little late. After a gap in Prometheus, the last answer is no guide until the outage has been seen for a minute.
      - record: instance:yarn_shuffle_down:seconds
        expr: |
          timestamp(yarn_shuffle_up) - 5 - on (yarn_cluster, job, instance, aux_service) group_left ()
            max by (yarn_cluster, job, instance, aux_service) (last_over_time(instance:yarn_shuffle:last_up_timestamp_seconds[2h])
              and on (yarn_cluster, job, instance, aux_service) instance:yarn_shuffle_down:info offset 1m)
          and on (yarn_cluster, job, instance, aux_service) instance:yarn_shuffle_down:info
          unless yarn_shuffle_down_seconds
        labels: {from: history}

      # ---- Workers without readiness or a status.

      # Readiness says nothing of a node while no ResourceManager is active either.
      - record: yarn_node:yarn_out_of_order:info
        expr: |
          group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
            instance:yarn_enforced_unhealthy:info or instance:yarn_reported_unhealthy:info or instance:yarn_nodemanager_down:info
          ) unless on (yarn_cluster, job, instance) (last_over_time(yarn_node_ready[3m]) unless on (yarn_cluster) yarn_cluster_active_resourcemanagers == 0))
        labels: {from: verdict}

      - record: instance:yarn_status:code
        expr: |
          max by (yarn_cluster, job, instance) (
            3 * instance:yarn_unhealthy:info
            or 4 * instance:yarn_nodemanager_down:info
            or on (yarn_cluster, job, instance) 2 * (yarn_node_ready == bool 0) > 0
            or on (yarn_cluster, job, instance) 3 * instance:yarn_reported_unhealthy:info
            or on (yarn_cluster, job, instance) 0 * yarn_node_healthy unless on (yarn_cluster, job, instance) yarn_nodemanager_request_error{api="info"}
          ) unless on (yarn_cluster, job, instance) yarn_node_status

      # Where a scrape does not say which conditions block, readiness does. A label `from` would become one of the alerts' here.
      - record: instance:yarn_condition:blocks
        expr: |
          (
            last_over_time(yarn_node_condition[3m]) and on (yarn_cluster, job, instance) last_over_time(yarn_node_ready[3m]) == 0
            or 0 * last_over_time(yarn_node_condition[3m])
          )
          unless last_over_time(yarn_node_condition_blocking[5m])

      # ---- Sentences for exporters that have fewer of their own.

      - record: instance:yarn_earlier_notice:since
        expr: |
          yarn_node_trouble_info * on (yarn_cluster, job, instance, condition) group_left ()
            max by (yarn_cluster, job, instance, condition) (yarn_node_condition_start_timestamp_seconds)
          or 0 * yarn_node_trouble_info
        labels: {first_step: follow the cure on its status page}
      - record: instance:yarn_earlier_notice:since
        expr: |
          0 * label_replace(kind:yarn_dirs_spare:none < 0, "summary", "Too many of its $1 directories are full or have errors", "kind", "(.*)")
        labels: {condition: unhealthy, first_step: free or repair them}
      - record: instance:yarn_earlier_notice:since
        expr: label_replace(yarn_script_healthy == 0, "summary", "Its health script \"$1\" fails", "script", "(.*)")
        labels: {condition: unhealthy, first_step: fix what it reports}
      - record: instance:yarn_earlier_notice:since
        expr: 0 * instance:yarn_reported_unhealthy:info unless instance:yarn_unhealthy:info
        labels: {condition: unhealthy, summary: "Its NodeManager says so, although the exporter sees no fault now"}
      - record: instance:yarn_earlier_notice:since
        expr: |
          0 * label_replace(label_replace(label_join(yarn_node_disk_filler_info, "summary", " of user ", "application", "user"),
            "summary", "$1 is what fills the disk", "summary", "(.*)"), "first_step", "run yarn application -kill $1, if it still runs", "application", "(.*)")
          unless on (yarn_cluster, job, instance) (yarn_node_notice_start_timestamp_seconds or yarn_node_last_episode_info)
        labels: {condition: disk_filler}
      - record: instance:yarn_earlier_notice:since
        expr: |
          0 * label_replace(count_values without () ("killed", yarn_node_last_episode_containers_killed > 0),
            "summary", "Containers that YARN has killed: $1", "killed", "(.*)")
          unless on (yarn_cluster, job, instance) (yarn_node_notice_start_timestamp_seconds or yarn_node_last_episode_info)
        labels: {condition: unhealthy}

      - record: yarn_node:yarn_notice:since
        expr: |
          (instance:yarn_earlier_notice:since unless on (yarn_cluster, job, instance, condition) yarn_node_notice_start_timestamp_seconds)
          * on (yarn_cluster, job, instance) group_left (yarn_node) topk by (yarn_cluster, job, instance) (1,
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) instance:yarn_earlier_notice:since)
        labels: {from: earlier}
      - record: yarn_node:yarn_notice:since
        expr: |
          0 * group by (yarn_cluster, yarn_node, summary) (
            label_replace(yarn_cluster_node_health_report, "summary", "Its health report is of the class $1", "class", "(.*)")
          )
          unless on (yarn_cluster, yarn_node) yarn_node_notice_start_timestamp_seconds
        labels: {from: report, condition: unhealthy}
      - record: yarn_node:yarn_notice:since
        expr: |
          0 * (yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) instance:yarn_containers_failed:suspect)
          unless on (yarn_cluster, job, instance) yarn_node_condition{condition=~"containers_cannot_start|starts_refused"}
        labels:
          from: counters
          condition: containers_fail_here
          summary: Half or more of its containers have failed in the last 4 minutes
          first_step: stop its NodeManager, unless its status page shows a quick cure

      - record: yarn_cluster:yarn_notice:info
        expr: |
          (
            label_replace(group by (yarn_cluster, cause) (yarn_cluster_no_active_cause), "summary", "a standby is in the way, for the reason $1", "cause", "(.*)")
            or label_replace(max by (yarn_cluster, server) (yarn_zookeeper_up) == 0, "summary", "ZooKeeper $1 does not answer", "server", "(.*)")
            or label_replace(group by (yarn_cluster, application) (yarn_state_store_suspect), "summary", "the store had stalled on $1", "application", "(.*)")
          )
          unless on (yarn_cluster) yarn_cluster_trouble_info{condition="no_active_resourcemanager"}
        labels: {condition: no_active_resourcemanager}
      - record: yarn_cluster:yarn_notice:info
        expr: |
          label_replace(group by (yarn_cluster, cause) (yarn_state_store_stall_cause), "summary", "the likely cause is $1", "cause", "(.*)")
          unless on (yarn_cluster) yarn_cluster_trouble_info{condition="state_store_stalled"}
        labels: {condition: state_store_stalled, first_step: "follow the runbook, and kill nothing before a suspect is confirmed"}
