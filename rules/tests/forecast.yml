# Disk forecasts. Headroom is in percent of a disk of size 100.
rule_files: [../*.yml]
evaluation_interval: 2m
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-forecast, yarn-cluster, yarn-node, yarn-checks]
tests:
  - name: disks that reach the limit at 2h page 45 minutes before
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x120}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x120}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x120}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 60-0.5x120}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x120}
      - {series: 'yarn_dirs_spare{instance="b:1",kind="local"}', values: 0x120}
      - {series: 'yarn_dir_size_bytes{instance="b:1",kind="local",path="/d1"}', values: 100x120}
      - {series: 'yarn_dir_headroom_bytes{instance="b:1",kind="local",path="/d1"}', values: 60.5-0.5x120}
    alert_rule_test:
      - alertname: YarnClusterDisksFilling
        eval_time: 74m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: '2 nodes are about to turn unhealthy as their disks fill'
              description: 'YARN will kill their containers, and the work will move on to fill the rest. Find the application with `yarn_health_exporter check --usage` on a node. First to fill: "/d1" on a:1, in 46m 0s.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 74m
        exp_samples:
          - {labels: '{alertname="YarnClusterDisksFilling"}', value: 1}

  - name: the same on nodes with a directory to spare only warns
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x120}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x120}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 1x120}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x120}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 60-0.5x120}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x120}
      - {series: 'yarn_dirs_spare{instance="b:1",kind="local"}', values: 1x120}
      - {series: 'yarn_dir_size_bytes{instance="b:1",kind="local",path="/d1"}', values: 100x120}
      - {series: 'yarn_dir_headroom_bytes{instance="b:1",kind="local",path="/d1"}', values: 60-0.5x120}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 110m}
    promql_expr_test:
      - expr: *firings
        eval_time: 110m
        exp_samples:
          - {labels: '{alertname="YarnDirFilling"}', value: 2}

  - name: one disk that reaches the limit at 5h
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x300}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x300}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x300}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x300}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 37.5-0.125x300}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 130m}
      - alertname: YarnDirFilling
        eval_time: 130m
        exp_alerts:
          - exp_labels: {instance: 'a:1', kind: local, path: '/d1', severity: warning}
            exp_annotations:
              summary: 'Directory "/d1" on a:1 reaches YARN''s limit in 2h 50m 0s'
              description: 'YARN will then stop using it. Run `yarn_health_exporter check --usage` there to see what is filling it.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks
    promql_expr_test:
      - expr: *firings
        eval_time: 130m
        exp_samples:
          - {labels: '{alertname="YarnDirFilling"}', value: 1}

  - name: a slow leak under a sawtooth, whose tips reach the limit at 7h
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x330}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x330}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x330}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x330}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 42.5-0.5x29 40.5-0.5x29 38.5-0.5x29 36.5-0.5x29 34.5-0.5x29 32.5-0.5x29 30.5-0.5x29 28.5-0.5x29 26.5-0.5x29 24.5-0.5x29 22.5-0.5x29}
    promql_expr_test:
      - expr: *firings
        eval_time: 5h
        exp_samples:
          - {labels: '{alertname="YarnDirFilling"}', value: 1}

  - name: shuffle data begins a sawtooth that stops just short of the limit
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x240}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x240}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x240}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x240}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x240}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 60x59 60-2x29 60-2x29 60-2x29 60-2x29 60-2x29 60-2x29}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x240}
      - {series: 'yarn_dirs_spare{instance="b:1",kind="local"}', values: 0x240}
      - {series: 'yarn_dir_size_bytes{instance="b:1",kind="local",path="/d1"}', values: 100x240}
      - {series: 'yarn_dir_headroom_bytes{instance="b:1",kind="local",path="/d1"}', values: 60x59 60-2x29 60-2x29 60-2x29 60-2x29 60-2x29 60-2x29}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 89m}
      - {alertname: YarnDirFilling, eval_time: 89m}
    promql_expr_test:
      - expr: *firings
        eval_time: 4h
        exp_samples: []

  - name: teeth of uneven height and length
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x240}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x240}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x240}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x240}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x240}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 60x29 60-2x19 50-3x14 55-1.5x34 40-4x8 60-1x44 58-2x27 60-0.8x59}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x240}
      - {series: 'yarn_dirs_spare{instance="b:1",kind="local"}', values: 0x240}
      - {series: 'yarn_dir_size_bytes{instance="b:1",kind="local",path="/d1"}', values: 100x240}
      - {series: 'yarn_dir_headroom_bytes{instance="b:1",kind="local",path="/d1"}', values: 60x29 60-2x19 50-3x14 55-1.5x34 40-4x8 60-1x44 58-2x27 60-0.8x59}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 98m}
    promql_expr_test:
      - expr: *firings
        eval_time: 4h
        exp_samples: []

  - name: two-hour teeth, once one of them is known
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x330}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x330}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x330}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x330}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x330}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 5x4 65-0.5x119 65-0.5x119 65-0.5x119}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x330}
      - {series: 'yarn_dirs_spare{instance="b:1",kind="local"}', values: 0x330}
      - {series: 'yarn_dir_size_bytes{instance="b:1",kind="local",path="/d1"}', values: 100x330}
      - {series: 'yarn_dir_headroom_bytes{instance="b:1",kind="local",path="/d1"}', values: 5x4 65-0.5x119 65-0.5x119 65-0.5x119}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 4h}
      - {alertname: YarnDirFilling, eval_time: 4h}
    promql_expr_test:
      - expr: *firings
        eval_time: 330m
        exp_samples: []

  - name: one large write, and then nothing
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x270}
      - {series: 'yarn_node_info{instance="b:1",yarn_node="b"}', values: 1x270}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x270}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x270}
      - {series: 'yarn_dir_size_bytes{instance="a:1",kind="local",path="/d1"}', values: 100x270}
      - {series: 'yarn_dir_headroom_bytes{instance="a:1",kind="local",path="/d1"}', values: 60x179 5x90}
      - {series: 'yarn_node_healthy{instance="b:1"}', values: 1x270}
      - {series: 'yarn_dirs_spare{instance="b:1",kind="local"}', values: 0x270}
      - {series: 'yarn_dir_size_bytes{instance="b:1",kind="local",path="/d1"}', values: 100x270}
      - {series: 'yarn_dir_headroom_bytes{instance="b:1",kind="local",path="/d1"}', values: 60x179 5x90}
    alert_rule_test:
      - {alertname: YarnClusterDisksFilling, eval_time: 200m}
      - {alertname: YarnDirFilling, eval_time: 210m}
    promql_expr_test:
      - expr: *firings
        eval_time: 270m
        exp_samples: []
