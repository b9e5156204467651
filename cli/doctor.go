package cli

import (
	"strconv"

	"piscope/analyze/doctor"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type doctorCmd struct {
	targetFlags
	filterFlags
	outputFlags
	All          bool        `help:"Also show each check that passed, and what a saved file cannot tell."`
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
	say := report.Phrasing(func(name string, session *record.Session, flags ...string) string {
		if session != nil && c.Window != nil {
			flags = append(flags, "--window", strconv.Itoa(int(*c.Window)))
		}
		return in.commandLine(name, session, flags...)
	})
	say.Show = func(session *record.Session, line int) string { return in.showCommand(session, line) }
	result, err := query.Doctor(a.ctx, in.Input, query.WindowSettings{Window: c.Window.tokens(), TrustProject: c.TrustProject}, say)
	if err != nil {
		return err
	}
	if err := in.print(c, "doctor", result, func() render.View { return report.Doctor(result, c.All) }); err != nil {
		return err
	}
	counts := result.Counts
	if a.shown.Title != "" { // a screen lists a limit once; that is a warn, so the verdict is the same
		counts = doctor.CountLevels(result.Distinct)
	}
	failing := map[string]int64{"warn": counts.Warn, "info": counts.Warn + counts.Info}[c.FailOn]
	if failing > 0 {
		return checkFailed{"--fail-on " + c.FailOn + ": " + render.Plural(failing, "finding")}
	}
	return nil
}
