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
