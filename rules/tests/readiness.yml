# Readiness, episodes and waiting work, and the words that their notifications carry.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: a script fails, and YARN kills the containers
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1 1 0x8}
      - {series: 'yarn_nodemanager_reported_healthy{instance="a:1"}', values: 1 1 1 0x7}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1 1 0x8}
      - {series: 'yarn_node_condition{instance="a:1",condition="unhealthy"}', values: _x2 1x8}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="unhealthy"}', values: _x2 1x8}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="unhealthy",summary="a health script says: ERROR sssd is not running",first_step="mend it"}', values: _x2 120x8}
      - {series: 'yarn_node_last_episode_start_timestamp_seconds{instance="a:1",cause="script"}', values: _x2 120x8}
      - {series: 'yarn_node_last_episode_containers_killed{instance="a:1",cause="script"}', values: _x3 4x7}
    alert_rule_test:
      - {alertname: YarnNodeUnhealthy, eval_time: 3m}
      - alertname: YarnNodeUnhealthy
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a is unhealthy
              description: 'Since 00:02 UTC: a health script says: ERROR sssd is not running. First step: mend it. The status page has the evidence.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodeunhealthy
      - {alertname: YarnNodeNotReady, eval_time: 10m}
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: a job fills a disk, has the containers killed, and is gone between two scrapes
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x45}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x45}
      - {series: 'yarn_node_episode_containers_killed_total{instance="a:1"}', values: 0x4 4x40}
      - {series: 'yarn_node_last_episode_start_timestamp_seconds{instance="a:1",cause="disks"}', values: _x5 250x29 stale}
      - {series: 'yarn_node_last_episode_end_timestamp_seconds{instance="a:1",cause="disks"}', values: _x5 300x29 stale}
      - {series: 'yarn_node_last_episode_containers_killed{instance="a:1",cause="disks"}', values: _x5 4x29 stale}
      - {series: 'yarn_node_disk_filler_info{instance="a:1",application="application_1_2",user="bob"}', values: _x5 1x29 stale}
      - {series: 'yarn_node_disk_consumer_bytes{instance="a:1",application="application_1_1",user="ann"}', values: _x5 900x29 stale}
      - {series: 'yarn_node_last_episode_info{instance="a:1",yarn_node="a",cause="disks",summary="From 00:04 to 00:05 UTC: application_1_2 filled the disk; YARN has killed 4 of its containers"}', values: _x5 1x29 stale}
    alert_rule_test:
      - alertname: YarnNodeUnhealthy
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a was unhealthy, and has recovered for now
              description: 'From 00:04 to 00:05 UTC: application_1_2 filled the disk; YARN has killed 4 of its containers. The status page has the evidence.'
              recovered: 'true'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodeunhealthy
      - {alertname: YarnNodeUnhealthy, eval_time: 15m}
    promql_expr_test:
      - expr: *firings
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: a NodeManager is cut off from a ResourceManager that works
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1 1 0x18}
      - {series: 'yarn_node_condition{instance="a:1",condition="not_heartbeating"}', values: _x2 1x18}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="not_heartbeating"}', values: _x2 1x18}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="not_heartbeating",summary="it has no connection to the ResourceManager",first_step="mend it"}', values: _x2 120x18}
      - {series: 'yarn_node_condition{instance="a:1",condition="noexec"}', values: 1x20}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="noexec"}', values: 0x20}
    alert_rule_test:
      - alertname: YarnNodeNotReady
        eval_time: 7m
        exp_alerts:
          - exp_labels: {condition: not_heartbeating, instance: 'a:1', severity: warning}
            exp_annotations:
              summary: 'a:1 cannot take work: not_heartbeating'
              description: 'Since 00:02 UTC: it has no connection to the ResourceManager. First step: mend it. The status page has the evidence.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodenotready
      - {alertname: YarnNodeDegraded, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeNotReady"}', value: 1}

  - name: without an active ResourceManager no node is ready, and none is blamed
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 0x20}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 0x20}
      - {series: 'yarn_node_condition{instance="a:1",condition="not_heartbeating"}', values: 1x20}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="not_heartbeating"}', values: 1x20}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x20}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 0x20}
      - {series: 'yarn_node_condition{instance="b:1",condition="not_heartbeating"}', values: 1x20}
      - {series: 'yarn_node_condition_blocking{instance="b:1",condition="not_heartbeating"}', values: 1x20}
    alert_rule_test:
      - {alertname: YarnNodeNotReady, eval_time: 20m}
      - {alertname: YarnClusterCapacityLow, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNoActiveResourceManager"}', value: 1}

  - name: a warning lasts
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x20}
      - {series: 'yarn_node_condition{instance="a:1",condition="few_descriptors"}', values: 1x20}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="few_descriptors"}', values: 0x20}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="few_descriptors",summary="3700 of 4096 file descriptors are open",first_step="mend it"}', values: 60x20}
    alert_rule_test:
      - alertname: YarnNodeDegraded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {condition: few_descriptors, instance: 'a:1', severity: warning}
            exp_annotations:
              summary: 'a:1 takes work, but has the warning few_descriptors'
              description: 'Since 00:01 UTC: 3700 of 4096 file descriptors are open. First step: mend it. The status page has the evidence.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodedegraded
      - {alertname: YarnNodeNotReady, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeDegraded"}', value: 1}

  - name: containers cannot start on one node
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x10}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1 1 0x8}
      - {series: 'yarn_node_condition{instance="a:1",condition="containers_cannot_start"}', values: _x2 1x8}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="containers_cannot_start"}', values: _x2 1x8}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="containers_cannot_start",summary="3 containers in a row could not start: mkdir of /d1/usercache/bob failed",first_step="mend it"}', values: _x2 120x8}
    alert_rule_test:
      - {alertname: YarnNodeBlackHole, eval_time: 3m}
      - alertname: YarnNodeBlackHole
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: critical, yarn_node: a}
            exp_annotations:
              summary: 'a is a black hole: YARN keeps sending it containers, and they fail'
              description: 'Since 00:02 UTC: 3 containers in a row could not start: mkdir of /d1/usercache/bob failed. First step: mend it. One such node fails jobs across the cluster.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodeblackhole
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNodeBlackHole"}', value: 1}

  - name: a NodeManager is started again and again
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1 0 1 0x17}
      - {series: 'yarn_node_condition{instance="a:1",condition="restart_loop"}', values: _x3 1x17}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="restart_loop"}', values: _x3 1x17}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="restart_loop",summary="it has started 4 times in 15 minutes: OutOfMemoryError",first_step="mend it"}', values: _x3 180x17}
    alert_rule_test:
      - {alertname: YarnNodeManagerRestarting, eval_time: 2m}
      - alertname: YarnNodeManagerRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a has been restarting again and again
              description: 'Since 00:03 UTC: it has started 4 times in 15 minutes: OutOfMemoryError. First step: mend it. Without NodeManager recovery, each restart kills its containers.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodemanagerrestarting
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerRestarting"}', value: 1}

  - name: a NodeManager in a loop never gets as far as answering
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1 0x19}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1 0x19}
      - {series: 'yarn_node_condition{instance="a:1",condition="nodemanager_down"}', values: _ 1x19}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="nodemanager_down"}', values: _ 1x19}
      - {series: 'yarn_node_condition{instance="a:1",condition="restart_loop"}', values: _x3 1x17}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="restart_loop"}', values: _x3 1x17}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="restart_loop",summary="it has started 4 times in 15 minutes: BindException",first_step="mend it"}', values: _x3 180x17}
    alert_rule_test:
      - {alertname: YarnNodeManagerRestarting, eval_time: 10m}
      - alertname: YarnNodeManagerDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a is down
              description: 'Since 00:03 UTC: it has started 4 times in 15 minutes: BindException. First step: mend it. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodemanagerdown
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 1}

  - name: the only node of a partition is lost while work waits for it
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: 1x20}
      - {series: 'yarn_partition_pending_containers{instance="m:2",partition="gpu"}', values: 4x20}
      - {series: 'yarn_partition_starved{instance="m:2",partition="gpu"}', values: 1x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="gpu",state="lost"}', values: 1x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="gpu",state="usable"}', values: 0x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="gpu",state="lost"}', values: 8x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="gpu",state="usable"}', values: 0x20}
      - {series: 'yarn_cluster_oldest_accepted_application_seconds{instance="m:2"}', values: 0+60x20}
    alert_rule_test:
      - alertname: YarnWorkStarving
        eval_time: 5m
        exp_alerts:
          - exp_labels: {partition: gpu, severity: critical}
            exp_annotations:
              summary: 'Work is waiting because partition "gpu" has lost capacity'
              description: 'On a: The ResourceManager lists it as LOST. Repair the nodes, and bring them back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnworkstarving
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnWorkStarving"}', value: 1}
          - {labels: '{alertname="YarnNodeLost"}', value: 1}

  - name: half of the cluster is unhealthy while work waits
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="UNHEALTHY"}', values: 1x20}
      - {series: 'yarn_partition_pending_containers{instance="m:2",partition="<DEFAULT_PARTITION>"}', values: 4x20}
      - {series: 'yarn_partition_starved{instance="m:2",partition="<DEFAULT_PARTITION>"}', values: 0x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="<DEFAULT_PARTITION>",state="lost"}', values: 1x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="<DEFAULT_PARTITION>",state="usable"}', values: 1x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="<DEFAULT_PARTITION>",state="lost"}', values: 8x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="<DEFAULT_PARTITION>",state="usable"}', values: 8x20}
      - {series: 'yarn_cluster_oldest_accepted_application_seconds{instance="m:2"}', values: 0+60x20}
    alert_rule_test:
      - alertname: YarnWorkStarving
        eval_time: 5m
        exp_alerts:
          - exp_labels: {partition: <DEFAULT_PARTITION>, severity: critical}
            exp_annotations:
              summary: Work is waiting because the cluster has lost capacity
              description: 'On a: The ResourceManager lists it as UNHEALTHY. Repair the nodes, and bring them back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnworkstarving
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnWorkStarving"}', value: 1}
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: a busy queue on a healthy cluster is no trouble
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_partition_pending_containers{instance="m:2",partition="gpu"}', values: 4x20}
      - {series: 'yarn_partition_starved{instance="m:2",partition="gpu"}', values: 0x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="gpu",state="lost"}', values: 0x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="gpu",state="usable"}', values: 1x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="gpu",state="lost"}', values: 0x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="gpu",state="usable"}', values: 8x20}
      - {series: 'yarn_cluster_oldest_accepted_application_seconds{instance="m:2"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: YarnWorkStarving, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples: []

  - name: nor is work that waits for a node in maintenance
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: 1x20}
      - {series: 'yarn_partition_pending_containers{instance="m:2",partition="gpu"}', values: 4x20}
      - {series: 'yarn_partition_starved{instance="m:2",partition="gpu"}', values: 1x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="gpu",state="lost"}', values: 1x20}
      - {series: 'yarn_partition_nodes{instance="m:2",partition="gpu",state="usable"}', values: 0x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="gpu",state="lost"}', values: 8x20}
      - {series: 'yarn_partition_memory_bytes{instance="m:2",partition="gpu",state="usable"}', values: 0x20}
      - {series: 'yarn_cluster_oldest_accepted_application_seconds{instance="m:2"}', values: 0+60x20}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_node_maintenance{instance="a:1"}', values: 1x20}
    alert_rule_test:
      - {alertname: YarnWorkStarving, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples: []
