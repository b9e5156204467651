package settings

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// Trusted reports whether the user has told Pi to trust the project in dir: the
// nearest saved decision at or above it, else the global default. Unlike Pi, it
// does not trust a directory merely for having nothing to gate.
func (s *Settings) Trusted(dir string) bool {
	// A session that records no directory has no project.
	if dir == "" {
		return false
	}
	decisions, broken := s.decisions()
	if broken {
		// The file may hold a refusal that the default would overrule.
		return false
	}
	dir = s.WorkspacePath(dir)
	share := strings.HasPrefix(dir, `\\`) || strings.HasPrefix(dir, "//") // resolving one would contact it
	if filepath.IsAbs(dir) && !share {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
	}
	for key := trustKey(dir); ; {
		if decision, ok := decisions[key]; ok {
			return decision
		}
		parent := strings.LastIndexByte(key, '/')
		if parent < 0 {
			return s.textSetting(s.globalSettings(), "defaultProjectTrust") == "always"
		}
		key = key[:parent]
	}
}

// trustKey is equal for the spellings of a directory, and empty for the root.
func trustKey(dir string) string {
	if !record.IsWindowsPath(dir) { // another spelling is not the folder that was trusted
		return strings.TrimSuffix(record.SlashPath(dir), "/")
	}
	return strings.TrimSuffix(record.PathKey(dir), "/")
}

// readTrust reads the decisions by trustKey. Of several for one directory, Pi takes the first.
func (s *Settings) readTrust() (decisions map[string]bool, broken bool) {
	path, known := filepath.Join(s.AgentDir, "trust.json"), len(s.Problems)
	file := s.readObject(path)
	if file == nil {
		return nil, len(s.Problems) > known
	}
	decisions = make(map[string]bool)
	for _, dir := range file.keys {
		key, v := trustKey(s.WorkspacePath(dir)), file.member(dir)
		if v.Type != gjson.Null && !v.IsBool() {
			s.badConfig(path, v.line(), "ignored: each decision must be true, false or null")
			return nil, true
		}
		if _, decided := decisions[key]; v.IsBool() && !decided {
			decisions[key] = v.Bool()
		}
	}
	return decisions, false
}
