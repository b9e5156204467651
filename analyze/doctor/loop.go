package doctor

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/analyze/review"
	"piscope/internal/record"
)

// loops has a finding for the struggles and for each of the costliest loops, and always has one.
func (d diagnosis) loops() []Finding {
	found := append(d.exactLoops(), d.struggles()...)
	switch {
	case len(found) > 0:
		return found
	case len(d.Contexts) == 0:
		return []Finding{finding("loop", analyze.Unknown, "There are no calls to compare.").advise("Choose a session.")}
	case d.Loops.Compared == 0 && (d.Loops.Textless > 0 || len(d.Exports) > 0):
		return []Finding{finding("loop", analyze.Unknown, "The calls' arguments or results are not here as text, so a loop cannot be told.").
			advise("If this is an export, check the session file.")}
	}
	return []Finding{finding("loop", analyze.OK, "No calls went round in a loop.")}
}

var struggleWords = map[review.StruggleKind]string{
	review.CommandStruggle: "a call failed", review.EditStruggle: "an edit failed",
	review.CheckStruggle: "a check stayed red", review.UserStruggle: "the user stopped or corrected the agent",
}

// struggles leaves out those that a loop tells of, and a provider's, whose errors have their own check.
func (d diagnosis) struggles() []Finding {
	looped := map[*record.Session][]int{}
	for _, l := range d.Loops.Found {
		looped[l.Session] = append(looped[l.Session], l.Line)
	}
	struggles := slices.DeleteFunc(slices.Clone(d.Struggles), func(s review.Struggle) bool {
		lines := looped[s.Source]
		next, _ := slices.BinarySearch(lines, s.Line)
		return s.Kind == review.ProviderStruggle || s.Kind != review.UserStruggle && next < len(lines) && lines[next] <= s.EndLine
	})
	if len(struggles) == 0 {
		return nil
	}
	var spend analyze.Spend
	for i := range struggles {
		spend.Merge(&struggles[i].Spend)
	}
	worst, which := struggles[0], "In the costliest, "
	if len(struggles) == 1 {
		which = "In it, "
	}
	return []Finding{finding("loop", analyze.Warn, "%s %s. %s%s %s.", d.say.Plural(int64(len(struggles)), "struggle"), d.spent(spend),
		which, struggleWords[worst.Kind], d.say.Plural(int64(worst.Failures), "time")).
		advise("See what stood in the way, and what got past it.").at(worst.Position).see(d.say.Command("review", worst.Source))}
}

func (d diagnosis) exactLoops() []Finding {
	loops := slices.Clone(d.Loops.Found)
	slices.SortStableFunc(loops, func(a, b review.Loop) int { return analyze.CostlierFirst(a.Spend, b.Spend) })
	var found []Finding
	for _, l := range analyze.First(loops, analyze.MostNamed) {
		what := fmt.Sprintf("The model called %s %d times in a row", d.list(l.Tools), l.Laps)
		if l.Cycle > 1 {
			what = fmt.Sprintf("A cycle of %d requests ran %d times in a row, calling %s", l.Cycle, l.Laps, d.list(l.Tools))
		}
		found = append(found, finding("loop", analyze.Warn, "%s, with the same arguments and results. %s %s.",
			what, d.say.Plural(l.Repeats, "repeated request"), d.spent(l.Spend)).
			advise("See what the model was stuck on, and say in AGENTS.md what to do instead. To wait for something, use one command that blocks.").
			at(record.Position{File: l.Session.File, Line: l.Line}).see(d.say.Show(l.Session, l.Line)))
	}
	if rest := loops[len(found):]; len(rest) > 0 {
		var spend analyze.Spend
		for i := range rest {
			spend.Merge(&rest[i].Spend)
		}
		found[len(found)-1].Message += fmt.Sprintf(" %s %s.", d.say.Plural(int64(len(rest)), "more loop"), d.spent(spend))
	}
	return found
}

// spent completes a sentence with what something cost, as far as that is known.
func (d diagnosis) spent(s analyze.Spend) string {
	switch {
	case s.Empty():
		return "recorded no usage"
	case s.KnownCost() == nil:
		return "used " + d.say.Tokens(s.Unpriced) + " tokens that have no price"
	case s.Unpriced > 0:
		return "cost " + d.say.Cost(s.Cost) + " and " + d.say.Tokens(s.Unpriced) + " tokens that have no price"
	}
	return "cost " + d.say.Cost(s.Cost)
}
