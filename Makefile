GOLANGCI_VERSION := v2.15.0
# The version is part of the name, so changing it installs the new release.
GOLANGCI := bin/golangci-lint-$(GOLANGCI_VERSION)

.PHONY: race check build test test-pi lint golden schema fixtures catalog bench fuzz install dist npm

build:
	CGO_ENABLED=0 go build -trimpath -o piscope .

test:
	go test ./...

# Checks the package in pi/, loads it in real Pi, and installs the npm packages from a registry on loopback.
# Without Node 22.19 or later, it installs one with micromamba.
test-pi: export PATH := $(CURDIR)/bin/node/bin:$(PATH)
test-pi: build
	$(MAKE) npm NPM_DIR=bin/npm VERSION=v1.2.3 PLATFORMS="$$(go env GOHOSTOS)/$$(go env GOHOSTARCH)"
	node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor < 2219 ? 1 : 0)' \
		|| micromamba create --yes --quiet --prefix "$(CURDIR)/bin/node" --channel conda-forge 'nodejs>=22.19,<23'
	cd pi && npm ci --ignore-scripts --no-audit --no-fund && npm run lint && npm test

# Leaves out the tests that drive a browser or a shell, where the detector sees nothing. Needs a C compiler.
race:
	go test -race -short ./...

# piscope gates its own fixtures, as a user's CI would gate a run.
check: build
	./piscope check fixtures/session.jsonl --golden fixtures/session.golden.json --max-cost 0.60 --max-context 80% --require-tool bash --strict
	./piscope check fixtures/agent --golden fixtures/agent.golden.json --max-tool-error-rate 20% --strict

lint: $(GOLANGCI)
	$(GOLANGCI) run ./...

# Rewrites golden/ and the output shown in the docs. Read the diff before committing it.
golden:
	go test ./cli -run 'TestGolden|TestDocsShowRealOutput' -update

# Rewrites docs/schema/ from the result types and their comments.
schema:
	go run ./tools/schema

# Rewrites the session files in fixtures/.
fixtures:
	go run ./tools/demo

# Rewrites the table of models from Pi's releases. Needs npm.
catalog:
	go run ./tools/catalog internal/catalog/models.tsv

# Runs each fuzz target in turn, since go test takes one at a time.
FUZZTIME ?= 30s
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ name; do \
		echo "$$name"; \
		go test "$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x || exit; \
	done

bench:
	go test -run '^$$' -bench . -benchmem ./...

install:
	CGO_ENABLED=0 go install -trimpath .

# What the archives and the npm packages share. VERSION=v1.2.3 overrides the name from git.
VERSION ?= $(shell git describe --tags --match='v[0-9]*' --always --dirty)
RELEASE_LDFLAGS = -s -w -X piscope/cli.releaseVersion=$(VERSION)
NOTICES := bin/THIRD_PARTY_LICENSES

.PHONY: $(NOTICES)
$(NOTICES):
	mkdir -p bin
	go run ./tools/licences $@

# Empties dist/ and writes the release archives to it. Without GoReleaser 2, it installs that with micromamba.
dist: export PATH := $(PATH):$(CURDIR)/bin/goreleaser/bin
dist: $(NOTICES)
	command -v goreleaser || micromamba create --yes --quiet --prefix "$(CURDIR)/bin/goreleaser" --channel conda-forge 'goreleaser=2'
	VERSION="$(VERSION)" RELEASE_LDFLAGS="$(RELEASE_LDFLAGS)" goreleaser release --snapshot --clean

# Writes the npm packages, for the platforms of the archives. PLATFORMS=linux/amd64 narrows them.
PLATFORMS ?= $(subst _,/,$(shell sed -n '/^ *targets:/,/^ *[a-z]*:/s/^ *- //p' .goreleaser.yaml))
NPM_DIR := dist/npm
npm: $(NOTICES)
	go run ./tools/npm -out "$(NPM_DIR)" -version "$(VERSION)" -ldflags "$(RELEASE_LDFLAGS)" -notices $(NOTICES) $(PLATFORMS)

$(GOLANGCI):
	CGO_ENABLED=0 GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv bin/golangci-lint $@
