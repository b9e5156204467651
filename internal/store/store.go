// Package store knows where Pi keeps things, and turns what the user asked for
// into the ordered list of files that the pipeline reads.
package store

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"piscope/internal/record"
)

// A Store is one user's Pi installation, seen from one working directory.
type Store struct {
	Cwd, Home string
	// AgentDir and SessionsDirs, the one or more folders of the history, are absolute.
	AgentDir     string
	SessionsDirs []string
	// Problems grows with every file that could not be used.
	Problems []record.Problem

	typedDirs   []string // SessionsDirs as the flags gave them, or nil
	since       int64    // of the request being selected
	descendants bool
	getenv      func(string) string
	settings    map[string]*settingsFile
	inputs      []string          // the sessions and lists of secrets that were opened
	texts       map[string]string // the spooled text of each encoded file that is joined
	spooled     []string
}

// Options are the flags and environment that locate a store.
type Options struct {
	Cwd, Home    string
	Getenv       func(string) string
	AgentDir     string   // from a flag; empty to look where Pi does
	SessionsDirs []string // likewise
	Descendants  bool     // the history includes the folders of programs derived from Pi
}

// Open locates the store as Pi would. It must be closed.
func Open(o Options) *Store {
	s := &Store{Cwd: o.Cwd, Home: o.Home, typedDirs: o.SessionsDirs, descendants: o.Descendants, getenv: o.Getenv}
	s.texts = make(map[string]string)
	s.AgentDir = s.Abs(cmp.Or(o.AgentDir, o.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent"))
	for _, dir := range o.SessionsDirs {
		s.SessionsDirs = append(s.SessionsDirs, s.Abs(dir))
	}
	if len(s.SessionsDirs) > 0 {
		return s
	}
	dir := o.Getenv("PI_CODING_AGENT_SESSION_DIR")
	if dir == "" {
		// Merged first, so an empty value in the project restores the default.
		dir = s.textSetting(s.globalSettings().overlaid(s.projectSettings(s.Cwd)), "sessionDir")
	}
	s.SessionsDirs = []string{s.Abs(cmp.Or(dir, filepath.Join(s.AgentDir, "sessions")))}
	return s
}

// ShownHistory names the folders of the history for a message.
func (s *Store) ShownHistory() string {
	var shown []string
	for _, dir := range s.SessionsDirs {
		shown = append(shown, s.Shown(dir))
	}
	return strings.Join(shown, ", ")
}

// Abs expands a leading ~ and resolves a relative path or a file:// URL.
func (s *Store) Abs(path string) string {
	path = nativePath(path, runtime.GOOS == "windows")
	if path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`) {
		return filepath.Join(s.Home, path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Cwd, path)
}

// Shown is an absolute path as the user should see it: relative if it is below
// the working directory. Either form works as a target.
func (s *Store) Shown(path string) string {
	rel, below := strings.CutPrefix(path, s.Cwd+string(filepath.Separator))
	inside := below && s.Cwd != "" && rel != ""
	misread := strings.HasPrefix(rel, "~") || strings.HasPrefix(rel, "-") // as a home directory or a flag
	if !inside || misread {
		return path
	}
	return rel
}

func (s *Store) warn(code, file, message string) {
	s.note(record.Problem{Code: code, File: file, Message: message})
}

// note keeps a fault in configuration once, however often its file is consulted.
func (s *Store) note(p record.Problem) {
	if p.Code != record.BadConfig || !slices.Contains(s.Problems, p) {
		s.Problems = append(s.Problems, p)
	}
}
