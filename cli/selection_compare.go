package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/store"
)

// selectedFacts reads the selected tools' share of the input. It is nil without a selection.
func (in *input) selectedFacts() (*check.Selected, error) {
	if in.only == nil {
		return nil, nil
	}
	s := &check.Selected{Only: in.only}
	tools, mcp := calls.NewTools(in.app.redactor, false), calls.NewMCP(false)
	tools.Only, mcp.Only, mcp.Redactor = in.only, in.only, in.app.redactor
	err := in.rescan(calls.NewCollector(tools.Call, mcp.Call), mcp, s)
	s.Tools, s.MCP = tools.Result(0, 0), mcp.Result(0)
	return s, err
}

// selectForParts is selection for a command with --only.
func (in *input) selectForParts(f selectFlags, parts []string) (err error) {
	in.only, err = in.selection(f)
	for _, part := range parts {
		if in.only != nil && !slices.Contains(check.SelectedParts, part) {
			return fmt.Errorf("--only %s is of the whole run; with --tool or --server the parts are %s", part, strings.Join(check.SelectedParts, ", "))
		}
	}
	return err
}

// selectRun gives the input its selection, and returns the stored golden if that has the same one.
func (c *checkCmd) selectRun(in *input, stored record.Golden) (record.Golden, error) {
	if err := in.selectForParts(c.selectFlags, c.Only); err != nil {
		return stored, err
	}
	var selector *record.Selector
	if in.only != nil {
		selector = &in.only.Selector
		if err := in.refuseUnmatched(in.only, "tool", in.only.KnownTools()); err != nil {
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

func (in *input) selectionScope() string {
	if in.only == nil {
		return ""
	}
	return selectorScope(in.only.Selector)
}

func selectorWords(s record.Selector) string {
	words := selectorFlags(s)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return cmp.Or(strings.Join(words, " "), "no --tool or --server")
}

// unmatched needs each name on one side only, as a change may add or remove a tool.
func (c *diffCmd) unmatched(sides [2]*input) error {
	a, b := sides[0].only, sides[1].only
	if a == nil {
		return nil
	}
	both := func(x, y []string) []string { return slices.Compact(slices.Sorted(slices.Values(append(x, y...)))) }
	app := sides[0].app
	message := app.unmatched(a, "tool", both(a.KnownTools(), b.KnownTools()), both(a.Names.Known(), b.Names.Known()))
	if message == "" {
		return nil
	}
	app.printWarnings() // a damaged file may be why
	return &store.NotFoundError{Message: message}
}
