.DEFAULT_GOAL := help

VERSION ?= $(shell git describe --always --dirty 2>/dev/null || echo unknown)

# The upgrade test starts from this commit, and skips without it.
RELEASE = $(shell sed -n 's/^const releasedCommit = "\(.*\)"/\1/p' test/e2e/upgrade_release_test.go)

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
# The linter caches findings by content but with absolute paths. Those of a checkout that is gone
# switch off its filters for generated files and nolint comments, so no two checkouts share a cache.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache$(CURDIR)

STRIPE_MOCK_VERSION := 0.203.0
STRIPE_MOCK := bin/stripe-mock-$(STRIPE_MOCK_VERSION)

# The linter runs all of vet's checks, where go test would run a few of them again on every dependency.
GO_TEST := STRIPE_MOCK="$(CURDIR)/$(STRIPE_MOCK)" go test -vet=off

# On macOS the browser is not on PATH.
ifeq ($(shell uname),Darwin)
export CHROMIUM ?= /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
endif

# One file stands for each npm step, which runs only when its inputs are newer.
WEB_INSTALLED := web/node_modules/.package-lock.json
WEB_BUILT := web/dist/app/playground.html
WEB_SOURCES := $(shell find web -mindepth 1 \( -name node_modules -o -name dist -o -name 'test*' -o -name '*.go' \) -prune -o -print) \
	$(wildcard graph/*.graphql)

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: dev
dev: dev-programs build ## Set everything up and run a demo sale
	exec bin/doorbuster dev

.PHONY: build
build: $(WEB_BUILT) ## Build bin/doorbuster, with the web pages inside
	go build -ldflags "-X main.version=$(VERSION)" -o bin/doorbuster ./cmd/doorbuster

.PHONY: test
test: test-programs build $(if $(RACE),race-build) ## Set everything up and run the Go and browser tests (RACE=1 adds the race detector)
	@git cat-file -e '$(RELEASE)^{commit}' 2>/dev/null || echo "Upgrades are not tested: this clone lacks the released commit, $(RELEASE)."
	$(GO_TEST) $(if $(RACE),-race) ./...
	npm --prefix web test

.PHONY: race race-build
race: test-programs race-build ## Run the Go tests, and the servers that they start, under the race detector
	$(GO_TEST) -race ./...

# Several tests build the server. Without this, each would compile it all at the same time.
race-build: $(WEB_BUILT)
	@scripts/install-missing cc
	go build -race ./internal/app/...

.PHONY: fuzz
fuzz: dev-programs ## Run each fuzz target for FUZZTIME (10s unless set)
	scripts/fuzz $(or $(FUZZTIME),10s)

.PHONY: bench
bench: dev-programs build ## Measure the binary beside its baselines (about 20 minutes)
	go run ./test/bench --binary bin/doorbuster $(BENCH_FLAGS)

.PHONY: chaos
chaos: dev-programs ## Inject every fault into a running sale, and check the promises (about 15 minutes)
	go run ./test/chaos $(CHAOS_FLAGS)

.PHONY: dist
dist: $(WEB_BUILT) ## Build release archives, the client's tarball and their checksums in dist/
	scripts/dist $(VERSION) $(PLATFORMS)

.PHONY: lint lint-go lint-web
lint: lint-go lint-web alerts ## Check style, types, the layout's import rules and the alerts

# Left to itself, the linter spends a third of its time collecting garbage.
lint-go: $(GOLANGCI_LINT)
	GOGC=400 GOMEMLIMIT=3GiB $(GOLANGCI_LINT) run

lint-web: $(WEB_INSTALLED)
	npm --prefix web run lint
	npm --prefix web run typecheck

.PHONY: alerts
alerts: bin/promtool ## Check and test the alert rules
	bin/promtool check rules deploy/alerts.yml
	bin/promtool test rules deploy/alerts_test.yml

# Unlike go tool, go run heeds GOFLAGS, and so shares what the other steps have compiled.
.PHONY: generate
generate: ## Regenerate the GraphQL code from the schema
	go run github.com/99designs/gqlgen generate

.PHONY: verify
verify: ## Fail if generated code, go.mod or go.sum is stale
	scripts/verify-generated
	go mod tidy -diff

.PHONY: dev-programs test-programs linter
dev-programs:
	@scripts/install-missing postgres redis

test-programs: $(STRIPE_MOCK)
	@scripts/install-missing postgres redis pgbouncer chromium

linter: $(GOLANGCI_LINT)

# The version is in the name, so that raising it installs the new one.
$(GOLANGCI_LINT):
	scripts/install-linter $(GOLANGCI_LINT_VERSION) $@

bin/promtool:
	scripts/install-promtool $@

$(STRIPE_MOCK):
	GOBIN="$(CURDIR)/bin" go install github.com/stripe/stripe-mock@v$(STRIPE_MOCK_VERSION)
	mv bin/stripe-mock $@

$(WEB_INSTALLED): web/package.json web/package-lock.json
	npm --prefix web ci --no-audit --no-fund
	@touch $@

$(WEB_BUILT): $(WEB_INSTALLED) $(WEB_SOURCES)
	npm --prefix web run build
	@touch $@
