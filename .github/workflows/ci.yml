# The checks on Linux, and the library on real Macs.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The tests are written against this system's drivers and programs.
    container:
      image: rust:1.100-bookworm
      # Some tests mount folders in namespaces of their own.
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run

  macos:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Apple's platform has no device on the arm64 runners.
          - { runner: macos-15, apple-has-device: false }
          - { runner: macos-15-intel, apple-has-device: true }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        # A login shell, which enters the conda environment.
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - name: Build with Cargo alone
        run: cargo build --release
      - name: The command lists Apple's platform
        run: |
          target/release/clmux list | tee list.txt && has_device=true || has_device=false
          grep -w Apple list.txt
          test "$has_device" = ${{ matrix.apple-has-device }}
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: no-pocl
          create-args: pyopencl pip
          condarc: "channels: [conda-forge]"
      - name: The Python package puts conda's pyopencl on clmux
        run: |
          python -m pip install .
          python -c 'import clmux, runpy; runpy.run_path(".github/apple_platform.py", run_name="__main__")'
          python -m pip uninstall --yes clmux
      - name: Put the library in conda's place
        run: /usr/bin/make install PREFIX="$CONDA_PREFIX" FORCE=1
      - name: conda's pyopencl finds Apple's platform with no PoCL
        run: python .github/apple_platform.py ${{ matrix.apple-has-device && '--run-kernel' || '' }}
      # Last, because it installs PoCL where there is no device; and outside the conda environment.
      - name: Run the demo
        shell: bash
        run: /usr/bin/make demo
