# Generated from ../*.yml by "UPDATE_GOLDEN=1 go test ./rules -run PrometheusRule".
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: yarn-health-exporter
spec:
  groups:
    - name: yarn-checks
      rules:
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
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "last_over_time(yarn_dir_failure{yarn_cluster=%q, job=%q, instance=%q, kind=%q, path=%q}[30m])" $labels.yarn_cluster $labels.job $labels.instance $labels.kind $labels.path | query | sortByLabel "cause" -}} Cause: {{ .Labels.cause }}. {{ end -}} Run `yarn_health_exporter check` there for the cure.'
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: YARN cannot use {{ $labels.kind }} directory {{ printf "%q" $labels.path }} on {{ $labels.instance }}
        - alert: YarnNodeLastSpareDisk
          expr: |
            min_over_time(yarn_dirs_spare[30m]) == 0
            and on (yarn_cluster, job, instance, kind) ALERTS{alertname="YarnDirBad", alertstate="firing"}
          labels:
            severity: warning
          annotations:
            description: It has lost as many as min-healthy-disks allows. Run `yarn_health_exporter check` there and restore the failed ones.
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: One more failed {{ $labels.kind }} directory makes {{ $labels.instance }} unhealthy
        - alert: YarnDirFilling
          expr: |
            path:yarn_dir_time_to_full:seconds < scalar(yarn:threshold:dir_full_seconds)
            and yarn_dir_headroom_bytes < scalar(yarn:threshold:dir_headroom_ratio) * yarn_dir_size_bytes
            and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          for: 20m
          keep_firing_for: 15m
          labels:
            severity: warning
          annotations:
            description: YARN will then stop using it. Run `yarn_health_exporter check --usage` there to see what is filling it.
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: Directory {{ printf "%q" $labels.path }} on {{ $labels.instance }} reaches YARN's limit in {{ $value | humanizeDuration }}
        - alert: YarnDirHazard
          expr: yarn_dir_hazard and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          for: 10m
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: YARN's own check can miss this and go on sending containers there. Repair the mount, or take the directory out of the configuration.
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: Directory {{ printf "%q" $labels.path }} on {{ $labels.instance }} has the hazard {{ $labels.hazard }}
        - alert: YarnScriptFailing
          expr: |
            group without (result) (yarn_script_healthy == 0 or yarn_script_result{result=~"error_ignored|killed"})
            and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          for: 15m
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: It prints ERROR, times out, is killed or cannot start. The status page has its output, and says whether YARN acts on it.
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: Health script {{ printf "%q" $labels.script }} fails on {{ $labels.instance }}
        - alert: YarnScriptStale
          expr: |
            time() - yarn_script_last_run_timestamp_seconds
              > (2 * yarn_script_interval_seconds + yarn_script_timeout_seconds or 2 * yarn_script_interval_seconds)
            and changes(yarn_script_last_run_timestamp_seconds[15m]) == 0
            and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          for: 10m
          labels:
            severity: warning
          annotations:
            description: The verdict rests on an old result. Look for a run that hangs on a mount or has no timeout.
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: Health script {{ printf "%q" $labels.script }} on {{ $labels.instance }} last ran {{ $value | humanizeDuration }} ago
        - alert: YarnScriptNotEnforced
          expr: |
            group without (cause) (yarn_script_enforced == 0 or yarn_script_ineffective)
            and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          for: 30m
          keep_firing_for: 5m
          labels:
            severity: info
          annotations:
            description: The node would keep taking work whatever the script found. `yarn_health_exporter check` says why.
            runbook_url: http://{{ $labels.instance }}/runbooks
            status_url: http://{{ $labels.instance }}/
            summary: YARN does not act on health script {{ printf "%q" $labels.script }} on {{ $labels.instance }}
    - name: yarn-cluster
      rules:
        - alert: YarnClusterCapacityLow
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () (
              count by (yarn_cluster) (group by (yarn_cluster, yarn_node) (
                yarn_node:yarn_unusable:bool == 1
                and min_over_time(yarn_node:yarn_unusable:bool[4m]) == 1
                and yarn_node:yarn_unusable:bool offset 4m == 1
              ))
              >= scalar(yarn:threshold:unusable_nodes)
              > scalar(yarn:threshold:unusable_ratio) * count by (yarn_cluster) (group by (yarn_cluster, yarn_node) (yarn_node:yarn_unusable:bool))
            )
          keep_firing_for: 10m
          labels:
            severity: critical
          annotations:
            description: 'They are unhealthy, down or lost, and not by plan. Look for what they share: a job that fills disks, a rack, a change. Among them:{{ range printf "topk(5, yarn_node:yarn_unusable:bool{yarn_cluster=%q} == 1)" $labels.yarn_cluster | query | sortByLabel "yarn_node" }} {{ .Labels.yarn_node }}{{ end }}.'
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: '{{ $value }} nodes cannot run containers'
        - alert: YarnTooFewNodes
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () (
              sum by (yarn_cluster) (
                group by (yarn_cluster, yarn_node, nodemanager) (
                  last_over_time(yarn_cluster_node_state{state=~"RUNNING|UNHEALTHY|DECOMMISSIONING"}[5m])
                )
                or on (yarn_cluster, yarn_node) group by (yarn_cluster, yarn_node) (
                  instance:yarn_worker:last_seen_timestamp_seconds
                  and on (yarn_cluster, job, instance) instance:yarn_maintenance:start_timestamp_seconds != 0
                )
                or 0 * group by (yarn_cluster) (yarn_cluster_nodes)
              )
              < min by (yarn_cluster) (
                yarn_cluster_expected_nodes
                or on (yarn_cluster) scalar(yarn:threshold:expected_nodes) * yarn_cluster:yarn_site:info
              )
            )
            and on (yarn_cluster) yarn_cluster_nodes
          for: 3m
          keep_firing_for: 10m
          labels:
            severity: critical
          annotations:
            description: The cluster has fewer than it is meant to have. Start the missing ones, or lower the expected count if they left for good.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: Only {{ $value }} NodeManagers are registered or in maintenance
        - alert: YarnShuffleOutage
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () count by (yarn_cluster) (
              group by (yarn_cluster, yarn_node) (
                yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
                  timestamp(yarn_shuffle_up) - instance:yarn_shuffle_down:start_timestamp_seconds
                    >= on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (
                      clamp_min(yarn_tez_fetch_failure_after_seconds, 60)
                      or on (yarn_cluster, job, instance) 120 * yarn_node:yarn_watched:info
                    )
                  and yarn_shuffle_up == 0
                  and (
                    max_over_time(yarn_shuffle_up[1h]) == 1
                    or yarn_shuffle_up and on (yarn_cluster, job, instance) yarn_nodemanager_up == 1
                      and on (yarn_cluster) ALERTS{alertname="YarnShuffleOutage"}
                  )
                )
              )
            )
            >= scalar(yarn:threshold:shuffle_outage_nodes)
          keep_firing_for: 10m
          labels:
            severity: critical
          annotations:
            description: Queries stall and can fail, while the ResourceManager may still call these nodes RUNNING. Start or restart their NodeManagers. Among them:{{ range printf "topk(5, group by (instance) (yarn_shuffle_up{yarn_cluster=%q} == 0))" $labels.yarn_cluster | query | sortByLabel "instance" }} {{ .Labels.instance }}{{ end }}.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: Shuffle has been down on {{ $value }} nodes for long enough to fail fetches
        - alert: YarnClusterUnobserved
          expr: |
            yarn_cluster:yarn_site:info and on (yarn_cluster) (
              instance:yarn_cluster_exporter:info
                unless on (yarn_cluster) (yarn_cluster_nodes or yarn_cluster_active_resourcemanagers != 1)
              or count by (yarn_cluster) (
                (instance:yarn_worker_silent:info or instance:yarn_worker_refused:info)
                unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="SHUTDOWN"}
              )
              >= scalar(yarn:threshold:unusable_nodes)
              > scalar(yarn:threshold:unobserved_ratio) * count by (yarn_cluster) (yarn_node:yarn_watched:info{instance!=""})
            )
          for: 5m
          keep_firing_for: 10m
          labels:
            severity: critical
          annotations:
            description: '{{ $c := $labels.yarn_cluster -}} {{ range printf "instance:yarn_cluster_exporter:info{yarn_cluster=%q} and up == 0" $c | query | sortByLabel "instance" }}The cluster exporter {{ .Labels.instance }} does not answer. {{ end -}} {{ range printf "yarn_config_valid{yarn_cluster=%q} == 0 and instance:yarn_cluster_exporter:info" $c | query | sortByLabel "instance" }}The configuration on {{ .Labels.instance }} does not load. {{ end -}} {{ range printf "count(instance:yarn_worker_silent:info{yarn_cluster=%q})" $c | query }}{{ .Value }} node exporters do not answer. {{ end -}} {{ range printf "group by (cause) (yarn_resourcemanager_request_error{yarn_cluster=%q})" $c | query | sortByLabel "cause" }}ResourceManager requests fail: {{ .Labels.cause }}. {{ end -}} {{ range printf "group by (cause) (yarn_nodemanager_request_error{yarn_cluster=%q} and on (job, instance) instance:yarn_worker_refused:info)" $c | query | sortByLabel "cause" }}NodeManager requests fail: {{ .Labels.cause }}. {{ end -}} Check the exporters, their credentials and the network. YARN itself may be fine.'
            runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: The cluster is out of sight, so its other alerts cannot fire
        - alert: YarnNoActiveResourceManager
          expr: yarn_cluster:yarn_site:info and on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
          for: 3m
          keep_firing_for: 5m
          labels:
            severity: critical
          annotations:
            description: '{{ $c := $labels.yarn_cluster -}} No application can start or get a container. {{ range printf "max by (rm_id) (yarn_resourcemanager_up{yarn_cluster=%q}) == 0" $c | query | sortByLabel "rm_id" }}ResourceManager {{ .Labels.rm_id }} does not answer. {{ end -}} {{ range printf "max by (server) (yarn_zookeeper_up{yarn_cluster=%q}) == 0" $c | query | sortByLabel "server" }}ZooKeeper {{ .Labels.server }} does not answer. {{ end -}} {{ range printf "topk(1, yarn_state_store_suspect{yarn_cluster=%q})" $c | query }}The store had stalled on {{ .Labels.application }}. {{ end -}} {{ with printf "yarn_cluster_no_active_cause{yarn_cluster=%q}" $c | query -}} {{ $why := (first .).Labels -}} {{ if eq $why.cause "election_lock" -}} Standby {{ $why.rm_id }} still holds the election lock. Unless it is still recovering, restart it or force it to active. {{- else }}Standby {{ $why.rm_id }} holds a write that is too large for ZooKeeper. Find the application in its log, then restart it.{{ end }} {{- else }}Restore ZooKeeper''s quorum first, then start the ResourceManagers.{{ end }}'
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: No ResourceManager is active
        - alert: YarnMultipleActiveResourceManagers
          expr: yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) > 1
          for: 2m
          keep_firing_for: 3m
          labels:
            severity: critical
          annotations:
            description: Nodes and applications may be split between them. Stop the one that does not hold the election lock.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: '{{ $value }} ResourceManagers are active at once'
        - alert: YarnResourceManagerFlapping
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              round(increase(yarn_cluster_failovers_total[2h])) and increase(yarn_cluster_failovers_total[40m]) > 0
            )
            >= scalar(yarn:threshold:failovers)
            unless on (yarn_cluster) last_over_time(ALERTS{alertname="YarnStateStoreStalled", alertstate="firing"}[40m])
          for: 3m
          keep_firing_for: 3m
          labels:
            severity: critical
          annotations:
            description: 'Each failover pauses scheduling. {{ with printf "topk by (failover) (1, yarn_cluster_failover_timestamp_seconds{yarn_cluster=%q} > time() - 7200)" $labels.yarn_cluster | query -}} Likely causes, latest first:{{ range . | sortByLabel "failover" }} {{ .Labels.cause }} at {{ (.Value | toTime).Format "15:04" }} UTC;{{ end }} the status page has the evidence. {{- else }}Look for an oversized state-store write, trouble in ZooKeeper or long GC pauses.{{ end }} {{- range printf "topk(1, count_over_time(yarn_state_store_suspect{yarn_cluster=%q}[40m]))" $labels.yarn_cluster | query }} The store stalled on {{ .Labels.application }}: see the runbook of YarnStateStoreStalled.{{ end }}'
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: The ResourceManager has failed over {{ $value }} times in two hours
        - alert: YarnStateStoreStalled
          expr: yarn_cluster:yarn_site:info and on (yarn_cluster) yarn_state_store_stalled == 1
          for: 1m
          keep_firing_for: 5m
          labels:
            severity: critical
          annotations:
            description: '{{ $c := $labels.yarn_cluster -}} No application can start or finish. {{ range printf "group by (cause) (yarn_state_store_stall_cause{yarn_cluster=%q})" $c | query | sortByLabel "cause" }}Likely cause: {{ .Labels.cause }}. {{ end -}} {{ with printf "yarn_state_store_suspect{yarn_cluster=%q, confirmed=''true''} or on () yarn_state_store_suspect{yarn_cluster=%q}" $c $c | query -}} {{ $s := (first .).Labels -}} {{ if eq $s.confirmed "true" }}Confirmed{{ else }}Unconfirmed{{ end }} suspect: {{ $s.application }} {{- with $s.attempt }}, attempt {{ . }}{{ end }}{{ with $s.user }}, user {{ printf "%q" . }}{{ end }} {{- with $s.am_host }}, ApplicationMaster on {{ printf "%q" . }}{{ end }}{{ with $s.am_container }} in {{ . }}{{ end }}. {{ if ne $s.confirmed "true" }}Kill nothing yet: restart the active ResourceManager and see whether the stall returns with the same suspect. {{- else }}Killing the application alone does not work. Kill its ApplicationMaster''s process if it has one, restart the active ResourceManager, then kill the application.{{ end }} {{- else }}There is no suspect. Kill nothing: the status page says what was seen, and what would settle it.{{ end }}'
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: The ResourceManager cannot write to its state store
        - alert: YarnAppsStuckSaving
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              yarn_cluster_apps_new_saving > 0
              unless yarn_state_store_oldest_pending_write_seconds < scalar(yarn:threshold:pending_write_seconds)
              unless changes(yarn_state_store_commits_total[3m]) > 0
              or count without (application, user) (yarn_state_store_stuck_application)
            )
          for: 5m
          keep_firing_for: 3m
          labels:
            severity: warning
          annotations:
            description: '{{ with printf "group by (application) (yarn_state_store_stuck_application{yarn_cluster=%q})" $labels.yarn_cluster | query -}} The state store has given up their writes, and saves others. Killing them cures it:{{ range . | sortByLabel "application" }} {{ .Labels.application }}{{ end }}. {{- else }}They cannot start until the state store has saved them. Check the store and the active ResourceManager''s log.{{ end }}'
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: '{{ $value }} applications wait to be saved'
        - alert: YarnStandbyMissing
          expr: |
            group without (job, instance, pod) (yarn_resourcemanager_up and on (yarn_cluster, job, instance) yarn_cluster:yarn_speaker:score)
            unless on (yarn_cluster, rm_id) (
              yarn_resourcemanager_active == 1
              or yarn_resourcemanager_ha_state{state=~"(?i)standby"} unless ignoring (state) yarn_resourcemanager_zookeeper_connected == 0
            )
            and on (yarn_cluster) yarn_cluster_active_resourcemanagers > 0
          for: 10m
          keep_firing_for: 3m
          labels:
            severity: warning
          annotations:
            description: It is down, not in standby, or cut off from ZooKeeper. Start or restart it before the active one fails.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: ResourceManager {{ $labels.rm_id }} could not take over
        - alert: YarnZooKeeperUnreachable
          expr: |
            group without (job, instance, pod) (yarn_zookeeper_up == 0 and on (yarn_cluster, job, instance) yarn_cluster:yarn_speaker:score)
            unless on (yarn_cluster, server) yarn_zookeeper_up == 1
          for: 5m
          keep_firing_for: 3m
          labels:
            severity: warning
          annotations:
            description: Without a majority of the servers no ResourceManager stays active. Bring it back before another fails.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: ZooKeeper server {{ $labels.server }} does not answer
        - alert: YarnZnodeNearLimit
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
              yarn_state_store_largest_znode_ratio > scalar(yarn:threshold:znode_ratio)
              or yarn_state_store_largest_listing_ratio > scalar(yarn:threshold:znode_ratio)
            )
          for: 10m
          keep_firing_for: 3m
          labels:
            severity: warning
          annotations:
            description: Past the limit a write stalls the ResourceManager, and a listing breaks its recovery. Cap diagnostics, or keep fewer finished applications.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: A znode or child listing of the state store is at {{ $value | humanizePercentage }} of jute.maxbuffer
    - name: yarn-forecast
      interval: 2m
      rules:
        - record: path:yarn_dir_time_to_full:seconds
          expr: |
            (
              (yarn_dir_headroom_bytes > 0) / (min without (edge) (
                label_replace(-deriv(yarn_dir_headroom_bytes[10m]), "edge", "fullest", "", "")
                or (max_over_time(yarn_dir_headroom_bytes[10m] offset 20m) - max_over_time(yarn_dir_headroom_bytes[20m])) / 600
              ) > 0)
              and yarn_dir_headroom_bytes offset 30m
              unless yarn_dir_headroom_bytes >= (min_over_time(yarn_dir_headroom_bytes[6h] offset 30m) > 0)
            ) or (
              (min_over_time(yarn_dir_headroom_bytes[1h]) > 0) / (min without (edge) (
                label_replace(min_over_time(yarn_dir_headroom_bytes[6h] offset 1h) - min_over_time(yarn_dir_headroom_bytes[1h]), "edge", "fullest", "", "")
                or max_over_time(yarn_dir_headroom_bytes[1h] offset 2h) - max_over_time(yarn_dir_headroom_bytes[2h])
              ) / 3600 > 0)
              and yarn_dir_headroom_bytes offset 3h
            )
        - alert: YarnClusterDisksFilling
          expr: |
            yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () (
              count by (yarn_cluster) (group by (yarn_cluster, yarn_node) (
                yarn_node:yarn_watched:info and on (yarn_cluster, job, instance)
                  count without (path) (path:yarn_dir_time_to_full:seconds <= scalar(yarn:threshold:cluster_full_seconds)) > (yarn_dirs_spare >= 0)
              ))
              >= scalar(yarn:threshold:unusable_nodes)
              > scalar(yarn:threshold:unusable_ratio) * count by (yarn_cluster) (group by (yarn_cluster, yarn_node) (yarn_node:yarn_unusable:bool))
            )
          for: 10m
          keep_firing_for: 15m
          labels:
            severity: critical
          annotations:
            description: 'YARN will kill their containers, and the work will move on to fill the rest. Find the application with `yarn_health_exporter check --usage` on a node. {{- range printf "bottomk(1, path:yarn_dir_time_to_full:seconds{yarn_cluster=%q})" $labels.yarn_cluster | query }} First to fill: {{ printf "%q" .Labels.path }} on {{ .Labels.instance }}, in {{ .Value | humanizeDuration }}.{{ end }}'
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}} http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}'
            summary: '{{ $value }} nodes are about to turn unhealthy as their disks fill'
    - name: yarn-fleet
      rules:
        - record: instance_kind:yarn_dir_headroom_bytes:min
          expr: min without (path) (yarn_dir_headroom_bytes and yarn_dir_healthy == 1)
        - record: instance_kind:yarn_dir_utilization_ratio:max
          expr: max without (path) (yarn_dir_utilization_ratio)
        - record: yarn_node:yarn_status:code
          expr: |
            (
              3 * yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_nodemanager_up == 0
              or 3 * yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) (
                yarn_node:yarn_state:info unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
              )
              or 2 * yarn_node:yarn_unhealthy:bool and yarn_node:yarn_watched:info
              or yarn_node:yarn_watched:info
            )
            unless (
              yarn_node:yarn_watched:info and on (yarn_cluster) yarn_cluster_elastic == 1 and on (yarn_cluster) yarn_node:yarn_state:info
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            )
        - record: yarn_cluster:yarn_status:count
          expr: count_values by (yarn_cluster) ("status", yarn_node:yarn_status:code)
        - record: yarn_cluster:yarn_unhealthy:sum
          expr: sum by (yarn_cluster) (1 - yarn_node_healthy)
          labels:
            judge: exporter
        - record: yarn_cluster:yarn_unhealthy:sum
          expr: sum by (yarn_cluster) (1 - yarn_nodemanager_reported_healthy)
          labels:
            judge: nodemanager
    - name: yarn-inventory
      rules:
        - record: instance:yarn_worker:last_seen_timestamp_seconds
          expr: |
            topk by (yarn_cluster, job, instance) (1,
              max without (hadoop_version, scripts_policy, exported_yarn_node) (timestamp(yarn_node_info))
              or last_over_time(instance:yarn_worker:last_seen_timestamp_seconds[1h]) and on (yarn_cluster, job, instance) up
            )
        - record: instance:yarn_cluster_exporter:info
          expr: |
            group without (yarn_cluster_id) (yarn_cluster_info)
            or on (yarn_cluster, job, instance) last_over_time(instance:yarn_cluster_exporter:info[1h]) and up
        - record: instance:yarn_maintenance:start_timestamp_seconds
          expr: |
            max by (yarn_cluster, job, instance) (yarn_node_maintenance_start_timestamp_seconds and yarn_node_maintenance == 1)
            or max by (yarn_cluster, job, instance) (yarn_node_maintenance * time())
            or last_over_time(instance:yarn_maintenance:start_timestamp_seconds[1h]) and on (yarn_cluster, job, instance) up
        - record: yarn_cluster:yarn_candidate:score
          expr: |
            4 * instance:yarn_cluster_exporter:info and on (yarn_cluster, job, instance) yarn_cluster_nodes
            or 3 * instance:yarn_cluster_exporter:info and on (yarn_cluster, job, instance) yarn_cluster_info
            or 2 * instance:yarn_cluster_exporter:info
            or group without () (instance:yarn_worker:last_seen_timestamp_seconds) unless on (yarn_cluster) instance:yarn_cluster_exporter:info
        - record: yarn_cluster:yarn_speaker:score
          expr: |
            topk by (yarn_cluster) (1,
              yarn_cluster:yarn_candidate:score + 0.5 and yarn_cluster:yarn_speaker:score
              or yarn_cluster:yarn_candidate:score
            )
        - record: yarn_cluster:yarn_site:info
          expr: group without (job, instance, pod, yarn_node, rack) (yarn_cluster:yarn_speaker:score)
        - record: yarn_node:yarn_state:info
          expr: |
            group without (job, instance, pod, nodemanager) (
              yarn_cluster_node_state and on (yarn_cluster, job, instance) yarn_cluster:yarn_speaker:score
            )
        - record: yarn_node:yarn_retired:info
          expr: |
            group by (yarn_cluster, yarn_node) (
              yarn_node:yarn_state:info{state=~"DECOMMISSIONING|DECOMMISSIONED"}
              or yarn_node:yarn_state:info{state="SHUTDOWN"} and on (yarn_cluster) yarn_cluster_elastic == 1
            )
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            or (
              yarn_node:yarn_retired:info and on (yarn_cluster) instance:yarn_cluster_exporter:info
              and on (yarn_cluster, yarn_node) instance:yarn_worker:last_seen_timestamp_seconds
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info
            )
        - record: yarn_node:yarn_watched:info
          expr: |
            (
              group without () (instance:yarn_worker:last_seen_timestamp_seconds)
              or on (yarn_cluster, yarn_node) group without (state) (yarn_node:yarn_state:info)
            )
            unless on (yarn_cluster, job, instance) instance:yarn_maintenance:start_timestamp_seconds != 0
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_retired:info
        - record: yarn_node:yarn_gone:info
          expr: |
            yarn_node:yarn_state:info{state=~"LOST|REBOOTED|MISSING"}
            unless on (yarn_cluster) yarn_cluster_elastic == 1
        - record: yarn_node:yarn_unhealthy:bool
          expr: |
            yarn_node:yarn_watched:info
              and on (yarn_cluster, job, instance) (yarn_node_healthy == 0 or yarn_nodemanager_reported_healthy == 0)
            or yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="UNHEALTHY"}
            or 0 * yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (yarn_node_healthy or yarn_nodemanager_reported_healthy)
            or 0 * yarn_node:yarn_watched:info{instance=""} and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="RUNNING"}
        - record: yarn_node:yarn_unusable:bool
          expr: |
            (
              yarn_node:yarn_watched:info and on (yarn_cluster, job, instance)
                (yarn_node_enforced_healthy == 0 or yarn_nodemanager_reported_healthy == 0 or yarn_nodemanager_up == 0)
              or yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node)
                (yarn_node:yarn_state:info{state="UNHEALTHY"} or yarn_node:yarn_gone:info)
              or 0 * yarn_node:yarn_watched:info
            )
            unless (
              yarn_node:yarn_watched:info and on (yarn_cluster) yarn_node:yarn_state:info
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state!="SHUTDOWN"}
            )
        - record: instance:yarn_worker_silent:info
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) up == 0
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info
            unless (
              yarn_node:yarn_watched:info and on (yarn_cluster) yarn_cluster_elastic == 1
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            )
            unless (
              time() - instance:yarn_worker:last_seen_timestamp_seconds
                < on (yarn_cluster) group_left () max by (yarn_cluster) (
                  4 / 3 * (last_over_time(yarn_nodemanager_expiry_interval_seconds[1h]) or on (yarn_cluster) 600 * yarn_cluster:yarn_site:info)
                )
              and on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state=~"RUNNING|UNHEALTHY"}
            )
        - record: instance:yarn_worker_refused:info
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_nodemanager_request_error
            unless on (yarn_cluster, job, instance) yarn_nodemanager_up
        - record: instance:yarn_shuffle_down:start_timestamp_seconds
          expr: |
            (instance:yarn_shuffle_down:start_timestamp_seconds or timestamp(yarn_shuffle_up)) and yarn_shuffle_up == 0
            and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
    - name: yarn-node
      rules:
        - alert: YarnNodeUnhealthy
          expr: |
            yarn_node:yarn_watched:info and last_over_time(yarn_node:yarn_unhealthy:bool[90s]) == 1
              unless on (yarn_cluster, yarn_node, instance) ALERTS{alertname="YarnNodeHealthFlapping", alertstate="firing"}
            or yarn_node:yarn_watched:info and max_over_time(yarn_node:yarn_unhealthy:bool[30m]) == 1
              and on (yarn_cluster, yarn_node, instance) ALERTS{alertname="YarnNodeUnhealthy", alertstate="firing"}
              unless on (yarn_cluster) ALERTS{alertname="YarnClusterCapacityLow"}
          for: 5m
          keep_firing_for: 6m
          labels:
            severity: warning
          annotations:
            description: '{{ $target := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}} {{ $node := printf "yarn_cluster=%q, yarn_node=%q" $labels.yarn_cluster $labels.yarn_node -}} {{ range printf "yarn_node_unhealthy_cause{%s}" $target | query | sortByLabel "cause" }}Cause: {{ .Labels.cause }}. {{ end -}} {{ range printf "topk(3, yarn_dir_failure{%s})" $target | query | sortByLabel "path" }}Directory {{ printf "%q" .Labels.path }}: {{ .Labels.cause }}. {{ end -}} {{ range printf "yarn_script_healthy{%s} == 0" $target | query | sortByLabel "script" }}Script {{ printf "%q" .Labels.script }} fails. {{ end -}} {{ range printf "yarn_nodemanager_verdict_mismatch{%s}" $target | query }}The NodeManager and the exporter disagree: {{ .Labels.cause }}. {{ end -}} {{ range printf "group by (class) (yarn_cluster_node_health_report{%s})" $node | query | sortByLabel "class" }}The ResourceManager reports {{ .Labels.class }}. {{ end -}} {{ if printf "yarn_node:yarn_unhealthy:bool{%s} == 1" $node | query }}YARN kills the containers of a node that it finds unhealthy. Run `yarn_health_exporter check` there for the cure. {{- else }}It is no longer seen to be unhealthy; the alert ends if that lasts.{{ end }}'
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: Node {{ $labels.yarn_node }} is unhealthy
        - alert: YarnNodeHealthFlapping
          expr: |
            changes(yarn_node:yarn_unhealthy:bool[1h]) >= scalar(yarn:threshold:verdict_changes)
            and yarn_node:yarn_watched:info
            unless on (yarn_cluster, yarn_node, instance) last_over_time(ALERTS{alertname="YarnNodeUnhealthy", alertstate="firing"}[1h])
          keep_firing_for: 15m
          labels:
            severity: warning
          annotations:
            description: Each change can kill its containers. Free the disk that hovers at the limit and set a low watermark, or mend the script.
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: Node {{ $labels.yarn_node }} changed between healthy and unhealthy {{ $value }} times in an hour
        - alert: YarnNodeManagerDown
          expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_nodemanager_up[90s]) == 0
          for: 5m
          keep_firing_for: 7m
          labels:
            severity: warning
          annotations:
            description: Its shuffle data is out of reach, though the ResourceManager may still say RUNNING. Start it, or restart it if it is frozen.
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: The NodeManager on {{ $labels.yarn_node }} does not answer
        - alert: YarnShuffleDown
          expr: |
            avg_over_time(yarn_shuffle_up[10m]) < scalar(yarn:threshold:shuffle_answered_ratio)
            and min_over_time(yarn_shuffle_up[5m]) == 0
            and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
          for: 10m
          labels:
            severity: warning
          annotations:
            description: Tasks that need this node's output stall and run again. Check the NodeManager's heap, GC and connection limit, then restart it.
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: Shuffle service {{ $labels.aux_service }} on {{ $labels.instance }} answers only now and then, or not at all
        - alert: YarnNodeLost
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) (
              yarn_node:yarn_gone:info{state!="MISSING"}
              or yarn_node:yarn_gone:info and on (yarn_cluster, yarn_node) ALERTS{alertname="YarnNodeLost"}
            )
          for: 3m
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: Its heartbeats stopped without a clean shutdown. Bring the host and its NodeManager back, or decommission it.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ . | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ . | first | label "instance" }}/{{ end }}'
            summary: The ResourceManager has lost node {{ $labels.yarn_node }}
        - alert: YarnNodeMissing
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info{state="MISSING"}
            unless on (yarn_cluster, yarn_node) ALERTS{alertname="YarnNodeLost"}
          for: 10m
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: It has not registered since a failover or restart, and YARN will never call it LOST. Start its NodeManager, or decommission it.
            runbook_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ . | first | label "instance" }}/runbooks{{ end }}'
            status_url: '{{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ . | first | label "instance" }}/{{ end }}'
            summary: Node {{ $labels.yarn_node }} is missing from the ResourceManager's list
        - alert: YarnExporterDown
          expr: |
            instance:yarn_worker_silent:info
            or instance:yarn_cluster_exporter:info and up == 0
            or (
              up == 0 and on (job) yarn_health_exporter_build_info
              unless on (job) (up == 1 unless on (job, instance) yarn_health_exporter_build_info)
              unless on (yarn_cluster, job, instance) instance:yarn_worker:last_seen_timestamp_seconds
              unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state!~"RUNNING|UNHEALTHY"}
              unless on (yarn_cluster) yarn_cluster_elastic == 1
            )
          for: 7m
          labels:
            severity: warning
          annotations:
            description: Nothing that it watches can alert. Check the host, then the exporter's service.
            runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md
            status_url: http://{{ $labels.instance }}/
            summary: The exporter at {{ $labels.instance }} does not answer
        - alert: YarnVerdictUnknown
          expr: |
            yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (yarn_node_info unless on (yarn_cluster, job, instance) yarn_node_healthy)
            or instance:yarn_worker_refused:info
          for: 25m
          keep_firing_for: 3m
          labels:
            severity: warning
          annotations:
            description: '{{ $target := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}} {{ range printf "yarn_node_unknown_cause{%s}" $target | query | sortByLabel "cause" }}Unknown: {{ .Labels.cause }}. {{ end -}} {{ range printf "group by (cause) (yarn_nodemanager_request_error{%s})" $target | query | sortByLabel "cause" }}NodeManager requests fail: {{ .Labels.cause }}. {{ end -}} Run `yarn_health_exporter check` there to see what it lacks.'
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: The health of node {{ $labels.yarn_node }} is not known
        - alert: YarnConfigInvalid
          expr: |
            yarn_config_valid == 0
            and on (yarn_cluster, job, instance) (yarn_node:yarn_watched:info or instance:yarn_cluster_exporter:info)
          for: 5m
          keep_firing_for: 5m
          labels:
            severity: warning
          annotations:
            description: '{{ range printf "yarn_config_error{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}} File {{ printf "%q" .Labels.file }}{{ with .Labels.key }}, key {{ printf "%q" . }}{{ end }}: {{ .Labels.cause }}. {{ end -}} A daemon may not start on it. Mend it before the next restart.'
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: The Hadoop configuration on {{ $labels.instance }} does not load
        - alert: YarnVerdictMismatch
          expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_nodemanager_verdict_mismatch{cause!="check_not_due"}
          for: 10m
          keep_firing_for: 3m
          labels:
            severity: info
          annotations:
            description: The NodeManager has had time for a check of its own. `yarn_health_exporter check` says why they differ.
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: The NodeManager on {{ $labels.yarn_node }} and the exporter disagree on its health
        - alert: YarnConfigDrift
          expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_config_drift
          for: 1h
          keep_firing_for: 3m
          labels:
            severity: info
          annotations:
            description: The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: Health settings on {{ $labels.yarn_node }} changed after its NodeManager started
        - alert: YarnMaintenanceForgotten
          expr: |
            instance:yarn_worker:last_seen_timestamp_seconds and on (yarn_cluster, job, instance)
              time() - (instance:yarn_maintenance:start_timestamp_seconds != 0) > scalar(yarn:threshold:maintenance_seconds)
          for: 5m
          labels:
            severity: info
          annotations:
            description: No other alert counts it until its marker file is removed.
            runbook_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
            status_url: http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            summary: Node {{ $labels.yarn_node }} is still in maintenance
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
