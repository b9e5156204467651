package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/render"
)

// ScreenNodes is how many rows a tree shows unless all are asked for.
const ScreenNodes = 2 * screenful

// AgentTree lays out who started what.
func AgentTree(r agents.TreeResult) render.View {
	t := &render.Table{Top: ScreenNodes, More: showAll, Empty: "No sessions match.", Columns: []render.Column{
		{Name: "Id", Max: 36}, {Name: "Agent", Fit: render.CutEnd, Max: 48}, {Name: "Relation"},
		{Name: "Model", Fit: render.CutEnd, Max: 28, Drop: 2}, {Name: "Status"}, {Name: "Own"}, {Name: "Total"},
		{Name: "Below", Drop: 1}, {Name: "Reason", Fit: render.CutEnd, Max: 60, Drop: 3},
	}}
	for i, guide := range treeGuides(r.Nodes) {
		t.Add(agentCells(r.Nodes[i], guide)...)
	}
	v := render.View{Title: "Tree", CSV: agentCSV(r.Nodes)}
	v.Add(t, limited(len(r.Nodes), r.Count), agentLegend(r.Nodes), agentReasons(r.Nodes), matchedLedger(r.Total, r.Matching))
	return v
}

func agentCells(n *agents.Node, guide string) []render.Cell {
	own, total := render.Maybe(n.Own, spendCost), render.Maybe(n.WithDescendants, spendCost)
	if n.CountedUnder != nil {
		own = render.Text("shared").Tone(render.Dim)
	}
	if n.Descendants.Count == 0 {
		total = render.Blank()
	}
	label := n.Label
	if !n.Matches {
		label = "(" + label + ")" // so that it shows without colour too
	}
	cells := []render.Cell{
		agentID(n), render.Text(guide + label), relationCell(n.Relation), render.Maybe(n.Model, modelName),
		render.Maybe(n.Status, statusCell), own, total, render.Text(descendantCounts(n.Descendants)), optional(n.Reason).Tone(render.Dim),
	}
	if !n.Matches {
		for i := range cells {
			cells[i] = cells[i].Tone(render.Dim)
		}
	}
	return cells
}

func agentID(n *agents.Node) render.Cell {
	link := render.Link{File: cmp.Or(analyze.OrZero(n.File), n.ReportedIn), Line: n.ReportedAt, Failed: analyze.OrZero(n.Status) == record.Failed}
	return optional(n.ShortID).Tone(render.Accent).To(link)
}

func relationCell(relation spend.Relation) render.Cell {
	if relation == spend.RelationOrphan || relation == spend.RelationCycle {
		return render.Text(string(relation)).Tone(render.Warn)
	}
	return render.Text(string(relation)).Tone(render.Dim)
}

// treeGuides draws the lines before each label. Past a few levels it gives the
// depth as a number, to leave room for the label.
func treeGuides(nodes []*agents.Node) []string {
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

func descendantCounts(d agents.Descendants) string {
	var parts []string
	for i, n := range []int{d.Active, d.Completed, d.Failed + d.Aborted, d.Stale} {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d%c", n, "acfs"[i]))
		}
	}
	return strings.Join(parts, " ")
}

func agentLegend(nodes []*agents.Node) render.Note {
	var parts []string
	explain := func(text string, applies func(*agents.Node) bool) {
		if slices.ContainsFunc(nodes, applies) {
			parts = append(parts, text)
		}
	}
	explain("Total includes descendants. Below counts them: a active, c completed, f failed or aborted, s stale.",
		func(n *agents.Node) bool { return n.Descendants.Count > 0 })
	explain("A name in brackets is only the ancestor of a match.", func(n *agents.Node) bool { return !n.Matches })
	explain("A shared session is counted under one of its runtimes.", func(n *agents.Node) bool { return n.CountedUnder != nil })
	explain("Totals leave out what has no recorded cost.", func(n *agents.Node) bool {
		ownUnknown := n.Matches && n.Own == nil && n.CountedUnder == nil
		return ownUnknown || n.Descendants.UnknownCost > 0
	})
	return render.Note{Text: strings.Join(parts, " "), Tone: render.Dim}
}

// agentReasons repeats the reasons that matter most, since a narrow table has no
// room for that column.
func agentReasons(nodes []*agents.Node) *render.Table {
	t := &render.Table{Top: 5, More: showAll, Columns: []render.Column{{Name: "Id", Max: 36}, {Name: "Not completed", Fit: render.CutEnd, Max: 24}, {Name: "Reason", Fit: render.Wrap}}}
	for _, n := range nodes {
		if n.Matches && analyze.OrZero(n.Status) != record.Completed {
			t.Add(agentID(n), render.Text(n.Label), optional(n.Reason))
		}
	}
	return t
}

func agentCSV(nodes []*agents.Node) *render.Table {
	t := &render.Table{Columns: render.Keys(`id sessionId parentId depth relation label file model origin launcher status statusReason
		matches tokens cost tokensWithDescendants costWithDescendants active completed failed aborted stale`)}
	for _, n := range nodes {
		d := n.Descendants
		t.Add(optional(n.ID), optional(n.SessionID), optional(n.ParentID), render.Int(n.Depth), relationCell(n.Relation), render.Text(n.Label),
			optional(n.File), optional(n.Model), optional(n.Origin), optional(n.Launcher), render.Maybe(n.Status, statusCell), optional(n.Reason),
			render.Bool(n.Matches), render.Maybe(n.Own, spendTokens), render.Maybe(n.Own, spendCost), render.Maybe(n.WithDescendants, spendTokens), render.Maybe(n.WithDescendants, spendCost),
			render.Int(d.Active), render.Int(d.Completed), render.Int(d.Failed), render.Int(d.Aborted), render.Int(d.Stale))
	}
	return t
}
