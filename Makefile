BINARY := yarn_health_exporter
CACHE  ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/$(BINARY)

include tools/tools.mk

VERSION_PKG := github.com/prometheus/common/version
VERSION     := $(shell cat VERSION)
LDFLAGS     := -s -w -X $(VERSION_PKG).Version=$(VERSION)

.DEFAULT_GOAL := build
.PHONY: help build run test lint e2e bench

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 12

build: ## Build ./yarn_health_exporter
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o $(BINARY) ./cmd/$(BINARY)

run: build ## Serve verdicts for the sample node on 127.0.0.1:10842
	./$(BINARY) --hadoop.conf-dir=fixtures/sample --jvm.property=sample.dir=$(CURDIR)/fixtures/sample \
		--yarn.user=$$(id -un) --no-collector.nodemanager --no-collector.shuffle --web.listen-address=127.0.0.1:10842

test: $(if $(shell command -v promtool),,$(PROMTOOL)) ## Run the tests that need no Hadoop
	PATH="$$PATH:$(TOOL_PATH)" go test $(TESTFLAGS) ./...

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint on all code
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run

e2e: build $(PROMETHEUS) $(ALERTMANAGER) ## Run the tests on real daemons, as root
	PATH="$(TOOL_PATH):$$PATH" go test -tags e2e -count=1 -timeout=60m -p=2 $(TESTFLAGS) ./e2e/...

bench: build $(NODE_EXPORTER) ## Measure CPU, latency and memory beside node_exporter, as root
	PATH="$(TOOL_PATH):$$PATH" CI=true go test -tags e2e -count=1 -timeout=60m -v $(TESTFLAGS) ./tools/bench
