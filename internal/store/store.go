// Package store knows where Pi keeps sessions, and turns what the user asked for
// into the ordered list of files that the pipeline reads.
package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"piscope/internal/scan"
	"piscope/internal/settings"
)

// A Store is one user's Pi installation, seen from one working directory.
type Store struct {
	*settings.Settings
	// SessionsDirs are the one or more folders of the history, and absolute.
	SessionsDirs []string

	typedDirs   []string // SessionsDirs as the flags gave them, or nil
	since       int64    // of the request being selected
	descendants bool
	getenv      func(string) string
	inputs      []string          // the sessions and lists of secrets that were opened
	texts       map[string]string // the spooled text of each encoded file that is joined
	spooled     []string
	folders     []string       // that were listed
	elsewhere   scan.FileIndex // the history, once a parent was looked for there
}

// Options are the flags and environment that locate a store.
type Options struct {
	Cwd, Home    string
	Getenv       func(string) string
	AgentDir     string   // from a flag; empty to look where Pi does
	SessionsDirs []string // likewise
	Descendants  bool     // the history includes the folders of programs derived from Pi
}

// LongCache reports whether a Pi that is started from here asks for the long cache.
func (s *Store) LongCache() bool { return s.getenv("PI_CACHE_RETENTION") == "long" }

// Open locates the store as Pi would. It must be closed.
func Open(o Options) *Store {
	s := &Store{typedDirs: o.SessionsDirs, descendants: o.Descendants, getenv: o.Getenv}
	s.texts = make(map[string]string)
	s.Settings = settings.New(o.Cwd, o.Home, cmp.Or(o.AgentDir, o.Getenv("PI_CODING_AGENT_DIR")))
	for _, dir := range o.SessionsDirs {
		s.SessionsDirs = append(s.SessionsDirs, s.Abs(dir))
	}
	if len(s.SessionsDirs) > 0 {
		return s
	}
	dir := o.Getenv("PI_CODING_AGENT_SESSION_DIR")
	if dir == "" {
		dir = s.SessionDir()
	}
	s.SessionsDirs = []string{s.Abs(dir)}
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

// Inputs lists the files that no output may replace: every session that was
// looked at, chosen or not, the secrets file, and Pi's configuration.
func (s *Store) Inputs() []string { return slices.Concat(s.inputs, s.Files()) }

// Watched lists the files and folders whose change could alter a selection that was made.
func (s *Store) Watched() []string { return slices.Concat(s.SessionsDirs, s.folders, s.inputs) }

// Secrets is Settings.Secrets, but stops waiting for a pipe when interrupted.
func (s *Store) Secrets(ctx context.Context, file string) ([]string, error) {
	s.inputs = append(s.inputs, s.Abs(file))
	return UnlessInterrupted(ctx, func() ([]string, error) { return s.Settings.Secrets(file) })
}
