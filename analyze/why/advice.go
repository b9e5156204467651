package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/review"
	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// Advice is one thing to change. Savings overlap, so they are never added up.
type Advice struct {
	// Rule is an id that scripts match on. Subject is the server, tool, file or cause.
	Rule     string `json:"rule"`
	Subject  string `json:"subject" null:"zero"`
	Evidence string `json:"evidence"`
	// Step has a line for each file to change, and for each note on what would undo that.
	Step string `json:"step"`
	// Pastes and Notes are the parts of a Step that whatif worded.
	Pastes []whatif.Step `json:"-"`
	Notes  []string      `json:"-"`
	// Basis is "replay" for a saving that whatif gives with the arguments in Whatif,
	// net of what the change costs. Otherwise it is "ruleOfThumb".
	Basis  string   `json:"basis"`
	Whatif []string `json:"whatif"`
	// Command runs that replay on the same input.
	Command *string `json:"command"`
	// Saving is nil when what is at stake has no recorded price. UnpricedSaving is for
	// such tokens at list prices, and nil without any.
	Saving         *analyze.Dollars `json:"estimatedSaving"`
	UnpricedSaving *analyze.Dollars `json:"unpricedSaving"`
	// CautiousSaving and CautiousUnpricedSaving are what is left of those if the agent pays to
	// get back the context that the change drops. They are nil for a rule of thumb.
	CautiousSaving         *analyze.Dollars `json:"cautiousSaving"`
	CautiousUnpricedSaving *analyze.Dollars `json:"cautiousUnpricedSaving"`
	// Weighted is what a replay saves of tokens with no estimate either, or nil.
	Weighted *whatif.TokenEffect `json:"weightedTokens"`
	Tokens   int64               `json:"estimatedTokens"`
	File     *string             `json:"file"`
	Line     *int                `json:"line"`
}

// The bases of a saving.
const (
	Replayed    = "replay"
	RuleOfThumb = "ruleOfThumb"
)

// A tipList words the advice.
type tipList struct {
	*adviser
	history *whatif.History
	total   analyze.Total
	say     analyze.Phrasing
	list    []Advice
}

func (a *adviser) result(history *whatif.History, cached *cache.Result, total analyze.Total, say analyze.Phrasing) []Advice {
	c := tipList{adviser: a, history: history, total: total, say: say}
	c.settings()
	c.unusedServers()
	c.unusedTools()
	c.unusedCaches(cached.Unused)
	c.cacheLosses(cached.Losses)
	c.repeatedFailures()
	by, weight := total.Measure(), whatif.MeanWeight(total.Tokens)
	slices.SortStableFunc(c.list, func(a, b Advice) int {
		return cmp.Or(cmp.Compare(b.stake(by, weight), a.stake(by, weight)), cmp.Compare(b.stake(analyze.ByCost, 0), a.stake(analyze.ByCost, 0)), cmp.Compare(b.Tokens, a.Tokens))
	})
	return c.list
}

// stake ranks advice, by the cautious figures where there are any. By cost it adds an estimate, and so is never shown.
// Tokens that were not replayed take the mean weight, except those that missed the cache, which weigh about 1.
func (a *Advice) stake(by analyze.Measure, meanWeight float64) float64 {
	estimate := analyze.OrZero(cmp.Or(a.CautiousUnpricedSaving, a.UnpricedSaving))
	size := analyze.Size{Cost: analyze.OrZero(cmp.Or(a.CautiousSaving, a.Saving)) + estimate, Estimate: estimate, Tokens: float64(a.Tokens)}
	if a.Weighted != nil {
		size.Tokens = float64(a.Weighted.CautiousSaving)
	} else if !strings.Contains(a.Rule, "cache") {
		size.Tokens *= meanWeight
	}
	return by.Of(size)
}

// advise adds a rule of thumb.
func (c *tipList) advise(rule, subject string, stake expense, at record.Position, step, format string, args ...any) {
	c.list = append(c.list, Advice{
		Rule: rule, Subject: subject, Evidence: fmt.Sprintf(format, args...), Step: step, Basis: RuleOfThumb,
		Saving: analyze.Known(stake.cost), UnpricedSaving: analyze.Known(stake.estimate), Tokens: int64(math.Round(stake.sent)),
		File: analyze.Known(at.File), Line: analyze.Known(at.Line),
	})
}

// repeatedFailures gives the obstacles that were met most often, in one struggle or across sessions.
func (c *tipList) repeatedFailures() {
	const most = 3
	type repeated struct {
		tool, across string
		times        int
		at           record.Position
		session      *record.Session // nil for an obstacle of several
	}
	var all []repeated
	recurs := map[string]bool{}
	for _, r := range c.recurring {
		recurs[r.Obstacle] = true
		all = append(all, repeated{r.Tool, " in " + c.say.Plural(int64(r.Sessions), "session"), r.Failures, r.Position, nil})
	}
	for _, s := range c.struggles {
		if (s.Kind == review.CommandStruggle || s.Kind == review.CheckStruggle) && !recurs[s.Obstacle] {
			all = append(all, repeated{s.Tool, "", s.Repeats, s.Position, s.Source})
		}
	}
	all = slices.DeleteFunc(all, func(r repeated) bool { return r.times < manyFailures })
	slices.SortFunc(all, func(a, b repeated) int {
		return cmp.Or(cmp.Compare(b.times, a.times), cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Line, b.at.Line))
	})
	for _, r := range analyze.First(all, most) {
		share := float64(r.times-1) / float64(max(c.requests, 1)) // each repeat takes one more average request
		reader := "A review"
		if c.say.Command != nil {
			reader = "`" + c.say.Command("review", r.session) + "`"
		}
		c.advise("repeated-failure", r.tool, c.replies.times(min(share, 1)), r.at,
			"Fix the cause, or say in AGENTS.md what works instead. "+reader+" shows the message and what got past it.",
			"%s failed in the same way %s%s.", r.tool, c.say.Plural(int64(r.times), "time"), r.across)
	}
}
