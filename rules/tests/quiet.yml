# Ordinary operations. Nothing may fire.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: every exporter restarts at once
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x9 stale _x2 1x27}
      - {series: 'up{instance="a:1"}', values: 1x9 0x2 1x27}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x9 stale _x12 1x17}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x9 stale _x2 1x27}
      - {series: 'up{instance="b:1"}', values: 1x9 0x2 1x27}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x9 stale _x12 1x17}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x9 stale _x2 1x27}
      - {series: 'up{instance="c:1"}', values: 1x9 0x2 1x27}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x9 stale _x12 1x17}
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x9 stale _x2 1x27}
      - {series: 'up{instance="m:2"}', values: 1x9 0x2 1x27}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 3x9 stale _x2 3x27}
      - {series: 'yarn_cluster_failovers_total{instance="m:2"}', values: 2x9 stale _x2 0x27}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x9 stale _x2 1x27}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x9 stale _x2 1x27}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x9 stale _x2 1x27}
    alert_rule_test:
      - {alertname: YarnExporterDown, eval_time: 12m}
      - {alertname: YarnClusterUnobserved, eval_time: 12m}
      - {alertname: YarnVerdictUnknown, eval_time: 22m}
      - {alertname: YarnTooFewNodes, eval_time: 13m}
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 40m
        exp_samples: []

  - name: a rolling restart keeps three NodeManagers down for eight minutes, each for under two
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x5 0+60x1 stale}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_shuffle_down_seconds{instance="b:1"}', values: _x5 0+60x1 stale}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="c:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_node_ready{instance="c:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x4 0x1 1x23}
      - {series: 'yarn_shuffle_down_seconds{instance="c:1"}', values: _x5 0+60x1 stale}
      - {series: 'yarn_node_info{instance="d:1",yarn_node="d"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="d:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_node_ready{instance="d:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_shuffle_up{instance="d:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_shuffle_down_seconds{instance="d:1"}', values: _x7 0+60x1 stale}
      - {series: 'yarn_node_info{instance="e:1",yarn_node="e"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="e:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_node_ready{instance="e:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_shuffle_up{instance="e:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_shuffle_down_seconds{instance="e:1"}', values: _x7 0+60x1 stale}
      - {series: 'yarn_node_info{instance="f:1",yarn_node="f"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="f:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_node_ready{instance="f:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_shuffle_up{instance="f:1"}', values: 1x6 0x1 1x21}
      - {series: 'yarn_shuffle_down_seconds{instance="f:1"}', values: _x7 0+60x1 stale}
      - {series: 'yarn_node_info{instance="g:1",yarn_node="g"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="g:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_node_ready{instance="g:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_shuffle_up{instance="g:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_shuffle_down_seconds{instance="g:1"}', values: _x9 0+60x1 stale}
      - {series: 'yarn_node_info{instance="h:1",yarn_node="h"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="h:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_node_ready{instance="h:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_shuffle_up{instance="h:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_shuffle_down_seconds{instance="h:1"}', values: _x9 0+60x1 stale}
      - {series: 'yarn_node_info{instance="i:1",yarn_node="i"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="i:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_node_ready{instance="i:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_shuffle_up{instance="i:1"}', values: 1x8 0x1 1x19}
      - {series: 'yarn_shuffle_down_seconds{instance="i:1"}', values: _x9 0+60x1 stale}
      - {series: 'yarn_node_info{instance="j:1",yarn_node="j"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="j:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_node_ready{instance="j:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_shuffle_up{instance="j:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_shuffle_down_seconds{instance="j:1"}', values: _x11 0+60x1 stale}
      - {series: 'yarn_node_info{instance="k:1",yarn_node="k"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="k:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_node_ready{instance="k:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_shuffle_up{instance="k:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_shuffle_down_seconds{instance="k:1"}', values: _x11 0+60x1 stale}
      - {series: 'yarn_node_info{instance="l:1",yarn_node="l"}', values: 1x24}
      - {series: 'yarn_nodemanager_up{instance="l:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_node_ready{instance="l:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_shuffle_up{instance="l:1"}', values: 1x10 0x1 1x17}
      - {series: 'yarn_shuffle_down_seconds{instance="l:1"}', values: _x11 0+60x1 stale}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 12m}
      - {alertname: YarnClusterCapacityLow, eval_time: 12m}
      - {alertname: YarnNodeManagerDown, eval_time: 12m}
      - {alertname: YarnShuffleDown, eval_time: 18m}
    promql_expr_test:
      - expr: *firings
        eval_time: 24m
        exp_samples: []

  - name: a rolling restart keeps the cluster one short of its expected count
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_expected_nodes{instance="m:2"}', values: 4x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x4 stale _x3 1x21}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="SHUTDOWN"}', values: _x5 1x3 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x8 stale _x3 1x17}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="SHUTDOWN"}', values: _x9 1x3 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x12 stale _x3 1x13}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="SHUTDOWN"}', values: _x13 1x3 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x16 stale _x3 1x9}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="SHUTDOWN"}', values: _x17 1x3 stale}
    alert_rule_test:
      - {alertname: YarnTooFewNodes, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples: []

  - name: three nodes are decommissioned, and then the cluster exporter restarts
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x19 stale _x2 1x17}
      - {series: 'up{instance="m:2"}', values: 1x19 0x2 1x17}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x19 stale _x2 1x17}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x19 stale _x2 1x17}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="DECOMMISSIONING"}', values: _x5 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="DECOMMISSIONED"}', values: _x5 _x5 1x9 stale _x2 1x17}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="DECOMMISSIONING"}', values: _x5 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="DECOMMISSIONED"}', values: _x5 _x5 1x9 stale _x2 1x17}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="DECOMMISSIONING"}', values: _x5 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="DECOMMISSIONED"}', values: _x5 _x5 1x9 stale _x2 1x17}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x24 stale}
      - {series: 'up{instance="a:1"}', values: 1x24 0x15}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x10 0+60x14 stale}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x24 stale}
      - {series: 'up{instance="b:1"}', values: 1x24 0x15}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_shuffle_down_seconds{instance="b:1"}', values: _x10 0+60x14 stale}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x24 stale}
      - {series: 'up{instance="c:1"}', values: 1x24 0x15}
      - {series: 'yarn_nodemanager_up{instance="c:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_node_ready{instance="c:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x9 0x14 stale}
      - {series: 'yarn_shuffle_down_seconds{instance="c:1"}', values: _x10 0+60x14 stale}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 22m}
      - {alertname: YarnNodeManagerDown, eval_time: 22m}
      - {alertname: YarnExporterDown, eval_time: 40m}
    promql_expr_test:
      - expr: *firings
        eval_time: 40m
        exp_samples: []

  - name: half the spot workers vanish from an elastic cluster
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x60}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x60}
      - {series: 'yarn_cluster_elastic{instance="m:2"}', values: 1x60}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x60}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="e",state="RUNNING"}', values: 1x60}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="f",state="RUNNING"}', values: 1x60}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x18 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: _x19 1x19 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x18 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="MISSING"}', values: _x19 1x19 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="SHUTDOWN"}', values: _x5 1x29 stale}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x4 stale}
      - {series: 'up{instance="a:1"}', values: 1x4 0x55}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x4 stale}
      - {series: 'up{instance="b:1"}', values: 1x4 0x55}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x4 stale}
      - {series: 'up{instance="c:1"}', values: 1x4 0x55}
    alert_rule_test:
      - {alertname: YarnNodeLost, eval_time: 35m}
      - {alertname: YarnNodeMissing, eval_time: 35m}
      - {alertname: YarnClusterCapacityLow, eval_time: 35m}
      - {alertname: YarnClusterUnobserved, eval_time: 18m}
      - {alertname: YarnExporterDown, eval_time: 60m}
    promql_expr_test:
      - expr: *firings
        eval_time: 60m
        exp_samples: []

  - name: one failover
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 2x9 stale _ 2x18}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 1x9 0 0 2 1x17}
      - {series: 'yarn_cluster_failovers_total{instance="m:2"}', values: 0x11 1x18}
      - {series: 'yarn_resourcemanager_up{instance="m:2",rm_id="rm1"}', values: 1x9 0x4 1x15}
      - {series: 'yarn_resourcemanager_active{instance="m:2",rm_id="rm1"}', values: 1x9 0x20}
      - {series: 'yarn_resourcemanager_ha_state{instance="m:2",rm_id="rm1",state="STANDBY"}', values: _x15 1x15}
      - {series: 'yarn_zookeeper_up{instance="m:2",server="z1"}', values: 1x9 0 0 1x18}
      - {series: 'yarn_state_store_stalled{instance="m:2"}', values: 0x8 1 0x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x9 stale _ _x2 1x16}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="MISSING"}', values: _x10 _x2 1x1 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x9 stale _ _x2 1x16}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="MISSING"}', values: _x10 _x2 1x1 stale}
    alert_rule_test:
      - {alertname: YarnNoActiveResourceManager, eval_time: 11m}
      - {alertname: YarnMultipleActiveResourceManagers, eval_time: 12m}
      - {alertname: YarnResourceManagerFlapping, eval_time: 30m}
      - {alertname: YarnStandbyMissing, eval_time: 14m}
      - {alertname: YarnZooKeeperUnreachable, eval_time: 11m}
      - {alertname: YarnStateStoreStalled, eval_time: 9m}
      - {alertname: YarnNodeMissing, eval_time: 13m}
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples: []

  - name: maintenance covers everything, also once the hosts are off for longer than any look-back
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x150}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x150}
      - {series: 'yarn_cluster_expected_nodes{instance="m:2"}', values: 4x150}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="d",state="RUNNING"}', values: 1x150}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="UNHEALTHY"}', values: _x5 1x9 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: _x5 _x10 1x135}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="UNHEALTHY"}', values: _x5 1x9 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="LOST"}', values: _x5 _x10 1x135}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="UNHEALTHY"}', values: _x5 1x9 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="c",state="LOST"}', values: _x5 _x10 1x135}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x69 stale}
      - {series: 'up{instance="a:1"}', values: 1x69 0x80}
      - {series: 'yarn_node_maintenance{instance="a:1"}', values: 0x3 1x65 stale}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x69 stale}
      - {series: 'up{instance="b:1"}', values: 1x69 0x80}
      - {series: 'yarn_node_maintenance{instance="b:1"}', values: 0x3 1x65 stale}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x69 stale}
      - {series: 'up{instance="c:1"}', values: 1x69 0x80}
      - {series: 'yarn_node_maintenance{instance="c:1"}', values: 0x3 1x65 stale}
      - {series: 'yarn_nodemanager_up{instance="c:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_node_ready{instance="c:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_dir_failure{instance="a:1",kind="local",path="/d1",cause="cannot_create"}', values: _x5 1x64 stale}
      - {series: 'yarn_dir_hazard{instance="a:1",kind="local",path="/d1",hazard="unmounted"}', values: _x5 1x64 stale}
      - {series: 'yarn_script_healthy{instance="a:1",script="s"}', values: 1x4 0x64 stale}
      - {series: 'yarn_script_enforced{instance="a:1",script="s"}', values: 0x69 stale}
      - {series: 'yarn_config_valid{instance="a:1"}', values: 1x4 0x64 stale}
      - {series: 'yarn_config_drift{instance="a:1",key="k"}', values: _x5 1x64 stale}
    alert_rule_test:
      - {alertname: YarnNodeUnhealthy, eval_time: 1h}
      - {alertname: YarnDirBad, eval_time: 1h}
      - {alertname: YarnDirHazard, eval_time: 1h}
      - {alertname: YarnScriptFailing, eval_time: 1h}
      - {alertname: YarnScriptNotEnforced, eval_time: 1h}
      - {alertname: YarnConfigInvalid, eval_time: 1h}
      - {alertname: YarnConfigDrift, eval_time: 68m}
      - {alertname: YarnNodeLost, eval_time: 150m}
      - {alertname: YarnTooFewNodes, eval_time: 150m}
      - {alertname: YarnMaintenanceForgotten, eval_time: 150m}
    promql_expr_test:
      - expr: *firings
        eval_time: 150m
        exp_samples: []

  - name: the markers are removed a minute before the NodeManagers are back
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x40}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x40}
      - {series: 'yarn_node_info{instance="c:1",yarn_node="c"}', values: 1x40}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x40}
      - {series: 'yarn_node_maintenance{instance="a:1"}', values: 0x2 1x21 0x15}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x25 0 stale}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x40}
      - {series: 'yarn_node_maintenance{instance="b:1"}', values: 0x2 1x21 0x15}
      - {series: 'yarn_nodemanager_up{instance="b:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_node_ready{instance="b:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_shuffle_up{instance="b:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_shuffle_down_seconds{instance="b:1"}', values: _x25 0 stale}
      - {series: 'yarn_node_healthy{instance="c:1"}', values: 1x40}
      - {series: 'yarn_node_maintenance{instance="c:1"}', values: 0x2 1x21 0x15}
      - {series: 'yarn_nodemanager_up{instance="c:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_node_ready{instance="c:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_shuffle_up{instance="c:1"}', values: 1x4 0x20 1x14}
      - {series: 'yarn_shuffle_down_seconds{instance="c:1"}', values: _x25 0 stale}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 25m}
      - {alertname: YarnClusterCapacityLow, eval_time: 25m}
    promql_expr_test:
      - expr: *firings
        eval_time: 40m
        exp_samples: []

  - name: a failover drops a decommissioned node from the list
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="DECOMMISSIONED"}', values: 1x9 stale}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x1 0x28}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x1 0x28}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x30}
    alert_rule_test:
      - {alertname: YarnNodeManagerDown, eval_time: 30m}
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples: []
