package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/carry"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Result is one replay, or the plans that a search found.
type Result struct {
	// Recorded is the spend that stats gives, and Ledger how it was reached.
	Recorded analyze.Spend  `json:"recorded"`
	Ledger   analyze.Ledger `json:"ledger"`
	// Searched is set when no change was given. The Prediction is then that of the
	// best of Plans, or of no change if none pays.
	Searched bool `json:"searched"`
	// RankedBy is the measure of the work that can be replayed: in a search, of the recent work.
	RankedBy analyze.Measure `json:"rankedBy"`
	Prediction
	// Plans start with the one to take.
	Plans []Prediction `json:"plans"`
	// Curve is each threshold, highest first, on the models that the first plan compacts.
	Curve []Point `json:"curve"`
	// NeedsWindow is the thresholds that would be in a plan if their models' windows were known, or nil.
	NeedsWindow *Prediction `json:"needsWindow"`
	// NotReplayed is the spend that every prediction has as recorded, by reason.
	NotReplayed []analyze.KeyedSpend `json:"notReplayed"`
	Rereads     Rereads              `json:"recordedRereads"`
}

// A Prediction is what the same work would have cost under a change.
type Prediction struct {
	// Args are the flags that replay it.
	Args      []string      `json:"args"`
	Predicted analyze.Spend `json:"predicted"`
	// Saving is recorded less predicted cost, and negative when the change costs more.
	Saving analyze.Dollars `json:"saving"`
	// CautiousSaving is what is left of it if the agent pays to get back the context that
	// the change drops. It is never above Saving.
	CautiousSaving analyze.Dollars `json:"cautiousSaving"`
	// Estimate is the same for tokens with no recorded price, at list prices. It is nil
	// when there are none that a price is known for.
	Estimate *Shift `json:"estimate"`
	// CautiousEstimate is the CautiousSaving of those tokens, and nil when Estimate is.
	CautiousEstimate *analyze.Dollars `json:"cautiousEstimatedSaving"`
	// Weighted is the same for tokens with no price of either kind, and nil without any. OnModel is
	// what those would cost at the list prices of another model, and nil unless the change names one.
	Weighted *TokenEffect     `json:"weightedTokens"`
	OnModel  *analyze.Dollars `json:"unpricedOnModel"`
	// Parts says where the difference comes from. Weeks are by their Monday, oldest first.
	Parts []Row `json:"parts"`
	Weeks []Row `json:"weeks"`
	// TopSession is the one that saves most, if the change saves and there are several.
	TopSession *SessionShare `json:"topSession"`

	Compactions Counts `json:"compactions"`
	Refreshes   Counts `json:"refreshes"`
	CutResults  int64  `json:"cutResults"`
	// BreakEven is the tokens that the agent can read again after each added compaction
	// or cut, with requests in proportion, before the saving is gone. It is nil unless
	// the change drops context and saves.
	BreakEven *int64 `json:"breakEvenTokens"`
	// Doubtful is set when the agent read more than that again after its recorded compactions.
	Doubtful bool `json:"doubtful"`
	// StepNotes are those of Notes that say what would undo a step, or what else it does.
	StepNotes []string `json:"-"`
	// Recent is what a plan does in the 30 days that it was chosen on. It is nil if those hold
	// all of the work, or the change is no plan.
	Recent *Effect `json:"recent"`
	// Notes say where the change does nothing, or what the replay cannot know.
	Notes []string `json:"notes"`
	Steps []Step   `json:"steps"`

	Change Change `json:"-"`
}

// An Effect is what a change does to the recent spend that can be replayed. Its fields
// mean what those of a Prediction do.
type Effect struct {
	Shift
	CautiousSaving   analyze.Dollars  `json:"cautiousSaving"`
	Estimate         *Shift           `json:"estimate"`
	CautiousEstimate *analyze.Dollars `json:"cautiousEstimatedSaving"`
	Weighted         *TokenEffect     `json:"weightedTokens"`
	AddedCompactions int64            `json:"addedCompactions"`
}

func (h *History) recentEffect(c Change) Effect {
	spend := h.recent().spend
	plain, cautious := h.recentSaving(c, nil)
	e := Effect{
		Shift:          shift(spend[carry.Recorded], -plain.saved[carry.Recorded]),
		CautiousSaving: analyze.Dollars(cautious[carry.Recorded]), AddedCompactions: plain.compactions,
	}
	if spend[carry.Estimated] > 0 {
		e.Estimate = new(shift(spend[carry.Estimated], -plain.saved[carry.Estimated]))
		e.CautiousEstimate = new(analyze.Dollars(cautious[carry.Estimated]))
	}
	if spend[weighted] > 0 {
		e.Weighted = &TokenEffect{tokenShift(spend[weighted], -plain.saved[weighted]), fromMillions(cautious[weighted])}
	}
	return e
}

