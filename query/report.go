package query

import (
	"context"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/analyze/work"
	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// These bounds keep a report small enough to open at once and to attach.
const (
	ReportRows     = 200  // of a table that has no bound of its own
	reportString   = 4000 // characters of one string
	itemsPerSource = 10
)

// ReportOptions say how much a report may tell.
type ReportOptions struct {
	WindowSettings
	Detail bool // conversation text, masked as in an export
	Masks  redact.Masks
	Say    analyze.Phrasing
}

// A Report answers many questions in one pass, for a file that will be shared.
type Report struct {
	ReportOptions
	// Single is set if the input is for Session rather than History.
	Single bool
	// Scrub is to have the last word on every string.
	Scrub func(string) string

	in     *Input
	strict *redact.Strict
}

// Findings are the results that every report has.
type Findings struct {
	Stats spend.StatsResult `json:"stats"`
	Why   why.Result        `json:"why"`
	Cache cache.Result      `json:"cache"`
	Tools calls.ToolsResult `json:"tools"`
	MCP   calls.MCPResult   `json:"mcp"`
	// SourceItems is the costliest items of each of Why's sources, in order.
	SourceItems [][]why.CostlyItem `json:"-"`
	// FailedCalls is the latest of each of the Tools.
	FailedCalls []FailedCall `json:"failedCalls"`
}

// NewReport learns what has to be masked.
func NewReport(ctx context.Context, in *Input, o ReportOptions) (*Report, error) {
	r := &Report{ReportOptions: o, Single: len(in.Sessions) == 1 && !in.Sessions[0].OutOfScope, in: in}
	if o.Detail || r.Single { // learning would slow the figures of a whole history many times over
		if err := in.learnSecrets(ctx, in.Sessions); err != nil {
			return nil, err
		}
	}
	x := in.newExporter(in.Sessions)
	err := x.Survey(ctx, o.Masks)
	withoutHomes := rewrite.Scrubber(in.Store.Home, in.Sessions)
	r.strict, r.Scrub = x.Strict(), func(s string) string { return r.strict.String(withoutHomes(s)) }
	if r.strict != nil {
		in.Redactor = in.Redactor.WithPreviews(r.Scrub)
	}
	return r, err
}

// Rules make a session's text fit to share, and cut long strings in the middle.
func (r *Report) Rules(s *record.Session) *rewrite.Rewriter {
	return r.rewriter(s, rewrite.Options{MaxString: reportString, KeepEnd: true})
}

func (r *Report) rewriter(s *record.Session, o rewrite.Options) *rewrite.Rewriter {
	o.Keep, o.Home, o.Redactor, o.Strict = rewrite.Conversation, r.in.Store.Home, r.in.Redactor, r.strict
	return rewrite.New(s, o)
}

func (r *Report) newWhy() *why.Analysis {
	analysis := why.New(why.Options{Options: r.in.replayOptions(), Items: WhyItems, PathsOnly: !r.Detail})
	analysis.KeepSourceItems(itemsPerSource)
	return analysis
}

// findings runs the analyses of both kinds of report, and the extra consumers, in one pass.
func (r *Report) findings(ctx context.Context, attributed *why.Analysis, sessions *spend.Sessions, extra ...work.Consumer) (Findings, error) {
	in := r.in
	stats, tools, mcp := spend.NewStats(), calls.NewTools(in.Redactor, r.Detail), calls.NewMCP(false)
	mcp.Redactor = in.Redactor
	failed := new(failedCalls)
	total, err := in.total(ctx, append([]work.Consumer{attributed, sessions, stats, tools, failed, mcp}, extra...)...)
	if err != nil {
		return Findings{}, err
	}
	f := Findings{
		Stats: stats.Result(sessions.Result(total, spend.ByActivity, 1)), Why: attributed.Result(total, r.Say),
		Cache: attributed.Cache().Result(total, ReportRows), Tools: tools.Result(0, ReportRows), MCP: mcp.Result(ReportRows),
	}
	f.SourceItems, f.FailedCalls = attributed.SourceItems(f.Why.Sources), failed.Of(f.Tools.Rows)
	return f, nil
}
