package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// A finder gathers files, each once however many names lead to it.
type finder struct {
	store *Store
	seen  map[string]*record.Session // by real path; nil for a directory
	files []*record.Session
	// named holds the files that the user asked for by name: it is an error,
	// not a warning, if one of those cannot be read.
	named map[*record.Session]bool
}

func (s *Store) newFinder() *finder {
	return &finder{store: s, seen: make(map[string]*record.Session), named: make(map[*record.Session]bool)}
}

// add takes a file, given the name to show and its real path.
func (f *finder) add(shown, real string) *record.Session {
	if f.seen[real] == nil {
		f.seen[real] = &record.Session{File: shown, Path: real}
		f.files = append(f.files, f.seen[real])
	}
	return f.seen[real]
}

// walk adds the session files under a directory, and fails only if that
// directory itself cannot be listed.
func (f *finder) walk(shown, real string) error {
	if _, seen := f.seen[real]; seen {
		return nil
	}
	f.seen[real] = nil
	children, err := os.ReadDir(real)
	// Links come last, so that a file is shown under its own name if it has one here.
	for _, links := range []bool{false, true} {
		for _, child := range children {
			if isLink := child.Type()&fs.ModeSymlink != 0; isLink == links {
				f.visit(filepath.Join(shown, child.Name()), filepath.Join(real, child.Name()), child.Type())
			}
		}
	}
	return err
}

func (f *finder) visit(shown, real string, mode fs.FileMode) {
	name := filepath.Base(shown)
	wanted := strings.Contains(name, ".jsonl")
	var err error
	if mode&fs.ModeSymlink != 0 {
		real, mode, err = resolve(real)
	}
	switch {
	case err != nil:
		// What a dead link led to is unknown, and it may have been a project's folder.
	case mode.IsDir():
		if name != "subagent-artifacts" && name != ".git" && name != "node_modules" {
			err = f.walk(shown, real)
		}
	case wanted && mode.IsRegular():
		f.add(shown, real)
	case wanted: // opening a named pipe would hang
		f.store.warn(record.Unreadable, shown, "skipped: not a regular file")
	}
	if err != nil {
		f.store.warn(record.Unreadable, shown, "skipped: "+scan.Cause(err))
	}
}

func resolve(path string) (real string, mode fs.FileMode, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if real, err = filepath.EvalSymlinks(path); err != nil {
		real = path // a pipe under /dev/fd has no path of its own
	}
	return real, info.Mode(), nil
}
