package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"piscope/analyze/agents"
	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/safefile"
	"piscope/internal/scan"
	"piscope/render"
	"piscope/report"
)

// checkOutput refuses a bad --output before any session is read.
func (c *retrosCmd) checkOutput(a *app) error {
	if c.Output == "" {
		return nil
	}
	return c.outputError(safefile.Check(a.store.Abs(c.Output), a.fileOptions(false, c.AllowOutside)))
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
	doc := report.Document{Command: "retros-evidence", Scope: found.scope, Result: saved, Warnings: a.warnings()}
	return c.outputError(safefile.Write(a.store.Abs(c.Output), a.fileOptions(false, c.AllowOutside), func(w io.Writer) error {
		return report.Write(w, doc, render.Options{Format: render.FormatJSON, Redactor: a.redactor})
	}))
}

// fromEvidence returns nil if no target is an evidence file.
func (c *retrosCmd) fromEvidence(a *app, filter agents.RetroFilter) (*retroSource, error) {
	for _, target := range c.Targets {
		data, err := readEvidence(a.store.Abs(target))
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %s", target, scan.Cause(err))
		case data == nil:
			continue
		case len(c.Targets) > 1 || c.Workspace != "":
			return nil, fmt.Errorf("%s: an evidence file is read alone; give no other target and no --workspace", target)
		}
		records, coverage, err := agents.ParseEvidence(data)
		if err != nil {
			return nil, fmt.Errorf("%s: the evidence file is damaged: %w", target, err)
		}
		if coverage.UniqueReports > len(records) { // the collector saves one page
			coverage.Complete = false
			a.warn(report.Warning{Code: record.PartialEvidence, File: target, Message: fmt.Sprintf(
				"holds only %d of the %d reports that were found", len(records), coverage.UniqueReports)})
		}
		scope := slices.Concat([]string{"evidence in " + target}, filterFlags{dateFlags: c.dateFlags}.describe())
		return &retroSource{RetrosResult: filter.Select(records, coverage), scope: strings.Join(scope, " · ")}, nil
	}
	return nil, nil
}

// readEvidence leaves all but regular files to the store: a pipe can be read only once.
func readEvidence(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return decode.Evidence(file)
	}
	return nil, nil
}
