package query

import (
	"context"
	"slices"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/doctor"
)

// Doctor runs every analysis in one pass, then looks up what no session records.
func Doctor(ctx context.Context, in *Input, c WindowSettings, say analyze.Phrasing) (doctor.Result, error) {
	examiner, tools, mcp, misses := &doctor.Examiner{Models: in.models(c.Window)}, calls.NewTools(in.Redactor, false), calls.NewMCP(in.Redactor, false), cache.NewTracker(in.models(0))
	total, err := in.total(ctx, examiner, mcp, misses, tools)
	if err != nil {
		return doctor.Result{}, err
	}
	facts := examiner.Facts()
	facts.Total, facts.Tools, facts.MCP, facts.Cache = total, tools.Result(0, 0), mcp.Result(0), misses.Result(total, 0)
	if err := c.readConfiguration(in, facts.Contexts); err != nil {
		return doctor.Result{}, err
	}
	facts.Thresholds = c.thresholds(in, facts.Contexts)
	facts.Problems, facts.Exports = in.Warnings(), analyze.ExportsOf(in.Sessions)
	return doctor.Diagnose(facts, say), in.LearnWorkspaces(ctx)
}

// readConfiguration reads what other commands would, for the warnings alone.
func (c WindowSettings) readConfiguration(in *Input, contexts []doctor.ContextUse) error {
	in.Store.Model("")
	workspaces := []string{""} // the global files, even with no session
	for _, use := range contexts {
		in.Store.Policy(use.Model, use.Session.Cwd, c.TrustProject)
		workspaces = append(workspaces, use.Session.Cwd)
	}
	slices.Sort(workspaces)
	for _, dir := range slices.Compact(workspaces) {
		in.Store.Policy("", dir, c.TrustProject)
		if _, err := in.Store.ContextConfig(dir, "", c.TrustProject); err != nil {
			return err
		}
	}
	return nil
}

// thresholds is what is in force today for the models that the sessions ended with, and for those that have settings of their own.
func (c WindowSettings) thresholds(in *Input, contexts []doctor.ContextUse) (all []doctor.Threshold) {
	seen := make(map[[2]string]bool)
	add := func(model, workspace string) {
		if key := [2]string{model, workspace}; !seen[key] {
			seen[key] = true
			all = append(all, doctor.Threshold{Model: model, Window: in.Store.Model(model).Window, Policy: in.Store.Policy(model, workspace, c.TrustProject)})
		}
	}
	for _, use := range contexts {
		add(use.Model, use.Session.Cwd)
	}
	for _, model := range in.Store.TunedModels() {
		add(model, "")
	}
	return all
}
