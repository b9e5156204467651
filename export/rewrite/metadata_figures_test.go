package rewrite_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"piscope/cli"
	"piscope/export/rewrite"
	"piscope/internal/decode"
	"piscope/internal/record"
)

// metadataHistory copies the fixtures with every JSONL file filtered, and lists those files.
func metadataHistory(t *testing.T, from string) (dir string, files []string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".jsonl" || strings.HasPrefix(name, "odd/") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		var s record.Session
		if err := decode.Probe(bytes.NewReader(data), &s); err != nil {
			return err
		}
		var out []byte
		for line := range bytes.Lines(data) {
			if gjson.ValidBytes(line) {
				line = rewrite.MetadataLine(s.Format, line)
			}
			out = append(out, line...)
		}
		files = append(files, name)
		return os.WriteFile(filepath.Join(dir, name), out, 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir, files
}

// figuresOf lists the numbers in a command's JSON, but for those that follow
// from the text itself: bytes on disk, breakdowns by path or error message, and
// advice, which tells rereads and used skills by content and path.
func figuresOf(t *testing.T, dir string, args []string) (figures []string) {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), append(slices.Clone(args), "--json"), cli.Env{
		Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Cwd: dir, Home: t.TempDir(), Local: time.UTC,
		Getenv: func(name string) string { return map[string]string{"PI_CODING_AGENT_DIR": "agent"}[name] },
		Now:    func() time.Time { return time.Date(2026, 7, 10, 9, 0, 0, 0, time.UTC) },
	})
	var walk func(path string, v gjson.Result)
	walk = func(path string, v gjson.Result) {
		switch v.Type {
		case gjson.Number:
			figures = append(figures, path+"="+v.Raw)
		case gjson.JSON:
			v.ForEach(func(key, item gjson.Result) bool {
				if !slices.Contains([]string{"bytes", "subjects", "failures", "advice"}, key.Str) {
					walk(path+"."+key.Str, item)
				}
				return true
			})
		}
	}
	walk("", gjson.Parse(stdout.String()))
	if status != 0 && args[1] == "--all-workspaces" {
		t.Fatalf("%v: %s", args, &stderr)
	}
	slices.Sort(figures)
	return figures
}

func TestMetadataGivesTheSameFigures(t *testing.T) {
	original, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}
	filtered, files := metadataHistory(t, original)
	var runs [][]string
	for _, command := range []string{"stats", "usage", "sessions", "tree", "tools", "mcp", "cache", "why"} {
		runs = append(runs, []string{command, "--all-workspaces"})
	}
	for _, file := range files {
		runs = append(runs, []string{"stats", file}, []string{"context", file})
	}
	for _, args := range runs {
		want, got := figuresOf(t, original, args), figuresOf(t, filtered, args)
		if len(want) == 0 && args[0] != "context" {
			t.Errorf("%v gave no figures", args)
		}
		if !slices.Equal(want, got) {
			only := func(a, b []string) []string {
				a = slices.DeleteFunc(slices.Clone(a), func(s string) bool { return slices.Contains(b, s) })
				return a[:min(len(a), 10)]
			}
			t.Errorf("%v: %d figures became %d\nlost %v\ngained %v", args, len(want), len(got), only(want, got), only(got, want))
		}
	}
}
