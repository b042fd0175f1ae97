name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RESIDPROBE_HOME: ${{ github.workspace }}/out/home

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - uses: actions/cache@v4
        with:
          path: out/home
          key: models-${{ runner.os }}-${{ hashFiles('weights/manifest.json') }}
      - uses: lukka/get-cmake@latest
      - run: npm test

  package:
    runs-on: ubuntu-latest
    # The oldest glibc that the prebuilt addons run on follows from this image.
    container: node:26-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: |
          apt-get update
          apt-get install --yes g++-mingw-w64-x86-64-posix g++-aarch64-linux-gnu
      - uses: lukka/get-cmake@latest
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: residprobe-*.tgz
          if-no-files-found: error

  install:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: npm install --global ./residprobe-*.tgz
      - run: residprobe study

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, install]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      # The file is named by package.json's version, so a tag that differs from it fails here.
      - run: gh release create "$GITHUB_REF_NAME" "residprobe-${GITHUB_REF_NAME#v}.tgz" --generate-notes
