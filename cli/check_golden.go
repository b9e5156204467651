package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/safefile"
	"piscope/internal/store"
)

// readGolden gives no parts where --update is about to write the first or a new file.
func (c *checkCmd) readGolden(a *app) (record.Golden, error) {
	if c.Golden == "" {
		return record.Golden{}, nil
	}
	g, err := a.store.Golden(c.Golden)
	missing, damaged := errors.Is(err, fs.ErrNotExist), errors.Is(err, store.ErrDamagedGolden)
	switch {
	case c.Update && (missing || damaged):
		return record.Golden{}, nil
	case missing:
		return g, fmt.Errorf("%s: no such golden file; write it with --update", c.Golden)
	case damaged:
		return g, fmt.Errorf("%w; write it again with --update", err)
	case err != nil || c.Update:
		return g, err
	}
	for _, part := range c.Only {
		if g.Parts[part] == nil {
			return g, fmt.Errorf("%s has no part %q; add it with --update", c.Golden, part)
		}
	}
	for part := range g.Parts {
		if !slices.Contains(check.GoldenParts, part) {
			return g, fmt.Errorf("%s has a part that this piscope does not know", c.Golden)
		}
	}
	return g, nil
}

// parts is those that --only names, else those of the stored file, else all.
func (c *checkCmd) parts(stored record.Golden) []string {
	return slices.DeleteFunc(slices.Clone(check.GoldenParts), func(part string) bool {
		if len(c.Only) > 0 {
			return !slices.Contains(c.Only, part)
		}
		_, has := stored.Parts[part]
		return len(stored.Parts) > 0 && !has
	})
}

func (c *checkCmd) compare(in *input, stored record.Golden, facts check.ProfileFacts) (*check.GoldenResult, error) {
	r := &check.GoldenResult{File: c.Golden, Updated: c.Update, Parts: c.parts(stored), Tolerance: float64(c.Tolerance)}
	if facts.Stats.SessionCount == 0 {
		r.Updated = false
		return r, nil
	}
	measures := check.Profile(facts, in.app.redactor)
	rows := check.CompareGolden(stored, measures, r.Parts, r.Tolerance)
	r.Compared = len(rows)
	if len(stored.Parts) > 0 {
		r.Moved = check.Moved(rows)
	}
	r.Passed = c.Update || len(r.Moved) == 0
	if !c.Update {
		return r, nil
	}
	golden := check.NewGolden(measures, r.Parts)
	for part, figures := range stored.Parts { // updating some parts keeps the others
		if golden.Parts[part] == nil {
			golden.Parts[part] = figures
		}
	}
	return r, safefile.Write(in.app.store.Abs(c.Golden), in.app.fileOptions(true, c.AllowOutside), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(golden)
	})
}
