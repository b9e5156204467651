package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// context judges the fullest context, and says apart which cannot be judged.
func (d diagnosis) context() []Finding {
	var counts LevelCounts
	var measured, unknown []ContextUse
	for _, use := range d.Contexts {
		counts.add(use.level())
		if use.level() == analyze.Unknown {
			unknown = append(unknown, use)
		} else {
			measured = append(measured, use)
		}
	}
	var found []Finding
	if len(measured) > 0 {
		fullest := slices.MaxFunc(measured, func(a, b ContextUse) int { return cmp.Compare(a.share(), b.share()) })
		found = append(found, d.fullestContext(fullest, counts))
	}
	if len(unknown) > 0 {
		found = append(found, d.unknownContext(unknown[len(unknown)-1], counts.Unknown))
	}
	return found
}

func (d diagnosis) fullestContext(use ContextUse, counts LevelCounts) Finding {
	size := fmt.Sprintf("%s full (%s of %s tokens)", d.say.Percent(use.share()), d.say.Tokens(use.Tokens), d.say.Tokens(use.Window))
	if use.Estimated {
		size = fmt.Sprintf("about %s full (an estimated %s of %s tokens, as the server reports no prompt tokens)",
			d.say.Percent(use.share()), d.say.Tokens(use.Tokens), d.say.Tokens(use.Window))
	}
	f := finding("context", use.level(), "The context was %s at the last reply.", size)
	if len(d.Contexts) > 1 {
		f.Message = fmt.Sprintf("%s ended at 90%% of the window or more, %s at 80%% or more and %s below. The fullest was %s.",
			d.say.Plural(counts.Warn, "session"), d.say.Count(counts.Info), d.say.Count(counts.OK), size)
	}
	if f.Level == analyze.OK {
		return f
	}
	return f.advise("Run /compact in Pi before going on, or start a new session.").
		see(d.say.Command("context", use.Session)).at(record.Position{File: use.Session.File, Line: use.Line})
}

func (d diagnosis) unknownContext(use ContextUse, sessions int64) Finding {
	var why, advice string
	switch {
	case use.Outdated != "":
		why = "no reply has measured it since a " + use.Outdated
	case use.Tokens == 0:
		why = "no reply has measured it"
	case use.WindowSource == analyze.WindowFromRequests:
		why = fmt.Sprintf("%s took %s tokens, more than its listed window", use.Model, d.say.Tokens(use.Window))
		advice = "Pass --window N, or set contextWindow in models.json."
	default:
		why = fmt.Sprintf("the window of %s is not known", cmp.Or(use.Model, "the model"))
		advice = "Pass --window N, or set contextWindow in models.json."
	}
	f := finding("context", analyze.Unknown, "Context use is unknown: %s.", why)
	if len(d.Contexts) > 1 {
		f.Message = fmt.Sprintf("Context use is unknown in %s. In the latest, %s.", d.say.Plural(sessions, "session"), why)
	}
	return f.advise(advice).see(d.say.Command("context", use.Session))
}
