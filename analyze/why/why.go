package why

import (
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/carry"
	"piscope/analyze/review"
	"piscope/analyze/whatif"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// Result traces spend to its causes. The split is an estimate, anchored on
// the provider's counts; its sum is the recorded total.
type Result struct {
	analyze.Total
	// RankedBy orders the sources, items and advice.
	RankedBy analyze.Measure `json:"rankedBy"`
	Sources  []SourceCost    `json:"sources"`
	// Items is the heaviest single pieces of content. Where they are ranked by cost,
	// UnpricedItems is the heaviest of those with none, which Items would never reach.
	Items         []CostlyItem `json:"items"`
	UnpricedItems []CostlyItem `json:"unpricedItems"`
	// CacheLoss is the part of the total that paid again for what a cache could have held.
	CacheLoss Expense `json:"cacheLoss"`
	// Pruned counts the results that were sent, and then most likely left out of later requests with no entry to say so.
	Pruned int      `json:"prunedResults"`
	Advice []Advice `json:"advice"`
	// Selected is nil without a selection. With one, Sources and the items are only
	// the selected tools', there is no Advice, and the rest is still of the whole.
	Selected *Selected `json:"selection"`
}

// Quotes visits each path and command in r, with the file that it is from. Failures are left out.
func (r *Result) Quotes(visit func(file, text string)) {
	for _, source := range r.Sources {
		for _, s := range source.Subjects {
			visit(s.file, s.Subject)
		}
	}
	for _, item := range slices.Concat(r.Items, r.UnpricedItems) {
		visit(item.File, item.Subject)
	}
}

// An Expense is what something cost, and how many tokens were sent for it in all.
type Expense struct {
	Cost analyze.Dollars `json:"cost"`
	// Estimate is for its tokens with no recorded price, at list prices. It is no part of Cost.
	Estimate analyze.Dollars `json:"estimatedCost"`
	Tokens   int64           `json:"tokensCarried"`
}

// expense adds up without rounding.
type expense struct {
	cost, estimate analyze.Dollars
	sent           float64
}

func expenseOf(c *carry.Carried) expense { return expense{c.Cost, c.Estimate, c.Sent} }

func (b expense) times(share float64) expense {
	return expense{b.cost * analyze.Dollars(share), b.estimate * analyze.Dollars(share), b.sent * share}
}

func (b expense) size() analyze.Size {
	return analyze.Size{Cost: b.cost, Estimate: b.estimate, Tokens: b.sent}
}

func (b *expense) merge(other expense) {
	*b = expense{b.cost + other.cost, b.estimate + other.estimate, b.sent + other.sent}
}

func (b expense) result() Expense { return Expense{b.cost, b.estimate, int64(math.Round(b.sent))} }

// Size is e in every measure.
func (e Expense) Size() analyze.Size {
	return analyze.Size{Cost: e.Cost, Estimate: e.Estimate, Tokens: float64(e.Tokens)}
}

// A SourceCost is the expense of one cause. For MCPSchema, Name is the server.
type SourceCost struct {
	Kind analyze.ItemKind `json:"kind"`
	Name string           `json:"name" null:"zero"`
	Expense
	// Share is of the total, by the measure that ranks the sources.
	Share float64 `json:"share"`
	// Subjects is the ten heaviest files, commands or MCP tools within it.
	Subjects []SubjectCost `json:"subjects"`
	// Costliest is where its heaviest item is, if it has any.
	Costliest record.Position `json:"-"`
}

// A SubjectCost is the expense of one file, command or MCP tool.
type SubjectCost struct {
	Subject string `json:"subject" null:"zero"`
	Expense

	file string // of one session that has it
}

// A CostlyItem is one piece of content and what carrying it cost.
type CostlyItem struct {
	analyze.Item
	Requests int `json:"requests"`
	Expense
}

// Options is what a Why needs from outside the sessions.
type Options struct {
	whatif.Options
	// Items is how many single items to list; 0 is all.
	Items int
	// PathsOnly leaves out commands and queries, which are conversation text.
	PathsOnly bool
	// Only narrows the result to some tools. It may be nil.
	Only *calls.Selection

	noSubjects bool
}

// Analysis accumulates a Result.
type Analysis struct {
	options Options
	history *whatif.History
	adviser *adviser
	// struggles is nil for one session of a history, which is given those of the whole.
	struggles *review.StruggleFinder
	selected  *selected  // nil without a selection
	sessions  *bySession // nil unless EachSession was called
	sources   analyze.Table[analyze.Origin, sourceTally]
	items     ranking
	unpriced  ranking
	// perSource is how many items each source keeps.
	perSource int
	pruned    int
	// by is set by Result.
	by analyze.Measure
}

type sourceTally struct {
	expense
	subjects analyze.Table[string, subjectTally]
	items    ranking
}

type subjectTally struct {
	expense
	file string
}

func newAnalysis(o Options) *Analysis {
	return &Analysis{options: o, adviser: new(adviser), items: ranking{size: o.Items}, unpriced: ranking{size: o.Items}}
}

// New returns an empty accumulator.
func New(o Options) *Analysis {
	w := newAnalysis(o)
	w.struggles = review.NewStruggleFinder(o.Redactor, review.StruggleOptions{FlaggedOnly: true})
	w.history = whatif.NewHistory(o.Options, w.carried)
	w.history.Attribution.PathsOnly = o.PathsOnly
	if o.Only != nil {
		w.selected = newSelected(o)
	}
	return w
}

// Needs is what the history needs.
func (w *Analysis) Needs() work.Parts { return w.history.Needs() }

// Add follows one entry.
func (w *Analysis) Add(e *work.Step) {
	w.history.Add(e)
	w.adviser.add(e)
	if w.struggles != nil {
		w.struggles.Add(e)
	}
	if w.sessions != nil {
		w.sessions.add(e)
	}
	if w.selected != nil {
		w.selected.add(e)
	}
}

// Call counts one call.
func (w *Analysis) Call(c *work.Call) {
	if w.selected != nil {
		w.selected.tools.Call(c)
	}
}

// End closes a session.
func (w *Analysis) End(s *record.Session) {
	if w.sessions != nil {
		w.sessions.analysis.End(s) // while the Attribution still has the session
		defer w.sessions.handOver(s)
	}
	w.history.End(s)
	if w.struggles != nil {
		w.struggles.End(s)
	}
	if w.selected != nil {
		w.selected.owners.End(s)
	}
}

func (w *Analysis) carried(c *carry.Carried) {
	w.adviser.carried(c)
	if w.sessions != nil {
		w.sessions.analysis.carried(c)
	}
	if w.selected != nil && !w.selected.take(c) {
		return
	}
	source := w.sources.At(analyze.Origin{Kind: c.Kind, Name: c.Name})
	source.merge(expenseOf(c))
	if c.Pruned {
		w.pruned++
	}
	if w.perSource > 0 {
		source.items.size = w.perSource
		source.items.offer(c)
	}
	if c.Subject != "" && !w.options.noSubjects {
		subject := source.subjects.At(analyze.RelativeTo(c.Session.Cwd, c.Subject))
		subject.merge(expenseOf(c))
		subject.file = c.Session.File
	}
	if c.Direct || c.Kind == analyze.Unattributed {
		return
	}
	w.items.offer(c)
	if c.Cost == 0 {
		w.unpriced.offer(c)
	}
}

func itemOf(c *carry.Carried, mask *redact.Redactor) analyze.Item {
	return analyze.Item{
		Kind: c.Kind, Name: c.Name, Subject: analyze.SubjectLabel(mask, c.Session.Cwd, c.Subject), Tokens: int64(math.Round(c.Tokens)),
		Position: record.Position{File: c.Session.File, Line: c.Line},
	}
}

// Result ranks the sources and items, and words the advice.
func (w *Analysis) Result(total analyze.Total, say analyze.Phrasing) Result {
	w.by = total.Measure()
	r := Result{Total: total, RankedBy: w.by, Sources: w.sourceCosts(total), Items: w.items.result(w.by, w.options.Redactor), Pruned: w.pruned}
	if w.by == analyze.ByCost {
		r.Items = slices.DeleteFunc(r.Items, func(item CostlyItem) bool { return item.Cost == 0 })
		r.UnpricedItems = w.unpriced.result(w.by, w.options.Redactor)
	}
	cached := w.history.Cache.Result(total, 0)
	var lost expense
	for _, loss := range cached.Losses {
		lost.merge(lossExpense(loss))
	}
	r.CacheLoss = lost.result()
	if w.selected != nil {
		r.Selected = w.selected.result(total)
	} else {
		if w.struggles != nil {
			w.adviser.struggles, w.adviser.recurring = w.struggles.Struggles(), w.struggles.Recurring()
		}
		r.Advice = w.adviser.result(w.history, &cached, total, say)
	}
	return r
}

func (w *Analysis) sourceCosts(total analyze.Total) []SourceCost {
	var grouped analyze.Table[analyze.Origin, sourceTally] // with MCP tools under their servers
	for o, tally := range w.sources.All {
		if o.Kind != analyze.MCPSchema {
			*grouped.At(o) = *tally
			continue
		}
		server := grouped.At(w.sourceOf(o))
		server.merge(tally.expense)
		if !w.options.noSubjects {
			server.subjects.At(o.Name).merge(tally.expense)
		}
	}
	var sources []SourceCost
	for o, tally := range grouped.All {
		s := SourceCost{Kind: o.Kind, Name: o.Name, Expense: tally.result(), Subjects: w.heaviest(&tally.subjects)}
		s.Share = shareOf(total, expense{s.Cost, s.Estimate, float64(s.Tokens)})
		sources = append(sources, s)
	}
	slices.SortStableFunc(sources, func(a, b SourceCost) int { return w.by.LargerFirst(a.Size(), b.Size()) })
	return sources
}

func (w *Analysis) heaviest(subjects *analyze.Table[string, subjectTally]) []SubjectCost {
	var list []SubjectCost
	for subject, b := range subjects.All {
		list = append(list, SubjectCost{subject, b.result(), b.file})
	}
	slices.SortStableFunc(list, func(a, b SubjectCost) int { return w.by.LargerFirst(a.Size(), b.Size()) })
	list = slices.Clone(analyze.First(list, analyze.LargestItems))
	for i := range list {
		list[i].Subject = analyze.SubjectLabel(w.options.Redactor, "", list[i].Subject)
	}
	return list
}

// Plans searches for the settings that pay, as whatif does, over the sessions that Add has seen.
func (w *Analysis) Plans(total analyze.Total) whatif.Result {
	return w.history.Result(total, whatif.Change{})
}

// Cache is the tracker of misses that Add keeps up to date.
func (w *Analysis) Cache() *cache.Tracker { return w.history.Cache }

// Attribution is the measure of the context that Add keeps up to date.
func (w *Analysis) Attribution() *carry.Attribution { return w.history.Attribution }

// shareOf is b's part of the total, by the measure that ranks it.
func shareOf(total analyze.Total, b expense) float64 {
	by := total.Measure()
	whole := by.Of(analyze.Size{Cost: total.Cost, Estimate: total.Estimate.Cost, Tokens: float64(total.Tokens.Total)})
	if whole == 0 {
		return 0
	}
	return by.Of(b.size()) / whole
}
