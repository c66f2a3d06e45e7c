export GOTOOLCHAIN := go1.27.3

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
FLAGS := -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
GOLANGCI := bin/golangci-lint-v2.15.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build run install test race soak demo bench lint generate dist image image-files

build:
	CGO_ENABLED=0 go build $(FLAGS) -o bin/onceover .

run: build
	bin/onceover serve

install:
	CGO_ENABLED=0 go install $(FLAGS) .

# The tests in tests/ take longest and mostly wait, so they start first, four at a time. `make lint` runs vet.
test:
	go test -vet=off -parallel 4 -timeout 20m ./tests ./...

# SQLite is translated C with its own locks, and would run ten times slower with the detector.
RACE := -race -gcflags='modernc.org/...=-race=false -d=checkptr=0'

# The packages' tests that limit memory, which the detector multiplies.
OF_MEMORY := TestAnExpressionFailsAtEachLimit

# The tests in tests/ that reach every route or run much at once. The rest would take long, and those that change
# PocketBase's settings meet a race of its own, between its logger and the reload.
RACED ?= WhoMayUse|OnEveryRoute|WaitingPollEnds|CopiesThatLand|ChecksAtOnce|StopUnderLoad|KillsWithEverything|ReadersMiss|OverlappingDeploy|WipedDisk|AJobFailsOn

# A race in the binary is written to a file, since no test need notice it.
race:
	rm -rf bin/race
	go build $(RACE) -o bin/race/onceover .
	go test $(RACE) -skip '$(OF_MEMORY)' -timeout 30m ./hooks/... ./views/...
	GORACE=log_path=$(CURDIR)/bin/race/report ONCEOVER_TEST_RACE=1 ONCEOVER_TEST_BINARY=$(CURDIR)/bin/race/onceover go test -timeout 40m -run '$(RACED)' ./tests; \
	status=$$?; ! cat bin/race/report.* 2>/dev/null && exit $$status

# The binary in tests/ runs without the race detector, which would break the limits on its memory.
soak: SEED ?= $(shell date +%s)
soak:
	export ONCEOVER_TEST_SOAK=1 ONCEOVER_TEST_SEED=$(SEED); echo "To repeat this run: make soak SEED=$$ONCEOVER_TEST_SEED"; \
	go test $(RACE) -skip '$(OF_MEMORY)' -timeout 30m ./hooks/... && go test -timeout 90m ./tests/...

demo: build
	ONCEOVER_TEST_BINARY=$(CURDIR)/bin/onceover go run ./tests/demo

# BENCH holds flags and sections, as in BENCH="-rounds 1 -rows orders storage".
# LAST is the binary to compare with; empty, the current one is measured alone.
LAST ?= bin/bench/release-2/onceover
bench: build $(LAST)
	ONCEOVER_TEST_BINARY=$(CURDIR)/bin/onceover go run ./tests/bench -last "$(LAST)" $(BENCH)

# The source is removed afterwards, since templ would take it for this checkout's.
bin/bench/release-2/onceover:
	mkdir -p $(@D)/src
	git archive -o $(@D)/src/source.tar 31e5456
	tar -xf $(@D)/src/source.tar -C $(@D)/src
	$(MAKE) -C $(@D)/src build VERSION=release-2
	mv $(@D)/src/bin/onceover $@
	rm -r $(@D)/src

lint: $(GOLANGCI)
	go tool templ generate -check
	go vet ./...
	$(GOLANGCI) run

generate:
	go tool templ fmt views
	go tool templ generate

NFPM := bin/nfpm-v2.48.0
LINUX_ARCHS = $(patsubst linux/%,%,$(filter linux/%,$(PLATFORMS)))
# apt upgrades by the order of versions, which a commit's hash lacks. So an untagged build gets the commit's time,
# and sorts before every tag.
COMMIT_TIME = $(shell TZ=UTC git log -1 --format=%cd --date=format-local:%Y%m%d%H%M%S 2>/dev/null)
DEB_VERSION = $(shell echo $(VERSION) | \
	sed -E 's/^v([0-9])/\1/; /^[0-9]+\./!s/^/0~$(COMMIT_TIME)+/; s/-(alpha|beta|rc)/~\1/; s/[^0-9A-Za-z.~]/+/g')

# An archive for each platform, with the program and its manual, and for Linux a .deb. The Windows one needs zip.
dist: $(if $(LINUX_ARCHS),$(NFPM))
	rm -rf dist
	set -e; umask 022; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=onceover_$(VERSION)_$${os}_$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(FLAGS) -o dist/$$name/ .; \
		cp -R $(wildcard README.md LICENSE*) docs dist/$$name; \
		chmod -R go=rX dist/$$name; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		if [ $$os = linux ]; then (cd dist/$$name && ARCH=$$arch DEB_VERSION=$(DEB_VERSION) \
			../../$(NFPM) package --config docs/deploy/debian/nfpm.yaml --target ../$$name.deb); fi; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) onceover_* > checksums.txt

# An OCI archive for each Linux platform. It needs buildah, and no daemon or base image.
image:
	mkdir -p dist
	set -e; for arch in $(LINUX_ARCHS); do \
		GOARCH=$$arch $(MAKE) image-files; \
		buildah build --platform linux/$$arch --build-context build=$(dir $(IMAGE_DIR)) --disable-compression=false \
			--tag oci-archive:dist/onceover_$(VERSION)_linux_$$arch.oci.tar:onceover:$(VERSION) .; \
	done

# What the Dockerfile copies into the image. The certificates are Mozilla's, since the host's own bundle may hold
# private authorities.
IMAGE_DIR = bin/stage/image
CA_CERTIFICATES ?= /usr/share/ca-certificates/mozilla/*.crt
image-files:
	rm -rf $(IMAGE_DIR)
	mkdir -p $(addprefix $(IMAGE_DIR)/,data root/tmp root/etc/onceover root/etc/ssl/certs)
	awk 1 $(CA_CERTIFICATES) > $(IMAGE_DIR)/root/etc/ssl/certs/ca-certificates.crt
	echo 'nonroot:x:65532:65532::/tmp:/sbin/nologin' > $(IMAGE_DIR)/root/etc/passwd
	echo 'nonroot:x:65532:' > $(IMAGE_DIR)/root/etc/group
	cp docs/deploy/onceover.yaml $(IMAGE_DIR)/root/etc/onceover
	CGO_ENABLED=0 GOOS=linux go build $(FLAGS) -o $(IMAGE_DIR)/root/onceover .
	chmod -R go=rX $(IMAGE_DIR)
	chmod 1777 $(IMAGE_DIR)/root/tmp

$(NFPM):
	GOBIN=$(CURDIR)/bin go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(subst bin/nfpm-,,$@)
	mv bin/nfpm $@

$(GOLANGCI):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst bin/golangci-lint-,,$@)
	mv bin/golangci-lint $@
