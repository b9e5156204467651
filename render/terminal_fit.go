package render

import (
	"cmp"
	"slices"
	"strings"
)

// The widths that a column which may be cut or wrapped shrinks to.
const (
	textEasy  = 40 // before bars reach their minimum
	textSoft  = 18 // before other columns are dropped
	textLeast = 6  // when nothing is left to drop
)

// placeShort is the width of a place that always stays in its row, such as 7c1e4b52:1234.
const placeShort = 16

// column is a Column measured for a terminal.
type column struct {
	Column
	index int      // in the table's rows
	name  string   // safe heading
	texts []string // safe text of each row
	right bool
	bar   bool
	fixed int // width of the widest thing that must stay whole
	place int // width of the widest place, which must stay whole to be pasted
	width int
	names *nameCutter // made at the first cut
}

// layOut fits a table's columns to the terminal, in their brief forms if need be. A
// column of places that would crowd out the rest is returned apart, to go below each row.
func (t *terminal) layOut(table *Table, rows [][]Cell) (columns []*column, below *column) {
	natural := t.measure(table, rows, false)
	if t.Width > 0 && len(natural) > 1 && tableWidth(natural) > t.Width {
		if i := slices.IndexFunc(natural, func(c *column) bool { return c.place > max(t.Width/3, placeShort) }); i >= 0 {
			below = natural[i]
		}
	}
	inRow := func(all []*column) []*column {
		return slices.DeleteFunc(all, func(c *column) bool { return below != nil && c.index == below.index })
	}
	natural = inRow(natural)
	for _, c := range natural {
		columns = append(columns, new(*c))
	}
	columns = fitColumns(columns, t.Width)
	if cramped(natural, columns) {
		columns = fitColumns(inRow(t.measure(table, rows, true)), t.Width)
	}
	return columns, below
}

// measure returns the screen's columns at their natural widths, leaving out
// those with neither heading nor content.
func (t *terminal) measure(table *Table, rows [][]Cell, brief bool) []*column {
	var columns []*column
	for i, spec := range table.Columns {
		if spec.Only == CSVOnly {
			continue
		}
		if brief {
			spec.Name = cmp.Or(spec.Short, spec.Name)
		}
		c := &column{
			Column: spec, index: i, name: t.Safe(spec.Name), texts: make([]string, len(rows)),
			right: table.alignsRight(i), bar: table.holds(i, Cell.isBar),
		}
		for n, row := range rows {
			c.texts[n] = strings.TrimRight(t.Screen(cellAt(row, i)), " ")
			if brief && spec.Brief != nil {
				c.texts[n] = spec.Brief(c.texts[n], cellAt(row, i), t.Options)
			}
		}
		c.alignRatios(rows)
		c.size(rows)
		if c.width > 0 {
			columns = append(columns, c)
		}
	}
	return columns
}

// alignRatios pads inside ratios so that their percentages line up.
func (c *column) alignRatios(rows [][]Cell) {
	counts := func(n int) (string, string, bool) {
		rate, rest, ok := strings.Cut(c.texts[n], " ")
		return rate, rest, ok && cellAt(rows[n], c.index).kind == kindRatio
	}
	longest := 0
	for n := range rows {
		if _, rest, ok := counts(n); ok {
			longest = max(longest, len(rest))
		}
	}
	for n := range rows {
		if rate, rest, ok := counts(n); ok {
			c.texts[n] = rate + Spaces(1+longest-len(rest)) + rest
		}
	}
}

func (c *column) size(rows [][]Cell) {
	c.width = TextWidth(c.name)
	if c.bar {
		c.width = max(c.width, barMax)
	}
	for word := range strings.FieldsSeq(c.name) {
		c.fixed = max(c.fixed, TextWidth(word))
	}
	for n, text := range c.texts {
		if cell := cellAt(rows[n], c.index); !cell.isBar() {
			width := TextWidth(text)
			c.width = max(c.width, width)
			if c.Fit == Keep || cell.numeric() {
				c.fixed = max(c.fixed, width)
			}
			if cell.kind == kindPlace {
				c.place = max(c.place, width)
			}
		}
	}
	if c.Max > 0 {
		c.width = min(c.width, c.Max)
	}
	c.width, c.fixed = max(c.width, c.place), max(c.fixed, c.place)
}

// floor is the column's width when text shrinks to text and bars to bar.
func (c *column) floor(text, bar int) int {
	switch {
	case c.bar:
		return min(c.width, max(c.fixed, bar))
	case c.Fit != Keep && c.Least > 0 && text == textSoft:
		return min(c.width, max(c.fixed, c.Least))
	case c.Fit != Keep:
		return min(c.width, max(c.fixed, text))
	case text == textLeast:
		return min(c.width, max(c.fixed, 1)) // only the heading can wrap
	default:
		return c.width
	}
}

// fit returns the lines of a cell at the column's width.
func (c *column) fit(cell Cell, text string) []string {
	switch {
	case cell.isBar():
		return []string{drawBar(cell.x, cell.to, c.width)}
	case TextWidth(text) <= c.width:
		return []string{text}
	case c.Fit == Wrap:
		return wrapping{width: c.width}.lines(text)
	case c.Fit == CutStart:
		return []string{cutStart(text, c.width)}
	}
	if c.names == nil {
		c.names = newNameCutter(c.texts)
	}
	return []string{c.names.cut(text, c.width)}
}

func tableWidth(columns []*column) int {
	width := -gap
	for _, c := range columns {
		width += c.width + gap
	}
	return width
}

// fitColumns drops and narrows columns until they fit in room, if they can.
func fitColumns(columns []*column, room int) []*column {
	if room <= 0 {
		return columns
	}
	columns = dropColumns(columns, room, textSoft, func(c *column) int { return c.Drop })
	columns = dropColumns(columns, room, textLeast, func(c *column) int {
		if c.bar {
			return 1
		}
		return 0
	})
	for _, stage := range [][2]int{{textEasy, barMax / 2}, {textEasy, barMin}, {textSoft, barMin}, {textLeast, barMin}} {
		shrink(columns, room, stage[0], stage[1])
	}
	return columns
}

// dropColumns removes columns of positive rank, highest and rightmost first,
// until the rest would fit with text of the given width.
func dropColumns(columns []*column, room, text int, rank func(*column) int) []*column {
	for len(columns) > 1 {
		need, worst := -gap, 0
		for i, c := range columns {
			need += c.floor(text, barMin) + gap
			if rank(c) >= rank(columns[worst]) {
				worst = i
			}
		}
		if need <= room || rank(columns[worst]) <= 0 {
			break
		}
		columns = slices.Delete(columns, worst, worst+1)
	}
	return columns
}

// shrink takes width from whichever column has most to spare.
func shrink(columns []*column, room, text, bar int) {
	spare := func(c *column) int { return c.width - c.floor(text, bar) }
	for excess := tableWidth(columns) - room; excess > 0; {
		c := slices.MaxFunc(columns, func(a, b *column) int { return spare(a) - spare(b) })
		if spare(c) == 0 {
			return
		}
		// Whatever exceeds the whole room goes in one step.
		step := min(max(c.width-room, 1), spare(c), excess)
		c.width -= step
		excess -= step
	}
}
