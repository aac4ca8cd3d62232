# Alerts on the ResourceManagers and their state store.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: ZooKeeper is gone and no ResourceManager is active
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 0x10}
      - {series: 'yarn_resourcemanager_up{instance="m:2",rm_id="rm1"}', values: 0x10}
      - {series: 'yarn_zookeeper_up{instance="m:2",server="z1:2181"}', values: 0x10}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="no_active_resourcemanager",summary="ZooKeeper z1:2181 does not answer"}', values: 1x10}
    alert_rule_test:
      - {alertname: YarnClusterUnobserved, eval_time: 10m}
      - {alertname: YarnStandbyMissing, eval_time: 10m}
      - alertname: YarnNoActiveResourceManager
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No ResourceManager is active
              description: 'Cause: ZooKeeper z1:2181 does not answer. No application can start or get a container.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnoactiveresourcemanager
      - alertname: YarnZooKeeperUnreachable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {server: 'z1:2181', severity: warning}
            exp_annotations:
              summary: ZooKeeper server z1:2181 does not answer
              description: Without a majority of the servers no ResourceManager stays active. Bring it back before another fails.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnzookeeperunreachable
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNoActiveResourceManager"}', value: 1}
          - {labels: '{alertname="YarnZooKeeperUnreachable"}', value: 1}

  - name: a standby keeps the election lock, and later an oversized write
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 0x10}
      - {series: 'yarn_cluster_no_active_cause{instance="m:2",rm_id="rm1",cause="election_lock"}', values: 1x4 stale}
      - {series: 'yarn_cluster_no_active_cause{instance="m:2",rm_id="rm2",cause="write_size"}', values: _x5 1x5}
      - {series: 'yarn_state_store_suspect{instance="m:2",application="application_1_7"}', values: _x5 1x5}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="no_active_resourcemanager",summary="rm1 holds the election lock"}', values: 1x4 stale}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="no_active_resourcemanager",summary="rm2 holds an oversized write of application_1_7"}', values: _x5 1x5}
    alert_rule_test:
      - alertname: YarnNoActiveResourceManager
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No ResourceManager is active
              description: 'Cause: rm1 holds the election lock. No application can start or get a container.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnoactiveresourcemanager
      - alertname: YarnNoActiveResourceManager
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No ResourceManager is active
              description: 'Cause: rm2 holds an oversized write of application_1_7. No application can start or get a container.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnoactiveresourcemanager
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNoActiveResourceManager"}', value: 1}

  - name: two are active
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x5}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x5}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x5}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 2x5}
    alert_rule_test:
      - alertname: YarnMultipleActiveResourceManagers
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: '2 ResourceManagers are active at once'
              description: Nodes and applications may be split between them. Stop the one that does not hold the election lock.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnmultipleactiveresourcemanagers
    promql_expr_test:
      - expr: *firings
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="YarnMultipleActiveResourceManagers"}', value: 1}

  - name: a failover every half hour
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x180}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x180}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x180}
      - {series: 'yarn_cluster_failovers_total{instance="m:2"}', values: 0x9 1x29 2x29 3x29 4x80}
    alert_rule_test:
      - {alertname: YarnResourceManagerFlapping, eval_time: 150m}
      - alertname: YarnResourceManagerFlapping
        eval_time: 73m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The ResourceManager has failed over 3 times in two hours
              description: Each failover pauses scheduling. Look for an oversized state-store write, trouble in ZooKeeper or long GC pauses.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnresourcemanagerflapping
    promql_expr_test:
      - expr: *firings
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="YarnResourceManagerFlapping"}', value: 1}

  - name: pauses make the two swap
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x80}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x80}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x80}
      - {series: 'yarn_cluster_failovers_total{instance="m:2"}', values: 0x9 1x29 2x29 3x10}
      - {series: 'yarn_cluster_failover_timestamp_seconds{instance="m:2",failover="1",cause="pause"}', values: _x70 4200x10}
      - {series: 'yarn_cluster_failover_timestamp_seconds{instance="m:2",failover="2",cause="unknown"}', values: _x70 2400x10}
    alert_rule_test:
      - alertname: YarnResourceManagerFlapping
        eval_time: 73m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The ResourceManager has failed over 3 times in two hours
              description: 'Each failover pauses scheduling. Likely causes, latest first: pause at 01:10 UTC; unknown at 00:40 UTC; the status page has the evidence.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnresourcemanagerflapping
    promql_expr_test:
      - expr: *firings
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="YarnResourceManagerFlapping"}', value: 1}

  - name: a rolling restart of both, just after the exporter started
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_failovers_total{instance="m:2"}', values: _x2 0 1 2x16}
    alert_rule_test:
      - {alertname: YarnResourceManagerFlapping, eval_time: 8m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples: []

  - name: an oversized write pages once, through its failovers and after its cure
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x150}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x150}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x150}
      - {series: 'yarn_state_store_stalled{instance="m:2"}', values: 0x4 1x26 0 1x26 0 1x19 0x69}
      - {series: 'yarn_cluster_failovers_total{instance="m:2"}', values: 0x31 1x27 2x20 3x69}
      - {series: 'yarn_state_store_stall_cause{instance="m:2",cause="write_size"}', values: _x5 1x75 stale}
      - {series: 'yarn_state_store_suspect{instance="m:2",application="application_1_7",attempt="appattempt_1_7_1",user="etl",am_host="a",am_container="container_1_7_1_1",confirmed="false"}', values: _x5 1x26 stale}
      - {series: 'yarn_state_store_suspect{instance="m:2",application="application_1_7",attempt="appattempt_1_7_1",user="etl",am_host="a",am_container="container_1_7_1_1",confirmed="true"}', values: _x33 1x47 stale}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="state_store_stalled",summary="a write is too large",first_step="restart the active ResourceManager"}', values: _x5 1x75 stale}
    alert_rule_test:
      - {alertname: YarnResourceManagerFlapping, eval_time: 100m}
      - alertname: YarnStateStoreStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The ResourceManager cannot write to its state store
              description: 'Unconfirmed suspect: application_1_7, attempt appattempt_1_7_1, user "etl", ApplicationMaster on "a" in container_1_7_1_1. Cause: a write is too large. First step: restart the active ResourceManager. While it stalls, no application can start or finish. Kill nothing but a confirmed suspect.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnstatestorestalled
      - alertname: YarnStateStoreStalled
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The ResourceManager cannot write to its state store
              description: 'Confirmed suspect: application_1_7, attempt appattempt_1_7_1, user "etl", ApplicationMaster on "a" in container_1_7_1_1. Cause: a write is too large. First step: restart the active ResourceManager. While it stalls, no application can start or finish. Kill nothing but a confirmed suspect.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnstatestorestalled
    promql_expr_test:
      - expr: *firings
        eval_time: 150m
        exp_samples:
          - {labels: '{alertname="YarnStateStoreStalled"}', value: 1}

  - name: a stall with no suspect holds up new applications
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_state_store_stalled{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_apps_new_saving{instance="m:2"}', values: 4x10}
      - {series: 'yarn_state_store_commits_total{instance="m:2"}', values: 9x10}
    alert_rule_test:
      - alertname: YarnStateStoreStalled
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The ResourceManager cannot write to its state store
              description: While it stalls, no application can start or finish. Kill nothing but a confirmed suspect.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnstatestorestalled
      - alertname: YarnAppsStuckSaving
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: '4 applications wait to be saved'
              description: 'They cannot start until the state store has saved them. Check the store and the active ResourceManager''s log.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnappsstucksaving
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnStateStoreStalled"}', value: 1}
          - {labels: '{alertname="YarnAppsStuckSaving"}', value: 1}

  - name: one write has failed for good, and the others go through
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_apps_new_saving{instance="m:2"}', values: 1x10}
      - {series: 'yarn_state_store_oldest_pending_write_seconds{instance="m:2"}', values: 0x10}
      - {series: 'yarn_state_store_stuck_application{instance="m:2",application="application_1_7",user="etl"}', values: 1x10}
    alert_rule_test:
      - alertname: YarnAppsStuckSaving
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: '1 application waits to be saved'
              description: 'The state store has given up on these applications, and still saves others. Kill them: application_1_7.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnappsstucksaving
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnAppsStuckSaving"}', value: 1}

  - name: a busy store always has an application to save
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_apps_new_saving{instance="m:2"}', values: 2x20}
      - {series: 'yarn_state_store_commits_total{instance="m:2"}', values: 0+50x9 stale}
      - {series: 'yarn_state_store_oldest_pending_write_seconds{instance="m:2"}', values: _x10 1x10}
      - {series: 'yarn_state_store_largest_znode_ratio{instance="m:2"}', values: 0.7x20}
    alert_rule_test:
      - {alertname: YarnAppsStuckSaving, eval_time: 20m}
      - {alertname: YarnZnodeNearLimit, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples: []

  - name: of three standbys one is down, and later one loses ZooKeeper
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x20}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x20}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 1x20}
      - {series: 'yarn_resourcemanager_up{instance="m:2",rm_id="rm2"}', values: 0x20}
      - {series: 'yarn_resourcemanager_up{instance="m:2",rm_id="rm3"}', values: 1x20}
      - {series: 'yarn_resourcemanager_ha_state{instance="m:2",rm_id="rm3",state="STANDBY"}', values: 1x20}
      - {series: 'yarn_resourcemanager_up{instance="m:2",rm_id="rm4"}', values: 1x20}
      - {series: 'yarn_resourcemanager_ha_state{instance="m:2",rm_id="rm4",state="STANDBY"}', values: 1x20}
      - {series: 'yarn_resourcemanager_zookeeper_connected{instance="m:2",rm_id="rm3"}', values: 1x4 0x15}
    alert_rule_test:
      - alertname: YarnStandbyMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {rm_id: rm2, severity: warning}
            exp_annotations:
              summary: ResourceManager rm2 cannot take over if the active one fails
              description: It is down, not in standby, or cut off from ZooKeeper. Start or restart it.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnstandbymissing
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnStandbyMissing"}', value: 2}

  - name: the list of applications nears the limit
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_nodes{instance="m:2",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_cluster_node_state{instance="m:2",yarn_node="a",state="RUNNING"}', values: 1x10}
      - {series: 'yarn_state_store_largest_znode_ratio{instance="m:2"}', values: 0.1x10}
      - {series: 'yarn_state_store_largest_listing_ratio{instance="m:2"}', values: 0.9x10}
    alert_rule_test:
      - alertname: YarnZnodeNearLimit
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 'A znode or child listing of the state store is at 90% of jute.maxbuffer'
              description: Past the limit a write stalls the ResourceManager, and a listing breaks its recovery. Cap diagnostics, or keep fewer finished applications.
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnznodenearlimit
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnZnodeNearLimit"}', value: 1}

  - name: every takeover fails while ZooKeeper is up
    interval: 1m
    input_series:
      - {series: 'yarn_cluster_info{instance="m:2"}', values: 1x10}
      - {series: 'yarn_cluster_active_resourcemanagers{instance="m:2"}', values: 0x10}
      - {series: 'yarn_zookeeper_up{instance="m:2",server="z1:2181"}', values: 1x10}
      - {series: 'yarn_cluster_condition{instance="m:2",condition="no_active_resourcemanager"}', values: 1x10}
      - {series: 'yarn_cluster_condition_blocking{instance="m:2",condition="no_active_resourcemanager"}', values: 1x10}
      - {series: 'yarn_cluster_no_active_cause{instance="m:2",rm_id="rm1",cause="takeover_fails"}', values: _x5 1x5}
      - {series: 'yarn_cluster_trouble_info{instance="m:2",condition="no_active_resourcemanager",summary="none is active: Illegal capacity sum of 1.1"}', values: _x5 1x5}
    alert_rule_test:
      - alertname: YarnNoActiveResourceManager
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No ResourceManager is active
              description: 'The ResourceManagers'' logs say why. No application can start or get a container.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnoactiveresourcemanager
      - alertname: YarnNoActiveResourceManager
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No ResourceManager is active
              description: 'Cause: none is active: Illegal capacity sum of 1.1. No application can start or get a container.'
              status_url: http://m:2/
              runbook_url: http://m:2/runbooks#yarnnoactiveresourcemanager
    promql_expr_test:
      - expr: *firings
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="YarnNoActiveResourceManager"}', value: 1}
