# A whole Prometheus configuration for node exporters alone, from a fixed list.
# To add it to your own, copy rule_files and the job.
global:
  scrape_interval: 30s
  scrape_timeout: 30s
  evaluation_interval: 30s

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager.example.com:9093]

rule_files:
  - ../rules/*.yml

scrape_configs:
  - job_name: yarn-node
    static_configs:
      - targets: [worker1.example.com:10842, worker2.example.com:10842]
        labels:
          yarn_cluster: prod