// A Shift is an amount as recorded and as predicted.
type Shift struct {
	Recorded  analyze.Dollars `json:"recorded"`
	Predicted analyze.Dollars `json:"predicted"`
	Saving    analyze.Dollars `json:"saving"`
}

func shift(recorded, change float64) Shift {
	return Shift{analyze.Dollars(recorded), analyze.Dollars(recorded + change), analyze.Dollars(-change)}
}

// A Row is the replayed spend of one part or week.
type Row struct {
	Key string `json:"key"`
	Shift
	// Estimate is for tokens with no recorded price, and nil when the input has none.
	Estimate *Shift `json:"estimate"`
	// Weighted is for tokens with no estimate either, and nil likewise.
	Weighted *TokenShift `json:"weightedTokens"`
}

// Counts is how many of something there were, and would have been.
type Counts struct {
	Recorded  int64 `json:"recorded"`
	Predicted int64 `json:"predicted"`
}

// A SessionShare is one session's part of a saving. It can pass 1, when others lose.
type SessionShare struct {
	File  string  `json:"file"`
	Share float64 `json:"share"`
}

// A Reason is why some spend is not replayed.
type Reason string

// The reasons.
const (
	SkipDelegated   Reason = "delegated"   // a sub-agent's or a tool's total, with no file of its own
	SkipTotals      Reason = "totalsOnly"  // a file with no usage by request
	SkipUntraced    Reason = "untraced"    // a context rearranged too often to follow
	SkipImplausible Reason = "implausible" // usage that cannot be one request's
	SkipUnpriced    Reason = "noRates"     // a cost that no known rates explain
	SkipOther       Reason = "other"       // usage that is no request of the conversation
)

func (h *History) skipReason(e *work.Step, c *record.Charge) Reason {
	switch {
	case c.Source == record.FromDelegated, c.Source == record.FromTools:
		return SkipDelegated
	case e.Session.TotalsOnly:
		return SkipTotals
	case h.Attribution.Untraced:
		return SkipUntraced
	case c.Source == record.FromOther, c.Source == record.FromWarming, c.Usage.Prompt() == 0:
		return SkipOther
	case c.Source == record.FromReplies && !h.options.Models.Plausible(e.Entry):
		return SkipImplausible
	}
	return SkipUnpriced
}

// Result replays a change, or searches if it is empty. Its model must have ListPrices.
func (h *History) Result(total analyze.Total, c Change) Result {
	r := Result{Recorded: total.Spend, Ledger: total.Ledger, Searched: c.Empty(), NotReplayed: h.skipped.CostliestFirst(), Rereads: h.rereads}
	if !r.Searched {
		r.RankedBy, r.Prediction = h.measure(), h.Predict(total, c)
		return r
	}
	r.RankedBy = h.recent().measure
	chosen, unknown := h.chooseThresholds()
	for _, plan := range h.search(chosen) {
		p := h.Predict(total, plan)
		if h.recent().since != 0 {
			p.Recent = new(h.recentEffect(plan))
		}
		r.Plans = append(r.Plans, p)
	}
	if len(r.Plans) > 0 {
		r.Prediction, r.Curve = r.Plans[0], h.curve(r.Plans[0].Change)
	} else {
		r.Prediction = h.Predict(total, c)
	}
	if len(unknown) > 0 {
		r.NeedsWindow = new(h.Predict(total, Change{CompactModelAt: unknown}))
	}
	for _, model := range slices.Sorted(maps.Keys(unknown)) {
		r.Notes = append(slices.Clip(r.Notes), unknownWindowNote(model))
	}
	return r
}

// Pays reports whether the cautious replay saves. Weighted tokens never make up for a loss in
// dollars, or for a move to a model that charges for them.
func (p *Prediction) Pays() bool {
	dollars := (p.CautiousSaving + analyze.OrZero(p.CautiousEstimate)).Rounded(analyze.ShownDecimals)
	return dollars > 0 || dollars == 0 && p.OnModel == nil && analyze.OrZero(p.Weighted).CautiousSaving > 0
}

