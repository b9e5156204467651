package report

import (
	"cmp"
	"strings"
	"time"

	"piscope/analyze/timeline"
	"piscope/render"
)

// EventLine is a row as one masked line, newline included. Its columns have
// fixed widths, since the rows to come are not known; a narrow terminal gets
// fewer of them.
func EventLine(r *timeline.Row, o render.Options) string {
	const wide, leastSummary = 120, 20
	o.Location = cmp.Or(o.Location, time.UTC)
	var line strings.Builder
	used := 0
	put := func(text string, tone render.Tone) {
		used += render.TextWidth(text)
		if o.Color {
			text = tone.Paint(text)
		}
		line.WriteString(text)
	}
	left := func(c render.Cell, width int, tone render.Tone) {
		text := render.CutTo(o.Screen(c), width)
		put(text+render.Spaces(width-render.TextWidth(text)+2), tone)
	}
	right := func(c render.Cell, width int, tone render.Tone) {
		text := o.Screen(c)
		put(render.Spaces(width-render.TextWidth(text))+text+"  ", tone)
	}
	right(render.Int(r.Number), 6, render.Dim)
	left(render.Maybe(r.Time, render.Clock), 12, render.Dim)
	right(render.Maybe(r.Latency, millis), 7, render.Dim)
	if o.Width == 0 || o.Width >= wide {
		left(render.Text(r.Category), 8, render.Accent)
		left(render.Text(r.Type), 23, render.Plain)
	}
	facts, summary, tone := eventLineFacts(r, o), o.Safe(r.Summary), render.Plain
	if o.Width > 0 {
		summary = render.CutTo(summary, max(o.Width-used-render.TextWidth(facts), leastSummary))
	}
	if r.IsError {
		tone = render.Bad
	}
	put(summary, tone)
	if o.Width == 0 || used+render.TextWidth(facts) <= o.Width {
		put(facts, render.Dim)
	}
	return line.String() + "\n"
}

// eventLineFacts is what follows a summary: duration, tokens and origin, where known.
func eventLineFacts(r *timeline.Row, o render.Options) string {
	var facts string
	if r.Duration != nil {
		facts += " · " + o.Screen(took(r.AtMost)(*r.Duration))
	}
	if r.Tokens != nil {
		facts += " · " + render.FormatTokens(*r.Tokens) + " tok"
	}
	if r.Origin != "" {
		facts += " · " + o.Safe(r.Origin)
	}
	return facts
}
