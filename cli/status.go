package cli

import (
	"piscope/query"
	"piscope/render"
	"piscope/report"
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
	in, err := a.openOne(c.targetFlags, 0)
	if err != nil {
		return err
	}
	result, err := query.Status(a.ctx, in.Input)
	if err != nil {
		return err
	}
	if c.format() == render.FormatTable {
		in.Scope = "" // the line stands alone
	}
	return in.print(c, "status", result, func() render.View { return report.Status(result) })
}
