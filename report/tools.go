package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/internal/record"
	"piscope/render"
)

// Tools lays out calls by tool, and the failures if they were grouped: a
// screenful of them, or with all, every one. CSV then holds the failures.
// why, if set, is the command that prices the tools that were selected.
func Tools(r calls.ToolsResult, all bool, why string) render.View {
	v := render.View{Title: "Tools"}
	v.Add(toolUseTable(r), limited(len(r.Rows), r.RowCount), toolsNote(r))
	if r.FailureCount != nil {
		v.CSV = failureTable(r.Failures)
		addFailures(&v, r, all)
	}
	if why != "" {
		v.Add(nextStep("Their cost, and those never called", why))
	} else if r.Total.Errors > 0 && r.FailureCount == nil && len(r.Rows) > 0 {
		v.Say(render.Dim, "--errors shows what failed.")
	}
	return v
}

func toolUseTable(r calls.ToolsResult) *render.Table {
	t := &render.Table{Top: 25, More: showAll, Empty: "No tool call was recorded."}
	t.Columns = slices.Concat([]render.Column{{Name: "Tool", Key: "name", Fit: render.CutEnd, Max: 40}}, callColumns(), []render.Column{
		{Name: "Tokens", Key: "resultTokens"},
		{Name: "Per result", Key: "meanResultTokens", Drop: 9}, {Name: "Largest", Key: "maxResultTokens", Drop: 8},
		{Key: "results", Only: render.CSVOnly},
	})
	size := func(n *int64) render.Cell { return render.Maybe(n, render.Tokens).Estimate() }
	for _, row := range r.Rows {
		t.Add(slices.Concat([]render.Cell{render.Text(row.Name).To(toolLink(row.Name, row.Errors))}, callCells(row.Stats),
			[]render.Cell{size(row.ResultTokens), size(row.MeanResultTokens), size(row.MaxResultTokens), render.Count(row.Results)})...)
	}
	if r.Tallied > 0 {
		t.Empty = tallied(r.Total)
	}
	if len(r.Rows) > 0 {
		t.Total = slices.Concat([]render.Cell{render.Text("Total")}, callCells(r.Total), []render.Cell{size(r.ResultTokens)})
	}
	return t
}

// toolLink leads to a tool's failures, or if it has none to its costliest calls.
func toolLink(name string, errors int64) render.Link {
	if errors == 0 {
		return render.Within("why", "--tool="+name, "--all")
	}
	link := render.Within("tools", "--tool="+name, "--errors")
	link.Failed = true
	return link
}

// toolsNote explains only the marks and gaps that the result has.
func toolsNote(r calls.ToolsResult) render.Note {
	var says []string
	total := r.Total
	if r.Recent != nil && total.Calls > 0 {
		says = append(says, fmt.Sprintf("Durations cover each row's latest %s.", render.Plural(*r.Recent, "timed call")))
	}
	if total.UpperBounds > 0 || slices.ContainsFunc(r.Rows, func(row calls.ToolRow) bool { return row.UpperBounds > 0 }) {
		says = append(says, "≤ is an upper bound: the time from a call to its result, with any wait for approval.")
	}
	if r.Tallied > 0 && len(r.Rows) > 0 {
		says = append(says, talliedNote(r.Tallied))
	}
	if r.Untimed > 0 && len(r.Rows) > 0 {
		says = append(says, fmt.Sprintf("Durations leave out %s with no known time, as in a parallel batch.", render.Plural(r.Untimed, "call")))
	}
	if total.Unfinished > 0 {
		says = append(says, fmt.Sprintf("Rates leave out %s.", render.Plural(total.Unfinished, "unfinished call")))
	}
	if total.Nested > 0 {
		says = append(says, fmt.Sprintf("Counts include %s, whose results are not stored.", render.Plural(total.Nested, "nested call")))
	}
	if r.IncompleteNested > 0 {
		says = append(says, fmt.Sprintf("The list of nested calls is incomplete in %s, so counts may be low.", render.Plural(r.IncompleteNested, "result")))
	}
	return render.Note{Text: strings.Join(says, " "), Tone: render.Dim}
}

// ScreenFailures is how many kinds of failure are shown unless all are asked for.
const ScreenFailures = 10

// addFailures makes no table, which would leave little room for the message.
func addFailures(v *render.View, r calls.ToolsResult, all bool) {
	if r.Total.Calls > 0 && r.Total.Errors == 0 {
		v.Say(render.Plain, "No call failed.")
		return
	}
	shown := r.Failures
	if !all {
		shown = analyze.First(shown, ScreenFailures)
	}
	for _, f := range shown {
		facts := &render.Facts{Heading: dotted(f.Tool, render.Plural(f.Count, "failure")+" in "+render.Plural(f.Sessions, "session"))}
		facts.Add("Message", render.Text(f.Message).To(render.Link{File: f.File, Line: f.Line, Failed: true}))
		facts.AddText(subjectLabel(f.Tool), analyze.OrZero(f.Subject))
		facts.Add("At", render.Place(f.File, f.Line))
		facts.AddText("Note", failureNote(f))
		v.Add(facts)
	}
	if len(shown) < *r.FailureCount {
		v.Say(render.Dim, fmt.Sprintf("Showing %s of %s kinds of failure; %s.", render.Int(len(shown)), render.Int(*r.FailureCount), showAll))
	}
	v.Add(ungroupedNote(r))
}

func ungroupedNote(r calls.ToolsResult) render.Note {
	if r.UngroupedFailures == 0 {
		return render.Note{}
	}
	return render.Note{Tone: render.Warn, Text: fmt.Sprintf("Too many kinds of failure: %s went ungrouped. Narrow the scope, as with --since.", render.Plural(r.UngroupedFailures, "call"))}
}

func subjectLabel(tool string) string {
	switch record.ActionOf(tool) {
	case record.Shell:
		return "Command"
	case record.Read, record.Edit, record.Write, record.List:
		return "Path"
	}
	return "Subject"
}

func failureNote(f calls.Failure) string {
	switch {
	case f.Subjects > 1 && f.Subject != nil:
		return fmt.Sprintf("The latest of %s different %ss.", render.Int(f.Subjects), strings.ToLower(subjectLabel(f.Tool)))
	case f.Alike:
		return ""
	case f.Subject != nil:
		return "Probably no fault: a search's answer, or an interrupted call."
	case f.Count > 1:
		return "The record does not tell whether these failed in the same way."
	}
	return ""
}

func failureTable(failures []calls.Failure) *render.Table {
	t := &render.Table{Columns: render.Keys("tool message count sessions file line subject subjects alike")}
	for _, f := range failures {
		t.Add(render.Text(f.Tool), render.Text(f.Message), render.Count(f.Count), render.Int(f.Sessions), render.Text(f.File), render.Int(f.Line),
			render.Text(analyze.OrZero(f.Subject)), render.Int(f.Subjects), render.Bool(f.Alike))
	}
	return t
}
