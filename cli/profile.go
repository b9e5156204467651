package cli

import (
	"slices"

	"piscope/analyze/calls"
	"piscope/analyze/check"
	"piscope/analyze/spend"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/tokenize"
)

// profile runs the analyses that check and diff compare. It reads none of the
// user's configuration, but for the prices of cache misses.
func (in *input) profile(withContexts bool, window *windowSize) (check.ProfileFacts, error) {
	a := in.app
	f := check.ProfileFacts{Peaks: check.Peaks{Models: a.models(window)}, Evidence: check.NewEvidence()}
	var tallies calls.Tallies
	stats, sessions, cache := spend.NewStats(), in.newSessions(), a.newCache()
	tools, mcp := calls.NewTools(a.redactor, false), calls.NewMCP(false)
	mcp.Redactor = a.redactor
	total, err := in.total(stats, sessions, cache, calls.NewCollector(tools.Call, mcp.Call), mcp, &tallies, &f.Peaks, f.Evidence)
	if err != nil {
		return f, err
	}
	f.Stats, f.Cache = stats.Result(sessions.Result(total, spend.ByActivity, 1)), cache.Result(total, 1)
	f.Tools, f.MCP = tools.Result(0, 0), mcp.Result(0)
	f.Agents = sessions.Agents()
	tallies.CompleteTools(&f.Tools)
	tallies.CompleteMCP(&f.MCP)
	f.Wording.Only = in.only
	f.Selected, err = in.selectedFacts()
	if err != nil {
		return f, err
	}
	for _, s := range in.Sessions {
		if !withContexts || s.OutOfScope || s.TotalsOnly {
			continue
		}
		if err := in.addFinalContext(&f, s); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (in *input) addFinalContext(f *check.ProfileFacts, s *record.Session) error {
	one := &input{Selection: &store.Selection{Sessions: []*record.Session{s}}, app: in.app}
	branch, err := one.activeBranch()
	if err != nil {
		return err
	}
	context := window.NewContext(branch, window.ContextOptions{
		Counter: check.PathFree{Counter: tokenize.Chars(), Workspace: s.Cwd}, Redactor: in.app.redactor,
	})
	if err := one.rescan(context); err != nil {
		return err
	}
	result := context.Result(window.ContextLimits{Categories: record.DefaultCategories()})
	for i, category := range result.Categories {
		if branch.Unplaced && category.ID == record.CategoryMessages {
			result.Categories[i].Tokens = nil
		}
	}
	f.Contexts = append(f.Contexts, result)
	f.Wording.Add(branch.Prompt.Prompt(), s.Cwd)
	return nil
}

// measures lists the figures of a run, and its wording if that is among the parts.
func (a *app) measures(f check.ProfileFacts, parts []string) []check.Measure {
	measures := check.Profile(f, a.redactor)
	if slices.Contains(parts, check.WordingPart) {
		measures = append(measures, f.Wording.Measures(a.redactor)...)
	}
	return measures
}
