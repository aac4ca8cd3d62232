# Per-node figures for the Fleet board, so that no panel reads every directory.
groups:
  - name: yarn-fleet
    rules:
      - record: instance_kind:yarn_dir_headroom_bytes:min
        expr: min without (path) (yarn_dir_headroom_bytes and yarn_dir_healthy == 1)
      - record: instance_kind:yarn_dir_utilization_ratio:max
        expr: max without (path) (yarn_dir_utilization_ratio)
