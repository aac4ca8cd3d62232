BINARY := yarn_health_exporter
CACHE  ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/$(BINARY)
BENCH  ?= .

include tools/tools.mk

# The version data that .promu.yml sets. Without git, only the version is known.
VERSION  := $(shell cat VERSION)
from_git  = $(or $(shell git $(1) 2>/dev/null | tr -cd 'A-Za-z0-9/:._-'),unknown)
STAMPS    = Version=$(VERSION) Revision=$(call from_git,rev-parse HEAD) Branch=$(call from_git,rev-parse --abbrev-ref HEAD) \
            BuildDate=$(call from_git,log -1 --format=%cd --date=format:%Y%m%d-%T) BuildUser=$(shell id -un)@$(shell uname -n)
GO_BUILD  = CGO_ENABLED=0 go build -trimpath -buildvcs=false \
            -ldflags '-s -w $(addprefix -X github.com/prometheus/common/version.,$(STAMPS))'

NEED_PROMTOOL := $(BINARY)/rules $(BINARY)/dashboards
# These start no goroutine. The race detector would find nothing in them, and makes their simulations ten times slower.
NO_GOROUTINES := $(addprefix $(BINARY)/internal/,cluster/stall condition escape fleet/compare hadoop/conf hadoop/yarnlog node/judge verdict)
E2E_TEST       = $(WITH_TOOLS) go test -tags e2e -count=1 -timeout=60m

