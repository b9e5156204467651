package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/render"
)

// ScreenUsage is how many rows of usage are shown unless all are asked for: a month of days.
const ScreenUsage = 31

// Usage lays out spend by up to four dimensions, with a bar for each row.
func Usage(r spend.UsageResult) render.View {
	t := &render.Table{Top: ScreenUsage, Tail: r.By[0].IsPeriod(), More: showAll, Empty: "No spend was recorded."}
	var names []string
	subjects := slices.ContainsFunc(r.Rows, func(row spend.UsageRow) bool { return row.Subject != nil })
	for _, d := range r.By {
		names = append(names, string(d))
		t.Columns = append(t.Columns, dimensionColumns(d)...)
		if d == spend.Commit && subjects {
			t.Columns = append(t.Columns, render.Column{Name: "Subject", Only: render.ScreenOnly, Fit: render.CutEnd, Least: 24, Max: 72, Drop: min(len(r.By)-1, 1)})
		}
	}
	if at := slices.IndexFunc(t.Columns, func(c render.Column) bool { return c.Key == string(spend.Model) }); at >= 0 && len(r.By) > 2 {
		t.Columns[at].Brief, t.Columns[at].Least, t.Columns[at].Fit = render.BriefModel, 12, render.CutEnd
	}
	keyColumns := len(t.Columns)
	t.Columns = slices.Concat(t.Columns, []render.Column{{Key: "requests", Only: render.CSVOnly}}, spendColumns(render.Everywhere),
		[]render.Column{estimateColumn(r.Estimate), {Only: render.ScreenOnly}})
	byCommit := slices.Contains(r.By, spend.Commit)
	if byCommit { // last, so that no column that a script reads moves
		t.Columns = append(t.Columns, render.Column{Key: "subject", Only: render.CSVOnly})
	}
	if r.WithWork {
		t.Columns = append(t.Columns, workColumns()...)
	}
	share := scaled(r.Rows, func(row spend.UsageRow) float64 { return r.Measure().Weigh(&row.KeyedSpend) })
	for _, row := range r.Rows {
		var cells []render.Cell
		for i, key := range row.Keys {
			cells = append(cells, spendKey(key))
			if r.By[i] == spend.Session {
				cells = append(cells, optional(row.Label))
			} else if r.By[i] == spend.Commit && subjects {
				cells = append(cells, optional(row.Subject))
			}
		}
		cells = slices.Concat(cells, []render.Cell{render.Count(row.Requests)}, spendCells(row.Spend),
			[]render.Cell{estimateCell(row.Estimate), render.Bar(share(row))})
		if byCommit {
			cells = append(cells, optional(row.Subject))
		}
		if row.Work != nil {
			cells = append(cells, workCells(row.Work)...)
		}
		t.Add(cells...)
	}
	t.Total = slices.Concat(make([]render.Cell, keyColumns+1), spendCells(r.Spend), []render.Cell{estimateCell(r.Estimate)})
	t.Total[slices.IndexFunc(t.Columns, func(c render.Column) bool { return c.Only != render.CSVOnly })] = render.Text("Total")

	title := names[len(names)-1]
	if len(names) > 1 {
		title = strings.Join(names[:len(names)-1], ", ") + " and " + title
	}
	v := render.View{Title: "Usage by " + title}
	v.Add(t, limited(len(r.Rows), r.RowCount))
	if r.WithWork && len(r.Rows) > 0 {
		addWork(&v, r, ScreenUsage)
	}
	if byCommit && len(r.Rows) > 0 {
		v.Say(render.Dim, "A turn goes to the first commit made in it or later in its session. "+
			"A commit made outside Pi, or whose hash was not printed, is not seen: that work is under "+spend.Uncommitted+" or a later commit.")
	}
	v.Add(ledger(r.Total))
	return v
}

// Overspend says in one line what set off an alarm.
func Overspend(a *spend.Alarm) string {
	const most = 5
	var over []string
	for _, e := range analyze.First(a.Over, most) {
		over = append(over, fmt.Sprintf("%s cost %s", e.Key, dollars(e.Cost)))
	}
	if more := len(a.Over) - most; more > 0 {
		over = append(over, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("over the limit of %s: %s", dollars(a.Limit), strings.Join(over, ", "))
}

func dimensionColumns(d spend.Dimension) []render.Column {
	column := render.Column{Name: strings.ToUpper(string(d[:1])) + string(d[1:]), Key: string(d)}
	switch d {
	case spend.Session:
		return []render.Column{{Key: "session", Only: render.CSVOnly}, {Name: "Session", Key: "label", Fit: render.CutEnd, Max: 48}}
	case spend.AgentType:
		column.Fit, column.Max = render.CutEnd, 48
	case spend.Week:
		column.Name = "Week of"
	case spend.Model, spend.Provider, spend.Project, spend.Workspace, spend.Target:
		column.Fit, column.Max = render.CutStart, 60
	}
	return []render.Column{column}
}
