# Pushing a tag such as v0.2.0, which must be the version in Cargo.toml, publishes binaries, and the shell and PowerShell
# installers that fetch them.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        # The targets of dist-workspace.toml.
        include:
          - { target: aarch64-apple-darwin, runner: macos-latest }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-latest }
          - { target: x86_64-pc-windows-msvc, runner: windows-latest }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup default stable && rustup target add "$TARGET"
      - if: runner.os == 'Linux'
        run: |
          sudo .ci/install musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - uses: ./.github/actions/dist
      - run: .ci/notices --target "$TARGET" >NOTICE.full && mv NOTICE.full NOTICE
      # The manifest carries each archive's checksum to the installers.
      - run: |
          dist build --tag "$GITHUB_REF_NAME" --artifacts local --target "$TARGET" --output-format json >manifest.json
          mv manifest.json "target/distrib/$TARGET-dist-manifest.json"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            target/distrib/andon-*.tar.xz*
            target/distrib/andon-*.zip*
            target/distrib/*-dist-manifest.json

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup default stable
      - uses: ./.github/actions/dist
      - uses: actions/download-artifact@v5
        with:
          path: target/distrib
          merge-multiple: true
      - run: dist build --tag "$GITHUB_REF_NAME" --artifacts global
      # The installers' addresses lead to the latest release, which a candidate such as v0.2.0-rc.1 must not become.
      - run: >-
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$IS_CANDIDATE"
          target/distrib/andon-* target/distrib/sha256.sum
        env:
          GH_TOKEN: ${{ github.token }}
          IS_CANDIDATE: ${{ contains(github.ref_name, '-') }}
