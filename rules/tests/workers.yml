# What `cluster --workers` finds, and the words that its notifications carry.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: containers fail on one worker, one is unreachable, and one is slow; two replicas see it
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 3x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x20}
      - {series: 'yarn_cluster_node_condition_blocking{instance="m:2",yarn_node="a",condition="containers_fail_here"}', values: 1x3 stale}
      - {series: 'yarn_cluster_node_condition_blocking{instance="n:2",yarn_node="a",condition="containers_fail_here"}', values: 1x3 stale}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="a",condition="containers_fail_here",summary="12 of 12 failed here: no libgomp"}', values: 1x3 stale}
      - {series: 'yarn_cluster_node_trouble_info{instance="n:2",yarn_node="a",condition="containers_fail_here",summary="12 of 12 failed here: no libgomp"}', values: 1x3 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_condition_blocking{instance="m:2",yarn_node="b",condition="unreachable"}', values: _x10 1x10}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="b",condition="unreachable",summary="the host may be dead"}', values: _x10 1x10}
      - {series: 'yarn_cluster_node_condition_blocking{instance="m:2",yarn_node="a",condition="slow"}', values: 0x20}
      - {series: 'yarn_cluster_node_trouble_info{instance="m:2",yarn_node="a",condition="slow",summary="28 s against 3 s"}', values: 1x20}
    alert_rule_test:
      - alertname: YarnNodeBlackHole
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: critical, yarn_node: a}
            exp_annotations:
              summary: 'a is a black hole: YARN keeps sending it containers, and they fail'
              description: '12 of 12 failed here: no libgomp. One such node fails jobs across the cluster.'
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodeblackhole
      - {alertname: YarnNodeUnreachable, eval_time: 11m}
      - alertname: YarnNodeUnreachable
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: b}
            exp_annotations:
              summary: b is unreachable
              description: 'the host may be dead. ApplicationMasters cannot start containers there, or tasks cannot fetch its output.'
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodeunreachable
      - alertname: YarnNodeDegraded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {condition: slow, instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a takes work, but has the warning slow
              description: '28 s against 3 s. The status page has the evidence.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodedegraded
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeBlackHole"}', value: 1}
          - {labels: '{alertname="YarnNodeUnreachable"}', value: 1}
          - {labels: '{alertname="YarnNodeDegraded"}', value: 1}

  - name: the only user's work fails everywhere, and then that of others
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_condition{instance="m:2",condition="work_fails_everywhere"}', values: 1x20}
      - {series: 'yarn_cluster_condition_blocking{instance="m:2",condition="work_fails_everywhere"}', values: 0x9 1x10}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="work_fails_everywhere",summary="6 of 6 applications fail"}', values: 1x20}
    alert_rule_test:
      - alertname: YarnClusterDegraded
        eval_time: 5m
        exp_alerts:
          - exp_labels: {condition: work_fails_everywhere, severity: warning}
            exp_annotations:
              summary: The cluster has the warning work_fails_everywhere
              description: 'Cause: 6 of 6 applications fail. The cluster''s page has the evidence.'
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnclusterdegraded
      - {alertname: YarnClusterNotReady, eval_time: 9m}
      - alertname: YarnClusterNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: {condition: work_fails_everywhere, severity: critical}
            exp_annotations:
              summary: 'Work does not get through the cluster: work_fails_everywhere'
              description: 'Cause: 6 of 6 applications fail. The cluster''s page has the evidence.'
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnclusternotready
      - {alertname: YarnClusterDegraded, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnClusterDegraded"}', value: 1}
          - {labels: '{alertname="YarnClusterNotReady"}', value: 1}
