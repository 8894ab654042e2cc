name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    container: node:20-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      # check:install takes a second Node and Python from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  macos:
    # A hosted runner's GPU is virtual: it reaches Apple's compiler, but may refuse to run kernels. Set the repository
    # variable MAC_RUNNER to the label of a real Mac to use that instead.
    runs-on: ${{ vars.MAC_RUNNER || 'macos-15' }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the addon
        id: build
        run: npm run setup
      # Each of the rest tells something of its own, so one's failure does not hide the others.
      - name: Start Metal and run its self-check
        run: node dist/src/cli/main.js doctor
        env:
          BROADHEAD_DEVICE: metal
      - name: Conformance on Metal
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: npm run conformance -- --device metal
      - name: Tests
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: npm test && npm run conformance -- --device cpu,emulator
        env:
          BROADHEAD_STRICT_MODULES: ${{ runner.temp }}/strict-modules
      - name: Compile every kernel with Apple's compiler
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: npm run check:metal
        env:
          BROADHEAD_STRICT_MODULES: ${{ runner.temp }}/strict-modules
