# Which exporters and nodes exist, and which of them the alerts count. All recorded series are internal, and may change in any release.
#
# A target is (yarn_cluster, job, instance), and a node is (yarn_cluster, yarn_node). Every join with a recorded series
# names its labels, because a ruler may add its own. A sick host misses scrapes: last_over_time(...[3m]) bridges those.
#
# A rule costs as much as the series that it selects, whatever it keeps of them. So a test that several rules need is recorded once,
# with a series only for the few nodes that fail it.
groups:
  - name: yarn-inventory
    rules:
      # ---- These read only what the exporters export.

      # Every exporter that has answered and is still a target, with yarn_role = worker, maintenance or cluster.
      # It is the one rule that reads itself, so that a silent host keeps its name and its maintenance.
      # A target that answers without our metrics, as node_exporter does when the textfile is gone, is kept for a day.
      - record: instance:yarn_exporter:last_seen_timestamp_seconds
        expr: |
          topk by (yarn_cluster, job, instance) (1, max without (hadoop_version, scripts_policy, exported_yarn_node, yarn_cluster_id) (
            label_replace(timestamp(yarn_node_info) and on (yarn_cluster, job, instance) yarn_node_maintenance == 1, "yarn_role", "maintenance", "", "")
            or on (yarn_cluster, job, instance) label_replace(timestamp(yarn_node_info), "yarn_role", "worker", "", "")
            or label_replace(timestamp(yarn_cluster_info), "yarn_role", "cluster", "", "")
            or last_over_time(instance:yarn_exporter:last_seen_timestamp_seconds[1h])
              >= on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (up * (time() - 86400))
          ))

      # How many exporters answer. YarnClusterUnobserved looks back on it to notice targets that vanish.
      - record: yarn_cluster:yarn_exporters:count
        expr: |
          label_replace(count by (yarn_cluster) (yarn_node_info), "yarn_role", "worker", "", "")
          or label_replace(count by (yarn_cluster) (yarn_cluster_info), "yarn_role", "cluster", "", "")

      # Targets that do not answer, ours or not.
      - record: instance:yarn_silent_target:info
        expr: group without () (up == 0)

      # How many of each job's targets answer, and how many of those are ours.
      - record: job:yarn_targets_up:count
        expr: sum by (yarn_cluster, job) (up)
      - record: job:yarn_exporters_up:count
        expr: count by (yarn_cluster, job) (yarn_health_exporter_build_info)

      # Shuffle services that are down; and workers that are unhealthy by the exporter's verdict, by the NodeManager's, and by the part that YARN acts on.
      - record: instance:yarn_shuffle_down:info
        expr: group without () (last_over_time(yarn_shuffle_up[3m]) == 0)
      - record: instance:yarn_unhealthy:info
        expr: group without () (last_over_time(yarn_node_healthy[3m]) == 0)
      - record: instance:yarn_reported_unhealthy:info
        expr: group without () (last_over_time(yarn_nodemanager_reported_healthy[3m]) == 0)
      - record: instance:yarn_enforced_unhealthy:info
        expr: group without () (last_over_time(yarn_node_enforced_healthy[3m]) == 0)

      # The ResourceManager's state for each host, from any replica. A host with several NodeManagers can have several.
      - record: yarn_node:yarn_state:info
        expr: group by (yarn_cluster, yarn_node, state) (yarn_cluster_node_state or on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state[3m]))

      # Hosts that leave by plan. A failover can drop them from the list, so that stands for a day, or until they are back.
      - record: yarn_node:yarn_retired:info
        expr: |
          group by (yarn_cluster, yarn_node) (
            last_over_time(yarn_cluster_node_state{state=~"DECOMMISSIONING|DECOMMISSIONED"}[1d])
            or last_over_time(yarn_cluster_node_state{state="SHUTDOWN"}[1d]) and on (yarn_cluster) last_over_time(yarn_cluster_elastic[1h]) == 1
          )
          unless on (yarn_cluster, yarn_node) yarn_cluster_node_state{state=~"RUNNING|UNHEALTHY"}
          unless on (yarn_cluster, yarn_node) (last_over_time(yarn_cluster_node_state{state!~"DECOMMISSION.+|SHUTDOWN"}[3m])
            unless on (yarn_cluster, yarn_node) yarn_cluster_node_state{state=~"DECOMMISSION.+|SHUTDOWN"})

      # Hosts that the ResourceManager has lost, where that is a fault: elastic clusters lose hosts all day.
      - record: yarn_node:yarn_gone:info
        expr: |
          group by (yarn_cluster, yarn_node, state) (
            yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}
            or last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}[3m]) unless on (yarn_cluster, yarn_node) yarn_cluster_node_state
          )
          unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1

      # The ResourceManager calls a dead host RUNNING for up to 4/3 of the expiry interval.
      - record: yarn_cluster:yarn_dead_host_listed:seconds
        expr: 4 / 3 * max by (yarn_cluster) (yarn_nodemanager_expiry_interval_seconds)

      # Every value of yarn_cluster, for the thresholds below.
      - record: yarn_cluster:yarn_known:info
        expr: group by (yarn_cluster) (up) or group by (yarn_cluster) (yarn_node_info) or group by (yarn_cluster) (yarn_cluster_info)

      # ---- These read the records above.

      # Silent targets that look like ours, even if they never have answered: by their port,
      # by the other targets of their job, or by a yarn_cluster label on several targets that are all down.
      - record: instance:yarn_target_down:info
        expr: |
          instance:yarn_silent_target:info{instance=~".+:(10842|10888)"}
          or instance:yarn_silent_target:info and on (job) sum by (job) (job:yarn_exporters_up:count) >= sum by (job) (job:yarn_targets_up:count)
          or instance:yarn_silent_target:info{yarn_cluster!=""}
            and on (yarn_cluster, job) count by (yarn_cluster, job) (instance:yarn_silent_target:info) > 1
            and on (yarn_cluster, job) job:yarn_targets_up:count == 0
            unless on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}

      # Each job that has exporters of ours, whether they answer or not.
      - record: job:yarn_exporters:info
        expr: group by (yarn_cluster, job, yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds)

      # The labels of a cluster's alerts: the site's own, from one target, so that replicas double nothing.
      # A silent exporter still lends its labels, or an alert would start again when one replica stops.
      - record: yarn_cluster:yarn_site:info
        expr: |
          topk by (yarn_cluster) (1, group without (job, instance, pod, rack, yarn_node, yarn_role) (
            instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
            or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds
            or on (yarn_cluster) instance:yarn_target_down:info
          ))

      # The exporter that a cluster's alerts link to: a `cluster` exporter that answers, else a worker that serves pages, else any.
      - record: yarn_cluster:yarn_link:info
        expr: |
          topk by (yarn_cluster) (1, group by (yarn_cluster, instance) (
            yarn_cluster_nodes
            or on (yarn_cluster) yarn_cluster_info
            or on (yarn_cluster) (yarn_node_info unless on (yarn_cluster, job, instance) node_textfile_mtime_seconds)
            or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
            or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds
          ))

      # The nodes that alerts count, with the labels of their alerts: the worker's if it has an exporter, else one replica's.
      - record: yarn_node:yarn_watched:info
        expr: |
          (group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role!="cluster"})
          or topk by (yarn_cluster, yarn_node) (1, group without (job, instance, pod, nodemanager, state) (
            last_over_time(yarn_cluster_node_state[1h])
            and on (yarn_cluster, yarn_node) (yarn_node:yarn_state:info unless on (yarn_cluster, yarn_node) instance:yarn_exporter:last_seen_timestamp_seconds)
          )))
          unless on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
          unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info

      # The workers that alerts leave out, for those that need no node's labels.
      - record: instance:yarn_excused:info
        expr: |
          group by (yarn_cluster, job, instance) (
            instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
            or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} and on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
          )

      # 1 if the exporter, the NodeManager or the ResourceManager finds the node unhealthy, and 0 if those that can tell do not.
      - record: yarn_node:yarn_unhealthy:bool
        expr: |
          max by (yarn_cluster, yarn_node) (
            group without () (instance:yarn_exporter:last_seen_timestamp_seconds)
              * on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance)
              (instance:yarn_unhealthy:info or instance:yarn_reported_unhealthy:info or 0 * last_over_time(yarn_node_healthy[3m]))
            or yarn_node:yarn_state:info{state="UNHEALTHY"}
            or 0 * (yarn_node:yarn_state:info{state="RUNNING"} unless on (yarn_cluster, yarn_node) instance:yarn_exporter:last_seen_timestamp_seconds)
          )

      # Workers whose exporter does not answer, once the host's death is ruled out or nobody can tell. Until the ResourceManager
      # would have lost the host (YARN's default: 800 s), it may be dead. An elastic cluster's hosts may just have left.
      - record: instance:yarn_worker_silent:info
        expr: |
          group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} and on (yarn_cluster, job, instance)
            instance:yarn_silent_target:info unless on (yarn_cluster, yarn_node) (yarn_node:yarn_gone:info or yarn_node:yarn_retired:info))
          unless on (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster) yarn_cluster_elastic == 1
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})
          unless on (yarn_cluster, job, instance) (time() - instance:yarn_exporter:last_seen_timestamp_seconds < on (yarn_cluster) group_left ()
            max by (yarn_cluster) (max_over_time(yarn_cluster:yarn_dead_host_listed:seconds[1h]) or on (yarn_cluster) 800 * yarn_cluster:yarn_known:info)
            and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})

      # Workers that answer, but cannot see the node: the NodeManager refuses the exporter, or the textfile is gone.
      - record: instance:yarn_worker_blind:info
        expr: |
          group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} and on (yarn_cluster, job, instance) (
            last_over_time(yarn_nodemanager_request_error[3m]) unless on (yarn_cluster, job, instance) yarn_nodemanager_up
            or up == 1 unless on (yarn_cluster, job, instance) yarn_node_info
          ))
          unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info

      # Each threshold for each cluster: its own value, or else the common one.
      - record: yarn_cluster:unusable_ratio:threshold
        expr: |
          yarn:threshold:unusable_ratio{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:unusable_ratio{yarn_cluster=""}))
      - record: yarn_cluster:unusable_nodes:threshold
        expr: |
          yarn:threshold:unusable_nodes{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:unusable_nodes{yarn_cluster=""}))
      - record: yarn_cluster:expected_nodes:threshold
        expr: |
          yarn:threshold:expected_nodes{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:expected_nodes{yarn_cluster=""}))
      - record: yarn_cluster:shuffle_outage_nodes:threshold
        expr: |
          yarn:threshold:shuffle_outage_nodes{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:shuffle_outage_nodes{yarn_cluster=""}))
      - record: yarn_cluster:shuffle_answered_ratio:threshold
        expr: |
          yarn:threshold:shuffle_answered_ratio{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:shuffle_answered_ratio{yarn_cluster=""}))
      - record: yarn_cluster:unobserved_ratio:threshold
        expr: |
          yarn:threshold:unobserved_ratio{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:unobserved_ratio{yarn_cluster=""}))
      - record: yarn_cluster:cluster_full_seconds:threshold
        expr: |
          yarn:threshold:cluster_full_seconds{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:cluster_full_seconds{yarn_cluster=""}))
      - record: yarn_cluster:dir_full_seconds:threshold
        expr: |
          yarn:threshold:dir_full_seconds{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:dir_full_seconds{yarn_cluster=""}))
      - record: yarn_cluster:dir_headroom_ratio:threshold
        expr: |
          yarn:threshold:dir_headroom_ratio{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:dir_headroom_ratio{yarn_cluster=""}))
      - record: yarn_cluster:failovers:threshold
        expr: |
          yarn:threshold:failovers{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:failovers{yarn_cluster=""}))
      - record: yarn_cluster:verdict_changes:threshold
        expr: |
          yarn:threshold:verdict_changes{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:verdict_changes{yarn_cluster=""}))
      - record: yarn_cluster:pending_write_seconds:threshold
        expr: |
          yarn:threshold:pending_write_seconds{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:pending_write_seconds{yarn_cluster=""}))
      - record: yarn_cluster:znode_ratio:threshold
        expr: |
          yarn:threshold:znode_ratio{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:znode_ratio{yarn_cluster=""}))
      - record: yarn_cluster:maintenance_seconds:threshold
        expr: |
          yarn:threshold:maintenance_seconds{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:maintenance_seconds{yarn_cluster=""}))
      # A thresholds.yml that was kept from an earlier release lacks these three, so they repeat their default.
      - record: yarn_cluster:black_hole_failures:threshold
        expr: |
          yarn:threshold:black_hole_failures{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:black_hole_failures{yarn_cluster=""}) or vector(6))
      - record: yarn_cluster:black_hole_factor:threshold
        expr: |
          yarn:threshold:black_hole_factor{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:black_hole_factor{yarn_cluster=""}) or vector(3))
      - record: yarn_cluster:starving_ratio:threshold
        expr: |
          yarn:threshold:starving_ratio{yarn_cluster!=""}
          or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:starving_ratio{yarn_cluster=""}) or vector(0.25))
