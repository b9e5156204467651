package cli

import (
	"slices"
	"strconv"

	"piscope/analyze/calls"
	"piscope/analyze/doctor"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
)

type doctorCmd struct {
	targetFlags
	filterFlags
	outputFlags
	Window       *windowSize `placeholder:"N" help:"The model's context window, in tokens, as in 200k."`
	TrustProject bool        `help:"Check the project's Pi settings and configuration too. No command is run."`
	FailOn       string      `enum:"warn,info,never" default:"never" placeholder:"LEVEL" help:"Exit with status 4 on a finding of this level or worse: warn or info."`
}

func (*doctorCmd) Help() string {
	return `With no target, this is the newest session of the current workspace.

Examples:

	piscope doctor
	piscope doctor --all-workspaces --since 7d
	piscope doctor session.jsonl --fail-on warn`
}

func (c *doctorCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, c.filterFlags, store.Newest)
	if err != nil {
		return err
	}
	facts, err := c.gather(in)
	if err != nil {
		return err
	}
	say := report.Phrasing(func(name string, session *record.Session, flags ...string) string {
		if session != nil && c.Window != nil {
			flags = append(flags, "--window", strconv.Itoa(int(*c.Window)))
		}
		return in.commandLine(name, session, flags...)
	})
	say.Show = func(session *record.Session, line int) string { return in.showCommand(session, line) }
	result := doctor.Diagnose(facts, say)
	if err := in.print(c, "doctor", result, func() render.View { return report.Doctor(result) }); err != nil {
		return err
	}
	failing := map[string]int64{"warn": result.Counts.Warn, "info": result.Counts.Warn + result.Counts.Info}[c.FailOn]
	if failing > 0 {
		return checkFailed{"--fail-on " + c.FailOn + ": " + render.Plural(failing, "finding")}
	}
	return nil
}

// gather runs every analysis in one pass, then looks up what no session records.
func (c *doctorCmd) gather(in *input) (doctor.Facts, error) {
	a := in.app
	examiner, tools, mcp, cache := &doctor.Examiner{Models: a.models(c.Window)}, calls.NewTools(a.redactor, false), calls.NewMCP(false), a.newCache()
	var tallies calls.Tallies
	total, err := in.total(examiner, mcp, cache, &tallies, calls.NewCollector(examiner.Call, tools.Call, mcp.Call))
	if err != nil {
		return doctor.Facts{}, err
	}
	facts := examiner.Facts()
	facts.Total, facts.Tools, facts.MCP, facts.Cache = total, tools.Result(0, 0), mcp.Result(0), cache.Result(total, 0)
	tallies.CompleteTools(&facts.Tools)
	tallies.CompleteMCP(&facts.MCP)
	if err := c.readConfiguration(a, facts.Contexts); err != nil {
		return doctor.Facts{}, err
	}
	facts.Problems, facts.Exports = a.warnings(), in.exports.List
	return facts, nil
}

// readConfiguration reads what other commands would, for the warnings alone.
func (c *doctorCmd) readConfiguration(a *app, contexts []doctor.ContextUse) error {
	a.store.Model("")
	workspaces := []string{""} // the global files, even with no session
	for _, use := range contexts {
		a.store.Policy(use.Model, use.Session.Cwd, c.TrustProject)
		workspaces = append(workspaces, use.Session.Cwd)
	}
	slices.Sort(workspaces)
	for _, dir := range slices.Compact(workspaces) {
		a.store.Policy("", dir, c.TrustProject)
		if _, err := a.store.ContextConfig(dir, "", c.TrustProject); err != nil {
			return err
		}
	}
	return nil
}
