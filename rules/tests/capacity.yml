# Alerts that count nodes. Where there is no `cluster` exporter, worker a is scraped first, so that the links go to it.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: two of twenty nodes are not over a tenth; a third is
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="UNHEALTHY"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="LOST"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x9 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="MISSING"}', values: _x10 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="e",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="f",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="g",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="h",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="i",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="j",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="k",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="l",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="m",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="n",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="o",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="p",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="q",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="r",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="s",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="t",state="RUNNING"}', values: 1x30}
    alert_rule_test:
      - {alertname: YarnClusterCapacityLow, eval_time: 13m}
      - alertname: YarnClusterCapacityLow
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: '3 nodes cannot run containers'
              description: 'On a: The ResourceManager lists it as UNHEALTHY. On b: The ResourceManager lists it as LOST. On c: The ResourceManager lists it as MISSING. Repair the nodes, and bring them back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnclustercapacitylow
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="YarnClusterCapacityLow"}', value: 1}
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}
          - {labels: '{alertname="YarnNodeLost"}', value: 1}

  - name: with node exporters alone the page ends after the warnings
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x60}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x60}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x4 0x19 1x35}
      - {series: 'yarn_node_enforced_healthy{instance="a:1"}', values: 1x4 0x19 1x35}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x4 0x19 1x35}
      - {series: 'yarn_dir_failure{instance="a:1",kind="local",path="/d1",cause="utilization"}', values: _x5 1x19 stale}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x4 0x19 1x35}
      - {series: 'yarn_node_enforced_healthy{instance="b:1"}', values: 1x4 0x19 1x35}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 1x4 0x19 1x35}
      - {series: 'yarn_dir_failure{instance="b:1",kind="local",path="/d1",cause="utilization"}', values: _x5 1x19 stale}
    promql_expr_test:
      - expr: *firings
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="YarnClusterCapacityLow"}', value: 1}
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 2}
      - expr: count_over_time((ALERTS{alertstate="firing"} unless on () ALERTS{alertname="YarnClusterCapacityLow"})[1h:1m])
        eval_time: 1h
        exp_samples: []

  - name: a script that YARN ignores costs no capacity, and one node under two names is one node
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c.example.com",state="UNHEALTHY"}', values: 1x10}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x10}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x10}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 0x10}
      - {series: 'yarn_node_enforced_healthy{instance="a:1"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 0x10}
      - {series: 'yarn_node_enforced_healthy{instance="b:1"}', values: 1x10}
      - {series: 'yarn_node_enforced_healthy{instance="c:1"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="c:1"}', values: 0x10}
    alert_rule_test:
      - {alertname: YarnClusterCapacityLow, eval_time: 10m}
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 3}

  - name: clean stops are planned exits, but leave too few nodes
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_expected_nodes{instance="m:2"}', values: 3x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="SHUTDOWN"}', values: _x5 1x15}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="SHUTDOWN"}', values: _x5 1x15}
    alert_rule_test:
      - {alertname: YarnClusterCapacityLow, eval_time: 20m}
      - alertname: YarnTooFewNodes
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 'Only 1 of the expected NodeManagers are accounted for; these were shut down: b, c'
              description: Start the missing ones, or lower the expected count if they left for good. If the cluster's page says that one was stopped with a fault, repair that first.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarntoofewnodes
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnTooFewNodes"}', value: 1}

  - name: no node at all, and no expected count
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x5}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x5}
    promql_expr_test:
      - expr: *firings
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="YarnTooFewNodes"}', value: 1}

  - name: 'three nodes are still down at Tez''s default fetch-failure time'
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x10}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: _ 1x9}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: _ 1x9}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x10}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x5}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x5 0+60x5}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x10}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x4 0x5}
      - {series: 'yarn_shuffle_down_seconds{instance="b:1"}', values: _x5 0+60x5}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x10}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x4 0x5}
      - {series: 'yarn_shuffle_down_seconds{instance="c:1"}', values: _x5 0+60x5}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 6m}
      - alertname: YarnShuffleOutage
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 'Shuffle has been down on 3 nodes for long enough to fail fetches: a, b, c'
              description: Queries stall and can fail, while the ResourceManager may still call these nodes RUNNING. Start or restart their NodeManagers. If the cluster's page says that one was stopped with a fault, repair that first.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnshuffleoutage
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnShuffleOutage"}', value: 1}

  - name: a longer exported fetch-failure time allows a longer restart
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x20}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x4 1x10}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x5 0+60x4 stale}
      - {series: 'yarn_tez_fetch_failure_after_seconds{instance="a:1"}', values: 300x20}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x20}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x4 0x4 1x10}
      - {series: 'yarn_shuffle_down_seconds{instance="b:1"}', values: _x5 0+60x4 stale}
      - {series: 'yarn_tez_fetch_failure_after_seconds{instance="b:1"}', values: 300x20}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x20}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x4 0x4 1x10}
      - {series: 'yarn_shuffle_down_seconds{instance="c:1"}', values: _x5 0+60x4 stale}
      - {series: 'yarn_tez_fetch_failure_after_seconds{instance="c:1"}', values: 300x20}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 9m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples: []

  - name: shuffle services that never answered are no outage
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x15}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x15}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x15}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x15}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 0x15}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x15}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 0x15}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x15}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 0x15}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 15m}
    promql_expr_test:
      - expr: *firings
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="YarnShuffleDown"}', value: 3}

  - name: an outage on running NodeManagers pages until it ends
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x90}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x90}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x90}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x90}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x85}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x5 0+60x85}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x90}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x90}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x4 0x85}
      - {series: 'yarn_shuffle_down_seconds{instance="b:1"}', values: _x5 0+60x85}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x90}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x90}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x4 0x85}
      - {series: 'yarn_shuffle_down_seconds{instance="c:1"}', values: _x5 0+60x85}
      - {series: 'yarn_nodemanager_up{instance="c:1"}', values: 1x90}
    promql_expr_test:
      - expr: *firings
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="YarnShuffleOutage"}', value: 1}
          - {labels: '{alertname="YarnShuffleDown"}', value: 3}
      - expr: count(ALERTS{alertname="YarnShuffleOutage"})
        eval_time: 90m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: the credentials of every node exporter expire
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x40}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: _ 1x39}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x40}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x4 stale}
      - {series: 'yarn_nodemanager_request_error{instance="a:1",cause="credentials"}', values: _x5 1x35}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x40}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x4 stale}
      - {series: 'yarn_nodemanager_request_error{instance="b:1",cause="credentials"}', values: _x5 1x35}
    alert_rule_test:
      - {alertname: YarnNodeManagerDown, eval_time: 40m}
      - {alertname: YarnClusterCapacityLow, eval_time: 40m}
      - alertname: YarnClusterUnobserved
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The cluster is not being monitored, so its other alerts cannot fire
              description: 'Most workers'' exporters do not answer, or cannot see their node. Requests to YARN fail with credentials. Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
              status_url: http://a:1/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
    promql_expr_test:
      - expr: *firings
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="YarnClusterUnobserved"}', value: 1}
          - {labels: '{alertname="YarnVerdictUnknown"}', value: 2}

  - name: the ResourceManagers refuse the cluster exporter
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_resourcemanager_request_error{instance="m:2",rm_id="rm1",cause="unauthorized"}', values: 1x10}
    alert_rule_test:
      - {alertname: YarnNoActiveResourceManager, eval_time: 10m}
      - {alertname: YarnTooFewNodes, eval_time: 10m}
      - alertname: YarnClusterUnobserved
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The cluster is not being monitored, so its other alerts cannot fire
              description: 'No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is refused. Requests to YARN fail with unauthorized. Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
              status_url: http://m:2/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnClusterUnobserved"}', value: 1}

  - name: every exporter dies
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1 stale}
      - {series: 'up{instance="m:2"}', values: 1 0x9}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1 stale}
      - {series: 'up{instance="a:1"}', values: 1 0x9}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1 stale}
      - {series: 'up{instance="b:1"}', values: 1 0x9}
    alert_rule_test:
      - alertname: YarnClusterUnobserved
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The cluster is not being monitored, so its other alerts cannot fire
              description: 'Most workers'' exporters do not answer, or cannot see their node. No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is refused. Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
              status_url: http://m:2/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnClusterUnobserved"}', value: 1}
          - {labels: '{alertname="YarnExporterDown"}', value: 3}

  - name: the cluster exporter has no usable configuration
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x5}
      - {series: 'yarn_config_valid{instance="m:2"}', values: 0x5}
    alert_rule_test:
      - alertname: YarnClusterUnobserved
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The cluster is not being monitored, so its other alerts cannot fire
              description: 'No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is refused. Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
              status_url: http://m:2/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
    promql_expr_test:
      - expr: *firings
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="YarnClusterUnobserved"}', value: 1}
          - {labels: '{alertname="YarnConfigInvalid"}', value: 1}
