version: "2"

run:
  build-tags: [conformance, dist, examples, kubernetes]

linters:
  default: standard
  enable: [errorlint, gocritic, lll, misspell, revive, unparam]
  settings:
    lll: {line-length: 120, tab-width: 4}
  exclusions:
    paths: [^sdk/]
    rules:
      - {path-except: ^provider/, linters: [lll]}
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
