# Alerts on one directory or health script. Those on directories leave out an unhealthy node, which YarnNodeUnhealthy reports.
# When over three directories of a node are affected, they share one alert that has no path, and whose value is their number.
groups:
  - name: yarn-checks
    rules:
      # 1 while a directory fails, and 0 for an hour after.
      - record: path:yarn_dir_failed:bool
        expr: |
          group without (cause) (yarn_dir_failure or last_over_time(yarn_dir_failure[3m]) unless on (yarn_cluster, job, instance) yarn_node_info)
          or 0 * group without (cause) (last_over_time(yarn_dir_failure[1h]))

      # It has failed for a quarter of an hour, maybe with breaks of a few minutes, and the node is healthy all the same.
      - record: path:yarn_dir_failed:lasting
        expr: |
          max_over_time(path:yarn_dir_failed:bool[5m]) == 1
          and max_over_time(path:yarn_dir_failed:bool[5m] offset 5m) == 1
          and max_over_time(path:yarn_dir_failed:bool[5m] offset 10m) == 1
          and max_over_time(path:yarn_dir_failed:bool[5m] offset 15m) == 1
          unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_unhealthy:info[5m])

      # 1 while such a directory fails. One that hovers at the limit is held at 0 between its failures, so that it notifies once.
      - record: path:yarn_dir_bad:bool
        expr: |
          path:yarn_dir_failed:bool and last_over_time(path:yarn_dir_failed:lasting[1h])
          and (path:yarn_dir_failed:bool == 1 or changes(path:yarn_dir_failed:bool[1h]) > 1 and max_over_time(path:yarn_dir_failed:bool[25m]) == 1)
          unless on (yarn_cluster, job, instance) instance:yarn_excused:info

      - alert: YarnDirBad
        expr: |
          path:yarn_dir_bad:bool unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (path:yarn_dir_bad:bool) > 3
          or on (yarn_cluster, job, instance) sum without (path) (path:yarn_dir_bad:bool)
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ if $value }}YARN cannot use {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }}
            {{- else }}For now, YARN can again use the {{ $labels.kind }} {{ with $labels.path }}directory {{ printf "%q" . }}{{ else }}directories{{ end }}{{ end }}
            on {{ or $labels.yarn_node $labels.instance }}
          description: >-
            {{ range printf "yarn_node_disk_filler_info{yarn_cluster=%q, instance=%q}" $labels.yarn_cluster $labels.instance | query -}}
            {{ .Labels.application }} of user {{ printf "%q" .Labels.user }} has filled a disk there. {{ end -}}
            {{ range printf "last_over_time(yarn_dir_failure{yarn_cluster=%q, instance=%q, kind=%q, path=%q}[30m])" $labels.yarn_cluster $labels.instance $labels.kind $labels.path | query | sortByLabel "cause" -}}
            {{ if match "utilization|free_space" .Labels.cause }}It has run full: free space on its disk.{{ else }}It has had the error {{ .Labels.cause }}: repair it, or its mount.{{ end }} {{ end -}}
            The status page has every bad directory and its cure.
          recovered: &recovered "{{ eq $value 0.0 }}"
          status_url: &status http://{{ $labels.instance }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirbad

      # 0 if the next failure makes the node unhealthy, and less once it has.
      - record: kind:yarn_dirs_spare:none
        expr: last_over_time(yarn_dirs_spare[3m]) <= 0

      # A node with a single directory never has one to spare, which is not worth an alert. It ends with the YarnDirBad that it holds back.
      - alert: YarnNodeLastSpareDisk
        expr: |
          max without (path) (path:yarn_dir_bad:bool) and kind:yarn_dirs_spare:none == 0
          or max without (path) (path:yarn_dir_bad:bool) == 0 and last_over_time(kind:yarn_dirs_spare:none[25m]) == 0
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ if $value }}One more failed {{ $labels.kind }} directory makes {{ or $labels.yarn_node $labels.instance }} unhealthy
            {{- else }}For now, {{ or $labels.yarn_node $labels.instance }} has a {{ $labels.kind }} directory to spare again{{ end }}
          description: It has lost as many as min-healthy-disks allows. Free or repair the failed ones, which the status page lists.
          recovered: *recovered
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelastsparedisk

      # The time until a directory reaches YARN's limit. The first rise of shuffle data looks like a trend too, so the trend must
      # have lasted, unless under ten minutes are left. A lasting one that has come and gone before is bridged, so that it notifies twice at most.
      - record: path:yarn_dir_filling:seconds
        expr: |
          yarn_dir_time_to_limit_seconds < 600
          or last_over_time(yarn_dir_time_to_limit_seconds[10m]) and last_over_time(yarn_dir_time_to_limit_seconds[5m] offset 20m) and (
            yarn_dir_time_to_limit_seconds
            or count_over_time((yarn_dir_time_to_limit_seconds unless yarn_dir_time_to_limit_seconds offset 1m)[1h:1m]) > 1
          )

      # With under five minutes left there is no time to wait until the disk is nearly full. The exporter has then walked the disk,
      # and the offset gives `cluster` the time to look its filler up.
      - record: path:yarn_dir_filling:due
        expr: |
          group without () (
            path:yarn_dir_filling:seconds < on (yarn_cluster) group_left () yarn_cluster:dir_full_seconds:threshold and on (yarn_cluster, job, instance, kind, path) (
              last_over_time(yarn_dir_filling_headroom_ratio[10m]) < on (yarn_cluster) group_left () yarn_cluster:dir_headroom_ratio:threshold
              or yarn_dir_time_to_limit_seconds < 300 and on (yarn_cluster, job, instance) yarn_node_condition{condition="disk_filling"} offset 30s
            )
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excused:info

      - alert: YarnDirFilling
        expr: |
          path:yarn_dir_filling:due unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (path:yarn_dir_filling:seconds) > 3
          or on (yarn_cluster, job, instance) count without (path) (path:yarn_dir_filling:due)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: >-
            On {{ or $labels.yarn_node $labels.instance }}, {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} will reach YARN's limit
            {{- range printf "min(yarn_dir_time_to_limit_seconds{yarn_cluster=%q, instance=%q, path=%q} or on () yarn_dir_time_to_limit_seconds{yarn_cluster=%[1]q, instance=%[2]q})"
            $labels.yarn_cluster $labels.instance $labels.path | query }} in {{ .Value | humanizeDuration }}{{ end }}
          description: >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=~'disk_fill.+'} and on (yarn_node) yarn_node_info{yarn_cluster=%[1]q, instance=%q}"
            $labels.yarn_cluster $labels.instance | query | sortByLabel "first_step" -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}Free space on that disk. {{ end -}}
            YARN stops using a directory at the limit.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirfilling

      - record: path:yarn_dir_hazard:info
        expr: yarn_dir_hazard or last_over_time(yarn_dir_hazard[3m]) unless on (yarn_cluster, job, instance) yarn_node_info

      - alert: YarnDirHazard
        expr: |
          (
            path:yarn_dir_hazard:info unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (path:yarn_dir_hazard:info) > 3
            or on (yarn_cluster, job, instance) count without (path) (path:yarn_dir_hazard:info)
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excused:info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            On {{ or $labels.yarn_node $labels.instance }}, the hazard {{ $labels.hazard }} affects
            {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }}
          description: YARN's own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirhazard

      # A plain non-zero exit is left out: a healthy script that ends in `grep -q` has one.
      # In textfile mode the result is relayed around each of the NodeManager's own runs. Its report does not show an ignored ERROR.
      - alert: YarnScriptFailing
        expr: |
          group without (result) (
            last_over_time(yarn_script_healthy[3m]) == 0
            or yarn_script_result{result=~"error_ignored|killed"}
            or last_over_time(yarn_script_result{result=~"error_ignored|killed"}[3m]) unless on (yarn_cluster, job, instance) yarn_node_info
            or last_over_time(yarn_script_result{result=~"error_ignored|killed"}[3m]) and ignoring (result) yarn_script_relayed
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excused:info
        for: 15m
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
          unless on (yarn_cluster, job, instance) instance:yarn_excused:info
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
          unless on (yarn_cluster, job, instance) instance:yarn_excused:info
        for: 30m
        labels: {severity: info}
        annotations:
          summary: YARN does not act on health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }}
          description: >-
            {{ range printf "yarn_script_ineffective{yarn_cluster=%q, instance=%q, script=%q}" $labels.yarn_cluster $labels.instance $labels.script | query | sortByLabel "cause" -}}
            The cause is {{ .Labels.cause }}. {{ end -}}
            The node would keep taking work whatever the script found. Make it the NodeManager's first script, and have it exit 0.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptnotenforced
