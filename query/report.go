package query

import (
	"context"
	"slices"
	"strings"
	"sync"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/carry"
	"piscope/analyze/exported"
	"piscope/analyze/limits"
	"piscope/analyze/review"
	"piscope/analyze/spend"
	"piscope/analyze/timeline"
	"piscope/analyze/turns"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/analyze/window"
	"piscope/analyze/work"
	"piscope/export"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	"piscope/tokenize"
)

// These bounds keep a report small enough to open at once and to attach.
const (
	ReportRows     = 200  // of a table that has no bound of its own
	reportString   = 4000 // characters of one string
	failureString  = 1000
	itemsPerSource = 10
)

// ReportOptions say how much a report may tell.
type ReportOptions struct {
	WindowSettings
	Detail bool // conversation text, masked as in an export
	Masks  redact.Masks
	Keep   rewrite.Keep // Conversation or Everything
	Say    analyze.Phrasing
}

// A Report answers many questions in one pass, for a file that will be shared.
type Report struct {
	ReportOptions
	// Single is set if the input is for Session rather than History.
	Single bool
	// Scrub is to have the last word on every string.
	Scrub func(string) string
	// Withheld counts the entries whose text was left out, and WithheldAt has those of a single session by line.
	Withheld   exported.Removals
	WithheldAt map[int]withdrawn.Reason

	in        *Input
	family    *turns.Family // of a single session
	strict    *redact.Strict
	withdrawn *withdrawn.Set
	quotes    *withdrawn.Quotes
	names     *export.Names // nil if they are known already
}

// Findings are the results that every report has.
type Findings struct {
	Stats spend.StatsResult `json:"stats"`
	Why   why.Result        `json:"why"`
	Cache cache.Result      `json:"cache"`
	Tools calls.ToolsResult `json:"tools"`
	MCP   calls.MCPResult   `json:"-"`
	// SourceItems is the costliest items of each of Why's sources, in order.
	SourceItems [][]why.CostlyItem `json:"-"`
	// FailedCalls is the latest of each of the Tools. A history's have their text, masked, with Detail.
	FailedCalls []calls.FailedCall `json:"-"`
	// Review is nil for a large history, and LimitsUnread says that one has failed requests, which were not searched for Limits.
	Review       *review.Result `json:"-"`
	Limits       limits.Result  `json:"-"`
	LimitsUnread bool           `json:"-"`
}

// NewReport learns what has to be masked.
func NewReport(ctx context.Context, in *Input, o ReportOptions) (*Report, error) {
	in.intact = true
	r := &Report{ReportOptions: o, Single: len(in.Sessions) == 1 && !in.Sessions[0].OutOfScope, in: in}
	quotable, err := r.quotable(ctx)
	if err != nil {
		return nil, err
	}
	if o.Detail || r.Single { // learning would slow the figures of a whole history many times over
		if err := in.learnSecrets(ctx, quotable); err != nil {
			return nil, err
		}
	}
	x := in.newExporter(quotable)
	if o.Detail || r.Single || o.Masks.Personal {
		if err = x.Survey(ctx, o.Masks, o.Keep); err == nil {
			err = x.LearnQuotes(ctx, in.Redactor)
		}
	} else {
		r.names, err = x.Glance(ctx, o.Masks, o.Keep)
	}
	r.withdrawn, r.quotes, r.WithheldAt = x.Withdrawn(), x.Withdrawn().AllQuotes(!r.Single), map[int]withdrawn.Reason{}
	withoutHomes := rewrite.Scrubber(in.Store.Home, quotable)
	scrub := func(s string) string { return r.strict.String(withoutHomes(r.quotes.RemovePhrases(s))) }
	r.strict, r.Scrub = x.Strict(), func(s string) string {
		if s = scrub(s); strings.Contains(s, "\x1b") { // colour codes go, which may join the parts of a secret
			s = scrub(in.Redactor.String(record.Seen(s).Text))
		}
		return s
	}
	in.Redactor = in.Redactor.WithPreviews(r.Scrub)
	return r, err
}

// A withholder passes on each entry without what the user withdrew.
type withholder struct {
	scan.Consumer
	r  *Report
	at map[int]withdrawn.Reason // by line, for a single session
}

func (w withholder) Add(e *record.Entry) {
	r, why := w.r, w.r.withdrawn.Reason(e)
	if r.names != nil {
		r.names.Add(e)
	}
	if why != "" && e.Counted() {
		r.Withheld.Add(exported.RemovalAt{Removal: exported.Removal{Kind: string(why), Count: 1}})
	}
	if why != "" && r.Single {
		w.at[e.Line] = why
	}
	w.Consumer.Add(withdrawn.Hide(e, why))
}

// Rules make a session's text fit to share, and cut long strings in the middle.
func (r *Report) Rules(s *record.Session) *rewrite.Rewriter {
	return r.rewriter(s, rewrite.Options{MaxString: reportString, KeepEnd: true})
}

func (r *Report) rewriter(s *record.Session, o rewrite.Options) *rewrite.Rewriter {
	o.Keep, o.Home, o.Redactor, o.Strict = rewrite.Conversation, r.in.Store.Home, r.in.Redactor, r.strict
	o.Unquote = r.quotes.Remove
	return rewrite.New(s, o)
}

func (r *Report) newWhy(ctx context.Context) *why.Analysis {
	analysis := why.New(why.Options{Options: r.in.replayOptions(ctx), Items: WhyItems, PathsOnly: !r.Detail})
	analysis.KeepSourceItems(itemsPerSource)
	return analysis
}

// findings runs the analyses of both kinds of report, and the extra consumers, in one pass.
// scanned is called between that and the results.
func (r *Report) findings(ctx context.Context, attributed *why.Analysis, sessions *spend.Sessions, scanned func(), extra ...work.Consumer) (Findings, error) {
	in := r.in
	stats, tools, mcp := new(spend.Stats), calls.NewTools(in.Redactor, r.Detail), calls.NewMCP(in.Redactor, false)
	failed := &calls.LatestFailures{WithText: r.Detail && !r.Single}
	reviewed, reviewers := r.newReviewPass()
	in.shown = func(next scan.Consumer) scan.Consumer { return withholder{next, r, r.WithheldAt} }
	total, err := in.total(ctx, slices.Concat([]work.Consumer{attributed, sessions, stats, tools, failed, mcp}, reviewers, extra)...)
	in.shown = nil
	scanned()
	if r.names != nil {
		r.names.Keep()
	}
	if err != nil {
		return Findings{}, err
	}
	f := Findings{
		Stats: stats.Result(sessions.Result(total, spend.ByActivity, 1)), Why: attributed.Result(total, r.Say),
		Cache: attributed.Cache().Result(total, ReportRows), Tools: tools.Result(0, ReportRows), MCP: mcp.Result(ReportRows),
	}
	f.SourceItems, f.FailedCalls = attributed.SourceItems(f.Why.Sources), failed.Of(f.Tools.Rows)
	rules := r.rewriter(new(record.Session), rewrite.Options{MaxString: failureString, KeepEnd: true})
	for i := range f.FailedCalls {
		c := &f.FailedCalls[i]
		c.Subject, c.Said = rules.Text(record.Seen(c.Subject).Text), rules.Text(record.Seen(c.Said).Text)
	}
	r.addReview(reviewed, &f)
	err = r.addLimits(ctx, reviewed.errors, &f)
	return f, err
}

// A HistoryReport is the report of many sessions.
type HistoryReport struct {
	Findings
	Sessions spend.SessionsResult
	Tree     agents.TreeResult
	Retros   agents.RetrosResult
	Plans    whatif.Result
	// SessionsReplayed is false for a large history, whose sessions have only the tips that need no replay.
	SessionsReplayed bool
}

// History reports on many sessions. each gets what Why says of each one, with so many items,
// in order and on a goroutine of its own. The extra consumers read the same pass.
func (r *Report) History(ctx context.Context, items int, each func(why.SessionResult), extra ...work.Consumer) (h HistoryReport, err error) {
	in := r.in
	sessions, retros := in.newSessions(), new(agents.Retros)
	if r.Detail {
		sessions.Prompts = in.Redactor
	}
	attributed := r.newWhy(ctx)
	// The pass has one goroutine for all its analyses, so each session's replays get another.
	h.SessionsReplayed = small(in.Sessions)
	const mostWaiting = 64
	ended := make(chan func(analyze.Phrasing) why.SessionResult, mostWaiting)
	attributed.EachSession(items, h.SessionsReplayed, func(finish func(analyze.Phrasing) why.SessionResult) { ended <- finish })
	var finisher sync.WaitGroup
	finisher.Go(func() {
		for finish := range ended {
			each(finish(r.Say))
		}
	})
	h.Findings, err = r.findings(ctx, attributed, sessions, func() { close(ended); finisher.Wait() }, append(extra, counted{retros})...)
	if err != nil {
		return h, err
	}
	total := h.Stats.Total
	h.Sessions, h.Tree, h.Plans = sessions.Result(total, spend.ByActivity, 0), agents.Tree(sessions, total, 0), attributed.Plans(total)
	if !r.Detail {
		if err := in.learnNamed(ctx); err != nil {
			return h, err
		}
	}
	h.Retros = retros.Result(in.Warnings()).Page(0, ReportRows)
	rules := r.Rules(new(record.Session))
	for i := range h.Retros.Records {
		if retro := &h.Retros.Records[i]; retro.Text != nil && r.Detail {
			retro.Text = new(rules.Text(*retro.Text))
		} else {
			retro.Text = nil
		}
	}
	return h, nil
}

// counted shows a consumer only the entries that the filters keep.
type counted struct{ work.Consumer }

func (c counted) Needs() work.Parts { return work.Needs(c.Consumer) }

func (c counted) Add(e *work.Step) {
	if !e.Filtered {
		c.Consumer.Add(e)
	}
}

// A SessionReport is the report of one session or trace.
type SessionReport struct {
	Findings
	Composition *carry.Composition
	Context     *window.ContextResult // nil for a format that has no sizes
	Resources   window.ResourcesResult
	Turns       *turns.Reader
}

// Session reports on one session, and emits its events. title words a piece of the context.
func (r *Report) Session(ctx context.Context, title func(analyze.Item) string, emit func(*timeline.Event), conversation turns.Options) (one SessionReport, err error) {
	in, s := r.in, r.in.Sessions[0]
	active, err := in.activeBranch(ctx)
	if err != nil {
		return one, err
	}
	conversation.Branch, conversation.Redactor = active, in.Redactor
	if r.Detail {
		conversation.Sharing = r.rewriter(s, rewrite.Options{})
	}
	attributed, resources := r.newWhy(ctx), window.NewResources(active)
	one.Composition, one.Turns = carry.NewComposition(active, attributed.Attribution(), title), turns.NewReader(conversation)
	sizes, err := in.newContext(ctx, active, window.ContextOptions{Counter: tokenize.Chars()})
	if err != nil {
		return one, err
	}
	listed := timeline.EventOptions{Branch: active, Detail: r.Detail, Redactor: in.Redactor, Private: true}
	events := timeline.NewEventSource(listed, emit)
	listed.Unlisted = true
	unlisted := timeline.NewEventSource(listed, emit)
	if one.Findings, err = r.findings(ctx, attributed, in.newSessions(), func() {}, one.Composition, sizes, resources, events, unlisted, one.Turns); err != nil {
		return one, err
	}
	one.Resources = resources.Result()
	if prompt := resources.Prompt(); prompt != nil && r.Detail {
		one.Resources.Prompt = new(r.rewriter(s, rewrite.Options{MaxString: 50 * reportString}).Text(*prompt))
	}
	if s.TotalsOnly {
		return one, nil
	}
	limits := in.limits(r.WindowSettings, s, active)
	limits.Categories = record.DefaultCategories()
	one.Context = new(sizes.Result(limits))
	for i := range one.Context.Largest {
		if item := &one.Context.Largest[i]; !r.Detail {
			item.Subject = analyze.OnlyPath(item.Subject)
		}
	}
	return one, nil
}
