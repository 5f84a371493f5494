# The tag leaves out urfave/cli's man page writer, which slows every start.
BUILDFLAGS := -trimpath -tags urfave_cli_no_docs -ldflags '-s -w'
BINDIR ?= $(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin)

.PHONY: build test lint install

build:
	go build $(BUILDFLAGS) -o bin/ work

test:
	go test work

lint:
	PATH="$$(.ci/tools):$$PATH" && for module in */go.mod; do (cd "$${module%/*}" && golangci-lint run ./...) || exit; done

install:
	go build $(BUILDFLAGS) -o '$(BINDIR)/' work
	'$(BINDIR)/omx' setup
