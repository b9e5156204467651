// Dist builds piscope's release archives and their checksums. Run it from the
// root of the repository, as `make dist` does.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
)

const (
	outDir   = "dist"
	sumsName = "SHA256SUMS"
)

func main() {
	version := flag.String("version", "", "the release's `name` (default: from git)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *version)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// run replaces outDir only when every archive is built, so that it never holds
// part of a release, or parts of two.
func run(ctx context.Context, version string) (err error) {
	r, err := newRelease(ctx, version)
	if err != nil {
		return err
	}
	stage, err := os.MkdirTemp(".", outDir+".tmp")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	var archives []file
	for _, t := range targets() {
		archive, err := r.archive(ctx, t, stage)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		fmt.Println(archive.name)
		archives = append(archives, archive)
	}
	ready := filepath.Join(stage, outDir)
	if err := os.Mkdir(ready, executable); err != nil {
		return err
	}
	for _, f := range append(archives, checksums(archives)) {
		if err := os.WriteFile(filepath.Join(ready, f.name), f.data, f.mode); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(outDir); err != nil {
		return err
	}
	return os.Rename(ready, outDir)
}

// checksums is in the form that `sha256sum -c` reads.
func checksums(files []file) file {
	sums := file{name: sumsName, mode: plain}
	for _, f := range files {
		sums.data = fmt.Appendf(sums.data, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	return sums
}

// manual is the README and what it refers to: the licence, the docs, and the
// demo sessions that their examples read.
func manual(repo fs.FS) ([]file, error) {
	var files []file
	for _, root := range []string{"README.md", "CHANGELOG.md", "LICENSE", "docs", "fixtures"} {
		err := fs.WalkDir(repo, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(repo, name)
			files = append(files, file{name, plain, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
