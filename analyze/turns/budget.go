package turns

import "strings"

// A budget keeps all of a Reader's text within a number of bytes. Whenever there
// is too much it folds every text further, so that each keeps its start and its end.
type budget struct {
	texts []budgeted
	bytes int
	cuts  int // how often the folds have been narrowed
}

type budgeted struct {
	*Text
	fold  Fold // before any narrowing
	whole extent
}

// add folds text, which is masked and trimmed, and makes room for it within limit.
func (b *budget) add(text string, fold Fold, limit int) *Text {
	t := budgeted{&Text{Start: text}, fold, extentOf(text)}
	b.keep(t)
	b.texts = append(b.texts, t)
	for b.bytes > limit && b.cuts < mostCuts {
		b.cuts, b.bytes = b.cuts+1, 0
		for _, t := range b.texts {
			b.keep(t)
		}
	}
	return t.Text
}

func (b *budget) keep(t budgeted) {
	*t.Text = t.fold.narrowed(b.cuts).cut(*t.Text, t.whole)
	t.Start, t.End = strings.Clone(t.Start), strings.Clone(t.End) // or they would hold the whole in memory
	b.bytes += len(t.Start) + len(t.End)
}

// mostCuts is enough to bring any Fold in use down to a character at each end.
const mostCuts = 40

// narrowed takes a quarter of the lines at each cut, and of the width once a line is left at each end.
func (f Fold) narrowed(cuts int) Fold {
	less := func(n int) int { return max(n*3/4, min(n, 1)) }
	for range cuts {
		if f.Start <= 1 && f.End <= 1 {
			f.Width = less(f.Width)
		}
		f.Start, f.End = less(f.Start), less(f.End)
	}
	return f
}
