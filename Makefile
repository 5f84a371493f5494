# .goreleaser.yaml has the same flags and tags, so a release of this platform reuses what was compiled.
BUILDFLAGS := -trimpath -ldflags '-s -w'
# No binary writes man pages, and the code for them slows every start.
TAGS := urfave_cli_no_docs
BINDIR ?= $(or $(shell go env GOBIN),$(shell go env GOPATH | cut -d : -f 1)/bin)

# Only code intelligence needs cgo, for its grammars. Without it the others start faster.
PURE = $(filter-out omx/mcp-codeintel/%,$(shell go list -f '{{if eq .Name "main"}}{{.ImportPath}}{{end}}' work))
define build-into
CGO_ENABLED=0 go build $(BUILDFLAGS) -tags $(TAGS) -o '$(1)/' $(PURE)
CGO_CFLAGS='-O2 -g0' go build $(BUILDFLAGS) -tags $(TAGS),netgo,osusergo -o '$(1)/' ./mcp-codeintel/cmd/omx-mcp-codeintel
endef

.PHONY: build test test-latest-codex lint install docs bench soak fuzz release-snapshot release-check

build:
	$(call build-into,bin)

RAPID_SEED ?= 1
# Go's test cache does not see into the binaries that tests build and run.
# RACE=1 adds the race detector, to those binaries too.
test:
	RAPID_SEED=$(RAPID_SEED) go test -count=1 -timeout 30m $(if $(RACE),-race) work

# The packages whose tests start Codex.
CODEX_TESTS := ./e2e ./dist/cmd/omx ./shared/codex ./shared/model ./shared/rules
test-latest-codex:
	tools=$$(.ci/tools latest-codex):$$(.ci/tools) && PATH=$$tools:$$PATH go test -count=1 -skip '^TestSoak$$' $(CODEX_TESTS)

lint:
	PATH="$$(.ci/tools):$$PATH" && for module in */go.mod; do (cd "$${module%/*}" && golangci-lint run --build-tags release ./...) || exit; done

install:
	$(call build-into,$(BINDIR))
	'$(BINDIR)/omx' setup

# Regenerates docs/tools.md.
docs:
	go test ./e2e -run '^TestToolReference$$' -update

# PEER is the folder of upstream's npm package, to time beside ours. ONLY picks a product.
# The replay needs OMX_BENCH_ROLLOUTS, a folder of Codex's logs. OMX_BENCH_CCUSAGE names ccusage's program.
bench: build
	OMX_BENCH_BIN='$(CURDIR)/bin' OMX_BENCH_PEER='$(PEER)' PATH="$$(.ci/tools):$$PATH" \
	go test ./e2e/bench -run '^$$' -bench '/$(ONLY)' -benchtime 1x -timeout 1h

soak:
	go test ./e2e -count 1 -v -run '^TestSoak$$' -timeout 30m -soak 10m

FUZZTIME ?= 2m
fuzz:
	git grep '^func Fuzz' '*_test.go' | sed -E 's|^(.*)/[^/]*:func (Fuzz[[:alnum:]_]*).*|\1 \2|' | while read -r dir name; do \
	go test "./$$dir" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s || exit; done

# Builds the last commit for every platform, into .release.
release-snapshot:
	release/build snapshot

# Checks the release's configuration and scripts, and installs this platform's part of it from loopback.
release-check:
	tools=$$(.ci/tools release):$$(.ci/tools) && PATH=$$tools:$$PATH && \
	goreleaser check && actionlint .github/workflows/* && shellcheck install.sh release/build release/stage .ci/run .ci/tools && \
	go test -count=1 -timeout 30m -tags release -run '^TestRelease' ./e2e
