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

func (f Fold) apply(text string) *Text {
	text = strings.TrimRight(strings.TrimLeft(text, "\r\n"), " \t\r\n")
	if text == "" {
		return nil
	}
	if f == (Fold{}) {
		return &Text{Start: text}
	}
	start := firstRunes(firstLines(text, f.Start), f.Start*f.Width)
	end := lastRunes(lastLines(text[len(start):], f.End), f.End*f.Width)
	middle := text[len(start) : len(text)-len(end)]
	omitted, lines := utf8.RuneCountInString(middle), strings.Count(middle, "\n")
	if end != "" {
		lines--
	}
	if lines <= 1 && omitted <= f.Width { // saying so would take as much room
		return &Text{Start: text}
	}
	return &Text{Start: start, Omitted: omitted, OmittedLines: max(lines, 0), End: end}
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
