# The words of notifications.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: a job fills a disk, YARN kills the containers, and the disk is free again
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x4 0 1x24}
      - {series: 'yarn_nodemanager_reported_healthy{instance="a:1"}', values: 1x4 0 1x24}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="a:1",kind="local",path="/d1"}', values: _ 240-60x3 stale}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="a:1",kind="local",path="/d1"}', values: _ 0.8-0.2x3 stale}
      - {series: 'yarn_node_condition{instance="a:1",condition="disk_filling"}', values: _ 1x3 stale}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="disk_filling",summary="the disk /d1 will reach the limit: application_1_2 holds 3 GiB",first_step="run yarn application -kill application_1_2"}', values: _ 60x3 stale}
      - {series: 'yarn_node_disk_filler_info{instance="a:1",application="application_1_2",user="bob"}', values: _ 1x29}
      - {series: 'yarn_cluster_node_disk_filler_info{instance="m:2",yarn_node="a",application="application_1_2",summary="application_1_2 is load of user bob in queue etl"}', values: _x2 1x3 stale}
      - {series: 'yarn_cluster_node_disk_filler_info{instance="n:2",yarn_node="a",application="application_1_2",summary="application_1_2 is load of user bob in queue etl"}', values: _x2 1x3 stale}
      - {series: 'yarn_node_episode_containers_killed_total{instance="a:1"}', values: 0x4 4x25}
      - {series: 'yarn_node_last_episode_containers_killed{instance="a:1",cause="disks"}', values: _x5 4x25}
      - {series: 'yarn_node_last_episode_info{instance="a:1",yarn_node="a",cause="disks",summary="From 00:05 to 00:06 UTC: 1 of 1 local directories are full; YARN has killed 4 of its containers"}', values: _x6 1x24}
    alert_rule_test:
      - alertname: YarnDirFilling
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: 'a:1', kind: local, path: /d1, severity: warning}
            exp_annotations:
              summary: 'On a:1, local directory "/d1" will reach YARN''s limit'
              description: 'Time left: 2m 0s. application_1_2 is load of user bob in queue etl. Since 00:01 UTC: the disk /d1 will reach the limit: application_1_2 holds 3 GiB. First step: run yarn application -kill application_1_2. YARN stops using a directory at the limit, so free space on its disk.'
              status_url: http://a:1/
              runbook_url: http://m:2/runbooks#yarndirfilling
      - alertname: YarnNodeUnhealthy
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a was unhealthy, and has recovered for now
              description: 'From 00:05 to 00:06 UTC: 1 of 1 local directories are full; YARN has killed 4 of its containers. The status page has the evidence.'
              recovered: 'true'
              status_url: http://a:1/
              runbook_url: http://m:2/runbooks#yarnnodeunhealthy
    promql_expr_test:
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnDirFilling"}', value: 1}
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: two NodeManagers are down, and the page quotes what blocks them
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 0x30}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 0x30}
      - {series: 'yarn_node_condition{instance="a:1",condition="nodemanager_down"}', values: 1x30}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="nodemanager_down"}', values: 1x30}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="nodemanager_down",summary="the NodeManager is down: BindException",first_step="fix what has ended it"}', values: 60x30}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 0x30}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 0x30}
      - {series: 'yarn_node_condition{instance="b:1",condition="nodemanager_down"}', values: 1x30}
      - {series: 'yarn_node_condition_blocking{instance="b:1",condition="nodemanager_down"}', values: 1x30}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="b:1",yarn_node="b",condition="nodemanager_down",summary="the NodeManager is down: BindException",first_step="fix what has ended it"}', values: 60x30}
      - {series: 'yarn_node_condition{instance="a:1",condition="noexec"}', values: 1x30}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="noexec"}', values: 0x30}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="noexec",summary="/d1 is mounted noexec",first_step="remount it"}', values: 120x30}
    alert_rule_test:
      - alertname: YarnClusterCapacityLow
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: '2 nodes cannot run containers'
              description: 'On a: the NodeManager is down: BindException. First step: fix what has ended it. On b: the NodeManager is down: BindException. First step: fix what has ended it. Repair the nodes, and bring them back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnclustercapacitylow
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnClusterCapacityLow"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 2}

  - name: a NodeManager dies a second time, and is held after its cure
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 0x5 1x3 0x6 1x13}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 0x5 1x3 0x6 1x13}
      - {series: 'yarn_node_condition{instance="a:1",condition="nodemanager_down"}', values: 1x5 stale _x3 1x6 stale}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="nodemanager_down"}', values: 1x5 stale _x3 1x6 stale}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="nodemanager_down",summary="the NodeManager is down",first_step="start it again"}', values: 1x5 stale _x3 600x6 stale}
      - {series: 'yarn_node_condition_relapse_hold{instance="a:1",condition="nodemanager_down"}', values: _x15 1x15}
    alert_rule_test:
      - {alertname: YarnNodeManagerDown, eval_time: 6m}
      - alertname: YarnNodeManagerDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a is down
              description: 'Since 00:10 UTC: the NodeManager is down. First step: start it again. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodemanagerdown
      - alertname: YarnNodeManagerDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a was down, and is back for now
              description: While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.
              recovered: 'true'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodemanagerdown
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 2}

  - name: each warning has its own sentence, and so have the comparison and the cluster
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x30}
      - {series: 'yarn_node_condition{instance="a:1",condition="noexec"}', values: 1x30}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="noexec"}', values: 0x30}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="noexec",summary="/d1 is mounted noexec",first_step="remount it"}', values: 120x30}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="disk_filling",summary="the disk /d1 is past the limit",first_step="free space on /d1"}', values: 180x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_condition_blocking{instance="m:2",yarn_node="b",condition="unreachable"}', values: 1x30}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="b",condition="unreachable",summary="the host may be dead",first_step="bring the host back"}', values: 1x30}
      - {series: 'yarn_cluster_condition{instance="m:2",condition="scheduler_stuck"}', values: 1x30}
      - {series: 'yarn_cluster_condition_blocking{instance="m:2",condition="scheduler_stuck"}', values: 1x30}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="scheduler_stuck",summary="the scheduler handles no heartbeat",first_step="restart it"}', values: 1x30}
    alert_rule_test:
      - alertname: YarnNodeDegraded
        eval_time: 12m
        exp_alerts:
          - exp_labels: {condition: noexec, instance: 'a:1', severity: warning}
            exp_annotations:
              summary: 'a:1 takes work, but has the warning noexec'
              description: 'Since 00:02 UTC: /d1 is mounted noexec. First step: remount it. The status page has the evidence.'
              status_url: http://a:1/
              runbook_url: http://m:2/runbooks#yarnnodedegraded
      - alertname: YarnNodeUnreachable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: b}
            exp_annotations:
              summary: b is unreachable
              description: 'the host may be dead. First step: bring the host back. ApplicationMasters cannot start containers there, or tasks cannot fetch its output.'
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodeunreachable
      - alertname: YarnClusterNotReady
        eval_time: 1m
        exp_alerts:
          - exp_labels: {condition: scheduler_stuck, severity: critical}
            exp_annotations:
              summary: 'Work does not get through the cluster: scheduler_stuck'
              description: 'Cause: the scheduler handles no heartbeat. First step: restart it. The cluster''s page has the evidence.'
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnclusternotready
    promql_expr_test:
      - expr: *firings
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="YarnNodeDegraded"}', value: 1}
          - {labels: '{alertname="YarnNodeUnreachable"}', value: 1}
          - {labels: '{alertname="YarnClusterNotReady"}', value: 1}
