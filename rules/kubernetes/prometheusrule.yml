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
            group without (cause) (yarn_dir_failure or last_over_time(yarn_dir_failure[3m]) unless on (yarn_cluster, job, instance) yarn_node_info)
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
            and (path:yarn_dir_failed:bool == 1 or changes(path:yarn_dir_failed:bool[1h]) > 1 and max_over_time(path:yarn_dir_failed:bool[25m]) == 1)
            unless on (yarn_cluster, job, instance) instance:yarn_excused:info
        - alert: YarnDirBad
          expr: |
            path:yarn_dir_bad:bool unless on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (path:yarn_dir_bad:bool) > 3
            or on (yarn_cluster, job, instance) sum without (path) (path:yarn_dir_bad:bool)
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node_disk_filler_info{yarn_cluster=%q, instance=%q}" $labels.yarn_cluster $labels.instance | query -}} {{ .Labels.application }} of user {{ printf "%q" .Labels.user }} has filled a disk there. {{ end -}} {{ range printf "last_over_time(yarn_dir_failure{yarn_cluster=%q, instance=%q, kind=%q, path=%q}[30m])" $labels.yarn_cluster $labels.instance $labels.kind $labels.path | query | sortByLabel "cause" -}} {{ if match "utilization|free_space" .Labels.cause }}It has run full: free space on its disk.{{ else }}It has had the error {{ .Labels.cause }}: repair it, or its mount.{{ end }} {{ end -}} The status page has every bad directory and its cure.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirbad
            status_url: http://{{ $labels.instance }}/
            summary: '{{ if $value }}YARN cannot use {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} {{- else }}For now, YARN can again use the {{ $labels.kind }} {{ with $labels.path }}directory {{ printf "%q" . }}{{ else }}directories{{ end }}{{ end }} on {{ or $labels.yarn_node $labels.instance }}'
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
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelastsparedisk
            status_url: http://{{ $labels.instance }}/
            summary: '{{ if $value }}One more failed {{ $labels.kind }} directory makes {{ or $labels.yarn_node $labels.instance }} unhealthy {{- else }}For now, {{ or $labels.yarn_node $labels.instance }} has a {{ $labels.kind }} directory to spare again{{ end }}'
        - record: path:yarn_dir_filling:seconds
          expr: |
            yarn_dir_time_to_limit_seconds < 600
            or last_over_time(yarn_dir_time_to_limit_seconds[10m]) and last_over_time(yarn_dir_time_to_limit_seconds[5m] offset 20m) and (
              yarn_dir_time_to_limit_seconds
              or count_over_time((yarn_dir_time_to_limit_seconds unless yarn_dir_time_to_limit_seconds offset 1m)[1h:1m]) > 1
            )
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
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=~''disk_fill.+''} and on (yarn_node) yarn_node_info{yarn_cluster=%[1]q, instance=%q}" $labels.yarn_cluster $labels.instance | query | sortByLabel "first_step" -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}Free space on that disk. {{ end -}} YARN stops using a directory at the limit.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirfilling
            status_url: http://{{ $labels.instance }}/
            summary: On {{ or $labels.yarn_node $labels.instance }}, {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }} will reach YARN's limit {{- range printf "min(yarn_dir_time_to_limit_seconds{yarn_cluster=%q, instance=%q, path=%q} or on () yarn_dir_time_to_limit_seconds{yarn_cluster=%[1]q, instance=%[2]q})" $labels.yarn_cluster $labels.instance $labels.path | query }} in {{ .Value | humanizeDuration }}{{ end }}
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
          labels:
            severity: warning
          annotations:
            description: YARN's own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarndirhazard
            status_url: http://{{ $labels.instance }}/
            summary: On {{ or $labels.yarn_node $labels.instance }}, the hazard {{ $labels.hazard }} affects {{ with $labels.path }}{{ $labels.kind }} directory {{ printf "%q" . }}{{ else }}{{ $value }} of the {{ $labels.kind }} directories{{ end }}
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
          labels:
            severity: warning
          annotations:
            description: It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptfailing
            status_url: http://{{ $labels.instance }}/
            summary: Health script {{ printf "%q" $labels.script }} fails on {{ or $labels.yarn_node $labels.instance }}
        - alert: YarnScriptStale
          expr: |
            time() - last_over_time(yarn_script_last_run_timestamp_seconds[3m]) > (
              2 * last_over_time(yarn_script_interval_seconds[3m]) + last_over_time(yarn_script_timeout_seconds[3m])
              or 2 * last_over_time(yarn_script_interval_seconds[3m])
            )
            and changes(yarn_script_last_run_timestamp_seconds[15m]) == 0
            unless on (yarn_cluster, job, instance) instance:yarn_excused:info
          for: 10m
          labels:
            severity: warning
          annotations:
            description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptstale
            status_url: http://{{ $labels.instance }}/
            summary: Health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }} last ran {{ $value | humanizeDuration }} ago
        - alert: YarnScriptNotEnforced
          expr: |
            group without (cause) (last_over_time(yarn_script_enforced[3m]) == 0 or last_over_time(yarn_script_ineffective[3m]))
            unless on (yarn_cluster, job, instance) instance:yarn_excused:info
          for: 30m
          labels:
            severity: info
          annotations:
            description: '{{ range printf "yarn_script_ineffective{yarn_cluster=%q, instance=%q, script=%q}" $labels.yarn_cluster $labels.instance $labels.script | query | sortByLabel "cause" -}} The cause is {{ .Labels.cause }}. {{ end -}} The node would keep taking work whatever the script found. Make it the NodeManager''s first script, and have it exit 0.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnscriptnotenforced
            status_url: http://{{ $labels.instance }}/
            summary: YARN does not act on health script {{ printf "%q" $labels.script }} on {{ or $labels.yarn_node $labels.instance }}
    - name: yarn-cluster
      rules:
        - record: yarn_node:yarn_in_service:info
          expr: |
            group by (yarn_cluster, yarn_node) (yarn_node:yarn_state:info{state!="SHUTDOWN"})
            unless on (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"} or yarn_node:yarn_retired:info)
        - record: yarn_node:yarn_out_of_order:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) last_over_time(yarn_node_ready[3m]) == 0
                unless on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
              or yarn_node:yarn_state:info{state="UNHEALTHY"} or yarn_node:yarn_gone:info
              or yarn_node:yarn_compared:info{condition=~"containers_fail_here|unreachable"}
            )
        - record: yarn_node:yarn_unusable:bool
          expr: |
            group by (yarn_cluster, yarn_node) (yarn_node:yarn_in_service:info and on (yarn_cluster, yarn_node) yarn_node:yarn_out_of_order:info)
            or 0 * group by (yarn_cluster, yarn_node) (last_over_time(yarn_node:yarn_out_of_order:info[5m]))
        - record: yarn_cluster:yarn_in_service:count
          expr: count by (yarn_cluster) (group by (yarn_cluster, yarn_node) (yarn_node:yarn_in_service:info))
        - alert: YarnClusterCapacityLow
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () count by (yarn_cluster) (
              yarn_node:yarn_unusable:bool == 1 and min_over_time(yarn_node:yarn_unusable:bool[4m]) == 1 and yarn_node:yarn_unusable:bool offset 4m == 1
            )
            >= on (yarn_cluster) group_left () yarn_cluster:unusable_nodes:threshold
            > on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_in_service:count)
              * on (yarn_cluster) group_left () yarn_cluster:unusable_ratio:threshold
          keep_firing_for: 90s
          labels:
            severity: critical
          annotations:
            description: '{{ range $i, $node := printf "topk by (yarn_node) (1, yarn_node:yarn_notice:since{yarn_cluster=%q, from!~''episode|cluster|counters''} and on (yarn_node) yarn_node:yarn_unusable:bool{yarn_cluster=%[1]q} == 1 unless on (instance, condition) instance:yarn_condition:blocks{yarn_cluster=%[1]q} == 0)" $labels.yarn_cluster | query | sortByLabel "yarn_node" }}{{ if lt $i 3 -}} On {{ .Labels.yarn_node }}: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}} Bring the nodes back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnclustercapacitylow
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ $value }} nodes cannot run containers'
        - record: yarn_cluster:yarn_nodes_accounted_for:count
          expr: |
            sum by (yarn_cluster) (
              group by (yarn_cluster, yarn_node, nodemanager) (last_over_time(yarn_cluster_node_state{state=~"RUNNING|UNHEALTHY|DECOMMISSIONING"}[5m]))
              or on (yarn_cluster, yarn_node) group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
                or yarn_node:yarn_gone:info and on (yarn_cluster) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})
              or 0 * group by (yarn_cluster) (yarn_cluster_nodes)
            )
            and on (yarn_cluster) last_over_time(yarn_cluster_nodes[3m])
        - alert: YarnTooFewNodes
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_nodes_accounted_for:count)
            < on (yarn_cluster) group_left () min by (yarn_cluster) (yarn_cluster_expected_nodes or on (yarn_cluster) yarn_cluster:expected_nodes:threshold)
              * on (yarn_cluster) group_left () (1 - yarn_cluster:unusable_ratio:threshold)
          for: 3m
          keep_firing_for: 90s
          labels:
            severity: critical
          annotations:
            description: Start the missing ones, or lower the expected count if they left for good.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarntoofewnodes
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: 'Only {{ $value }} of the expected NodeManagers are accounted for {{- range $i, $node := printf "yarn_node:yarn_state:info{yarn_cluster=%q, state=''SHUTDOWN''}" $labels.yarn_cluster | query | sortByLabel "yarn_node" -}} {{ if eq $i 0 }}; these were shut down{{ end }} {{- if eq $i 0 }}: {{ .Labels.yarn_node }}{{ else if lt $i 5 }}, {{ .Labels.yarn_node }}{{ else if eq $i 5 }} and more{{ end }}{{ end }}'
        - record: yarn_node:yarn_time_to_unhealthy:seconds
          expr: |
            min by (yarn_cluster, yarn_node) (yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left () min by (yarn_cluster, job, instance) (
              last_over_time(yarn_node_time_to_unhealthy_seconds[1m]) < 600
              or last_over_time(yarn_node_time_to_unhealthy_seconds[1m]) and last_over_time(yarn_node_time_to_unhealthy_seconds[5m] offset 25m)
            ))
        - alert: YarnClusterDisksFilling
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () count by (yarn_cluster) (
              yarn_node:yarn_time_to_unhealthy:seconds <= on (yarn_cluster) group_left () yarn_cluster:cluster_full_seconds:threshold
            )
            >= on (yarn_cluster) group_left () yarn_cluster:unusable_nodes:threshold
            > on (yarn_cluster) group_left () sum by (yarn_cluster) (yarn_node:yarn_unusable:bool or 0 * yarn_cluster:yarn_in_service:count)
            > on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_in_service:count)
              * on (yarn_cluster) group_left () yarn_cluster:unusable_ratio:threshold
          for: 5m
          keep_firing_for: 30s
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "bottomk(1, yarn_node:yarn_time_to_unhealthy:seconds{yarn_cluster=%q}) or topk(1, count by (application, user) (yarn_node_disk_filler_info{yarn_cluster=%[1]q}))" $labels.yarn_cluster | query | sortByLabel "application" -}} {{ if .Labels.yarn_node }}The first, {{ .Labels.yarn_node }}, has {{ .Value | humanizeDuration }} left. {{ else -}} {{ .Labels.application }} of user {{ printf "%q" .Labels.user }} fills disks on {{ .Value }} of them: have its owner stop it, or run yarn application -kill {{ .Labels.application }}. {{ end }}{{ end -}} Unless space is freed, YARN will kill their containers, and the work will move on to fill the rest.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnclusterdisksfilling
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ $value }} nodes are about to turn unhealthy as their disks fill'
        - record: partition:yarn_capacity_lost:info
          expr: |
            group by (yarn_cluster, partition) (
              last_over_time(yarn_partition_starved[3m]) == 1 and on (yarn_cluster, partition) last_over_time(yarn_partition_nodes{state="lost"}[3m]) > 0
              or sum without (state) (last_over_time(yarn_partition_memory_bytes{state="lost"}[3m]))
                / sum without (state) (last_over_time(yarn_partition_memory_bytes[3m])) > on (yarn_cluster) group_left () yarn_cluster:starving_ratio:threshold
            )
        - alert: YarnWorkStarving
          expr: |
            topk by (yarn_cluster, partition) (1, group without (job, instance, pod) (last_over_time(yarn_partition_pending_containers[1h])))
            and on (yarn_cluster, partition) last_over_time(yarn_partition_pending_containers[3m]) > 0
            and on (yarn_cluster, partition) partition:yarn_capacity_lost:info
            and on (yarn_cluster) yarn_node:yarn_unusable:bool == 1
            unless on (yarn_cluster, partition) max_over_time(yarn_partition_full[3m]) == 0
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range $i, $node := printf "topk by (yarn_node) (1, yarn_node:yarn_notice:since{yarn_cluster=%q, from!~''episode|cluster|counters''} and on (yarn_node) yarn_node:yarn_unusable:bool{yarn_cluster=%[1]q} == 1 unless on (instance, condition) instance:yarn_condition:blocks{yarn_cluster=%[1]q} == 0)" $labels.yarn_cluster | query | sortByLabel "yarn_node" }}{{ if lt $i 3 -}} On {{ .Labels.yarn_node }}: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}} Bring the nodes back. The cluster''s page lists all that are unhealthy, not ready, down or lost.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnworkstarving
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: Work is waiting because {{ if eq $labels.partition "<DEFAULT_PARTITION>" }}the cluster{{ else }}partition {{ printf "%q" $labels.partition }}{{ end }} has lost capacity
        - record: instance:yarn_shuffle_down:seconds
          expr: last_over_time(yarn_shuffle_down_seconds[3m]) and on (yarn_cluster, job, instance, aux_service) instance:yarn_shuffle_down:info
        - record: yarn_node:yarn_fetches_fail:info
          expr: |
            group by (yarn_cluster, yarn_node) (yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
              instance:yarn_shuffle_down:seconds > on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (
                clamp_min(last_over_time(yarn_tez_fetch_failure_after_seconds[3m]), 60) or on (yarn_cluster, job, instance) 120 * instance:yarn_shuffle_down:info
              )
              and (instance:yarn_shuffle_down:seconds < 3600
                or instance:yarn_shuffle_down:seconds < 7200 unless on (yarn_cluster, job, instance) instance:yarn_nodemanager_down:info)
            ))
        - alert: YarnShuffleOutage
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () count by (yarn_cluster) (yarn_node:yarn_fetches_fail:info)
            >= on (yarn_cluster) group_left () yarn_cluster:shuffle_outage_nodes:threshold
          keep_firing_for: 90s
          labels:
            severity: critical
          annotations:
            description: Queries stall and can fail, while the ResourceManager may still call these nodes RUNNING. Start or restart their NodeManagers.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffleoutage
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: 'Shuffle has been down on {{ $value }} nodes for long enough to fail fetches {{- range $i, $node := printf "yarn_node:yarn_fetches_fail:info{yarn_cluster=%q}" $labels.yarn_cluster | query | sortByLabel "yarn_node" }} {{- if eq $i 0 }}: {{ .Labels.yarn_node }}{{ else if lt $i 5 }}, {{ .Labels.yarn_node }}{{ else if eq $i 5 }} and more{{ end }}{{ end }}'
        - record: yarn_cluster:yarn_condition:blocks
          expr: |
            topk by (yarn_cluster, condition) (1, group without (job, instance, pod) (last_over_time(yarn_cluster_condition[1h])))
            * on (yarn_cluster, condition) group_left () max by (yarn_cluster, condition) (
              yarn_cluster_condition_blocking or last_over_time(yarn_cluster_condition_blocking[3m]) unless on (yarn_cluster) yarn_cluster_info
            )
        - record: yarn_cluster:yarn_relapse:blocks
          expr: |
            yarn_cluster:yarn_condition:blocks
            and (sum_over_time(yarn_cluster:yarn_condition:blocks[3m:1m]) >= 3 or count_over_time(yarn_cluster:yarn_condition:blocks[6m:1m]) >= 6)
            and count_over_time((
              yarn_cluster:yarn_condition:blocks and yarn_cluster:yarn_condition:blocks offset 1m unless yarn_cluster:yarn_condition:blocks offset 2m
            )[1h:1m]) > 1
        - record: yarn_cluster:yarn_notice:info
          expr: topk by (yarn_cluster, condition) (1, group without (job, instance) (yarn_cluster_trouble_info))
        - alert: YarnClusterNotReady
          expr: |
            yarn_cluster:yarn_condition:blocks{condition!~".*_active_resourcemanagers?|state_store_stalled|no_usable_node|partition_starved"} == 1
            or 0 * (
              last_over_time(yarn_cluster:yarn_relapse:blocks{condition!~".*_active_resourcemanagers?|state_store_stalled|no_usable_node|partition_starved"}[5m]) == 1
            )
          for: 1m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=%q}" $labels.yarn_cluster $labels.condition | query -}} The exporter says: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The cluster''s page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnclusternotready
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: 'Work {{ if $value }}does not get through the cluster{{ else }}gets through the cluster for now, after a relapse{{ end }}: {{ $labels.condition }}'
        - alert: YarnClusterDegraded
          expr: |
            group without () (yarn_cluster:yarn_condition:blocks{condition!~"standby_down|writes_given_up"} == 0)
            or last_over_time(yarn_cluster:yarn_relapse:blocks{condition!~"standby_down|writes_given_up"}[15m]) == 0
          for: 5m
          keep_firing_for: 30s
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=%q}" $labels.yarn_cluster $labels.condition | query -}} The exporter says: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The cluster''s page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnclusterdegraded
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: The cluster {{ if $value }}has{{ else }}is for now without{{ end }} the warning {{ $labels.condition }}
        - record: yarn_cluster:yarn_unobserved:info
          expr: |
            group by (yarn_cluster) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"})
            unless on (yarn_cluster) (yarn_cluster_nodes or yarn_cluster_active_resourcemanagers != 1)
          labels:
            why: 'No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is refused'
        - record: yarn_cluster:yarn_unobserved:info
          expr: |
            count by (yarn_cluster) (
              (instance:yarn_worker_silent:info or instance:yarn_worker_blind:info) unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="SHUTDOWN"}
            )
            >= on (yarn_cluster) group_left () yarn_cluster:unusable_nodes:threshold
            > on (yarn_cluster) group_left () count by (yarn_cluster) (yarn_node:yarn_watched:info{instance!=""})
              * on (yarn_cluster) group_left () yarn_cluster:unobserved_ratio:threshold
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
              or instance:yarn_target_down:info unless on (yarn_cluster, job) (job:yarn_exporters:info or job:yarn_exporters_up:count)
            )
            unless on (yarn_cluster) job:yarn_exporters:info{yarn_role!="cluster"}
            unless on (yarn_cluster) (yarn_cluster_info unless on (yarn_cluster) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})
          labels:
            why: Every worker target has vanished, or none has ever answered
        - alert: YarnClusterUnobserved
          expr: |
            (yarn_cluster:yarn_site:info or on (yarn_cluster) topk by (yarn_cluster) (1, last_over_time(yarn_cluster:yarn_site:info[1d])))
            and on (yarn_cluster) yarn_cluster:yarn_unobserved:info
            or absent(last_over_time(yarn_cluster:yarn_site:info[1d]))
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_unobserved:info{yarn_cluster=%q}" $labels.yarn_cluster | query | sortByLabel "why" }}{{ .Labels.why }}. {{ else }}No exporter has ever been scraped. {{ end -}} {{ range printf "group by (cause) (yarn_resourcemanager_request_error{yarn_cluster=%q} or yarn_nodemanager_request_error{yarn_cluster=%[1]q} and on (instance) instance:yarn_worker_blind:info)" $labels.yarn_cluster | query | sortByLabel "cause" }}Requests to YARN fail with {{ .Labels.cause }}. {{ end -}} Check Prometheus''s targets, the exporters and their credentials. YARN itself may be fine.'
            runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved
            status_url: '{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ .Labels.instance }}/{{ else }}{{ $externalURL }}/targets{{ end }}'
            summary: The cluster is out of sight, so its other alerts cannot fire
    - name: yarn-resourcemanager
      rules:
        - alert: YarnNoActiveResourceManager
          expr: |
            yarn_cluster:yarn_site:info and on (yarn_cluster)
              max by (yarn_cluster) (yarn_cluster_active_resourcemanagers or on (yarn_cluster) last_over_time(yarn_cluster_active_resourcemanagers[2m])) == 0
          for: 3m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=''no_active_resourcemanager''}" $labels.yarn_cluster | query | sortByLabel "first_step" -}} The exporter says: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}The ResourceManagers'' logs say why. {{ end -}} No application can start or get a container.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnoactiveresourcemanager
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: No ResourceManager is active
        - alert: YarnMultipleActiveResourceManagers
          expr: yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) > 1
          for: 2m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: Nodes and applications may be split between them. Stop the one that does not hold the election lock.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnmultipleactiveresourcemanagers
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ $value }} ResourceManagers are active at once'
        - alert: YarnResourceManagerFlapping
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              round(increase(yarn_cluster_failovers_total[2h])) and increase(yarn_cluster_failovers_total[40m]) > 0
            )
            >= on (yarn_cluster) group_left () yarn_cluster:failovers:threshold
            unless on (yarn_cluster) max_over_time(min_over_time(yarn_state_store_stalled[3m])[45m:1m]) == 1
          for: 3m
          keep_firing_for: 3m
          labels:
            severity: critical
          annotations:
            description: Each failover pauses scheduling. {{ with printf "topk by (failover) (1, yarn_cluster_failover_timestamp_seconds{yarn_cluster=%q} > time() - 7200)" $labels.yarn_cluster | query -}} Likely causes, latest first:{{ range . | sortByLabel "failover" }} {{ .Labels.cause }} at {{ (.Value | toTime).Format "15:04" }} UTC;{{ end }} the status page has the evidence. {{- else }}Look for an oversized state-store write, trouble in ZooKeeper or long GC pauses.{{ end }}
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnresourcemanagerflapping
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: The ResourceManager has failed over {{ $value }} times in two hours
        - alert: YarnStateStoreStalled
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              yarn_state_store_stalled == 1
              or 0 * (avg_over_time(yarn_state_store_stalled[10m]) > 0.5) unless on (yarn_cluster) (yarn_state_store_stalled and changes(yarn_state_store_stalled[1h]) < 3)
            )
          for: 1m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "topk(1, yarn_state_store_suspect{yarn_cluster=%q, confirmed=''true''} or on () yarn_state_store_suspect{yarn_cluster=%[1]q}) or yarn_cluster:yarn_notice:info{yarn_cluster=%[1]q, condition=''state_store_stalled''}" $labels.yarn_cluster | query | sortByLabel "condition" }}{{ with .Labels -}} {{ if .application }}{{ if eq .confirmed "true" }}Confirmed{{ else }}Unconfirmed{{ end }} suspect: {{ .application }} {{- with .attempt }}, attempt {{ . }}{{ end }}{{ with .user }}, user {{ printf "%q" . }}{{ end }} {{- with .am_host }}, ApplicationMaster on {{ printf "%q" . }}{{ end }}{{ with .am_container }} in {{ . }}{{ end }}. {{ else -}} The exporter says: {{ .summary }}. {{ with .first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end }}{{ end -}} While it stalls, no application can start or finish. Kill nothing but a confirmed suspect.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnstatestorestalled
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ if $value }}The ResourceManager cannot write to its state store{{ else }}The state store had stalled, and may again{{ end }}'
        - alert: YarnAppsStuckSaving
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              last_over_time(yarn_cluster_apps_new_saving[3m]) > 0
                unless last_over_time(yarn_state_store_oldest_pending_write_seconds[3m])
                  < on (yarn_cluster) group_left () yarn_cluster:pending_write_seconds:threshold
                unless changes(yarn_state_store_commits_total[3m]) > 0
              or count without (application, user) (yarn_state_store_stuck_application)
            )
          for: 5m
          keep_firing_for: 30s
          labels:
            severity: warning
          annotations:
            description: '{{ with printf "group by (application) (yarn_state_store_stuck_application{yarn_cluster=%q})" $labels.yarn_cluster | query -}} The state store has given up their writes, and saves others. Killing them cures it:{{ range . | sortByLabel "application" }} {{ .Labels.application }}{{ end }}. {{- else }}They cannot start until the state store has saved them. Check the store and the active ResourceManager''s log.{{ end }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnappsstucksaving
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ $value }} applications wait to be saved'
        - record: rm_id:yarn_resourcemanager_fit:info
          expr: |
            group by (yarn_cluster, rm_id) (
              yarn_resourcemanager_active == 1
              or yarn_resourcemanager_ha_state{state=~"(?i)standby"} unless ignoring (state) yarn_resourcemanager_zookeeper_connected == 0
            )
        - alert: YarnStandbyMissing
          expr: |
            topk by (yarn_cluster, rm_id) (1, group without (job, instance, pod) (last_over_time(yarn_resourcemanager_up[1h])))
            and on (yarn_cluster, rm_id) (
              last_over_time(yarn_resourcemanager_up[3m]) and on (yarn_cluster, job, instance) last_over_time(yarn_cluster_active_resourcemanagers[3m]) > 0
            )
            unless on (yarn_cluster, rm_id) rm_id:yarn_resourcemanager_fit:info
          for: 10m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=''standby_down''}" $labels.yarn_cluster | query }}The exporter says: {{ .Labels.summary }}. {{- else }}It is down, not in standby, or cut off from ZooKeeper.{{ end }} Start or restart it before the active one fails.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnstandbymissing
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: ResourceManager {{ $labels.rm_id }} could not take over
        - alert: YarnZooKeeperUnreachable
          expr: |
            topk by (yarn_cluster, server) (1, group without (job, instance, pod) (last_over_time(yarn_zookeeper_up[1h])))
            and on (yarn_cluster, server) max by (yarn_cluster, server) (last_over_time(yarn_zookeeper_up[3m])) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            description: Without a majority of the servers no ResourceManager stays active. Bring it back before another fails.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnzookeeperunreachable
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: ZooKeeper server {{ $labels.server }} does not answer
        - alert: YarnZnodeNearLimit
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              last_over_time(yarn_state_store_largest_znode_ratio[3m]) > on (yarn_cluster) group_left () yarn_cluster:znode_ratio:threshold
              or last_over_time(yarn_state_store_largest_listing_ratio[3m]) > on (yarn_cluster) group_left () yarn_cluster:znode_ratio:threshold
            )
          for: 10m
          labels:
            severity: warning
          annotations:
            description: Past the limit a write stalls the ResourceManager, and a listing breaks its recovery. Cap diagnostics, or keep fewer finished applications.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnznodenearlimit
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: A znode or child listing of the state store is at {{ $value | humanizePercentage }} of jute.maxbuffer
    - name: yarn-compat
      rules:
        - record: yarn_node:yarn_in_service:info
          expr: |
            group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} unless on (yarn_cluster) yarn_node:yarn_state:info)
            unless on (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"} or yarn_node:yarn_retired:info)
          labels:
            from: workers
        - record: yarn_node:yarn_out_of_order:info
          expr: |
            group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
              up == 0 and on (yarn_cluster, job, instance) instance:yarn_silent_target:info offset 1m
              and on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}
              unless on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
            ))
          labels:
            from: silence
        - record: instance:yarn_containers_failed:4m
          expr: max by (yarn_cluster, job, instance) (increase(yarn_nodemanager_containers_total{result="failed"}[4m]) > 0)
          labels:
            figure: number
        - record: instance:yarn_containers_failed:4m
          expr: |
            max by (yarn_cluster, job, instance) (
              sum without (result) (increase(yarn_nodemanager_containers_total{result="failed"}[4m]))
              / (sum without (result) (increase(yarn_nodemanager_containers_total[4m])) > 0)
            )
          labels:
            figure: share
        - record: yarn_cluster:yarn_containers_failed:sum4m
          expr: sum by (yarn_cluster, figure) (instance:yarn_containers_failed:4m)
        - record: yarn_cluster:yarn_other_busy_nodes:count
          expr: count by (yarn_cluster) (instance:yarn_containers_failed:4m{figure="share"}) - 1
        - record: instance:yarn_containers_failed:uncompared
          expr: |
            increase(yarn_nodemanager_containers_total{result="failed"}[150s]) > 0
            and increase(yarn_nodemanager_containers_total{result="failed"}[150s] offset 90s) > 0
            unless on (yarn_cluster, job, instance) (yarn_nodemanager_container_ends_total{cause="succeeded"} and on (yarn_cluster) yarn_cluster_compared_workers >= 3)
        - record: instance:yarn_containers_failed:suspect
          expr: |
            instance:yarn_containers_failed:4m and on (yarn_cluster, job, instance) instance:yarn_containers_failed:4m{figure="share"} >= 0.5
            and on (yarn_cluster, job, instance) instance:yarn_containers_failed:uncompared
        - record: yarn_node:yarn_black_hole:bool
          expr: |
            group by (yarn_cluster, yarn_node) (yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) count by (yarn_cluster, job, instance) (
              instance:yarn_containers_failed:suspect > on (yarn_cluster, figure) group_left ()
                max by (yarn_cluster, figure) (yarn_cluster:yarn_containers_failed:sum4m) / on (yarn_cluster) group_left ()
                (max by (yarn_cluster) (yarn_cluster:yarn_other_busy_nodes:count) / on (yarn_cluster) group_left () yarn_cluster:black_hole_factor:threshold + 1)
            ) == 2 and on (yarn_cluster, job, instance)
              instance:yarn_containers_failed:suspect{figure="number"} >= on (yarn_cluster) group_left () yarn_cluster:black_hole_failures:threshold)
          labels:
            from: counters
        - record: instance:yarn_shuffle:last_up_timestamp_seconds
          expr: timestamp(yarn_shuffle_up) unless (yarn_shuffle_up == 0 unless on (yarn_cluster, job, instance) yarn_node_maintenance == 1)
        - record: instance:yarn_shuffle_down:seconds
          expr: |
            timestamp(yarn_shuffle_up) - 5 - on (yarn_cluster, job, instance, aux_service) group_left ()
              max by (yarn_cluster, job, instance, aux_service) (last_over_time(instance:yarn_shuffle:last_up_timestamp_seconds[2h])
                and on (yarn_cluster, job, instance, aux_service) instance:yarn_shuffle_down:info offset 1m)
            and on (yarn_cluster, job, instance, aux_service) instance:yarn_shuffle_down:info
            unless yarn_shuffle_down_seconds
          labels:
            from: history
        - record: yarn_node:yarn_out_of_order:info
          expr: |
            group by (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
              instance:yarn_enforced_unhealthy:info or instance:yarn_reported_unhealthy:info or instance:yarn_nodemanager_down:info
            ) unless on (yarn_cluster, job, instance) (last_over_time(yarn_node_ready[3m]) unless on (yarn_cluster) yarn_cluster_active_resourcemanagers == 0))
          labels:
            from: verdict
        - record: instance:yarn_status:code
          expr: |
            max by (yarn_cluster, job, instance) (
              3 * instance:yarn_unhealthy:info
              or 4 * instance:yarn_nodemanager_down:info
              or on (yarn_cluster, job, instance) 2 * (yarn_node_ready == bool 0) > 0
              or on (yarn_cluster, job, instance) 3 * instance:yarn_reported_unhealthy:info
              or on (yarn_cluster, job, instance) 0 * yarn_node_healthy unless on (yarn_cluster, job, instance) yarn_nodemanager_request_error{api="info"}
            ) unless on (yarn_cluster, job, instance) yarn_node_status
        - record: instance:yarn_condition:blocks
          expr: |
            (
              last_over_time(yarn_node_condition[3m]) and on (yarn_cluster, job, instance) last_over_time(yarn_node_ready[3m]) == 0
              or 0 * last_over_time(yarn_node_condition[3m])
            )
            unless last_over_time(yarn_node_condition_blocking[5m])
        - record: instance:yarn_earlier_notice:since
          expr: |
            yarn_node_trouble_info * on (yarn_cluster, job, instance, condition) group_left ()
              max by (yarn_cluster, job, instance, condition) (yarn_node_condition_start_timestamp_seconds)
            or 0 * yarn_node_trouble_info
          labels:
            first_step: follow the cure on its status page
        - record: instance:yarn_earlier_notice:since
          expr: |
            0 * label_replace(kind:yarn_dirs_spare:none < 0, "summary", "Too many of its $1 directories are full or have errors", "kind", "(.*)")
          labels:
            condition: unhealthy
            first_step: free or repair them
        - record: instance:yarn_earlier_notice:since
          expr: label_replace(yarn_script_healthy == 0, "summary", "Its health script \"$1\" fails", "script", "(.*)")
          labels:
            condition: unhealthy
            first_step: fix what it reports
        - record: instance:yarn_earlier_notice:since
          expr: 0 * instance:yarn_reported_unhealthy:info unless instance:yarn_unhealthy:info
          labels:
            condition: unhealthy
            summary: Its NodeManager says so, although the exporter sees no fault now
        - record: instance:yarn_earlier_notice:since
          expr: |
            0 * label_replace(label_replace(label_join(yarn_node_disk_filler_info, "summary", " of user ", "application", "user"),
              "summary", "$1 is what fills the disk", "summary", "(.*)"), "first_step", "run yarn application -kill $1, if it still runs", "application", "(.*)")
            unless on (yarn_cluster, job, instance) (yarn_node_notice_start_timestamp_seconds or yarn_node_last_episode_info)
          labels:
            condition: disk_filler
        - record: instance:yarn_earlier_notice:since
          expr: |
            0 * label_replace(count_values without () ("killed", yarn_node_last_episode_containers_killed > 0),
              "summary", "Containers that YARN has killed: $1", "killed", "(.*)")
            unless on (yarn_cluster, job, instance) (yarn_node_notice_start_timestamp_seconds or yarn_node_last_episode_info)
          labels:
            condition: unhealthy
        - record: yarn_node:yarn_notice:since
          expr: |
            (instance:yarn_earlier_notice:since unless on (yarn_cluster, job, instance, condition) yarn_node_notice_start_timestamp_seconds)
            * on (yarn_cluster, job, instance) group_left (yarn_node) topk by (yarn_cluster, job, instance) (1,
              yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) instance:yarn_earlier_notice:since)
          labels:
            from: earlier
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * group by (yarn_cluster, yarn_node, summary) (
              label_replace(yarn_cluster_node_health_report, "summary", "Its health report is of the class $1", "class", "(.*)")
            )
            unless on (yarn_cluster, yarn_node) yarn_node_notice_start_timestamp_seconds
          labels:
            condition: unhealthy
            from: report
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * (yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) instance:yarn_containers_failed:suspect)
            unless on (yarn_cluster, job, instance) yarn_node_condition{condition=~"containers_cannot_start|starts_refused"}
          labels:
            condition: containers_fail_here
            first_step: stop its NodeManager, unless its status page shows a quick cure
            from: counters
            summary: Half or more of its containers have failed in the last 4 minutes
        - record: yarn_cluster:yarn_notice:info
          expr: |
            (
              label_replace(group by (yarn_cluster, cause) (yarn_cluster_no_active_cause), "summary", "a standby is in the way, for the reason $1", "cause", "(.*)")
              or label_replace(max by (yarn_cluster, server) (yarn_zookeeper_up) == 0, "summary", "ZooKeeper $1 does not answer", "server", "(.*)")
              or label_replace(group by (yarn_cluster, application) (yarn_state_store_suspect), "summary", "the store had stalled on $1", "application", "(.*)")
            )
            unless on (yarn_cluster) yarn_cluster_trouble_info{condition="no_active_resourcemanager"}
          labels:
            condition: no_active_resourcemanager
        - record: yarn_cluster:yarn_notice:info
          expr: |
            label_replace(group by (yarn_cluster, cause) (yarn_state_store_stall_cause), "summary", "the likely cause is $1", "cause", "(.*)")
            unless on (yarn_cluster) yarn_cluster_trouble_info{condition="state_store_stalled"}
          labels:
            condition: state_store_stalled
            first_step: follow the runbook, and kill nothing before a suspect is confirmed
    - name: yarn-fleet
      rules:
        - record: yarn_cluster:yarn_unhealthy:sum
          expr: sum by (yarn_cluster) (1 - yarn_node_healthy)
          labels:
            judge: exporter
        - record: yarn_cluster:yarn_unhealthy:sum
          expr: sum by (yarn_cluster) (1 - yarn_nodemanager_reported_healthy)
          labels:
            judge: nodemanager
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
              4 * yarn_node:yarn_state:info{state!~"RUNNING|UNHEALTHY"} unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
              or 3 * yarn_node:yarn_state:info{state="UNHEALTHY"}
              or 2 * yarn_node:yarn_compared:info{condition=~"containers_fail_here|unreachable"}
            )
            unless on (yarn_cluster, yarn_node) (yarn_node:yarn_retired:info or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"})
        - record: yarn_node:yarn_status:code
          expr: |
            max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_seen_by_cluster:code or yarn_node:yarn_watched:info{instance=""} * 0
              or yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (instance:yarn_status:code)
              or yarn_node:yarn_watched:info{instance!=""}
            )
            unless on (yarn_cluster, yarn_node) (yarn_node:yarn_watched:info and on (yarn_cluster) (yarn_cluster_elastic == 1 and on (yarn_cluster) yarn_cluster_nodes)
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})
    - name: yarn-inventory
      rules:
        - record: instance:yarn_exporter:last_seen_timestamp_seconds
          expr: |
            topk by (yarn_cluster, job, instance) (1, max without (hadoop_version, scripts_policy, exported_yarn_node, yarn_cluster_id) (
              label_replace(timestamp(yarn_node_info) and on (yarn_cluster, job, instance) yarn_node_maintenance == 1, "yarn_role", "maintenance", "", "")
              or on (yarn_cluster, job, instance) label_replace(timestamp(yarn_node_info), "yarn_role", "worker", "", "")
              or label_replace(timestamp(yarn_cluster_info), "yarn_role", "cluster", "", "")
              or last_over_time(instance:yarn_exporter:last_seen_timestamp_seconds[1h])
                >= on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (up * (time() - 86400))
            ))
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
        - record: instance:yarn_reported_unhealthy:info
          expr: group without () (last_over_time(yarn_nodemanager_reported_healthy[3m]) == 0)
        - record: instance:yarn_enforced_unhealthy:info
          expr: group without () (last_over_time(yarn_node_enforced_healthy[3m]) == 0)
        - record: yarn_node:yarn_state:info
          expr: group by (yarn_cluster, yarn_node, state) (yarn_cluster_node_state or on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state[3m]))
        - record: yarn_node:yarn_retired:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              last_over_time(yarn_cluster_node_state{state=~"DECOMMISSIONING|DECOMMISSIONED"}[1d])
              or last_over_time(yarn_cluster_node_state{state="SHUTDOWN"}[1d]) and on (yarn_cluster) last_over_time(yarn_cluster_elastic[1h]) == 1
            )
            unless on (yarn_cluster, yarn_node) yarn_cluster_node_state{state=~"RUNNING|UNHEALTHY"}
            unless on (yarn_cluster, yarn_node) (last_over_time(yarn_cluster_node_state{state!~"DECOMMISSION.+|SHUTDOWN"}[3m])
              unless on (yarn_cluster, yarn_node) yarn_cluster_node_state{state=~"DECOMMISSION.+|SHUTDOWN"})
        - record: yarn_node:yarn_gone:info
          expr: |
            group by (yarn_cluster, yarn_node, state) (
              yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}
              or last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED|MISSING"}[3m]) unless on (yarn_cluster, yarn_node) yarn_cluster_node_state
            )
            unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
        - record: yarn_cluster:yarn_dead_host_listed:seconds
          expr: 4 / 3 * max by (yarn_cluster) (yarn_nodemanager_expiry_interval_seconds)
        - record: yarn_cluster:yarn_known:info
          expr: group by (yarn_cluster) (up) or group by (yarn_cluster) (yarn_node_info) or group by (yarn_cluster) (yarn_cluster_info)
        - record: instance:yarn_target_down:info
          expr: |
            instance:yarn_silent_target:info{instance=~".+:(10842|10888)"}
            or instance:yarn_silent_target:info and on (job) sum by (job) (job:yarn_exporters_up:count) >= sum by (job) (job:yarn_targets_up:count)
            or instance:yarn_silent_target:info{yarn_cluster!=""}
              and on (yarn_cluster, job) count by (yarn_cluster, job) (instance:yarn_silent_target:info) > 1
              and on (yarn_cluster, job) job:yarn_targets_up:count == 0
              unless on (yarn_cluster) yarn_cluster:yarn_exporters:count{yarn_role="worker"}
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
            topk by (yarn_cluster) (1, group by (yarn_cluster, instance) (
              yarn_cluster_nodes
              or on (yarn_cluster) yarn_cluster_info
              or on (yarn_cluster) (yarn_node_info unless on (yarn_cluster, job, instance) node_textfile_mtime_seconds)
              or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
              or on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds
            ))
        - record: yarn_node:yarn_watched:info
          expr: |
            (group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role!="cluster"})
            or topk by (yarn_cluster, yarn_node) (1, group without (job, instance, pod, nodemanager, state) (
              last_over_time(yarn_cluster_node_state[1h])
              and on (yarn_cluster, yarn_node) (yarn_node:yarn_state:info unless on (yarn_cluster, yarn_node) instance:yarn_exporter:last_seen_timestamp_seconds)
            )))
            unless on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
        - record: instance:yarn_excused:info
          expr: |
            group by (yarn_cluster, job, instance) (
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
              or instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} and on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
            )
        - record: yarn_node:yarn_unhealthy:bool
          expr: |
            max by (yarn_cluster, yarn_node) (
              group without () (instance:yarn_exporter:last_seen_timestamp_seconds)
                * on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance)
                (instance:yarn_unhealthy:info or instance:yarn_reported_unhealthy:info or 0 * last_over_time(yarn_node_healthy[3m]))
              or yarn_node:yarn_state:info{state="UNHEALTHY"}
              or 0 * (yarn_node:yarn_state:info{state="RUNNING"} unless on (yarn_cluster, yarn_node) instance:yarn_exporter:last_seen_timestamp_seconds)
            )
        - record: instance:yarn_worker_silent:info
          expr: |
            group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} and on (yarn_cluster, job, instance)
              instance:yarn_silent_target:info unless on (yarn_cluster, yarn_node) (yarn_node:yarn_gone:info or yarn_node:yarn_retired:info))
            unless on (yarn_cluster, yarn_node) (instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster) yarn_cluster_elastic == 1
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})
            unless on (yarn_cluster, job, instance) (time() - instance:yarn_exporter:last_seen_timestamp_seconds < on (yarn_cluster) group_left ()
              max by (yarn_cluster) (max_over_time(yarn_cluster:yarn_dead_host_listed:seconds[1h]) or on (yarn_cluster) 800 * yarn_cluster:yarn_known:info)
              and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"})
        - record: instance:yarn_worker_blind:info
          expr: |
            group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="worker"} and on (yarn_cluster, job, instance) (
              last_over_time(yarn_nodemanager_request_error[3m]) unless on (yarn_cluster, job, instance) yarn_nodemanager_up
              or up == 1 unless on (yarn_cluster, job, instance) yarn_node_info
            ))
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
        - record: yarn_cluster:unusable_ratio:threshold
          expr: |
            yarn:threshold:unusable_ratio{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:unusable_ratio{yarn_cluster=""}))
        - record: yarn_cluster:unusable_nodes:threshold
          expr: |
            yarn:threshold:unusable_nodes{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:unusable_nodes{yarn_cluster=""}))
        - record: yarn_cluster:expected_nodes:threshold
          expr: |
            yarn:threshold:expected_nodes{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:expected_nodes{yarn_cluster=""}))
        - record: yarn_cluster:shuffle_outage_nodes:threshold
          expr: |
            yarn:threshold:shuffle_outage_nodes{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:shuffle_outage_nodes{yarn_cluster=""}))
        - record: yarn_cluster:shuffle_answered_ratio:threshold
          expr: |
            yarn:threshold:shuffle_answered_ratio{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:shuffle_answered_ratio{yarn_cluster=""}))
        - record: yarn_cluster:unobserved_ratio:threshold
          expr: |
            yarn:threshold:unobserved_ratio{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:unobserved_ratio{yarn_cluster=""}))
        - record: yarn_cluster:cluster_full_seconds:threshold
          expr: |
            yarn:threshold:cluster_full_seconds{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:cluster_full_seconds{yarn_cluster=""}))
        - record: yarn_cluster:dir_full_seconds:threshold
          expr: |
            yarn:threshold:dir_full_seconds{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:dir_full_seconds{yarn_cluster=""}))
        - record: yarn_cluster:dir_headroom_ratio:threshold
          expr: |
            yarn:threshold:dir_headroom_ratio{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:dir_headroom_ratio{yarn_cluster=""}))
        - record: yarn_cluster:failovers:threshold
          expr: |
            yarn:threshold:failovers{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:failovers{yarn_cluster=""}))
        - record: yarn_cluster:verdict_changes:threshold
          expr: |
            yarn:threshold:verdict_changes{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:verdict_changes{yarn_cluster=""}))
        - record: yarn_cluster:pending_write_seconds:threshold
          expr: |
            yarn:threshold:pending_write_seconds{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:pending_write_seconds{yarn_cluster=""}))
        - record: yarn_cluster:znode_ratio:threshold
          expr: |
            yarn:threshold:znode_ratio{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:znode_ratio{yarn_cluster=""}))
        - record: yarn_cluster:maintenance_seconds:threshold
          expr: |
            yarn:threshold:maintenance_seconds{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:maintenance_seconds{yarn_cluster=""}))
        - record: yarn_cluster:black_hole_failures:threshold
          expr: |
            yarn:threshold:black_hole_failures{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:black_hole_failures{yarn_cluster=""}) or vector(6))
        - record: yarn_cluster:black_hole_factor:threshold
          expr: |
            yarn:threshold:black_hole_factor{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:black_hole_factor{yarn_cluster=""}) or vector(3))
        - record: yarn_cluster:starving_ratio:threshold
          expr: |
            yarn:threshold:starving_ratio{yarn_cluster!=""}
            or on (yarn_cluster) yarn_cluster:yarn_known:info * scalar(max(yarn:threshold:starving_ratio{yarn_cluster=""}) or vector(0.25))
    - name: yarn-node
      interval: 15s
      rules:
        - record: instance:yarn_nodemanager_down:info
          expr: group without () (last_over_time(yarn_nodemanager_up[3m]) == 0)
        - record: instance:yarn_condition:blocks
          expr: yarn_node_condition_blocking or last_over_time(yarn_node_condition_blocking[3m]) unless on (yarn_cluster, job, instance) yarn_node_info
        - record: instance:yarn_relapse:info
          expr: |
            yarn_node_condition_blocking == 1 and changes(yarn_node_condition_start_timestamp_seconds[1h]) > 0 and (
              yarn_node_condition_start_timestamp_seconds == yarn_node_condition_start_timestamp_seconds offset 5m
              or yarn_node_condition_start_timestamp_seconds
                == yarn_node_condition_start_timestamp_seconds{condition=~"containers_cannot_start|starts_refused"} offset 1m
            )
        - record: instance:yarn_not_ready:bool
          expr: instance:yarn_condition:blocks == 1 or 0 * last_over_time(instance:yarn_relapse:info[15m])
        - record: yarn_node:yarn_compared:info
          expr: |
            group by (yarn_cluster, yarn_node, condition) (
              yarn_cluster_node_condition or last_over_time(yarn_cluster_node_condition[3m]) unless on (yarn_cluster) yarn_cluster_workers
            )
            unless on (yarn_cluster, yarn_node, condition) (
              last_over_time(yarn_cluster_node_condition{condition="unreachable"}[3m]) and on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
              unless on (yarn_cluster, yarn_node) yarn_node_info
            )
        - record: yarn_node:yarn_compared_relapse:info
          expr: |
            yarn_node:yarn_compared:info and count_over_time(yarn_node:yarn_compared:info[3m:1m]) >= 3
            and count_over_time((yarn_node:yarn_compared:info and yarn_node:yarn_compared:info offset 1m unless yarn_node:yarn_compared:info offset 2m)[1h:1m]) > 1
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
            0 * topk by (yarn_cluster, yarn_node, condition) (1, label_replace(
              group without (job, instance) (yarn_cluster_node_trouble_info), "summary", "Compared with the other workers: $1", "summary", "(.*)"
            ))
          labels:
            from: comparison
        - record: yarn_node:yarn_notice:since
          expr: 0 * topk by (yarn_cluster, yarn_node) (1, group without (job, instance) (yarn_cluster_node_disk_filler_info))
          labels:
            condition: disk_filler
            from: cluster
        - record: yarn_node:yarn_notice:since
          expr: |
            0 * label_replace(yarn_node:yarn_state:info{state=~"UNHEALTHY|LOST|REBOOTED|MISSING"}, "summary", "The ResourceManager has it as $1", "state", "(.*)")
            unless on (yarn_cluster, yarn_node) yarn_node_notice_start_timestamp_seconds
          labels:
            condition: listed
            from: resourcemanager
        - record: yarn_node:yarn_unhealthy:confirmed
          expr: |
            group by (yarn_cluster, yarn_node) (
              instance:yarn_exporter:last_seen_timestamp_seconds and on (yarn_cluster, job, instance) (
                last_over_time(yarn_nodemanager_reported_healthy[3m]) == 0 or increase(yarn_node_episode_containers_killed_total[150s]) > 0
                or max_over_time(yarn_node_healthy[4m]) == 0 and on (yarn_cluster, job, instance) instance:yarn_unhealthy:info offset 4m
              )
              or yarn_node:yarn_state:info{state="UNHEALTHY"}
            )
        - record: yarn_node:yarn_unhealthy:changes1h
          expr: changes(yarn_node:yarn_unhealthy:bool[1h]) > 0
        - alert: YarnNodeUnhealthy
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (yarn_node:yarn_unhealthy:bool and (
              yarn_node:yarn_unhealthy:confirmed
              or yarn_node:yarn_unhealthy:changes1h > 2 and avg_over_time(yarn_node:yarn_unhealthy:bool[40m]) > 0.1
              or yarn_node:yarn_unhealthy:confirmed offset 30s and yarn_node:yarn_unhealthy:confirmed offset 90s
            ))
          for: 1m
          keep_firing_for: 15s
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''unhealthy|disk_filler|listed''}" $labels.yarn_cluster $labels.yarn_node | query | sortByLabel "first_step" -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The status page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunhealthy
            status_url: http://{{ with $labels.instance }}{{ . }}{{ else }}{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}{{ end }}/
            summary: '{{ $labels.yarn_node }} {{ if $value }}is unhealthy{{ else }}was unhealthy, and has recovered for now{{ end }}'
        - record: yarn_node:yarn_still_gone:info
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info
            unless on (yarn_cluster, job, instance) (last_over_time(instance:yarn_nodemanager_down:info[2m]) unless instance:yarn_nodemanager_down:info)
            unless on (yarn_cluster, yarn_node) (
              last_over_time(yarn_node:yarn_compared:info{condition="unreachable"}[2m]) unless yarn_node:yarn_compared:info
            )
        - alert: YarnNodeLost
          expr: yarn_node:yarn_still_gone:info and on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
          for: 3m
          labels:
            severity: warning
          annotations:
            description: Its heartbeats stopped without a clean shutdown. Bring the host and its NodeManager back, or decommission it.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelost
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: The ResourceManager has lost {{ $labels.yarn_node }}
        - alert: YarnNodeMissing
          expr: yarn_node:yarn_still_gone:info unless on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
          for: 10m
          labels:
            severity: warning
          annotations:
            description: It has not registered since a failover or restart, and YARN will never call it LOST. Start its NodeManager, or decommission it.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemissing
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ $labels.yarn_node }} is missing from the ResourceManager''s list'
        - alert: YarnNodeManagerDown
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (
              instance:yarn_nodemanager_down:info or instance:yarn_not_ready:bool{condition="nodemanager_down"} == 0
            )
          for: 4m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, instance=%q, condition=~''nodemanager_down|restart_loop''})" $labels.yarn_cluster $labels.instance | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}{{ if $value }}Start it, and read in its log why it stopped. {{ end }}{{ end -}} While it is down its shuffle data is out of reach, though the ResourceManager may still say RUNNING.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerdown
            status_url: http://{{ $labels.instance }}/
            summary: The NodeManager on {{ $labels.yarn_node }} {{ if $value }}is down{{ else }}was down, and is back for now{{ end }}
        - alert: YarnNodeManagerRestarting
          expr: |
            yarn_node:yarn_watched:info
            and on (yarn_cluster, job, instance) (yarn_node_condition{condition="restart_loop"} or changes(yarn_nodemanager_start_timestamp_seconds[10m]) >= 3)
            unless on (yarn_cluster, job, instance) (changes(yarn_nodemanager_up[15m]) < 2 and on (yarn_cluster, job, instance) instance:yarn_nodemanager_down:info)
            unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}[15m])
          keep_firing_for: 10m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, instance=%q, condition=''restart_loop''})" $labels.yarn_cluster $labels.instance | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}Read in its log why it stops. {{ end -}} Without recovery, each start costs its containers.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerrestarting
            status_url: http://{{ $labels.instance }}/
            summary: The NodeManager on {{ $labels.yarn_node }} has been restarting again and again
        - alert: YarnNodeUnreachable
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_compared:info{condition="unreachable"} or 0 * last_over_time(yarn_node:yarn_compared_relapse:info{condition="unreachable"}[15m])
            )
          for: 2m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=''unreachable''}" $labels.yarn_cluster $labels.yarn_node | query | sortByLabel "first_step" -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} {{ if $value }}Masters cannot start containers there, or tasks cannot fetch its output.{{ else }}Check its network and its load.{{ end }}'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunreachable
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
            summary: '{{ $labels.yarn_node }} {{ if $value }}is out of reach{{ else }}was out of reach more than once, and answers for now{{ end }}'
        - record: yarn_node:yarn_black_hole:bool
          expr: |
            max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
                max by (yarn_cluster, job, instance) (instance:yarn_not_ready:bool{condition=~"containers_cannot_start|starts_refused"})
              or yarn_node:yarn_compared:info{condition="containers_fail_here"}
              or 0 * last_over_time(yarn_node:yarn_compared_relapse:info{condition="containers_fail_here"}[15m])
            )
        - alert: YarnNodeBlackHole
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (yarn_node:yarn_black_hole:bool)
            unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_enforced_unhealthy:info[5m])
            unless on (yarn_cluster) yarn_cluster_condition_blocking{condition="work_fails_everywhere"} == 1
          for: 75s
          labels:
            severity: critical
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~''containers_cannot_start|starts_refused''} or on () yarn_node:yarn_notice:since{yarn_cluster=%[1]q, yarn_node=%[2]q, condition=''containers_fail_here''}" $labels.yarn_cluster $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} One such node fails jobs across the cluster.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeblackhole
            status_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q} and on (yarn_cluster) yarn_node:yarn_compared:info{yarn_node=%q, condition='containers_fail_here'}" $labels.yarn_cluster $labels.yarn_node | query }}{{ .Labels.instance }}{{ else }}{{ $labels.instance }}{{ end }}/
            summary: '{{ $labels.yarn_node }} {{ if $value }}is a black hole: YARN keeps sending it containers, and they fail {{- else }}has been a black hole more than once, and works for now{{ end }}'
    - name: yarn-node-slow
      rules:
        - alert: YarnNodeNotReady
          expr: |
            instance:yarn_not_ready:bool{condition!~"unhealthy|nodemanager_down|restart_loop|containers_cannot_start|starts_refused|disk_filling"}
            unless on (yarn_cluster, job, instance) (instance:yarn_excused:info or instance:yarn_nodemanager_down:info or yarn_node_condition{condition="restart_loop"})
            unless on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=%q, instance=%q} or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=%[2]q, yarn_node=%[4]q}" $labels.yarn_cluster $labels.condition $labels.instance $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The status page has the evidence.'
            recovered: '{{ eq $value 0.0 }}'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodenotready
            status_url: http://{{ $labels.instance }}/
            summary: '{{ or $labels.yarn_node $labels.instance }} {{ if $value }}cannot take work{{ else }}takes work for now, after a relapse{{ end }}: {{ $labels.condition }}'
        - record: instance:yarn_warning_excused:info
          expr: |
            yarn_node_condition{condition="containers_failing"} and on (yarn_cluster)
              count by (yarn_cluster) (yarn_node_condition{condition="containers_failing"}) >= 2
                > on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_exporters:count{yarn_role="worker"}) / 3
            or yarn_node_condition{condition=~"containers_failing|starts_refused"} and on (yarn_cluster, job, instance)
              sum by (yarn_cluster, job, instance) (increase(yarn_nodemanager_container_ends_total{cause!~"succeeded|stopped"}[10m])) == 0
        - record: instance:yarn_warning_excused:info
          expr: |
            instance:yarn_condition:blocks == 0 and on (yarn_cluster, job, instance)
              (yarn_node_notice_start_timestamp_seconds and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:info{condition="containers_fail_here"})
          labels:
            because: black_hole
        - record: yarn_node:yarn_compared_warning:info
          expr: |
            label_replace(yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:info{condition="slow"}, "condition", "slow", "", "")
            or label_replace(yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:info{condition="config_differs"},
              "condition", "config_differs", "", "")
        - alert: YarnNodeDegraded
          expr: |
            instance:yarn_condition:blocks{condition!~"disk_filling|unhealthy|restart_loop|nodemanager_down"} == 0
            unless on (yarn_cluster, job, instance) (instance:yarn_excused:info or instance:yarn_condition:blocks == 1)
            unless on (yarn_cluster, job, instance, condition) last_over_time(instance:yarn_warning_excused:info[3m])
            or yarn_node:yarn_compared_warning:info
          for: 12m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=%q, instance=%q} or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=%[2]q, yarn_node=%[4]q}" $labels.yarn_cluster $labels.condition $labels.instance $labels.yarn_node | query -}} {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}} The status page has the evidence.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodedegraded
            status_url: http://{{ if eq $labels.condition "slow" "config_differs" -}} {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}{{ else }}{{ $labels.instance }}{{ end }}/
            summary: '{{ or $labels.yarn_node $labels.instance }} takes work, but has the warning {{ $labels.condition }}'
        - alert: YarnNodeHealthFlapping
          expr: |
            yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
              yarn_node:yarn_unhealthy:changes1h >= on (yarn_cluster) group_left () yarn_cluster:verdict_changes:threshold
              and changes(yarn_node:yarn_unhealthy:bool[25m]) > 0
            )
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: Each change can kill its containers. Free the disk that hovers at the limit and set a low watermark, or fix the script.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodehealthflapping
            status_url: http://{{ with $labels.instance }}{{ . }}{{ else }}{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}{{ end }}/
            summary: '{{ $labels.yarn_node }} changed between healthy and unhealthy {{ $value }} times in an hour'
        - alert: YarnShuffleDown
          expr: |
            avg_over_time(yarn_shuffle_up[10m]) < on (yarn_cluster) group_left () yarn_cluster:shuffle_answered_ratio:threshold
            and on (yarn_cluster, job, instance, aux_service) (instance:yarn_shuffle_down:info or changes(yarn_shuffle_up[10m]) > 2)
            unless on (yarn_cluster, job, instance) (instance:yarn_excused:info or instance:yarn_nodemanager_down:info and instance:yarn_nodemanager_down:info offset 2m)
          for: 10m
          labels:
            severity: warning
          annotations:
            description: Tasks that need this node's output stall and run again. Check the NodeManager's heap, GC and connection limit, then restart it.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffledown
            status_url: http://{{ $labels.instance }}/
            summary: Shuffle service {{ $labels.aux_service }} on {{ or $labels.yarn_node $labels.instance }} answers only now and then, or not at all
        - alert: YarnExporterDown
          expr: |
            instance:yarn_worker_silent:info
            or group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"})
              and on (yarn_cluster, job, instance) instance:yarn_silent_target:info
            or instance:yarn_target_down:info
              unless on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state!~"RUNNING|UNHEALTHY"}
              unless on (yarn_cluster) yarn_cluster_elastic == 1
          for: 7m
          labels:
            severity: warning
          annotations:
            description: Nothing that it watches can alert. Check the host, then the exporter's service.
            runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnexporterdown
            status_url: http://{{ $labels.instance }}/
            summary: The exporter at {{ $labels.instance }} does not answer
        - record: instance:yarn_textfile_stale:info
          expr: |
            group by (yarn_cluster, job, instance) (changes(node_textfile_mtime_seconds[3m]) == 0)
            unless on (yarn_cluster, job, instance) changes(yarn_health_exporter_collector_duration_seconds{collector="dirs"}[3m]) > 0
            unless on (yarn_cluster, job, instance) changes(node_textfile_mtime_seconds{file=~"(.*/)?yarn(_health.*)?[.]prom"}[3m]) > 0
        - alert: YarnVerdictUnknown
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
              last_over_time(yarn_node_info[3m]) unless on (yarn_cluster, job, instance) last_over_time(yarn_node_healthy[3m])
              or instance:yarn_worker_blind:info
              or instance:yarn_textfile_stale:info
            )
          for: 25m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_node_unknown_cause{yarn_cluster=%q, instance=%q}" $labels.yarn_cluster $labels.instance | query | sortByLabel "cause" -}} The exporter has no verdict, for the reason {{ .Labels.cause }}. Its status page says what to set. {{ else -}} {{ range printf "topk(1, yarn_nodemanager_request_error{yarn_cluster=%q, instance=%q})" $labels.yarn_cluster $labels.instance | query -}} Its requests to the NodeManager fail with {{ .Labels.cause }}. Check the exporter''s credentials and TLS flags. {{ else -}} Its metrics are gone, or are no longer rewritten. In textfile mode, check the timer and the file. {{ end }}{{ end -}} Until then a fault there may raise no alert.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictunknown
            status_url: http://{{ $labels.instance }}/
            summary: The health of {{ $labels.yarn_node }} is not known
        - alert: YarnConfigInvalid
          expr: last_over_time(yarn_config_valid[3m]) == 0 unless on (yarn_cluster, job, instance) instance:yarn_excused:info
          for: 5m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_config_error{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}} The file {{ printf "%q" .Labels.file }} has the error {{ .Labels.cause }}{{ with .Labels.key }} at the key {{ printf "%q" . }}{{ end }}. {{ end -}} A daemon may not start on it. Fix it before the next restart.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnconfiginvalid
            status_url: http://{{ $labels.instance }}/
            summary: The Hadoop configuration on {{ or $labels.yarn_node $labels.instance }} does not load
        - alert: YarnVerdictMismatch
          expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_nodemanager_verdict_mismatch{cause!="check_not_due"}[3m])
          for: 10m
          labels:
            severity: info
          annotations:
            description: '{{ range printf "yarn_nodemanager_verdict_mismatch{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}} The cause is {{ .Labels.cause }}. {{ end -}} The NodeManager has had time for a check of its own. Compare the two reports on the status page.'
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictmismatch
            status_url: http://{{ $labels.instance }}/
            summary: The NodeManager on {{ $labels.yarn_node }} and the exporter disagree on its health
        - alert: YarnConfigDrift
          expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_config_drift[3m])
          for: 1h
          labels:
            severity: info
          annotations:
            description: The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnconfigdrift
            status_url: http://{{ $labels.instance }}/
            summary: Health settings on {{ $labels.yarn_node }} changed after its NodeManager started
        - alert: YarnMaintenanceForgotten
          expr: |
            group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}) and on (yarn_cluster, job, instance)
              time() - (
                last_over_time(yarn_node_maintenance_start_timestamp_seconds[1d])
                or on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
              ) > on (yarn_cluster) group_left () yarn_cluster:maintenance_seconds:threshold
          for: 5m
          labels:
            severity: info
          annotations:
            description: No other alert counts it until its marker file is removed.
            runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnmaintenanceforgotten
            status_url: http://{{ $labels.instance }}/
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
