# Site labels, service discovery, replicas, several clusters, and targets that change.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: 'the site''s labels survive, and those that differ between workers do not split the count'
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{job="j",instance="a:1",env="live",rack="/a",zone="a",yarn_node="a",exported_yarn_node="a"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{job="j",instance="a:1",env="live",rack="/a",zone="a",yarn_node="a"}', values: 0x10}
      - {series: 'yarn_node_ready{job="j",instance="a:1",env="live",rack="/a",zone="a",yarn_node="a"}', values: 0x10}
      - {series: 'yarn_node_info{job="j",instance="b:1",env="live",rack="/b",zone="b",yarn_node="b",exported_yarn_node="b"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{job="j",instance="b:1",env="live",rack="/b",zone="b",yarn_node="b"}', values: 0x10}
      - {series: 'yarn_node_ready{job="j",instance="b:1",env="live",rack="/b",zone="b",yarn_node="b"}', values: 0x10}
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnClusterCapacityLow"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 2}
      - expr: group without (alertstate, severity, zone) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnClusterCapacityLow",env="live"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown",job="j",instance="a:1",env="live",rack="/a",yarn_node="a"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown",job="j",instance="b:1",env="live",rack="/b",yarn_node="b"}', value: 1}

  - name: two replicas double nothing, and either can go without a new alert
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2",pod="m",team="data"}', values: 1x9 stale _x4 1x15}
      - {series: 'yarn_cluster_nodes{instance="m:2",pod="m",team="data",state="RUNNING"}', values: 1x9 stale _x4 1x15}
      - {series: 'yarn_cluster_node_state{instance="m:2",pod="m",team="data",yarn_node="a",state="RUNNING"}', values: 1x9 stale _x4 1x15}
      - {series: 'yarn_cluster_node_state{instance="m:2",pod="m",team="data",yarn_node="b",state="LOST"}', values: 1x9 stale _x4 1x15}
      - {series: 'yarn_state_store_stalled{instance="m:2",pod="m",team="data"}', values: 1x9 stale _x4 1x15}
      - {series: 'yarn_cluster_failovers_total{instance="m:2",pod="m",team="data"}', values: 0x4 2x25}
      - {series: 'yarn_cluster_info{instance="n:2",pod="n",team="data"}', values: 1x19 stale}
      - {series: 'yarn_cluster_nodes{instance="n:2",pod="n",team="data",state="RUNNING"}', values: 1x19 stale}
      - {series: 'yarn_cluster_node_state{instance="n:2",pod="n",team="data",yarn_node="a",state="RUNNING"}', values: 1x19 stale}
      - {series: 'yarn_cluster_node_state{instance="n:2",pod="n",team="data",yarn_node="b",state="LOST"}', values: 1x19 stale}
      - {series: 'yarn_state_store_stalled{instance="n:2",pod="n",team="data"}', values: 1x19 stale}
      - {series: 'yarn_cluster_failovers_total{instance="n:2",pod="n",team="data"}', values: 0x4 2x25}
    alert_rule_test:
      - {alertname: YarnClusterCapacityLow, eval_time: 30m}
      - {alertname: YarnResourceManagerFlapping, eval_time: 30m}
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnNodeLost"}', value: 1}
          - {labels: '{alertname="YarnStateStoreStalled"}', value: 1}
      - expr: group without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnNodeLost",team="data",yarn_node="b"}', value: 1}
          - {labels: '{alertname="YarnStateStoreStalled",team="data"}', value: 1}

  - name: a replica that is cut off is outvoted
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x15}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x15}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x15}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 1x15}
      - {series: 'yarn_zookeeper_up{instance="m:2",server="z1"}', values: 1x15}
      - {series: 'yarn_cluster_info{instance="m2:2"}', values: 1x15}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m2:2"}', values: 0x15}
      - {series: 'yarn_resourcemanager_up{instance="m2:2",rm_id="rm1"}', values: 0x15}
      - {series: 'yarn_zookeeper_up{instance="m2:2",server="z1"}', values: 0x15}
    alert_rule_test:
      - {alertname: YarnNoActiveResourceManager, eval_time: 15m}
      - {alertname: YarnStandbyMissing, eval_time: 15m}
      - {alertname: YarnZooKeeperUnreachable, eval_time: 15m}
    promql_expr_test:
      - expr: *firings
        eval_time: 15m
        exp_samples: []

  - name: clusters with the same addresses neither add up nor silence each other
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a",yarn_cluster="x"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{instance="a:1",yarn_cluster="x"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="a:1",yarn_cluster="x"}', values: 0x10}
      - {series: 'yarn_node_maintenance{instance="a:1",yarn_cluster="x"}', values: 0x10}
      - {series: 'yarn_cluster_info{instance="m:2",yarn_cluster="x"}', values: 1x10}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2",yarn_cluster="x"}', values: 2x10}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a",yarn_cluster="y"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{instance="a:1",yarn_cluster="y"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="a:1",yarn_cluster="y"}', values: 0x10}
      - {series: 'yarn_node_maintenance{instance="a:1",yarn_cluster="y"}', values: 0x10}
      - {series: 'yarn_cluster_info{instance="m:2",yarn_cluster="y"}', values: 1x10}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2",yarn_cluster="y"}', values: 0x10}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a",yarn_cluster="z"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{instance="a:1",yarn_cluster="z"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="a:1",yarn_cluster="z"}', values: 0x10}
      - {series: 'yarn_node_maintenance{instance="a:1",yarn_cluster="z"}', values: 1x10}
      - {series: 'yarn_cluster_info{instance="m:2",yarn_cluster="z"}', values: 1x10}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2",yarn_cluster="z"}', values: 0x10}
    alert_rule_test:
      - {alertname: YarnClusterCapacityLow, eval_time: 10m}
      - alertname: YarnMultipleActiveResourceManagers
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, yarn_cluster: x}
            exp_annotations:
              summary: '2 ResourceManagers are active at once'
              description: Nodes and applications may be split between them. Stop the one that does not hold the election lock.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnmultipleactiveresourcemanagers
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 2}
          - {labels: '{alertname="YarnNoActiveResourceManager"}', value: 2}
          - {labels: '{alertname="YarnMultipleActiveResourceManagers"}', value: 1}

  - name: a node is counted once while its old and new labels overlap, or two jobs scrape it
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a",job="j",rack="/old"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{instance="a:1",job="j",rack="/old"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="a:1",job="j",rack="/old"}', values: 0x10}
      - {series: 'yarn_shuffle_up{instance="a:1",job="j",rack="/old"}', values: 1x1 0x8}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1",job="j",rack="/old"}', values: _x2 0+60x8}
      - {series: 'yarn_tez_fetch_failure_after_seconds{instance="a:1",job="j",rack="/old"}', values: 120x10}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a",job="j",rack="/new"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{instance="a:1",job="j",rack="/new"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="a:1",job="j",rack="/new"}', values: 0x10}
      - {series: 'yarn_shuffle_up{instance="a:1",job="j",rack="/new"}', values: 1x1 0x8}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1",job="j",rack="/new"}', values: _x2 0+60x8}
      - {series: 'yarn_tez_fetch_failure_after_seconds{instance="a:1",job="j",rack="/new"}', values: 120x10}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a",job="k"}', values: 1x10}
      - {series: 'yarn_nodemanager_up{instance="a:1",job="k"}', values: 0x10}
      - {series: 'yarn_node_ready{instance="a:1",job="k"}', values: 0x10}
      - {series: 'yarn_shuffle_up{instance="a:1",job="k"}', values: 1x1 0x8}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1",job="k"}', values: _x2 0+60x8}
      - {series: 'yarn_tez_fetch_failure_after_seconds{instance="a:1",job="k"}', values: 120x10}
    alert_rule_test:
      - {alertname: YarnClusterCapacityLow, eval_time: 10m}
      - {alertname: YarnShuffleOutage, eval_time: 10m}
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 2}
