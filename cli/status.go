package cli

import (
	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/analyze/status"
	"piscope/analyze/window"
	"piscope/analyze/work"
	"piscope/render"
	"piscope/report"
	"piscope/tokenize"
)

type statusCmd struct {
	targetFlags
	outputFlags
}

func (*statusCmd) Help() string {
	return `One line: the session's cost with its sub-agents, any cache miss since the last prompt with its cause, and the largest piece of the conversation that each request carries. Pi's footer shows it once the package is installed.

Examples:

	piscope status
	piscope status session.jsonl --json`
}

func (c *statusCmd) run(a *app) error {
	in, branch, err := a.openBranch(c.targetFlags, branchFlags{})
	if err != nil {
		return err
	}
	s := in.Sessions[0]
	context := window.NewContext(branch, window.ContextOptions{Counter: tokenize.Chars(), Redactor: a.redactor})
	misses, prompt, sizes := a.newCache(), new(status.LastPrompt), status.Sizes{}
	if err := in.rescan(context, misses, prompt, carry.NewAttribution(a.redactor, sizes.Add)); err != nil {
		return err
	}
	result := status.Result{File: s.File, Largest: sizes.Largest(context.Result(window.ContextLimits{}).Largest)}
	result.NoteMisses(misses.Result(analyze.Total{}, 0), prompt.Line)
	if err := in.spendWithSubAgents(&result); err != nil {
		return err
	}
	if c.format() == render.FormatTable {
		in.scope = "" // the line stands alone
	}
	return in.print(c, "status", result, func() render.View { return report.Status(result) })
}

// spendWithSubAgents reads what descends from the input's session, since only
// its results tell a sub-agent from a fork or a handoff.
func (in *input) spendWithSubAgents(r *status.Result) (err error) {
	root, selection := in.Sessions[0], *in.Selection
	family := *in
	family.Selection = &selection
	if family.Sessions, err = in.app.store.WithOffspring(in.app.ctx, root); err != nil {
		return err
	}
	sessions := family.newSessions()
	if err := family.rescan(sessions); err != nil {
		return err
	}
	family.Sessions, r.SubAgents = status.SubAgents(sessions.Agents(), root)
	var totals analyze.Totals
	err = family.rescan(work.Entries(&totals))
	r.Total = totals.Result()
	return err
}
