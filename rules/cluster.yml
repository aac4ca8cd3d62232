# Alerts on a cluster as a whole. Each takes its labels from yarn_cluster:yarn_site:info, so it fires once however many
# replicas see it. A page lasts a moment longer than its fault, so that the tickets which it holds back end first.
groups:
  - name: yarn-cluster
    rules:
      # ---- Capacity.

      # The nodes that should take work: those in the ResourceManager's list, or without that list, every worker.
      # A node that stopped cleanly is left out. So is a worker that the list lacks, as it may be there by another name.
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

      # Nodes on which YARN cannot run containers. Without an active ResourceManager no node can send heartbeats, which
      # is not the nodes' fault.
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

      # 1 for a node that should take work and cannot, and 0 for five minutes afterwards.
      - record: yarn_node:yarn_unusable:bool
        expr: |
          group by (yarn_cluster, yarn_node) (
            yarn_node:yarn_in_service:info and on (yarn_cluster, yarn_node) yarn_node:yarn_out_of_order:info
          )
          or 0 * group by (yarn_cluster, yarn_node) (last_over_time(yarn_node:yarn_out_of_order:info[5m]))

      # Each node must itself have been unusable for four minutes: a rolling restart always has some that are down.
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
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} nodes cannot run containers"
          # The tickets about these nodes are held back, so the page quotes what blocks work on three of them.
          description: &unusable >-
            {{ range $i, $node := printf "topk by (yarn_node) (1,
            yarn_node:yarn_notice:since{yarn_cluster=%q, from!~'episode|cluster'}
            and on (yarn_node) yarn_node:yarn_unusable:bool{yarn_cluster=%[1]q} == 1
            unless on (instance, condition) instance:yarn_condition:blocks{yarn_cluster=%[1]q} == 0)"
            $labels.yarn_cluster | query | sortByLabel "yarn_node" }}{{ if lt $i 3 -}}
            On {{ .Labels.yarn_node }}: {{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end -}}
            Repair the nodes, and bring them back.
            The cluster's page lists all that are unhealthy, not ready, down or lost.
          status_url: &status >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclustercapacitylow

      # A node is accounted for if it is in maintenance, or was registered in the last five minutes, which covers a
      # rolling restart. So is a lost one, unless all are lost: YarnNodeLost and YarnClusterCapacityLow report those.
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
        labels: {severity: critical}
        annotations:
          summary: >-
            Only {{ $value }} of the expected NodeManagers are accounted for
            {{- range $i, $node := printf "yarn_node:yarn_state:info{yarn_cluster=%q, state='SHUTDOWN'}"
            $labels.yarn_cluster | query | sortByLabel "yarn_node" -}}
            {{ if eq $i 0 }}; these were shut down: {{ .Labels.yarn_node }}
            {{- else if lt $i 5 }}, {{ .Labels.yarn_node }}{{ else if eq $i 5 }} and more{{ end }}{{ end }}
          description: >-
            Start the missing ones, or lower the expected count if they left for good.
            If the cluster's page says that one was stopped with a fault, repair that first.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarntoofewnodes

      # The time until a node turns unhealthy. A large job's shuffle data rises on every node at once, so the trend must
      # have lasted for 25 minutes, unless under ten minutes are left.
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

      # Once more nodes are unusable than are about to be, this is left to YarnClusterCapacityLow.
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
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} nodes are about to turn unhealthy as their disks fill"
          description: >-
            {{ range printf "bottomk(1, yarn_node:yarn_time_to_unhealthy:seconds{yarn_cluster=%q})
            or topk(1, count by (application, user) (yarn_node_disk_filler_info{yarn_cluster=%[1]q}))"
            $labels.yarn_cluster | query | sortByLabel "application" }}{{ if .Labels.yarn_node -}}
            The first, {{ .Labels.yarn_node }}, has {{ .Value | humanizeDuration }} left. {{ else -}}
            {{ .Labels.application }} of user {{ printf "%q" .Labels.user }} fills disks on {{ .Value }} of them:
            have its owner stop it, or run yarn application -kill {{ .Labels.application }}. {{ end }}{{ end -}}
            Unless space is freed, YARN will kill their containers, and the work will move on to fill the rest.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclusterdisksfilling

      # Containers wait for a partition that has lost all its nodes, or too much of its memory. The last two lines leave
      # out nodes that were taken out on purpose, and work that waits although there is room for it.
      # In this alert and those like it, topk takes the labels from one replica, even if that has just stopped.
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
        labels: {severity: critical}
        annotations:
          summary: >-
            Work is waiting because {{ if eq $labels.partition "<DEFAULT_PARTITION>" }}the cluster
            {{- else }}partition {{ printf "%q" $labels.partition }}{{ end }} has lost capacity
          description: *unusable
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnworkstarving

      # ---- Shuffle.

      # Shuffle has been down for long enough to fail Tez's fetches, 120 s by default. After an hour no job still wants
      # the node's output, so it counts only while its NodeManager takes new work. After two hours it is left to
      # YarnNodeNotReady and YarnClusterCapacityLow.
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
        labels: {severity: critical}
        annotations:
          summary: >-
            Shuffle has been down on {{ $value }} nodes for long enough to fail fetches
            {{- range $i, $node := printf "yarn_node:yarn_fetches_fail:info{yarn_cluster=%q}"
            $labels.yarn_cluster | query | sortByLabel "yarn_node" -}}
            {{ if eq $i 0 }}: {{ .Labels.yarn_node }}
            {{- else if lt $i 5 }}, {{ .Labels.yarn_node }}{{ else if eq $i 5 }} and more{{ end }}{{ end }}
          description: >-
            Queries stall and can fail, while the ResourceManager may still call these nodes RUNNING.
            Start or restart their NodeManagers.
            If the cluster's page says that one was stopped with a fault, repair that first.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffleoutage

      # ---- The cluster's conditions.

      # 1 for a condition that blocks work, and 0 for one that warns, with the labels of one replica.
      - record: yarn_cluster:yarn_condition:blocks
        expr: |
          topk by (yarn_cluster, condition) (1,
            group without (job, instance, pod) (last_over_time(yarn_cluster_condition[1h]))
          ) * on (yarn_cluster, condition) group_left () max by (yarn_cluster, condition) (
            yarn_cluster_condition_blocking
            or last_over_time(yarn_cluster_condition_blocking[3m]) unless on (yarn_cluster) yarn_cluster_info
          )

      # The same while the exporter holds a condition after a relapse.
      - record: yarn_cluster:yarn_condition:held
        expr: |
          topk by (yarn_cluster, condition) (1,
            group without (job, instance, pod) (last_over_time(yarn_cluster_condition[1h]))
          ) * on (yarn_cluster, condition) group_left () max by (yarn_cluster, condition) (
            yarn_cluster_condition_relapse_hold
            or last_over_time(yarn_cluster_condition_relapse_hold[3m]) unless on (yarn_cluster) yarn_cluster_info
          )

      # The sentence of each, in the labels summary and first_step.
      - record: yarn_cluster:yarn_notice:info
        expr: topk by (yarn_cluster, condition) (1, group without (job, instance) (yarn_cluster_trouble_info))

      # These two have the value 0 while they are held.
      - alert: YarnClusterNotReady
        expr: |
          (yarn_cluster:yarn_condition:blocks == 1 or 0 * (yarn_cluster:yarn_condition:held == 1))
          unless on (condition) condition:yarn_own_alert:info
        for: 1m
        keep_firing_for: 1m
        labels: {severity: critical}
        annotations:
          summary: >-
            Work {{ if $value }}does not get through the cluster
            {{- else }}gets through the cluster for now, after a relapse{{ end }}: {{ $labels.condition }}
          description: &condition >-
            {{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition=%q}"
            $labels.yarn_cluster $labels.condition | query -}}
            Cause: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            The cluster's page has the evidence.
          recovered: &recovered "{{ eq $value 0.0 }}"
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclusternotready

      - alert: YarnClusterDegraded
        expr: |
          (group without () (yarn_cluster:yarn_condition:blocks == 0) or yarn_cluster:yarn_condition:held == 0)
          unless on (condition) condition:yarn_own_alert:info
        for: 5m
        keep_firing_for: 30s
        labels: {severity: warning}
        annotations:
          summary: >-
            The cluster {{ if $value }}has{{ else }}had{{ end }} the warning {{ $labels.condition }}
            {{- if not $value }}, which has cleared for now{{ end }}
          description: *condition
          recovered: *recovered
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnclusterdegraded

      # ---- Each of these records is one way in which monitoring can fail. Its label `why` says which.

      - record: yarn_cluster:yarn_unobserved:info
        expr: |
          group by (yarn_cluster) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"})
          unless on (yarn_cluster) (yarn_cluster_nodes or yarn_cluster_active_resourcemanagers != 1)
        labels:
          why: "No cluster exporter can read the ResourceManagers: each is down, has no usable configuration, or is
            refused"
      - record: yarn_cluster:yarn_unobserved:info
        expr: |
          count by (yarn_cluster) (
            (instance:yarn_worker_silent:info or instance:yarn_worker_blind:info)
            unless on (yarn_cluster, yarn_node) yarn_node:yarn_state:info{state="SHUTDOWN"}
          )
          >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unusable_nodes"}
          > on (yarn_cluster) group_left () count by (yarn_cluster) (yarn_node:yarn_watched:info{instance!=""})
            * on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="unobserved_ratio"}
        labels: {why: "Most workers' exporters do not answer, or cannot see their node"}
      - record: yarn_cluster:yarn_unobserved:info
        expr: |
          group by (yarn_cluster) (last_over_time(yarn_cluster:yarn_exporters:count{yarn_role="cluster"}[1d]))
          unless on (yarn_cluster) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="cluster"}
        labels: {why: Every cluster target has vanished}
      # The last lines leave out an empty cluster, and an elastic one unless several nodes are overdue for an exporter.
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
        labels: {why: "Every worker target has vanished, or none has ever answered"}

      # The last lines are for a Prometheus with no target of ours at all, unless its clusters come and go.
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
        labels: {severity: critical}
        annotations:
          summary: The cluster is not being monitored, so its other alerts cannot fire
          description: >-
            {{ range printf "yarn_cluster:yarn_unobserved:info{yarn_cluster=%q}"
            $labels.yarn_cluster | query | sortByLabel "why" -}}
            {{ .Labels.why }}. {{ else }}No exporter has ever been scraped. {{ end -}}
            {{ range printf "group by (cause) (yarn_resourcemanager_request_error{yarn_cluster=%q}
            or yarn_nodemanager_request_error{yarn_cluster=%[1]q} and on (instance) instance:yarn_worker_blind:info)"
            $labels.yarn_cluster | query | sortByLabel "cause" -}}
            Requests to YARN fail with {{ .Labels.cause }}. {{ end -}}
            Check Prometheus's targets, the exporters and their credentials. YARN itself may be fine.
          # An exporter that has fallen silent keeps its last scheme.
          status_url: >-
            {{ range printf "topk(1, last_over_time(yarn_health_exporter_web_info{yarn_cluster=%q}[1d])
            and on (yarn_cluster, instance) yarn_cluster:yarn_link:info)
            or on () yarn_cluster:yarn_link:info{yarn_cluster=%[1]q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}/{{ else }}{{ $externalURL }}/targets{{ end }}
          runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnclusterunobserved

  - name: yarn-resourcemanager
    rules:
      # It is enough that one replica sees an active ResourceManager: the other may be cut off from it.
      - alert: YarnNoActiveResourceManager
        expr: |
          yarn_cluster:yarn_site:info and on (yarn_cluster) max by (yarn_cluster) (
            yarn_cluster_active_resourcemanagers
            or on (yarn_cluster) last_over_time(yarn_cluster_active_resourcemanagers[2m])
          ) == 0
        for: 3m
        keep_firing_for: 1m
        labels: {severity: critical}
        annotations:
          summary: No ResourceManager is active
          description: >-
            {{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition='no_active_resourcemanager'}"
            $labels.yarn_cluster | query -}}
            Cause: {{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else -}}
            The ResourceManagers' logs say why. {{ end -}}
            No application can start or get a container.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnoactiveresourcemanager

      - alert: YarnMultipleActiveResourceManagers
        expr: |
          yarn_cluster:yarn_site:info * on (yarn_cluster) group_left ()
          max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) > 1
        for: 2m
        keep_firing_for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} ResourceManagers are active at once"
          description: >-
            Nodes and applications may be split between them. Stop the one that does not hold the election lock.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnmultipleactiveresourcemanagers

      # With YARN's defaults, a stalled state store causes a failover about every half hour. YarnStateStoreStalled has
      # paged for that already, so those failovers do not page again.
      - alert: YarnResourceManagerFlapping
        expr: |
          yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
            round(increase(yarn_cluster_failovers_total[2h])) and increase(yarn_cluster_failovers_total[40m]) > 0
          )
          >= on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="failovers"}
          unless on (yarn_cluster) max_over_time(min_over_time(yarn_state_store_stalled[3m])[45m:1m]) == 1
        for: 3m
        keep_firing_for: 3m
        labels: {severity: critical}
        annotations:
          summary: The ResourceManager has failed over {{ $value }} times in two hours
          description: >-
            Each failover pauses scheduling.
            {{ with printf "topk by (failover) (1,
            yarn_cluster_failover_timestamp_seconds{yarn_cluster=%q} > time() - 7200)" $labels.yarn_cluster | query -}}
            Likely causes, latest first:{{ range . | sortByLabel "failover" }}
            {{ .Labels.cause }} at {{ (.Value | toTime).Format "15:04" }} UTC;{{ end }}
            the status page has the evidence.
            {{- else }}Look for an oversized state-store write, trouble in ZooKeeper or long GC pauses.{{ end }}
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnresourcemanagerflapping

      # The cause and the suspect are in the text, not in labels, so that learning more does not page again.
      # A stall can outlast a failover, so the page is held, with the value 0, while the exporter cannot tell and after
      # a relapse.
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
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ if $value }}The ResourceManager cannot write to its state store
            {{- else }}The state store was recently stalled{{ end }}
          description: >-
            {{ range printf "topk(1, yarn_state_store_suspect{yarn_cluster=%q, confirmed='true'}
            or on () yarn_state_store_suspect{yarn_cluster=%[1]q})
            or yarn_cluster:yarn_notice:info{yarn_cluster=%[1]q, condition='state_store_stalled'}"
            $labels.yarn_cluster | query | sortByLabel "condition" }}{{ with .Labels }}{{ if .application -}}
            {{ if eq .confirmed "true" }}Confirmed{{ else }}Unconfirmed{{ end }} suspect: {{ .application }}
            {{- with .attempt }}, attempt {{ . }}{{ end }}{{ with .user }}, user {{ printf "%q" . }}{{ end }}
            {{- with .am_host }}, ApplicationMaster on {{ printf "%q" . }}{{ end }}
            {{- with .am_container }} in {{ . }}{{ end }}. {{ else -}}
            Cause: {{ .summary }}. {{ with .first_step }}First step: {{ . }}. {{ end }}{{ end }}{{ end }}{{ end -}}
            While it stalls, no application can start or finish. Kill nothing but a confirmed suspect.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnstatestorestalled

      # A busy cluster always has some application in NEW_SAVING, but its writes go through.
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
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value }} {{ if eq $value 1.0 }}application waits{{ else }}applications wait{{ end }} to be saved
          description: >-
            {{ with printf "group by (application) (yarn_state_store_stuck_application{yarn_cluster=%q})"
            $labels.yarn_cluster | query -}}
            The state store has given up on these applications, and still saves others. Kill them:
            {{- range . | sortByLabel "application" }} {{ .Labels.application }}{{ end }}.
            {{- else }}They cannot start until the state store has saved them.
            Check the store and the active ResourceManager's log.{{ end }}
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnappsstucksaving

      # A ResourceManager that is neither active nor a standby that could take over.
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
        labels: {severity: warning}
        annotations:
          summary: ResourceManager {{ $labels.rm_id }} cannot take over if the active one fails
          description: >-
            {{ range printf "yarn_cluster:yarn_notice:info{yarn_cluster=%q, condition='standby_down'}"
            $labels.yarn_cluster | query }}Cause: {{ .Labels.summary }}.
            {{- else }}It is down, not in standby, or cut off from ZooKeeper.{{ end }}
            Start or restart it.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnstandbymissing

      - alert: YarnZooKeeperUnreachable
        expr: |
          topk by (yarn_cluster, server) (1, group without (job, instance, pod) (last_over_time(yarn_zookeeper_up[1h])))
          and on (yarn_cluster, server) max by (yarn_cluster, server) (last_over_time(yarn_zookeeper_up[3m])) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: ZooKeeper server {{ $labels.server }} does not answer
          description: >-
            Without a majority of the servers no ResourceManager stays active. Bring it back before another fails.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnzookeeperunreachable

      - alert: YarnZnodeNearLimit
        expr: |
          yarn_cluster:yarn_site:info * on (yarn_cluster) group_left () max by (yarn_cluster) (
            max by (yarn_cluster) (last_over_time(yarn_state_store_largest_znode_ratio[3m]))
            or last_over_time(yarn_state_store_largest_listing_ratio[3m])
          )
          > on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="znode_ratio"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A znode or child listing of the state store is at {{ $value | humanizePercentage }} of jute.maxbuffer
          description: >-
            Past the limit a write stalls the ResourceManager, and a listing breaks its recovery.
            Cap diagnostics, or keep fewer finished applications.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnznodenearlimit
