# Plumbline needs only Go and make, except for "lint" and "bench".

PREFIX   ?= /usr/local
VERSION  ?= $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null))
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
BIN      ?= bin
DIST     ?= dist
PROGRAMS := probe feedreader build

# Without a tag, the version is the one in the source.
ifeq ($(VERSION),)
VERSION := $(shell sed -n 's/^var Number = "\(.*\)"/\1/p' internal/version/version.go)
endif

# Three things keep each daemon under 20 MB: no HTTP/2, which nothing here speaks, less
# padding, and no inlining in what parquet-go links for files that Plumbline never writes.
COLD := google.golang.org/protobuf github.com/andybalholm github.com/twpayne
GO_BUILD := CGO_ENABLED=0 go build -tags nethttpomithttp2 -trimpath -buildvcs=false $(COLD:%=-gcflags=%/...=-l) \
	-ldflags '-s -w -funcalign 16 -X plumbline/internal/version.Number=$(VERSION)'
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: all $(PROGRAMS) test lint vuln demo run bench install dist clean

all: $(PROGRAMS)

$(PROGRAMS):
	$(GO_BUILD) -o '$(BIN)/plumbline-$@' ./$@

# Tests run the real programs, whose sources Go's test cache cannot see.
test:
	go test -count=1 -timeout 30m $(TESTFLAGS) ./...

lint:
	go vet ./...
	golangci-lint run
	npm exec --no -- tsc --project tsconfig.json

# This asks the Go vulnerability database, or the copy that VULNDB names.
vuln:
	go run golang.org/x/vuln/cmd/govulncheck@latest $(if $(VULNDB),-db '$(VULNDB)') ./...

demo: all
	$(GO_BUILD) -o '$(BIN)/demo' ./internal/demo/cmd
	'$(BIN)/demo' --bin '$(BIN)'

# The build runs in front. When it ends, on Ctrl-C or otherwise, so do the other two.
run: all
	@'$(BIN)/plumbline-probe' & probe=$$!; \
	'$(BIN)/plumbline-feedreader' & reader=$$!; \
	trap 'kill $$probe $$reader 2>/dev/null; wait' EXIT; trap 'exit 0' INT TERM; \
	'$(BIN)/plumbline-build' --watch --serve 127.0.0.1:8080

bench: all
	go run ./internal/bench $(BENCHFLAGS)

install: all
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(PROGRAMS:%='$(BIN)/plumbline-%') '$(DESTDIR)$(PREFIX)/bin'

dist: $(PLATFORMS:%=dist-%)
	cd '$(DIST)' && $(SHA256) $(PLATFORMS:%=plumbline-$(VERSION)-%.tar.gz) >SHA256SUMS

dist-%: name = plumbline-$(VERSION)-$*
dist-%:
	rm -rf '$(DIST)/$(name)'
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(MAKE) all BIN='$(DIST)/$(name)/bin' VERSION='$(VERSION)'
	cp -R $(wildcard README.md CHANGELOG.md LICENSE docs deploy content) '$(DIST)/$(name)'
	rm '$(DIST)/$(name)/content/content.go'
	tar -C '$(DIST)' -czf '$(DIST)/$(name).tar.gz' '$(name)'
	rm -r '$(DIST)/$(name)'

clean:
	rm -rf bin dist
