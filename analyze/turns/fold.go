package turns

import (
	"strings"
	"unicode/utf8"
)

// Text is masked text, perhaps with its middle left out.
type Text struct {
	Start string `json:"start"`
	// Omitted counts the characters between Start and End, and OmittedLines the
	// whole lines among them. If there are none, Start is all the text.
	Omitted      int    `json:"omitted" null:"zero"`
	OmittedLines int    `json:"omittedLines" null:"zero"`
	End          string `json:"end" null:"zero"`
}

// A Fold is how much of a long text to keep: so many lines of its start and of
// its end, each part of at most Width characters for every line allowed. The zero Fold keeps all.
type Fold struct{ Start, End, Width int }

// Folds has a Fold for each kind of text.
type Folds struct {
	// Prose is prompts and replies, and Aside thinking, summaries and the like.
	Prose, Aside, Arguments, Output, Failure Fold
}

// Trim takes blank ends off a text, and keeps the indent of its first line.
func Trim(text string) string {
	return strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n")
}

// An extent is the size of a whole text.
type extent struct{ characters, breaks int }

func extentOf(text string) extent {
	return extent{utf8.RuneCountInString(text), strings.Count(text, "\n")}
}

// cut folds t, which may be folded already.
func (f Fold) cut(t Text, whole extent) Text {
	if f == (Fold{}) {
		return t
	}
	start, rest := firstRunes(firstLines(t.Start, f.Start), f.Start*f.Width), t.End
	if t.Omitted == 0 {
		rest = t.Start[len(start):]
	}
	end := lastRunes(lastLines(rest, f.End), f.End*f.Width)
	before, after := extentOf(start), extentOf(end)
	omitted, lines := whole.characters-before.characters-after.characters, whole.breaks-before.breaks-after.breaks
	if end != "" {
		lines--
	}
	if t.Omitted == 0 && lines <= 1 && omitted <= f.Width { // saying so would take as much room
		return t
	}
	return Text{Start: start, Omitted: omitted, OmittedLines: max(lines, 0), End: end}
}

func firstLines(text string, n int) string {
	end := 0
	for line := range strings.Lines(text) {
		if n--; n < 0 {
			break
		}
		end += len(line)
	}
	return strings.TrimSuffix(text[:end], "\n")
}

func lastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexByte(text[:start], '\n')
	}
	return text[min(start+1, len(text)):]
}

func firstRunes(text string, n int) string {
	for at := range text {
		if n--; n < 0 {
			return text[:at]
		}
	}
	return text
}

func lastRunes(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}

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
