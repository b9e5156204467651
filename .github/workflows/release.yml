# A tag such as v1.2.3 is tested and then published. Started by hand, this only tests.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false # tests compare the docs byte for byte
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        name: Test, without the browsers and shells
        run: env -u CI go test -short ./...
      - if: runner.os != 'Linux'
        name: Install this platform's packages and run them
        run: |
          go run ./tools/licences notices.txt
          go run ./tools/npm -notices notices.txt "$(go env GOOS)/$(go env GOARCH)"
          npm install --global --install-links ./dist/npm/piscope*
          piscope stats fixtures/session.jsonl

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          install-only: true
      - run: make dist npm VERSION="$GITHUB_REF_NAME"
      - name: Publish to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "$NPM_TOKEN"
          .ci/publish
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [[ $GITHUB_REF_NAME == *-* ]] && prerelease=true || prerelease=false
          gh release create "$GITHUB_REF_NAME" --verify-tag --prerelease="$prerelease" --notes "See CHANGELOG.md." \
            dist/*.tar.gz dist/*.zip dist/SHA256SUMS
