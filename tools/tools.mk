# Pinned tools. Each is built from its own module's dependencies into the cache, so none of them touches go.mod.
TOOLS := $(CACHE)/tools

PROMTOOL      := $(TOOLS)/github.com/prometheus/prometheus/cmd/promtool@v0.316.0/promtool
PROMETHEUS    := $(TOOLS)/github.com/prometheus/prometheus/cmd/prometheus@v0.316.0/prometheus
ALERTMANAGER  := $(TOOLS)/github.com/prometheus/alertmanager/cmd/alertmanager@v0.31.1/alertmanager
AMTOOL        := $(TOOLS)/github.com/prometheus/alertmanager/cmd/amtool@v0.31.1/amtool
NODE_EXPORTER := $(TOOLS)/github.com/prometheus/node_exporter@v1.13.1/node_exporter
GOLANGCI_LINT := $(TOOLS)/github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0/golangci-lint
NFPM          := $(TOOLS)/github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0/nfpm

ALL_TOOLS := $(PROMTOOL) $(PROMETHEUS) $(ALERTMANAGER) $(AMTOOL) $(NODE_EXPORTER) $(GOLANGCI_LINT) $(NFPM)
TOOL_PATH := $(subst $() ,:,$(dir $(ALL_TOOLS)))

$(ALL_TOOLS): $(TOOLS)/%:
	@echo "Building $(*D) once; this can take several minutes."
	CGO_ENABLED=0 GOBIN=$(@D) go install $(*D)
