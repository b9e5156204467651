package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	mainName = "piscope"
	licence  = "MIT"
)

// Node's names for Go's systems and processors.
var (
	nodeSystems    = map[string]string{"linux": "linux", "darwin": "darwin", "windows": "win32"}
	nodeProcessors = map[string]string{"amd64": "x64", "arm64": "arm64"}
)

type platform struct{ goos, goarch string }

func parsePlatforms(names []string) ([]platform, error) {
	if len(names) == 0 {
		return nil, errors.New("PLATFORMS is empty; name one, such as linux/amd64")
	}
	var platforms []platform
	for _, name := range strings.Fields(strings.ReplaceAll(strings.Join(names, " "), ",", " ")) {
		goos, goarch, _ := strings.Cut(name, "/")
		if nodeSystems[goos] == "" || nodeProcessors[goarch] == "" {
			return nil, fmt.Errorf("unknown platform %q; name it as Go does, such as linux/amd64, darwin/arm64 or windows/amd64", name)
		}
		platforms = append(platforms, platform{goos, goarch})
	}
	return platforms, nil
}

// packageName and program are what pi/src/packaged.js looks for.
func (p platform) packageName() string {
	return mainName + "-" + nodeSystems[p.goos] + "-" + nodeProcessors[p.goarch]
}

func (p platform) program() string {
	if p.goos == "windows" {
		return "piscope.exe"
	}
	return "piscope"
}

var (
	tagged   = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?)$`)
	untagged = regexp.MustCompile(`^[0-9a-f]{4,}(-dirty)?$`)
)

// npmVersion turns what `git describe` says into a semantic version. Before the first tag,
// and outside a repository, that is a prerelease of 0.0.0.
func npmVersion(described string) (string, error) {
	switch m := tagged.FindStringSubmatch(described); {
	case m != nil:
		return m[1], nil
	case untagged.MatchString(described):
		return "0.0.0-g" + described, nil // digits alone could not start with 0
	case described == "":
		return "0.0.0-devel", nil
	}
	return "", fmt.Errorf("npm cannot take the version %q; give one such as VERSION=v1.2.3", described)
}

// A manifest is a package.json. It has no scripts, so installing a package runs nothing.
type manifest struct {
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	License     string   `json:"license"`
	Keywords    []string `json:"keywords,omitempty"`

	OS              []string `json:"os,omitempty"`
	CPU             []string `json:"cpu,omitempty"`
	PreferUnplugged bool     `json:"preferUnplugged,omitempty"` // Yarn cannot run a binary inside its zip files

	Type                 string            `json:"type,omitempty"`
	Bin                  map[string]string `json:"bin,omitempty"`
	Pi                   json.RawMessage   `json:"pi,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
}

func binaryManifest(p platform, version string) manifest {
	return manifest{
		Name: p.packageName(), Version: version, License: licence,
		Description: fmt.Sprintf("The %s/%s binary of piscope. Install the piscope package, which picks it.", p.goos, p.goarch),
		OS:          []string{nodeSystems[p.goos]}, CPU: []string{nodeProcessors[p.goarch]}, PreferUnplugged: true,
	}
}

// mainManifest completes that of pi/. It leaves out Pi as a peer: the extension imports
// only its types, and npx would install the whole of it.
func mainManifest(source []byte, platforms []platform, version string) (manifest, error) {
	var m manifest
	if err := json.Unmarshal(source, &m); err != nil {
		return m, err
	}
	m.Version, m.License = version, licence
	m.Bin = map[string]string{"piscope": "bin/piscope.js"}
	m.OptionalDependencies = map[string]string{}
	for _, p := range platforms {
		m.OptionalDependencies[p.packageName()] = version
	}
	return m, nil
}
