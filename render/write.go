package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"piscope/internal/redact"
)

// Format is an output format, named as on the command line.
type Format string

// The output formats. The empty Format is FormatTable.
const (
	FormatTable    Format = "table"
	FormatJSON     Format = "json"
	FormatCSV      Format = "csv"
	FormatMarkdown Format = "markdown"
)

// Options says how to write a view or a value.
type Options struct {
	Format Format
	// Width is the terminal's width. At 0, for output that is not a terminal,
	// prose wraps at 100 and only Column.Max shortens a cell.
	Width int
	Color bool
	// Location is the zone of times; nil means UTC.
	Location *time.Location
	// AllRows ignores Table.Top.
	AllRows bool
	// Redactor masks secrets; nil applies the default policy.
	Redactor *redact.Redactor
	// Compact puts JSON on one line.
	Compact bool
	// Now is what ages are counted from.
	Now time.Time
	// Aliases are short names for the files of Place cells on screens. An empty
	// one leaves the file unsaid.
	Aliases map[string]string
}

// WriteView draws v in any format but JSON. An error from w is returned as it is.
func WriteView(w io.Writer, v View, scope string, o Options) (err error) {
	o.Location = cmp.Or(o.Location, time.UTC)
	var text string
	switch o.Format {
	case FormatTable, "":
		text, err = renderTerminal(v, scope, o)
	case FormatMarkdown:
		text = renderMarkdown(v, scope, o)
	case FormatCSV:
		return writeCSV(w, v, o)
	default:
		err = fmt.Errorf("unknown format %q: use table, json, csv or markdown", o.Format)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}

// Safe is s masked and then cleaned, ready to be measured and cut.
func (o Options) Safe(s string) string { return Clean(o.Redactor.String(s)) }

// Screen is the safe screen text of a cell.
func (o Options) Screen(c Cell) string {
	if c.kind == kindPlace {
		return o.Safe(o.place(c))
	}
	if c.kind == kindText {
		return c.mark + o.Safe(c.text)
	}
	return c.In(o.Location)
}

func cellAt(row []Cell, i int) Cell {
	if i < len(row) {
		return row[i]
	}
	return Blank()
}

// holds reports whether any row has a matching cell in column i.
func (t *Table) holds(i int, match func(Cell) bool) bool {
	return slices.ContainsFunc(t.Rows, func(row []Cell) bool { return match(cellAt(row, i)) })
}

func (c Cell) isBar() bool { return c.kind == kindBar }

// alignsRight reports whether column i holds numbers, or nothing but unknowns.
func (t *Table) alignsRight(i int) bool {
	if t.holds(i, Cell.numeric) || cellAt(t.Total, i).numeric() {
		return true
	}
	known := func(c Cell) bool { return c.kind > kindUnknown }
	return t.holds(i, Cell.IsUnknown) && !t.holds(i, known)
}

// excerpt is the part of a table that a screen shows.
type excerpt struct {
	rows   [][]Cell
	titles map[int]string // group titles by index in rows
	more   string         // says how many rows are hidden; "" when none are
}

func (t *Table) excerpt(all bool) excerpt {
	from, to := 0, len(t.Rows)
	e := excerpt{titles: map[int]string{}}
	limited := !all && t.Top > 0
	if hidden := to - t.Top; limited && hidden > 0 {
		if t.Tail {
			from = hidden
		} else {
			to = t.Top
		}
		e.more = "… " + FormatCount(int64(hidden)) + " more"
		if t.More != "" {
			e.more += " · " + t.More
		}
	}
	e.rows = t.Rows[from:to]
	for i := range to {
		// A group that began among hidden rows still titles the first one shown.
		if title, ok := t.groups[i]; ok {
			e.titles[max(i-from, 0)] = title
		}
	}
	return e
}
