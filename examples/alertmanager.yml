# A whole Alertmanager configuration. Its four parts touch only Yarn* alerts, so each can be pasted into your own.

# Part 1: add to `templates`.
templates:
  - yarn.tmpl

route:
  receiver: yarn-ticket
  routes:
    # Part 2: add to your top route's `routes`.
    - matchers: ['alertname =~ "Yarn.+"']
      receiver: yarn-ticket
      # A hundred nodes with one fault make one notification.
      group_by: [alertname, yarn_cluster]
      group_wait: 2m
      # "Resolved" is sent at the next group_interval.
      group_interval: 1m
      repeat_interval: 12h
      routes:
        - matchers: [severity = critical]
          receiver: yarn-page
          group_wait: 10s
          group_interval: 30s
          repeat_interval: 1h
        # These nodes are losing containers, or are about to.
        - matchers: ['alertname =~ "Yarn(NodeUnhealthy|NodeUnreachable|NodeManagerDown|NodeManagerRestarting|DirFilling)"']
          group_wait: 10s
          group_interval: 30s
        - matchers: [severity = info]
          group_wait: 15m
          group_interval: 1h
          repeat_interval: 96h

# Part 3: add to `receivers`, with your own addresses, or name your own receivers in part 2.
receivers:
  - name: yarn-page
    webhook_configs:
      - url: http://receiver.example.com/page
    slack_configs: &chat
      - api_url: http://receiver.example.com/chat
        send_resolved: true
        title: '{{ template "yarn.title" . }}'
        fallback: '{{ template "yarn.title" . }}'
        text: '{{ template "yarn.text" . }}'
        # The rest stays plain text, whatever a path or user name holds.
        mrkdwn_in: [pretext]
  - name: yarn-ticket
    webhook_configs:
      - url: http://receiver.example.com/ticket
    slack_configs: *chat

# Part 4: add to `inhibit_rules`. Every rule needs the same yarn_cluster, so none reaches across clusters.
inhibit_rules:
  # A page holds back another only if the other is its consequence. Pages that count nodes do not hold back each other.
  - source_matchers: [alertname = YarnNoActiveResourceManager]
    target_matchers: ['alertname =~ "Yarn(StateStoreStalled|ResourceManagerFlapping|AppsStuckSaving|StandbyMissing|ZooKeeperUnreachable|NodeMissing|VerdictMismatch|ClusterDegraded)"']
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnStateStoreStalled]
    target_matchers: ['alertname =~ "Yarn(ResourceManagerFlapping|AppsStuckSaving|StandbyMissing|ZooKeeperUnreachable|ZnodeNearLimit|ClusterDegraded)"']
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnClusterCapacityLow]
    target_matchers: [alertname = YarnWorkStarving, 'partition = "<DEFAULT_PARTITION>"']
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnClusterNotReady, condition = work_fails_everywhere]
    target_matchers: ['alertname =~ "Yarn(NodeBlackHole|ClusterCapacityLow|NodeDegraded)"']
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnClusterNotReady, condition = scheduler_stuck]
    target_matchers: ['alertname =~ "Yarn(StateStoreStalled|AppsStuckSaving|WorkStarving)"']
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnClusterNotReady]
    target_matchers: [alertname = YarnClusterDegraded]
    equal: [yarn_cluster]
  - source_matchers: ['alertname =~ "Yarn(TooFewNodes|ClusterCapacityLow)"']
    target_matchers: [alertname = YarnClusterDegraded, condition = partition_without_nodes]
    equal: [yarn_cluster]

  # A page holds back the tickets about the same nodes.
  - source_matchers: [alertname = YarnClusterCapacityLow]
    target_matchers: ['alertname =~ "Yarn(Node.+|ShuffleDown|DirBad|DirFilling|ScriptFailing|VerdictMismatch|ExporterDown)"', severity != critical]
    equal: [yarn_cluster]
  - source_matchers: ['alertname =~ "Yarn(ShuffleOutage|TooFewNodes)"']
    target_matchers: ['alertname =~ "Yarn(NodeManagerDown|NodeManagerRestarting|NodeLost|NodeMissing|ShuffleDown)"']
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnShuffleOutage]
    target_matchers: [alertname = YarnNodeNotReady, condition = shuffle_down]
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnClusterDisksFilling]
    target_matchers: [alertname = YarnDirFilling]
    equal: [yarn_cluster]
  - source_matchers: [alertname = YarnClusterUnobserved]
    target_matchers: ['alertname =~ "Yarn(ExporterDown|VerdictUnknown|ConfigInvalid)"']
    equal: [yarn_cluster]

  # On one node. A label that both sides lack counts as equal, hence the second matcher.
  - source_matchers: ['alertname =~ "Yarn(NodeUnhealthy|NodeHealthFlapping)"', 'instance != ""']
    target_matchers: ['alertname =~ "Yarn(NodeLastSpareDisk|Dir.+|ScriptFailing|VerdictMismatch)"']
    equal: [yarn_cluster, instance]
  - source_matchers: [alertname = YarnNodeUnhealthy]
    target_matchers: [alertname = YarnNodeHealthFlapping]
    equal: [yarn_cluster, yarn_node]
  - source_matchers: [alertname = YarnNodeManagerRestarting]
    target_matchers: [alertname = YarnNodeManagerDown]
    equal: [yarn_cluster, instance]
  - source_matchers: ['alertname =~ "Yarn(NodeManagerDown|NodeManagerRestarting)"', 'instance != ""']
    target_matchers: ['alertname =~ "Yarn(ShuffleDown|NodeLost|NodeMissing|VerdictUnknown)"']
    equal: [yarn_cluster, instance]
  # One dead host is one ticket: YarnNodeUnreachable lasts for as long as the ResourceManager lists the host as lost.
  - source_matchers: [alertname = YarnNodeUnreachable]
    target_matchers: ['alertname =~ "Yarn(NodeLost|NodeMissing)"']
    equal: [yarn_cluster, yarn_node]
  - source_matchers: [alertname = YarnNodeBlackHole, 'instance != ""']
    target_matchers: ['alertname =~ "Yarn(NodeNotReady|NodeDegraded)"']
    equal: [yarn_cluster, instance]
  - source_matchers: [alertname = YarnNodeNotReady, condition = shuffle_down]
    target_matchers: [alertname = YarnShuffleDown]
    equal: [yarn_cluster, instance]
  - source_matchers: [alertname = YarnConfigInvalid]
    target_matchers: ['alertname =~ "Yarn(VerdictUnknown|ConfigDrift)"']
    equal: [yarn_cluster, instance]
  - source_matchers: [alertname = YarnNodeLastSpareDisk]
    target_matchers: ['alertname =~ "Yarn(DirBad|DirFilling)"']
    equal: [yarn_cluster, instance, kind]

  # On one directory or script.
  - source_matchers: [alertname = YarnDirHazard]
    target_matchers: [alertname = YarnDirBad]
    equal: [yarn_cluster, instance, path]
  - source_matchers: [alertname = YarnScriptFailing]
    target_matchers: [alertname = YarnScriptNotEnforced]
    equal: [yarn_cluster, instance, script]
