# Alerts on one node or exporter. Each leaves out nodes that are in maintenance or decommissioned, by a join with
# yarn_node:yarn_watched:info or instance:yarn_excluded:info.
# Causes are in the text, not in labels, so that a change of cause neither restarts the wait nor notifies again.
#
# These alerts end when the fault does. After a relapse an alert is held for longer: its value is then 0, and its
# annotation `recovered` is true. A long keep_firing_for would keep the old text, as if the node were still failing.
groups:
  # These faults cost containers, so this group runs more often than the others.
  - name: yarn-node
    interval: 15s
    rules:
      # ---- A node's conditions, and their sentences.

      - record: instance:yarn_nodemanager_down:info
        expr: group without () (last_over_time(yarn_nodemanager_up[3m]) == 0)

      # 1 for a worker's condition that blocks work, and 0 for one that warns.
      - record: instance:yarn_condition:blocks
        expr: |
          yarn_node_condition_blocking
          or last_over_time(yarn_node_condition_blocking[3m]) unless on (yarn_cluster, job, instance) yarn_node_info

      # 1 while a condition blocks work, and 0 while the exporter holds it after a relapse.
      - record: instance:yarn_not_ready:bool
        expr: |
          instance:yarn_condition:blocks == 1
          or on (yarn_cluster, job, instance, condition) 0 * (
            yarn_node_condition_relapse_hold == 1
            or last_over_time(yarn_node_condition_relapse_hold[3m]) == 1
              unless on (yarn_cluster, job, instance) yarn_node_info
          )

      # 1 for a condition from `cluster --workers` that blocks work, and 0 for one that warns, from any replica.
      # A host that vanishes from an elastic cluster, with its exporter, is not a fault.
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

      # 0 while the exporter holds such a condition after a relapse that blocked work.
      - record: yarn_node:yarn_compared:held
        expr: |
          0 * group by (yarn_cluster, yarn_node, condition) (
            yarn_cluster_node_condition_relapse_hold == 1
            or last_over_time(yarn_cluster_node_condition_relapse_hold[3m]) == 1
              unless on (yarn_cluster) yarn_cluster_workers
          )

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
          0 * topk by (yarn_cluster, yarn_node, condition) (1,
            group without (job, instance) (yarn_cluster_node_trouble_info)
          )
        labels: {from: comparison}
      - record: yarn_node:yarn_notice:since
        expr: |
          0 * topk by (yarn_cluster, yarn_node) (1, group without (job, instance) (yarn_cluster_node_disk_filler_info))
        labels: {from: cluster, condition: disk_filler}
      # For a node whose own exporter gives no sentence.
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
        labels: {from: resourcemanager, condition: listed}

      # ---- Unhealthy.

      # Nodes that the exporter, the NodeManager or the ResourceManager finds unhealthy.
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

      # 1 for those, and 0 for an hour afterwards.
      - record: yarn_node:yarn_unhealthy:bool
        expr: yarn_node:yarn_unhealthy:info or 0 * last_over_time(yarn_node:yarn_unhealthy:info[1h])

      # Once YARN finds a node unhealthy it kills the containers, so there is no reason to wait. The node may even have
      # recovered before the next scrape. If only the exporter finds it unhealthy, that must last for four minutes.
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

      # The alert is held for a node that keeps crossing a limit, so that it notifies once. After a first recovery it is
      # held for under a minute, in case the node turns unhealthy again.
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
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.yarn_node }}
            {{ if $value }}is unhealthy{{ else }}was unhealthy, and has recovered for now{{ end }}
          description: >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q,
            condition=~'unhealthy|disk_filler|listed'}"
            $labels.yarn_cluster $labels.yarn_node | query | sortByLabel "first_step" -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            The status page has the evidence.
          recovered: &recovered "{{ eq $value 0.0 }}"
          # A node without an exporter links to the `cluster` exporter.
          status_url: &status >-
            {{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q})
            or yarn_cluster:yarn_link:info{yarn_cluster=%[1]q}
            and on (yarn_cluster) yarn_node:yarn_watched:info{yarn_node=%[3]q, instance=''}"
            $labels.yarn_cluster $labels.instance $labels.yarn_node | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunhealthy

      # ---- Down, unreachable or lost.

      # An unreachable host stays so once the ResourceManager has lost it, even if the comparison no longer reports it,
      # until it is registered again or its exporter answers. Otherwise one dead host would be two tickets.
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

      # The wait is short enough for a dead host to be a ticket within 5 minutes.
      - alert: YarnNodeUnreachable
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left () max by (yarn_cluster, yarn_node) (
            yarn_node:yarn_unreachable:info
            or yarn_node:yarn_compared:held{condition="unreachable"}
              unless on (yarn_cluster) last_over_time(yarn_cluster_elastic[3m]) == 1
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.yarn_node }}
            {{ if $value }}is unreachable{{ else }}was unreachable more than once, and answers for now{{ end }}
          description: >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q, condition='unreachable'}
            or on () yarn_node:yarn_notice:since{yarn_cluster=%[1]q, yarn_node=%[2]q, condition='listed'}"
            $labels.yarn_cluster $labels.yarn_node | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            {{ if $value }}ApplicationMasters cannot start containers there, or tasks cannot fetch its output.
            {{- else }}Check its network and its load.{{ end }}
          recovered: *recovered
          status_url: &cluster_status >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeunreachable

      # Lost nodes, without those that have just come back, which the ResourceManager's list is the last to show.
      # Alertmanager holds back the next two alerts only while the node is down or unreachable. If they ended any
      # later, they would be a ticket after the cure.
      - record: yarn_node:yarn_still_gone:info
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info
          unless on (yarn_cluster, job, instance) (
            last_over_time(instance:yarn_nodemanager_down:info[2m]) unless instance:yarn_nodemanager_down:info
          )
          unless on (yarn_cluster, yarn_node) (
            last_over_time(yarn_node:yarn_unreachable:info[2m]) unless yarn_node:yarn_unreachable:info
          )

      # A failover turns a lost node into a missing one. It keeps this alert, so that it does not notify again.
      - alert: YarnNodeLost
        expr: |
          yarn_node:yarn_still_gone:info
          and on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: The ResourceManager has lost {{ $labels.yarn_node }}
          description: >-
            Its heartbeats stopped without a clean shutdown.
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q,
            condition=~'containers_fail_here|slow'})" $labels.yarn_cluster $labels.yarn_node | query -}}
            Besides, {{ .Labels.summary }}. First step: {{ .Labels.first_step }}.{{ else -}}
            Bring the host and its NodeManager back, or decommission it.{{ end }}
          status_url: *cluster_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodelost

      - alert: YarnNodeMissing
        expr: |
          yarn_node:yarn_still_gone:info
          unless on (yarn_cluster, yarn_node) last_over_time(yarn_cluster_node_state{state=~"LOST|REBOOTED"}[1d])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.yarn_node }} is missing from the ResourceManager's list"
          description: >-
            It has not registered since a failover or restart, and YARN will never call it LOST.
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q,
            condition=~'containers_fail_here|slow'})" $labels.yarn_cluster $labels.yarn_node | query -}}
            Besides, {{ .Labels.summary }}. First step: {{ .Labels.first_step }}.{{ else -}}
            Start its NodeManager, or decommission it.{{ end }}
          status_url: *cluster_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemissing

      # The wait is as long as a restart may take. A node that was stopped for what the comparison had found keeps that
      # finding, which then takes the place of the advice to start it.
      - alert: YarnNodeManagerDown
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, job, instance) group_left ()
          max by (yarn_cluster, job, instance) (
            instance:yarn_nodemanager_down:info or instance:yarn_not_ready:bool{condition="nodemanager_down"} == 0
          )
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: >-
            The NodeManager on {{ $labels.yarn_node }}
            {{ if $value }}is down{{ else }}was down, and is back for now{{ end }}
          description: >-
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q,
            condition=~'containers_fail_here|slow'})
            or on () topk(1, yarn_node:yarn_notice:since{yarn_cluster=%[1]q, instance=%[3]q,
            condition=~'nodemanager_down|restart_loop'})"
            $labels.yarn_cluster $labels.yarn_node $labels.instance | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else -}}
            {{ if $value }}Start it, and read in its log why it stopped. {{ end }}{{ end -}}
            While it is down, tasks cannot fetch its shuffle data, though the ResourceManager may still say RUNNING.
          recovered: *recovered
          # An exporter that has fallen silent keeps its last scheme.
          status_url: &worker_status >-
            {{ range printf "topk(1, yarn_health_exporter_web_info{yarn_cluster=%q, instance=%q}
            or on () last_over_time(yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[2]q}[1d]))"
            $labels.yarn_cluster $labels.instance | query -}}
            {{ .Labels.scheme }}{{ else }}http{{ end }}://{{ $labels.instance }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerdown

      # A NodeManager that never gets as far as answering is left to YarnNodeManagerDown.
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
        labels: {severity: warning}
        annotations:
          summary: The NodeManager on {{ $labels.yarn_node }} has been restarting again and again
          description: >-
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, instance=%q,
            condition='restart_loop'})" $labels.yarn_cluster $labels.instance | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ else -}}
            Read in its log why it stops. {{ end -}}
            Without NodeManager recovery, each restart kills its containers.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodemanagerrestarting

      # ---- Failing containers.

      # The node's exporter sees that containers cannot start, or `cluster --workers` sees that the same applications
      # fail here and work elsewhere.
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

      # YARN sends an unhealthy node no work. The wait lets the cluster find out whether work fails everywhere.
      - alert: YarnNodeBlackHole
        expr: |
          yarn_node:yarn_watched:info * on (yarn_cluster, yarn_node) group_left ()
            max by (yarn_cluster, yarn_node) (yarn_node:yarn_black_hole:bool)
          unless on (yarn_cluster, job, instance)
            max_over_time(instance:yarn_condition:blocks{condition="unhealthy"}[5m]) == 1
          unless on (yarn_cluster) yarn_cluster_condition_blocking{condition="work_fails_everywhere"} == 1
        for: 75s
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.yarn_node }} {{ if $value }}is a black hole: YARN keeps sending it containers, and they fail
            {{- else }}has been a black hole more than once, and fails no work for now{{ end }}
          description: >-
            {{ range printf "topk(1, yarn_node:yarn_notice:since{yarn_cluster=%q, yarn_node=%q,
            condition=~'containers_cannot_start|starts_refused|containers_fail_here'})
            or on () 0 * yarn_node:yarn_black_hole:bool{yarn_cluster=%[1]q, yarn_node=%[2]q, from='counters'}"
            $labels.yarn_cluster $labels.yarn_node | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            One such node fails jobs across the cluster.
          recovered: *recovered
          # Only the cluster's page shows what the comparison has found.
          status_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q} and on (yarn_cluster)
            yarn_node:yarn_compared:blocks{yarn_node=%q, condition='containers_fail_here'}
            or on () topk(1, yarn_health_exporter_web_info{instance=%q})"
            $labels.yarn_cluster $labels.yarn_node $labels.instance | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodeblackhole

  - name: yarn-node-slow
    rules:
      # The wait is longer than a failover.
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
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ or $labels.yarn_node $labels.instance }}
            {{ if $value }}cannot take work{{ else }}takes work for now, after a relapse{{ end }}:
            {{ $labels.condition }}
          description: &condition >-
            {{ range printf "yarn_node:yarn_notice:since{yarn_cluster=%q, condition=%q, instance=%q}
            or yarn_node:yarn_notice:since{yarn_cluster=%[1]q, condition=%[2]q, yarn_node=%[4]q}"
            $labels.yarn_cluster $labels.condition $labels.instance $labels.yarn_node | query -}}
            {{ with .Value }}Since {{ (toTime .).Format "15:04" }} UTC: {{ end }}{{ .Labels.summary }}.
            {{ with .Labels.first_step }}First step: {{ . }}. {{ end }}{{ end -}}
            The status page has the evidence.
          recovered: *recovered
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodenotready

      # Warnings that need no ticket: containers fail on over a third of the nodes, so a job is to blame; the failures
      # stopped ten minutes ago; or the comparison has found the node to be a black hole.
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

      # The conditions that only warn, on a node that takes work. The last two come from `cluster --workers`.
      # The wait is longer than one burst of failures, and short enough to report a slow node within 20 minutes.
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
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ or $labels.yarn_node $labels.instance }} takes work, but has the warning {{ $labels.condition }}
          description: *condition
          status_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}
            and on (yarn_cluster) yarn_node:yarn_compared:blocks{yarn_node=%q, condition=%q}
            or on () topk(1, yarn_health_exporter_web_info{yarn_cluster=%[1]q, instance=%[4]q})"
            $labels.yarn_cluster $labels.yarn_node $labels.condition $labels.instance | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ else }}http://{{ $labels.instance }}{{ end }}/
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodedegraded

      # The series begins when the node first turns unhealthy. If that was within the hour, it is one more change.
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
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.yarn_node }} changed between healthy and unhealthy {{ $value }} times in an hour"
          description: >-
            Each change can kill its containers.
            Free the disk that hovers at the limit and set a low watermark, or fix the script.
          status_url: *status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnnodehealthflapping

      # The average stays low after an outage is over. So the service must also be down now, or keep coming and going.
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
        labels: {severity: warning}
        annotations:
          summary: >-
            Shuffle service {{ $labels.aux_service }} on {{ or $labels.yarn_node $labels.instance }}
            answers only now and then, or not at all
          description: >-
            Tasks that need this node's output stall and run again.
            Check the NodeManager's heap, GC and connection limit, then restart it.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnshuffledown

      # A worker, a `cluster` exporter, or a target that has never answered. An unreachable host has its ticket already.
      # A new host of an elastic cluster gets a quarter of an hour. A cloud's discovery gives its target no yarn_node.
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
        labels: {severity: warning}
        annotations:
          summary: The exporter at {{ $labels.instance }} does not answer
          description: Faults that only it can see raise no alert. Check the host, then the exporter's service.
          status_url: *worker_status
          runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md#yarnexporterdown

      # A textfile that is no longer rewritten, whatever its name: the durations in it stop changing.
      - record: instance:yarn_textfile_stale:info
        expr: |
          group by (yarn_cluster, job, instance) (changes(node_textfile_mtime_seconds[3m]) == 0)
          unless on (yarn_cluster, job, instance) (
            changes(yarn_health_exporter_collector_duration_seconds{collector="dirs"}[3m]) > 0
            or changes(node_textfile_mtime_seconds{file=~"(.*/)?yarn(_health.*)?[.]prom"}[3m]) > 0
          )

      # The wait is longer than the first run of a script with YARN's default timeout.
      - alert: YarnVerdictUnknown
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (
            last_over_time(yarn_node_info[3m])
              unless on (yarn_cluster, job, instance) last_over_time(yarn_node_healthy[3m])
            or instance:yarn_worker_blind:info
            or instance:yarn_textfile_stale:info
          )
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: The health of {{ $labels.yarn_node }} is not known
          description: >-
            {{ range printf "yarn_node_unknown_cause{yarn_cluster=%q, instance=%q}
            or on () topk(1, yarn_nodemanager_request_error{yarn_cluster=%[1]q, instance=%[2]q})"
            $labels.yarn_cluster $labels.instance | query | sortByLabel "cause" }}{{ if .Labels.api -}}
            Its requests to the NodeManager fail with {{ .Labels.cause }}.
            Check the exporter's credentials and TLS flags. {{ else -}}
            The exporter has no verdict; the cause is {{ .Labels.cause }}.
            Its status page says what to set. {{ end }}{{ else -}}
            Its metrics are gone, or are no longer rewritten.
            In textfile mode, check the timer and the file. {{ end -}}
            Until then a fault there may raise no alert.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictunknown

      - alert: YarnConfigInvalid
        expr: |
          last_over_time(yarn_config_valid[3m]) == 0
          unless on (yarn_cluster, job, instance) instance:yarn_excluded:info
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The Hadoop configuration on {{ or $labels.yarn_node $labels.instance }} does not load
          description: >-
            {{ range printf "yarn_config_error{yarn_cluster=%q, job=%q, instance=%q}"
            $labels.yarn_cluster $labels.job $labels.instance | query -}}
            The file {{ printf "%q" .Labels.file }} has the error {{ .Labels.cause }}
            {{- with .Labels.key }} at the key {{ printf "%q" . }}{{ end }}. {{ end -}}
            A daemon may fail to start with it. Fix it before the next restart.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnconfiginvalid

      # The exporter says check_not_due for as long as the NodeManager's own check interval explains the difference.
      - alert: YarnVerdictMismatch
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, job, instance)
          last_over_time(yarn_nodemanager_verdict_mismatch{cause!="check_not_due"}[3m])
        for: 10m
        labels: {severity: info}
        annotations:
          summary: The NodeManager on {{ $labels.yarn_node }} and the exporter disagree on its health
          description: >-
            {{ range printf "yarn_nodemanager_verdict_mismatch{yarn_cluster=%q, job=%q, instance=%q}"
            $labels.yarn_cluster $labels.job $labels.instance | query -}}
            The cause is {{ .Labels.cause }}. {{ end -}}
            The NodeManager has had time for a check of its own. Compare the two reports on the status page.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnverdictmismatch

      - alert: YarnConfigDrift
        expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_config_drift[3m])
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Health settings on {{ $labels.yarn_node }} changed after its NodeManager started
          description: >-
            The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnconfigdrift

      # If the host has been silent for over a day, its marker file is at least that old.
      - alert: YarnMaintenanceForgotten
        expr: |
          group without (yarn_role) (instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"})
          and on (yarn_cluster, job, instance) time() - (
            last_over_time(yarn_node_maintenance_start_timestamp_seconds[1d])
            or on (yarn_cluster, job, instance)
              instance:yarn_exporter:last_seen_timestamp_seconds{yarn_role="maintenance"}
          ) > on (yarn_cluster) group_left () yarn_cluster:yarn_alerts:threshold{name="maintenance_seconds"}
        for: 5m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.yarn_node }} is still in maintenance"
          description: It raises no other alert until its marker file is removed.
          status_url: *worker_status
          runbook_url: >-
            {{ range printf "yarn_cluster:yarn_link:info{yarn_cluster=%q}" $labels.yarn_cluster | query -}}
            {{ .Labels.scheme }}://{{ .Labels.instance }}{{ end }}/runbooks#yarnmaintenanceforgotten
