# Builds every package when a version is tagged, and attaches them to the release with their checksums.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: rust:1.100-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - name: The tag names the version in Cargo.toml
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid --package clmux | sed 's/.*[#@]//')"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: cargo xtask inspect
      - run: CLMUX_REPOSITORY="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" make dist
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          # The conda channel's folder is attached as its tarball.
          path: |
            target/dist
            !target/dist/conda

  # A job of its own, so that no build tool runs with the right to write to the repository.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
