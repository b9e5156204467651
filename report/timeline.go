package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
)

// Timeline lays out events by run and turn.
func Timeline(r analyze.TimelineResult) View {
	table := &Table{Columns: timelineColumns(r.Rows), Empty: "No event was recorded."}
	if r.TotalEvents > 0 {
		table.Empty = "No events match."
	}
	group := ""
	for i := range r.Rows {
		if title := turnTitle(&r.Rows[i]); title != group {
			table.Group(title)
			group = title
		}
		table.Add(timelineCells(&r.Rows[i])...)
	}
	v := View{Title: "Timeline"}
	v.Add(table, Note{Text: timelineCounts(r), Tone: Dim})
	return v
}

// timelineColumns keeps off the screen the columns that no row fills.
func timelineColumns(rows []analyze.TimelineRow) []Column {
	filled := func(has func(analyze.TimelineRow) bool) Medium {
		if slices.ContainsFunc(rows, has) {
			return Everywhere
		}
		return CSVOnly
	}
	return []Column{
		{Name: "#", Key: "number"},
		{Name: "Time", Drop: 2, Brief: briefTime("15:04:05")},
		{Name: "Gap", Key: "latencyMs", Drop: 1},
		{Name: "Category", Drop: 7},
		{Name: "Type", Drop: 4},
		{Name: "Summary", Fit: CutEnd, Max: 70, Least: 32, Brief: briefSummary(rows)},
		{Name: "Size", Key: "payloadBytes", Drop: 5},
		{Name: "Tokens", Drop: 3, Only: filled(func(r analyze.TimelineRow) bool { return r.Tokens != nil })},
		{Name: "Origin", Drop: 6, Only: filled(func(r analyze.TimelineRow) bool { return r.Origin != "" })},
		{Name: "Took", Key: "durationMs", Only: filled(func(r analyze.TimelineRow) bool { return r.Duration != nil })},
		{Name: "Span", Only: ScreenOnly, Max: 8},
		{Name: "Count", Only: CSVOnly},
		{Name: "Run", Only: CSVOnly},
		{Name: "Turn", Only: CSVOnly},
	}
}

// briefSummary drops what summaries repeat: a model's provider, and whose a delta is.
func briefSummary(rows []analyze.TimelineRow) Brief {
	var providers []string
	for i := range rows {
		provider, _, ok := strings.Cut(rows[i].Summary, "/")
		if ok && rows[i].Type == "request" && !slices.Contains(providers, provider) {
			providers = append(providers, provider)
		}
	}
	return func(text string, _ Cell, _ Options) string {
		before, model, ok := strings.Cut(text, "/")
		if start := strings.LastIndexByte(before, ' ') + 1; ok && slices.Contains(providers, before[start:]) {
			return before[:start] + model
		}
		return strings.Replace(text, "Message update: assistant / ", "Message update: ", 1)
	}
}

func timelineCells(r *analyze.TimelineRow) []Cell {
	summary := Text(r.Summary)
	if r.IsError {
		summary = summary.Tone(Bad)
	}
	var tokens, took, bar Cell
	if r.Tokens != nil {
		tokens = Tokens(*r.Tokens)
	}
	if r.Duration != nil {
		if took = Duration(*r.Duration); r.AtMost {
			took = took.AtMost()
		}
		if x := r.Extent; r.Start != nil && x != nil && x.To > x.From {
			start, length := float64(*r.Start)-x.From, x.To-x.From
			bar = Span(start/length, (start+*r.Duration)/length)
		}
	}
	gap := Maybe(r.Latency, func(ms int64) Cell { return Duration(float64(ms)) })
	return []Cell{
		Int(r.Number).Tone(Dim), Maybe(r.Time, Clock).Tone(Dim), gap, Text(r.Category), Text(r.Type), summary,
		Bytes(int64(r.PayloadBytes)), tokens, Text(r.Origin), took, bar, Int(r.Count), Maybe(r.Run, Int), Maybe(r.Turn, Int),
	}
}

func turnTitle(r *analyze.TimelineRow) string {
	switch {
	case r.Run != nil && r.Turn != nil:
		return fmt.Sprintf("Run %d · turn %d", *r.Run, *r.Turn)
	case r.Run != nil:
		return fmt.Sprintf("Run %d", *r.Run)
	case r.Turn != nil:
		return fmt.Sprintf("Turn %d", *r.Turn)
	}
	return "No run"
}

func timelineCounts(r analyze.TimelineResult) string {
	if r.EventCount == 0 {
		return ""
	}
	text := Plural(int64(r.TotalEvents), "event")
	if r.EventCount < r.TotalEvents {
		text = Int(r.EventCount).String() + " of " + text
	}
	if r.RowCount < r.EventCount {
		text += " in " + Plural(int64(r.RowCount), "row")
	}
	if len(r.Rows) < r.RowCount {
		text = dotted(text, Int(len(r.Rows)).String()+" shown", showAll)
	}
	return dotted(text, "--event N prints one in full")
}
