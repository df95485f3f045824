name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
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
      - name: Tag the Go SDK, which is a module of its own
        run: git push origin "HEAD:refs/tags/sdk/go/$GITHUB_REF_NAME"
