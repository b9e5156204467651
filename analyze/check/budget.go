package check

import (
	"cmp"
	"fmt"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
)

// Budgets are limits on a run. A nil one is not checked.
type Budgets struct {
	Cost, Tokens, PromptTokens, ToolErrorRate, CacheMisses *float64
	// Context is in tokens, and ContextShare a fraction of the window.
	Context, ContextShare *float64
	// Require and Forbid name tools that must and must not be called; * matches any text.
	Require, Forbid []string
	// Completed asks that each session ended with a finished reply.
	Completed bool
}

// Result is the verdict on a run.
type Result struct {
	Passed  bool          `json:"passed"`
	Budgets []Verdict     `json:"budgets"`
	Golden  *GoldenResult `json:"golden"`
	// Selection narrows the golden file, max-prompt-tokens and max-tool-error-rate.
	Selection *record.Selector `json:"selection"`
	// Undeclared is the selected servers that have no tool declared, unless Golden tells of them.
	Undeclared []string `json:"-"`
}

// GoldenResult is the comparison with a golden file, or what updating it changed.
type GoldenResult struct {
	File      string       `json:"file"`
	Updated   bool         `json:"updated"`
	Passed    bool         `json:"passed"`
	Parts     []string     `json:"parts"`
	Tolerance float64      `json:"tolerance"`
	Compared  int          `json:"comparedCount"`
	Moved     []Difference `json:"moved"`
	// Unjudged says why the run could not be compared.
	Unjudged *string `json:"unjudged"`
}

// A Verdict is one budget, judged. One that cannot be judged does not pass.
type Verdict struct {
	Budget string   `json:"budget"` // its flag, without the dashes
	Tool   string   `json:"tool" null:"zero"`
	Unit   Unit     `json:"unit"`
	Limit  float64  `json:"limit"`
	Actual *float64 `json:"actual"`
	Passed bool     `json:"passed"`
	// Unjudged says why it could not be judged.
	Unjudged *string `json:"unjudged"`
	// Reason says what broke it, where the figures do not.
	Reason *string `json:"reason"`
}

// noise is what sums of floats may be off by.
const noise = 1e-9

// A checker holds what budgets are judged against.
type checker struct {
	ProfileFacts
	// gap is why the input may hold more than was counted, or empty.
	gap      string
	verdicts []Verdict
	// open counts the calls with no outcome, and noPrompt is why the prompt has no size.
	open     int64
	noPrompt string
}

// Judge checks each budget.
func Judge(b Budgets, f ProfileFacts, problems []record.Problem) []Verdict {
	c := checker{ProfileFacts: f, gap: InputGap(f, problems), open: f.Evidence.calls.open}
	if f.Selected != nil {
		c.narrow()
	}
	s := f.Stats
	seen := f.Evidence
	noTokens := cmp.Or(when(s.Empty(), "no reply reports any usage"), seen.noTokens, seen.agents.hiddenSpend())
	c.atMost("max-cost", InDollars, b.Cost, asAmount(s.KnownCost()), cmp.Or(noTokens, when(s.Unpriced > 0, fmt.Sprintf("%d tokens have no price", s.Unpriced))))
	c.atMost("max-tokens", InTokens, b.Tokens, new(float64(s.Tokens.Total)), noTokens)
	estimated := when(f.Peaks.Estimate > 0, fmt.Sprintf("the server reports no prompt tokens; the context reached an estimated %d (chars/4)", f.Peaks.Estimate))
	noContext := cmp.Or(estimated, when(f.Peaks.Context == 0, "no reply measured the context"), seen.noTokens, seen.onlyTotals)
	c.atMost("max-context", InTokens, b.Context, asFloat(analyze.Known(f.Peaks.Context)), noContext)
	noWindow := when(f.Peaks.UnknownWindow != "", "the window of "+f.Peaks.UnknownWindow+" is unknown; give --window")
	c.atMost("max-context", InRate, b.ContextShare, f.Peaks.Share, cmp.Or(noContext, noWindow))
	c.atMost("max-prompt-tokens", InTokens, b.PromptTokens, asFloat(analyze.Known(c.Peaks.Prompt)),
		cmp.Or(seen.onlyTotals, when(f.Peaks.WithoutPrompt || f.Peaks.Prompt == 0, "the prompt is not recorded, as before Pi 0.86"), c.noPrompt))
	rate := c.Tools.Total.ErrorRate
	unlisted := when(f.Tools.IncompleteNested > 0, "a script made more calls than Pi listed")
	c.atMost("max-tool-error-rate", InRate, b.ToolErrorRate, rate.Rate,
		cmp.Or(unlisted, when(rate.Of == 0, "no tool call finished"), c.openCalls(b.ToolErrorRate)))
	c.atMost("max-cache-misses", InCount, b.CacheMisses, new(float64(f.Cache.MissCount)),
		cmp.Or(when(f.Peaks.Context == 0, "no request has usage of its own"), seen.noTokens, seen.onlyTotals))
	for _, tool := range b.Forbid {
		c.forbid(tool, unlisted)
	}
	for _, tool := range b.Require {
		c.require(tool, unlisted)
	}
	if b.Completed {
		c.completed()
	}
	return c.verdicts
}

func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

// InputGap says why the input may hold more than was counted, or is empty. No budget
// passes on such input, and no golden file is written or matched.
func InputGap(f ProfileFacts, problems []record.Problem) string {
	if f.Stats.SessionCount == 0 {
		return "there are no sessions"
	}
	for _, p := range problems {
		switch p.Code {
		case record.BrokenLine, record.CutLine, record.LineTooLong, record.TooDeep, record.MissingUsage, record.BadUsage,
			record.MissingParent, record.MissingTime, record.Unreadable, record.UnknownFormat, record.IncompleteTrace, record.MoreWarnings:
			return fmt.Sprintf("part of the input is missing (%s in %s)", p.Code, p.File)
		}
	}
	return cmp.Or(f.Evidence.cut, when(f.Stats.Messages.Assistant == 0 && f.Stats.Empty(), "the sessions have no replies"))
}

// atMost judges an upper limit. What is known can exceed it even when the rest is not.
func (c *checker) atMost(budget string, unit Unit, limit, actual *float64, unknown string) {
	if limit == nil {
		return
	}
	v := Verdict{Budget: budget, Unit: unit, Limit: *limit, Actual: actual}
	if actual == nil || *actual <= *limit+noise {
		v.Unjudged = analyze.Known(cmp.Or(c.gap, unknown))
		v.Passed = v.Unjudged == nil
	}
	c.verdicts = append(c.verdicts, v)
}

// completed counts the sessions that did not end with a finished reply. A
// sub-agent's end is for its parent to deal with.
func (c *checker) completed() {
	var runs, unfinished float64
	var reason string
	for _, g := range c.Agents {
		if g.File == nil || !g.Listed || g.Relation == spend.RelationSubagent || g.File.TotalsOnly {
			continue
		}
		runs++
		if analyze.OrZero(g.Status) != record.Completed {
			unfinished++
			reason = cmp.Or(reason, g.File.File+": "+analyze.OrZero(g.Reason))
		}
	}
	c.atMost("require-completed", InCount, new(0.0), &unfinished, cmp.Or(c.Evidence.onlyTotals, when(runs == 0, "there are only sub-agents")))
	c.last().Reason = analyze.Known(reason)
}

func (c *checker) last() *Verdict { return &c.verdicts[len(c.verdicts)-1] }
