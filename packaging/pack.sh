#!/bin/sh
# Turns dist/yarn_health_exporter into the tarball and packages for $ARCH and $VERSION. `make dist` runs it.
set -eu
name=yarn_health_exporter-$VERSION.linux-$ARCH
stage=dist/$name

mkdir "$stage"
mv dist/yarn_health_exporter "$stage"
cp -R --parents LICENSE README.md CHANGELOG.md docs/*.md docs/*.png examples rules/*.yml rules/kubernetes \
  dashboards/*.json dashboards/provisioning.yml packaging/systemd "$stage"
chmod -R u=rwX,go=rX "$stage"

tar -C dist --owner=0 --group=0 --numeric-owner --sort=name -czf "$stage.tar.gz" "$name"
for format in deb rpm; do
  (cd "$stage" && nfpm package --config ../../packaging/nfpm.yml --packager $format --target ..)
done
rm -r "$stage"
