# Alerts on a cluster as a whole. Each takes its labels from yarn_cluster:yarn_site:info, so it fires once.
# One that inhibits node alerts keeps firing for longer than they do, or they would be sent after the cure.
groups:
  - name: yarn-cluster
    rules:
      # Each node must itself have been unusable for a while: a rolling restart always has some that are down.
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
        labels: {severity: critical}
        annotations:
          # The `cluster` exporter, else a worker that answers.
          <<: &links
            status_url: &status >-
              {{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}}
              http://{{ . | sortByLabel "instance" | first | label "instance" }}/{{ end }}
            runbook_url: >-
              {{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q} >= 2 or on () yarn_node_info{yarn_cluster=%q}" $labels.yarn_cluster $labels.yarn_cluster | query -}}
              http://{{ . | sortByLabel "instance" | first | label "instance" }}/runbooks{{ end }}
          summary: "{{ $value }} nodes cannot run containers"
          description: >-
            They are unhealthy, down or lost, and not by plan. Look for what they share: a job that fills disks, a rack, a change.
            Among them:{{ range printf "topk(5, yarn_node:yarn_unusable:bool{yarn_cluster=%q} == 1)" $labels.yarn_cluster | query | sortByLabel "yarn_node" }} {{ .Labels.yarn_node }}{{ end }}.

      # A node counts if it was registered in the last minutes, which covers a rolling restart, or is in maintenance.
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
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: Only {{ $value }} NodeManagers are registered or in maintenance
          description: The cluster has fewer than it is meant to have. Start the missing ones, or lower the expected count if they left for good.

      # Tez's default fetch-failure time stands in where none is exported. A service that has not answered for
      # an hour holds no output that a job still wants, and matters only while its NodeManager takes new work.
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
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: Shuffle has been down on {{ $value }} nodes for long enough to fail fetches
          description: >-
            Queries stall and can fail, while the ResourceManager may still call these nodes RUNNING. Start or restart their NodeManagers.
            Among them:{{ range printf "topk(5, group by (instance) (yarn_shuffle_up{yarn_cluster=%q} == 0))" $labels.yarn_cluster | query | sortByLabel "instance" }} {{ .Labels.instance }}{{ end }}.

      # Either no `cluster` exporter can read the ResourceManagers, or most workers are out of sight.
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
        labels: {severity: critical}
        annotations:
          status_url: *status
          runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md
          summary: The cluster is out of sight, so its other alerts cannot fire
          description: >-
            {{ $c := $labels.yarn_cluster -}}
            {{ range printf "instance:yarn_cluster_exporter:info{yarn_cluster=%q} and up == 0" $c | query | sortByLabel "instance" }}The cluster exporter {{ .Labels.instance }} does not answer. {{ end -}}
            {{ range printf "yarn_config_valid{yarn_cluster=%q} == 0 and instance:yarn_cluster_exporter:info" $c | query | sortByLabel "instance" }}The configuration on {{ .Labels.instance }} does not load. {{ end -}}
            {{ range printf "count(instance:yarn_worker_silent:info{yarn_cluster=%q})" $c | query }}{{ .Value }} node exporters do not answer. {{ end -}}
            {{ range printf "group by (cause) (yarn_resourcemanager_request_error{yarn_cluster=%q})" $c | query | sortByLabel "cause" }}ResourceManager requests fail: {{ .Labels.cause }}. {{ end -}}
            {{ range printf "group by (cause) (yarn_nodemanager_request_error{yarn_cluster=%q} and on (job, instance) instance:yarn_worker_refused:info)" $c | query | sortByLabel "cause" }}NodeManager requests fail: {{ .Labels.cause }}. {{ end -}}
            Check the exporters, their credentials and the network. YARN itself may be fine.

      # One replica that sees an active ResourceManager outvotes one that is cut off from it.
      - alert: YarnNoActiveResourceManager
        expr: yarn_cluster:yarn_site:info and on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
        for: 3m
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: No ResourceManager is active
          description: >-
            {{ $c := $labels.yarn_cluster -}}
            No application can start or get a container.
            {{ range printf "max by (rm_id) (yarn_resourcemanager_up{yarn_cluster=%q}) == 0" $c | query | sortByLabel "rm_id" }}ResourceManager {{ .Labels.rm_id }} does not answer. {{ end -}}
            {{ range printf "max by (server) (yarn_zookeeper_up{yarn_cluster=%q}) == 0" $c | query | sortByLabel "server" }}ZooKeeper {{ .Labels.server }} does not answer. {{ end -}}
            {{ range printf "topk(1, yarn_state_store_suspect{yarn_cluster=%q})" $c | query }}The store had stalled on {{ .Labels.application }}. {{ end -}}
            {{ with printf "yarn_cluster_no_active_cause{yarn_cluster=%q}" $c | query -}}
            {{ $why := (first .).Labels -}}
            {{ if eq $why.cause "election_lock" -}}
            Standby {{ $why.rm_id }} still holds the election lock. Unless it is still recovering, restart it or force it to active.
            {{- else }}Standby {{ $why.rm_id }} holds a write that is too large for ZooKeeper. Find the application in its log, then restart it.{{ end }}
            {{- else }}Restore ZooKeeper's quorum first, then start the ResourceManagers.{{ end }}

      - alert: YarnMultipleActiveResourceManagers
        expr: yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) > 1
        for: 2m
        keep_firing_for: 3m
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: "{{ $value }} ResourceManagers are active at once"
          description: Nodes and applications may be split between them. Stop the one that does not hold the election lock.

      # With YARN's defaults a stall ends in a failover about every half hour. YarnStateStoreStalled has then
      # paged already, and the failovers up to its cure are no news.
      - alert: YarnResourceManagerFlapping
        expr: |
          yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
            round(increase(yarn_cluster_failovers_total[2h])) and increase(yarn_cluster_failovers_total[40m]) > 0
          )
          >= scalar(yarn:threshold:failovers)
          unless on (yarn_cluster) last_over_time(ALERTS{alertname="YarnStateStoreStalled", alertstate="firing"}[40m])
        for: 3m
        keep_firing_for: 3m
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: The ResourceManager has failed over {{ $value }} times in two hours
          description: >-
            Each failover pauses scheduling.
            {{ with printf "topk by (failover) (1, yarn_cluster_failover_timestamp_seconds{yarn_cluster=%q} > time() - 7200)" $labels.yarn_cluster | query -}}
            Likely causes, latest first:{{ range . | sortByLabel "failover" }} {{ .Labels.cause }} at {{ (.Value | toTime).Format "15:04" }} UTC;{{ end }} the status page has the evidence.
            {{- else }}Look for an oversized state-store write, trouble in ZooKeeper or long GC pauses.{{ end }}
            {{- range printf "topk(1, count_over_time(yarn_state_store_suspect{yarn_cluster=%q}[40m]))" $labels.yarn_cluster | query }}
            The store stalled on {{ .Labels.application }}: see the runbook of YarnStateStoreStalled.{{ end }}

      # Cause and suspect are in the text, not in labels, so that learning more does not page again.
      - alert: YarnStateStoreStalled
        expr: yarn_cluster:yarn_site:info and on (yarn_cluster) yarn_state_store_stalled == 1
        for: 1m
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: The ResourceManager cannot write to its state store
          description: >-
            {{ $c := $labels.yarn_cluster -}}
            No application can start or finish.
            {{ range printf "group by (cause) (yarn_state_store_stall_cause{yarn_cluster=%q})" $c | query | sortByLabel "cause" }}Likely cause: {{ .Labels.cause }}. {{ end -}}
            {{ with printf "yarn_state_store_suspect{yarn_cluster=%q, confirmed='true'} or on () yarn_state_store_suspect{yarn_cluster=%q}" $c $c | query -}}
            {{ $s := (first .).Labels -}}
            {{ if eq $s.confirmed "true" }}Confirmed{{ else }}Unconfirmed{{ end }} suspect: {{ $s.application }}
            {{- with $s.attempt }}, attempt {{ . }}{{ end }}{{ with $s.user }}, user {{ printf "%q" . }}{{ end }}
            {{- with $s.am_host }}, ApplicationMaster on {{ printf "%q" . }}{{ end }}{{ with $s.am_container }} in {{ . }}{{ end }}.
            {{ if ne $s.confirmed "true" }}Kill nothing yet: restart the active ResourceManager and see whether the stall returns with the same suspect.
            {{- else }}Killing the application alone does not work. Kill its ApplicationMaster's process if it has one, restart the active ResourceManager, then kill the application.{{ end }}
            {{- else }}There is no suspect. Kill nothing: the status page says what was seen, and what would settle it.{{ end }}

      # A busy cluster always has some application in NEW_SAVING, but its writes go through.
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
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: "{{ $value }} applications wait to be saved"
          description: >-
            {{ with printf "group by (application) (yarn_state_store_stuck_application{yarn_cluster=%q})" $labels.yarn_cluster | query -}}
            The state store has given up their writes, and saves others. Killing them cures it:{{ range . | sortByLabel "application" }} {{ .Labels.application }}{{ end }}.
            {{- else }}They cannot start until the state store has saved them. Check the store and the active ResourceManager's log.{{ end }}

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
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: ResourceManager {{ $labels.rm_id }} could not take over
          description: It is down, not in standby, or cut off from ZooKeeper. Start or restart it before the active one fails.

      - alert: YarnZooKeeperUnreachable
        expr: |
          group without (job, instance, pod) (yarn_zookeeper_up == 0 and on (yarn_cluster, job, instance) yarn_cluster:yarn_speaker:score)
          unless on (yarn_cluster, server) yarn_zookeeper_up == 1
        for: 5m
        keep_firing_for: 3m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: ZooKeeper server {{ $labels.server }} does not answer
          description: Without a majority of the servers no ResourceManager stays active. Bring it back before another fails.

      - alert: YarnZnodeNearLimit
        expr: |
          yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
            yarn_state_store_largest_znode_ratio > scalar(yarn:threshold:znode_ratio)
            or yarn_state_store_largest_listing_ratio > scalar(yarn:threshold:znode_ratio)
          )
        for: 10m
        keep_firing_for: 3m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: A znode or child listing of the state store is at {{ $value | humanizePercentage }} of jute.maxbuffer
          description: Past the limit a write stalls the ResourceManager, and a listing breaks its recovery. Cap diagnostics, or keep fewer finished applications.

  # The forecast reads hours of every directory's samples, so it has a group, and a pace, of its own.
  - name: yarn-forecast
    interval: 2m
    rules:
      # Seconds until a directory reaches YARN's limit; absent unless it is heading there. Shuffle data comes
      # and goes, so a rate is the slower of two: how fast the fullest point rises, and how fast the emptiest does.
      # The first half judges the last half hour, and skips a level that the disk has lately come back from.
      # The second judges three hours, and finds a slow leak under a sawtooth.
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

      # A node turns unhealthy when more of its directories fill than it can spare.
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
        labels: {severity: critical}
        annotations:
          <<: *links
          summary: "{{ $value }} nodes are about to turn unhealthy as their disks fill"
          description: >-
            YARN will kill their containers, and the work will move on to fill the rest. Find the application with `yarn_health_exporter check --usage` on a node.
            {{- range printf "bottomk(1, path:yarn_dir_time_to_full:seconds{yarn_cluster=%q})" $labels.yarn_cluster | query }}
            First to fill: {{ printf "%q" .Labels.path }} on {{ .Labels.instance }}, in {{ .Value | humanizeDuration }}.{{ end }}
