# release/build runs this in a fresh clone; see docs/releases.md.
version: 2
project_name: omx

# The default is "dist", which --clean would delete. That is a module of ours.
dist: .release

env:
  # The folder that this release's files will be served from. Without it, omx downloads nothing.
  - OMX_RELEASE_URL={{ envOrDefault "OMX_RELEASE_URL" "" }}

snapshot:
  version_template: "{{ incminor .Version }}-snapshot.g{{ .ShortCommit }}"

before:
  hooks:
    - release/stage release/.staged

builds:
  - &build
    id: omx
    binary: omx
    main: ./dist/cmd/omx
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    tags: [urfave_cli_no_docs]
    ldflags:
      - &stamp >-
        -s -w -buildid=
        -X omx/shared/version.Version={{ .Version }}
        -X omx/shared/version.ReleaseURL={{ .Env.OMX_RELEASE_URL }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - { <<: *build, id: omx-sparkshell, binary: omx-sparkshell, main: ./sparkshell/cmd/omx-sparkshell }
  - { <<: *build, id: omx-explore, binary: omx-explore, main: ./explore/cmd/omx-explore }
  - { <<: *build, id: omx-runtime, binary: omx-runtime, main: ./runtimecore/cmd/omx-runtime }
  - { <<: *build, id: omx-mcp-state, binary: omx-mcp-state, main: ./mcp-state/cmd/omx-mcp-state }
  - { <<: *build, id: omx-mcp-memory, binary: omx-mcp-memory, main: ./mcp-memory/cmd/omx-mcp-memory }
  - { <<: *build, id: omx-mcp-trace, binary: omx-mcp-trace, main: ./mcp-trace/cmd/omx-mcp-trace }
  - { <<: *build, id: omx-mcp-team, binary: omx-mcp-team, main: ./mcp-team/cmd/omx-mcp-team }
  - <<: *build
    id: omx-mcp-codeintel
    binary: omx-mcp-codeintel
    main: ./mcp-codeintel/cmd/omx-mcp-codeintel
    # It looks up no host or user. The others must not have netgo: on macOS it passes over the system's resolver.
    tags: [urfave_cli_no_docs, netgo, osusergo]
    # The grammars are C. zig compiles them for every target, against musl on Linux.
    env:
      - CGO_ENABLED=1
      - CGO_CFLAGS=-O2 -g0
      - >-
        CC={{ if isEnvSet "OMX_RELEASE_CC" }}{{ .Env.OMX_RELEASE_CC }}{{ else }}zig cc -target
        {{ if eq .Arch "arm64" }}aarch64{{ else }}x86_64{{ end }}-
        {{- if eq .Os "linux" }}linux-musl{{ else if eq .Os "darwin" }}macos{{ else }}windows-gnu{{ end }}{{ end }}
    # release/macos stands in for Apple's SDK. It lists the symbols that Go's standard library imports.
    # zig finds no framework in a relative folder.
    ldflags:
      - *stamp
      - >-
        -linkmode external -extldflags '-s
        {{- if eq .Os "linux" }} -static{{ else if eq .Os "darwin" }}
        {{- $sdk := abs "release/macos" }} -L{{ $sdk }} -F{{ $sdk }}{{ end }}'

archives:
  - &archive
    id: all
    name_template: omx-all_{{ .Os }}_{{ .Arch }}
    format_overrides: [{ goos: windows, formats: [zip] }]
    # Fixed owners, modes and times make an archive the same wherever it is built.
    builds_info: { owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}" }
    files:
      - src: LICENSE
        info: &text { owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}" }
      - { src: release/.staged/THIRD_PARTY_NOTICES.txt, strip_parent: true, info: *text }
  - &single { <<: *archive, id: omx, ids: [omx], name_template: "{{ .Binary }}_{{ .Os }}_{{ .Arch }}" }
  - { <<: *single, id: omx-sparkshell, ids: [omx-sparkshell] }
  - { <<: *single, id: omx-explore, ids: [omx-explore] }
  - { <<: *single, id: omx-runtime, ids: [omx-runtime] }
  - { <<: *single, id: omx-mcp-state, ids: [omx-mcp-state] }
  - { <<: *single, id: omx-mcp-memory, ids: [omx-mcp-memory] }
  - { <<: *single, id: omx-mcp-trace, ids: [omx-mcp-trace] }
  - { <<: *single, id: omx-mcp-team, ids: [omx-mcp-team] }
  - { <<: *single, id: omx-mcp-codeintel, ids: [omx-mcp-codeintel] }

checksum:
  name_template: SHA256SUMS
  extra_files:
    - glob: release/.staged/install.sh

# The signing step is the only one that runs a command once the checksums exist. It writes the manifest.
signs:
  - id: manifest
    artifacts: checksum
    signature: native-release-manifest.json
    cmd: go
    args: [run, -tags=release, ./dist/cmd/manifest, "${artifact}", "{{ .Version }}", "{{ .CommitDate }}"]

# The workflow attests the files first, and then publishes them itself.
release:
  disable: true
changelog:
  disable: true
