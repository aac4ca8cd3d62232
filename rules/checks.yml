# Alerts on one directory or health script. Those on directories leave out an unhealthy node, which YarnNodeUnhealthy reports.
# When over three directories of a node are affected, they share one alert that has no path, and whose value is their number.
groups:
  - name: yarn-checks
    rules:
      # Fires after ten minutes of failure, or of failures a few minutes apart. It lasts, as the disk may hover at the limit.
      - alert: YarnDirBad
        expr: |
          (
            group without (cause) (last_over_time(yarn_dir_failure[5m])) unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (last_over_time(yarn_dir_failure[5m])) > 3
            or on (yarn_cluster, job, instance) count without (path) (group without (cause) (last_over_time(yarn_dir_failure[5m])))
          )
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          unless on (yarn_cluster, job, instance) min_over_time(yarn_node_healthy[5m]) == 0
        for: 15m
        keep_firing_for: 25m
        labels: {severity: warning}
        annotations:
          summary: YARN cannot use {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} on {{ or $labels.yarn_node $labels.instance }}
          description: >-
            {{ $worker := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}}
            {{ range printf "last_over_time(yarn_dir_failure{%s, kind=%q, path=%q}[30m])" $worker $labels.kind $labels.path | query | sortByLabel "cause" -}}
            {{ if match "utilization|free_space" .Labels.cause }}It is full. {{ else }}It has the error {{ .Labels.cause }}. {{ end }}{{ end -}}
            {{ range printf "yarn_node_disk_filler_info{%s}" $worker | query }}{{ .Labels.application }} of user {{ printf "%q" .Labels.user }} has filled a disk there. {{ end -}}
            Run `yarn_health_exporter check` there for every bad directory and its cure.
          status_url: &status http://{{ $labels.instance }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirbad

      # A node with a single directory never has one to spare, which is not worth an alert.
      - alert: YarnNodeLastSpareDisk
        expr: |
          min_over_time(yarn_dirs_spare[5m]) == 0
          and on (yarn_cluster, job, instance, kind) last_over_time(yarn_dir_failure[5m])
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 15m
        keep_firing_for: 25m
        labels: {severity: warning}
        annotations:
          summary: One more failed {{ $labels.kind }} directory makes {{ or $labels.yarn_node $labels.instance }} unhealthy
          description: It has lost as many as min-healthy-disks allows. Run `yarn_health_exporter check` there and restore the failed ones.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelastsparedisk

      - alert: YarnDirFilling
        expr: |
          (
            group without () (path:yarn_dir_filling:seconds < on (yarn_cluster) group_left () yarn_cluster:dir_full_seconds:threshold)
              unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (path:yarn_dir_filling:seconds) > 3
              and on (yarn_cluster, job, instance, kind, path) yarn_dir_filling_headroom_ratio < on (yarn_cluster) group_left () yarn_cluster:dir_headroom_ratio:threshold
            or on (yarn_cluster, job, instance) count without (path) (
              path:yarn_dir_filling:seconds < on (yarn_cluster) group_left () yarn_cluster:dir_full_seconds:threshold
              and on (yarn_cluster, job, instance, kind, path) yarn_dir_filling_headroom_ratio < on (yarn_cluster) group_left () yarn_cluster:dir_headroom_ratio:threshold
            )
          )
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 1m
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $worker := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}}
            On {{ or $labels.yarn_node $labels.instance }}, {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} will reach YARN's limit
            {{- range printf "min(yarn_dir_time_to_limit_seconds{%s, kind=%q, path=%q} or on () yarn_dir_time_to_limit_seconds{%[1]s})" $worker $labels.kind $labels.path | query }} in {{ .Value | humanizeDuration }}{{ end }}
          description: >-
            {{ $worker := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}}
            {{ range printf "yarn_node_disk_filler_info{%s}" $worker | query }}{{ .Labels.application }} of user {{ printf "%q" .Labels.user }} is filling a disk there. {{ end -}}
            YARN stops using a directory at the limit. Run `yarn_health_exporter check --usage` there to see what is on each disk.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirfilling

      - alert: YarnDirHazard
        expr: |
          (
            last_over_time(yarn_dir_hazard[3m]) unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (last_over_time(yarn_dir_hazard[3m])) > 3
            or on (yarn_cluster, job, instance) count without (path) (last_over_time(yarn_dir_hazard[3m]))
          )
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 10m
        keep_firing_for: 2m
        labels: {severity: warning}
        annotations:
          summary: On {{ or $labels.yarn_node $labels.instance }}, the hazard {{ $labels.hazard }} affects {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }}
          description: YARN's own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirhazard

      # A plain non-zero exit is left out: a healthy script that ends in `grep -q` has one.
      - alert: YarnScriptFailing
        expr: |
          group without (result) (last_over_time(yarn_script_healthy[3m]) == 0 or last_over_time(yarn_script_result{result=~"error_ignored|killed"}[3m]))
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 15m
        keep_firing_for: 2m
        labels: {severity: warning}
        annotations:
          summary: Health script {{ printf "%q" $labels.script }} fails on {{ or $labels.yarn_node $labels.instance }}
          description: It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptfailing

      # The second condition keeps a worker's wrong clock from raising it.
      - alert: YarnScriptStale
        expr: |
          time() - last_over_time(yarn_script_last_run_timestamp_seconds[3m]) > (
            2 * last_over_time(yarn_script_interval_seconds[3m]) + last_over_time(yarn_script_timeout_seconds[3m])
            or 2 * last_over_time(yarn_script_interval_seconds[3m])
          )
          and changes(yarn_script_last_run_timestamp_seconds[15m]) == 0
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }} last ran {{ $value | humanizeDuration }} ago
          description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptstale

      - alert: YarnScriptNotEnforced
        expr: |
          group without (cause) (last_over_time(yarn_script_enforced[3m]) == 0 or last_over_time(yarn_script_ineffective[3m]))
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 30m
        keep_firing_for: 2m
        labels: {severity: info}
        annotations:
          summary: YARN does not act on health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }}
          description: The node would keep taking work whatever the script found. Run `yarn_health_exporter check` there to see why.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptnotenforced
