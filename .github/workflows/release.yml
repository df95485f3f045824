name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # This job runs other projects' build tools, so it has no right to publish. The later jobs upload what it has checked.
  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Build and check the packages for npm and PyPI
        run: PACKAGES="$RUNNER_TEMP/packages" scripts/check-sdks nodejs python
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: ${{ runner.temp }}/packages
          if-no-files-found: error

  release:
    needs: [test, packages]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Check that the tag is the source's version
        run: test "$GITHUB_REF_NAME" = "v$(go run . --version)"
      - uses: mamba-org/setup-micromamba@v2
      - name: Try the archives before they are published
        run: make test-dist
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
      - name: Tag the Go SDK, which is a module of its own
        run: git push origin "HEAD:refs/tags/sdk/go/$GITHUB_REF_NAME"

  # The SDKs download the plugin from the GitHub release, so they are published after it.
  npm:
    needs: release
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      # Trusted publishing needs npm 11.5.1 or later, which comes with Node.js 24.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - run: npm publish ./npm/*.tgz

  pypi:
    needs: release
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: pypi
