version: 2
project_name: pulumi-resource-hcloudx

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: [-s -w]

# Pulumi looks for exactly this name, and for a tarball on Windows too.
archives:
  - name_template: "{{ .ProjectName }}-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE]

# The version is in the source, and `make dist` passes it on.
snapshot:
  version_template: "{{ .Env.VERSION }}"
