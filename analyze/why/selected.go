package why

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/carry"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/tokenize"
)

// Selected is what some tools cost, how often they were used and how they failed.
type Selected struct {
	record.Selector
	// Rows has each selected tool that was declared or called, costliest first.
	Rows  []ToolCost `json:"rows"`
	Total ToolCost   `json:"total"`
	// Share is Total's part of all spend, by the measure that ranks the sources.
	Share float64 `json:"share"`
	// Failures are grouped as by tools --errors, most frequent first.
	Failures []calls.Failure `json:"failures"`
	// IncompleteNested counts the scripts that made more calls than they list.
	IncompleteNested int64 `json:"incompleteNested"`
}

// A ToolCost is one tool's costs and calls.
type ToolCost struct {
	Name string `json:"name" null:"zero"`
	// SchemaTokens is chars/4 of its latest declaration, and nil if none is recorded.
	SchemaTokens *int64 `json:"schemaTokens"`
	// Declaring is the expense of its schema, and Calling that of its arguments and results.
	Declaring Expense `json:"declaring"`
	Calling   Expense `json:"calling"`
	calls.Stats
	// PassedOn is set for a wrapper whose calls are in the rows of the tools that they reached.
	PassedOn bool `json:"-"`
}

// selected accumulates a Selected.
type selected struct {
	selection *calls.Selection
	owners    *calls.Owners
	tools     *calls.Tools
	costs     analyze.Table[string, toolExpense]
	schemas   map[string]declaration
}

type toolExpense struct{ declaring, calling expense }

func (t *toolExpense) sum() expense {
	sum := t.declaring
	sum.merge(t.calling)
	return sum
}

type declaration struct{ tokens, time int64 }

func newSelected(o Options) *selected {
	s := &selected{selection: o.Only, owners: calls.NewOwners(o.Only), tools: calls.NewTools(o.Redactor, true), schemas: map[string]declaration{}}
	s.tools.Only = o.Only
	return s
}

func (s *selected) add(e *work.Step) {
	s.owners.Add(e)
	for _, t := range analyze.OrZero(e.Prompt).ToolsAdded {
		if !s.selection.Has(t.Name) {
			continue
		}
		if e.Time >= s.schemas[t.Name].time {
			s.schemas[t.Name] = declaration{int64(tokenize.FromUnits(t.Units)), e.Time}
		}
		if e.Counted() {
			s.costs.At(t.Name) // it has a row even if no request carried it
		}
	}
}

// take books a piece if it is a selected tool's.
func (s *selected) take(c *carry.Carried) (taken bool) {
	tool, ok := s.owners.Next(analyze.Origin{Kind: c.Kind, Name: c.Name}, c.Line)
	switch {
	case !ok:
	case c.Kind == analyze.ToolSchema, c.Kind == analyze.MCPSchema:
		s.costs.At(tool).declaring.merge(expenseOf(c))
	default:
		s.costs.At(tool).calling.merge(expenseOf(c))
	}
	return ok
}

func (s *selected) result(total analyze.Total) *Selected {
	used := s.tools.Result(0, 0)
	r := &Selected{Selector: s.selection.Selector, Failures: used.Failures, IncompleteNested: used.IncompleteNested}
	stats := map[string]calls.Stats{}
	for _, row := range used.Rows {
		stats[row.Name] = row.Stats
		s.costs.At(row.Name)
	}
	var all toolExpense
	for name, cost := range s.costs.All {
		row := ToolCost{Name: name, Declaring: cost.declaring.result(), Calling: cost.calling.result(), Stats: stats[name]}
		row.PassedOn = s.selection.Names.IsProxy(name)
		if schema, declared := s.schemas[name]; declared {
			row.SchemaTokens, r.Total.SchemaTokens = &schema.tokens, new(analyze.OrZero(r.Total.SchemaTokens)+schema.tokens)
		}
		all.declaring.merge(cost.declaring)
		all.calling.merge(cost.calling)
		r.Rows = append(r.Rows, row)
	}
	slices.SortFunc(r.Rows, func(a, b ToolCost) int {
		return cmp.Or(total.Measure().LargerFirst(s.costs.At(a.Name).sum().size(), s.costs.At(b.Name).sum().size()), cmp.Compare(a.Name, b.Name))
	})
	r.Total.Declaring, r.Total.Calling, r.Total.Stats = all.declaring.result(), all.calling.result(), used.Total
	r.Share = shareOf(total, all.sum())
	return r
}
