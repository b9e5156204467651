package report

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/why"
	"piscope/render"
)

// whySelected lays out what the selected tools cost, and how they were used.
func whySelected(r why.Result, all bool) render.View {
	s := r.Selected
	v := render.View{Title: "Why", CSV: selectedCSV(r)}
	v.Add(selectedTable(r, all), selectedFacts(r))
	if len(s.Rows) == 0 {
		return v
	}
	const mostFailures = 3
	failures := s.Failures
	if !all {
		failures = failures[:min(len(failures), mostFailures)]
	}
	addFailures(&v, calls.ToolsResult{Total: s.Total.Stats, Failures: failures, FailureCount: new(len(failures))}, true)
	if all {
		v.Add(whyItems(itemsTitle(r), r.Items, r.RankedBy, all))
	}
	closing := rankingText(r) + "Declaring is the schema, and Calling the arguments and results, in every request that carried them. The split is an estimate."
	if s.Total.Unfinished > 0 {
		closing += fmt.Sprintf(" Rates leave out %s.", render.Plural(s.Total.Unfinished, "unfinished call"))
	}
	if s.Total.Nested > 0 {
		closing += fmt.Sprintf(" Counts include %s, whose cost is the script's.", render.Plural(s.Total.Nested, "nested call"))
	}
	if s.IncompleteNested > 0 {
		closing += " A script made more calls than Pi listed, so counts may be low."
	}
	if more := len(s.Failures) - len(failures); more > 0 {
		closing += fmt.Sprintf(" --all has %s of failure.", render.Plural(more, "more kind"))
	}
	v.Say(render.Dim, closing)
	return v
}

// selectedExpense is in tokens sent where those rank.
func selectedExpense(b why.Expense, r why.Result) render.Cell {
	switch {
	case r.Empty():
		return render.Unknown()
	case r.RankedBy == analyze.ByTokens:
		return render.Tokens(b.Tokens).Estimate()
	case b.Tokens == 0:
		return dollars(0).Tone(render.Dim)
	}
	return expenseCost(b, r)
}

func selectedTable(r why.Result, all bool) *render.Table {
	t := &render.Table{More: "--all shows the rest", Empty: "No selected tool was declared or called in this scope.", Columns: []render.Column{
		{Name: "Tool", Fit: render.CutStart, Max: 50}, {Name: "Schema"}, {Name: "Declaring"}, {Name: "Calling"},
		{Name: "Calls"}, {Name: "Errors"}, {Name: "Rate", Drop: 1},
	}}
	if !all {
		t.Top = 12
	}
	cells := func(name string, c why.ToolCost) []render.Cell {
		declaring := selectedExpense(c.Declaring, r)
		if c.SchemaTokens == nil {
			declaring = render.Unknown()
		}
		return []render.Cell{
			render.Text(name), render.Maybe(c.SchemaTokens, render.Tokens).Estimate(), declaring, selectedExpense(c.Calling, r),
			dimZero(c.Calls), dimZero(c.Errors), render.Maybe(c.ErrorRate.Rate, render.Percent),
		}
	}
	for _, row := range r.Selected.Rows {
		line := cells(row.Name, row)
		if len(r.Selected.Rows) > 1 || row.Errors > 0 {
			line[0] = line[0].To(toolLink(row.Name, row.Errors))
		}
		t.Add(line...)
	}
	if len(t.Rows) > 1 {
		t.Total = cells("Total", r.Selected.Total)
	}
	return t
}

func addExpenses(a, b why.Expense) why.Expense {
	return why.Expense{Cost: a.Cost + b.Cost, Estimate: a.Estimate + b.Estimate, Tokens: a.Tokens + b.Tokens}
}

func selectedFacts(r why.Result) *render.Facts {
	s := r.Selected
	if len(s.Rows) == 0 {
		return nil
	}
	amount := func(b why.Expense) string {
		if r.RankedBy == analyze.ByTokens {
			return selectedExpense(b, r).String() + " tokens sent"
		}
		return selectedExpense(b, r).String()
	}
	f := new(render.Facts)
	if !r.Empty() {
		whole := why.Expense{Cost: r.Cost, Estimate: r.Estimate.Cost, Tokens: r.Tokens.Total}
		f.Add("Together", render.Textf("%s, or %s of the total of %s", amount(addExpenses(s.Total.Declaring, s.Total.Calling)), render.Percent(s.Share), amount(whole)))
	}
	var idle, undeclared int64
	var wasted why.Expense
	for _, row := range s.Rows {
		switch {
		case row.SchemaTokens == nil:
			undeclared++
		case row.Calls == 0 && !row.PassedOn:
			idle, wasted = idle+1, addExpenses(wasted, row.Declaring)
		}
	}
	if idle > 0 {
		f.Add("Never called", render.Textf("%s, declared for %s", render.Plural(idle, "tool"), amount(wasted)))
	}
	if undeclared > 0 {
		f.Add("No schema", render.Textf("%s: reached by a script or the proxy tool, or the prompt is not recorded", render.Plural(undeclared, "tool")))
	}
	return f
}

func selectedCSV(r why.Result) *render.Table {
	t := &render.Table{Columns: slices.Concat(render.Keys("name schemaTokens declaringTokens declaringCost declaringEstimatedCost callingTokens callingCost callingEstimatedCost"), callColumns())}
	cells := func(b why.Expense) []render.Cell {
		return []render.Cell{render.Tokens(b.Tokens), recordedCost(b, r), dollars(b.Estimate)}
	}
	for _, row := range r.Selected.Rows {
		name := []render.Cell{render.Text(row.Name), render.Maybe(row.SchemaTokens, render.Tokens)}
		t.Add(slices.Concat(name, cells(row.Declaring), cells(row.Calling), callCells(row.Stats))...)
	}
	return t
}
