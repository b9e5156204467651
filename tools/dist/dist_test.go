package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

var testDate = time.Date(2026, 7, 10, 9, 0, 0, 0, time.UTC)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestArchivesKeepNameModeAndContent(t *testing.T) {
	files := []file{{"piscope", executable, []byte("binary")}}
	check := func(kind, name string, info fs.FileInfo, content io.Reader) {
		data := string(must(io.ReadAll(content)))
		if name != "top/piscope" || info.Mode() != 0o755 || !info.ModTime().Equal(testDate) || data != "binary" {
			t.Errorf("%s holds %s, %v, %v, %q", kind, name, info.Mode(), info.ModTime(), data)
		}
	}
	var tarred, zipped bytes.Buffer
	if err := errors.Join(packTar(&tarred, "top", testDate, files), packZip(&zipped, "top", testDate, files)); err != nil {
		t.Fatal(err)
	}
	reader := tar.NewReader(must(gzip.NewReader(&tarred)))
	header := must(reader.Next())
	check("tar", header.Name, header.FileInfo(), reader)
	entry := must(zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))).File[0]
	check("zip", entry.Name, entry.FileInfo(), must(entry.Open()))
}

func TestChecksums(t *testing.T) {
	const want = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  a.zip\n" // the standard's example
	if got := string(checksums([]file{{name: "a.zip", data: []byte("abc")}}).data); got != want {
		t.Errorf("got %q", got)
	}
}

func TestEveryModuleNeedsALicence(t *testing.T) {
	text := func(s string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(s)} }
	module := fstest.MapFS{"NOTICE": text("notice"), "license.go": text("package x"), "COPYING": text("\n")}
	if _, err := termsIn(module); !errors.Is(err, errNoLicence) {
		t.Errorf("with no licence: %v", err)
	}
	delete(module, "COPYING")
	module["LICENSE-BSD"], module["LICENSE-MIT"] = text("bsd\n"), text("mit\n")
	if got := must(termsIn(module)); got != "bsd\n\nmit\n\nnotice" {
		t.Errorf("got %q", got)
	}
}

func TestLicencesAreThoseOfWhatIsLinked(t *testing.T) {
	t.Chdir("../..")
	text := string(must(thirdPartyLicences(t.Context(), target{"windows", "arm64"})))
	for _, want := range []string{"\nThe Go runtime", "\ngithub.com/alecthomas/kong v", "Alec Thomas", "OpenAI", "models.dev"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if strings.Contains(text, "chromedp") {
		t.Error("a module that only tests import is listed")
	}
}

func TestVersions(t *testing.T) {
	for described, want := range map[string]string{"v1.2.0": "v1.2.0", "0a1b2c3-dirty": "v0.0.0-20260710090000-0a1b2c3-dirty"} {
		if got := versionOf(described, testDate); got != want || checkVersion(got) != nil {
			t.Errorf("%s is named %s: %v", described, got, checkVersion(got))
		}
	}
	for _, bad := range []string{"v1 beta", "release/1"} {
		if checkVersion(bad) == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}
