// Package analyzetest runs analyses over sessions through the real pipeline, so
// that a test of one analysis needs no command line.
package analyzetest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/catalog"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/sessiontest"
)

// Now is the clock of every test.
var Now = sessiontest.Now

// fixtures is the repository's folder, as seen from a package below analyze.
const fixtures = "../../fixtures"

// An Input is files in the order that a command reads them. Its methods fail
// the test on any error.
type Input struct {
	Filter scan.Filter

	t        testing.TB
	sessions []*record.Session
}

// History saves sessions as Pi lays them out.
func History(t testing.TB, sessions ...*sessiontest.Session) Input {
	t.Helper()
	texts := make(map[string]string)
	for _, s := range sessions {
		texts[s.RelPath()] = string(s.Bytes())
	}
	return Files(t, texts)
}

// Text is one file with the given content.
func Text(t testing.TB, text string) Input {
	t.Helper()
	return Files(t, map[string]string{"input.jsonl": text})
}

// Files is a folder of files with these texts, by path.
func Files(t testing.TB, texts map[string]string) Input {
	t.Helper()
	dir := t.TempDir()
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(texts[name]), 0o600))
		paths = append(paths, path)
	}
	return open(t, paths...)
}

// Fixture is one file, named by its path within fixtures/.
func Fixture(t testing.TB, file string) Input {
	t.Helper()
	return open(t, filepath.Join(fixtures, file))
}

// PiFigures decodes what Pi itself says of each fixture, by the name that Fixture takes.
func PiFigures[T any](t testing.TB) map[string]T {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(fixtures, "pi-figures.json"))
	must(t, err)
	var figures struct{ Files map[string]T }
	must(t, json.Unmarshal(data, &figures))
	if len(figures.Files) == 0 {
		t.Fatal("pi-figures.json has no files")
	}
	return figures.Files
}

func open(t testing.TB, paths ...string) Input {
	t.Helper()
	sessions := make([]*record.Session, len(paths))
	for i, path := range paths {
		sessions[i] = &record.Session{File: path, Path: path}
	}
	for _, err := range scan.ReadHeaders(t.Context(), sessions) {
		must(t, err)
	}
	return Input{t: t, sessions: scan.Order(sessions)}
}

// First is the session that is read first.
func (in Input) First() *record.Session { return in.sessions[0] }

// Scan makes one pass, and returns the spend that it met.
func (in Input) Scan(consumers ...work.Consumer) analyze.Total {
	in.t.Helper()
	var totals work.Totals
	options := scan.Options{Filter: in.Filter, ListPrices: func(model string) *record.Prices { return Model(model).ListPrices }}
	_, err := scan.Run(in.t.Context(), in.sessions, options, work.NewReader(append(consumers, &totals)...))
	must(in.t, err)
	return totals.Result()
}

// Branch is the first pass over one session: the branch that ends at an entry,
// or at the last if at is empty.
func (in Input) Branch(at string) *branch.Branch {
	in.t.Helper()
	tree := &branch.Tree{At: at}
	in.Scan(work.Entries(tree))
	b, err := tree.Branch()
	must(in.t, err)
	return b
}

// Model is what is known of a model when the user has configured none.
func Model(key string) record.ModelInfo {
	m, _ := catalog.Find(key) // an unknown model has the zero value
	return m.Info(key)
}

// Policy is Pi's settings when the user has changed none.
func Policy(_, _ string) record.Policy {
	return record.Policy{Reserve: 16_384, KeepRecent: 20_000, AutoCompact: true, Warming: record.WarmIdle}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
