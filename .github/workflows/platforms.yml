name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: false
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo clippy --workspace --all-targets --locked --features egui -- -D warnings
      - if: runner.os == 'Linux'
        run: scripts/test
      - if: runner.os != 'Linux'
        run: cargo test --workspace --locked --features egui --no-fail-fast
      - name: Open a window in each mode
        if: runner.os != 'Linux'
        run: |
          for mode in main-thread worker-rendering split-simulation actors; do
            target/debug/examples/everything_moves --mode "$mode" --steps 300 --screenshot "$mode.png" --json
          done
      - uses: actions/upload-artifact@v4
        if: runner.os != 'Linux'
        with:
          name: pictures-${{ matrix.os }}
          path: '*.png'

  states:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        run: scripts/install-packages mesa-vulkan-drivers libvulkan1
      - run: cargo build --locked --features egui,cross-platform-determinism --examples
      - name: Note each example's state
        run: |
          for source in examples/*.rs examples/*/main.rs; do
            example=$(basename "${source%/main.rs}" .rs)
            [ "$example" != sensor_feed ] || continue
            hash=$("target/debug/examples/$example" --headless --steps 240 --size 32x32 --json | grep -ao '"state_hash":"[0-9a-f]*"')
            echo "$example $hash"
          done | LC_ALL=C sort >states.txt
      - uses: actions/upload-artifact@v4
        with:
          name: states-${{ matrix.os }}
          path: states.txt

  agreement:
    needs: states
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: states-*
      - run: diff --from-file states-ubuntu-24.04/states.txt states-*/states.txt
