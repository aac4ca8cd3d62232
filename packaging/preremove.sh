#!/bin/sh

# dpkg says "remove" and rpm says 0 when the package goes for good, not for an upgrade.
case $1 in
remove | 0)
  for unit in yarn_health_exporter.service yarn_health_exporter-cluster.service yarn_health_exporter-textfile.timer; do
    [ ! -d /run/systemd/system ] || systemctl stop $unit
    systemctl --quiet disable $unit
  done
  # Stopping the timer does not end a check that it has started.
  [ ! -d /run/systemd/system ] || systemctl stop yarn_health_exporter-textfile.service
  ;;
esac
exit 0
