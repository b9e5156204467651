package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
)

// Tools lays out calls by tool, and the failures if they were grouped: a
// screenful of them, or with all, every one. CSV then holds the failures.
func Tools(r analyze.ToolsResult, all bool) View {
	v := View{Title: "Tools"}
	v.Add(toolUseTable(r), limited(len(r.Rows), r.RowCount), toolsNote(r))
	if r.FailureCount != nil {
		v.CSV = failureTable(r.Failures)
		v.Add(failureBlocks(r, all)...)
	}
	return v
}

func toolUseTable(r analyze.ToolsResult) *Table {
	t := &Table{Top: 25, More: showAll, Empty: "No tool call was recorded."}
	t.Columns = slices.Concat([]Column{{Name: "Tool", Key: "name", Fit: CutEnd, Max: 40}}, callColumns(), []Column{
		{Name: "Tokens", Key: "resultTokens"},
		{Name: "Per result", Key: "meanResultTokens", Drop: 9}, {Name: "Largest", Key: "maxResultTokens", Drop: 8},
		{Key: "results", Only: CSVOnly},
	})
	size := func(n *int64) Cell { return Maybe(n, Tokens).Estimate() }
	for _, row := range r.Rows {
		t.Add(slices.Concat([]Cell{Text(row.Name)}, callCells(row.CallStats),
			[]Cell{size(row.ResultTokens), size(row.MeanResultTokens), size(row.MaxResultTokens), Count(row.Results)})...)
	}
	if len(r.Rows) > 0 {
		t.Total = slices.Concat([]Cell{Text("Total")}, callCells(r.Total), []Cell{size(r.ResultTokens)})
	}
	return t
}

// toolsNote explains only the marks and gaps that the result has.
func toolsNote(r analyze.ToolsResult) Note {
	var says []string
	total := r.Total
	if r.Recent != nil && total.Calls > 0 {
		says = append(says, fmt.Sprintf("Durations cover each row's latest %s.", Plural(int64(*r.Recent), "timed call")))
	}
	if total.UpperBounds > 0 || slices.ContainsFunc(r.Rows, func(row analyze.ToolRow) bool { return row.UpperBounds > 0 }) {
		says = append(says, "≤ is an upper bound: the time from a call to its result, with any wait for approval.")
	}
	if r.Untimed > 0 {
		says = append(says, fmt.Sprintf("Durations leave out %s with no known time, as in a parallel batch.", Plural(r.Untimed, "call")))
	}
	if total.Unfinished > 0 {
		says = append(says, fmt.Sprintf("Rates leave out %s.", Plural(total.Unfinished, "unfinished call")))
	}
	if total.Nested > 0 {
		says = append(says, fmt.Sprintf("Counts include %s, whose results are not stored.", Plural(total.Nested, "nested call")))
	}
	if r.IncompleteNested > 0 {
		says = append(says, fmt.Sprintf("The list of nested calls is incomplete in %s, so counts may be low.", Plural(r.IncompleteNested, "result")))
	}
	if total.Errors > 0 && r.FailureCount == nil {
		says = append(says, "--errors shows what failed.")
	}
	return Note{Text: strings.Join(says, " "), Tone: Dim}
}

// failureBlocks are not a table, which would leave little room for the message.
func failureBlocks(r analyze.ToolsResult, all bool) []Block {
	const screenful = 10
	if r.Total.Calls > 0 && r.Total.Errors == 0 {
		return []Block{Note{Text: "No call failed."}}
	}
	shown := r.Failures
	if !all {
		shown = shown[:min(len(shown), screenful)]
	}
	var blocks []Block
	for _, f := range shown {
		facts := &Facts{Heading: dotted(f.Tool, Plural(f.Count, "failure")+" in "+Plural(int64(f.Sessions), "session"))}
		facts.Add("Message", Text(f.Message))
		facts.Add("At", Place(f.File, f.Line))
		blocks = append(blocks, facts)
	}
	if len(shown) < *r.FailureCount {
		blocks = append(blocks, Note{Text: fmt.Sprintf("Showing %s of %s kinds of failure; %s.", Int(len(shown)), Int(*r.FailureCount), showAll), Tone: Dim})
	}
	if r.UngroupedFailures > 0 {
		blocks = append(blocks, Note{Text: fmt.Sprintf("Too many kinds of failure: %s went ungrouped. Narrow the scope, as with --since.", Plural(r.UngroupedFailures, "call")), Tone: Warn})
	}
	return blocks
}

func failureTable(failures []analyze.Failure) *Table {
	t := &Table{Columns: []Column{{Name: "Tool"}, {Name: "Message"}, {Name: "Count"}, {Name: "Sessions"}, {Name: "File"}, {Name: "Line"}}}
	for _, f := range failures {
		t.Add(Text(f.Tool), Text(f.Message), Count(f.Count), Int(f.Sessions), Text(f.File), Int(f.Line))
	}
	return t
}
