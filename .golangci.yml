version: "2"

run:
  build-tags: [conformance, dist, examples, kubernetes]

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unparam]
  exclusions:
    paths: [^sdk/]
    rules:
      # The harness is the tests' vocabulary: they import it with a dot, and its names explain themselves.
      - {path: ^tests/, linters: [revive, staticcheck], text: dot import}
      - {path: ^tests/harness/, linters: [revive], text: should have comment}

formatters:
  enable: [gofumpt]
  exclusions:
    paths: [^sdk/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
