package render

import (
	"cmp"
	"slices"
	"time"
)

// A WebBlock is a Block as data for the script of an HTML page. Its text is neither masked
// nor cut: it must be written by PageJSON, and be put in the page only as text.
type WebBlock struct {
	Kind    string `json:"kind"` // facts, table, note, prose or dialogue
	Heading string `json:"heading,omitzero"`
	// Columns, Total and Top are a table's.
	Columns []WebColumn `json:"columns,omitzero"`
	Total   []WebCell   `json:"total,omitzero"`
	Top     int         `json:"top,omitzero"`
	Rows    []WebRow    `json:"rows"`
}

// A WebColumn is a column that a page shows.
type WebColumn struct {
	Name   string `json:"name"`
	Number bool   `json:"number,omitzero"`
	Wide   bool   `json:"wide,omitzero"`  // it may wrap
	Spare  bool   `json:"spare,omitzero"` // a narrow page omits it
}

// A WebRow is a row of a table, a fact, a passage, or all of a note or of prose.
type WebRow struct {
	Label string    `json:"label,omitzero"`
	Cells []WebCell `json:"cells,omitzero"`
	// Quote is text of several lines, below the cells.
	Quote string `json:"quote,omitzero"`
	Code  bool   `json:"code,omitzero"`
}

// A WebCell is a cell, and where it leads: to a Part, or else to a File.
type WebCell struct {
	Kind string `json:"kind,omitzero"` // place, command or bar
	Text string `json:"text,omitzero"`
	// Value sorts a figure, and is the length of a bar.
	Value *float64 `json:"value,omitzero"`
	Tone  Tone     `json:"tone,omitzero"`
	File  string   `json:"file,omitzero"`
	Line  int      `json:"line,omitzero"`
	Part  []string `json:"part,omitzero"`
}

// Web lays out blocks for a page, with times in a zone.
func Web(zone *time.Location, blocks ...Block) (out []WebBlock) {
	w := web{cmp.Or(zone, time.UTC)}
	for _, b := range blocks {
		if !isEmpty(b) {
			out = append(out, w.block(b)...)
		}
	}
	return out
}

type web struct{ zone *time.Location }

func (w web) block(b Block) []WebBlock {
	var out WebBlock
	switch b := b.(type) {
	case *Facts:
		out = WebBlock{Kind: "facts", Heading: b.Heading}
		for _, f := range b.Items {
			out.Rows = append(out.Rows, WebRow{Label: f.Label, Cells: w.cells(f.Value)})
		}
	case *Table:
		if len(b.Rows) == 0 {
			return w.block(Note{Text: b.Empty})
		}
		out = w.table(b)
	case Note:
		out = WebBlock{Kind: "note", Rows: []WebRow{{Cells: []WebCell{w.cell(Text(b.Text).Tone(b.Tone).To(b.Link))}}}}
	case Prose:
		out = WebBlock{Kind: "prose", Heading: b.Heading, Rows: []WebRow{{Quote: b.Text, Code: b.Code}}}
	case Lines:
		text := ""
		for _, row := range b.Rows {
			text += w.join(row, "") + "\n"
		}
		return w.block(Prose{Heading: b.Heading, Text: text, Code: true})
	case Beside:
		return Web(w.zone, b.Left, b.Right)
	case *Dialogue:
		out = WebBlock{Kind: "dialogue", Heading: w.join(b.Heading, separator)}
		for _, p := range b.Passages {
			out.Rows = append(out.Rows, WebRow{Cells: w.cells(p.Head), Quote: p.Text.Text, Code: p.Text.Code})
			if p.Gap != "" {
				out.Rows = append(out.Rows, WebRow{Cells: []WebCell{{Text: p.Gap, Tone: Dim}}, Quote: p.Rest, Code: p.Text.Code})
			}
		}
	}
	return []WebBlock{out}
}

// table leaves out the columns that say nothing, and puts the last rows first if they matter most.
func (w web) table(t *Table) WebBlock {
	const spareDrop = 4
	out := WebBlock{Kind: "table", Heading: t.Heading, Top: t.Top, Rows: make([]WebRow, len(t.Rows))}
	for i, c := range t.Columns {
		spare := c.Drop > spareDrop
		says := func(cell Cell) bool {
			return cell.In(w.zone) != "" && (!spare || cell.kind != kindCount || cell.n != 0)
		}
		if c.Only == CSVOnly || !t.holds(i, says) {
			continue
		}
		isPlace := t.holds(i, func(c Cell) bool { return c.kind == kindPlace })
		out.Columns = append(out.Columns, WebColumn{Name: c.Name, Number: t.alignsRight(i), Wide: c.Fit != Keep && !isPlace, Spare: spare})
		for n, row := range t.Rows {
			out.Rows[n].Cells = append(out.Rows[n].Cells, w.cell(cellAt(row, i)))
		}
		if len(t.Total) > 0 {
			out.Total = append(out.Total, w.cell(cellAt(t.Total, i)))
		}
	}
	if t.Tail {
		slices.Reverse(out.Rows)
	}
	return out
}

func (w web) join(row []Cell, between string) (text string) {
	for i, c := range row {
		if i > 0 {
			text += between
		}
		text += c.In(w.zone)
	}
	return text
}

func (w web) cells(row []Cell) (out []WebCell) {
	for _, c := range row {
		out = append(out, w.cell(c))
	}
	return out
}

func (w web) cell(c Cell) WebCell {
	out := WebCell{Text: c.In(w.zone), Tone: c.tone}
	switch c.kind {
	case kindPlace:
		return WebCell{Kind: "place", File: c.text, Line: int(c.n)}
	case kindBar:
		return WebCell{Kind: "bar", Value: &c.to}
	case kindTime, kindClock, kindCount, kindTokens, kindBytes:
		out.Value = new(float64(c.n))
	case kindCost, kindDuration, kindPercent, kindDecimal:
		out.Value = &c.x
	case kindRatio:
		out.Value = new(float64(c.n) / float64(max(c.of, 1)))
	case kindText:
		if c.whole {
			out.Kind = "command"
		}
	case kindBlank, kindUnknown:
	}
	if c.link != nil {
		out.File, out.Line, out.Part = c.link.File, c.link.Line, c.link.Part
	}
	return out
}
