# Alerts on one directory or health script. YarnDirBad leaves out an unhealthy node, which YarnNodeUnhealthy reports.
# When over three directories of a node are affected, they share one alert. It has no path, and its value counts them.
groups:
  - name: yarn-checks
    rules:
      # 1 while a directory fails, and 0 for an hour afterwards.
      - record: path:yarn_dir_failed:bool
        expr: |
          group without (cause) (
            yarn_dir_failure
            or last_over_time(yarn_dir_failure[3m]) unless on (yarn_cluster, job, instance) yarn_node_info
          )
          or 0 * group without (cause) (last_over_time(yarn_dir_failure[1h]))

      # It has failed for a quarter of an hour, maybe with breaks of a few minutes, and the node is still healthy.
      - record: path:yarn_dir_failed:lasting
        expr: |
          max_over_time(path:yarn_dir_failed:bool[5m]) == 1
          and max_over_time(path:yarn_dir_failed:bool[5m] offset 5m) == 1
          and max_over_time(path:yarn_dir_failed:bool[5m] offset 10m) == 1
          and max_over_time(path:yarn_dir_failed:bool[5m] offset 15m) == 1
          unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_unhealthy:info[5m])

      # 1 while such a directory fails. One that keeps crossing the limit is held at 0 between its failures, so that it
      # notifies once.
      - record: path:yarn_dir_bad:bool
        expr: |
          path:yarn_dir_failed:bool and last_over_time(path:yarn_dir_failed:lasting[1h])
          and (
            path:yarn_dir_failed:bool == 1
            or changes(path:yarn_dir_failed:bool[1h]) > 1 and max_over_time(path:yarn_dir_failed:bool[25m]) == 1
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info

      - alert: YarnDirBad
        expr: |
          path:yarn_dir_bad:bool
            unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (path:yarn_dir_bad:bool) > 3
          or on (yarn_cluster, job, instance) sum without (path) (path:yarn_dir_bad:bool)
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ if $value }}YARN cannot use{{ else }}For now, YARN can again use{{ end }}
            {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}
            {{- else }}{{ with $value }}{{ . }} of {{ end }}the {{ $labels.kind }} directories{{ end }}
            on {{ or $labels.yarn_node $labels.instance }}
          description: >-
            {{ range printf "yarn_node_disk_filler_info{yarn_cluster=%q, instance=%q}
            or last_over_time(yarn_dir_failure{yarn_cluster=%[1]q, instance=%[2]q, kind=%q, path=%q}[30m])"
            $labels.yarn_cluster $labels.instance $labels.kind $labels.path | query | sortByLabel "cause" -}}
            {{ with .Labels }}{{ if .application -}}
            {{ .application }} of user {{ printf "%q" .user }} has filled a disk there.
            {{ else if match "utilization|free_space" .cause }}It is full: free space on its disk.
            {{ else }}It has had the error {{ .cause }}: repair it, or its mount. {{ end }}{{ end }}{{ end -}}
            The status page has every bad directory and its cure.
          recovered: &recovered "{{ eq $value 0.0 }}"
          status_url: &status >-
            {{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))"
            $labels.instance | query -}}
            {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarndirbad

      # 0 if the next failure makes the node unhealthy, and less once it has.
      - record: kind:yarn_dirs_spare:none
        expr: last_over_time(yarn_dirs_spare[3m]) <= 0

      # A node with a single directory never has one to spare, so one must have failed.
      # This alert ends together with the YarnDirBad that it holds back.
      - alert: YarnNodeLastSpareDisk
        expr: |
          max without (path) (path:yarn_dir_bad:bool) and kind:yarn_dirs_spare:none == 0
          or max without (path) (path:yarn_dir_bad:bool) == 0 and last_over_time(kind:yarn_dirs_spare:none[25m]) == 0
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $node := or $labels.yarn_node $labels.instance -}}
            {{ if $value }}One more failed {{ $labels.kind }} directory makes {{ $node }} unhealthy
            {{- else }}For now, {{ $node }} has a {{ $labels.kind }} directory to spare again{{ end }}
          description: >-
            It has lost as many as min-healthy-disks allows.
            Free or repair the failed ones, which the status page lists.
          recovered: *recovered
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelastsparedisk

      # The time until a directory reaches YARN's limit. The first rise of shuffle data looks like a trend too, so the
      # trend must have lasted for 20 minutes, unless under ten are left. If it has come and gone before, gaps of ten
      # minutes are ignored, so that it notifies twice at most.
      - record: path:yarn_dir_filling:seconds
        expr: |
          yarn_dir_time_to_limit_seconds < 600
          or last_over_time(yarn_dir_time_to_limit_seconds[10m])
            and last_over_time(yarn_dir_time_to_limit_seconds[5m] offset 20m)
            and (
              yarn_dir_time_to_limit_seconds
              or count_over_time(
                (yarn_dir_time_to_limit_seconds unless yarn_dir_time_to_limit_seconds offset 1m)[1h:1m]
              ) > 1
            )

      # The disk must also be nearly full, unless under five minutes are left. The exporter has then measured what fills
      # it, and the offset gives `cluster` the time to look up that application.
      - record: path:yarn_dir_filling:due
        expr: |
          group without () (
            path:yarn_dir_filling:seconds
              < on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="dir_full_seconds"}
            and on (yarn_cluster, job, instance, kind, path) (
              last_over_time(yarn_dir_filling_headroom_ratio[10m])
                < on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="dir_headroom_ratio"}
              or yarn_dir_time_to_limit_seconds < 300
                and on (yarn_cluster, job, instance) yarn_node_condition{condition="disk_filling"} offset 30s
            )
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info

      - alert: YarnDirFilling
        expr: |
          path:yarn_dir_filling:due unless on (yarn_cluster, job, instance)
            count by (yarn_cluster, job, instance) (path:yarn_dir_filling:seconds) > 3
          or on (yarn_cluster, job, instance) count without (path) (path:yarn_dir_filling:due)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: >-
            On {{ or $labels.yarn_node $labels.instance }},
            {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}
            {{- else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} will reach YARN's limit
          description: >-
            {{ range printf "min(yarn_dir_time_to_limit_seconds{yarn_cluster=%q, instance=%q, path=%q}
            or on () yarn_dir_time_to_limit_seconds{yarn_cluster=%[1]q, instance=%[2]q})
            or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=~'disk_fill.+'}
            and on (yarn_node) yarn_node_info{yarn_cluster=%[1]q, instance=%[2]q}"
            $labels.yarn_cluster $labels.instance $labels.path | query | sortByLabel "from" -}}
            {{ if not .Labels.from }}Time left: {{ .Value | humanizeDuration }}. {{ else -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}}
            YARN stops using a directory at the limit, so free space on its disk.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarndirfilling

      - record: path:yarn_dir_hazard:info
        expr: |
          yarn_dir_hazard or last_over_time(yarn_dir_hazard[3m]) unless on (yarn_cluster, job, instance) yarn_node_info

      - alert: YarnDirHazard
        expr: |
          (
            path:yarn_dir_hazard:info unless on (yarn_cluster, job, instance)
              count by (yarn_cluster, job, instance) (path:yarn_dir_hazard:info) > 3
            or on (yarn_cluster, job, instance) count without (path) (path:yarn_dir_hazard:info)
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            On {{ or $labels.yarn_node $labels.instance }}, the hazard {{ $labels.hazard }} affects
            {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}
            {{- else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }}
          description: >-
            YARN's own check can miss this and go on sending containers there.
            Repair the mount, or take the directory out of the configuration.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarndirhazard

      # A plain non-zero exit is left out: a healthy script that ends in `grep -q` has one.
      # In textfile mode, the exporter skips the script around each of the NodeManager's own runs and relays its report,
      # which does not show an ignored ERROR.
      - alert: YarnScriptFailing
        expr: |
          group without (result) (
            last_over_time(yarn_script_healthy[3m]) == 0
            or yarn_script_result{result=~"error_ignored|killed"}
            or last_over_time(yarn_script_result{result=~"error_ignored|killed"}[3m])
              unless on (yarn_cluster, job, instance) yarn_node_info
            or last_over_time(yarn_script_result{result=~"error_ignored|killed"}[3m])
              and ignoring (result) yarn_script_relayed
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Health script {{ printf "%q" $labels.script }} fails on {{ or $labels.yarn_node $labels.instance }}
          description: >-
            It prints ERROR, times out, is killed or cannot start.
            The status page has its output, and says whether YARN acts on it.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptfailing

      # The timestamp must also have stopped changing, so that a worker's wrong clock does not raise this.
      - alert: YarnScriptStale
        expr: |
          time() - last_over_time(yarn_script_last_run_timestamp_seconds[3m])
            > 2 * last_over_time(yarn_script_interval_seconds[3m]) + last_over_time(yarn_script_timeout_seconds[3m])
          and changes(yarn_script_last_run_timestamp_seconds[15m]) == 0
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }}
            last ran {{ $value | humanizeDuration }} ago
          description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptstale

      - alert: YarnScriptNotEnforced
        expr: |
          group without (cause) (
            last_over_time(yarn_script_enforced[3m]) == 0 or last_over_time(yarn_script_ineffective[3m])
          )
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            YARN does not act on health script {{ printf "%q" $labels.script }}
            on {{ or $labels.yarn_node $labels.instance }}
          description: >-
            {{ range printf "yarn_script_ineffective{yarn_cluster=%q, instance=%q, script=%q}"
            $labels.yarn_cluster $labels.instance $labels.script | query | sortByLabel "cause" -}}
            The cause is {{ .Labels.cause }}. {{ end -}}
            The node would keep taking work whatever the script found.
            Make it the NodeManager's first script, and have it exit 0.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptnotenforced
