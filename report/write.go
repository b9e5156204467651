package report

import (
	"fmt"
	"io"
	"time"

	"piscope/analyze"
	"piscope/internal/record"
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

// Options says how to write a Document.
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

	aliases map[string]string
}

// Warning is a problem met while reading the input.
type Warning = record.Problem

// Document is the outcome of one command.
type Document struct {
	Command string
	Scope   string
	// Result is a typed struct whose keys become the JSON object's. It must not
	// have a key named schema, scope or warnings.
	Result any
	// Exports is what debug exports among the input observed.
	Exports []analyze.Export
	// Notes say what the input cannot tell.
	Notes []string
	// Warnings appear in JSON only; for other formats the caller reports them.
	Warnings []record.Problem
	// Aliases are short names for input files on screens, by Session.File. An
	// empty one leaves the file unsaid.
	Aliases map[string]string
	// View lays the result out. It is not called for JSON.
	View func() View
}

// Write renders doc to w. An error from w is returned as it is.
func Write(w io.Writer, doc Document, o Options) error {
	if o.Location == nil {
		o.Location = time.UTC
	}
	if o.Format == FormatJSON {
		return writeJSON(w, doc, o)
	}
	if doc.View == nil {
		return fmt.Errorf("%s can only be written as JSON", doc.Command)
	}
	o.aliases = doc.Aliases
	var text string
	switch o.Format {
	case FormatTable, "":
		var err error
		if text, err = renderTerminal(doc.notedView(), doc.Scope, o); err != nil {
			return err
		}
	case FormatMarkdown:
		text = renderMarkdown(doc.notedView(), doc.Scope, o)
	case FormatCSV:
		return writeCSV(w, doc.View(), o)
	default:
		return fmt.Errorf("unknown format %q: use table, json, csv or markdown", o.Format)
	}
	_, err := io.WriteString(w, text)
	return err
}

func (doc Document) notedView() View {
	v := doc.View()
	for _, x := range doc.Exports {
		v.Add(observedBlocks(doc.Command, x)...)
	}
	for _, note := range doc.Notes {
		v.Add(Note{Text: note, Tone: Dim})
	}
	return v
}

// safe is s masked and then cleaned, ready to be measured and cut.
func (o Options) safe(s string) string { return Clean(o.Redactor.String(s)) }

// screen is the safe screen text of a cell.
func (o Options) screen(c Cell) string {
	if c.kind == kindPlace {
		return o.safe(o.place(c))
	}
	if c.kind == kindText {
		return c.mark + o.safe(c.text)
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
	for _, row := range t.Rows {
		if match(cellAt(row, i)) {
			return true
		}
	}
	return false
}

func (c Cell) isBar() bool { return c.kind == kindBar }

// alignsRight reports whether column i holds numbers, or nothing but unknowns.
func (t *Table) alignsRight(i int) bool {
	return t.holds(i, Cell.numeric) || cellAt(t.Total, i).numeric() ||
		t.holds(i, func(c Cell) bool { return c.kind == kindUnknown }) &&
			!t.holds(i, func(c Cell) bool { return c.kind > kindUnknown })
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
	if hidden := to - t.Top; !all && t.Top > 0 && hidden > 0 {
		if t.Tail {
			from = hidden
		} else {
			to = t.Top
		}
		e.more = "… " + formatCount(int64(hidden)) + " more"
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
