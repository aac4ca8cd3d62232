# Alerts on one node or exporter. Joining on yarn_node:yarn_watched:info leaves out maintenance and decommissions.
# Causes are in the text, not in labels, so that a change of cause neither restarts the wait nor notifies again.
# A sick host misses scrapes; last_over_time keeps those from restarting it.
groups:
  - name: yarn-node
    rules:
      # A node that hovers at a limit alerts once: this alert and YarnNodeHealthFlapping exclude each other, and
      # this one lasts until half an hour has gone well. After a cluster-wide fault it ends with the fault.
      - alert: YarnNodeUnhealthy
        expr: |
          yarn_node:yarn_watched:info and last_over_time(yarn_node:yarn_unhealthy:bool[90s]) == 1
            unless on (yarn_cluster, yarn_node, instance) ALERTS{alertname="YarnNodeHealthFlapping", alertstate="firing"}
          or yarn_node:yarn_watched:info and max_over_time(yarn_node:yarn_unhealthy:bool[30m]) == 1
            and on (yarn_cluster, yarn_node, instance) ALERTS{alertname="YarnNodeUnhealthy", alertstate="firing"}
            unless on (yarn_cluster) ALERTS{alertname="YarnClusterCapacityLow"}
        for: 5m
        keep_firing_for: 6m
        labels: {severity: warning}
        annotations:
          # A node without an exporter links to the `cluster` exporter.
          <<: &links
            status_url: >-
              http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/
            runbook_url: >-
              http://{{ or $labels.instance (printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query | first | label "instance") }}/runbooks
          summary: Node {{ $labels.yarn_node }} is unhealthy
          description: >-
            {{ $target := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}}
            {{ $node := printf "yarn_cluster=%q, yarn_node=%q" $labels.yarn_cluster $labels.yarn_node -}}
            {{ range printf "yarn_node_unhealthy_cause{%s}" $target | query | sortByLabel "cause" }}Cause: {{ .Labels.cause }}. {{ end -}}
            {{ range printf "topk(3, yarn_dir_failure{%s})" $target | query | sortByLabel "path" }}Directory {{ printf "%q" .Labels.path }}: {{ .Labels.cause }}. {{ end -}}
            {{ range printf "yarn_script_healthy{%s} == 0" $target | query | sortByLabel "script" }}Script {{ printf "%q" .Labels.script }} fails. {{ end -}}
            {{ range printf "yarn_nodemanager_verdict_mismatch{%s}" $target | query }}The NodeManager and the exporter disagree: {{ .Labels.cause }}. {{ end -}}
            {{ range printf "group by (class) (yarn_cluster_node_health_report{%s})" $node | query | sortByLabel "class" }}The ResourceManager reports {{ .Labels.class }}. {{ end -}}
            {{ if printf "yarn_node:yarn_unhealthy:bool{%s} == 1" $node | query }}YARN kills the containers of a node that it finds unhealthy. Run `yarn_health_exporter check` there for the cure.
            {{- else }}It is no longer seen to be unhealthy; the alert ends if that lasts.{{ end }}

      - alert: YarnNodeHealthFlapping
        expr: |
          changes(yarn_node:yarn_unhealthy:bool[1h]) >= scalar(yarn:threshold:verdict_changes)
          and yarn_node:yarn_watched:info
          unless on (yarn_cluster, yarn_node, instance) last_over_time(ALERTS{alertname="YarnNodeUnhealthy", alertstate="firing"}[1h])
        keep_firing_for: 15m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: Node {{ $labels.yarn_node }} changed between healthy and unhealthy {{ $value }} times in an hour
          description: Each change can kill its containers. Free the disk that hovers at the limit and set a low watermark, or mend the script.

      - alert: YarnNodeManagerDown
        expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) last_over_time(yarn_nodemanager_up[90s]) == 0
        for: 5m
        keep_firing_for: 7m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: The NodeManager on {{ $labels.yarn_node }} does not answer
          description: Its shuffle data is out of reach, though the ResourceManager may still say RUNNING. Start it, or restart it if it is frozen.

      # The second condition ends the wait soon after a restart, which the average would remember.
      - alert: YarnShuffleDown
        expr: |
          avg_over_time(yarn_shuffle_up[10m]) < scalar(yarn:threshold:shuffle_answered_ratio)
          and min_over_time(yarn_shuffle_up[5m]) == 0
          and on (yarn_cluster, job, instance) yarn_node:yarn_watched:info
        for: 10m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: Shuffle service {{ $labels.aux_service }} on {{ $labels.instance }} answers only now and then, or not at all
          description: Tasks that need this node's output stall and run again. Check the NodeManager's heap, GC and connection limit, then restart it.

      # A failover turns a lost node into a missing one, which is no news.
      - alert: YarnNodeLost
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) (
            yarn_node:yarn_gone:info{state!="MISSING"}
            or yarn_node:yarn_gone:info and on (yarn_cluster, yarn_node) ALERTS{alertname="YarnNodeLost"}
          )
        for: 3m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          <<: &cluster_links
            status_url: >-
              {{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ . | first | label "instance" }}/{{ end }}
            runbook_url: >-
              {{ with printf "yarn_cluster:yarn_speaker:score{yarn_cluster=%q}" $labels.yarn_cluster | query }}http://{{ . | first | label "instance" }}/runbooks{{ end }}
          summary: The ResourceManager has lost node {{ $labels.yarn_node }}
          description: Its heartbeats stopped without a clean shutdown. Bring the host and its NodeManager back, or decommission it.

      - alert: YarnNodeMissing
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, yarn_node) yarn_node:yarn_gone:info{state="MISSING"}
          unless on (yarn_cluster, yarn_node) ALERTS{alertname="YarnNodeLost"}
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          <<: *cluster_links
          summary: Node {{ $labels.yarn_node }} is missing from the ResourceManager's list
          description: It has not registered since a failover or restart, and YARN will never call it LOST. Start its NodeManager, or decommission it.

      # A target that has never answered is ours if all the answering targets of its job are.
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
        labels: {severity: warning}
        annotations:
          status_url: http://{{ $labels.instance }}/
          runbook_url: file:///usr/share/doc/yarn-health-exporter/runbooks.md
          summary: The exporter at {{ $labels.instance }} does not answer
          description: Nothing that it watches can alert. Check the host, then the exporter's service.

      # The wait outlasts the first run of a script with YARN's default timeout.
      - alert: YarnVerdictUnknown
        expr: |
          yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) (yarn_node_info unless on (yarn_cluster, job, instance) yarn_node_healthy)
          or instance:yarn_worker_refused:info
        for: 25m
        keep_firing_for: 3m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: The health of node {{ $labels.yarn_node }} is not known
          description: >-
            {{ $target := printf "yarn_cluster=%q, job=%q, instance=%q" $labels.yarn_cluster $labels.job $labels.instance -}}
            {{ range printf "yarn_node_unknown_cause{%s}" $target | query | sortByLabel "cause" }}Unknown: {{ .Labels.cause }}. {{ end -}}
            {{ range printf "group by (cause) (yarn_nodemanager_request_error{%s})" $target | query | sortByLabel "cause" }}NodeManager requests fail: {{ .Labels.cause }}. {{ end -}}
            Run `yarn_health_exporter check` there to see what it lacks.

      - alert: YarnConfigInvalid
        expr: |
          yarn_config_valid == 0
          and on (yarn_cluster, job, instance) (yarn_node:yarn_watched:info or instance:yarn_cluster_exporter:info)
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          <<: *links
          summary: The Hadoop configuration on {{ $labels.instance }} does not load
          description: >-
            {{ range printf "yarn_config_error{yarn_cluster=%q, job=%q, instance=%q}" $labels.yarn_cluster $labels.job $labels.instance | query -}}
            File {{ printf "%q" .Labels.file }}{{ with .Labels.key }}, key {{ printf "%q" . }}{{ end }}: {{ .Labels.cause }}. {{ end -}}
            A daemon may not start on it. Mend it before the next restart.

      # The exporter says check_not_due for as long as the NodeManager's own check interval explains the difference.
      - alert: YarnVerdictMismatch
        expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_nodemanager_verdict_mismatch{cause!="check_not_due"}
        for: 10m
        keep_firing_for: 3m
        labels: {severity: info}
        annotations:
          <<: *links
          summary: The NodeManager on {{ $labels.yarn_node }} and the exporter disagree on its health
          description: The NodeManager has had time for a check of its own. `yarn_health_exporter check` says why they differ.

      - alert: YarnConfigDrift
        expr: yarn_node:yarn_watched:info and on (yarn_cluster, job, instance) yarn_config_drift
        for: 1h
        keep_firing_for: 3m
        labels: {severity: info}
        annotations:
          <<: *links
          summary: Health settings on {{ $labels.yarn_node }} changed after its NodeManager started
          description: The NodeManager still uses the old values. Restart it, or undo the change; the status page lists the keys.

      - alert: YarnMaintenanceForgotten
        expr: |
          instance:yarn_worker:last_seen_timestamp_seconds and on (yarn_cluster, job, instance)
            time() - (instance:yarn_maintenance:start_timestamp_seconds != 0) > scalar(yarn:threshold:maintenance_seconds)
        for: 5m
        labels: {severity: info}
        annotations:
          <<: *links
          summary: Node {{ $labels.yarn_node }} is still in maintenance
          description: No other alert counts it until its marker file is removed.
