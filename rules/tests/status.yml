# The boards' status of a worker is the one that it exports.
rule_files: [../*.yml]
tests:
  - name: each status, and no alert at first sight
    interval: 1m
    input_series:
      - {series: 'yarn_node_status{instance="healthy", status="healthy"}', values: 1}
      - {series: 'yarn_node_status{instance="unhealthy and down", status="unhealthy"}', values: 1}
      - {series: 'yarn_nodemanager_up{instance="unhealthy and down"}', values: 0}
      - {series: 'yarn_node_status{instance="down", status="not_ready"}', values: 1}
      - {series: 'yarn_nodemanager_up{instance="down"}', values: 0}
      - {series: 'yarn_node_status{instance="YARN lags", status="not_ready"}', values: 1}
      - {series: 'yarn_nodemanager_reported_healthy{instance="YARN lags"}', values: 0}
      - {series: 'yarn_node_status{instance="refused", status="unknown"}', values: 1}
      - {series: 'yarn_node_healthy{instance="refused"}', values: 1}
    promql_expr_test:
      - {expr: 'sum by (alertname) (ALERTS{alertstate="firing"})', eval_time: 0m}
      - expr: instance:yarn_status:code
        eval_time: 0m
        exp_samples:
          - {labels: 'instance:yarn_status:code{instance="healthy"}', value: 0}
          - {labels: 'instance:yarn_status:code{instance="unhealthy and down"}', value: 3}
          - {labels: 'instance:yarn_status:code{instance="down"}', value: 4}
          - {labels: 'instance:yarn_status:code{instance="YARN lags"}', value: 2}
