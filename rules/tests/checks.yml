# Alerts on one directory or script.
rule_files: [../*.yml]
group_eval_order: [yarn-thresholds, yarn-inventory, yarn-fallback, yarn-fleet, yarn-cluster, yarn-resourcemanager, yarn-node, yarn-node-slow, yarn-checks]
tests:
  - name: a directory that hovers at the limit alerts once
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x120}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x120}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 2x120}
      - {series: 'yarn_dir_failure{instance="a:1",kind="local",path="/d1",cause="utilization"}', values: 1 1 stale _ 1 1 stale _ 1 1 stale _ 1 1 stale _ 1 1 stale _ 1 1 stale _ _x20 1x11 stale _x20 1x11 stale _x20 1x11 stale}
    alert_rule_test:
      - {alertname: YarnNodeLastSpareDisk, eval_time: 2h}
      - alertname: YarnDirBad
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: 'a:1', kind: local, path: '/d1', severity: warning}
            exp_annotations:
              summary: 'For now, YARN can again use local directory "/d1" on a:1'
              description: 'It is full: free space on its disk. The status page has every bad directory and its cure.'
              recovered: 'true'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarndirbad
    promql_expr_test:
      # How often each alert began to fire, over the whole scenario.
      - expr: &firings sum by (alertname) (count_over_time((ALERTS{alertstate="firing"} unless ALERTS{alertstate="firing"} offset 1m)[12h:1m]))
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="YarnDirBad"}', value: 1}

  - name: shuffle data touches the limit briefly
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x60}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x60}
      - {series: 'yarn_dir_failure{instance="a:1",kind="local",path="/d1",cause="utilization"}', values: _x15 1x4 stale _x15 1x4 stale _x15 1x4 stale}
    alert_rule_test:
      - {alertname: YarnDirBad, eval_time: 20m}
    promql_expr_test:
      - expr: *firings
        eval_time: 1h
        exp_samples: []

  - name: the last spare directory fails; the single log directory never had a spare
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="local"}', values: 1x4 0x15}
      - {series: 'yarn_dirs_spare{instance="a:1",kind="log"}', values: 0x20}
      - {series: 'yarn_dir_failure{instance="a:1",kind="local",path="/d1",cause="not_writable"}', values: _x5 1x15}
    alert_rule_test:
      - alertname: YarnNodeLastSpareDisk
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: 'a:1', kind: local, severity: warning}
            exp_annotations:
              summary: 'One more failed local directory makes a:1 unhealthy'
              description: It has lost as many as min-healthy-disks allows. Free or repair the failed ones, which the status page lists.
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodelastsparedisk
    promql_expr_test:
      - expr: *firings
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="YarnDirBad"}', value: 1}
          - {labels: '{alertname="YarnNodeLastSpareDisk"}', value: 1}

  - name: a hazard, on a path that looks like a query and a template
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x15}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x15}
      - {series: 'yarn_dir_hazard{instance="a:1",kind="log",path="/x\"} or {{ . }}",hazard="no_inodes"}', values: 1x15}
      - {series: 'yarn_dir_failure{instance="a:1",kind="log",path="/x\"} or {{ . }}",cause="cannot_create"}', values: 1x15}
    alert_rule_test:
      - alertname: YarnDirHazard
        eval_time: 10m
        exp_alerts:
          - exp_labels: {hazard: no_inodes, instance: 'a:1', kind: log, path: '/x"} or {{ . }}', severity: warning}
            exp_annotations:
              summary: 'On a:1, the hazard no_inodes affects log directory "/x\"} or {{ . }}"'
              description: 'YARN''s own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarndirhazard
      - alertname: YarnDirBad
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: 'a:1', kind: log, path: '/x"} or {{ . }}', severity: warning}
            exp_annotations:
              summary: 'YARN cannot use log directory "/x\"} or {{ . }}" on a:1'
              description: 'It has had the error cannot_create: repair it, or its mount. The status page has every bad directory and its cure.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarndirbad
    promql_expr_test:
      - expr: *firings
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="YarnDirHazard"}', value: 1}
          - {labels: '{alertname="YarnDirBad"}', value: 1}

  - name: a script prints ERROR but exits non-zero, so YARN ignores it
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x30}
      - {series: 'yarn_script_healthy{instance="a:1",script="net"}', values: 1x30}
      - {series: 'yarn_script_result{instance="a:1",script="net",result="error_ignored"}', values: 1x30}
      - {series: 'yarn_script_ineffective{instance="a:1",script="net",cause="error_ignored"}', values: 1x30}
    alert_rule_test:
      - alertname: YarnScriptFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: 'a:1', script: net, severity: warning}
            exp_annotations:
              summary: 'Health script "net" fails on a:1'
              description: It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnscriptfailing
      - alertname: YarnScriptNotEnforced
        eval_time: 30m
        exp_alerts:
          - exp_labels: {instance: 'a:1', script: net, severity: info}
            exp_annotations:
              summary: 'YARN does not act on health script "net" on a:1'
              description: 'The cause is error_ignored. The node would keep taking work whatever the script found. Make it the NodeManager''s first script, and have it exit 0.'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnscriptnotenforced
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnScriptFailing"}', value: 1}
          - {labels: '{alertname="YarnScriptNotEnforced"}', value: 1}

  - name: in textfile mode, the result is missing around each of the NodeManager's own runs
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x20}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x20}
      - {series: 'yarn_script_result{instance="a:1",script="net",result="error_ignored"}', values: 1x8 stale 1x10}
      - {series: 'yarn_script_result{instance="a:1",script="mended",result="error_ignored"}', values: 1x13 stale}
      - {series: 'yarn_script_result{instance="a:1",script="mended",result="ok"}', values: _x14 1x6}
      - {series: 'yarn_script_relayed{instance="a:1",script="net"}', values: _x9 1 stale}
    promql_expr_test:
      - expr: *firings
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="YarnScriptFailing"}', value: 1}
      - expr: ALERTS{alertname="YarnScriptFailing"}
        eval_time: 15m
        exp_samples:
          - {labels: 'ALERTS{alertname="YarnScriptFailing",alertstate="firing",instance="a:1",script="net",severity="warning"}', value: 1}

  - name: a second script fails, which the NodeManager never runs
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x30}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 0x30}
      - {series: 'yarn_script_healthy{instance="a:1",script="net"}', values: 0x30}
      - {series: 'yarn_script_enforced{instance="a:1",script="net"}', values: 0x30}
      - {series: 'yarn_node_notice_start_timestamp_seconds{instance="a:1",yarn_node="a",condition="unhealthy",summary="the health script net fails",first_step="fix what it reports"}', values: 1x30}
    alert_rule_test:
      - alertname: YarnNodeUnhealthy
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: 'a:1', severity: warning, yarn_node: a}
            exp_annotations:
              summary: a is unhealthy
              description: 'Since 00:00 UTC: the health script net fails. First step: fix what it reports. The status page has the evidence.'
              recovered: 'false'
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnnodeunhealthy
    promql_expr_test:
      - expr: *firings
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="YarnNodeUnhealthy"}', value: 1}
          - {labels: '{alertname="YarnScriptFailing"}', value: 1}
          - {labels: '{alertname="YarnScriptNotEnforced"}', value: 1}

  - name: a script with no timeout hangs
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x40}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x40}
      - {series: 'yarn_script_last_run_timestamp_seconds{instance="a:1",script="net"}', values: 0x40}
      - {series: 'yarn_script_interval_seconds{instance="a:1",script="net"}', values: 600x40}
      - {series: 'yarn_script_timeout_seconds{instance="a:1",script="net"}', values: 0x40}
    alert_rule_test:
      - alertname: YarnScriptStale
        eval_time: 31m
        exp_alerts:
          - exp_labels: {instance: 'a:1', script: net, severity: warning}
            exp_annotations:
              summary: 'Health script "net" on a:1 last ran 31m 0s ago'
              description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.
              status_url: http://a:1/
              runbook_url: http://a:1/runbooks#yarnscriptstale
    promql_expr_test:
      - expr: *firings
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="YarnScriptStale"}', value: 1}

  - name: a slow clock, a long timeout and a plain non-zero exit are fine
    interval: 1m
    input_series:
      - {series: 'yarn_node_info{instance="a:1",yarn_node="a"}', values: 1x60}
      - {series: 'yarn_node_healthy{instance="a:1"}', values: 1x60}
      - {series: 'yarn_script_last_run_timestamp_seconds{instance="a:1",script="skewed"}', values: -900+60x60}
      - {series: 'yarn_script_interval_seconds{instance="a:1",script="skewed"}', values: 60x60}
      - {series: 'yarn_script_result{instance="a:1",script="skewed",result="exit_nonzero"}', values: 1x60}
      - {series: 'yarn_script_last_run_timestamp_seconds{instance="a:1",script="slow"}', values: 0x60}
      - {series: 'yarn_script_interval_seconds{instance="a:1",script="slow"}', values: 600x60}
      - {series: 'yarn_script_timeout_seconds{instance="a:1",script="slow"}', values: 3600x60}
      - {series: 'yarn_script_timeout_seconds{instance="a:1",script="skewed"}', values: 0x60}
    alert_rule_test:
      - {alertname: YarnScriptStale, eval_time: 1h}
      - {alertname: YarnScriptFailing, eval_time: 1h}
    promql_expr_test:
      - expr: *firings
        eval_time: 1h
        exp_samples: []
