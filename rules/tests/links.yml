# Links to exporters that serve HTTPS.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: the cluster exporter serves HTTP, and the worker HTTPS
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_health_exporter_web_info{instance="m:2",scheme="http"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_health_exporter_web_info{instance="a:1",scheme="https"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 0x20}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 0x20}
      - {series: 'yarn_node_condition_blocking{instance="a:1",condition="containers_cannot_start"}', values: 1x20}
      - {series: 'yarn_script_healthy{instance="a:1",script="s"}', values: 0x20}
    alert_rule_test:
      - alertname: YarnNodeUnhealthy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: 'a is unhealthy'
              description: 'The status page has the evidence.'
              recovered: 'false'
              status_url: https://a:1/
              runbook_url: http://m:2/runbooks#yarnnodeunhealthy
      - alertname: YarnNodeManagerDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: 'The NodeManager on a is down'
              description: 'Start it, and read in its log why it stopped. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
              recovered: 'false'
              status_url: https://a:1/
              runbook_url: http://m:2/runbooks#yarnnodemanagerdown
      - alertname: YarnNodeBlackHole
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: critical, yarn_node: a}
            exp_annotations:
              summary: 'a is a black hole: YARN keeps sending it containers, and they fail'
              description: 'One such node fails jobs across the cluster.'
              recovered: 'false'
              status_url: https://a:1/
              runbook_url: http://m:2/runbooks#yarnnodeblackhole
      - alertname: YarnScriptFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', script: s, severity: warning}
            exp_annotations:
              summary: 'Health script "s" fails on a:1'
              description: 'It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.'
              status_url: https://a:1/
              runbook_url: http://m:2/runbooks#yarnscriptfailing
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 1}
          - {labels: '{alertname="YarnNodeBlackHole"}', value: 1}
          - {labels: '{alertname="YarnScriptFailing"}', value: 1}

  - name: the cluster exporter serves HTTPS, and a node has no exporter
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_health_exporter_web_info{instance="m:2",scheme="https"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="UNHEALTHY"}', values: 1x20}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 2x20}
    alert_rule_test:
      - alertname: YarnNodeUnhealthy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: a}
            exp_annotations:
              summary: 'a is unhealthy'
              description: 'The ResourceManager lists it as UNHEALTHY. The status page has the evidence.'
              recovered: 'false'
              status_url: https://m:2/
              runbook_url: https://m:2/runbooks#yarnnodeunhealthy
      - alertname: YarnMultipleActiveResourceManagers
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: '2 ResourceManagers are active at once'
              description: 'Nodes and applications may be split between them. Stop the one that does not hold the election lock.'
              status_url: https://m:2/
              runbook_url: https://m:2/runbooks#yarnmultipleactiveresourcemanagers
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}
          - {labels: '{alertname="YarnMultipleActiveResourceManagers"}', value: 1}

  - name: an exporter that has fallen silent keeps its scheme
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x4 stale}
      - {series: 'yarn_health_exporter_web_info{instance="m:2",scheme="https"}', values: 1x4 stale}
      - {series: 'up{instance="m:2"}', values: 1x4 0x15}
    alert_rule_test:
      - alertname: YarnExporterDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'm:2', severity: warning}
            exp_annotations:
              summary: 'The exporter at m:2 does not answer'
              description: 'Faults that only it can see raise no alert. Check the host, then the exporter''s service.'
              status_url: https://m:2/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnexporterdown
      - alertname: YarnClusterUnobserved
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 'The cluster is not being monitored, so its other alerts cannot fire'
              description: 'No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is refused. Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
              status_url: https://m:2/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnExporterDown"}', value: 1}
          - {labels: '{alertname="YarnClusterUnobserved"}', value: 1}
