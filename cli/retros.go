package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/internal/decode"
	"piscope/internal/safefile"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// evidenceBudget is the budget that --output implies, in bytes.
const evidenceBudget = 16_000

type retrosCmd struct {
	targetFlags
	dateFlags
	Source *string  `enum:"supi-agent,supi-review" placeholder:"NAME" group:"Scope:" help:"Only reports that this extension produced: supi-agent or supi-review."`
	Status *string  `enum:"completed,failed" placeholder:"STATUS" group:"Scope:" help:"Only reports whose writing ended so: completed or failed."`
	Search string   `placeholder:"TEXT" group:"Scope:" help:"Only reports whose prose, label, task id or failure reason holds TEXT, in any case."`
	Ref    []string `placeholder:"REF" group:"Scope:" help:"Only the report with this ref, as the list prints it. Repeatable."`
	outputFlags
	Limit        count  `placeholder:"N" group:"Output:" help:"Show N reports, or all with 0 (default: all)."`
	Offset       count  `placeholder:"N" group:"Output:" help:"Skip the newest N reports."`
	Budget       *count `placeholder:"BYTES" group:"Output:" help:"Print at most BYTES: whole reports, and the refs of the rest. 0 is no limit."`
	Output       string `short:"o" placeholder:"FILE" group:"Output:" help:"Save every matching report to a new evidence file. Implies --budget 16000."`
	AllowOutside bool   `group:"Output:" help:"Allow writing outside the current, home and temporary directories."`
}

func (*retrosCmd) Help() string {
	return `SuPi, a set of extensions for Pi, asks each of its sub-agents how its run went. This lists the answers, newest first. The default scope is the current workspace and all dates. The target may also be a saved evidence file. The prose is self-reported and may be sensitive.

Examples:

	piscope retros --search timeout --since 4w
	piscope retros -A --format markdown
	piscope retros -A --json --output evidence.json
	piscope retros evidence.json --ref R-7fabd64f150a4357`
}

// A retroSource is the matching retrospectives and where they came from.
type retroSource struct {
	agents.RetrosResult
	scope string
	in    *input // nil for an evidence file
}

func (c *retrosCmd) run(a *app) error {
	if err := c.checkOutput(a); err != nil {
		return err
	}
	found, err := c.collect(a)
	if err != nil {
		return err
	}
	if err := c.checkRefs(found); err != nil {
		return err
	}
	page := found.Page(int(c.Offset), int(c.Limit))
	page.EvidenceFile = c.Output
	show, err := c.prepare(a, found, page)
	if err != nil {
		return err
	}
	if err := c.save(a, found); err != nil {
		return err
	}
	return show()
}

func (c *retrosCmd) collect(a *app) (*retroSource, error) {
	dates, err := filterFlags{dateFlags: c.dateFlags}.filter(a.now())
	if err != nil {
		return nil, err
	}
	filter := agents.RetroFilter{Search: c.Search, Refs: c.Ref, Covers: dates.Covers, Source: analyze.OrZero(c.Source), Status: analyze.OrZero(c.Status)}
	found, err := c.fromEvidence(a, filter)
	if found == nil && err == nil {
		found, err = c.fromSessions(a, filter)
	}
	if err != nil {
		return nil, err
	}
	found.scope += described("source", filter.Source, "status", filter.Status, "search", filter.Search)
	return found, nil
}

func (c *retrosCmd) fromSessions(a *app, filter agents.RetroFilter) (*retroSource, error) {
	in, err := a.open(c.targetFlags, filterFlags{dateFlags: c.dateFlags}, store.CurrentWorkspace)
	if err != nil {
		return nil, err
	}
	result, err := query.Retros(a.ctx, in.Input, filter)
	result.WhyEmpty = cmp.Or(result.WhyEmpty, in.whereElse("retros"))
	return &retroSource{RetrosResult: result, scope: in.Scope, in: in}, err
}