// Predict replays one change.
func (h *History) Predict(total analyze.Total, c Change) Prediction {
	was, by := &h.recorded, h.outcome(c)
	p := Prediction{
		Change: c, Args: c.Args(), Predicted: total.Spend, Saving: analyze.Dollars(-by.sum(carry.Recorded)), CutResults: by.cuts,
		Compactions: Counts{was.compactions, was.compactions + by.compactions}, Refreshes: Counts{was.refreshes, was.refreshes + by.refreshes},
	}
	p.Steps, p.StepNotes = h.steps(c)
	p.Notes = append(h.notes(c, by), p.StepNotes...)
	saved := h.cautiousSaving(c)
	p.CautiousSaving = analyze.Dollars(saved[carry.Recorded])
	p.Predicted.Merge(&analyze.Spend{Tokens: by.tokens[carry.Recorded], Cost: -p.Saving})
	for _, tokens := range by.tokens[carry.Estimated:] {
		p.Predicted.Merge(&analyze.Spend{Tokens: tokens, Unpriced: tokens.Total})
	}
	estimated, weighed := was.tokens[carry.Estimated].Total > 0, was.tokens[weighted].Total > 0
	row := func(key string, recorded, change amounts) Row {
		r := Row{Key: key, Shift: shift(recorded[carry.Recorded], change[carry.Recorded])}
		if estimated {
			r.Estimate = new(shift(recorded[carry.Estimated], change[carry.Estimated]))
		}
		if weighed {
			r.Weighted = new(tokenShift(recorded[weighted], change[weighted]))
		}
		return r
	}
	if weighed {
		p.Weighted = &TokenEffect{tokenShift(was.sum(weighted), by.sum(weighted)), fromMillions(saved[weighted])}
		p.OnModel = analyze.Known(analyze.Dollars(by.onTarget))
	}
	if estimated {
		p.Estimate = new(shift(float64(total.Estimate.Cost), by.sum(carry.Estimated)))
		p.CautiousEstimate = new(analyze.Dollars(saved[carry.Estimated]))
	}
	for part, name := range partNames {
		p.Parts = append(p.Parts, row(name, was.dollars[part], by.dollars[part]))
	}
	for week, name := range h.weeks {
		if recorded, change := *was.week(week), *by.week(week); recorded != (amounts{}) || change != (amounts{}) {
			p.Weeks = append(p.Weeks, row(cmp.Or(name, analyze.UnknownKey), recorded, change))
		}
	}
	slices.SortFunc(p.Weeks, func(a, b Row) int { return strings.Compare(a.Key, b.Key) })
	if gain := by.saved().worth(h.measure()); gain > 0 && len(h.tapes) > 1 && by.best != nil {
		p.TopSession = &SessionShare{by.best.File, by.bestSaving / gain}
	}
	if p.BreakEven = h.breakEven(c); p.BreakEven != nil {
		p.Doubtful = (c.Compacts() || c.KeepRecent > 0) && analyze.OrZero(h.rereads.PerCompaction) > *p.BreakEven
	}
	return p
}

func (h *History) notes(c Change, by *outcome) (notes []string) {
	note := func(applies func(*model) bool, format string) {
		var keys []string
		for _, m := range h.modelsUnder(c) {
			if applies(m) {
				keys = append(keys, m.key)
			}
		}
		if len(keys) > 0 {
			notes = append(notes, fmt.Sprintf(format, strings.Join(keys, ", ")))
		}
	}
	note(func(m *model) bool { return c.Cache != "" && m.Caching.LongLife == 0 }, "The cache's lifetime is not Pi's to set for %s, so --cache does nothing there.")
	note(func(m *model) bool { return c.Cache != "" && m.Caching.LongLife > 0 && !m.Caching.LongWrites },
		"Sessions do not record the cache's lifetime for %s; the replay takes it to have been short unless hits after long pauses show otherwise.")
	note(func(m *model) bool { return c.Warming != "" && !m.Caching.Warms }, "Pi does not warm the cache of %s, so --warming does nothing there.")
	note(func(m *model) bool { return m.Window > 0 && m.Window <= c.Threshold(m.key) }, "The window of %s is within the threshold, so --compact-at does nothing there.")
	note(func(m *model) bool { return c.Threshold(m.key) > 0 && m.Window == 0 }, "The window of %s is not known: set its reserveTokens to the window less the threshold.")
	note(func(*model) bool { return c.Model != "" }, "Token counts are the recorded ones: %s may count the same text differently, and do the work differently.")
	for _, key := range slices.Sorted(maps.Keys(c.CompactModelAt)) {
		if !slices.ContainsFunc(h.modelsUnder(c), func(m *model) bool { return m.key == key }) {
			notes = append(notes, fmt.Sprintf("No replayed request goes to %s, so its threshold does nothing.", key))
		}
	}
	if c.CapResults > 0 && by.cuts == 0 {
		notes = append(notes, "No result is larger than the cap, errors and skills aside.")
	}
	if len(c.Without) == 0 {
		return notes
	}
	known, removable := serverKeys(h.Names.Known()), h.removable()
	for _, server := range c.Without {
		if !known[calls.ServerKey(server)] {
			notes = append(notes, fmt.Sprintf("No session names MCP server %s; its tools' names suggest it.", server))
		}
		if h.Names.Called(server) {
			notes = append(notes, fmt.Sprintf("MCP server %s was called. The replay drops its declarations and keeps those calls.", server))
		}
		if !removable[calls.ServerKey(server)] {
			notes = append(notes, fmt.Sprintf("MCP server %s declared no tools to the model, so leaving it out saves nothing by itself.", server))
		}
	}
	return notes
}
