package cli

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"piscope/analyze/calls"
	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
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
	result := check.Diagnose(facts, report.Phrasing(c.commandLine(in)))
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
func (c *doctorCmd) gather(in *input) (check.DoctorFacts, error) {
	a := in.app
	doctor, tools, mcp, cache := &check.Doctor{Models: a.models(c.Window)}, calls.NewTools(a.redactor, false), calls.NewMCP(false), a.newCache()
	var tallies calls.Tallies
	total, err := in.total(doctor, mcp, cache, &tallies, calls.NewCollector(doctor.Call, tools.Call, mcp.Call))
	if err != nil {
		return check.DoctorFacts{}, err
	}
	facts := doctor.Facts()
	facts.Total, facts.Tools, facts.MCP, facts.Cache = total, tools.Result(0, 0), mcp.Result("", 0), cache.Result(total, 0)
	tallies.CompleteTools(&facts.Tools)
	tallies.CompleteMCP(&facts.MCP)
	if err := c.readConfiguration(a, facts.Contexts); err != nil {
		return check.DoctorFacts{}, err
	}
	facts.Problems, facts.Exports = a.warnings(), in.exports.List
	return facts, nil
}

// readConfiguration reads what other commands would, for the warnings alone.
func (c *doctorCmd) readConfiguration(a *app, contexts []check.ContextUse) error {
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

// commandLine spells out commands that read what this run read, or one session of it.
func (c *doctorCmd) commandLine(in *input) func(string, *record.Session) string {
	return func(name string, session *record.Session) string {
		words := []string{"piscope", name}
		flag := func(name, value string) {
			if value != "" {
				words = append(words, name, shellWord(value))
			}
		}
		for _, target := range c.targetWords(in, session) {
			words = append(words, shellWord(target))
		}
		if session == nil {
			flag("--workspace", c.Workspace)
			flag("--since", c.Since)
			flag("--until", c.Until)
			flag("--model", c.Model)
			flag("--timezone", in.app.Timezone)
		} else if c.Window != nil {
			flag("--window", strconv.Itoa(int(*c.Window)))
		}
		flag("--agent-dir", in.app.AgentDir)
		flag("--sessions-dir", in.app.SessionsDir)
		return strings.Join(words, " ")
	}
}

func (c *doctorCmd) targetWords(in *input, session *record.Session) []string {
	if session == nil && in.Newest {
		if i := slices.IndexFunc(in.Sessions, func(s *record.Session) bool { return !s.OutOfScope }); i >= 0 {
			session = in.Sessions[i]
		}
	}
	switch {
	case session == nil && c.AllWorkspaces:
		return append(slices.Clone(c.Targets), "-A")
	case session == nil, len(c.Targets) == 1 && len(in.Sessions) == 1:
		return c.Targets
	case len(c.Targets) == 0 && session.ShortID != "": // an id is looked up only in the history
		return []string{session.ShortID}
	}
	return []string{session.File}
}

// shellWord quotes s if a POSIX shell would split or expand it.
func shellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,+@", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
