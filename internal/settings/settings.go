// Package settings reads Pi's configuration as Pi does: its settings, models,
// trust decisions and credentials. Each file is read once, when first needed.
package settings

import (
	"cmp"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// Settings are one user's configuration, seen from one working directory.
type Settings struct {
	// Cwd, Home and AgentDir are absolute.
	Cwd, Home, AgentDir string
	// Problems grows with every file that could not be used.
	Problems []record.Problem

	files                    map[string]*configValue // each settings.json and mcp.json, by path
	userModels, storedModels func() map[string]providerModels
	decisions                func() (byKey map[string]bool, broken bool)
}

// New reads from agentDir or, if that is empty, from Pi's default directory.
func New(cwd, home, agentDir string) *Settings {
	s := &Settings{Cwd: cwd, Home: home, files: make(map[string]*configValue)}
	s.userModels, s.storedModels = sync.OnceValue(s.readUserModels), sync.OnceValue(s.readStoredModels)
	s.decisions = sync.OnceValues(s.readTrust)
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

// Pi's defaults, in tokens.
const (
	defaultReserve    = 16384
	defaultKeepRecent = 20000
)

// Policy returns Pi's settings for the model "provider/model" when working in cwd.
// The project's settings count if it is Trusted or trustProject is set.
func (s *Settings) Policy(model, cwd string, trustProject bool) record.Policy {
	settings := s.globalSettings()
	if cwd != "" && (trustProject || s.Trusted(cwd)) {
		settings = settings.overlaid(s.projectSettings(s.Abs(cwd)))
	}
	general := s.section(settings, "compaction")
	override := s.section(s.section(general, "modelOverrides"), model)
	tokens := func(key string, fallback int64) int64 {
		return valueOr(cmp.Or(s.tokens(override, key), s.tokens(general, key)), fallback)
	}
	enabled := s.setting(general, "enabled", "true or false", gjson.Result.IsBool)
	return record.Policy{
		Reserve:     tokens("reserveTokens", defaultReserve),
		KeepRecent:  tokens("keepRecentTokens", defaultKeepRecent),
		AutoCompact: enabled == nil || enabled.Bool(),
		Warming:     s.warming(),
	}
}

// TunedModels lists the models that have compaction settings of their own in the global file.
func (s *Settings) TunedModels() []string {
	if overrides := s.globalSettings().member("compaction").member("modelOverrides"); overrides != nil {
		return overrides.keys
	}
	return nil
}

// tokens is nil for a setting that is unset or that Pi would refuse.
func (s *Settings) tokens(section *configValue, key string) *int64 {
	v := s.setting(section, key, "a whole number, 0 or more", func(r gjson.Result) bool {
		return r.Type == gjson.Number && r.Num >= 0 && r.Num <= maxTokens && r.Num == math.Trunc(r.Num)
	})
	if v == nil {
		return nil
	}
	return new(int64(v.Num))
}

func (s *Settings) warming() record.Warming {
	v := s.setting(s.globalSettings(), "cacheWarming", "off, streaming or idle", func(r gjson.Result) bool {
		mode := record.Warming(r.Str)
		return mode == record.WarmOff || mode == record.WarmStreaming || mode == record.WarmIdle
	})
	return cmp.Or(record.Warming(v.text()), record.WarmIdle)
}
