# For those who build with promu. The Makefile sets the same version data without it.
go:
  cgo: false
repository:
  path: yarn_health_exporter
build:
  binaries:
    - name: yarn_health_exporter
      path: ./cmd/yarn_health_exporter
  flags: -trimpath
  ldflags: |
    -s -w
    -X github.com/prometheus/common/version.Version={{.Version}}
    -X github.com/prometheus/common/version.Revision={{.Revision}}
    -X github.com/prometheus/common/version.Branch={{.Branch}}
    -X github.com/prometheus/common/version.BuildUser={{user}}@{{host}}
    -X github.com/prometheus/common/version.BuildDate={{date "20060102-15:04:05"}}
tarball:
  files: [LICENSE, README.md]
crossbuild:
  platforms: [linux/amd64, linux/arm64]
