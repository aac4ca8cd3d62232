# Disk forecasts, as the exporter makes them.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: disks that reach the limit at 2h page 55 minutes before
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x120}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="a:1",kind="local",path="/d1"}', values: 0.6-0.005x120}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="a:1",kind="local",path="/d1"}', values: _x20 6000-60x99}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="a:1"}', values: _x20 6000-60x99}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: _ 1x119}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x120}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="b:1",kind="local",path="/d1"}', values: 0.6-0.005x120}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="b:1",kind="local",path="/d1"}', values: _x20 6000-60x99}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="b:1"}', values: _x20 6000-60x99}
      - {series: 'yarn_node_disk_filler_info{instance="a:1",application="application_1_2",user="bob"}', values: _x60 1x20}
      - {series: 'yarn_node_disk_filler_info{instance="b:1",application="application_1_2",user="bob"}', values: _x60 1x20}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 64m}
      - alertname: YarnClusterDisksFilling
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: '2 nodes are about to turn unhealthy as their disks fill'
              description: 'The first, a, has 55m 0s left. application_1_2 of user "bob" fills disks on 2 of them: have its owner stop it, or run yarn application -kill application_1_2. Unless space is freed, YARN will kill their containers, and the work will move on to fill the rest.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnclusterdisksfilling
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="YarnClusterDisksFilling"}', value: 1}

  - name: the same on nodes with a directory to spare only warns
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x120}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="a:1",kind="local",path="/d1"}', values: 0.6-0.005x120}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="a:1",kind="local",path="/d1"}', values: _x20 6000-60x99}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x120}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="b:1",kind="local",path="/d1"}', values: 0.6-0.005x120}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="b:1",kind="local",path="/d1"}', values: _x20 6000-60x99}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 110m}
    promql_expr_test:
      - expr: *firings
        eval_time: 110m
        exp_samples:
          - {labels: '{alertname="YarnDirFilling"}', value: 2}

  - name: a disk that fills in ten minutes warns before it flips
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x10}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="a:1",kind="local",path="/d1"}', values: 0.9-0.09x10}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="a:1",kind="local",path="/d1"}', values: _x2 480-60x7 stale}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="a:1"}', values: _x2 480-60x7 stale}
      - {series: 'yarn_node_disk_filler_info{instance="a:1",application="application_1_2",user="bob"}', values: _x2 1x8}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="disk_filling",summary="application_1_2 of user bob fills the disk",first_step="run yarn application -kill application_1_2"}', values: _x2 120x8}
    alert_rule_test:
      - alertname: YarnDirFilling
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: 'a:1', kind: local, path: /d1, severity: warning}
            exp_annotations:
              summary: 'On a:1, local directory "/d1" will reach YARN''s limit'
              description: 'Time left: 1m 0s. Since 00:02 UTC: application_1_2 of user bob fills the disk. First step: run yarn application -kill application_1_2. YARN stops using a directory at the limit, so free space on its disk.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarndirfilling
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnDirFilling"}', value: 1}

  - name: disks that fill in ten minutes page before they flip
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x10}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="a:1",kind="local",path="/d1"}', values: 0.9-0.09x10}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="a:1",kind="local",path="/d1"}', values: _x2 480-60x7 stale}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="a:1"}', values: _x2 480-60x7 stale}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x10}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x10}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="b:1",kind="local",path="/d1"}', values: 0.9-0.09x10}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="b:1",kind="local",path="/d1"}', values: _x2 480-60x7 stale}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="b:1"}', values: _x2 480-60x7 stale}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 6m}
    promql_expr_test:
      - expr: *firings
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="YarnClusterDisksFilling"}', value: 1}

  - name: a job raises every disk for twenty minutes, and ends well short of the limit
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x60}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x60}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="a:1",kind="local",path="/d1"}', values: 0.45-0.01x19 stale}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="a:1",kind="local",path="/d1"}', values: _x5 1800-60x14 stale}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="a:1"}', values: _x5 1800-60x14 stale}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x60}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x60}
      - {series: 'yarn_dir_filling_headroom_ratio{instance="b:1",kind="local",path="/d1"}', values: 0.45-0.01x19 stale}
      - {series: 'yarn_dir_time_to_limit_seconds{instance="b:1",kind="local",path="/d1"}', values: _x5 1800-60x14 stale}
      - {series: 'yarn_node_time_to_unhealthy_seconds{instance="b:1"}', values: _x5 1800-60x14 stale}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 19m}
      - {alertname: YarnDirFilling, eval_time: 19m}
    promql_expr_test:
      - expr: *firings
        eval_time: 1h
        exp_samples: []
