package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// settingsFile is the part of Pi's settings.json that piscope needs.
type settingsFile struct {
	SessionDir string `json:"sessionDir"`
}

func (s *Store) globalSettings() *settingsFile {
	return s.readSettings(filepath.Join(s.AgentDir, "settings.json"))
}

func (s *Store) projectSettings(dir string) *settingsFile {
	return s.readSettings(filepath.Join(dir, ".pi", "settings.json"))
}

// readSettings reads a file once. One that is missing or invalid sets nothing.
func (s *Store) readSettings(path string) *settingsFile {
	if settings, ok := s.settings[path]; ok {
		return settings
	}
	settings := new(settingsFile)
	if !s.readJSON(path, settings) {
		settings = new(settingsFile)
	}
	if s.settings == nil {
		s.settings = make(map[string]*settingsFile)
	}
	s.settings[path] = settings
	return settings
}

// readJSON reads an optional configuration file into v, and warns of one that
// is there but cannot be used. These files can hold API keys, so the warning
// gives a line and never its content.
func (s *Store) readJSON(path string, v any) bool {
	data, err := readConfig(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false
	}
	if err != nil {
		s.warn(record.BadConfig, s.Shown(path), "ignored: "+scan.Cause(err))
		return false
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return false
	}
	if err = json.Unmarshal(data, v); err == nil {
		return true
	}
	problem := record.Problem{Code: record.BadConfig, File: s.Shown(path), Message: "ignored: not valid JSON"}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		problem.Line = lineAt(data, syntax.Offset)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		problem.Line = lineAt(data, wrong.Offset)
		problem.Message = fmt.Sprintf("ignored: %q has a value of the wrong type", wrong.Field)
	}
	s.Problems = append(s.Problems, problem)
	return false
}

func readConfig(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := decode.PlainText(f)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(text, decode.MaxLine))
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte{'\n'})
}
