# `make dist` builds the release archives from this. Modes are fixed, so that they do not depend on the builder's umask.
version: 2
project_name: piscope
snapshot:
  version_template: "{{ .Env.VERSION }}"
builds:
  - env: [CGO_ENABLED=0]
    targets: # `make npm` reads these too, one a line
      - linux_amd64
      - linux_arm64
      - darwin_amd64
      - darwin_arm64
      - windows_amd64
      - windows_arm64
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["{{ .Env.RELEASE_LDFLAGS }}"]
archives:
  - wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    builds_info: { owner: root, group: root, mode: 0755 }
    files:
      - { src: README.md, info: &plain { owner: root, group: root, mode: 0644 } }
      - { src: CHANGELOG.md, info: *plain }
      - { src: LICENSE, info: *plain }
      - { src: bin/THIRD_PARTY_LICENSES, strip_parent: true, info: *plain }
      - { src: docs, info: *plain }
      - { src: fixtures, info: *plain } # which the manual's examples read
checksum:
  name_template: SHA256SUMS
