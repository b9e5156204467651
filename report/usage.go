package report

import (
	"slices"
	"strings"

	"piscope/analyze"
)

// Usage lays out spend by one or two dimensions, with a bar for each row.
func Usage(r analyze.UsageResult) View {
	const aMonth = 31
	t := &Table{Top: aMonth, Tail: r.By[0].IsPeriod(), More: showAll, Empty: "No spend was recorded."}
	var names []string
	for _, d := range r.By {
		names = append(names, string(d))
		t.Columns = append(t.Columns, dimensionColumns(d)...)
	}
	keyColumns := len(t.Columns)
	t.Columns = slices.Concat(t.Columns, []Column{{Key: "requests", Only: CSVOnly}}, spendColumns(Everywhere), []Column{{Only: ScreenOnly}})
	share := scaled(r.Rows, func(row analyze.UsageRow) analyze.Spend { return row.Spend })
	for _, row := range r.Rows {
		var cells []Cell
		for i, key := range row.Keys {
			if cells = append(cells, Text(key)); r.By[i] == analyze.Session {
				cells = append(cells, optional(row.Label))
			}
		}
		t.Add(slices.Concat(cells, []Cell{Count(row.Calls)}, spendCells(row.Spend), []Cell{Bar(share(row.Spend))})...)
	}
	t.Total = append(make([]Cell, keyColumns+1), spendCells(r.Spend)...)
	t.Total[slices.IndexFunc(t.Columns, func(c Column) bool { return c.Only != CSVOnly })] = Text("Total")

	v := View{Title: "Usage by " + strings.Join(names, " and ")}
	v.Add(t, limited(len(r.Rows), r.RowCount), ledger(r.Total))
	return v
}

func dimensionColumns(d analyze.Dimension) []Column {
	column := Column{Name: strings.ToUpper(string(d[:1])) + string(d[1:]), Key: string(d)}
	switch d {
	case analyze.Session:
		return []Column{{Key: "session", Only: CSVOnly}, {Name: "Session", Key: "label", Fit: CutEnd, Max: 48}}
	case analyze.Week:
		column.Name = "Week of"
	case analyze.Model, analyze.Provider, analyze.Workspace:
		column.Fit, column.Max = CutStart, 60
	}
	return []Column{column}
}
