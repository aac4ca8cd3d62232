#!/bin/sh
set -e

# The cluster unit's user. The user yarn belongs to the Hadoop installation.
getent passwd yarn-health-exporter >/dev/null ||
  useradd --system --user-group --no-create-home --home-dir / --shell /usr/sbin/nologin yarn-health-exporter

# Only the .deb has these: see nfpm.yml.
for default in /usr/share/yarn_health_exporter/defaults/*.env; do
  if [ -e "$default" ] && [ ! -e "/etc/yarn_health_exporter/${default##*/}" ]; then
    install -m 644 "$default" /etc/yarn_health_exporter/
  fi
done

if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  systemctl try-restart yarn_health_exporter.service yarn_health_exporter-cluster.service || true
fi
