#!/bin/sh
set -e

# The cluster unit's user. The user yarn belongs to the Hadoop installation.
getent passwd yarn-health-exporter >/dev/null ||
  useradd --system --user-group --no-create-home --home-dir / --shell /usr/sbin/nologin yarn-health-exporter

if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  systemctl try-restart yarn_health_exporter.service yarn_health_exporter-cluster.service || true
fi
