package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

// AgentTree lays out who started what.
func AgentTree(r analyze.AgentTreeResult) View {
	t := &Table{Top: 2 * screenful, More: showAll, Empty: "No sessions match.", Columns: []Column{
		{Name: "Id", Max: 36}, {Name: "Agent", Fit: CutEnd, Max: 48}, {Name: "Relation"},
		{Name: "Model", Fit: CutEnd, Max: 28, Drop: 2}, {Name: "Status"}, {Name: "Own"}, {Name: "Total"},
		{Name: "Below", Drop: 1}, {Name: "Reason", Fit: CutEnd, Max: 60, Drop: 3},
	}}
	for i, guide := range treeGuides(r.Nodes) {
		t.Add(agentCells(r.Nodes[i], guide)...)
	}
	v := View{Title: "Tree", CSV: agentCSV(r.Nodes)}
	v.Add(t, limited(len(r.Nodes), r.Count), agentLegend(r.Nodes), agentReasons(r.Nodes), matchedLedger(r.Total, r.Matching))
	return v
}

func agentCells(n *analyze.AgentNode, guide string) []Cell {
	own, total := Maybe(n.Own, spendCost), Maybe(n.WithDescendants, spendCost)
	if n.CountedUnder != nil {
		own = Text("shared").Tone(Dim)
	}
	if n.Descendants.Count == 0 {
		total = Blank()
	}
	label := n.Label
	if !n.Matches {
		label = "(" + label + ")" // so that it shows without colour too
	}
	cells := []Cell{
		optional(n.ShortID).Tone(Accent), Text(guide + label), relationCell(n.Relation), Maybe(n.Model, modelName),
		Maybe(n.Status, statusCell), own, total, Text(descendantCounts(n.Descendants)), optional(n.Reason).Tone(Dim),
	}
	if !n.Matches {
		for i := range cells {
			cells[i] = cells[i].Tone(Dim)
		}
	}
	return cells
}

func relationCell(relation analyze.Relation) Cell {
	if relation == analyze.RelationOrphan || relation == analyze.RelationCycle {
		return Text(string(relation)).Tone(Warn)
	}
	return Text(string(relation)).Tone(Dim)
}

// treeGuides draws the lines before each label. Past a few levels it gives the
// depth as a number, to leave room for the label.
func treeGuides(nodes []*analyze.AgentNode) []string {
	const deepest = 5
	guides := make([]string, len(nodes))
	var continues [deepest + 1]bool // whether a later sibling follows, by depth
	for i, n := range slices.Backward(nodes) {
		var guide strings.Builder
		for depth := 1; depth <= min(n.Depth, deepest); depth++ {
			switch {
			case depth == n.Depth && continues[depth]:
				guide.WriteString("├ ")
			case depth == n.Depth:
				guide.WriteString("└ ")
			case continues[depth]:
				guide.WriteString("│ ")
			default:
				guide.WriteString("  ")
			}
		}
		if n.Depth > deepest {
			fmt.Fprintf(&guide, "[%d] ", n.Depth)
		} else {
			continues[n.Depth] = true
			clear(continues[n.Depth+1:])
		}
		guides[i] = guide.String()
	}
	return guides
}

func descendantCounts(d analyze.Descendants) string {
	var parts []string
	for i, n := range []int{d.Active, d.Completed, d.Failed + d.Aborted, d.Stale} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d%c", n, "acfs"[i]))
		}
	}
	return strings.Join(parts, " ")
}

func agentLegend(nodes []*analyze.AgentNode) Note {
	var parts []string
	explain := func(text string, applies func(*analyze.AgentNode) bool) {
		if slices.ContainsFunc(nodes, applies) {
			parts = append(parts, text)
		}
	}
	explain("Total includes descendants. Below counts them: a active, c completed, f failed or aborted, s stale.",
		func(n *analyze.AgentNode) bool { return n.Descendants.Count > 0 })
	explain("A name in brackets is only the ancestor of a match.", func(n *analyze.AgentNode) bool { return !n.Matches })
	explain("A shared session is counted under one of its runtimes.", func(n *analyze.AgentNode) bool { return n.CountedUnder != nil })
	explain("Totals leave out what has no recorded cost.", func(n *analyze.AgentNode) bool {
		return n.Descendants.UnknownCost > 0 || n.Matches && n.Own == nil && n.CountedUnder == nil
	})
	return Note{Text: strings.Join(parts, " "), Tone: Dim}
}

// agentReasons repeats the reasons that matter most, since a narrow table has no
// room for that column.
func agentReasons(nodes []*analyze.AgentNode) *Table {
	t := &Table{Top: 5, More: showAll, Columns: []Column{{Name: "Id", Max: 36}, {Name: "Not completed", Fit: CutEnd, Max: 24}, {Name: "Reason", Fit: Wrap}}}
	for _, n := range nodes {
		if n.Matches && orZero(n.Status) != record.Completed {
			t.Add(optional(n.ShortID).Tone(Accent), Text(n.Label), optional(n.Reason))
		}
	}
	return t
}

func agentCSV(nodes []*analyze.AgentNode) *Table {
	t := new(Table)
	for key := range strings.FieldsSeq(`id sessionId parentId depth relation label file model origin launcher status statusReason
		matches tokens cost tokensWithDescendants costWithDescendants active completed failed aborted stale`) {
		t.Columns = append(t.Columns, Column{Key: key})
	}
	tokens := func(s analyze.Spend) Cell { return Tokens(s.Tokens.Total) }
	for _, n := range nodes {
		d := n.Descendants
		t.Add(optional(n.ID), optional(n.SessionID), optional(n.ParentID), Int(n.Depth), relationCell(n.Relation), Text(n.Label),
			optional(n.File), optional(n.Model), optional(n.Origin), optional(n.Launcher), Maybe(n.Status, statusCell), optional(n.Reason),
			Textf("%t", n.Matches), Maybe(n.Own, tokens), Maybe(n.Own, spendCost), Maybe(n.WithDescendants, tokens), Maybe(n.WithDescendants, spendCost),
			Int(d.Active), Int(d.Completed), Int(d.Failed), Int(d.Aborted), Int(d.Stale))
	}
	return t
}
