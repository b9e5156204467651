GOLANGCI_VERSION := v2.15.0
# The version is part of the name, so changing it installs the new release.
GOLANGCI := bin/golangci-lint-$(GOLANGCI_VERSION)

.PHONY: build test lint golden fixtures catalog bench install

build:
	CGO_ENABLED=0 go build -trimpath -o piscope .

test:
	go test ./...

lint: $(GOLANGCI)
	$(GOLANGCI) run ./...

# Rewrites golden/. Read the diff before committing it.
golden:
	go test ./internal/cli -run TestGolden -update

# Rewrites the session files in fixtures/.
fixtures:
	go run ./tools/demo

# Rewrites the table of models from Pi's releases. Needs npm.
catalog:
	go run ./tools/catalog internal/catalog/models.tsv

bench:
	go test -run '^$$' -bench . -benchmem ./...

install:
	CGO_ENABLED=0 go install -trimpath .

$(GOLANGCI):
	CGO_ENABLED=0 GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv bin/golangci-lint $@
