package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

func (t *terminal) table(table *Table) []Line {
	if len(table.Rows) == 0 {
		return unlinked(t.paragraph(table.Empty, Dim)...)
	}
	e := table.excerpt(t.AllRows)
	rows := e.rows
	if len(table.Total) > 0 {
		rows = append(slices.Clip(rows), table.Total)
	}
	columns, below := t.layOut(table, rows)
	if len(columns) == 0 {
		return nil
	}
	width := tableWidth(columns)
	if t.Width > 0 {
		width = min(width, t.Width)
	}
	rule := t.paint(style{tone: Dim}, strings.Repeat("─", width))
	more := t.paragraph(e.more, Dim)

	g := grid{between: map[int][]Line{}, behind: map[int]Line{}}
	if header := t.header(columns); len(header) > 0 {
		g.rows = header
		g.insert(rule)
	}
	if table.Tail {
		g.insert(more...)
	}
	for i, row := range e.rows {
		if title, ok := e.titles[i]; ok {
			if i > 0 {
				g.insert("")
			}
			g.insert(t.paragraph(title, Strong)...)
		}
		link := LinkOf(row)
		for j, cells := range t.row(columns, i, row, Plain) {
			g.behind[len(g.rows)] = Line{Link: link, Continues: j > 0 && !link.IsZero()}
			g.rows = append(g.rows, cells)
		}
		if below != nil && below.texts[i] != "" {
			text := Spaces(gap) + t.paint(style{tone: Dim}, below.texts[i])
			g.between[len(g.rows)] = []Line{{Text: text, Link: link, Continues: !link.IsZero()}}
		}
	}
	if !table.Tail {
		g.insert(more...)
	}
	if len(table.Total) > 0 {
		g.insert(rule)
		g.rows = append(g.rows, t.row(columns, len(e.rows), table.Total, Strong)...)
	}
	lines, err := g.draw(columns)
	if err != nil && t.err == nil {
		t.err = fmt.Errorf("drawing a table: %w", err)
	}
	return lines
}

// header returns the lines of the headings, which rest on the rule below them.
func (t *terminal) header(columns []*column) [][]string {
	if !slices.ContainsFunc(columns, func(c *column) bool { return c.name != "" }) {
		return nil
	}
	cells := make([][]string, len(columns))
	for i, c := range columns {
		for _, line := range slices.Backward(wrapping{width: c.width}.lines(c.name)) {
			cells[i] = append(cells[i], t.paint(style{tone: Dim}, line))
		}
	}
	lines := transpose(cells)
	slices.Reverse(lines)
	return lines
}

// row returns the lines of the nth measured row. Plain cells take the tone.
func (t *terminal) row(columns []*column, n int, row []Cell, tone Tone) [][]string {
	cells := make([][]string, len(columns))
	for i, c := range columns {
		cell := cellAt(row, c.index)
		if cell.tone == Plain {
			cell.tone = tone
		}
		for _, line := range c.fit(cell, c.texts[n]) {
			cells[i] = append(cells[i], t.paint(cell.style(), line))
		}
	}
	return transpose(cells)
}

// transpose turns the lines of each cell into the cells of each line.
func transpose(cells [][]string) [][]string {
	var lines [][]string
	for i, cell := range cells {
		for j, text := range cell {
			if j == len(lines) {
				lines = append(lines, make([]string, len(cells)))
			}
			lines[j][i] = text
		}
	}
	return lines
}

// grid is fitted cells, one terminal line a row, and lines that span all columns.
type grid struct {
	rows    [][]string
	between map[int][]Line // by index of the row they precede
	behind  map[int]Line   // by index of the row, and without text
}

func (g *grid) insert(lines ...string) {
	g.between[len(g.rows)] = append(g.between[len(g.rows)], unlinked(lines...)...)
}

func (g *grid) draw(columns []*column) ([]Line, error) {
	originals := g.standIn()
	var out strings.Builder
	table := newTableWriter(&out, columns)
	// A first row of full width holds each column open; its line is discarded.
	struts := make([]string, len(columns))
	for i, c := range columns {
		struts[i] = strings.Repeat("-", c.width)
	}
	if err := table.Bulk(append([][]string{struts}, g.rows...)); err != nil {
		return nil, err
	}
	if err := table.Render(); err != nil {
		return nil, err
	}
	_, body, _ := strings.Cut(out.String(), "\n")
	var lines []Line
	n := 0
	for line := range strings.Lines(body) {
		for _, text := range originals[n] {
			line = strings.Replace(line, standInFor(text), text, 1)
		}
		drawn := g.behind[n]
		drawn.Text = strings.TrimRight(line, " \n")
		lines = append(append(lines, g.between[n]...), drawn)
		n++
	}
	return append(lines, g.between[n]...), nil
}

// standIn replaces the cells that tablewriter would mismeasure by ASCII of the
// right width, and returns the originals by row. It adds up runes, so it is
// wrong about joined emoji, and in East Asian locales about bars.
func (g *grid) standIn() map[int][]string {
	originals := map[int][]string{}
	for n, row := range g.rows {
		for i, text := range row {
			if !printableASCII(text) && twwidth.Width(text) != TextWidth(text) {
				originals[n] = append(originals[n], text)
				row[i] = standInFor(text)
			}
		}
	}
	return originals
}

// standInFor starts with a control character, which cleaned text cannot hold.
func standInFor(text string) string { return "\x00" + strings.Repeat("x", TextWidth(text)) }

func newTableWriter(out *strings.Builder, columns []*column) *tablewriter.Table {
	align := make([]tw.Align, len(columns))
	for i, c := range columns {
		align[i] = tw.AlignLeft
		if c.right {
			align[i] = tw.AlignRight
		}
	}
	return tablewriter.NewTable(out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbolCustom("gap").WithColumn(Spaces(gap)),
			Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.Separators{BetweenColumns: tw.On, BetweenRows: tw.Off}},
		})),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithRowAutoFormat(tw.Off),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: align}),
	)
}
