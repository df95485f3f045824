SHELL := bash
.DELETE_ON_ERROR:
.NOTPARALLEL:

# scripts/need installs here. What is on PATH already comes first.
export PATH := $(PATH):$(CURDIR)/.cache/conda/bin:$(CURDIR)/.cache/bin
# The linter's cache holds paths. Shared with another checkout, it defeats the path rules of .golangci.yml.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint

# The hcloud plugin's bridge compiles only against an older Pulumi, so each engine has a module of its own under tools/.
pulumi-in = $(shell sed -n 's|.*github.com/pulumi/pulumi/pkg/v3 v\([^ ]*\).*|\1|p' $(1)/go.mod)
stamped-from = -ldflags "-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$(call pulumi-in,$(1))"

CLI := bin/pulumi bin/pulumi-language-yaml
PLUGINS := bin/pulumi-language-yaml bin/pulumi-language-java bin/pulumi-resource-hcloud bin/terraform-provider-hcloud
# What a run of the engine needs. An installed Pulumi saves compiling the CLI.
ENGINE := bin/pulumi-resource-hcloud $(if $(shell scripts/has-pulumi $(call pulumi-in,tools/engine) && echo yes),,$(CLI))

# These packages hold the tests of every wait for health.
WAIT_TESTS := $(addprefix ./tests/,health node group dns)
HARSH_TESTS := $(WAIT_TESTS) $(addprefix ./tests/,adoption create)
NEWEST_TESTS := $(addprefix ./tests/,engine protection upgrade reliance)
# A pattern that picks among the tests of the waits in test-harsh and test-newest.
WAITS ?= .
# The engine tests spend much of their time waiting, so more of them run at once than there are cores.
SIDE_BY_SIDE := -p 3 -parallel 6

VERSION = $(shell bin/pulumi-resource-hcloudx --version)
PULUMI := $(or $(shell command -v pulumi),bin/pulumi)

.PHONY: build simulator tools install dist generate demo test test-harsh test-newest test-live test-sdks test-dist test-kubernetes conformance soak bench lint clean

# internal/sandbox builds with the same flags.
build:
	@echo "Building the plugin. The first time, this takes a few minutes."
	go build -buildvcs=false -ldflags="-s -w" -o bin/pulumi-resource-hcloudx .

simulator:
	go build -o bin/hcloud-simulator ./simulator/cmd/hcloud-simulator

tools: bin/pulumi $(PLUGINS)

install: build $(filter bin/%,$(PULUMI))
	$(PULUMI) plugin install resource hcloudx $(VERSION) --file bin/pulumi-resource-hcloudx --reinstall

dist: build
	@scripts/need goreleaser
	@echo "Building the archives for six platforms. The first time, this takes about ten minutes on two cores."
	VERSION=$(VERSION) goreleaser release --snapshot --clean

generate:
	scripts/generate

test: build $(ENGINE)
	@echo "Testing. The packages in tests/ run the real Pulumi engine, and each prints a line when it ends."
	go test $(SIDE_BY_SIDE) -timeout 30m ./...

test-harsh: build $(ENGINE)
	@echo "Testing every wait under hopeful health, with the plugin under the race detector."
	go build -race -buildvcs=false -ldflags="-s -w" -o bin/race/pulumi-resource-hcloudx .
	go test $(SIDE_BY_SIDE) -count 1 -timeout 30m $(HARSH_TESTS) -run '$(WAITS)' -hopeful -plugin $(CURDIR)/bin/race

test-newest: build bin/pulumi-resource-hcloud bin/newest/pulumi bin/pulumi-language-yaml
	@echo "Testing on Pulumi $(call pulumi-in,tools/newest)."
	go test $(SIDE_BY_SIDE) -count 1 -timeout 30m $(NEWEST_TESTS) -cli $(CURDIR)/bin/newest/pulumi
	go test $(SIDE_BY_SIDE) -count 1 -timeout 30m $(WAIT_TESTS) -run '$(WAITS)' -cli $(CURDIR)/bin/newest/pulumi

# It reaches Hetzner only if HCLOUDX_LIVE_TOKEN is set.
test-live: build $(ENGINE)
	go build -o bin/live ./internal/cmd/live
	bin/live

test-sdks: build $(ENGINE) bin/pulumi-language-java
	scripts/check-sdks
	go test -tags examples -timeout 30m ./tests/examples

test-dist: dist $(ENGINE)
	go test -tags dist -count 1 -run Archive ./tests/install

# The pinned programs come first here: a kubectl on PATH may be a vendor's wrapper, or too old for the server.
test-kubernetes: build $(ENGINE)
	@scripts/need etcd
	@scripts/need kube-apiserver
	@scripts/need kubectl
	PATH="$(CURDIR)/.cache/conda/bin:$$PATH" go test -v -tags kubernetes -count 1 -timeout 20m ./tests/kubernetes

soak: build $(ENGINE)
	@echo "Running 360 random steps on single load balancers, 48 on pools, 60 on NodeTargets and 64 on NodeGroups. This takes about 15 minutes on two cores."
	go test -v -count 1 -timeout 1h -parallel 8 ./tests/model -seed $(or $(SEED),1000) -sequences 24 -steps 15 -pools 8 -pool-steps 5 -fleets 4 -groups 8 -group-steps 8

bench: build $(ENGINE) bin/terraform-provider-hcloud
	@scripts/need tofu
	go test -run '^$$' -bench . ./provider/internal/address
	go run ./internal/cmd/bench $(BENCH_FLAGS)

demo: build $(ENGINE)
	@go run ./internal/cmd/demo

lint:
	@scripts/need golangci-lint
	@scripts/need actionlint
	actionlint .github/workflows/*.yml examples/github-actions/*.yml
	go vet -tags conformance,examples,dist,kubernetes ./...
	golangci-lint run ./...
	cd tools && go vet ./... && golangci-lint run --config ../.golangci.yml ./...

conformance:
	@scripts/need tofu
	@echo "Compiling Hetzner's acceptance tests, then running them against the simulator."
	go test -tags conformance -timeout 30m ./tests/conformance

clean:
	rm -rf bin dist .cache

bin/pulumi-language-yaml: package := github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml
bin/pulumi-language-java: package := github.com/pulumi/pulumi-java/pkg/cmd/pulumi-language-java
bin/pulumi-resource-hcloud: package := ./pulumi-resource-hcloud
bin/pulumi-resource-hcloud: $(wildcard tools/pulumi-resource-hcloud/*.go)
bin/terraform-provider-hcloud: package := github.com/hetznercloud/terraform-provider-hcloud

$(PLUGINS): tools/go.mod tools/go.sum
	@echo "Compiling $@ from source. This happens once, and takes up to five minutes on two cores."
	$(if $(filter ./%,$(package)),go generate -C tools $(package))
	go build -C tools -o ../$@ $(call stamped-from,tools) $(package)

bin/pulumi: module := tools/engine
bin/pulumi: tools/engine/go.mod tools/engine/go.sum
bin/newest/pulumi: module := tools/newest
bin/newest/pulumi: tools/newest/go.mod tools/newest/go.sum

bin/pulumi bin/newest/pulumi:
	@echo "Compiling Pulumi $(call pulumi-in,$(module)) from source. This happens once, and takes about four minutes on two cores."
	go build -C $(module) -o ../../$@ $(call stamped-from,$(module)) github.com/pulumi/pulumi/pkg/v3/cmd/pulumi
