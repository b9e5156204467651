package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// versionVariable is the string that `piscope --version` prints.
const versionVariable = "piscope/cli.releaseVersion"

type target struct{ os, arch string }

func targets() []target {
	return []target{
		{"linux", "amd64"}, {"linux", "arm64"},
		{"darwin", "amd64"}, {"darwin", "arm64"},
		{"windows", "amd64"}, {"windows", "arm64"},
	}
}

func (t target) env() []string { return []string{"CGO_ENABLED=0", "GOOS=" + t.os, "GOARCH=" + t.arch} }

// A release is what all of its archives have in common.
type release struct {
	version string
	// date is that of the commit, so one commit always gives the same bytes.
	date   time.Time
	manual []file
}

func newRelease(ctx context.Context, version string) (r release, err error) {
	r.manual, err = manual(os.DirFS("."))
	if err != nil {
		return r, fmt.Errorf("%w; run this from the root of the repository", err)
	}
	committed, err := output(ctx, nil, "git", "log", "-1", "--format=%ct")
	if err != nil {
		return r, err
	}
	seconds, err := strconv.ParseInt(committed, 10, 64)
	if err != nil {
		return r, fmt.Errorf("the commit's date: %w", err)
	}
	r.date = time.Unix(seconds, 0).UTC()
	if version == "" {
		described, err := output(ctx, nil, "git", "describe", "--tags", "--match=v[0-9]*", "--always", "--dirty")
		if err != nil {
			return r, err
		}
		version = versionOf(described, r.date)
	}
	r.version = version
	return r, checkVersion(version)
}

// versionOf gives a commit with no tag before it a name that sorts by date.
func versionOf(described string, date time.Time) string {
	if strings.HasPrefix(described, "v") {
		return described
	}
	return "v0.0.0-" + date.Format("20060102150405") + "-" + described
}

// checkVersion refuses what would not survive in a file name or a linker flag.
func checkVersion(version string) error {
	if !regexp.MustCompile(`^[0-9A-Za-z.+-]+$`).MatchString(version) {
		return fmt.Errorf("version %q: use only letters, digits, dots, + and -", version)
	}
	return nil
}

// archive builds the binary for t in the directory scratch, and packs it.
func (r release) archive(ctx context.Context, t target, scratch string) (file, error) {
	licences, err := thirdPartyLicences(ctx, t)
	if err != nil {
		return file{}, err
	}
	name, ext, pack := "piscope", ".tar.gz", packTar
	if t.os == "windows" {
		name, ext, pack = "piscope.exe", ".zip", packZip
	}
	built := filepath.Join(scratch, name)
	ldflags := "-ldflags=-s -w -X " + versionVariable + "=" + r.version
	if _, err := output(ctx, t.env(), "go", "build", "-trimpath", "-buildvcs=false", ldflags, "-o", built, "."); err != nil {
		return file{}, err
	}
	binary, err := os.ReadFile(built)
	if err != nil {
		return file{}, err
	}
	files := slices.Concat([]file{{name, executable, binary}, {"THIRD_PARTY_LICENSES", plain, licences}}, r.manual)
	folder := strings.Join([]string{"piscope", r.version, t.os, t.arch}, "_")
	var packed bytes.Buffer
	err = pack(&packed, folder, r.date, files)
	return file{folder + ext, plain, packed.Bytes()}, err
}

// output runs a program with env added, and returns what it printed, trimmed.
func output(ctx context.Context, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Modes are fixed, so that an archive does not depend on the builder's umask.
const (
	plain      fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

// A file has a slash-separated name.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// packTar writes a gzipped tar archive that unpacks into folder.
func packTar(w io.Writer, folder string, date time.Time, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := tar.Header{Name: path.Join(folder, f.name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: date}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

// packZip writes a zip archive that unpacks into folder.
func packZip(w io.Writer, folder string, date time.Time, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: date}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
