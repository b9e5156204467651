package cli

import (
	"cmp"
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
		if !slices.Contains(check.StoredParts(g), part) {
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

// parts is those that --only names, else those of the stored file, else all but the wording.
func (c *checkCmd) parts(stored record.Golden) []string {
	wanted := c.Only
	if len(wanted) == 0 {
		wanted = check.StoredParts(stored)
	}
	if len(wanted) == 0 {
		wanted = check.GoldenParts
	}
	all := slices.Concat(check.GoldenParts, []string{check.WordingPart})
	return slices.DeleteFunc(all, func(part string) bool { return !slices.Contains(wanted, part) })
}

// compare matches or updates the golden file. gap is why the input is no ground for either.
func (c *checkCmd) compare(in *input, stored record.Golden, facts check.ProfileFacts, gap string) (*check.GoldenResult, error) {
	r := &check.GoldenResult{File: c.Golden, Parts: c.parts(stored), Tolerance: float64(c.Tolerance)}
	if facts.Stats.SessionCount == 0 {
		r.Unjudged = &gap
		return r, nil
	}
	measures := in.app.measures(facts, r.Parts)
	rows := check.CompareGolden(stored, measures, r.Parts, r.Tolerance)
	r.Compared = len(rows)
	if len(check.StoredParts(stored)) > 0 {
		r.Moved = check.Moved(rows)
	}
	gap = cmp.Or(gap, c.lacking(check.StoredMeasures(stored, r.Parts), measures, r.Parts))
	switch {
	case gap != "" && c.Update:
		return nil, fmt.Errorf("%s was not written: %s", c.Golden, gap)
	case gap != "":
		r.Unjudged = &gap
		return r, nil
	case !c.Update:
		r.Passed = len(r.Moved) == 0
		return r, nil
	}
	r.Updated, r.Passed = true, true
	r.Parts = slices.DeleteFunc(r.Parts, func(part string) bool { return !check.HasFigures(measures, part) })
	return r, c.writeGolden(in.app, check.UpdateGolden(stored, measures, c.parts(stored)))
}

// lacking names a part that is needed and has no figures in the run. A part that
// nobody asked for may have none, as the prompt of an old session.
func (c *checkCmd) lacking(stored, measures []check.Measure, parts []string) string {
	has := func(part string) bool { return check.HasFigures(measures, part) }
	for _, part := range parts {
		needed := len(c.Only) > 0 || check.HasFigures(stored, part) || !slices.ContainsFunc(parts, has)
		if needed && !has(part) {
			return fmt.Sprintf("the run has no figures for the part %q", part)
		}
	}
	return ""
}

func (c *checkCmd) writeGolden(a *app, golden record.Golden) error {
	return safefile.Write(a.store.Abs(c.Golden), a.fileOptions(true, c.AllowOutside), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(golden)
	})
}
