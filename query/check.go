package query

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/safefile"
	"piscope/internal/store"
	"piscope/render"
)

// CheckOptions are what a run is judged by.
type CheckOptions struct {
	Comparison
	Budgets check.Budgets
	Window  int64 // in tokens, or 0 to look it up
	// Golden is the file to compare with, or with Update to write as Files allows. It may be empty.
	Golden string
	Stored record.Golden // what ReadGolden gave
	Update bool
	Files  safefile.Options
}

// Check judges a run by its budgets and its golden file.
func Check(ctx context.Context, in *Input, c CheckOptions) (result check.Result, err error) {
	stored, err := c.selectRun(ctx, in, c.Stored)
	if err != nil {
		return result, err
	}
	facts, err := in.profile(ctx, c.Golden != "", c.Window)
	if err != nil {
		return result, err
	}
	problems := slices.DeleteFunc(in.Warnings(), func(p record.Problem) bool {
		return p.Code == record.MissingTime && in.Filter.Covers(0) // only dates leave such a call out
	})
	result = check.Result{Budgets: check.Judge(c.Budgets, facts, problems)}
	if in.Only != nil {
		result.Selection = &in.Only.Selector
	}
	result.Passed = !slices.ContainsFunc(result.Budgets, func(v check.Verdict) bool { return !v.Passed })
	if c.Golden != "" {
		result.Golden, err = c.compare(in, stored, facts, check.InputGap(facts, problems))
		if err != nil {
			return result, err
		}
		result.Passed = result.Passed && result.Golden.Passed
	}
	if in.Only != nil && (result.Golden == nil || result.Golden.Unjudged == nil) {
		result.Undeclared = in.previews(in.Only.Undeclared())
	}
	return result, nil
}

// selectRun gives the input its selection, and returns the stored golden if that has the same one.
func (c *CheckOptions) selectRun(ctx context.Context, in *Input, stored record.Golden) (record.Golden, error) {
	if err := in.selectForParts(ctx, c.Tools, c.Only); err != nil {
		return stored, err
	}
	if err := in.learnForParts(ctx, c.parts(stored)); err != nil {
		return stored, err
	}
	var selector *record.Selector
	if in.Only != nil {
		selector = &in.Only.Selector
		if err := in.refuseUnmatched(ctx, in.Only, "tool", in.Only.KnownTools()); err != nil {
			return stored, err
		}
	}
	was, now := analyze.OrZero(stored.Selection), analyze.OrZero(selector)
	switch {
	case c.Golden == "", calls.SameSelector(was, now):
		return stored, nil
	case c.Update && (len(c.Only) == 0 || len(check.StoredParts(stored)) == 0):
		return record.Golden{Selection: selector}, nil
	}
	return stored, fmt.Errorf("%s was written with %s, and this run has %s; give the same, or replace the whole file with --update and no --only",
		c.Golden, selectorWords(was), selectorWords(now))
}

func selectorWords(s record.Selector) string {
	words := SelectorFlags(s)
	for i, word := range words {
		words[i] = render.ShellWord(word)
	}
	return cmp.Or(strings.Join(words, " "), "no --tool or --server")
}

// ReadGolden gives no parts where --update is about to write the first or a new file.
func (c *CheckOptions) ReadGolden(s *store.Store) (record.Golden, error) {
	if c.Golden == "" {
		return record.Golden{}, nil
	}
	g, err := s.Golden(c.Golden)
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
func (c *CheckOptions) parts(stored record.Golden) []string {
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
func (c *CheckOptions) compare(in *Input, stored record.Golden, facts check.ProfileFacts, gap string) (*check.GoldenResult, error) {
	r := &check.GoldenResult{File: c.Golden, Parts: c.parts(stored), Tolerance: c.Tolerance}
	if facts.Stats.SessionCount == 0 {
		r.Unjudged = &gap
		return r, nil
	}
	facts.Wording.AnyPath = !c.Update && stored.Version <= record.GoldenOfAnyPath
	measures := in.measures(facts, r.Parts)
	rows := check.CompareGolden(stored, measures, r.Parts, r.Tolerance)
	r.Compared = len(rows)
	if len(check.StoredParts(stored)) > 0 {
		r.Moved = check.Moved(rows)
	}
	gap = cmp.Or(gap, c.lacking(in, check.StoredMeasures(stored, r.Parts), measures, r.Parts))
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
	return r, c.writeGolden(in, check.UpdateGolden(stored, measures, c.parts(stored)))
}

// lacking names a part that is needed and has no figures in the run. A part that
// nobody asked for may have none, as the prompt of an old session.
func (c *CheckOptions) lacking(in *Input, stored, measures []check.Measure, parts []string) string {
	has := func(part string) bool { return check.HasFigures(measures, part) }
	for _, part := range parts {
		needed := len(c.Only) > 0 || check.HasFigures(stored, part) || !slices.ContainsFunc(parts, has)
		if !needed || has(part) {
			continue
		}
		gap := fmt.Sprintf("the run has no figures for the part %q", part)
		if in.Only != nil && (part == "prompt" || part == check.WordingPart) {
			return in.withUndeclared(gap, in.Only.Undeclared())
		}
		if part == "prompt" {
			gap += "; it holds no system prompt, which Pi records from 0.86 on"
		}
		return gap
	}
	return ""
}

func (c *CheckOptions) writeGolden(in *Input, golden record.Golden) error {
	return safefile.Write(in.Store.Abs(c.Golden), c.Files, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(golden)
	})
}
