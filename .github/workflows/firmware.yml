# Builds the three images whenever the firmware changes. After a release, it also attaches them to that release and
# publishes the flasher page, for which the repository's Pages source must be set to GitHub Actions.
name: Firmware

on:
  push:
    branches: [main]
    paths: [firmware/**, src/base/**, src/device/**, src/lib.rs, build.rs, Cargo.toml, .github/workflows/firmware.yml]
  pull_request:
    paths: [firmware/**, src/base/**, src/device/**, src/lib.rs, build.rs, Cargo.toml, .github/workflows/firmware.yml]
  # A release that a workflow made raises no `release` event.
  workflow_run:
    workflows: [Release]
    types: [completed]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  COMMIT: ${{ github.event.workflow_run.head_sha || github.sha }}

jobs:
  atoms3r:
    # Only a pushed tag runs the real Release workflow; a pull request could bring another of that name.
    if: >-
      github.event_name != 'workflow_run' ||
      github.event.workflow_run.event == 'push' && github.event.workflow_run.conclusion == 'success'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
      - run: rustup update stable && cargo +stable install espflash --version 4.7.0 --locked
      # This runs espup.
      - uses: esp-rs/xtensa-toolchain@v1.6
        with:
          buildtargets: esp32s3
          # firmware/build says why, and refuses any other.
          version: 1.98.1.0
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - run: firmware/build atoms3r
      - uses: actions/upload-artifact@v4
        with:
          name: image-atoms3r
          path: firmware/dist/*.bin

  tab5:
    if: >-
      github.event_name != 'workflow_run' ||
      github.event.workflow_run.event == 'push' && github.event.workflow_run.conclusion == 'success'
    strategy:
      matrix:
        board: [tab5, tab5x]
    runs-on: ubuntu-24.04
    container: espressif/idf:v5.5.5
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: rust-src
      - run: |
          git config --global --add safe.directory '*'
          # shellcheck source=/dev/null
          source "$IDF_PATH/export.sh"
          firmware/build ${{ matrix.board }}
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.board }}
          path: firmware/dist/*.bin

  publish:
    if: github.event_name == 'workflow_run'
    needs: [atoms3r, tab5]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
      - uses: actions/download-artifact@v5
        with:
          pattern: image-*
          path: firmware/dist
          merge-multiple: true
      - run: firmware/package
      - run: gh release upload "$TAG" --clobber firmware/dist/release/*
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.workflow_run.head_branch }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: firmware/dist/site
      # The flasher page stays with the latest release while there is only a candidate.
      - id: pages
        if: ${{ !contains(github.event.workflow_run.head_branch, '-') }}
        uses: actions/deploy-pages@v4
