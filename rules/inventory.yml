# Which exporters and nodes exist, and which of them the alerts count.
#
# A target is (yarn_cluster, job, instance) and a node is (yarn_cluster, yarn_node). An exporter is known by its
# metrics, never by a job name. A rule that reads its own last result remembers what a silent exporter last said.
groups:
  - name: yarn-inventory
    rules:
      # One series for each node exporter that has ever answered, while it is a target. It adds yarn_node.
      - record: instance:yarn_worker:last_seen_timestamp_seconds
        expr: |
          topk by (yarn_cluster, job, instance) (1,
            max without (hadoop_version, scripts_policy, exported_yarn_node) (timestamp(yarn_node_info))
            or last_over_time(instance:yarn_worker:last_seen_timestamp_seconds[1h]) and on (yarn_cluster, job, instance) up
          )

      # The same for each `cluster` exporter.
      - record: instance:yarn_cluster_exporter:info
        expr: |
          group without (yarn_cluster_id) (yarn_cluster_info)
          or on (yarn_cluster, job, instance) last_over_time(instance:yarn_cluster_exporter:info[1h]) and up

      # When the node's maintenance began, or 0. It outlasts the exporter, as the host may be switched off.
      - record: instance:yarn_maintenance:start_timestamp_seconds
        expr: |
          max by (yarn_cluster, job, instance) (yarn_node_maintenance_start_timestamp_seconds and yarn_node_maintenance == 1)
          or max by (yarn_cluster, job, instance) (yarn_node_maintenance * time())
          or last_over_time(instance:yarn_maintenance:start_timestamp_seconds[1h]) and on (yarn_cluster, job, instance) up

      # The one target that speaks for a cluster, so that replicas double nothing: a `cluster` exporter with
      # the node list, else one that answers, else any, else a worker. The incumbent wins a tie.
      - record: yarn_cluster:yarn_candidate:score
        expr: |
          4 * instance:yarn_cluster_exporter:info and on (yarn_cluster, job, instance) yarn_cluster_nodes
          or 3 * instance:yarn_cluster_exporter:info and on (yarn_cluster, job, instance) yarn_cluster_info
          or 2 * instance:yarn_cluster_exporter:info
          or group without () (instance:yarn_worker:last_seen_timestamp_seconds) unless on (yarn_cluster) instance:yarn_cluster_exporter:info
      - record: yarn_cluster:yarn_speaker:score
        expr: |
          topk by (yarn_cluster) (1,
            yarn_cluster:yarn_candidate:score + 0.5 and yarn_cluster:yarn_speaker:score
            or yarn_cluster:yarn_candidate:score
          )

      # The labels of a cluster's alerts: the site's own, without those that name one target.
      - record: yarn_cluster:yarn_site:info
        expr: group without (job, instance, pod, yarn_node, rack) (yarn_cluster:yarn_speaker:score)

      # The ResourceManager's state for each host. A host with several NodeManagers can have several.
      - record: yarn_node:yarn_state:info
        expr: |
          group without (job, instance, pod, nodemanager) (
            yarn_cluster_node_state and on (yarn_cluster, job, instance) yarn_cluster:yarn_speaker:score
          )

      # Hosts that leave, or have left, by plan. That stands for a worker until it is listed again.
      - record: yarn_node:yarn_retired:info
        expr: |
          group by (yarn_cluster, yarn_node) (
            yarn_node:yarn_state:info{state=~"DECOMMISSIONING|DECOMMISSIONED"}
            or yarn_node:yarn_state:info{state="SHUTDOWN"} and on (yarn_cluster) yarn_cluster_elastic == 1
          )
          unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
          or (
            yarn_node:yarn_retired:info and on (yarn_cluster) instance:yarn_cluster_exporter:info
            and on (yarn_cluster, yarn_node) instance:yarn_worker:last_seen_timestamp_seconds
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info
          )

      # The nodes that alerts count, with the labels of their alerts: the node exporter's where there is one.
      - record: yarn_node:yarn_watched:info
        expr: |
          (
            group without () (instance:yarn_worker:last_seen_timestamp_seconds)
            or on (yarn_cluster, yarn_node) group without (state) (yarn_node:yarn_state:info)
          )
          unless on (yarn_cluster, job, instance) instance:yarn_maintenance:start_timestamp_seconds != 0
          unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info

      # Hosts that the ResourceManager has lost, where that is a fault: elastic clusters lose hosts all day.
      - record: yarn_node:yarn_gone:info
        expr: |
          yarn_node:yarn_state:info{state=~"LOST|REBOOTED|MISSING"}
          unless on (yarn_cluster) yarn_cluster_elastic == 1

      # 1 if our verdict, the NodeManager's or the ResourceManager's is "unhealthy"; absent if there is none.
      - record: yarn_node:yarn_unhealthy:bool
        expr: |
          yarn_node:yarn_watched:info
            and on (yarn_cluster, job, instance) (yarn_node_healthy == 0 or yarn_nodemanager_reported_healthy == 0)
          or yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="UNHEALTHY"}
          or 0 * yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (yarn_node_healthy or yarn_nodemanager_reported_healthy)
          or 0 * yarn_node:yarn_watched:info{instance=""} and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="RUNNING"}

      # 1 if YARN cannot run containers on the node, else 0. A clean stop is a planned exit and has no series.
      # Nor has a host that the node list lacks: it would count twice if the list had it under another name.
      - record: yarn_node:yarn_unusable:bool
        expr: |
          (
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance)
              (yarn_node_enforced_healthy == 0 or yarn_nodemanager_reported_healthy == 0 or yarn_nodemanager_up == 0)
            or yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node)
              (yarn_node:yarn_state:info{state="UNHEALTHY"} or yarn_node:yarn_gone:info)
            or 0 * yarn_node:yarn_watched:info
          )
          unless (
            yarn_node:yarn_watched:info and on (yarn_cluster) yarn_node:yarn_state:info
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state!="SHUTDOWN"}
          )

      # Workers whose exporter does not answer, once the host's death is ruled out or nobody can tell. The
      # ResourceManager calls a dead host RUNNING for up to 4/3 of the expiry interval (YARN's default: 600 s).
      - record: instance:yarn_worker_silent:info
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) up == 0
          unless on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info
          unless (
            yarn_node:yarn_watched:info and on (yarn_cluster) yarn_cluster_elastic == 1
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
          )
          unless (
            time() - instance:yarn_worker:last_seen_timestamp_seconds
              < on (yarn_cluster) group_left () max by (yarn_cluster) (
                4 / 3 * (last_over_time(yarn_nodemanager_expiry_interval_seconds[1h]) or on (yarn_cluster) 600 * yarn_cluster:yarn_site:info)
              )
            and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
          )

      # Workers whose NodeManager refuses the exporter: it is neither up nor down.
      - record: instance:yarn_worker_refused:info
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_nodemanager_request_error
          unless on (yarn_cluster, job, instance) yarn_nodemanager_up

      # The first failed probe of a shuffle service's present outage. Time in maintenance is no part of it.
      - record: instance:yarn_shuffle_down:start_timestamp_seconds
        expr: |
          (instance:yarn_shuffle_down:start_timestamp_seconds or timestamp(yarn_shuffle_up)) and yarn_shuffle_up == 0
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