# `make e2e` leaves the tests that call lab.Long to `make e2e-full`. With SHORT= it runs them too.
SHORT     := -short
LIST_LONG  = awk -F'[ (]' '/^func Test/ { test = $$2 } /^\tlab\.Long\(t\)/ { printf " %s", test }' e2e/*/*_test.go
# The commit from which `make e2e-upgrade` and `make e2e-systemd` upgrade.
LAST_RELEASE := 09bc6dc
# The judge runs on each; the other tests take the first.
ALL_RELEASES := 3.4.2 2.10.2 3.3.6 3.5.0

.DEFAULT_GOAL := build
.PHONY: help build run demo test test-go test-rules lint e2e e2e-install e2e-upgrade e2e-systemd e2e-boards e2e-full bench bench-e2e fixtures screenshots generate dist dist-previous clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 13

build: ## Build ./yarn_health_exporter
	@echo "Building ./$(BINARY)"
	@$(GO_BUILD) -o $(BINARY) ./cmd/$(BINARY)

run: build ## Serve verdicts for the sample node on 127.0.0.1:10842
	./$(BINARY) --hadoop.conf-dir=fixtures/sample --jvm.property=sample.dir="$$PWD/fixtures/sample" \
		--yarn.user="$$(id -un)" --no-collector.nodemanager --no-collector.shuffle --web.listen-address=127.0.0.1:10842

demo: build $(PAGING_TOOLS) ## Fail the sample node and watch the notification arrive; needs no Hadoop
	@$(WITH_TOOLS) go run ./tools/demo

test: test-go test-rules ## Run the tests that need no Hadoop: test-go, then test-rules

test-go: ## Test the Go code
	@go test $(TESTFLAGS) $(filter-out $(NEED_PROMTOOL) $(NO_GOROUTINES),$(shell go list -e ./...))
	@go test $(filter-out -race,$(TESTFLAGS)) $(NO_GOROUTINES)

test-rules: $(RULE_TOOLS) ## Test the rules and boards with promtool; PINNED=1 takes the pinned one, not the one on PATH
	@$(WITH_TOOLS) go test $(TESTFLAGS) $(NEED_PROMTOOL)

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint on all code
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run

e2e: build $(PAGING_TOOLS) ## Run the shorter tests on real daemons, mounts and Chromium, as root; HADOOP=X.Y.Z picks the release
	@$(if $(SHORT),echo "Left to make e2e-full:$$($(LIST_LONG))")
	@$(E2E_TEST) -p=2 $(SHORT) $(TESTFLAGS) \
		$(filter-out %/install %/grafana,$(shell go list -e -tags e2e ./e2e/...))

e2e-install: dist ## Install the packages and build a clone in a throwaway namespace, as root
	@$(E2E_TEST) -skip='TestUpgrade|TestSystemd' $(TESTFLAGS) ./e2e/install

dist-previous: dist
	@mkdir dist/.previous
	@git archive $(LAST_RELEASE) | tar -x -C dist/.previous
	@$(MAKE) -s -C dist/.previous dist

e2e-upgrade: dist-previous ## Build the last release's packages from git, and upgrade them to these, as root
	@$(E2E_TEST) -run=TestUpgrade $(TESTFLAGS) ./e2e/install

e2e-systemd: dist-previous ## Boot Debian under qemu, and start, upgrade and stop the units there, as root; needs mmdebstrap
	@$(E2E_TEST) -run=TestSystemd $(TESTFLAGS) ./e2e/install

e2e-boards: $(PAGING_TOOLS) $(GRAFANA_PACKAGES) ## Pass the boards' tables through Grafana's own code, as root; needs Node.js and npm
	@NODE_PATH=$(GRAFANA_PACKAGES) $(E2E_TEST) $(TESTFLAGS) ./e2e/grafana

e2e-full: ## Run every e2e test, the judge on four releases, and the rules, all with the pinned Prometheus; as root
	CI=true $(MAKE) test-rules PINNED=1 TESTFLAGS='-count=1 $(TESTFLAGS)'
	CI=true $(MAKE) e2e-install e2e-upgrade e2e-systemd e2e-boards
	CI=true $(MAKE) e2e PINNED=1 SHORT= HADOOP='$(ALL_RELEASES)'

bench: build $(NODE_EXPORTER) ## Measure CPU, latency and memory beside node_exporter, as root; BENCH=REGEXP picks some
	@CI=true $(E2E_TEST) -v -run='^$$' -bench='$(BENCH)' ./tools/bench

bench-e2e: build $(PAGING_TOOLS) ## Measure times to detection and notification on real daemons, and the cost of large clusters, as root; takes BENCH too
	@CI=true $(E2E_TEST) -timeout=0 -run='^$$' -bench='$(BENCH)' ./e2e/... ./internal/fleet/compare

fixtures: ## Capture fixtures/incidents again from real daemons, as root; TESTFLAGS=-run=REGEXP picks some
	@CI=true $(E2E_TEST) -v $(TESTFLAGS) ./tools/capture

screenshots: build ## Picture the status pages in dist/screenshots and remake docs/status-page.png, as root
	@mkdir -p dist/screenshots
	@CI=true SCREENSHOTS=dist/screenshots $(E2E_TEST) ./e2e/status
	cp dist/screenshots/readme.png docs/status-page.png

generate: ## Rewrite the generated files: boards, PrometheusRule, runbooks.html, reference pages and test goldens
	go generate ./...
	UPDATE_GOLDEN=1 go test -count=1 -run=TestRunbooksPage ./docs
	UPDATE_GOLDEN=1 $(MAKE) test TESTFLAGS=-count=1

dist: $(NFPM) ## Put tarballs, .deb and .rpm packages for amd64 and arm64 into dist/
	@rm -rf dist
	@set -e; for arch in amd64 arm64; do \
		GOOS=linux GOARCH=$$arch $(GO_BUILD) -o dist/$(BINARY) ./cmd/$(BINARY); \
		$(WITH_TOOLS) ARCH=$$arch VERSION=$(VERSION) packaging/pack.sh; \
	done
	cd dist && sha256sum *.tar.gz *.deb *.rpm > sha256sums.txt

clean: ## Remove the binary and dist/; the tools stay in ~/.cache/yarn_health_exporter
	rm -rf $(BINARY) dist
