package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// maxTokens is the largest integer that Pi's numbers hold exactly.
const maxTokens = 1<<53 - 1

func (s *Settings) globalSettings() *configValue { return s.settingsIn(s.AgentDir) }

func (s *Settings) projectSettings(dir string) *configValue {
	return s.settingsIn(filepath.Join(dir, ".pi"))
}

func (s *Settings) settingsIn(dir string) *configValue {
	path := filepath.Join(dir, "settings.json")
	if _, read := s.files[path]; !read {
		s.files[path] = s.readObject(path)
	}
	return s.files[path]
}

// setting is the member of section under exactly that key, or nil if it is unset
// or null. One that is not valid is ignored with a warning, and troubles no other.
func (s *Settings) setting(section *configValue, key, want string, valid func(gjson.Result) bool) *configValue {
	v := section.member(key)
	if v == nil || v.Type == gjson.Null {
		return nil
	}
	if !valid(v.Result) {
		s.Note(record.Problem{Code: record.BadConfig, File: v.file, Line: v.line(), Message: fmt.Sprintf("ignored %q: it must be %s", key, want)})
		return nil
	}
	return v
}

func (s *Settings) section(parent *configValue, key string) *configValue {
	return s.setting(parent, key, "an object", gjson.Result.IsObject)
}

func (s *Settings) textSetting(section *configValue, key string) string {
	return s.setting(section, key, "a string", func(r gjson.Result) bool { return r.Type == gjson.String }).text()
}

// readObject reads an optional configuration file, and warns of one that is there but
// cannot be used. Either gives nil. These files can hold API keys, so the warning
// gives a line and never its content.
func (s *Settings) readObject(path string) *configValue {
	data, ok := s.configText(path)
	if !ok || !s.validJSON(path, data) {
		return nil
	}
	file := parseConfigValue(data, s.Shown(path))
	if !file.IsObject() {
		s.badConfig(path, file.line(), "ignored: not a JSON object")
		return nil
	}
	return file
}

// maxCommented bounds the values given to the parser of comments, which keeps them all and has no limit on depth.
const maxCommented = 100_000

// readJSONC reads a file that may have comments and trailing commas, and blanks them out.
func (s *Settings) readJSONC(path string) ([]byte, bool) {
	data, ok := s.configText(path)
	if !ok || json.Valid(data) {
		return data, ok
	}
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{"))+bytes.Count(data, []byte(",")) > maxCommented {
		s.badConfig(path, 0, fmt.Sprintf("ignored: not plain JSON, and has over %d commas and brackets", maxCommented))
		return nil, false
	}
	// A comment on the last line needs its line end. Standardize keeps offsets.
	plain, err := hujson.Standardize(append(bytes.TrimRight(data, " \t\r\n"), '\n'))
	if err != nil {
		// The error quotes the file, so only its line is kept: 0 if it has none.
		var line int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
		s.badConfig(path, line, notJSON)
		return nil, false
	}
	return plain, s.validJSON(path, plain)
}

// configText reports false for a file that is missing, unreadable or blank.
func (s *Settings) configText(path string) ([]byte, bool) {
	data, err := readConfig(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		s.badConfig(path, 0, "ignored: "+scan.Cause(err))
	}
	return data, err == nil && len(bytes.TrimSpace(data)) > 0
}

const notJSON = "ignored: not valid JSON"

func (s *Settings) validJSON(path string, data []byte) bool {
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if broken {
		s.badConfig(path, LineAt(data, syntax.Offset), notJSON)
	}
	return !broken
}

func (s *Settings) badConfig(path string, line int, message string) {
	s.Note(record.Problem{Code: record.BadConfig, File: s.Shown(path), Line: line, Message: message})
}

func readConfig(path string) ([]byte, error) { return ReadText(scan.Open, path, decode.MaxConfig) }

// ReadText reads a file of at most limit bytes, as UTF-8.
func ReadText(open func(string) (*os.File, error), path string, limit int) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return decode.WholeText(f, limit)
}

// LineAt is the number, from 1, of the line that holds a byte.
func LineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte{'\n'})
}