func (c *retrosCmd) checkRefs(found *retroSource) error {
	missing := slices.DeleteFunc(slices.Clone(c.Ref), func(ref string) bool {
		return slices.ContainsFunc(found.Records, func(r agents.RetroRecord) bool { return r.Ref == ref })
	})
	if len(missing) == 0 {
		return nil
	}
	message := fmt.Sprintf("no retrospective %s (scope: %s)", strings.Join(missing, ", "), found.scope)
	if found.in != nil && found.in.Workspace != "" {
		message += "; -A looks in every workspace"
	}
	return &store.NotFoundError{Message: message}
}

// prepare returns what prints the page. A budget that is too small fails here,
// before an evidence file would stand in the way of a second try.
func (c *retrosCmd) prepare(a *app, found *retroSource, page agents.RetrosResult) (show func() error, err error) {
	doc := report.Document{Command: "retros", Scope: found.scope, Result: page, View: func() render.View { return report.Retros(page) }}
	if found.in != nil {
		doc.Aliases = found.in.aliases()
	}
	if c.budget() == 0 {
		return func() error { return a.print(c, doc) }, nil
	}
	doc.Warnings = a.Warnings()
	out, omitted, err := report.RetrosWithin(c.budget(), doc, page, a.options(c))
	return func() error {
		if c.format() == render.FormatCSV && len(omitted) > 0 {
			defer a.say("over the budget (read with --ref): %s", strings.Join(omitted, " "))
		}
		return a.printText(c.format(), string(out))
	}, err
}

// budget is in bytes; 0 is no limit.
func (c *retrosCmd) budget() int {
	switch {
	case c.Budget != nil:
		return int(*c.Budget)
	case c.Output != "":
		return evidenceBudget
	}
	return 0
}

// checkOutput refuses a bad --output before any session is read.
func (c *retrosCmd) checkOutput(a *app) error {
	if c.Output == "" {
		return nil
	}
	return c.outputError(safefile.Check(a.Store.Abs(c.Output), a.fileOptions(false, c.AllowOutside)))
}

// outputError does not suggest --force, which this command lacks.
func (c *retrosCmd) outputError(err error) error {
	if errors.Is(err, safefile.ErrExists) {
		return fmt.Errorf("%s: the file already exists, and evidence is never overwritten; choose another path", c.Output)
	}
	return err
}

func (c *retrosCmd) save(a *app, found *retroSource) error {
	if c.Output == "" {
		return nil
	}
	saved := agents.Evidence{
		Version: decode.EvidenceVersion, Created: a.env.Now().UnixMilli(),
		Caveat: found.Caveat, Coverage: found.Coverage, Records: found.Records,
		Filters: agents.EvidenceFilters{
			Directory: a.env.Cwd, Since: c.Since, Until: c.Until, Source: c.Source, Status: c.Status, Search: c.Search, Refs: c.Ref,
		},
	}
	if found.in != nil {
		saved.Filters.Workspace = found.in.Workspace
	}
	doc := report.Document{Command: "retros-evidence", Scope: found.scope, Result: saved, Warnings: a.Warnings()}
	return c.outputError(safefile.Write(a.Store.Abs(c.Output), a.fileOptions(false, c.AllowOutside), func(w io.Writer) error {
		return report.Write(w, doc, render.Options{Format: render.FormatJSON, Redactor: a.Redactor})
	}))
}

// fromEvidence returns nil if no target is an evidence file.
func (c *retrosCmd) fromEvidence(a *app, filter agents.RetroFilter) (*retroSource, error) {
	for _, target := range c.Targets {
		data, err := query.ReadEvidence(a.Store.Abs(target))
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %s", target, scan.Cause(err))
		case data == nil:
			continue
		case len(c.Targets) > 1 || c.Workspace != "":
			return nil, fmt.Errorf("%s: an evidence file is read alone; give no other target and no --workspace", target)
		}
		result, err := query.SavedRetros(&a.Reader, target, data, filter)
		return &retroSource{RetrosResult: result, scope: "evidence in " + target + filterFlags{dateFlags: c.dateFlags}.describe()}, err
	}
	return nil, nil
}
