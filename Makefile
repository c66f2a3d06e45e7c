export GOTOOLCHAIN := go1.27.3

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
FLAGS := -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
GOLANGCI := bin/golangci-lint-v2.15.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build run install test race soak demo bench lint generate dist

build:
	CGO_ENABLED=0 go build $(FLAGS) -o bin/onceover .

run: build
	bin/onceover serve

install:
	CGO_ENABLED=0 go install $(FLAGS) .

test:
	go test -timeout 20m ./...

# SQLite is translated C with its own locks, and would run ten times slower with the detector.
RACE := -race -gcflags='modernc.org/...=-race=false -d=checkptr=0'

# A race in the binary is written to a file, since no test need notice it.
race:
	rm -rf bin/race
	go build $(RACE) -o bin/race/onceover .
	go test $(RACE) -timeout 30m ./hooks/... ./views/...
	GORACE=log_path=$(CURDIR)/bin/race/report ONCEOVER_TEST_RACE=1 ONCEOVER_TEST_BINARY=$(CURDIR)/bin/race/onceover go test -timeout 40m ./tests; \
	status=$$?; ! cat bin/race/report.* 2>/dev/null && exit $$status

# The binary in tests/ runs without the race detector, which would break the limits on its memory.
soak: SEED ?= $(shell date +%s)
soak:
	export ONCEOVER_TEST_SOAK=1 ONCEOVER_TEST_SEED=$(SEED); echo "To repeat this run: make soak SEED=$$ONCEOVER_TEST_SEED"; \
	go test $(RACE) -timeout 30m ./hooks/... && go test -timeout 90m ./tests/...

demo: build
	ONCEOVER_TEST_BINARY=$(CURDIR)/bin/onceover go run ./tests/demo

# BENCH holds flags and sections, as in BENCH="-rounds 1 -rows orders storage".
# RELEASE1 is the binary to compare with; empty, the current one is measured alone.
RELEASE1 ?= bin/bench/release-1/onceover
bench: build $(RELEASE1)
	ONCEOVER_TEST_BINARY=$(CURDIR)/bin/onceover go run ./tests/bench -release1 "$(RELEASE1)" $(BENCH)

# The source is removed afterwards, since templ would take it for this checkout's.
bin/bench/release-1/onceover:
	mkdir -p $(@D)/src
	git archive -o $(@D)/src/source.tar fe8b8af
	tar -xf $(@D)/src/source.tar -C $(@D)/src
	$(MAKE) -C $(@D)/src build VERSION=release-1
	mv $(@D)/src/bin/onceover $@
	rm -r $(@D)/src

lint: $(GOLANGCI)
	go tool templ generate -check
	go vet ./...
	$(GOLANGCI) run

generate:
	go tool templ fmt views
	go tool templ generate

# An archive for each platform, with the program and its manual. The Windows one needs zip.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=onceover_$(VERSION)_$${os}_$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(FLAGS) -o dist/$$name/ .; \
		cp -R $(wildcard README.md LICENSE*) docs dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) onceover_* > checksums.txt

$(GOLANGCI):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@
