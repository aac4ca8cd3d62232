# Generated from ../*.yml by "UPDATE_GOLDEN=1 go test ./rules -run PrometheusRule".
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: yarn-health-exporter
spec:
  groups:
    - name: yarn-checks
      rules:
        - record: path:yarn_dir_failed:bool
          expr: |
            group without (cause) (
              yarn_dir_failure
              or last_over_time(yarn_dir_failure[3m]) unless on (yarn_cluster, job, instance) yarn_node_info
            )
            or 0 * group without (cause) (last_over_time(yarn_dir_failure[1h]))
        - record: path:yarn_dir_failed:lasting
          expr: |
            max_over_time(path:yarn_dir_failed:bool[5m]) == 1
            and max_over_time(path:yarn_dir_failed:bool[5m] offset 5m) == 1
            and max_over_time(path:yarn_dir_failed:bool[5m] offset 10m) == 1
            and max_over_time(path:yarn_dir_failed:bool[5m] offset 15m) == 1
            unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_unhealthy:info[5m])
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
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node_disk_filler_info{yarn_cluster=%q, instance=%q} or last_over_time(yarn_dir_failure{yarn_cluster=%[1]q, instance=%[2]q, kind=%q, path=%q}[30m])" $labels.yarn_cluster $labels.instance $labels.kind $labels.path | query | sortByLabel "cause" -}} {{ with .Labels }}{{ if .application -}} {{ .application }} of user {{ printf "%q" .user }} has filled a disk there. {{ else if match "utilization|free_space" .cause }}It is full: free space on its disk. {{ else }}It has had the error {{ .cause }}: repair it, or its mount. {{ end }}{{ end }}{{ end -}} The status page has every bad directory and its cure.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarndirbad'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: '{{ if $value }}YARN cannot use{{ else }}For now, YARN can again use{{ end }} {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }} {{- else }}{{ with $value }}{{ . }} of {{ end }}the {{ $labels.kind }} directories{{ end }} on {{ or $labels.yarn_node $labels.instance }}'
        - record: kind:yarn_dirs_spare:none
          expr: last_over_time(yarn_dirs_spare[3m]) <= 0
        - alert: YarnNodeLastSpareDisk
          expr: |
            max without (path) (path:yarn_dir_bad:bool) and kind:yarn_dirs_spare:none == 0
            or max without (path) (path:yarn_dir_bad:bool) == 0 and last_over_time(kind:yarn_dirs_spare:none[25m]) == 0
          labels:
            severity: warning
          annotations:
            description: It has lost as many as min-healthy-disks allows. Free or repair the failed ones, which the status page lists.
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelastsparedisk'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: '{{ $node := or $labels.yarn_node $labels.instance -}} {{ if $value }}One more failed {{ $labels.kind }} directory makes {{ $node }} unhealthy {{- else }}For now, {{ $node }} has a {{ $labels.kind }} directory to spare again{{ end }}'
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
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "min(yarn_dir_time_to_limit_seconds{yarn_cluster=%q, instance=%q, path=%q} or on () yarn_dir_time_to_limit_seconds{yarn_cluster=%[1]q, instance=%[2]q}) or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=~''disk_fill.+''} and on (yarn_node) yarn_node_info{yarn_cluster=%[1]q, instance=%[2]q}" $labels.yarn_cluster $labels.instance $labels.path | query | sortByLabel "from" -}} {{ if not .Labels.from }}Time left: {{ .Value | humanizeDuration }}. {{ else -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}} YARN stops using a directory at the limit, so free space on its disk.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarndirfilling'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: On {{ or $labels.yarn_node $labels.instance }}, {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }} {{- else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} will reach YARN's limit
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
          labels:
            severity: warning
          annotations:
            description: YARN's own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarndirhazard'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: On {{ or $labels.yarn_node $labels.instance }}, the hazard {{ $labels.hazard }} affects {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }} {{- else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }}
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
          labels:
            severity: warning
          annotations:
            description: It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptfailing'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: Health script {{ printf "%q" $labels.script }} fails on {{ or $labels.yarn_node $labels.instance }}
        - alert: YarnScriptStale
          expr: |
            time() - last_over_time(yarn_script_last_run_timestamp_seconds[3m])
              > 2 * last_over_time(yarn_script_interval_seconds[3m]) + last_over_time(yarn_script_timeout_seconds[3m])
            and changes(yarn_script_last_run_timestamp_seconds[15m]) == 0
            unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
          for: 10m
          labels:
            severity: warning
          annotations:
            description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptstale'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: Health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }} last ran {{ $value | humanizeDuration }} ago
        - alert: YarnScriptNotEnforced
          expr: |
            group without (cause) (
              last_over_time(yarn_script_enforced[3m]) == 0 or last_over_time(yarn_script_ineffective[3m])
            )
            unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
          for: 30m
          labels:
            severity: info
          annotations:
            description: '{{ range printf "yarn_script_ineffective{yarn_cluster=%q, instance=%q, script=%q}" $labels.yarn_cluster $labels.instance $labels.script | query | sortByLabel "cause" -}} The cause is {{ .Labels.cause }}. {{ end -}} The node would keep taking work whatever the script found. Make it the NodeManager''s first script, and have it exit 0.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptnotenforced'
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{instance=%q}[3m]))" $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: YARN does not act on health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }}
    - name: yarn-cluster
      rules:
        - record: yarn_node:yarn_in_service:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              yarn_node:yarn_state:info{state!="SHUTDOWN"}
              or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"}
                unless on (yarn_cluster) yarn_node:yarn_state:info{state="SHUTDOWN"}
            )
            unless on (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"} or yarn_node:yarn_retired:info
            )
        - record: yarn_cluster:yarn_in_service:count
          expr: count by (yarn_cluster) (yarn_node:yarn_in_service:info)
        - record: yarn_node:yarn_out_of_order:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds
                and on (yarn_cluster, job, instance) last_over_time(yarn_node_ready[3m]) == 0
                unless on (yarn_cluster, job, instance) (
                  last_over_time(yarn_node_condition{condition="not_heartbeating"}[3m])
                  and on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
                )
              or yarn_node:yarn_state:info{state="UNHEALTHY"}
              or yarn_node:yarn_gone:info
              or yarn_node:yarn_compared:blocks == 1
            )
        - record: yarn_node:yarn_unusable:bool
          expr: |
            group by (yarn_cluster, yarn_node) (
              yarn_node:yarn_in_service:info and on (yarn_cluster, yarn_node) yarn_node:yarn_out_of_order:info
            )
            or 0 * group by (yarn_cluster, yarn_node) (last_over_time(yarn_node:yarn_out_of_order:info[5m]))
        - alert: YarnClusterCapacityLow
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () count by (yarn_cluster) (
              yarn_node:yarn_unusable:bool == 1
              and min_over_time(yarn_node:yarn_unusable:bool[4m]) == 1
              and yarn_node:yarn_unusable:bool offset 4m == 1
            )
            >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unusable_nodes"}
            > on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_in_service:count)
              * on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unusable_ratio"}
          keep_firing_for: 90s
          labels:
            severity: critical
          annotations:
            description: '{{ range $i, $node := printf "topk by (yarn_node) (1, yarn_node:yarn_notice:since{yarn_cluster=%q, from!~''episode|cluster''} and on (yarn_node) yarn_node:yarn_unusable:bool{yarn_cluster=%[1]q} == 1 unless on (instance, condition) instance:yarn_condition:blocks{yarn_cluster=%[1]q} == 0)" $labels.yarn_cluster | query | sortByLabel "yarn_node" }}{{ if lt $i 3 -}} On {{ .Labels.yarn_node }}: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}} Repair the nodes, and bring them back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclustercapacitylow'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ $value }} nodes cannot run containers'
        - alert: YarnTooFewNodes
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () sum by (yarn_cluster) (
              group by (yarn_cluster, yarn_node, nodemanager) (
                last_over_time(yarn_cluster_node_state{state=~"RUNNING|UNHEALTHY|DECOMMISSIONING"}[5m])
              )
              or on (yarn_cluster, yarn_node) group by (yarn_cluster, yarn_node) (
                instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
                or yarn_node:yarn_gone:info and on (yarn_cluster) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
              )
              or 0 * group by (yarn_cluster) (yarn_cluster_nodes)
            )
            < on (yarn_cluster) group_left () min by (yarn_cluster) (
              yarn_cluster_expected_nodes
              or on (yarn_cluster) yarn_cluster:yarn_alerts:threshold{name="expected_nodes"}
            ) * on (yarn_cluster) group_left () (1 - yarn_cluster:yarn_alerts:threshold{name="unusable_ratio"})
            and on (yarn_cluster) last_over_time(yarn_cluster_nodes[3m])
          for: 3m
          keep_firing_for: 90s
          labels:
            severity: critical
          annotations:
            description: Start the missing ones, or lower the expected count if they left for good. If the cluster's page says that one was stopped with a fault, repair that first.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarntoofewnodes'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: 'Only {{ $value }} of the expected NodeManagers are accounted for {{- range $i, $node := printf "yarn_node:yarn_state:info{yarn_cluster=%q, state=''SHUTDOWN''}" $labels.yarn_cluster | query | sortByLabel "yarn_node" -}} {{ if eq $i 0 }}; these were shut down: {{ .Labels.yarn_node }} {{- else if lt $i 5 }}, {{ .Labels.yarn_node }}{{ else if eq $i 5 }} and more{{ end }}{{ end }}'
        - record: yarn_node:yarn_time_to_unhealthy:seconds
          expr: |
            min by (yarn_cluster, yarn_node) (
              yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
              min by (yarn_cluster, job, instance) (
                last_over_time(yarn_node_time_to_unhealthy_seconds[1m]) < 600
                or last_over_time(yarn_node_time_to_unhealthy_seconds[1m])
                  and last_over_time(yarn_node_time_to_unhealthy_seconds[5m] offset 25m)
              )
            )
        - alert: YarnClusterDisksFilling
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () count by (yarn_cluster) (
              yarn_node:yarn_time_to_unhealthy:seconds
              <= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="cluster_full_seconds"}
            )
            >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unusable_nodes"}
            > on (yarn_cluster) group_left ()
              sum by (yarn_cluster) (yarn_node:yarn_unusable:bool or 0 * yarn_cluster:yarn_in_service:count)
            > on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_in_service:count)
              * on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unusable_ratio"}
          for: 5m
          keep_firing_for: 30s
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "bottomk(1, yarn_node:yarn_time_to_unhealthy:seconds{yarn_cluster=%q}) or topk(1, count by (application, user) (yarn_node_disk_filler_info{yarn_cluster=%[1]q}))" $labels.yarn_cluster | query | sortByLabel "application" }}{{ if .Labels.yarn_node -}} The first, {{ .Labels.yarn_node }}, has {{ .Value | humanizeDuration }} left. {{ else -}} {{ .Labels.application }} of user {{ printf "%q" .Labels.user }} fills disks on {{ .Value }} of them: have its owner stop it, or run yarn application -kill {{ .Labels.application }}. {{ end }}{{ end -}} Unless space is freed, YARN will kill their containers, and the work will move on to fill the rest.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclusterdisksfilling'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ $value }} nodes are about to turn unhealthy as their disks fill'
        - alert: YarnWorkStarving
          expr: |
            topk by (yarn_cluster, partition) (1,
              group without (job, instance, pod) (last_over_time(yarn_partition_pending_containers[1h]))
            )
            and on (yarn_cluster, partition) last_over_time(yarn_partition_pending_containers[3m]) > 0
            and on (yarn_cluster, partition) (
              last_over_time(yarn_partition_starved[3m]) == 1
                and on (yarn_cluster, partition) last_over_time(yarn_partition_nodes{state="lost"}[3m]) > 0
              or sum without (state) (last_over_time(yarn_partition_memory_bytes{state="lost"}[3m]))
                / sum without (state) (last_over_time(yarn_partition_memory_bytes[3m]))
                > on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="starving_ratio"}
            )
            and on (yarn_cluster) yarn_node:yarn_unusable:bool == 1
            unless on (yarn_cluster, partition) max_over_time(yarn_partition_full[3m]) == 0
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range $i, $node := printf "topk by (yarn_node) (1, yarn_node:yarn_notice:since{yarn_cluster=%q, from!~''episode|cluster''} and on (yarn_node) yarn_node:yarn_unusable:bool{yarn_cluster=%[1]q} == 1 unless on (instance, condition) instance:yarn_condition:blocks{yarn_cluster=%[1]q} == 0)" $labels.yarn_cluster | query | sortByLabel "yarn_node" }}{{ if lt $i 3 -}} On {{ .Labels.yarn_node }}: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}} Repair the nodes, and bring them back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnworkstarving'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: Work is waiting because {{ if eq $labels.partition "<DEFAULT_PARTITION>" }}the cluster {{- else }}partition {{ printf "%q" $labels.partition }}{{ end }} has lost capacity
        - record: yarn_node:yarn_fetches_fail:info
          expr: |
            group by (yarn_cluster, yarn_node) (yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
              last_over_time(yarn_shuffle_down_seconds[3m]) < 7200
                >= on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (
                  clamp_min(last_over_time(yarn_tez_fetch_failure_after_seconds[3m]), 60)
                  or on (yarn_cluster, job, instance) 120 * instance:yarn_shuffle_down:info
                )
              and on (yarn_cluster, job, instance, aux_service) instance:yarn_shuffle_down:info
              unless (
                last_over_time(yarn_shuffle_down_seconds[3m]) >= 3600
                and on (yarn_cluster, job, instance) instance:yarn_nodemanager_down:info
              )
            ))
        - alert: YarnShuffleOutage
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left ()
              count by (yarn_cluster) (yarn_node:yarn_fetches_fail:info)
            >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="shuffle_outage_nodes"}
          keep_firing_for: 90s
          labels:
            severity: critical
          annotations:
            description: Queries stall and can fail, while the ResourceManager may still call these nodes RUNNING. Start or restart their NodeManagers. If the cluster's page says that one was stopped with a fault, repair that first.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffleoutage'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: 'Shuffle has been down on {{ $value }} nodes for long enough to fail fetches {{- range $i, $node := printf "yarn_node:yarn_fetches_fail:info{yarn_cluster=%q}" $labels.yarn_cluster | query | sortByLabel "yarn_node" -}} {{ if eq $i 0 }}: {{ .Labels.yarn_node }} {{- else if lt $i 5 }}, {{ .Labels.yarn_node }}{{ else if eq $i 5 }} and more{{ end }}{{ end }}'
        - record: yarn_cluster:yarn_condition:blocks
          expr: |
            topk by (yarn_cluster, condition) (1,
              group without (job, instance, pod) (last_over_time(yarn_cluster_condition[1h]))
            ) * on (yarn_cluster, condition) group_left () max by (yarn_cluster, condition) (
              yarn_cluster_condition_blocking
              or last_over_time(yarn_cluster_condition_blocking[3m]) unless on (yarn_cluster) yarn_cluster_info
            )
        - record: yarn_cluster:yarn_condition:held
          expr: |
            topk by (yarn_cluster, condition) (1,
              group without (job, instance, pod) (last_over_time(yarn_cluster_condition[1h]))
            ) * on (yarn_cluster, condition) group_left () max by (yarn_cluster, condition) (
              yarn_cluster_condition_relapse_hold
              or last_over_time(yarn_cluster_condition_relapse_hold[3m]) unless on (yarn_cluster) yarn_cluster_info
            )
        - record: yarn_cluster:yarn_notice:info
          expr: topk by (yarn_cluster, condition) (1, group without (job, instance) (yarn_cluster_trouble_info))
        - alert: YarnClusterNotReady
          expr: |
            (yarn_cluster:yarn_condition:blocks == 1 or 0 * (yarn_cluster:yarn_condition:held == 1))
            unless on (condition) condition:yarn_own_alert:info
          for: 1m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=%q}" $labels.yarn_cluster $labels.condition | query -}} Cause: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The cluster''s page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclusternotready'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: 'Work {{ if $value }}does not get through the cluster {{- else }}gets through the cluster for now, after a relapse{{ end }}: {{ $labels.condition }}'
        - alert: YarnClusterDegraded
          expr: |
            (group without () (yarn_cluster:yarn_condition:blocks == 0) or yarn_cluster:yarn_condition:held == 0)
            unless on (condition) condition:yarn_own_alert:info
          for: 5m
          keep_firing_for: 30s
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=%q}" $labels.yarn_cluster $labels.condition | query -}} Cause: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The cluster''s page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclusterdegraded'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: The cluster {{ if $value }}has{{ else }}had{{ end }} the warning {{ $labels.condition }} {{- if not $value }}, which has cleared for now{{ end }}
        - record: yarn_cluster:yarn_unobserved:info
          expr: |
            group by (yarn_cluster) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"})
            unless on (yarn_cluster) (yarn_cluster_nodes or yarn_cluster_active_resourcemanagers != 1)
          labels:
            why: 'No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is refused'
        - record: yarn_cluster:yarn_unobserved:info
          expr: |
            count by (yarn_cluster) (
              (instance:yarn_worker_silent:info or instance:yarn_worker_blind:info)
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="SHUTDOWN"}
            )
            >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unusable_nodes"}
            > on (yarn_cluster) group_left () count by (yarn_cluster) (yarn_node:yarn_watched:info{instance!=""})
              * on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unobserved_ratio"}
          labels:
            why: Most workers' exporters do not answer, or cannot see their node
        - record: yarn_cluster:yarn_unobserved:info
          expr: |
            group by (yarn_cluster) (last_over_time(yarn_cluster:yarn_exporters:count{yarn_role="cluster"}[1d]))
            unless on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
          labels:
            why: Every cluster target has vanished
        - record: yarn_cluster:yarn_unobserved:info
          expr: |
            group by (yarn_cluster) (
              last_over_time(yarn_cluster:yarn_exporters:count{yarn_role="worker"}[1d])
              or instance:yarn_target_down:info
                unless on (yarn_cluster, job) (job:yarn_exporters:info or job:yarn_exporters_up:count)
            )
            unless on (yarn_cluster) job:yarn_exporters:info{yarn_role!="cluster"}
            unless on (yarn_cluster) (
              yarn_cluster_info unless on (yarn_cluster) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
              or last_over_time(yarn_cluster_elastic[3m]) == 1
                unless on (yarn_cluster) count by (yarn_cluster) (yarn_node:yarn_without_exporter:info) > 1
            )
          labels:
            why: Every worker target has vanished, or none has ever answered
        - alert: YarnClusterUnobserved
          expr: |
            (
              yarn_cluster:yarn_site:info
              or on (yarn_cluster) topk by (yarn_cluster) (1, last_over_time(yarn_cluster:yarn_site:info[1d]))
            )
            and on (yarn_cluster) yarn_cluster:yarn_unobserved:info
            unless on (yarn_cluster) yarn_cluster:yarn_ended:info
            or absent(last_over_time(yarn_cluster:yarn_site:info[1d]))
              unless on () last_over_time(yarn_cluster_elastic[15d]) == 1
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_unobserved:info{yarn_cluster=%q}" $labels.yarn_cluster | query | sortByLabel "why" -}} {{ .Labels.why }}. {{ else }}No exporter has ever been scraped. {{ end -}} {{ range printf "group by (cause) (yarn_resourcemanager_request_error{yarn_cluster=%q} or yarn_nodemanager_request_error{yarn_cluster=%[1]q} and on (instance) instance:yarn_worker_blind:info)" $labels.yarn_cluster | query | sortByLabel "cause" -}} Requests to YARN fail with {{ .Labels.cause }}. {{ end -}} Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
            runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
            status_url: '{{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{yarn_cluster=%q}[1d]) and on (yarn_cluster, instance) yarn_cluster:yarn_link:info) or on () yarn_cluster:yarn_link:info{yarn_cluster=%[1]q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}/{{ else }}{{ $externalURL }}/targets{{ end }}'
            summary: The cluster is not being monitored, so its other alerts cannot fire
    - name: yarn-resourcemanager
      rules:
        - alert: YarnNoActiveResourceManager
          expr: |
            yarn_cluster:yarn_site:info and on (yarn_cluster) max by (yarn_cluster) (
              yarn_cluster_active_resourcemanagers
              or on (yarn_cluster) last_over_time(yarn_cluster_active_resourcemanagers[2m])
            ) == 0
          for: 3m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=''no_active_resourcemanager''}" $labels.yarn_cluster | query -}} Cause: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else -}} The ResourceManagers'' logs say why. {{ end -}} No application can start or get a container.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnoactiveresourcemanager'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: No ResourceManager is active
        - alert: YarnMultipleActiveResourceManagers
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left ()
            max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) > 1
          for: 2m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: Nodes and applications may be split between them. Stop the one that does not hold the election lock.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnmultipleactiveresourcemanagers'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ $value }} ResourceManagers are active at once'
        - alert: YarnResourceManagerFlapping
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              round(increase(yarn_cluster_failovers_total[2h])) and increase(yarn_cluster_failovers_total[40m]) > 0
            )
            >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="failovers"}
            unless on (yarn_cluster) max_over_time(min_over_time(yarn_state_store_stalled[3m])[45m:1m]) == 1
          for: 3m
          keep_firing_for: 3m
          labels:
            severity: critical
          annotations:
            description: Each failover pauses scheduling. {{ with printf "topk by (failover) (1, yarn_cluster_failover_timestamp_seconds{yarn_cluster=%q} > time() - 7200)" $labels.yarn_cluster | query -}} Likely causes, latest first:{{ range . | sortByLabel "failover" }} {{ .Labels.cause }} at {{ (.Value | toTime).Format "15:04" }} UTC;{{ end }} the status page has the evidence. {{- else }}Look for an oversized state-store write, trouble in ZooKeeper or long GC pauses.{{ end }}
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnresourcemanagerflapping'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: The ResourceManager has failed over {{ $value }} times in two hours
        - alert: YarnStateStoreStalled
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              yarn_state_store_stalled == 1
              or 0 * (avg_over_time(yarn_state_store_stalled[10m]) > 0.5)
                unless on (yarn_cluster) yarn_state_store_stalled
              or 0 * yarn_cluster:yarn_condition:held{condition="state_store_stalled"}
            )
          for: 1m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "topk(1, yarn_state_store_suspect{yarn_cluster=%q, confirmed=''true''} or on () yarn_state_store_suspect{yarn_cluster=%[1]q}) or yarn_cluster:yarn_notice:info{yarn_cluster=%[1]q, condition=''state_store_stalled''}" $labels.yarn_cluster | query | sortByLabel "condition" }}{{ with .Labels }}{{ if .application -}} {{ if eq .confirmed "true" }}Confirmed{{ else }}Unconfirmed{{ end }} suspect: {{ .application }} {{- with .attempt }}, attempt {{ . }}{{ end }}{{ with .user }}, user {{ printf "%q" . }}{{ end }} {{- with .am_host }}, ApplicationMaster on {{ printf "%q" . }}{{ end }} {{- with .am_container }} in {{ . }}{{ end }}. {{ else -}} Cause: {{ .summary }}. {{ with .first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end }}{{ end -}} While it stalls, no application can start or finish. Kill nothing but a confirmed suspect.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnstatestorestalled'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ if $value }}The ResourceManager cannot write to its state store {{- else }}The state store was recently stalled{{ end }}'
        - alert: YarnAppsStuckSaving
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              last_over_time(yarn_cluster_apps_new_saving[3m]) > 0
                unless last_over_time(yarn_state_store_oldest_pending_write_seconds[3m])
                  < on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="pending_write_seconds"}
                unless changes(yarn_state_store_commits_total[3m]) > 0
              or count without (application, user) (yarn_state_store_stuck_application)
            )
          for: 5m
          keep_firing_for: 30s
          labels:
            severity: warning
          annotations:
            description: '{{ with printf "group by (application) (yarn_state_store_stuck_application{yarn_cluster=%q})" $labels.yarn_cluster | query -}} The state store has given up on these applications, and still saves others. Kill them: {{- range . | sortByLabel "application" }} {{ .Labels.application }}{{ end }}. {{- else }}They cannot start until the state store has saved them. Check the store and the active ResourceManager''s log.{{ end }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnappsstucksaving'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ $value }} {{ if eq $value 1.0 }}application waits{{ else }}applications wait{{ end }} to be saved'
        - alert: YarnStandbyMissing
          expr: |
            topk by (yarn_cluster, rm_id) (1,
              group without (job, instance, pod) (last_over_time(yarn_resourcemanager_up[1h]))
            )
            and on (yarn_cluster, rm_id) (
              last_over_time(yarn_resourcemanager_up[3m])
              and on (yarn_cluster, job, instance) last_over_time(yarn_cluster_active_resourcemanagers[3m]) > 0
            )
            unless on (yarn_cluster, rm_id) (
              yarn_resourcemanager_active == 1
              or yarn_resourcemanager_ha_state{state=~"(?i)standby"}
                unless ignoring (state) yarn_resourcemanager_zookeeper_connected == 0
            )
          for: 10m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=''standby_down''}" $labels.yarn_cluster | query }}Cause: {{ .Labels.summary }}. {{- else }}It is down, not in standby, or cut off from ZooKeeper.{{ end }} Start or restart it.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnstandbymissing'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: ResourceManager {{ $labels.rm_id }} cannot take over if the active one fails
        - alert: YarnZooKeeperUnreachable
          expr: |
            topk by (yarn_cluster, server) (1, group without (job, instance, pod) (last_over_time(yarn_zookeeper_up[1h])))
            and on (yarn_cluster, server) max by (yarn_cluster, server) (last_over_time(yarn_zookeeper_up[3m])) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            description: Without a majority of the servers no ResourceManager stays active. Bring it back before another fails.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnzookeeperunreachable'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: ZooKeeper server {{ $labels.server }} does not answer
        - alert: YarnZnodeNearLimit
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              max by (yarn_cluster) (last_over_time(yarn_state_store_largest_znode_ratio[3m]))
              or last_over_time(yarn_state_store_largest_listing_ratio[3m])
            )
            > on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="znode_ratio"}
          for: 10m
          labels:
            severity: warning
          annotations:
            description: Past the limit a write stalls the ResourceManager, and a listing breaks its recovery. Cap diagnostics, or keep fewer finished applications.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnznodenearlimit'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: A znode or child listing of the state store is at {{ $value | humanizePercentage }} of jute.maxbuffer
    - name: yarn-fallback
      rules:
        - record: yarn_node:yarn_out_of_order:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds
              and on (yarn_cluster, job, instance) instance:yarn_silent_target:info
              and on (yarn_cluster, job, instance) instance:yarn_silent_target:info offset 1m
              and on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}
              unless on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
            )
          labels:
            from: silence
        - record: instance:yarn_containers_failed:uncompared
          expr: |
            increase(yarn_nodemanager_containers_total{result="failed"}[150s]) > 0
            and increase(yarn_nodemanager_containers_total{result="failed"}[150s] offset 90s) > 0
            unless on (yarn_cluster, job, instance) (
              yarn_nodemanager_container_ends_total{cause="succeeded"}
              and on (yarn_cluster) yarn_cluster_compared_workers >= 3
            )
        - record: instance:yarn_containers_failed:4m
          expr: |
            max by (yarn_cluster, job, instance, figure) (
              label_replace(
                increase(yarn_nodemanager_containers_total{result="failed"}[4m]) > 0, "figure", "number", "", ""
              )
              or label_replace(
                sum without (result) (increase(yarn_nodemanager_containers_total{result="failed"}[4m]))
                / (sum without (result) (increase(yarn_nodemanager_containers_total[4m])) > 0),
                "figure", "share", "", ""
              )
            )
            and on (yarn_cluster) instance:yarn_containers_failed:uncompared
        - record: yarn_node:yarn_black_hole:bool
          expr: |
            group by (yarn_cluster, yarn_node) (
              yarn_node:yarn_watched:info
              and on (yarn_cluster, job, instance) instance:yarn_containers_failed:uncompared
              and on (yarn_cluster, job, instance) instance:yarn_containers_failed:4m{figure="share"} >= 0.5
              and on (yarn_cluster, job, instance) instance:yarn_containers_failed:4m{figure="number"}
                >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="black_hole_failures"}
              and on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (
                instance:yarn_containers_failed:4m > on (yarn_cluster, figure) group_left ()
                sum by (yarn_cluster, figure) (instance:yarn_containers_failed:4m) / on (yarn_cluster) group_left () (
                  (count by (yarn_cluster) (instance:yarn_containers_failed:4m{figure="share"}) - 1)
                  / on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="black_hole_factor"} + 1
                )
              ) == 2
            )
          labels:
            first_step: stop its NodeManager, unless its status page shows a quick cure
            from: counters
            summary: Half or more of its containers have failed in the last 4 minutes
    - name: yarn-fleet
      rules:
        - record: yarn_cluster:yarn_unhealthy:sum
          expr: |
            label_replace(sum by (yarn_cluster) (1 - yarn_node_healthy), "judge", "exporter", "", "")
            or label_replace(
              sum by (yarn_cluster) (1 - yarn_nodemanager_reported_healthy), "judge", "nodemanager", "", ""
            )
        - record: instance:yarn_status:code
          expr: |
            max by (yarn_cluster, job, instance) (
              4 * yarn_node_status{status="not_ready"} and on (yarn_cluster, job, instance) yarn_nodemanager_up == 0
              or 3 * yarn_node_status{status="unhealthy"}
              or 2 * yarn_node_status{status="not_ready"}
              or 0 * yarn_node_status{status="healthy"}
            )
        - record: yarn_node:yarn_seen_by_cluster:code
          expr: |
            max by (yarn_cluster, yarn_node) (
              4 * yarn_node:yarn_state:info{state!~"RUNNING|UNHEALTHY"}
                unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
              or 3 * yarn_node:yarn_state:info{state="UNHEALTHY"}
              or 2 * (yarn_node:yarn_compared:blocks == 1)
            )
        - record: yarn_node:yarn_status:code
          expr: |
            max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_seen_by_cluster:code
              or yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
                max by (yarn_cluster, job, instance) (instance:yarn_status:code)
              or yarn_node:yarn_watched:info{instance!=""}
              or on (yarn_cluster, yarn_node) 0 * yarn_node:yarn_state:info
            )
            unless on (yarn_cluster, yarn_node) (
              yarn_node:yarn_retired:info
              or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
              or yarn_node:yarn_watched:info
                and on (yarn_cluster) (yarn_cluster_elastic == 1 and on (yarn_cluster) yarn_cluster_nodes)
                unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            )
    - name: yarn-inventory
      rules:
        - record: condition:yarn_own_alert:info
          expr: |
            label_replace(vector(1), "condition", "unhealthy", "", "")
            or label_replace(vector(1), "condition", "nodemanager_down", "", "")
            or label_replace(vector(1), "condition", "restart_loop", "", "")
            or label_replace(vector(1), "condition", "disk_filling", "", "")
            or label_replace(vector(1), "condition", "no_active_resourcemanager", "", "")
            or label_replace(vector(1), "condition", "multiple_active_resourcemanagers", "", "")
            or label_replace(vector(1), "condition", "state_store_stalled", "", "")
            or label_replace(vector(1), "condition", "no_usable_node", "", "")
            or label_replace(vector(1), "condition", "partition_starved", "", "")
            or label_replace(vector(1), "condition", "standby_down", "", "")
            or label_replace(vector(1), "condition", "writes_given_up", "", "")
            or label_replace(
              label_replace(vector(1), "condition", "containers_cannot_start", "", "")
              or label_replace(vector(1), "condition", "starts_refused", "", ""),
              "black_hole", "true", "", ""
            )
        - record: instance:yarn_exporter:last_seen_timestamp_seconds
          expr: |
            topk by (yarn_cluster, job, instance) (1,
              max without (hadoop_version, scripts_policy, exported_yarn_node, yarn_cluster_id) (
                label_replace(
                  timestamp(yarn_node_info) and on (yarn_cluster, job, instance) yarn_node_maintenance == 1,
                  "yarn_role", "maintenance", "", ""
                )
                or on (yarn_cluster, job, instance)
                  label_replace(timestamp(yarn_node_info), "yarn_role", "worker", "", "")
                or label_replace(timestamp(yarn_cluster_info), "yarn_role", "cluster", "", "")
                or last_over_time(instance:yarn_exporter:last_seen_timestamp_seconds[1h])
                  >= on (yarn_cluster, job, instance) group_left ()
                  max by (yarn_cluster, job, instance) (up * (time() - 86400))
              )
            )
        - record: yarn_cluster:yarn_exporters:count
          expr: |
            label_replace(count by (yarn_cluster) (yarn_node_info), "yarn_role", "worker", "", "")
            or label_replace(count by (yarn_cluster) (yarn_cluster_info), "yarn_role", "cluster", "", "")
        - record: instance:yarn_silent_target:info
          expr: group without () (up == 0)
        - record: job:yarn_targets_up:count
          expr: sum by (yarn_cluster, job) (up)
        - record: job:yarn_exporters_up:count
          expr: count by (yarn_cluster, job) (yarn_health_exporter_build_info)
        - record: instance:yarn_shuffle_down:info
          expr: group without () (last_over_time(yarn_shuffle_up[3m]) == 0)
        - record: instance:yarn_unhealthy:info
          expr: group without () (last_over_time(yarn_node_healthy[3m]) == 0)
        - record: yarn_node:yarn_state:info
          expr: |
            group by (yarn_cluster, yarn_node, state) (
              yarn_cluster_node_state or on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state[3m])
            )
        - record: yarn_node:yarn_retired:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              last_over_time(yarn_cluster_node_state{state=~"DECOMMISSION.+"}[1d])
              or last_over_time(yarn_cluster_node_state{state="SHUTDOWN"}[1d])
                and on (yarn_cluster) last_over_time(yarn_cluster_elastic[1h]) == 1
              or yarn_node_info and on (yarn_cluster) last_over_time(yarn_cluster_elastic[1h]) == 1
                unless on (yarn_cluster, yarn_node) last_over_time(yarn_node_info[3m] offset 15m)
            )
            unless on (yarn_cluster, yarn_node) (
              last_over_time(yarn_cluster_node_state{state=~"RUNNING|UNHEALTHY"}[3m])
                unless on (yarn_cluster, yarn_node, nodemanager) yarn_cluster_node_state{state=~"DECOMMISSION.+|SHUTDOWN"}
              or last_over_time(yarn_cluster_node_state{state!~"RUNNING|UNHEALTHY|DECOMMISSION.+|SHUTDOWN"}[3m])
                unless on (yarn_cluster, yarn_node) yarn_cluster_node_state{state=~"DECOMMISSION.+|SHUTDOWN"}
            )
        - record: yarn_node:yarn_gone:info
          expr: |
            group by (yarn_cluster, yarn_node, state) (
              yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}
              or last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}[3m])
                unless on (yarn_cluster, yarn_node) yarn_cluster_node_state
            )
            unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
        - record: yarn_cluster:yarn_dead_host_listed:seconds
          expr: 4 / 3 * max by (yarn_cluster) (yarn_nodemanager_expiry_interval_seconds)
        - record: yarn_cluster:yarn_known:info
          expr: |
            group by (yarn_cluster) (up)
            or group by (yarn_cluster) (yarn_node_info)
            or group by (yarn_cluster) (yarn_cluster_info)
        - record: yarn_cluster:yarn_alerts:threshold
          expr: |
            max by (yarn_cluster, name) (
              label_replace({__name__=~"yarn:threshold:.+", yarn_cluster!=""}, "name", "$1", "__name__", ".+:(.+)")
            )
            or on (yarn_cluster, name) (
              label_replace(yarn_cluster:yarn_known:info, "name", "unusable_ratio", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "unusable_nodes", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "expected_nodes", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "shuffle_outage_nodes", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "shuffle_answered_ratio", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "unobserved_ratio", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "cluster_full_seconds", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "dir_full_seconds", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "dir_headroom_ratio", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "black_hole_failures", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "black_hole_factor", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "starving_ratio", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "failovers", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "verdict_changes", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "pending_write_seconds", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "znode_ratio", "", "")
              or label_replace(yarn_cluster:yarn_known:info, "name", "maintenance_seconds", "", "")
            ) * on (name) group_left () max by (name) (
              label_replace({__name__=~"yarn:threshold:.+", yarn_cluster=""}, "name", "$1", "__name__", ".+:(.+)")
            )
        - record: instance:yarn_target_down:info
          expr: |
            instance:yarn_silent_target:info{instance=~".+:(10842|10888)"}
            or instance:yarn_silent_target:info
              and on (job) sum by (job) (job:yarn_exporters_up:count) >= sum by (job) (job:yarn_targets_up:count)
            or instance:yarn_silent_target:info{yarn_cluster!=""}
              and on (yarn_cluster, job) count by (yarn_cluster, job) (instance:yarn_silent_target:info) > 1
              and on (yarn_cluster, job) job:yarn_targets_up:count == 0
              unless on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}
        - record: yarn_node:yarn_without_exporter:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              yarn_node:yarn_state:info{state="RUNNING"} and yarn_node:yarn_state:info{state="RUNNING"} offset 8m
            )
            and on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
            unless on (yarn_cluster, yarn_node) instance:yarn_exporter:last_seen_timestamp_seconds
            unless on (yarn_cluster, yarn_node) yarn_cluster_node_condition{condition="unreachable"}
        - record: yarn_cluster:yarn_ended:info
          expr: |
            group by (yarn_cluster) (last_over_time(yarn_cluster_elastic[2d]) == 1)
            unless on (yarn_cluster) (
              instance:yarn_exporter:last_seen_timestamp_seconds
              and on (yarn_cluster, job, instance) last_over_time(up[90s])
            )
        - record: job:yarn_exporters:info
          expr: group by (yarn_cluster, job, yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds)
        - record: yarn_cluster:yarn_site:info
          expr: |
            topk by (yarn_cluster) (1, group without (job, instance, pod, rack, yarn_node, yarn_role) (
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
              or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds
              or on (yarn_cluster) instance:yarn_target_down:info
            ))
        - record: yarn_cluster:yarn_link:info
          expr: |
            topk by (yarn_cluster) (1, group by (yarn_cluster, instance, scheme) (
              yarn_health_exporter_web_info
                and on (yarn_cluster, job, instance) (yarn_cluster_nodes or on (yarn_cluster) yarn_cluster_info)
              or on (yarn_cluster) yarn_health_exporter_web_info
              or on (yarn_cluster) label_replace(
                instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
                or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds,
                "scheme", "http", "", ""
              )
            ))
        - record: yarn_node:yarn_watched:info
          expr: |
            (
              group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role!="cluster"})
              or on (yarn_cluster, yarn_node) topk by (yarn_cluster, yarn_node) (1,
                group without (job, instance, pod, nodemanager, state, condition) (
                  last_over_time(yarn_cluster_node_condition_blocking[1h])
                  or last_over_time(yarn_cluster_node_state{state!="RUNNING"}[1h])
                )
              )
            )
            unless on (yarn_cluster, job, instance)
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
        - record: instance:yarn_excluded:info
          expr: |
            group by (yarn_cluster, job, instance) (
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
              or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"}
                and on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
            )
        - record: instance:yarn_worker_silent:info
          expr: |
            group without (yarn_role) (
              time() - instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"}
                >= on (yarn_cluster) group_left () max by (yarn_cluster) (
                  max_over_time(yarn_cluster:yarn_dead_host_listed:seconds[1h])
                  or on (yarn_cluster) 800 * yarn_cluster:yarn_known:info
                )
                and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
              or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"}
                unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
                unless on (yarn_cluster) yarn_cluster_elastic == 1
            )
            and on (yarn_cluster, job, instance) instance:yarn_silent_target:info
            unless on (yarn_cluster, yarn_node) (yarn_node:yarn_gone:info or yarn_node:yarn_retired:info)
        - record: instance:yarn_worker_blind:info
          expr: |
            group without (yarn_role) (
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"}
              and on (yarn_cluster, job, instance) (
                last_over_time(yarn_nodemanager_request_error[3m])
                  unless on (yarn_cluster, job, instance) yarn_nodemanager_up
                or up == 1 unless on (yarn_cluster, job, instance) yarn_node_info
              )
            )
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
    - name: yarn-node
      interval: 15s
      rules:
        - record: instance:yarn_nodemanager_down:info
          expr: group without () (last_over_time(yarn_nodemanager_up[3m]) == 0)
        - record: instance:yarn_condition:blocks
          expr: |
            yarn_node_condition_blocking
            or last_over_time(yarn_node_condition_blocking[3m]) unless on (yarn_cluster, job, instance) yarn_node_info
        - record: instance:yarn_not_ready:bool
          expr: |
            instance:yarn_condition:blocks == 1
            or on (yarn_cluster, job, instance, condition) 0 * (
              yarn_node_condition_relapse_hold == 1
              or last_over_time(yarn_node_condition_relapse_hold[3m]) == 1
                unless on (yarn_cluster, job, instance) yarn_node_info
            )
        - record: yarn_node:yarn_compared:blocks
          expr: |
            max by (yarn_cluster, yarn_node, condition) (
              yarn_cluster_node_condition_blocking
              or last_over_time(yarn_cluster_node_condition_blocking[3m]) unless on (yarn_cluster) yarn_cluster_workers
            )
            unless on (yarn_cluster, yarn_node, condition) (
              last_over_time(yarn_cluster_node_condition_blocking{condition="unreachable"}[3m])
              and on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
              unless on (yarn_cluster, yarn_node) yarn_node_info
            )
        - record: yarn_node:yarn_compared:held
          expr: |
            0 * group by (yarn_cluster, yarn_node, condition) (
              yarn_cluster_node_condition_relapse_hold == 1
              or last_over_time(yarn_cluster_node_condition_relapse_hold[3m]) == 1
                unless on (yarn_cluster) yarn_cluster_workers
            )
        - record: yarn_node:yarn_notice:since
          expr: |
            yarn_node_notice_start_timestamp_seconds
            or on (yarn_cluster, job, instance) last_over_time(yarn_node_notice_start_timestamp_seconds[3m])
              and on (yarn_cluster, job, instance, condition) instance:yarn_condition:blocks
          labels:
            from: worker
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * label_replace(yarn_node_last_episode_info{cause=~"disks|script"}, "condition", "unhealthy", "", "")
            unless on (yarn_cluster, job, instance) yarn_node_condition{condition="unhealthy"}
          labels:
            from: episode
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * topk by (yarn_cluster, yarn_node, condition) (1,
              group without (job, instance) (yarn_cluster_node_trouble_info)
            )
          labels:
            from: comparison
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * topk by (yarn_cluster, yarn_node) (1, group without (job, instance) (yarn_cluster_node_disk_filler_info))
          labels:
            condition: disk_filler
            from: cluster
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * group by (yarn_cluster, yarn_node, summary) (
              label_replace(
                yarn_cluster_node_health_report, "summary", "Its health report names the cause $1", "class", "(.*)"
              )
              or label_replace(
                yarn_node:yarn_state:info{state=~"UNHEALTHY|LOST|REBOOTED|MISSING"},
                "summary", "The ResourceManager lists it as $1", "state", "(.*)"
              )
            )
            unless on (yarn_cluster, yarn_node) yarn_node_notice_start_timestamp_seconds
          labels:
            condition: listed
            from: resourcemanager
        - record: yarn_node:yarn_unhealthy:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
                instance:yarn_unhealthy:info
                or last_over_time(yarn_nodemanager_reported_healthy[3m]) == 0
                or instance:yarn_condition:blocks{condition="unhealthy"}
              )
              or yarn_node:yarn_state:info{state="UNHEALTHY"}
            )
        - record: yarn_node:yarn_unhealthy:bool
          expr: yarn_node:yarn_unhealthy:info or 0 * last_over_time(yarn_node:yarn_unhealthy:info[1h])
        - record: yarn_node:yarn_unhealthy:confirmed
          expr: |
            group by (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
                last_over_time(yarn_nodemanager_reported_healthy[3m]) == 0
                or increase(yarn_node_episode_containers_killed_total[150s]) > 0
                or max_over_time(yarn_node_healthy[4m]) == 0
                  and on (yarn_cluster, job, instance) instance:yarn_unhealthy:info offset 4m
              )
              or yarn_node:yarn_state:info{state="UNHEALTHY"}
            )
        - alert: YarnNodeUnhealthy
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
              (yarn_node:yarn_unhealthy:bool or 0 * yarn_node:yarn_unhealthy:confirmed) and (
                yarn_node:yarn_unhealthy:confirmed
                or changes(yarn_node:yarn_unhealthy:bool[1h]) >= 2
                  and count_over_time(yarn_node:yarn_unhealthy:info[40m:1m]) > 4
                or yarn_node:yarn_unhealthy:confirmed offset 30s and yarn_node:yarn_unhealthy:confirmed offset 90s
              )
            )
          for: 1m
          keep_firing_for: 15s
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''unhealthy|disk_filler|listed''}" $labels.yarn_cluster $labels.yarn_node | query | sortByLabel "first_step" -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The status page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunhealthy'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q}) or yarn_cluster:yarn_link:info{yarn_cluster=%[1]q} and on (yarn_cluster) yarn_node:yarn_watched:info{yarn_node=%[3]q, instance=''''}" $labels.yarn_cluster $labels.instance $labels.yarn_node | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/'
            summary: '{{ $labels.yarn_node }} {{ if $value }}is unhealthy{{ else }}was unhealthy, and has recovered for now{{ end }}'
        - record: yarn_node:yarn_unreachable:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              yarn_node:yarn_compared:blocks{condition="unreachable"}
              or last_over_time(yarn_node:yarn_compared:blocks{condition="unreachable"}[1d])
                and on (yarn_cluster, yarn_node) (
                  yarn_node:yarn_gone:info or yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}
                )
                unless on (yarn_cluster, yarn_node) yarn_node_info
                unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
            )
        - alert: YarnNodeUnreachable
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_unreachable:info
              or yarn_node:yarn_compared:held{condition="unreachable"}
                unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
            )
          for: 2m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=''unreachable''} or on () yarn_node:yarn_notice:since{yarn_cluster=%[1]q, yarn_node=%[2]q, condition=''listed''}" $labels.yarn_cluster $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} {{ if $value }}ApplicationMasters cannot start containers there, or tasks cannot fetch its output. {{- else }}Check its network and its load.{{ end }}'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunreachable'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ $labels.yarn_node }} {{ if $value }}is unreachable{{ else }}was unreachable more than once, and answers for now{{ end }}'
        - record: yarn_node:yarn_still_gone:info
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info
            unless on (yarn_cluster, job, instance) (
              last_over_time(instance:yarn_nodemanager_down:info[2m]) unless instance:yarn_nodemanager_down:info
            )
            unless on (yarn_cluster, yarn_node) (
              last_over_time(yarn_node:yarn_unreachable:info[2m]) unless yarn_node:yarn_unreachable:info
            )
        - alert: YarnNodeLost
          expr: |
            yarn_node:yarn_still_gone:info
            and on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
          for: 3m
          labels:
            severity: warning
          annotations:
            description: 'Its heartbeats stopped without a clean shutdown. {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''containers_fail_here|slow''})" $labels.yarn_cluster $labels.yarn_node | query -}} Besides, {{ .Labels.summary }}. First step: {{ .Labels.first_step }}.{{ else -}} Bring the host and its NodeManager back, or decommission it.{{ end }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelost'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: The ResourceManager has lost {{ $labels.yarn_node }}
        - alert: YarnNodeMissing
          expr: |
            yarn_node:yarn_still_gone:info
            unless on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
          for: 10m
          labels:
            severity: warning
          annotations:
            description: 'It has not registered since a failover or restart, and YARN will never call it LOST. {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''containers_fail_here|slow''})" $labels.yarn_cluster $labels.yarn_node | query -}} Besides, {{ .Labels.summary }}. First step: {{ .Labels.first_step }}.{{ else -}} Start its NodeManager, or decommission it.{{ end }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemissing'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/'
            summary: '{{ $labels.yarn_node }} is missing from the ResourceManager''s list'
        - alert: YarnNodeManagerDown
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
            max by (yarn_cluster, job, instance) (
              instance:yarn_nodemanager_down:info or instance:yarn_not_ready:bool{condition="nodemanager_down"} == 0
            )
          for: 4m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''containers_fail_here|slow''}) or on () topk(1, yarn_node:yarn_notice:since{yarn_cluster=%[1]q, instance=%[3]q, condition=~''nodemanager_down|restart_loop''})" $labels.yarn_cluster $labels.yarn_node $labels.instance | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else -}} {{ if $value }}Start it, and read in its log why it stopped. {{ end }}{{ end -}} While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerdown'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: The NodeManager on {{ $labels.yarn_node }} {{ if $value }}is down{{ else }}was down, and is back for now{{ end }}
        - alert: YarnNodeManagerRestarting
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
              yarn_node_condition{condition="restart_loop"} or changes(yarn_nodemanager_start_timestamp_seconds[10m]) >= 3
            )
            unless on (yarn_cluster, job, instance) (
              changes(yarn_nodemanager_up[15m]) < 2
                and on (yarn_cluster, job, instance) instance:yarn_nodemanager_down:info
              or last_over_time(instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}[15m])
            )
          keep_firing_for: 10m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, instance=%q, condition=''restart_loop''})" $labels.yarn_cluster $labels.instance | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else -}} Read in its log why it stops. {{ end -}} Without NodeManager recovery, each restart kills its containers.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerrestarting'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: The NodeManager on {{ $labels.yarn_node }} has been restarting again and again
        - record: yarn_node:yarn_black_hole:bool
          expr: |
            max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
                max by (yarn_cluster, job, instance) (
                  instance:yarn_not_ready:bool and on (condition) condition:yarn_own_alert:info{black_hole="true"}
                )
              or yarn_node:yarn_compared:blocks{condition="containers_fail_here"} == 1
              or yarn_node:yarn_compared:held{condition="containers_fail_here"}
            )
        - alert: YarnNodeBlackHole
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left ()
              max by (yarn_cluster, yarn_node) (yarn_node:yarn_black_hole:bool)
            unless on (yarn_cluster, job, instance)
              max_over_time(instance:yarn_condition:blocks{condition="unhealthy"}[5m]) == 1
            unless on (yarn_cluster) yarn_cluster_condition_blocking{condition="work_fails_everywhere"} == 1
          for: 75s
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''containers_cannot_start|starts_refused|containers_fail_here''}) or on () 0 * yarn_node:yarn_black_hole:bool{yarn_cluster=%[1]q, yarn_node=%[2]q, from=''counters''}" $labels.yarn_cluster $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} One such node fails jobs across the cluster.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeblackhole'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q} and on (yarn_cluster) yarn_node:yarn_compared:blocks{yarn_node=%q, condition=''containers_fail_here''} or on () topk(1, yarn_health_exporter_web_info{instance=%q})" $labels.yarn_cluster $labels.yarn_node $labels.instance | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/'
            summary: '{{ $labels.yarn_node }} {{ if $value }}is a black hole: YARN keeps sending it containers, and they fail {{- else }}has been a black hole more than once, and fails no work for now{{ end }}'
    - name: yarn-node-slow
      rules:
        - alert: YarnNodeNotReady
          expr: |
            instance:yarn_not_ready:bool unless on (condition) condition:yarn_own_alert:info
            unless on (yarn_cluster, job, instance) (
              instance:yarn_excluded:info
              or instance:yarn_nodemanager_down:info
              or yarn_node_condition{condition="restart_loop"}
            )
            unless on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=%q, instance=%q} or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=%[2]q, yarn_node=%[4]q}" $labels.yarn_cluster $labels.condition $labels.instance $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The status page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodenotready'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: '{{ or $labels.yarn_node $labels.instance }} {{ if $value }}cannot take work{{ else }}takes work for now, after a relapse{{ end }}: {{ $labels.condition }}'
        - record: instance:yarn_warning_ignored:info
          expr: |
            group by (yarn_cluster, job, instance, condition) (
              yarn_node_condition{condition="containers_failing"} and on (yarn_cluster)
                count by (yarn_cluster) (yarn_node_condition{condition="containers_failing"}) >= 2
                > on (yarn_cluster) group_left ()
                max by (yarn_cluster) (yarn_cluster:yarn_exporters:count{yarn_role="worker"}) / 3
              or yarn_node_condition{condition=~"containers_failing|starts_refused"}
                and on (yarn_cluster, job, instance) yarn_node_last_failure_age_seconds >= 600
              or instance:yarn_condition:blocks == 0 and on (yarn_cluster, job, instance) (
                yarn_node_notice_start_timestamp_seconds
                and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:blocks{condition="containers_fail_here"}
              )
            )
        - alert: YarnNodeDegraded
          expr: |
            instance:yarn_condition:blocks == 0
              unless on (condition) condition:yarn_own_alert:info{black_hole=""}
              unless on (yarn_cluster, job, instance) (instance:yarn_excluded:info or instance:yarn_condition:blocks == 1)
              unless on (yarn_cluster, job, instance, condition) last_over_time(instance:yarn_warning_ignored:info[3m])
            or yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left (condition)
              topk by (yarn_cluster, yarn_node) (1, yarn_node:yarn_compared:blocks{condition="slow"})
              unless on (yarn_cluster, job, instance) instance:yarn_nodemanager_down:info
              and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            or yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left (condition)
              topk by (yarn_cluster, yarn_node) (1, yarn_node:yarn_compared:blocks{condition="config_differs"})
          for: 12m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=%q, instance=%q} or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=%[2]q, yarn_node=%[4]q}" $labels.yarn_cluster $labels.condition $labels.instance $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The status page has the evidence.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodedegraded'
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q} and on (yarn_cluster) yarn_node:yarn_compared:blocks{yarn_node=%q, condition=%q} or on () topk(1, yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[4]q})" $labels.yarn_cluster $labels.yarn_node $labels.condition $labels.instance | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/'
            summary: '{{ or $labels.yarn_node $labels.instance }} takes work, but has the warning {{ $labels.condition }}'
        - alert: YarnNodeHealthFlapping
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
              (
                changes(yarn_node:yarn_unhealthy:bool[1h]) + 1 unless yarn_node:yarn_unhealthy:bool offset 1h
                or changes(yarn_node:yarn_unhealthy:bool[1h])
              ) >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="verdict_changes"}
              and changes(yarn_node:yarn_unhealthy:bool[25m]) > 0
            )
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: Each change can kill its containers. Free the disk that hovers at the limit and set a low watermark, or fix the script.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodehealthflapping'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q}) or yarn_cluster:yarn_link:info{yarn_cluster=%[1]q} and on (yarn_cluster) yarn_node:yarn_watched:info{yarn_node=%[3]q, instance=''''}" $labels.yarn_cluster $labels.instance $labels.yarn_node | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/'
            summary: '{{ $labels.yarn_node }} changed between healthy and unhealthy {{ $value }} times in an hour'
        - alert: YarnShuffleDown
          expr: |
            avg_over_time(yarn_shuffle_up[10m])
              < on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="shuffle_answered_ratio"}
            and on (yarn_cluster, job, instance, aux_service) (
              instance:yarn_shuffle_down:info or changes(yarn_shuffle_up[10m]) > 2
            )
            unless on (yarn_cluster, job, instance) (
              instance:yarn_excluded:info
              or instance:yarn_nodemanager_down:info and instance:yarn_nodemanager_down:info offset 2m
            )
          for: 10m
          labels:
            severity: warning
          annotations:
            description: Tasks that need this node's output stall and run again. Check the NodeManager's heap, GC and connection limit, then restart it.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffledown'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: Shuffle service {{ $labels.aux_service }} on {{ or $labels.yarn_node $labels.instance }} answers only now and then, or not at all
        - alert: YarnExporterDown
          expr: |
            (
              instance:yarn_worker_silent:info unless on (yarn_cluster, yarn_node) yarn_node:yarn_unreachable:info
              or group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"})
                and on (yarn_cluster, job, instance) instance:yarn_silent_target:info
              or instance:yarn_target_down:info
                unless on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds
                unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state!~"RUNNING|UNHEALTHY"}
                unless on (yarn_cluster, yarn_node) yarn_node:yarn_unreachable:info
                unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
              or instance:yarn_target_down:info and on (yarn_cluster, yarn_node) yarn_node:yarn_without_exporter:info
              or instance:yarn_target_down:info{yarn_node=""} and instance:yarn_target_down:info offset 8m
                and on (yarn_cluster) yarn_node:yarn_without_exporter:info
                unless on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds
            )
            unless on (yarn_cluster) yarn_cluster:yarn_ended:info
          for: 7m
          labels:
            severity: warning
          annotations:
            description: Faults that only it can see raise no alert. Check the host, then the exporter's service.
            runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnexporterdown
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: The exporter at {{ $labels.instance }} does not answer
        - record: instance:yarn_textfile_stale:info
          expr: |
            group by (yarn_cluster, job, instance) (changes(node_textfile_mtime_seconds[3m]) == 0)
            unless on (yarn_cluster, job, instance) (
              changes(yarn_health_exporter_collector_duration_seconds{collector="dirs"}[3m]) > 0
              or changes(node_textfile_mtime_seconds{file=~"(.*/)?yarn(_health.*)?[.]prom"}[3m]) > 0
            )
        - alert: YarnVerdictUnknown
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
              last_over_time(yarn_node_info[3m])
                unless on (yarn_cluster, job, instance) last_over_time(yarn_node_healthy[3m])
              or instance:yarn_worker_blind:info
              or instance:yarn_textfile_stale:info
            )
          for: 25m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node_unknown_cause{yarn_cluster=%q, instance=%q} or on () topk(1, yarn_nodemanager_request_error{yarn_cluster=%[1]q, instance=%[2]q})" $labels.yarn_cluster $labels.instance | query | sortByLabel "cause" }}{{ if .Labels.api -}} Its requests to the NodeManager fail with {{ .Labels.cause }}. Check the exporter''s credentials and TLS flags. {{ else -}} The exporter has no verdict; the cause is {{ .Labels.cause }}. Its status page says what to set. {{ end }}{{ else -}} Its metrics are gone, or are no longer rewritten. In textfile mode, check the timer and the file. {{ end -}} Until then a fault there may raise no alert.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictunknown'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: The health of {{ $labels.yarn_node }} is not known
        - alert: YarnConfigInvalid
          expr: |
            last_over_time(yarn_config_valid[3m]) == 0
            unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
          for: 5m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_config_error{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}} The file {{ printf "%q" .Labels.file }} has the error {{ .Labels.cause }} {{- with .Labels.key }} at the key {{ printf "%q" . }}{{ end }}. {{ end -}} A daemon may fail to start with it. Fix it before the next restart.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnconfiginvalid'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: The Hadoop configuration on {{ or $labels.yarn_node $labels.instance }} does not load
        - alert: YarnVerdictMismatch
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance)
            last_over_time(yarn_nodemanager_verdict_mismatch{cause!="check_not_due"}[3m])
          for: 10m
          labels:
            severity: info
          annotations:
            description: '{{ range printf "yarn_nodemanager_verdict_mismatch{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}} The cause is {{ .Labels.cause }}. {{ end -}} The NodeManager has had time for a check of its own. Compare the two reports on the status page.'
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictmismatch'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: The NodeManager on {{ $labels.yarn_node }} and the exporter disagree on its health
        - alert: YarnConfigDrift
          expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_config_drift[3m])
          for: 1h
          labels:
            severity: info
          annotations:
            description: The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnconfigdrift'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: Health settings on {{ $labels.yarn_node }} changed after its NodeManager started
        - alert: YarnMaintenanceForgotten
          expr: |
            group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"})
            and on (yarn_cluster, job, instance) time() - (
              last_over_time(yarn_node_maintenance_start_timestamp_seconds[1d])
              or on (yarn_cluster, job, instance)
                instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
            ) > on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="maintenance_seconds"}
          for: 5m
          labels:
            severity: info
          annotations:
            description: It raises no other alert until its marker file is removed.
            runbook_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}} {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnmaintenanceforgotten'
            status_url: '{{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q} or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/'
            summary: '{{ $labels.yarn_node }} is still in maintenance'
    - name: yarn-thresholds
      rules:
        - record: yarn:threshold:unusable_ratio
          expr: vector(0.1)
        - record: yarn:threshold:unusable_nodes
          expr: vector(2)
        - record: yarn:threshold:expected_nodes
          expr: vector(1)
        - record: yarn:threshold:shuffle_outage_nodes
          expr: vector(3)
        - record: yarn:threshold:shuffle_answered_ratio
          expr: vector(0.8)
        - record: yarn:threshold:unobserved_ratio
          expr: vector(0.5)
        - record: yarn:threshold:cluster_full_seconds
          expr: vector(3600)
        - record: yarn:threshold:dir_full_seconds
          expr: vector(4 * 3600)
        - record: yarn:threshold:dir_headroom_ratio
          expr: vector(0.25)
        - record: yarn:threshold:black_hole_failures
          expr: vector(6)
        - record: yarn:threshold:black_hole_factor
          expr: vector(3)
        - record: yarn:threshold:starving_ratio
          expr: vector(0.25)
        - record: yarn:threshold:failovers
          expr: vector(3)
        - record: yarn:threshold:verdict_changes
          expr: vector(6)
        - record: yarn:threshold:pending_write_seconds
          expr: vector(30)
        - record: yarn:threshold:znode_ratio
          expr: vector(0.8)
        - record: yarn:threshold:maintenance_seconds
          expr: vector(24 * 3600)
