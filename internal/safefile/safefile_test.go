package safefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if got, err := os.ReadDir(dir); err != nil || len(got) != want {
		t.Errorf("%s holds %v (%v), want %d entries", dir, got, err, want)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
	}
}

func TestAppearsOnlyOnCommit(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a", "b", "out")
	f := NewBatch("", Options{Cwd: dir})
	must(t, f.Create("a/b/out"))
	must(t, text("hello")(f))
	must(t, f.Flush())
	wantContent(t, f.Staged()[0], "hello")
	if _, err := os.Stat(path); err == nil {
		t.Error("the file appeared before Commit")
	}
	must(t, f.Commit(t.Context()))
	f.Abort()
	wantContent(t, path, "hello")
	wantMode(t, path, 0o600)
	wantMode(t, filepath.Join(dir, "a"), 0o700)
	wantEntries(t, filepath.Dir(path), 1)
	if err := text("late")(f); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("write after Commit: %v", err)
	}
}

func TestForceReplacesContentAndMode(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	must(t, os.WriteFile(path, []byte("old"), 0o644))
	must(t, Write(path, Options{Home: dir, Force: true}, text("new")))
	wantContent(t, path, "new")
	wantMode(t, path, 0o600)
}

func TestRefusals(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.WriteFile(in("input"), []byte("keep"), 0o600))
	must(t, os.WriteFile(in("old"), []byte("keep"), 0o600))
	must(t, os.Mkdir(in("dir"), 0o700))
	must(t, os.Link(in("input"), in("hard")))
	must(t, os.Symlink(in("old"), in("soft")))
	must(t, os.Symlink(in("nothing"), in("broken")))
	must(t, os.Symlink(outside, in("away")))
	for path, want := range map[string]error{
		"old": ErrExists, "input": ErrInput, "hard": ErrInput, "dir/../input": ErrInput,
		"dir": ErrDirectory, "new/": ErrDirectory, ".": ErrDirectory, "soft": ErrSymlink, "broken": ErrSymlink,
		"../x": ErrOutside, "away/new/x": ErrOutside, "away/../x": ErrOutside, dir + "-twin/x": ErrOutside,
		"old/x": nil, "broken/x": nil, "new/../away/x": nil, "a\x00b": nil, "": nil, // refused in the system's words
	} {
		o := Options{Cwd: dir, Inputs: []string{"input"}, Force: path != "old"}
		for _, err := range []error{Check(path, o), Write(path, o, text("new"))} {
			if err == nil || want != nil && !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
				t.Errorf("%q: got %v, want %v", path, err, want)
			}
		}
	}
	wantContent(t, in("input"), "keep")
	wantContent(t, in("old"), "keep")
	wantEntries(t, dir, 7)
	wantEntries(t, outside, 0)
	must(t, Write("away/x", Options{Cwd: dir, AllowOutside: true}, text("a")))
	must(t, Write("away/y", Options{Cwd: dir, Temp: in("away")}, text("b")))
	wantEntries(t, outside, 2)
}

func TestNeverOverwritesALateArrival(t *testing.T) {
	noLinks := func(string, string) error { return errors.ErrUnsupported }
	for _, link := range []func(string, string) error{os.Link, noLinks} {
		for _, late := range []bool{false, true} {
			dir := t.TempDir()
			f := NewBatch("", Options{Cwd: dir})
			must(t, f.Create("out"))
			must(t, text("ours")(f))
			want, wantErr := "ours", error(nil)
			f.link = func(from, to string) error {
				if late { // after the last check
					want, wantErr = "theirs", ErrExists
					must(t, os.WriteFile(to, []byte(want), 0o600))
				}
				return link(from, to)
			}
			if err := f.Commit(t.Context()); !errors.Is(err, wantErr) {
				t.Errorf("got %v, want %v", err, wantErr)
			}
			wantContent(t, filepath.Join(dir, "out"), want)
			wantEntries(t, dir, 1)
		}
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	dir, broken := t.TempDir(), errors.New("broken")
	if err := Write("a/b/out", Options{Cwd: dir}, func(io.Writer) error { return broken }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	wantEntries(t, dir, 0)

	f := NewBatch("", Options{Cwd: dir})
	must(t, f.Create("a/out"))
	must(t, text("lost")(f))
	must(t, f.open.Close()) // as a failing disk would, this makes the flush fail
	if err := f.Commit(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "cannot write a/out: ") {
		t.Errorf("got %v", err)
	}
	wantEntries(t, dir, 0)
}

func TestBatchIsAllOrNothing(t *testing.T) {
	noLinks := func(string, string) error { return errors.ErrUnsupported }
	for _, link := range []func(string, string) error{os.Link, noLinks} {
		dir := t.TempDir()
		in := func(name string) string { return filepath.Join(dir, name) }
		commit := func() error {
			b := NewBatch("", Options{Cwd: dir, Force: true})
			b.link = link
			for _, name := range []string{"a", "sub/b", "c"} {
				must(t, b.Create(name))
				must(t, text("new "+name)(b))
			}
			return b.Commit(t.Context())
		}
		must(t, os.WriteFile(in("a"), []byte("old"), 0o600))
		must(t, os.Mkdir(in("c"), 0o700))
		if err := commit(); !errors.Is(err, ErrDirectory) {
			t.Errorf("got %v", err)
		}
		wantContent(t, in("a"), "old")
		wantEntries(t, dir, 2)

		must(t, os.Remove(in("c")))
		must(t, commit())
		for _, name := range []string{"a", "sub/b", "c"} {
			wantContent(t, in(name), "new "+name)
		}
		wantEntries(t, dir, 3)
	}
}
