# Pinned tools. Each is built from its own module's dependencies into the cache, so none of them touches go.mod.
TOOLS := $(CACHE)/tools

PROMTOOL      := $(TOOLS)/github.com/prometheus/prometheus/cmd/promtool@v0.316.0/promtool
PROMETHEUS    := $(TOOLS)/github.com/prometheus/prometheus/cmd/prometheus@v0.316.0/prometheus
ALERTMANAGER  := $(TOOLS)/github.com/prometheus/alertmanager/cmd/alertmanager@v0.31.1/alertmanager
NODE_EXPORTER := $(TOOLS)/github.com/prometheus/node_exporter@v1.13.1/node_exporter
GOLANGCI_LINT := $(TOOLS)/github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0/golangci-lint
NFPM          := $(TOOLS)/github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0/nfpm

ALL_TOOLS := $(PROMTOOL) $(PROMETHEUS) $(ALERTMANAGER) $(NODE_EXPORTER) $(GOLANGCI_LINT) $(NFPM)

# Prometheus's programs take minutes to build, so those on PATH come first. PINNED=1 ignores them.
# $(call unless_on_path,NAMES,TOOL) is TOOL, or nothing if PATH has a program with one of the NAMES.
unless_on_path  = $(if $(and $(if $(PINNED),,1),$(strip $(foreach name,$(1),$(shell command -v $(name))))),,$(2))
RULE_TOOLS     := $(call unless_on_path,promtool,$(PROMTOOL))
PAGING_TOOLS   := $(call unless_on_path,prometheus,$(PROMETHEUS)) \
                  $(call unless_on_path,alertmanager prometheus-alertmanager,$(ALERTMANAGER))

# In a recipe, puts the target's own pinned prerequisites first on PATH. Others that are in the cache stay unseen.
WITH_TOOLS = PATH="$(subst $() ,,$(addsuffix :,$(dir $(filter $(ALL_TOOLS),$^))))$$PATH"

$(ALL_TOOLS): $(TOOLS)/%:
	@echo "Building $(*D) once; this can take several minutes."
	CGO_ENABLED=0 GOBIN=$(@D) go install $(*D)

GRAFANA_PACKAGES := $(CACHE)/grafana/node_modules
# Grafana's packages bring 500 others, by ranges of versions. With a date, npm picks the same ones on every later day.
GRAFANA_PACKAGES_DATE := 2026-12-01

$(GRAFANA_PACKAGES): e2e/grafana/package.json
	install -D -m 644 -t $(@D) $<
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund --no-package-lock --legacy-peer-deps --before=$(GRAFANA_PACKAGES_DATE)
	@touch $@
