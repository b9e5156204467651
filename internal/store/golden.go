package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/settings"
)

// ErrDamagedGolden marks a golden file that can only be rewritten.
var ErrDamagedGolden = errors.New("the golden file is damaged")

// Golden reads a golden file. A missing one gives fs.ErrNotExist.
func (s *Store) Golden(file string) (record.Golden, error) {
	var g record.Golden
	data, err := settings.ReadText(scan.Open, s.Abs(file), decode.MaxSaved)
	if errors.Is(err, fs.ErrNotExist) {
		return g, err
	}
	if err != nil {
		return g, fmt.Errorf("%s: %s", file, scan.Cause(err))
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return g, fmt.Errorf("%s: %w: it is empty", file, ErrDamagedGolden)
	}
	err = json.Unmarshal(data, &g)
	switch {
	case !bytes.Contains(data, []byte(`"`+record.GoldenFormat+`"`)) || err == nil && g.Format != record.GoldenFormat:
		return g, fmt.Errorf("%s: not a piscope golden file", file)
	case g.Version > record.GoldenVersion:
		return g, fmt.Errorf("%s: golden format %d needs a newer piscope", file, g.Version)
	case err != nil:
		return g, fmt.Errorf("%s:%d: %w", file, errorLine(data, err), ErrDamagedGolden)
	case len(g.Parts)+len(g.Wording) == 0:
		return g, fmt.Errorf("%s: %w: it has no parts", file, ErrDamagedGolden)
	}
	return g, nil
}

func errorLine(data []byte, err error) int {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return settings.LineAt(data, syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return settings.LineAt(data, wrong.Offset)
	}
	return 1
}
