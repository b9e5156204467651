package cli

import (
	"errors"
	"fmt"
	"io"

	"piscope/analyze/agents"
	"piscope/internal/decode"
	"piscope/internal/safefile"
	"piscope/internal/scan"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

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
