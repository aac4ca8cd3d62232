#!/bin/sh

# Only the .deb runs this. dpkg does not know the files that postinstall.sh has copied.
if [ "$1" = purge ]; then
  rm -f /etc/yarn_health_exporter/node.env /etc/yarn_health_exporter/cluster.env /etc/yarn_health_exporter/textfile.env
  rmdir /etc/yarn_health_exporter 2>/dev/null # it may hold the operator's own files
fi
exit 0
