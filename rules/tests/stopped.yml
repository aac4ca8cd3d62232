# A node that was stopped for its fault. No notification may advise starting it as it is.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: a black hole and a slow node are stopped, and so is a sound one
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_workers{instance="m:2",status="healthy"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="SHUTDOWN"}', values: _x5 1x25}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x4 0x25}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="nodemanager_down",summary="the NodeManager is down",first_step="start it again"}', values: _x5 300x25}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="SHUTDOWN"}', values: _x5 1x25}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x4 0x25}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="b:1",yarn_node="b",condition="nodemanager_down",summary="the NodeManager is down",first_step="start it again"}', values: _x5 300x25}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="SHUTDOWN"}', values: _x5 1x25}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="c:1"}', values: 1x4 0x25}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="c:1",yarn_node="c",condition="nodemanager_down",summary="the NodeManager is down",first_step="start it again"}', values: _x5 300x25}
      - {series: 'yarn_cluster_node_condition_blocking{instance="m:2",yarn_node="a",condition="containers_fail_here"}', values: 1x4 0x25}
      - {series: 'yarn_cluster_node_condition_relapse_hold{instance="m:2",yarn_node="a",condition="containers_fail_here"}', values: _x10 0x20}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="a",condition="containers_fail_here",summary="it was a black hole: no libgomp",first_step="do not start it unrepaired"}', values: _x5 1x25}
      - {series: 'yarn_cluster_node_condition_blocking{instance="m:2",yarn_node="b",condition="slow"}', values: 0x30}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="b",condition="slow",summary="it was slow",first_step="do not start it unrepaired"}', values: _x5 1x25}
    alert_rule_test:
      - {alertname: YarnNodeBlackHole, eval_time: 7m}
      - {alertname: YarnNodeBlackHole, eval_time: 20m}
      - {alertname: YarnNodeDegraded, eval_time: 20m}
      - alertname: YarnNodeManagerDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a is down
              description: 'it was a black hole: no libgomp. First step: do not start it unrepaired. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://m:2/runbooks#yarnnodemanagerdown
          - exp_labels: {instance: 'b:1', severity: warning, yarn_node: b}
            exp_annotations:
              summary: The NodeManager on b is down
              description: 'it was slow. First step: do not start it unrepaired. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
              recovered: 'false'
              status_url: http://b:1/
              runbook_url: http://m:2/runbooks#yarnnodemanagerdown
          - exp_labels: {instance: 'c:1', severity: warning, yarn_node: c}
            exp_annotations:
              summary: The NodeManager on c is down
              description: 'Since 00:05 UTC: the NodeManager is down. First step: start it again. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
              recovered: 'false'
              status_url: http://c:1/
              runbook_url: http://m:2/runbooks#yarnnodemanagerdown
    promql_expr_test:
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="YarnNodeBlackHole"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 3}

  - name: two black holes are stopped and switched off; one is lost, and one is missing after a failover
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: 1x30}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="a",condition="containers_fail_here",summary="it was a black hole",first_step="do not start it unrepaired"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="MISSING"}', values: 1x30}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="b",condition="containers_fail_here",summary="it was a black hole",first_step="do not start it unrepaired"}', values: 1x30}
    alert_rule_test:
      - alertname: YarnNodeLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: a}
            exp_annotations:
              summary: The ResourceManager has lost a
              description: 'Its heartbeats stopped without a clean shutdown. Besides, it was a black hole. First step: do not start it unrepaired.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodelost
      - alertname: YarnNodeMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: b}
            exp_annotations:
              summary: b is missing from the ResourceManager's list
              description: 'It has not registered since a failover or restart, and YARN will never call it LOST. Besides, it was a black hole. First step: do not start it unrepaired.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodemissing
    promql_expr_test:
      - expr: *firings
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="YarnNodeLost"}', value: 1}
          - {labels: '{alertname="YarnNodeMissing"}', value: 1}
          - {labels: '{alertname="YarnClusterCapacityLow"}', value: 1}
