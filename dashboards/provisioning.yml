# For /etc/grafana/provisioning/dashboards/. Grafana loads every JSON file under the path.
apiVersion: 1
providers:
  - name: yarn_health_exporter
    folder: YARN
    type: file
    options:
      path: /usr/share/yarn_health_exporter/dashboards
