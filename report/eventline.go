package report

import (
	"cmp"
	"strings"
	"time"

	"piscope/analyze"
)

// EventLine is a row as one masked line, newline included. Its columns have
// fixed widths, since the rows to come are not known; a narrow terminal gets
// fewer of them.
func EventLine(r *analyze.TimelineRow, o Options) string {
	const wide, leastSummary = 120, 20
	o.Location = cmp.Or(o.Location, time.UTC)
	var line strings.Builder
	used := 0
	put := func(text string, tone Tone) {
		if used += textWidth(text); o.Color {
			text = style{tone: tone}.paint(text)
		}
		line.WriteString(text)
	}
	left := func(c Cell, width int, tone Tone) {
		text := cutEnd(o.screen(c), width)
		put(text+spaces(width-textWidth(text)+2), tone)
	}
	right := func(c Cell, width int, tone Tone) {
		text := o.screen(c)
		put(spaces(width-textWidth(text))+text+"  ", tone)
	}
	right(Int(r.Number), 6, Dim)
	left(Maybe(r.Time, Clock), 12, Dim)
	right(Maybe(r.Latency, func(ms int64) Cell { return Duration(float64(ms)) }), 7, Dim)
	if o.Width == 0 || o.Width >= wide {
		left(Text(r.Category), 8, Accent)
		left(Text(r.Type), 23, Plain)
	}
	facts, summary, tone := o.eventFacts(r), o.safe(r.Summary), Plain
	if o.Width > 0 {
		summary = cutEnd(summary, max(o.Width-used-textWidth(facts), leastSummary))
	}
	if r.IsError {
		tone = Bad
	}
	put(summary, tone)
	if o.Width == 0 || used+textWidth(facts) <= o.Width {
		put(facts, Dim)
	}
	return line.String() + "\n"
}

// eventFacts is what follows a summary: duration, tokens and origin, where known.
func (o Options) eventFacts(r *analyze.TimelineRow) string {
	var facts string
	if r.Duration != nil {
		took := Duration(*r.Duration)
		if r.AtMost {
			took = took.AtMost()
		}
		facts += separator + o.screen(took)
	}
	if r.Tokens != nil {
		facts += separator + formatTokens(*r.Tokens) + " tok"
	}
	if r.Origin != "" {
		facts += separator + o.safe(r.Origin)
	}
	return facts
}
