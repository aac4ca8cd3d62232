# Alerts on one node or exporter.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: a full disk makes the node unhealthy, and its directory raises no second alert
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x70}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x4 0x19 1x45}
      - {series: 'yarn_node_unhealthy_cause{instance="a:1",cause="local_dirs"}', values: _x5 1x19 stale}
      - {series: 'yarn_dir_failure{instance="a:1",kind="local",path="/d1",cause="utilization"}', values: _x5 1x19 stale}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 0x4 -1x19 0x45}
      - {series: 'yarn_dirs{instance="a:1",kind="local",state="good"}', values: 2x4 0x19 2x45}
      - {series: 'yarn_dirs{instance="a:1",kind="local",state="full"}', values: 0x4 2x19 0x45}
      - {series: 'yarn_node_disk_consumer_bytes{instance="a:1",application="application_1_1",user="ann"}', values: 20971520x70}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="unhealthy",summary="2 of 2 local directories are full",first_step="free or repair them"}', values: _x5 300x19 stale}
    alert_rule_test:
      - {alertname: YarnNodeLastSpareDisk, eval_time: 24m}
      - {alertname: YarnDirBad, eval_time: 56m}
      - {alertname: YarnNodeUnhealthy, eval_time: 65m}
      - alertname: YarnNodeUnhealthy
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a is unhealthy
              description: 'Since 00:05 UTC: 2 of 2 local directories are full. First step: free or repair them. The status page has the evidence.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodeunhealthy
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: only the NodeManager finds the node unhealthy
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_nodemanager_reported_healthy{instance="a:1"}', values: 0x20}
      - {series: 'yarn_nodemanager_verdict_mismatch{instance="a:1",cause="exception"}', values: 1x20}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="unhealthy",summary="the NodeManager reports an exception",first_step="restart it"}', values: 1x20}
    alert_rule_test:
      - alertname: YarnNodeUnhealthy
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a is unhealthy
              description: 'Since 00:00 UTC: the NodeManager reports an exception. First step: restart it. The status page has the evidence.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodeunhealthy
      - alertname: YarnVerdictMismatch
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: info, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a and the exporter disagree on its health
              description: The cause is exception. The NodeManager has had time for a check of its own. Compare the two reports on the status page.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnverdictmismatch
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}
          - {labels: '{alertname="YarnVerdictMismatch"}', value: 1}

  - name: only the ResourceManager finds it unhealthy, and the NodeManager is not due to check another
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="UNHEALTHY"}', values: 1x20}
      - {series: 'yarn_cluster_node_health_report{instance="m:2",yarn_node="b",class="script"}', values: 1x20}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_nodemanager_verdict_mismatch{instance="a:1",cause="check_not_due"}', values: 1x20}
    alert_rule_test:
      - {alertname: YarnVerdictMismatch, eval_time: 20m}
      - alertname: YarnNodeUnhealthy
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: b}
            exp_annotations:
              summary: b is unhealthy
              description: Its health report names the cause script. The ResourceManager lists it as UNHEALTHY. The status page has the evidence.
              recovered: 'false'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodeunhealthy
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: a node that hovers slowly at the limit alerts once
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x180}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x24 0x7 1x1 0 1 0x2 1x24 0x7 1x1 0 1 0x2 1x24 0x7 1x1 0 1 0x2 1x24 0x7 1x1 0 1 0x2 1x20}
    alert_rule_test:
      - {alertname: YarnNodeHealthFlapping, eval_time: 30m}
    promql_expr_test:
      - expr: *firings
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="YarnNodeHealthFlapping"}', value: 1} # inhibited by the other
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: a node that hovers quickly raises each alert once
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x100}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 0x9 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2 1x2 0x2}
    alert_rule_test:
      - alertname: YarnNodeHealthFlapping
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a changed between healthy and unhealthy 6 times in an hour
              description: Each change can kill its containers. Free the disk that hovers at the limit and set a low watermark, or fix the script.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodehealthflapping
    promql_expr_test:
      - expr: *firings
        eval_time: 100m
        exp_samples:
          - {labels: '{alertname="YarnNodeHealthFlapping"}', value: 1}
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}

  - name: a killed NodeManager, which the ResourceManager loses later
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x40}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x40}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x40}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x16 stale _x7 1x15}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: _x17 1x7 stale}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x40}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x40}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 1x4 0x19 1x15}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 1x4 0x19 1x15}
      - {series: 'yarn_shuffle_up{instance="a:1"}', values: 1x4 0x19 1x15}
      - {series: 'yarn_shuffle_down_seconds{instance="a:1"}', values: _x5 0+60x19 stale}
    alert_rule_test:
      - {alertname: YarnShuffleOutage, eval_time: 20m}
      - {alertname: YarnClusterCapacityLow, eval_time: 20m}
      - alertname: YarnNodeManagerDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The NodeManager on a is down
              description: Start it, and read in its log why it stopped. While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://m:2/runbooks#yarnnodemanagerdown
    promql_expr_test:
      - expr: *firings
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 1}
          - {labels: '{alertname="YarnNodeLost"}', value: 1}
      # The loss never fires alone, or it would be a second ticket. Both end with the cure, at 25m.
      - expr: count_over_time((ALERTS{alertname="YarnNodeLost", alertstate="firing"} unless on (instance) ALERTS{alertname="YarnNodeManagerDown"})[40m:1m])
        eval_time: 40m
      - expr: group by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 24m
        exp_samples:
          - {labels: '{alertname="YarnNodeManagerDown",instance="a:1"}', value: 1}
          - {labels: '{alertname="YarnNodeLost",instance="a:1"}', value: 1}
      - {expr: ALERTS, eval_time: 25m}

  - name: shuffle answers only now and then
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_shuffle_up{instance="a:1",aux_service="spark_shuffle"}', values: 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0}
    alert_rule_test:
      - alertname: YarnShuffleDown
        eval_time: 19m
        exp_alerts:
          - exp_labels: {aux_service: spark_shuffle, instance: 'a:1', severity: warning}
            exp_annotations:
              summary: Shuffle service spark_shuffle on a:1 answers only now and then, or not at all
              description: 'Tasks that need this node''s output stall and run again. Check the NodeManager''s heap, GC and connection limit, then restart it.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnshuffledown
    promql_expr_test:
      - expr: *firings
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="YarnShuffleDown"}', value: 1}

  - name: a dead host is lost, not a silent exporter, however long YARN waits, and stays lost after a failover
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x70}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x70}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x70}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x30 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="LOST"}', values: _x31 1x13 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="MISSING"}', values: _x31 _x14 _x2 1x23}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x4 stale}
      - {series: 'yarn_nodemanager_expiry_interval_seconds{instance="a:1"}', values: 1200x4 stale}
      - {series: 'up{instance="a:1"}', values: 1x4 0x65}
    alert_rule_test:
      - {alertname: YarnExporterDown, eval_time: 30m}
      - {alertname: YarnNodeMissing, eval_time: 70m}
      - alertname: YarnNodeLost
        eval_time: 70m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The ResourceManager has lost a
              description: Its heartbeats stopped without a clean shutdown. Bring the host and its NodeManager back, or decommission it.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodelost
    promql_expr_test:
      - expr: *firings
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="YarnNodeLost"}', value: 1}

  - name: a node does not come back after a failover
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="b",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x4 stale}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="MISSING"}', values: _x5 1x15}
    alert_rule_test:
      - alertname: YarnNodeMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, yarn_node: a}
            exp_annotations:
              summary: 'a is missing from the ResourceManager''s list'
              description: It has not registered since a failover or restart, and YARN will never call it LOST. Start its NodeManager, or decommission it.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnodemissing
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnNodeMissing"}', value: 1}

  - name: a dead exporter alerts for as long as it is a target
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x4 stale}
      - {series: 'up{instance="a:1"}', values: 1x4 0x85}
    alert_rule_test:
      - {alertname: YarnClusterUnobserved, eval_time: 90m}
      - alertname: YarnExporterDown
        eval_time: 90m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The exporter at a:1 does not answer
              description: 'Faults that only it can see raise no alert. Check the host, then the exporter''s service.'
              status_url: http://a:1/
              runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnexporterdown
    promql_expr_test:
      - expr: *firings
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="YarnExporterDown"}', value: 1}

  - name: an exporter dies on a running node of an elastic cluster
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_cluster_elastic{instance="m:2"}', values: 1x30}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x30}
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x4 stale}
      - {series: 'up{instance="a:1"}', values: 1x4 0x25}
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnExporterDown"}', value: 1}

  - name: a target that never answered alerts only in a job of our own
    interval: 1m
    input_series:
      - {series: 'up{job="ours",instance="a:1"}', values: 1x10}
      - {series: 'yarn_health_exporter_build_info{job="ours",instance="a:1"}', values: 1x10}
      - {series: 'up{job="ours",instance="b:1"}', values: 0x10}
      - {series: 'up{job="mixed",instance="c:1"}', values: 1x10}
      - {series: 'yarn_health_exporter_build_info{job="mixed",instance="c:1"}', values: 1x10}
      - {series: 'up{job="mixed",instance="db:9"}', values: 1x10}
      - {series: 'up{job="mixed",instance="web:9"}', values: 0x10}
      - {series: 'up{job="other",instance="a:1"}', values: 0x10}
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnExporterDown"}', value: 1}
      - expr: group by (instance) (ALERTS)
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="b:1"}', value: 1}

  - name: a broken configuration leaves no verdict
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_config_valid{instance="a:1"}', values: 0x30}
      - {series: 'yarn_config_error{instance="a:1",file="yarn-site.xml",key="k",cause="bad_value"}', values: 1x30}
      - {series: 'yarn_node_unknown_cause{instance="a:1",cause="config"}', values: 1x30}
    alert_rule_test:
      - alertname: YarnConfigInvalid
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning}
            exp_annotations:
              summary: The Hadoop configuration on a:1 does not load
              description: 'The file "yarn-site.xml" has the error bad_value at the key "k". A daemon may fail to start with it. Fix it before the next restart.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnconfiginvalid
      - alertname: YarnVerdictUnknown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: The health of a is not known
              description: The exporter has no verdict; the cause is config. Its status page says what to set. Until then a fault there may raise no alert.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnverdictunknown
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnConfigInvalid"}', value: 1}
          - {labels: '{alertname="YarnVerdictUnknown"}', value: 1}

  - name: settings change under a running NodeManager
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x60}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x60}
      - {series: 'yarn_config_drift{instance="a:1",key="x"}', values: 1x60}
      - {series: 'yarn_config_drift{instance="a:1",key="y"}', values: 1x60}
    alert_rule_test:
      - alertname: YarnConfigDrift
        eval_time: 1h
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: info, yarn_node: a}
            exp_annotations:
              summary: Health settings on a changed after its NodeManager started
              description: The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnconfigdrift
    promql_expr_test:
      - expr: *firings
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="YarnConfigDrift"}', value: 1}

  - name: maintenance passes a day while the host is off
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x4 stale}
      - {series: 'up{instance="a:1"}', values: 1x4 0x25}
      - {series: 'yarn_node_maintenance{instance="a:1"}', values: 1x4 stale}
      - {series: 'yarn_node_maintenance_start_timestamp_seconds{instance="a:1"}', values: -85800x4 stale}
    alert_rule_test:
      - {alertname: YarnMaintenanceForgotten, eval_time: 10m}
      - alertname: YarnMaintenanceForgotten
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: info, yarn_node: a}
            exp_annotations:
              summary: a is still in maintenance
              description: It raises no other alert until its marker file is removed.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnmaintenanceforgotten
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnMaintenanceForgotten"}', value: 1}

  - name: a failing host misses every fourth scrape
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x2 stale 1x2 stale 1x2 stale}
      - {series: 'up{instance="a:1"}', values: 1x2 0 1x2 0 1x2 0}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 0x2 stale 0x2 stale 0x2 stale}
      - {series: 'yarn_nodemanager_up{instance="a:1"}', values: 0x2 stale 0x2 stale 0x2 stale}
      - {series: 'yarn_node_ready{instance="a:1"}', values: 0x2 stale 0x2 stale 0x2 stale}
    alert_rule_test:
      - {alertname: YarnExporterDown, eval_time: 6m}
    promql_expr_test:
      - expr: *firings
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}
          - {labels: '{alertname="YarnNodeManagerDown"}', value: 1}
