# Alerts on one directory or health script. They start after YarnNodeUnhealthy, which inhibits them, and end before it.
groups:
  - name: yarn-checks
    rules:
      # Fires after ten minutes of failure, or of failures a few minutes apart, and lasts as YarnNodeUnhealthy does.
      - alert: YarnDirBad
        expr: |
          group without (cause) (
            last_over_time(yarn_dir_failure[5m])
            or last_over_time(yarn_dir_failure[30m])
              and on (yarn_cluster, job, instance, kind, path) ALERTS{alertname="YarnDirBad", alertstate="firing"}
              unless on (yarn_cluster) ALERTS{alertname="YarnClusterCapacityLow"}
          )
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 15m
        labels: {severity: warning}
        annotations:
          <<: &links
            status_url: http://{{ $labels.instance }}/
            runbook_url: http://{{ $labels.instance }}/runbooks
          summary: YARN cannot use {{ $labels.kind }} directory {{ printf "%q" $labels.path }} on {{ $labels.instance }}
          description: >-
            {{ range printf "last_over_time(yarn_dir_failure{yarn_cluster=%q, job=%q, instance=%q, kind=%q, path=%q}[30m])" $labels.yarn_cluster $labels.job $labels.instance $labels.kind $labels.path | query | sortByLabel "cause" -}}
            Cause: {{ .Labels.cause }}. {{ end -}}
            Run `yarn_health_exporter check` there for the cure.

      # A node with a single directory never has one to spare, which is not worth an alert.
      - alert: YarnNodeLastSpareDisk
        expr: |
          min_over_time(yarn_dirs_spare[30m]) == 0
          and on (yarn_cluster, job, instance, kind) ALERTS{alertname="YarnDirBad", alertstate="firing"}
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: One more failed {{ $labels.kind }} directory makes {{ $labels.instance }} unhealthy
          description: It has lost as many as min-healthy-disks allows. Run `yarn_health_exporter check` there and restore the failed ones.

      - alert: YarnDirFilling
        expr: |
          path:yarn_dir_time_to_full:seconds < scalar(yarn:threshold:dir_full_seconds)
          and yarn_dir_headroom_bytes < scalar(yarn:threshold:dir_headroom_ratio) * yarn_dir_size_bytes
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 20m
        keep_firing_for: 15m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: Directory {{ printf "%q" $labels.path }} on {{ $labels.instance }} reaches YARN's limit in {{ $value | humanizeDuration }}
          description: YARN will then stop using it. Run `yarn_health_exporter check --usage` there to see what is filling it.

      - alert: YarnDirHazard
        expr: yarn_dir_hazard and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: Directory {{ printf "%q" $labels.path }} on {{ $labels.instance }} has the hazard {{ $labels.hazard }}
          description: YARN's own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.

      # A plain non-zero exit is left out: a healthy script that ends in `grep -q` has one.
      - alert: YarnScriptFailing
        expr: |
          group without (result) (yarn_script_healthy == 0 or yarn_script_result{result=~"error_ignored|killed"})
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: Health script {{ printf "%q" $labels.script }} fails on {{ $labels.instance }}
          description: It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.

      # The second condition keeps a worker's wrong clock from raising it.
      - alert: YarnScriptStale
        expr: |
          time() - yarn_script_last_run_timestamp_seconds
            > (2 * yarn_script_interval_seconds + yarn_script_timeout_seconds or 2 * yarn_script_interval_seconds)
          and changes(yarn_script_last_run_timestamp_seconds[15m]) == 0
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 10m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: Health script {{ printf "%q" $labels.script }} on {{ $labels.instance }} last ran {{ $value | humanizeDuration }} ago
          description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.

      - alert: YarnScriptNotEnforced
        expr: |
          group without (cause) (yarn_script_enforced == 0 or yarn_script_ineffective)
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 30m
        keep_firing_for: 5m
        labels: {severity: info}
        annotations:
          <<: *links
          summary: YARN does not act on health script {{ printf "%q" $labels.script }} on {{ $labels.instance }}
          description: The node would keep taking work whatever the script found. `yarn_health_exporter check` says why.
