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

	"github.com/tailscale/hujson"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// maxTokens is the largest integer that Pi's numbers hold exactly.
const maxTokens = 1<<53 - 1

// settingsFile remembers what was read from one of Pi's configuration files.
type settingsFile struct {
	// configs holds a *config[T] for each T that the file was read as.
	configs []any
}

// generalSettings is the part of Pi's settings.json that every command may need.
type generalSettings struct {
	SessionDir          string `json:"sessionDir"`
	DefaultProjectTrust string `json:"defaultProjectTrust"`
}

func (s *Store) globalSettings() *generalSettings {
	return s.readSettings(filepath.Join(s.AgentDir, "settings.json"))
}

func (s *Store) projectSettings(dir string) *generalSettings {
	return s.readSettings(filepath.Join(dir, ".pi", "settings.json"))
}

func (s *Store) readSettings(path string) *generalSettings {
	return &readOnce[generalSettings](s, path, s.readJSON).value
}

// A config is a file read as a T. One that is missing or broken sets nothing.
type config[T any] struct {
	value  T
	broken bool
}

// readOnce reads a file as a T the first time it is asked for.
func readOnce[T any](s *Store, path string, read func(string, any) bool) *config[T] {
	if s.settings == nil {
		s.settings = make(map[string]*settingsFile)
	}
	if s.settings[path] == nil {
		s.settings[path] = new(settingsFile)
	}
	file := s.settings[path]
	for _, cached := range file.configs {
		if c, ok := cached.(*config[T]); ok {
			return c
		}
	}
	c := new(config[T])
	if before := len(s.Problems); !read(path, &c.value) {
		c = &config[T]{broken: len(s.Problems) > before}
	}
	file.configs = append(file.configs, c)
	return c
}

// readJSON reads an optional configuration file into v, and warns of one that
// is there but cannot be used. These files can hold API keys, so the warning
// gives a line and never its content.
func (s *Store) readJSON(path string, v any) bool {
	data, ok := s.configText(path)
	return ok && s.unmarshal(path, data, v)
}

// readJSONC is readJSON with comments and trailing commas allowed.
func (s *Store) readJSONC(path string, v any) bool {
	data, ok := s.configText(path)
	if !ok {
		return false
	}
	if json.Valid(data) {
		return s.unmarshal(path, data, v)
	}
	// A comment on the last line needs its line end. Standardize keeps offsets.
	plain, err := hujson.Standardize(append(bytes.TrimRight(data, " \t\r\n"), '\n'))
	if err != nil {
		// The error quotes the file, so only its line is kept: 0 if it has none.
		var line int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
		s.badConfig(path, line, notJSON)
		return false
	}
	return s.unmarshal(path, plain, v)
}

// configText reports false for a file that is missing, unreadable or blank.
func (s *Store) configText(path string) ([]byte, bool) {
	data, err := readConfig(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		s.badConfig(path, 0, "ignored: "+scan.Cause(err))
	}
	return data, err == nil && len(bytes.TrimSpace(data)) > 0
}

const notJSON = "ignored: not valid JSON"

func (s *Store) unmarshal(path string, data []byte, v any) bool {
	err := json.Unmarshal(data, v)
	if err == nil {
		return true
	}
	line, message := 0, notJSON
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line = lineAt(data, syntax.Offset)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line, message = lineAt(data, wrong.Offset), "ignored: a value has the wrong type"
		if wrong.Field != "" {
			message = fmt.Sprintf("ignored: %q has a value of the wrong type", wrong.Field)
		}
	}
	s.badConfig(path, line, message)
	return false
}

func (s *Store) badConfig(path string, line int, message string) {
	s.note(record.Problem{Code: record.BadConfig, File: s.Shown(path), Line: line, Message: message})
}

func readConfig(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return readText(path)
}

func readText(path string) ([]byte, error) {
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
