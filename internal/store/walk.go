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
	// typed is the target being gathered, as the user wrote it.
	typed string
	// named holds the files that the user asked for by name: it is an error,
	// not a warning, if one of those cannot be read.
	named map[*record.Session]bool
	// guessed holds the files that are wanted only if they prove to be of these formats.
	guessed map[*record.Session][]record.Format
	// lists holds the observer lists among those, if they are accepted.
	lists       []*record.Session
	acceptLists bool
}

func (s *Store) newFinder() *finder {
	return &finder{
		store: s, seen: make(map[string]*record.Session), named: make(map[*record.Session]bool),
		guessed: make(map[*record.Session][]record.Format),
	}
}

// add takes a file, given the name to show and its real path.
func (f *finder) add(shown, resolved string) *record.Session {
	if f.seen[resolved] == nil {
		f.seen[resolved] = &record.Session{File: shown, Path: resolved, Target: f.typed}
		f.files = append(f.files, f.seen[resolved])
	}
	return f.seen[resolved]
}

// walk adds the sessions, traces and exports under a directory, and fails only if
// that directory itself cannot be listed.
func (f *finder) walk(shown, resolved string) error {
	if _, seen := f.seen[resolved]; seen {
		return nil
	}
	f.seen[resolved] = nil
	f.store.folders = append(f.store.folders, resolved)
	children, err := os.ReadDir(resolved)
	// Links come last, so that a file is shown under its own name if it has one here.
	for _, links := range []bool{false, true} {
		for _, child := range children {
			if isLink := child.Type()&fs.ModeSymlink != 0; isLink == links {
				f.visit(filepath.Join(shown, child.Name()), filepath.Join(resolved, child.Name()), child.Type())
			}
		}
	}
	return err
}

func (f *finder) visit(shown, resolved string, mode fs.FileMode) {
	name := filepath.Base(shown)
	formats := formatsByName(name)
	wanted := strings.Contains(strings.ToLower(name), ".jsonl") || formats != nil && namedLikeTrace(name) || name == openClawStore
	var err error
	if mode&fs.ModeSymlink != 0 {
		resolved, mode, err = resolve(resolved)
	}
	switch {
	case err != nil:
		// What a dead link led to is unknown, and it may have been a project's folder.
	case mode.IsDir():
		if name != "subagent-artifacts" && name != ".git" && name != "node_modules" {
			err = f.walk(shown, resolved)
		}
	case repeatsSession(name):
	case wanted && mode.IsRegular():
		delete(f.guessed, f.add(shown, resolved))
	case formats != nil && mode.IsRegular() && f.seen[resolved] == nil:
		f.guessed[f.add(shown, resolved)] = formats
	case wanted: // opening a named pipe would hang
		f.store.Warn(record.Unreadable, shown, "skipped: not a regular file")
	}
	if err != nil {
		f.store.Warn(record.Unreadable, shown, "skipped: "+scan.Cause(err))
	}
}

func resolve(path string) (resolved string, mode fs.FileMode, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	resolved, err = filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path // a pipe under /dev/fd has no path of its own
	}
	return resolved, info.Mode(), nil
}
