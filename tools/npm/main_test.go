package main

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestVersion(t *testing.T) {
	for described, want := range map[string]string{
		"v1.2.3": "1.2.3", "1.2.3": "1.2.3", "v1.2.3-rc.1": "1.2.3-rc.1", "v1.2.3-4-g0a1b2c3-dirty": "1.2.3-4-g0a1b2c3-dirty",
		"0123456": "0.0.0-g0123456", "5b87570-dirty": "0.0.0-g5b87570-dirty", "": "0.0.0-devel", "v1.2": "", "latest": "",
	} {
		if got, err := npmVersion(described); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", described, got, err, want)
		}
	}
}

// sample stands a line of text in for each binary.
func sample(platforms ...string) release {
	return release{version: "v1.2.3", platforms: platforms, root: "../..", notices: "../licences/notices/models.txt",
		compile: func(p platform, file string) error { return os.WriteFile(file, []byte(p.goos+" "+p.goarch), 0o600) }}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPackages(t *testing.T) {
	out := t.TempDir()
	if err := errors.Join(sample("linux/amd64").write(out), sample("darwin/arm64", "windows/amd64").write(out)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(out, "piscope-linux-x64")); err == nil {
		t.Error("a package of the earlier run is left")
	}
	if got := string(read(t, out, "piscope-win32-x64/bin/piscope.exe")); got != "windows amd64" {
		t.Errorf("the binary for Windows is that of %s", got)
	}
	if len(read(t, out, "piscope-darwin-arm64/THIRD_PARTY_LICENSES")) == 0 {
		t.Error("a binary has no notices")
	}
	var top, windows manifest
	source := read(t, out, "piscope/package.json")
	if err := errors.Join(json.Unmarshal(source, &top), json.Unmarshal(read(t, out, "piscope-win32-x64/package.json"), &windows)); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(windows.OS, []string{"win32"}) || !slices.Equal(windows.CPU, []string{"x64"}) || windows.Version != "1.2.3" {
		t.Errorf("the manifest for Windows: %+v", windows)
	}
	if want := map[string]string{"piscope-darwin-arm64": "1.2.3", "piscope-win32-x64": "1.2.3"}; !maps.Equal(top.OptionalDependencies, want) {
		t.Errorf("piscope depends on %v", top.OptionalDependencies)
	}
	for _, key := range []string{"private", "scripts", "dependencies", "devDependencies", "peerDependencies"} {
		if strings.Contains(string(source), `"`+key+`"`) {
			t.Errorf("piscope has %s", key)
		}
	}
}

func TestAFailureLeavesNoMainPackage(t *testing.T) {
	out, broken := t.TempDir(), sample("linux/amd64")
	if err := broken.write(out); err != nil {
		t.Fatal(err)
	}
	broken.compile = func(platform, string) error { return errors.New("no compiler") }
	for want, r := range map[string]release{"linux/amd64: no compiler": broken, `unknown platform "linux/x64"`: sample("linux/x64"), "is empty": sample()} {
		if err := r.write(out); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := os.Stat(filepath.Join(out, "piscope")); err == nil {
		t.Error("the main package is left, without its binary")
	}
}
