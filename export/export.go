// Package export writes copies of sessions that are fit to share, as JSONL or as
// a Markdown transcript. It learns their secrets, writes the files out of sight,
// reads them back to check them, and only then lets them appear.
//
// What happens to each line is the business of package rewrite.
package export

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"piscope/analyze"
	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/safefile"
	"piscope/internal/scan"
)

// A Kind is the format of the files written.
type Kind string

// The kinds of export.
const (
	JSONL    Kind = "jsonl"
	Markdown Kind = "markdown"
)

// Env is what an Exporter takes from the run.
type Env struct {
	Home     string
	Abs      func(path string) string // resolves a path as the user wrote it
	Literals []string                 // masked wherever they appear
	Workers  int                      // 0 is one a core
	// Known and Skip are those of scan.Options, with which other commands read the same input.
	Known []*record.Session
	Skip  map[*record.Session]bool
	// Forebears, if set, finds the sessions that some came from, whose secrets are masked too.
	Forebears func(context.Context, []*record.Session) []*record.Session
	// Progress, if set, is called for each reading of the sessions.
	Progress func([]*record.Session) (add func(bytes int64), done func())
}

// Options say what to write.
type Options struct {
	Output    string // a file, or a folder for several sessions; a dry run needs none
	As        Kind
	Keep      rewrite.Keep
	MaxString int // in characters; 0 cuts nothing
	Range     Range
	Masks     redact.Masks
	DryRun    bool
	Files     safefile.Options

	// A transcript gives its times in Zone, and ends with what Closing says of its spend.
	Zone    *time.Location
	Closing func(spend analyze.Spend, part bool) string
}

// An Exporter serves one call of Write or Learn.
type Exporter struct {
	env       Env
	o         Options
	sessions  []*record.Session // in reading order, without relatives
	redactor  *redact.Redactor  // gains the learned secrets
	strict    *redact.Strict
	withdrawn *withdrawn.Set // nil keeps everything
	runFiles  map[string]bool
	learned   int
	problems  []record.Problem

	input      []*record.Session // as selected, with relatives
	rangeTotal *analyze.Total    // what usage gives for a range of input; nil for the whole
}

// New returns an exporter of the sessions that are in scope. They are linked
// only to each other, as their exports will be.
func New(all []*record.Session, env Env) *Exporter {
	var sessions []*record.Session
	for _, s := range all {
		if !s.OutOfScope {
			sessions = append(sessions, new(*s))
		}
	}
	const mostWorkers = 16 // each holds a few batches in memory
	env.Workers = min(cmp.Or(env.Workers, runtime.GOMAXPROCS(0)), mostWorkers)
	return &Exporter{env: env, input: all, sessions: scan.Order(sessions), redactor: redact.New(env.Literals...)}
}

// Empty reports whether there is no session to write.
func (x *Exporter) Empty() bool { return len(x.sessions) == 0 }

// Redactor masks the literals and the secrets learned so far, even by a call that failed.
func (x *Exporter) Redactor() *redact.Redactor { return x.redactor }

// Problems is the damage that Write met in the input.
func (x *Exporter) Problems() []record.Problem { return x.problems }

// Write makes the export. If it fails, it leaves nothing behind.
func (x *Exporter) Write(ctx context.Context, o Options) (exported.Result, error) {
	x.o = o
	if err := x.narrow(ctx); err != nil {
		return exported.Result{}, err
	}
	if err := x.checkOutput(); err != nil {
		return exported.Result{}, err
	}
	for _, s := range x.sessions {
		if err := rewrite.Supports(s); err != nil && o.As == JSONL {
			return exported.Result{}, fmt.Errorf("%s: %w", s.File, err)
		}
	}
	if err := x.Survey(ctx, o.Masks, o.Keep); err != nil {
		return exported.Result{}, err
	}
	x.o.Range.withholdSummaries(x.withdrawn)
	p, err := x.stage(ctx)
	if err != nil {
		return exported.Result{}, err
	}
	defer p.abort()
	x.problems = p.problems
	if !o.DryRun {
		if err := x.check(ctx, p); err != nil {
			return exported.Result{}, err
		}
		if err := p.out.Commit(ctx); err != nil {
			return exported.Result{}, err
		}
	}
	return x.result(p), nil
}

func (x *Exporter) result(p *pass) exported.Result {
	o := &x.o
	r := exported.Result{
		As: string(o.As), Keep: string(o.Keep), DryRun: o.DryRun, Learned: x.learned, Caution: exported.Caution,
		Output: analyze.Known(o.Output), Checked: !o.DryRun, TotalsChecked: !o.DryRun && o.As == JSONL,
	}
	for i, path := range x.paths() {
		file := exported.File{Input: x.sessions[i].File, Bytes: p.sizes[i]}
		if r.Output != nil {
			file.Output = &path
		}
		r.Files = append(r.Files, file)
	}
	p.figures.fill(&r)
	p.removals.Fill(&r)
	r.StillRandom = p.review
	return r
}

func (x *Exporter) rules() rewrite.Options {
	return rewrite.Options{
		Keep: x.o.Keep, MaxString: x.o.MaxString, Home: x.env.Home, Redactor: x.redactor,
		Strict: x.strict, Review: !x.o.Masks.Random,
	}
}

// scan reads sessions. Damage is only a warning, but a file that vanishes or shrinks is an error.
func (x *Exporter) scan(ctx context.Context, sessions []*record.Session, consumers ...scan.Consumer) ([]record.Problem, error) {
	return x.scanWith(ctx, sessions, scan.Options{}, consumers...)
}

func (x *Exporter) scanWith(ctx context.Context, sessions []*record.Session, options scan.Options, consumers ...scan.Consumer) ([]record.Problem, error) {
	options.Workers, options.Intact = x.env.Workers, true
	if x.env.Progress != nil {
		add, done := x.env.Progress(sessions)
		defer done()
		options.Progress = add
	}
	return scan.Run(ctx, sessions, options, consumers...)
}
