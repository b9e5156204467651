package why

import (
	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/analyze/review"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// The thresholds of the rules. docs/why.md gives them in words.
const (
	manyRequests = 20
	manyFailures = 4
	manyMisses   = 3
	unusedShare  = 0.01
)

// An adviser gathers the evidence that the rules judge.
type adviser struct {
	// struggles and recurring come from review's analysis.
	struggles []review.Struggle
	recurring []review.Recurring
	// schemas is what each tool's declaration cost.
	schemas  analyze.Table[analyze.Origin, evidence]
	replies  expense
	requests int
}

// evidence is what some declarations cost, with the costliest to point at.
type evidence struct {
	expense
	requests int
	worst    expense
	at       record.Position
}

func (e *evidence) point(worst expense, at record.Position) {
	if analyze.ByCost.LargerFirst(worst.size(), e.worst.size()) < 0 {
		e.worst, e.at = worst, at
	}
}

func (a *adviser) add(e *work.Step) {
	if e.Repeat || !e.SentContext() || !e.Counted() {
		return
	}
	paid := expense{cost: analyze.Dollars(e.Usage.Dollars()), sent: float64(e.Usage.Tokens())}
	if len(e.Charges) > 0 {
		paid.estimate = analyze.Dollars(e.Charges[0].Estimate.Total)
	}
	a.requests++
	a.replies.merge(paid)
}

func (a *adviser) carried(c *carry.Carried) {
	if c.Kind == analyze.ToolSchema || c.Kind == analyze.MCPSchema {
		e := a.schemas.At(analyze.Origin{Kind: c.Kind, Name: c.Name})
		e.merge(expenseOf(c))
		e.requests += c.Requests
		e.point(expenseOf(c), record.Position{File: c.Session.File, Line: c.Line})
	}
}
