// Npm writes the npm packages: one for each platform's binary, and piscope, which holds
// the launcher and the package for Pi. Run it from the root of the repository, as `make npm` does.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A release is what the packages are made from.
type release struct {
	version   string // as git describes it
	platforms []string
	root      string // of the repository
	notices   string // the file that tools/licences wrote
	compile   func(p platform, file string) error
}

func main() {
	r := release{root: "."}
	flag.StringVar(&r.version, "version", "", "a tag such as v1.2.3, or a commit")
	flag.StringVar(&r.notices, "notices", "", "the file of third-party licences")
	ldflags := flag.String("ldflags", "", "the linker's flags")
	out := flag.String("out", "dist/npm", "the directory of the packages")
	flag.Parse()
	r.platforms = flag.Args()
	r.compile = func(p platform, file string) error {
		cmd := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-buildvcs=false", "-ldflags", *ldflags, "-o", file, ".")
		cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.goos, "GOARCH="+p.goarch), os.Stderr
		return cmd.Run()
	}
	if err := r.write(*out); err != nil {
		fmt.Fprintln(os.Stderr, "npm:", err)
		os.Exit(1)
	}
}

// write replaces the packages in out. The main one comes last, so a failure leaves nothing to publish.
func (r release) write(out string) error {
	version, err := npmVersion(r.version)
	if err != nil {
		return err
	}
	platforms, err := parsePlatforms(r.platforms)
	if err != nil {
		return err
	}
	if err := removePackages(out); err != nil {
		return err
	}
	for _, p := range platforms {
		if err := r.writeBinary(filepath.Join(out, p.packageName()), p, version); err != nil {
			return fmt.Errorf("%s/%s: %w", p.goos, p.goarch, err)
		}
	}
	return r.writeMain(filepath.Join(out, mainName), platforms, version)
}

// removePackages removes those of an earlier run, which may have had other platforms.
func removePackages(out string) error {
	err := os.RemoveAll(filepath.Join(out, mainName))
	for goos := range nodeSystems {
		for goarch := range nodeProcessors {
			err = errors.Join(err, os.RemoveAll(filepath.Join(out, platform{goos, goarch}.packageName())))
		}
	}
	return err
}

func (r release) writeBinary(dir string, p platform, version string) error {
	if err := os.MkdirAll(filepath.Join(dir, "bin"), dirMode); err != nil {
		return err
	}
	if err := r.compile(p, filepath.Join(dir, "bin", p.program())); err != nil {
		return err
	}
	return errors.Join(
		copyFile(filepath.Join(dir, "LICENSE"), filepath.Join(r.root, "LICENSE")),
		copyFile(filepath.Join(dir, "THIRD_PARTY_LICENSES"), r.notices),
		writeManifest(dir, binaryManifest(p, version)),
	)
}

func (r release) writeMain(dir string, platforms []platform, version string) error {
	source, err := os.ReadFile(filepath.Join(r.root, "pi", "package.json"))
	if err != nil {
		return err
	}
	m, err := mainManifest(source, platforms, version)
	if err != nil {
		return fmt.Errorf("pi/package.json: %w", err)
	}
	for _, folder := range []string{"pi/bin", "pi/src", "pi/skills", "docs"} {
		if err := os.CopyFS(filepath.Join(dir, filepath.Base(folder)), os.DirFS(filepath.Join(r.root, folder))); err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
	}
	for _, name := range []string{"README.md", "CHANGELOG.md", "LICENSE"} {
		if err := copyFile(filepath.Join(dir, name), filepath.Join(r.root, name)); err != nil {
			return err
		}
	}
	return writeManifest(dir, m)
}

// Whoever uses a package must be able to read it, also when another user installed it.
const (
	dirMode  = 0o755
	fileMode = 0o644
)

func copyFile(to, from string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, fileMode)
}

func writeManifest(dir string, m manifest) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "package.json"), append(data, '\n'), fileMode)
}
