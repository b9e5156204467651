package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze/timeline"
	"piscope/render"
)

// Timeline lays out events by run and loop turn.
func Timeline(r timeline.Result) render.View {
	table := &render.Table{Columns: timelineColumns(r.Rows), Empty: "No event was recorded."}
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
	v := render.View{Title: "Timeline"}
	v.Add(table)
	if out := r.LeftOut; r.EventCount == 0 && r.TotalEvents > 0 {
		there := &render.Facts{Heading: "The filters leave out"}
		there.Add("Types", render.Text(strings.Join(slices.Sorted(slices.Values(out.Types)), ", ")))
		if out.First != 0 {
			there.Add("Times", render.Time(out.First), render.Text("to"), render.Time(out.Last))
		}
		v.Add(there)
	}
	v.Add(render.Note{Text: timelineCounts(r), Tone: render.Dim})
	return v
}

// timelineColumns keeps off the screen the columns that no row fills.
func timelineColumns(rows []timeline.Row) []render.Column {
	filled := func(has func(timeline.Row) bool) render.Medium {
		return render.OnScreenIf(slices.ContainsFunc(rows, has))
	}
	return []render.Column{
		{Name: "#", Key: "number"},
		{Name: "Time", Drop: 2, Brief: render.BriefTime("15:04:05")},
		{Name: "Gap", Key: "latencyMs", Drop: 1},
		{Name: "Category", Drop: 7},
		{Name: "Type", Drop: 4},
		{Name: "Summary", Fit: render.CutEnd, Max: 70, Least: 32, Brief: briefSummary(rows)},
		{Name: "Size", Key: "payloadBytes", Drop: 5},
		{Name: "Tokens", Drop: 3, Only: filled(func(r timeline.Row) bool { return r.Tokens != nil })},
		{Name: "Origin", Drop: 6, Only: filled(func(r timeline.Row) bool { return r.Origin != "" })},
		{Name: "Took", Key: "durationMs", Only: filled(func(r timeline.Row) bool { return r.Duration != nil })},
		{Name: "Span", Only: render.ScreenOnly, Max: 8},
		{Name: "Count", Only: render.CSVOnly},
		{Name: "Run", Only: render.CSVOnly},
		{Name: "Turn", Only: render.CSVOnly},
	}
}

// briefSummary drops what summaries repeat: a model's provider, and whose a delta is.
func briefSummary(rows []timeline.Row) render.Brief {
	var providers []string
	for i := range rows {
		provider, _, ok := strings.Cut(rows[i].Summary, "/")
		if ok && rows[i].Type == "request" && !slices.Contains(providers, provider) {
			providers = append(providers, provider)
		}
	}
	return func(text string, _ render.Cell, _ render.Options) string {
		before, model, ok := strings.Cut(text, "/")
		if start := strings.LastIndexByte(before, ' ') + 1; ok && slices.Contains(providers, before[start:]) {
			return before[:start] + model
		}
		return strings.Replace(text, "Message update: assistant / ", "Message update: ", 1)
	}
}

func timelineCells(r *timeline.Row) []render.Cell {
	summary := render.Text(r.Summary)
	if r.IsError {
		summary = summary.Tone(render.Bad)
	}
	var bar render.Cell
	if x := r.Extent; x != nil && x.To > x.From && r.Start != nil && r.Duration != nil {
		start, length := float64(*r.Start)-x.From, x.To-x.From
		bar = render.Span(start/length, (start+*r.Duration)/length)
	}
	return []render.Cell{
		render.Int(r.Number).Tone(render.Dim), render.Maybe(r.Time, render.Clock).Tone(render.Dim), render.Maybe(r.Latency, millis), render.Text(r.Category), render.Text(r.Type), summary,
		render.Bytes(int64(r.PayloadBytes)), ifAny(r.Tokens, render.Tokens), render.Text(r.Origin), ifAny(r.Duration, took(r.AtMost)), bar,
		render.Int(r.Count), render.Maybe(r.Run, render.Int), render.Maybe(r.Turn, render.Int),
	}
}

func turnTitle(r *timeline.Row) string {
	switch {
	case r.Run != nil && r.Turn != nil:
		return fmt.Sprintf("Run %d · loop turn %d", *r.Run, *r.Turn)
	case r.Run != nil:
		return fmt.Sprintf("Run %d", *r.Run)
	case r.Turn != nil:
		return fmt.Sprintf("Loop turn %d", *r.Turn)
	}
	return "No run"
}

func timelineCounts(r timeline.Result) string {
	if r.EventCount == 0 {
		return ""
	}
	text := render.Plural(r.TotalEvents, "event")
	if r.EventCount < r.TotalEvents {
		text = render.Int(r.EventCount).String() + " of " + text
	}
	if r.RowCount < r.EventCount {
		text += " in " + render.Plural(r.RowCount, "row")
	}
	if len(r.Rows) < r.RowCount {
		text = dotted(text, render.Int(len(r.Rows)).String()+" shown", showAll)
	}
	return dotted(text, "--event N prints one in full")
}
