name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-go@v6
        with: { go-version: 1.26.x, cache-dependency-path: "*/go.sum" }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - name: Install the system's programs, and let Codex's sandbox make namespaces
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends tmux ripgrep clangd bubblewrap strace zsh exfatprogs exfat-fuse
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-go@v6
        with: { go-version: 1.26.x, cache-dependency-path: "*/go.sum" }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: brew install tmux ripgrep
      - name: Test, skipping what needs a program that is missing here
        # The default temporary folder is behind a link, and too long a path for a tmux socket.
        run: |
          tools=$(.ci/tools)
          PATH=$tools:$PATH TMPDIR=/private/tmp CI='' make test release-check

  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-go@v6
        with: { go-version: 1.26.x, cache-dependency-path: "*/go.sum" }
      - run: go vet work
      - name: Test the packages whose tests start no POSIX shell or tool
        run: |
          go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' work |
            grep -Ev 'omx/shared/(testenv|mcptest|codextest)|testscript|os/exec' |
            cut -d ' ' -f 1 | CI='' xargs go test
      - name: Build, set up, and start every server
        run: |
          go build -trimpath -o bin/ work
          for binary in bin/*.exe; do "$binary" --version; done
          export CODEX_HOME=$RUNNER_TEMP/codex
          bin/omx.exe sparkshell -- go version
          bin/omx.exe setup --no-hooks --only sparkshell,state,memory,runtime,code-intel,explore,trace
          bin/omx.exe doctor
