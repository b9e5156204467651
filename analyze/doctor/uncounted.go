package doctor

import (
	"cmp"
	"fmt"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

type uncountedUse struct {
	analyze.Spend
	first record.Position
}

func (d *Examiner) followUncounted(e *work.Step) {
	if e.Uncounted == nil {
		return
	}
	place := "entries of type " + cmp.Or(e.Subtype, string(e.Kind))
	if e.Role == record.ToolResult {
		place = "results of " + e.Tool
	} else if e.Role != "" {
		place = cmp.Or(e.Subtype, string(e.Role)) + " messages"
	}
	use := d.facts.Uncounted.At(place)
	use.Add(e.Uncounted)
	use.first = cmp.Or(use.first, e.Position())
}

// uncounted has a finding for each of the first few sorts of entry, at its first instance.
func (d diagnosis) uncounted() []Finding {
	var found []Finding
	for place, use := range d.Uncounted.All {
		found = append(found, finding("uncounted", analyze.Info, "No rule covers the usage in %s: %s, in no total.", place, d.say.Plural(use.Tokens.Total, "token")).
			advise("Totals are too low by this much, unless it repeats spend that is recorded elsewhere.").at(use.first))
	}
	if more := len(found) - analyze.MostNamed; more > 0 {
		found[analyze.MostNamed-1].Message += fmt.Sprintf(" There is some in %s.", d.say.Plural(int64(more), "more place"))
	}
	return analyze.First(found, analyze.MostNamed)
}
