# Alerts on one node or exporter. Each leaves out maintenance and decommissions, by yarn_node:yarn_watched:info or instance:yarn_excused:info.
# Causes are in the text, not in labels, so that a change of cause neither restarts the wait nor notifies again.
#
# These alerts end with the cure. Where one is held for longer, its value is 0 meanwhile, and its annotation `recovered` is true.
# A long keep_firing_for would hold the old text too, and a notification could not tell the sick from the cured.
groups:
  # An outage here costs containers, so this group runs more often than the others.
  - name: yarn-node
    interval: 15s
    rules:
      # ---- A node's conditions, and the words for them.

      # Unlike the condition, this needs no more of a worker than that it asks its NodeManager.
      - record: instance:yarn_nodemanager_down:info
        expr: group without () (last_over_time(yarn_nodemanager_up[3m]) == 0)

      # 1 for a worker's condition that blocks work, and 0 for one that warns.
      - record: instance:yarn_condition:blocks
        expr: yarn_node_condition_blocking or last_over_time(yarn_node_condition_blocking[3m]) unless on (yarn_cluster, job, instance) yarn_node_info

      # A condition that is back within the hour, and has again lasted for about as long as its alert waits.
      - record: instance:yarn_relapse:info
        expr: |
          yarn_node_condition_blocking == 1 and changes(yarn_node_condition_start_timestamp_seconds[1h]) > 0 and (
            yarn_node_condition_start_timestamp_seconds == yarn_node_condition_start_timestamp_seconds offset 5m
            or yarn_node_condition_start_timestamp_seconds
              == yarn_node_condition_start_timestamp_seconds{condition=~"containers_cannot_start|starts_refused"} offset 1m
          )

      # 1 while a condition blocks work, and 0 for 15 minutes after a relapse, so that a fault which comes and goes notifies twice at most.
      - record: instance:yarn_not_ready:bool
        expr: instance:yarn_condition:blocks == 1 or 0 * last_over_time(instance:yarn_relapse:info[15m])

      # What `cluster --workers` finds of each host, from any replica. That a host vanishes from an elastic cluster is no fault.
      - record: yarn_node:yarn_compared:info
        expr: |
          group by (yarn_cluster, yarn_node, condition) (
            yarn_cluster_node_condition or last_over_time(yarn_cluster_node_condition[3m]) unless on (yarn_cluster) yarn_cluster_workers
          )
          unless on (yarn_cluster, yarn_node, condition) (
            last_over_time(yarn_cluster_node_condition{condition="unreachable"}[3m]) and on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
            unless on (yarn_cluster, yarn_node) yarn_node_info
          )

      # A finding that is back within the hour, and has again lasted for two minutes. The subquery counts the times that it began and stayed.
      - record: yarn_node:yarn_compared_relapse:info
        expr: |
          yarn_node:yarn_compared:info and count_over_time(yarn_node:yarn_compared:info[3m:1m]) >= 3
          and count_over_time((yarn_node:yarn_compared:info and yarn_node:yarn_compared:info offset 1m unless yarn_node:yarn_compared:info offset 2m)[1h:1m]) > 1

      # The sentences that notifications quote, by yarn_node and condition, in the labels summary and first_step.
      # The value is when the trouble began, or 0 if the sentence needs no time.
      - record: yarn_node:yarn_notice:since
        expr: |
          yarn_node_notice_start_timestamp_seconds
          or on (yarn_cluster, job, instance) last_over_time(yarn_node_notice_start_timestamp_seconds[3m])
            and on (yarn_cluster, job, instance, condition) instance:yarn_condition:blocks
        labels: {from: worker}
      - record: yarn_node:yarn_notice:since
        expr: |
          0 * label_replace(yarn_node_last_episode_info{cause=~"disks|script"}, "condition", "unhealthy", "", "")
          unless on (yarn_cluster, job, instance) yarn_node_condition{condition="unhealthy"}
        labels: {from: episode}
      - record: yarn_node:yarn_notice:since
        expr: |
          0 * topk by (yarn_cluster, yarn_node, condition) (1, label_replace(
            group without (job, instance) (yarn_cluster_node_trouble_info), "summary", "Compared with the other workers: $1", "summary", "(.*)"
          ))
        labels: {from: comparison}
      - record: yarn_node:yarn_notice:since
        expr: 0 * topk by (yarn_cluster, yarn_node) (1, group without (job, instance) (yarn_cluster_node_disk_filler_info))
        labels: {from: cluster, condition: disk_filler}
      # For a node that cannot speak for itself.
      - record: yarn_node:yarn_notice:since
        expr: |
          0 * label_replace(yarn_node:yarn_state:info{state=~"UNHEALTHY|LOST|REBOOTED|MISSING"}, "summary", "The ResourceManager has it as $1", "state", "(.*)")
          unless on (yarn_cluster, yarn_node) yarn_node_notice_start_timestamp_seconds
        labels: {from: resourcemanager, condition: listed}

      # ---- Unhealthy.

      # Once YARN says so, containers are killed, and there is nothing to wait for. They may be gone, and their data too, before the next scrape.
      # The exporter's word alone must last.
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

      # A node that hovers at a limit is held, so that it notifies once. One that has just recovered is held for under a minute, in case it begins to.
      - alert: YarnNodeUnhealthy
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (yarn_node:yarn_unhealthy:bool and (
            yarn_node:yarn_unhealthy:confirmed
            or yarn_node:yarn_unhealthy:changes1h > 2 and avg_over_time(yarn_node:yarn_unhealthy:bool[40m]) > 0.1
            or yarn_node:yarn_unhealthy:confirmed offset 30s and yarn_node:yarn_unhealthy:confirmed offset 90s
          ))
        for: 1m
        keep_firing_for: 15s
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.yarn_node }} {{ if $value }}is unhealthy{{ else }}was unhealthy, and has recovered for now{{ end }}"
          description: >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~'unhealthy|disk_filler|listed'}"
            $labels.yarn_cluster $labels.yarn_node | query | sortByLabel "first_step" -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            The status page has the evidence.
          recovered: &recovered "{{ eq $value 0.0 }}"
          # A node without an exporter links to the `cluster` exporter.
          status_url: &status >-
            http://{{ with $labels.instance }}{{ . }}{{ else }}{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}{{ end }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunhealthy

      # ---- Gone.

      # A node's return shows here a little before the ResourceManager's list has it. Alertmanager holds its loss back only while
      # it is down or out of reach, so the loss has to end in the same evaluation, or it would be a ticket after the cure.
      - record: yarn_node:yarn_still_gone:info
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info
          unless on (yarn_cluster, job, instance) (last_over_time(instance:yarn_nodemanager_down:info[2m]) unless instance:yarn_nodemanager_down:info)
          unless on (yarn_cluster, yarn_node) (
            last_over_time(yarn_node:yarn_compared:info{condition="unreachable"}[2m]) unless yarn_node:yarn_compared:info
          )

      # A failover turns a lost node into a missing one, which is no news.
      - alert: YarnNodeLost
        expr: yarn_node:yarn_still_gone:info and on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: The ResourceManager has lost {{ $labels.yarn_node }}
          description: Its heartbeats stopped without a clean shutdown. Bring the host and its NodeManager back, or decommission it.
          status_url: &cluster_status http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelost

      - alert: YarnNodeMissing
        expr: yarn_node:yarn_still_gone:info unless on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.yarn_node }} is missing from the ResourceManager's list"
          description: It has not registered since a failover or restart, and YARN will never call it LOST. Start its NodeManager, or decommission it.
          status_url: *cluster_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemissing

      # The wait is as long as a restart may take.
      - alert: YarnNodeManagerDown
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left () max by (yarn_cluster, job, instance) (
            instance:yarn_nodemanager_down:info or instance:yarn_not_ready:bool{condition="nodemanager_down"} == 0
          )
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: The NodeManager on {{ $labels.yarn_node }} {{ if $value }}is down{{ else }}was down, and is back for now{{ end }}
          description: >-
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, instance=%q, condition=~'nodemanager_down|restart_loop'})"
            $labels.yarn_cluster $labels.instance | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}{{ if $value }}Start it, and read in its log why it stopped. {{ end }}{{ end -}}
            While it is down its shuffle data is out of reach, though the ResourceManager may still say RUNNING.
          recovered: *recovered
          status_url: &worker_status http://{{ $labels.instance }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerdown

      # One that never gets as far as answering is left to YarnNodeManagerDown. A loop is a row of relapses, so this alert lasts.
      - alert: YarnNodeManagerRestarting
        expr: |
          yarn_node:yarn_watched:info
          and on (yarn_cluster, job, instance) (yarn_node_condition{condition="restart_loop"} or changes(yarn_nodemanager_start_timestamp_seconds[10m]) >= 3)
          unless on (yarn_cluster, job, instance) (changes(yarn_nodemanager_up[15m]) < 2 and on (yarn_cluster, job, instance) instance:yarn_nodemanager_down:info)
          unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}[15m])
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: The NodeManager on {{ $labels.yarn_node }} has been restarting again and again
          description: >-
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, instance=%q, condition='restart_loop'})"
            $labels.yarn_cluster $labels.instance | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else }}Read in its log why it stops. {{ end -}}
            Without recovery, each start costs its containers.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerrestarting

      # The wait is short enough for a dead host to be a ticket within 5 minutes.
      - alert: YarnNodeUnreachable
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
            yarn_node:yarn_compared:info{condition="unreachable"} or 0 * last_over_time(yarn_node:yarn_compared_relapse:info{condition="unreachable"}[15m])
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.yarn_node }} {{ if $value }}is out of reach{{ else }}was out of reach more than once, and answers for now{{ end }}"
          description: >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition='unreachable'}"
            $labels.yarn_cluster $labels.yarn_node | query | sortByLabel "first_step" -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            {{ if $value }}Masters cannot start containers there, or tasks cannot fetch its output.{{ else }}Check its network and its load.{{ end }}
          recovered: *recovered
          status_url: *cluster_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunreachable

      # ---- Failing containers.

      # The node's exporter has seen that containers cannot start, or `cluster --workers` that the same applications work elsewhere.
      - record: yarn_node:yarn_black_hole:bool
        expr: |
          max by (yarn_cluster, yarn_node) (
            yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
              max by (yarn_cluster, job, instance) (instance:yarn_not_ready:bool{condition=~"containers_cannot_start|starts_refused"})
            or yarn_node:yarn_compared:info{condition="containers_fail_here"}
            or 0 * last_over_time(yarn_node:yarn_compared_relapse:info{condition="containers_fail_here"}[15m])
          )

      # YARN sends an unhealthy node nothing. The wait lets the cluster find out whether work fails everywhere.
      - alert: YarnNodeBlackHole
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (yarn_node:yarn_black_hole:bool)
          unless on (yarn_cluster, job, instance) last_over_time(instance:yarn_enforced_unhealthy:info[5m])
          unless on (yarn_cluster) yarn_cluster_condition_blocking{condition="work_fails_everywhere"} == 1
        for: 75s
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.yarn_node }} {{ if $value }}is a black hole: YARN keeps sending it containers, and they fail
            {{- else }}has been a black hole more than once, and works for now{{ end }}
          description: >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition=~'containers_cannot_start|starts_refused'}
            or on () yarn_node:yarn_notice:since{yarn_cluster=%[1]q, yarn_node=%[2]q, condition='containers_fail_here'}" $labels.yarn_cluster $labels.yarn_node | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            One such node fails jobs across the cluster.
          recovered: *recovered
          # The node's own page cannot know what the comparison has found.
          status_url: >-
            http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q} and on (yarn_cluster) yarn_node:yarn_compared:info{yarn_node=%q, condition='containers_fail_here'}"
            $labels.yarn_cluster $labels.yarn_node | query }}{{ .Labels.instance }}{{ else }}{{ $labels.instance }}{{ end }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeblackhole

  - name: yarn-node-slow
    rules:
      # The conditions that are left out have alerts of their own. The wait outlasts a failover.
      - alert: YarnNodeNotReady
        expr: |
          instance:yarn_not_ready:bool{condition!~"unhealthy|nodemanager_down|restart_loop|containers_cannot_start|starts_refused|disk_filling"}
          unless on (yarn_cluster, job, instance) (instance:yarn_excused:info or instance:yarn_nodemanager_down:info or yarn_node_condition{condition="restart_loop"})
          unless on (yarn_cluster) max by (yarn_cluster) (yarn_cluster_active_resourcemanagers) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.yarn_node $labels.instance }} {{ if $value }}cannot take work{{ else }}takes work for now, after a relapse{{ end }}: {{ $labels.condition }}"
          description: &condition >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=%q, instance=%q} or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=%[2]q, yarn_node=%[4]q}"
            $labels.yarn_cluster $labels.condition $labels.instance $labels.yarn_node | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}. {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            The status page has the evidence.
          recovered: *recovered
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodenotready

      # Warnings of failing containers that are no news of the node: they fail on over a third of the nodes, so a job is to blame; or the failures have stopped.
      - record: instance:yarn_warning_excused:info
        expr: |
          yarn_node_condition{condition="containers_failing"} and on (yarn_cluster)
            count by (yarn_cluster) (yarn_node_condition{condition="containers_failing"}) >= 2
              > on (yarn_cluster) group_left () max by (yarn_cluster) (yarn_cluster:yarn_exporters:count{yarn_role="worker"}) / 3
          or yarn_node_condition{condition=~"containers_failing|starts_refused"} and on (yarn_cluster, job, instance)
            sum by (yarn_cluster, job, instance) (increase(yarn_nodemanager_container_ends_total{cause!~"succeeded|stopped"}[10m])) == 0

      # So is every warning of a node that is a black hole, or just was.
      - record: instance:yarn_warning_excused:info
        expr: |
          instance:yarn_condition:blocks == 0 and on (yarn_cluster, job, instance)
            (yarn_node_notice_start_timestamp_seconds and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:info{condition="containers_fail_here"})
        labels: {because: black_hole}

      # The warnings of `cluster --workers`, with the labels of the node's alerts.
      - record: yarn_node:yarn_compared_warning:info
        expr: |
          label_replace(yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:info{condition="slow"}, "condition", "slow", "", "")
          or label_replace(yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_compared:info{condition="config_differs"},
            "condition", "config_differs", "", "")

      # The conditions that only warn, on a node that takes work.
      # The wait outlasts one burst of failures, and leaves time to tell of a slow node within 20 minutes.
      - alert: YarnNodeDegraded
        expr: |
          instance:yarn_condition:blocks{condition!~"disk_filling|unhealthy|restart_loop|nodemanager_down"} == 0
          unless on (yarn_cluster, job, instance) (instance:yarn_excused:info or instance:yarn_condition:blocks == 1)
          unless on (yarn_cluster, job, instance, condition) last_over_time(instance:yarn_warning_excused:info[3m])
          or yarn_node:yarn_compared_warning:info
        for: 12m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.yarn_node $labels.instance }} takes work, but has the warning {{ $labels.condition }}"
          description: *condition
          status_url: >-
            http://{{ if eq $labels.condition "slow" "config_differs" -}}
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}{{ else }}{{ $labels.instance }}{{ end }}/
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodedegraded

      - alert: YarnNodeHealthFlapping
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
            yarn_node:yarn_unhealthy:changes1h >= on (yarn_cluster) group_left () yarn_cluster:verdict_changes:threshold
            and changes(yarn_node:yarn_unhealthy:bool[25m]) > 0
          )
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.yarn_node }} changed between healthy and unhealthy {{ $value }} times in an hour"
          description: Each change can kill its containers. Free the disk that hovers at the limit and set a low watermark, or fix the script.
          status_url: *status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnnodehealthflapping

      # The average remembers an outage that is over. So the service must be down now, or keep coming and going.
      - alert: YarnShuffleDown
        expr: |
          avg_over_time(yarn_shuffle_up[10m]) < on (yarn_cluster) group_left () yarn_cluster:shuffle_answered_ratio:threshold
          and on (yarn_cluster, job, instance, aux_service) (instance:yarn_shuffle_down:info or changes(yarn_shuffle_up[10m]) > 2)
          unless on (yarn_cluster, job, instance) (instance:yarn_excused:info or instance:yarn_nodemanager_down:info and instance:yarn_nodemanager_down:info offset 2m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Shuffle service {{ $labels.aux_service }} on {{ or $labels.yarn_node $labels.instance }} answers only now and then, or not at all
          description: Tasks that need this node's output stall and run again. Check the NodeManager's heap, GC and connection limit, then restart it.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffledown

      # A worker, a `cluster` exporter, or a target that has never answered.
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
        labels: {severity: warning}
        annotations:
          summary: The exporter at {{ $labels.instance }} does not answer
          description: Nothing that it watches can alert. Check the host, then the exporter's service.
          status_url: *worker_status
          runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnexporterdown

      # A textfile that is no longer rewritten, whatever its name: the timings in it stand still.
      - record: instance:yarn_textfile_stale:info
        expr: |
          group by (yarn_cluster, job, instance) (changes(node_textfile_mtime_seconds[3m]) == 0)
          unless on (yarn_cluster, job, instance) changes(yarn_health_exporter_collector_duration_seconds{collector="dirs"}[3m]) > 0
          unless on (yarn_cluster, job, instance) changes(node_textfile_mtime_seconds{file=~"(.*/)?yarn(_health.*)?[.]prom"}[3m]) > 0

      # The wait outlasts the first run of a script with YARN's default timeout.
      - alert: YarnVerdictUnknown
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
            last_over_time(yarn_node_info[3m]) unless on (yarn_cluster, job, instance) last_over_time(yarn_node_healthy[3m])
            or instance:yarn_worker_blind:info
            or instance:yarn_textfile_stale:info
          )
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: The health of {{ $labels.yarn_node }} is not known
          description: >-
            {{ range printf "yarn_node_unknown_cause{yarn_cluster=%q, instance=%q}" $labels.yarn_cluster $labels.instance | query | sortByLabel "cause" -}}
            The exporter has no verdict, for the reason {{ .Labels.cause }}. Its status page says what to set. {{ else -}}
            {{ range printf "topk(1, yarn_nodemanager_request_error{yarn_cluster=%q, instance=%q})" $labels.yarn_cluster $labels.instance | query -}}
            Its requests to the NodeManager fail with {{ .Labels.cause }}. Check the exporter's credentials and TLS flags. {{ else -}}
            Its metrics are gone, or are no longer rewritten. In textfile mode, check the timer and the file. {{ end }}{{ end -}}
            Until then a fault there may raise no alert.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictunknown

      - alert: YarnConfigInvalid
        expr: last_over_time(yarn_config_valid[3m]) == 0 unless on (yarn_cluster, job, instance) instance:yarn_excused:info
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The Hadoop configuration on {{ or $labels.yarn_node $labels.instance }} does not load
          description: >-
            {{ range printf "yarn_config_error{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}}
            The file {{ printf "%q" .Labels.file }} has the error {{ .Labels.cause }}{{ with .Labels.key }} at the key {{ printf "%q" . }}{{ end }}. {{ end -}}
            A daemon may not start on it. Fix it before the next restart.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnconfiginvalid

      # The exporter says check_not_due for as long as the NodeManager's own check interval explains the difference.
      - alert: YarnVerdictMismatch
        expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_nodemanager_verdict_mismatch{cause!="check_not_due"}[3m])
        for: 10m
        labels: {severity: info}
        annotations:
          summary: The NodeManager on {{ $labels.yarn_node }} and the exporter disagree on its health
          description: >-
            {{ range printf "yarn_nodemanager_verdict_mismatch{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}}
            The cause is {{ .Labels.cause }}. {{ end -}}
            The NodeManager has had time for a check of its own. Compare the two reports on the status page.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictmismatch

      - alert: YarnConfigDrift
        expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_config_drift[3m])
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Health settings on {{ $labels.yarn_node }} changed after its NodeManager started
          description: The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnconfigdrift

      # The marker is at least as old as the host's silence.
      - alert: YarnMaintenanceForgotten
        expr: |
          group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}) and on (yarn_cluster, job, instance)
            time() - (
              last_over_time(yarn_node_maintenance_start_timestamp_seconds[1d])
              or on (yarn_cluster, job, instance) instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
            ) > on (yarn_cluster) group_left () yarn_cluster:maintenance_seconds:threshold
        for: 5m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.yarn_node }} is still in maintenance"
          description: No other alert counts it until its marker file is removed.
          status_url: *worker_status
          runbook_url: http://{{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query }}{{ .Labels.instance }}{{ end }}/runbooks#yarnmaintenanceforgotten
