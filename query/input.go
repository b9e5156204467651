// Package query answers each question that piscope can be asked. A Reader opens an
// Input, and a function for each question makes the passes over it that it needs.
//
// A question's warnings are left with the Reader. A result that comes with an error
// is of no use. A Reader and its inputs serve one question at a time.
package query

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/secrets"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	"piscope/internal/store"
)

// A Reader opens one user's sessions, and keeps the warnings that they raise.
type Reader struct {
	Store *store.Store
	// Redactor is replaced by one that knows more when a question learns secrets.
	Redactor *redact.Redactor
	Literals []string // the secrets that Redactor starts from
	Zone     *time.Location
	Now      func() time.Time
	Workers  int // 0 is one a core
	// Progress is called at the start of each pass.
	Progress func(sessions []*record.Session, skip map[*record.Session]bool) (advance func(bytes int64), done func())

	intact        bool // see scan.Options.Intact
	problems      []record.Problem
	inherited     map[*record.Session]*secrets.Learner // so that a forebear is read once for all its offspring
	settings      sync.Mutex                           // guards the two tables, and the Store while one is filled
	knownModels   analyze.Table[string, record.ModelInfo]
	knownConfigs  analyze.Table[string, record.Config]    // by workspace
	knownPolicies analyze.Table[[2]string, record.Policy] // by model and workspace
}

// Warn notes problems.
func (r *Reader) Warn(problems ...record.Problem) { r.problems = append(r.problems, problems...) }

// Warnings is every problem met so far.
func (r *Reader) Warnings() []record.Problem { return slices.Concat(r.Store.Problems, r.problems) }

// An ExplainedError is one that the warnings may explain, so they are to be shown with it.
type ExplainedError struct{ error }

func (e ExplainedError) Unwrap() error { return e.error }

// An AmbiguousError is a name other than a session's that fits several things.
type AmbiguousError struct{ error }

func notFound(format string, args ...any) error {
	return &store.NotFoundError{Message: fmt.Sprintf(format, args...)}
}

// An Input is the files and entries that a question is about.
type Input struct {
	*Reader
	*store.Selection
	Filter scan.Filter
	// Scope is the input in words, for a heading. A question that narrows it adds to them.
	Scope string
	// Only is the tools that a question was narrowed to, or nil.
	Only *calls.Selection

	left         leftOut
	unmatchedBy  string // why a question's own filter left nothing
	wholeHistory bool   // every file of the history is read
	// shown, if set, stands between the files and every analysis.
	shown func(scan.Consumer) scan.Consumer
}

// Open finds the files that req asks for, and reads their headers.
func (r *Reader) Open(ctx context.Context, req store.Request, filter scan.Filter) (*Input, error) {
	selection, err := r.Store.Select(ctx, req)
	whole := err == nil && len(req.Targets) == 0 && selection.Workspace == "" && !selection.Newest && len(selection.Skip) == 0
	return &Input{Reader: r, Selection: selection, Filter: filter, wholeHistory: whole}, err
}

// over is an input of those sessions alone, with no filter.
func (r *Reader) over(sessions ...*record.Session) *Input {
	return &Input{Reader: r, Selection: &store.Selection{Sessions: sessions}}
}

// scan runs the consumers over the input and keeps the warnings.
func (in *Input) scan(ctx context.Context, consumers ...work.Consumer) error {
	advance, done := in.Progress(in.Sessions, in.Skip)
	defer done()
	const mostWorkers = 256
	models := in.models(0)
	options := scan.Options{
		Filter: in.Filter, Known: in.Known, Skip: in.Skip, Workers: min(in.Workers, mostWorkers), Progress: advance, Intact: in.intact,
		Heavy: work.Needs(consumers...)&work.Contexts != 0,
		ListPrices: func(model string) *record.Prices {
			info := models.Lookup(model)
			return info.EstimatePrices()
		},
	}
	var reader scan.Consumer = work.NewReader(in.watchFilter(consumers)...)
	if in.shown != nil {
		reader = in.shown(reader)
	}
	problems, err := scan.Run(ctx, in.Sessions, options, reader)
	for _, p := range problems {
		if p.Code != record.Unreadable || !slices.Contains(in.problems, p) { // an earlier pass may have met it
			in.Warn(p)
		}
	}
	removed := func(p record.Problem) bool { return p.Message == scan.Removed }
	if err == nil && len(in.Sessions) == 1 && slices.ContainsFunc(problems, removed) { // the only file went after its header was read
		return fmt.Errorf("%s: %s", in.Sessions[0].File, scan.Removed)
	}
	return err
}

// TotalsOnly reports whether there are files, and none has messages.
func (in *Input) TotalsOnly() bool {
	return len(in.Sessions) > 0 && !slices.ContainsFunc(in.Sessions, func(s *record.Session) bool { return !s.TotalsOnly })
}

// total is scan for a command that reports spend.
func (in *Input) total(ctx context.Context, consumers ...work.Consumer) (analyze.Total, error) {
	var totals work.Totals
	err := in.scan(ctx, append(consumers, &totals)...)
	in.Warn(totals.Problems()...)
	return totals.Result(), err
}

// newSessions lists the input's sessions when it is scanned.
func (in *Input) newSessions() *spend.Sessions {
	return &spend.Sessions{
		Narrowed: in.narrowed(), Runtimes: in.Runtimes,
		Clock: spend.Clock{Now: in.Now().UnixMilli(), StaleAfter: defaultStaleAfter},
	}
}

// Notes says what each format among the input lacks.
func (in *Input) Notes() []string {
	var notes []string
	for _, s := range in.Sessions {
		if lacks := s.Lacks; lacks != "" && !s.OutOfScope && !slices.Contains(notes, lacks) {
			notes = append(notes, lacks)
		}
	}
	return notes
}

// rescan makes a further pass, whose warnings would only repeat another's.
func (in *Input) rescan(ctx context.Context, consumers ...work.Consumer) error {
	defer in.dropWarnings(len(in.problems))
	return in.scan(ctx, consumers...)
}

// dropWarnings forgets those after the first kept, but for some files and any that is unreadable.
func (in *Input) dropWarnings(kept int, files ...string) {
	left := slices.DeleteFunc(in.problems[kept:], func(p record.Problem) bool { return p.Code != record.Unreadable && !slices.Contains(files, p.File) })
	in.problems = in.problems[:kept+len(left)]
}

// models looks up windows and prices. window is the user's, or 0.
func (r *Reader) models(window int64) analyze.Models {
	return analyze.Models{GivenWindow: window, Lookup: func(key string) record.ModelInfo {
		return once(&r.settings, &r.knownModels, key, r.Store.Model)
	}}
}

// once looks a key up in Pi's settings the first time that it is asked for. Any goroutine may ask.
func once[K comparable, V any](lock *sync.Mutex, known *analyze.Table[K, V], key K, lookup func(K) V) V {
	lock.Lock()
	defer lock.Unlock()
	if known.Index[key] == nil {
		*known.At(key) = lookup(key)
	}
	return *known.At(key)
}
