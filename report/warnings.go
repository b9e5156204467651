package report

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/analyze/doctor"
	"piscope/internal/record"
	"piscope/render"
)

// unpricedLabel marks the fact in which a view says that tokens have no price.
const unpricedLabel = "Unpriced"

// Untold is the warnings that are left to say beside a view, which is empty for output that is
// no screen. Those about unpriced tokens become one, which comes first so that no cut hides it.
func Untold(warnings []record.Problem, shown render.View) []record.Problem {
	var unpriced, rest []record.Problem
	for _, w := range warnings {
		switch {
		case slices.Contains(shown.Tells, w.Message), slices.Contains(shown.Tells, w.Code):
		case w.Code != record.Unpriced:
			rest = append(rest, w)
		case !slices.ContainsFunc(shown.Blocks, tellsUnpriced):
			unpriced = append(unpriced, w)
		}
	}
	if len(unpriced) > 0 {
		unpriced = []record.Problem{allUnpriced(unpriced)}
	}
	return append(unpriced, rest...)
}

// FoldDamage makes one warning of those about the lines of several files, for a terminal, where a
// history's old damage would push every answer off the screen. explain is the command that says more.
func FoldDamage(warnings []record.Problem, explain string) []record.Problem {
	files := map[string]bool{}
	rest := slices.DeleteFunc(slices.Clone(warnings), func(w record.Problem) bool {
		damaged := w.Line > 0 && doctor.IsDamage(w) && w.Code != record.BadRetro // which only retros looks for
		if damaged {
			files[w.File] = true
		}
		return damaged
	})
	if len(files) < 2 {
		return warnings
	}
	return slices.Insert(rest, 0, record.Problem{Message: fmt.Sprintf("%s have damaged lines; see `%s`", render.Plural(len(files), "file"), explain)})
}

func tellsUnpriced(b render.Block) bool {
	facts, ok := b.(*render.Facts)
	return ok && slices.ContainsFunc(facts.Items, func(f render.Fact) bool { return f.Label == unpricedLabel })
}

// allUnpriced has no place, since the tokens of a warning are those of every file.
func allUnpriced(warnings []record.Problem) record.Problem {
	var models []string
	var tokens int64
	for _, w := range warnings {
		tokens += w.Tokens
		if !slices.Contains(models, w.Model) {
			models = append(models, w.Model)
		}
	}
	return record.Problem{
		Code:    record.Unpriced,
		Message: fmt.Sprintf("%s tokens of %s have no price; the cost leaves them out", render.FormatTokens(tokens), analyze.Listed(models, Phrasing(nil))),
	}
}
