package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/internal/sessiontest"
)

// shapeless is a secret that only its surroundings give away.
const shapeless = "plum" + "Tree81" + "walks"

// treeOf lists everything below dir.
func treeOf(t testing.TB, dir string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names[1:]
}

func TestExportOfAHistoryKeepsItsLedger(t *testing.T) {
	sh := demoShell(t)
	sh.Home = t.TempDir()
	want := runJSON[analyze.Total](t, sh, "usage")
	for _, keep := range []string{"conversation", "metadata"} {
		out := filepath.Join(sh.Home, keep)
		sh.ok(t, "export", "-A", "--keep", keep, "--output", out)
		if got := runJSON[analyze.Total](t, sh, "usage", out); got != want || want.Ledger.Copies.Empty() {
			t.Errorf("%s: got %+v, want %+v", keep, got, want)
		}
	}
}

func TestExportLeavesNothingBehind(t *testing.T) {
	sh := historyShell(t, sessiontest.Numbered(1, "one"), sessiontest.Numbered(2, "two"))
	sh.Home = t.TempDir()
	dry := sh.ok(t, "export", "-A", "--dry-run", "--output", "out")
	if !strings.Contains(dry.Stdout, "cannot promise") {
		t.Errorf("no caution in\n%s", dry.Stdout)
	}
	for want, args := range map[string][]string{
		"--output FILE":         {"-A"},
		"must name a directory": {"-A", "--output", "out.jsonl"},
		"it is a directory":     {"00000001", "--output", "."},
	} {
		if out := sh.run(t, append([]string{"export"}, args...)...); out.Status != exitError || !strings.Contains(out.Stderr, want) {
			t.Errorf("%q: %+v, want %q", args, out, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if status := Run(ctx, []string{"export", "-A", "--output", "out"}, sh.env(t, io.Discard, io.Discard)); status != exitInterrupted {
		t.Errorf("status %d after an interrupt", status)
	}
	if left := treeOf(t, sh.Home); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestExportDryRunGivesPlacesNotValues(t *testing.T) {
	sh := shell{Home: t.TempDir()}
	text := string(sessiontest.Numbered(1, "hello", "DB_PASSWORD="+shapeless).Bytes())
	putFile(t, filepath.Join(sh.Home, "in.jsonl"), text)
	before, _, _ := strings.Cut(text, shapeless)
	line := 1 + strings.Count(before, "\n")
	out := sh.ok(t, "export", "in.jsonl", "--dry-run", "--format", "csv").Stdout
	if !strings.Contains(out, fmt.Sprintf("in.jsonl,%d,assignment,yes,1", line)) || strings.Contains(out, shapeless) {
		t.Errorf("got\n%s", out)
	}
}

// BenchmarkExport exports a session with a secret to learn, or the directory
// that PISCOPE_BENCH_DIR names.
func BenchmarkExport(b *testing.B) {
	dir := os.Getenv("PISCOPE_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
		texts := slices.Repeat([]string{strings.Repeat("if err != nil { return f(\"a: b\") }\n", 100)}, 2000)
		saveSessions(b, dir, sessiontest.Numbered(1, append(texts, "DB_PASSWORD="+shapeless)...))
	}
	var size int64
	for _, name := range treeOf(b, dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			size += info.Size()
		}
	}
	b.SetBytes(size)
	sh := shell{Home: b.TempDir()}
	for b.Loop() {
		sh.ok(b, "export", dir, "--output", "out", "--force")
	}
}
