package work

import (
	"cmp"
	"fmt"

	"piscope/analyze"
	"piscope/internal/record"
)

// Totals accumulates the Total that every report on spend shares.
type Totals struct {
	total    analyze.Total
	unpriced analyze.Table[string, unpricedUse]
}

type unpricedUse struct {
	tokens int64
	first  record.Position
}

// Add counts one entry.
func (t *Totals) Add(e *Step) {
	if e.HasUsage && !e.Filtered {
		recorded := e.Recorded()
		t.total.Ledger.Recorded.Add(&recorded)
		if e.Copy {
			t.total.Ledger.Copies.Add(&recorded)
		} else if len(e.Runs) > 0 || e.Pooled { // the first charge is what no sub-agent's own record has
			t.total.Ledger.Copies.Add(new(recorded.Minus(&e.Charges[0].Usage)))
		}
	}
	if e.Uncounted != nil {
		t.total.Uncounted.Add(e.Uncounted)
		t.total.FirstUncounted = cmp.Or(t.total.FirstUncounted, e.Position())
	}
	if e.FailedRequest() {
		t.total.FailedRequests++
	}
	for c := range e.Requests {
		t.total.Requests++
		t.total.Add(&c.Usage)
		t.total.Estimate.Add(c.Charge)
		if c.Source == record.FromDelegated {
			t.total.Ledger.Delegated.Add(&c.Usage)
		}
		if !c.Usage.Priced() && !c.Usage.Empty() {
			use := t.unpriced.At(c.Model)
			if use.tokens == 0 {
				use.first = e.Position()
			}
			use.tokens += c.Usage.Tokens()
		}
	}
}

// End does nothing: totals run across sessions.
func (t *Totals) End(*record.Session) {}

// Result is the total so far.
func (t *Totals) Result() analyze.Total { return t.total }

// Problems has a warning for each model with unpriced tokens, at the first such request.
func (t *Totals) Problems() []record.Problem {
	var problems []record.Problem
	for model, use := range t.unpriced.All {
		problems = append(problems, record.Problem{
			Code: record.Unpriced, File: use.first.File, Line: use.first.Line, Model: model, Tokens: use.tokens,
			Message: fmt.Sprintf("%d tokens of %s have no price; the cost leaves them out", use.tokens, model),
		})
	}
	return problems
}
