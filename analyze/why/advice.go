package why

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/whatif"
	"piscope/internal/record"
)

// Advice is one thing to change. Savings overlap, so they are never added up.
type Advice struct {
	// Rule is an id that scripts match on. Subject is the server, tool, file or cause.
	Rule     string `json:"rule"`
	Subject  string `json:"subject" null:"zero"`
	Evidence string `json:"evidence"`
	Step     string `json:"step"`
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
	Tokens         int64            `json:"estimatedTokens"`
	File           *string          `json:"file"`
	Line           *int             `json:"line"`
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
	c.largeResults()
	c.unusedCaches(cached.Unused)
	c.cacheLosses(cached.Losses)
	c.crowdedContext()
	c.repeatedFailures()
	c.memoryFiles()
	slices.SortStableFunc(c.list, func(a, b Advice) int {
		return cmp.Or(cmp.Compare(b.stake(), a.stake()), cmp.Compare(b.Tokens, a.Tokens))
	})
	return c.list
}

// stake ranks advice. It adds an estimate to a cost, and so is never shown.
func (a *Advice) stake() analyze.Dollars {
	return analyze.OrZero(a.Saving) + analyze.OrZero(a.UnpricedSaving)
}

// advise adds a rule of thumb.
func (c *tipList) advise(rule, subject string, stake expense, at record.Position, step, format string, args ...any) {
	c.list = append(c.list, Advice{
		Rule: rule, Subject: subject, Evidence: fmt.Sprintf(format, args...), Step: step, Basis: RuleOfThumb,
		Saving: analyze.Known(stake.cost), UnpricedSaving: analyze.Known(stake.estimate), Tokens: int64(math.Round(stake.sent)),
		File: analyze.Known(at.File), Line: analyze.Known(at.Line),
	})
}

// replayed adds a tip whose saving is that of a prediction.
func (c *tipList) replayed(rule, subject string, p *whatif.Prediction, at record.Position, step, format string, args ...any) {
	stake := expense{p.Saving, analyze.OrZero(p.Estimate).Saving, float64(c.total.Tokens.Total - p.Predicted.Tokens.Total)}
	c.advise(rule, subject, stake, at, step, format, args...)
	tip := &c.list[len(c.list)-1]
	tip.Basis, tip.Whatif = Replayed, p.Args
	if c.say.Command != nil {
		tip.Command = new(c.say.Command("whatif", nil, p.Args...))
	}
}

func (e *evidence) at() record.Position {
	return record.Position{File: e.worst.Session.File, Line: e.worst.Line}
}

// worstLabel starts the only part of any evidence that quotes a session.
const worstLabel = "The worst: "

func (c *tipList) largeResults() {
	worst := func(e *evidence) string {
		item := itemOf(&e.worst, c.options.Redactor)
		return worstLabel + fmt.Sprintf("%s, %s tokens in %s", cmp.Or(analyze.CutSubject(c.options.Redactor, item.Subject, 50), "the one on line "+strconv.Itoa(item.Line)),
			c.say.Tokens(item.Tokens), c.say.Plural(int64(e.worst.Requests), "request"))
	}
	for tool, e := range c.oversized.All {
		step := "Ask for less in each call, or call it from a codemode script that returns only what matters."
		switch record.ActionOf(tool) {
		case record.Read:
			step = "Say in AGENTS.md to search large files first, and to read them with offset and limit."
		case record.Shell:
			step = "Say in AGENTS.md to pipe long output through tail or grep, or to send it to a file."
		}
		c.advise("oversized-result", tool, e.expense, e.at(), step, "%s of %s had %s tokens or more. %s.",
			c.say.Plural(int64(e.count), "result"), tool, c.say.Tokens(oversizedTokens), worst(e))
	}
	if e := &c.rereads; e.count > 0 {
		c.advise("reread", "read", e.expense, e.at(), "Say in AGENTS.md not to read a file again unless it has changed.",
			"%s returned what was still in the context. %s.", c.say.Plural(int64(e.count), "read"), worst(e))
	}
}

func (c *tipList) crowdedContext() {
	if e := &c.crowded; e.count > 0 {
		c.advise("near-limit", "", e.expense, e.at(), `Run /compact between tasks, or raise "compaction.reserveTokens" in settings.json so that Pi compacts sooner.`,
			"%s ran with the window at least 80%% full, up to %d in a row.", c.say.Plural(int64(e.count), "request"), e.requests)
	}
}

func (c *tipList) repeatedFailures() {
	const most = 3
	alike := slices.DeleteFunc(c.failures.Result(0, 0).Failures, func(f calls.Failure) bool { return !f.Alike || f.Count < manyFailures })
	for _, f := range analyze.First(alike, most) {
		share := float64(f.Count-1) / float64(max(c.requests, 1)) // each repeat takes one more average request
		c.advise("repeated-failure", f.Tool, c.replies.times(min(share, 1)), f.Position,
			"Fix the cause, or say in AGENTS.md what works instead. `piscope tools --errors` shows the message.",
			"%s failed in the same way %s.", f.Tool, c.say.Plural(f.Count, "time"))
	}
}

func (c *tipList) memoryFiles() {
	for o, e := range c.standing.All {
		share, _ := shareOf(c.total, e.expense)
		if o.Kind == analyze.MemoryFile && e.worst.Tokens >= memoryTokens && share >= memoryShare {
			c.advise("large-memory-file", o.Name, e.times(0.5), e.at(),
				"Move what is seldom needed into a skill, which is read only on demand. The saving is for halving it.",
				"%s is %s tokens in every request, and %s of the total.", o.Name, c.say.Tokens(int64(math.Round(e.worst.Tokens))), c.say.Percent(share))
		}
	}
}
