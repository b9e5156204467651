// Package settings reads Pi's configuration as Pi does: its settings, models,
// trust decisions and credentials. Each file is read once, when first needed.
package settings

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"piscope/internal/record"
)

// Settings are one user's configuration, seen from one working directory.
type Settings struct {
	// Cwd, Home and AgentDir are absolute.
	Cwd, Home, AgentDir string
	// Problems grows with every file that could not be used.
	Problems []record.Problem

	files map[string][]any // by path, a *config[T] for each T that the file was read as
}

// New reads from agentDir or, if that is empty, from Pi's default directory.
func New(cwd, home, agentDir string) *Settings {
	s := &Settings{Cwd: cwd, Home: home, files: make(map[string][]any)}
	s.AgentDir = s.Abs(cmp.Or(agentDir, "~/.pi/agent"))
	return s
}

// SessionDir is the absolute folder in which these settings have Pi save sessions.
func (s *Settings) SessionDir() string {
	// Merged first, so an empty value in the project restores the default.
	dir := s.textSetting(s.globalSettings().overlaid(s.projectSettings(s.Cwd)), "sessionDir")
	return s.Abs(cmp.Or(dir, filepath.Join(s.AgentDir, "sessions")))
}

// Files lists the configuration that was read, and that Pi could read.
func (s *Settings) Files() []string {
	files := slices.Collect(maps.Keys(s.files))
	for _, name := range slices.Concat(credentialFiles, []string{"settings.json", "models-store.json", "trust.json", contextConfigPath}) {
		files = append(files, filepath.Join(s.AgentDir, name), filepath.Join(s.Cwd, ".pi", name))
	}
	return files
}

// Warn notes a problem with a whole file.
func (s *Settings) Warn(code, file, message string) {
	s.Note(record.Problem{Code: code, File: file, Message: message})
}

// Note keeps a fault in configuration once, however often its file is consulted.
func (s *Settings) Note(p record.Problem) {
	if p.Code != record.BadConfig || !slices.Contains(s.Problems, p) {
		s.Problems = append(s.Problems, p)
	}
}
