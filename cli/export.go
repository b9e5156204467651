package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"piscope/analyze"
	"piscope/internal/export"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
)

const (
	asJSONL    = "jsonl"
	asMarkdown = "markdown"
)

type exportCmd struct {
	targetFlags
	outputFlags
	Output       string  `short:"o" placeholder:"FILE" help:"The file to write, or the directory for several sessions."`
	Keep         string  `enum:"conversation,metadata" default:"conversation" placeholder:"WHAT" help:"conversation, or metadata for ids, times, models, usage and sizes only."`
	As           *string `enum:"jsonl,markdown" placeholder:"KIND" help:"What FILE holds: jsonl or markdown (default: markdown if FILE ends in .md)."`
	MaxString    count   `placeholder:"N" help:"Cut strings to N characters, after masking (default: no limit)."`
	DryRun       bool    `help:"Write nothing; report what would be removed, with file and line."`
	Force        bool    `help:"Overwrite existing files."`
	AllowOutside bool    `help:"Allow a path outside the current, home and temporary directories."`
}

func (*exportCmd) Help() string {
	return `Writes a copy without secrets, thinking, images or your home directory, and checks it before it appears. Pattern matching cannot promise to find every secret: read the export before you share it.

--as chooses the format of the copy; --format is that of the summary printed here.

Examples:

	piscope export --output run.jsonl
	piscope export 7c1e --output run.md
	piscope export --dry-run
	piscope export -A --keep metadata --output pool`
}

func (c *exportCmd) kind() string {
	if c.As != nil {
		return *c.As
	}
	if ext := strings.ToLower(filepath.Ext(c.Output)); ext == ".md" || ext == ".markdown" {
		return asMarkdown
	}
	return asJSONL
}

// An exporter is one run of the export command.
type exporter struct {
	*exportCmd
	app      *app
	sessions []*record.Session // in reading order, without relatives
	redactor *redact.Redactor  // gains the learned secrets
	learned  int
}

func (c *exportCmd) run(a *app) error {
	if c.Output == "" && !c.DryRun {
		return errors.New("name the file to write with --output FILE, or use --dry-run")
	}
	if c.Output == "-" {
		return errors.New("--output needs a file: an export is checked before it appears, so it cannot go to standard output")
	}
	in, err := a.open(c.targetFlags, filterFlags{}, store.Newest)
	if err != nil {
		return err
	}
	x := &exporter{exportCmd: c, app: a, sessions: withoutRelatives(in.Sessions), redactor: a.redactor}
	if len(x.sessions) == 0 {
		a.printWarnings()
		return &store.NotFoundError{Message: "nothing to export: " + in.scope}
	}
	result, err := x.export(in)
	if err != nil {
		a.printWarnings()
		return err
	}
	return in.print(c, "export", result, func() render.View { return report.Export(result) })
}

// withoutRelatives is the selected sessions, linked only to each other, as
// their exports will be.
func withoutRelatives(all []*record.Session) []*record.Session {
	var sessions []*record.Session
	for _, s := range all {
		if !s.OutOfScope {
			sessions = append(sessions, new(*s))
		}
	}
	return scan.Order(sessions)
}

func (x *exporter) export(in *input) (result analyze.ExportReport, err error) {
	options := x.app.fileOptions(in, x.Force, x.AllowOutside)
	if err := x.checkOutput(options); err != nil {
		return result, err
	}
	for _, s := range x.sessions {
		if err := export.Supports(s, x.rules().Keep); err != nil && x.kind() == asJSONL {
			return result, fmt.Errorf("%s: %w", s.File, err)
		}
	}
	pass, err := x.write(options)
	if err != nil {
		return result, err
	}
	defer pass.abort()
	x.app.warn(pass.problems...)
	if !x.DryRun {
		if err := x.check(pass); err != nil {
			return result, err
		}
		if err := pass.out.Commit(x.app.ctx); err != nil {
			return result, err
		}
	}
	return x.result(pass), nil
}

func (x *exporter) result(p *exportPass) analyze.ExportReport {
	r := analyze.ExportReport{
		As: x.kind(), Keep: x.Keep, DryRun: x.DryRun, Learned: x.learned, Caution: analyze.ExportCaution,
		Checked: !x.DryRun, TotalsChecked: !x.DryRun && x.kind() == asJSONL,
	}
	if x.Output != "" {
		r.Output = &x.Output
	}
	for i, path := range x.paths() {
		file := analyze.ExportedFile{Input: x.sessions[i].File, Bytes: p.sizes[i]}
		if r.Output != nil {
			file.Output = &path
		}
		r.Files = append(r.Files, file)
	}
	p.figures.Fill(&r)
	p.removals.Fill(&r)
	return r
}

func (x *exporter) rules() export.Options {
	o := export.Options{Keep: export.Conversation, MaxString: int(x.MaxString), Home: x.app.env.Home, Redactor: x.redactor}
	if x.Keep == "metadata" {
		o.Keep = export.Metadata
	}
	return o
}

func (x *exporter) workers() int {
	const most = 16 // each holds a few batches in memory
	if x.app.Workers > 0 {
		return min(int(x.app.Workers), most)
	}
	return min(runtime.GOMAXPROCS(0), most)
}

// scan reads sessions with a progress bar. A file that cannot be read to its
// end is only a warning, like any other damage.
func (x *exporter) scan(sessions []*record.Session, consumers ...scan.Consumer) ([]record.Problem, error) {
	bar := x.app.newProgress(sessions)
	defer bar.close()
	return scan.Run(x.app.ctx, sessions, scan.Options{Workers: x.workers(), Progress: bar.add}, consumers...)
}

func selfCheckError(err error) error {
	return fmt.Errorf("the export failed its own check, so nothing was written: %w", err)
}
