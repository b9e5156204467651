package analyze

import (
	"cmp"
	"fmt"

	"piscope/internal/record"
)

// A Ledger explains a total: it is Recorded − Copies + Delegated.
type Ledger struct {
	// Recorded is the sum of Pi's own figure for each file.
	Recorded Spend `json:"recorded"`
	// Copies is what Recorded holds more than once.
	Copies Spend `json:"copies"`
	// Delegated is what Pi's figure leaves out.
	Delegated Spend `json:"delegated"`
}

// A Total is spend with each request counted once, and how it was reached.
type Total struct {
	Spend
	Estimate Estimate `json:"estimate"`
	Ledger   Ledger   `json:"ledger"`
	// Uncounted is usage seen in a place that no rule covers. It is in no total.
	Uncounted Spend `json:"uncounted"`
	// FirstUncounted is the first entry with any.
	FirstUncounted record.Position `json:"-"`
}

// Totals accumulates the Total that every report on spend shares.
type Totals struct {
	total    Total
	unpriced Table[string, unpricedUse]
}

type unpricedUse struct {
	tokens int64
	first  record.Position
}

// Add counts one entry.
func (t *Totals) Add(e *record.Entry) {
	if e.HasUsage && !e.Filtered {
		t.total.Ledger.Recorded.Add(&e.Usage)
		if e.Copy {
			t.total.Ledger.Copies.Add(&e.Usage)
		} else if len(e.Runs) > 0 || e.Pooled { // the first charge is what no sub-agent's own record has
			t.total.Ledger.Copies.Add(new(e.Usage.Minus(&e.Charges[0].Usage)))
		}
	}
	if e.Uncounted != nil {
		t.total.Uncounted.Add(e.Uncounted)
		t.total.FirstUncounted = cmp.Or(t.total.FirstUncounted, e.Position())
	}
	for i := range e.Charges {
		c := &e.Charges[i]
		t.total.Add(&c.Usage)
		t.total.Estimate.Add(c)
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
func (t *Totals) Result() Total { return t.total }

// Problems has a warning for each model with unpriced tokens, at the first such call.
func (t *Totals) Problems() []record.Problem {
	var problems []record.Problem
	for model, use := range t.unpriced.All {
		problems = append(problems, record.Problem{
			Code: record.Unpriced, File: use.first.File, Line: use.first.Line,
			Message: fmt.Sprintf("%d tokens of %s have no price; the cost leaves them out", use.tokens, model),
		})
	}
	return problems
}
