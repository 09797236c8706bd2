# Tests Vergence on the three systems, and packages the program for each. A tag such as v0.2.0 drafts a release.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: false

jobs:
  test-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The peers and Monado come from Debian. Monado's test needs a network namespace of its own.
    container:
      image: rust:1.95-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: apt-get update && scripts/test

  test-windows:
    runs-on: windows-2022
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # The runner has no GPU, so Mesa's lavapipe draws.
      - uses: msys2/setup-msys2@v2
        id: msys2
        with:
          msystem: UCRT64
          install: mingw-w64-ucrt-x86_64-mesa mingw-w64-ucrt-x86_64-vulkan-loader
      - name: Register lavapipe
        env:
          PREFIX: ${{ steps.msys2.outputs.msys2-location }}\ucrt64
        # The loader ignores VK_DRIVER_FILES for an administrator, which the runner is.
        run: |
          $driver = (Get-ChildItem $env:PREFIX -Recurse -Filter 'lvp_icd*.json')[0].FullName
          reg add HKLM\SOFTWARE\Khronos\Vulkan\Drivers /v $driver /t REG_DWORD /d 0 /f
      - name: Test
        env:
          PREFIX: ${{ steps.msys2.outputs.msys2-location }}\ucrt64
        run: |
          $env:PATH += ";$env:PREFIX\bin"
          cargo test --locked --no-fail-fast

  test-macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: brew install molten-vk vulkan-loader
      - run: cargo test --locked --no-fail-fast

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, so that the program runs on the most C libraries.
          - { runner: ubuntu-22.04, name: vergence-linux-x86_64, program: vergence }
          - { runner: windows-2022, name: vergence-windows-x86_64, program: vergence.exe }
          - { runner: macos-15, name: vergence-macos-arm64, program: vergence }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      NAME: ${{ matrix.name }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Linux'
        run: xargs scripts/packages <scripts/packages.txt
      - run: cargo build --release --locked
      - name: Pack
        run: |
          mkdir "$NAME" packages
          cp -R "target/release/$PROGRAM" README.md LICENSE-* docs rigs calibration "$NAME"
          "$NAME/$PROGRAM" --version
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "packages/$NAME.zip" "$NAME"
          else
            tar -czf "packages/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: packages/*

  release:
    if: github.ref_type == 'tag'
    needs: [test-linux, test-windows, test-macos, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packages/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
