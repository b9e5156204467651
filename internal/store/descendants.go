package store

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// openClawStore is the database that holds OpenClaw's live sessions. It is taken
// for a session file, so that the user is told that it is not read.
const openClawStore = "openclaw-agent.sqlite"

// repeatsSession reports whether a file is one of OpenClaw's trajectories, whose
// usage its session has too.
func repeatsSession(name string) bool { return strings.Contains(name, ".trajectory.jsonl") }

// A Descendant is a place where a program derived from Pi keeps sessions.
type Descendant struct{ Program, Path string }

// Descendants lists those that exist, other than the history itself.
func (s *Store) Descendants() []Descendant {
	var found []Descendant
	look := func(program, root string, patterns ...string) {
		if root == "" {
			return
		}
		root = s.Abs(root)
		for _, pattern := range patterns {
			matches, _ := fs.Glob(os.DirFS(root), pattern) // only a bad pattern is an error
			for _, match := range matches {
				d := Descendant{program, filepath.Join(root, match)}
				if !slices.Contains(s.SessionsDirs, d.Path) && !slices.Contains(found, d) {
					found = append(found, d)
				}
			}
		}
	}
	env := s.getenv
	look("oh-my-pi", filepath.Join(s.Home, cmp.Or(env("PI_CONFIG_DIR"), ".omp")), "agent/sessions", "profiles/*/agent/sessions")
	look("oh-my-pi", cmp.Or(env("XDG_DATA_HOME"), "~/.local/share"), "omp/sessions", "omp/profiles/*/sessions")
	look("gajae-code", "~/.gjc/agent", "sessions")
	look("senpi", cmp.Or(env("SENPI_CODING_AGENT_DIR"), "~/.senpi/agent"), "sessions")
	look("senpi", env("SENPI_CODING_AGENT_SESSION_DIR"), ".")
	look("Prime Agent", "~/.prime/agent", "sessions")
	for _, below := range []string{"agents/*/sessions", "agents/*/agent/" + openClawStore} {
		look("OpenClaw", s.Home, ".openclaw/"+below, ".openclaw-*/"+below)
		look("OpenClaw", env("OPENCLAW_STATE_DIR"), below)
	}
	return found
}

// walkDescendants adds the sessions of every descendant.
func (f *finder) walkDescendants() {
	for _, d := range f.store.Descendants() {
		f.typed = f.store.Shown(d.Path)
		if resolved, mode, err := resolve(d.Path); err != nil {
			f.store.Warn(record.Unreadable, f.typed, "skipped: "+scan.Cause(err))
		} else {
			f.visit(f.typed, resolved, mode)
		}
	}
}
