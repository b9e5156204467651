package cli

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var updateGolden = flag.Bool("update", false, "rewrite the files in golden/")

// TestGolden runs each golden/COMMAND/CASE.txt; golden/README.md has the format.
func TestGolden(t *testing.T) {
	files, err := filepath.Glob("../golden/*/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no golden cases (%v)", err)
	}
	cases := make(map[string][]string)
	for _, file := range files {
		dir := filepath.Base(filepath.Dir(file))
		cases[dir] = append(cases[dir], file)
	}
	for dir, files := range cases {
		t.Run(dir, func(t *testing.T) {
			for _, file := range files {
				t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) { checkGolden(t, file) })
			}
		})
	}
}

func checkGolden(t *testing.T, file string) {
	want := fileText(t, file)
	line, _, _ := strings.Cut(want, "\n")
	words, closed := splitCommandLine(line)
	if !closed || len(words) < 2 || words[0] != "$" || words[1] != "piscope" {
		t.Fatalf("%s:1: want `$ piscope ARGS` with its quotes closed, got %q", file, line)
	}
	sh := demoShell(t)
	sh.Home = t.TempDir()
	out := sh.run(t, words[2:]...)
	got := fmt.Sprintf("%s\n--- stdout\n%s--- stderr\n%s--- status\n%d\n", line, out.Stdout, out.Stderr, out.Status)
	for _, dir := range []string{sh.Home, sh.Cwd} {
		if mentionsDir(got, dir) {
			t.Fatalf("the output holds %s, which differs between machines:\n%s", dir, got)
		}
	}
	switch {
	case got == want:
	case *updateGolden:
		putFile(t, file, got)
	default:
		gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
		i := 0
		for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
			i++
		}
		t.Errorf("%s:%d differs; `make golden` rewrites it\n got: %s\nwant: %s", file, i+1, gotLines[i], wantLines[i])
	}
}

// mentionsDir reports whether a path in text starts with dir. A checkout at
// /src is not mentioned by harbor/src.
func mentionsDir(text, dir string) bool {
	for _, before := range []string{" ", "\n", `"`, ",", "`", "("} {
		for _, after := range []string{"/", " ", "\n", `"`, ",", "`", ")", ":"} {
			if strings.Contains(text, before+dir+after) {
				return true
			}
		}
	}
	return false
}

// splitCommandLine splits at spaces outside single or double quotes.
func splitCommandLine(line string) (words []string, closed bool) {
	var word []rune
	var quote rune
	started := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote != 0 || r != ' ':
			word, started = append(word, r), true
		case started:
			words, word, started = append(words, string(word)), nil, false
		}
	}
	return words, quote == 0
}

func TestSplitCommandLine(t *testing.T) {
	got, closed := splitCommandLine(`a  "b 'c" '' --d='e f'`)
	if want := []string{"a", "b 'c", "", "--d=e f"}; !closed || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, closed := splitCommandLine(`a "b`); closed {
		t.Error("an open quote was accepted")
	}
}
