name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  release:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0, persist-credentials: false }
      # No cache: what is published comes from the source alone.
      - uses: actions/setup-go@v6
        with: { go-version: 1.26.x, cache: false }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: release/build tag
        env:
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
          OMX_RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: ${{ github.workspace }}/.release/*
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" .release/*
