version: "2"

run:
  build-tags: [conformance, dist, examples, kubernetes]

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unparam]
  exclusions:
    paths: [^sdk/]

formatters:
  enable: [gofumpt]
  exclusions:
    paths: [^sdk/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
