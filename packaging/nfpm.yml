# Paths are relative to the tarball's folder, in which pack.sh runs nfpm.
name: yarn-health-exporter
version: ${VERSION}
arch: ${ARCH}
section: net
maintainer: The yarn_health_exporter authors
license: Apache-2.0
description: |
  Prometheus exporter for the health of Hadoop YARN nodes and ResourceManagers
  With alert rules, Grafana boards and systemd units. No unit is enabled on install.
contents:
  - {src: yarn_health_exporter, dst: /usr/bin/yarn_health_exporter}
  - {src: packaging/systemd/*.service, dst: /usr/lib/systemd/system/}
  - {src: packaging/systemd/*.timer, dst: /usr/lib/systemd/system/}
  - {dst: /etc/yarn_health_exporter, type: dir}
  - {src: packaging/systemd/*.env, dst: /etc/yarn_health_exporter/, type: config|noreplace, packager: rpm}
  - {dst: /usr/share/yarn_health_exporter, type: dir}
  # dpkg stops to ask when both we and the operator have changed a conffile, and an unattended upgrade
  # then fails. So the .deb has none: postinstall.sh copies these into /etc where they are missing.
  - {src: packaging/systemd/*.env, dst: /usr/share/yarn_health_exporter/defaults/, packager: deb}
  - {src: rules, dst: /usr/share/yarn_health_exporter/rules, type: tree}
  - {src: examples, dst: /usr/share/yarn_health_exporter/examples, type: tree}
  - {src: dashboards, dst: /usr/share/yarn_health_exporter/dashboards, type: tree}
  - {src: docs, dst: /usr/share/doc/yarn-health-exporter, type: tree}
  - {src: CHANGELOG.md, dst: /usr/share/doc/yarn-health-exporter/CHANGELOG.md}
  - {src: LICENSE, dst: /usr/share/doc/yarn-health-exporter/copyright}
scripts:
  postinstall: ../../packaging/postinstall.sh
  preremove: ../../packaging/preremove.sh
overrides:
  deb:
    depends: [passwd]
    scripts:
      postremove: ../../packaging/postremove.sh
  rpm:
    depends: [/usr/sbin/useradd]
