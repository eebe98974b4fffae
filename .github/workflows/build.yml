name: Test and build

on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux program runs where glibc is at least as new as its builder's.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Lint, test, build and try the program
        if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH" "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" bash .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: python packaging/start.py --test
      - name: Build
        if: runner.os != 'Linux'
        run: python packaging/start.py --build
      - uses: actions/upload-artifact@v4
        with:
          name: descentlab-${{ runner.os }}
          path: dist/descentlab-*
          if-no-files-found: error
