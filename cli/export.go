package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"piscope/export"
	"piscope/export/rewrite"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type exportCmd struct {
	targetFlags
	dateFlags
	outputFlags
	maskFlags
	Output       string       `short:"o" placeholder:"FILE" help:"The file to write, or the directory for several sessions."`
	Keep         string       `enum:"conversation,everything,metadata" default:"conversation" placeholder:"WHAT" help:"conversation (the default); everything to keep abandoned branches, !! commands and edited messages too; or metadata for ids, times, models, usage and sizes only."`
	As           *export.Kind `enum:"jsonl,markdown" placeholder:"KIND" help:"What FILE holds: jsonl, or markdown as for a name in .md. --format is that of the summary printed here."`
	MaxString    count        `placeholder:"N" help:"Cut strings to N characters, after masking."`
	Turns        turnRange    `placeholder:"A-B" group:"Scope:" help:"Only these turns, counted from 1: 3, 3-5 or 3-."`
	DryRun       bool         `help:"Write nothing; say what would be removed, and where."`
	Force        bool         `help:"Overwrite existing files."`
	AllowOutside bool         `help:"Allow writing outside the current, home and temporary directories."`
}

func (*exportCmd) Help() string {
	return `Writes a copy without secrets, random-looking strings, thinking, images, your home directory or the text that you withdrew, and checks it before it appears. Masking can miss a secret, so read the export before you share it.

Examples:

	piscope export --output run.jsonl
	piscope export 7c1e --turns 2-3 --output part.md
	piscope export --dry-run
	piscope export -A --keep metadata --output pool`
}

func (c *exportCmd) kind() export.Kind {
	if c.As != nil {
		return *c.As
	}
	if ext := strings.ToLower(filepath.Ext(c.Output)); ext == ".md" || ext == ".markdown" {
		return export.Markdown
	}
	return export.JSONL
}

func (c *exportCmd) run(a *app) error {
	if c.Output == "" && !c.DryRun {
		return errors.New("name the file to write with --output FILE, or use --dry-run")
	}
	if c.Output == "-" {
		return errors.New("--output needs a file: an export is checked before it appears, so it cannot go to standard output")
	}
	if ext := strings.ToLower(filepath.Ext(c.Output)); c.As == nil && (ext == ".html" || ext == ".htm") {
		return errors.New("export writes JSONL or Markdown, not a page; for one, use piscope report --detail --output " + render.ShellWord(c.Output))
	}
	in, err := a.open(c.targetFlags, filterFlags{dateFlags: c.dateFlags}, store.Newest)
	if err != nil {
		return err
	}
	result, err := query.Export(a.ctx, in.Input, export.Options{
		Output: c.Output, As: c.kind(), Keep: rewrite.Keep(c.Keep), MaxString: int(c.MaxString), DryRun: c.DryRun,
		Range: export.Range{First: c.Turns.first, Last: c.Turns.last, Times: in.Filter},
		Masks: c.masks(),
		Files: a.fileOptions(c.Force, c.AllowOutside), Zone: a.Zone, Closing: report.TranscriptClosing,
	})
	if err != nil {
		return err
	}
	return in.print(c, "export", result, func() render.View { return report.Export(result) })
}
