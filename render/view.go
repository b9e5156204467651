package render

import (
	"cmp"
	"strings"
)

// View is a report laid out as blocks, independent of the output format.
type View struct {
	Title  string
	Blocks []Block
	// CSV is what the CSV format prints; nil means the first Table block.
	CSV *Table
	// Tells has the warnings that the blocks already give, each by its message or, for all of a kind, its code.
	Tells []string

	// firstTable outlives being skipped as empty, so that CSV keeps its header
	// and never switches to a table with other columns.
	firstTable *Table
}

// Block is one of *Facts, *Table, *Dialogue, Note, Prose, Lines and Beside.
type Block interface {
	empty() bool
}

// Add appends the blocks that have something to show.
func (v *View) Add(blocks ...Block) {
	v.firstTable = cmp.Or(v.firstTable, firstTable(v.Blocks...), firstTable(blocks...))
	for _, b := range blocks {
		if !isEmpty(b) {
			v.Blocks = append(v.Blocks, b)
		}
	}
}

// Say appends a paragraph, unless it is empty.
func (v *View) Say(tone Tone, text string) { v.Add(Note{Text: text, Tone: tone}) }

func isEmpty(b Block) bool { return b == nil || b.empty() }

func firstTable(blocks ...Block) *Table {
	for _, b := range blocks {
		var t *Table
		switch b := b.(type) {
		case *Table:
			t = b
		case Beside:
			t = firstTable(b.Left, b.Right)
		}
		if t != nil {
			return t
		}
	}
	return nil
}

// Facts is a list of labelled values.
type Facts struct {
	Heading string
	Items   []Fact
	// Closing marks the next step, which notes about the input go before.
	Closing bool
}

// Fact is one labelled value. Its cells are joined by a space, and a long value
// wraps by preference at " · ".
type Fact struct {
	Label string
	Value []Cell
}

// Add appends a fact.
func (f *Facts) Add(label string, value ...Cell) {
	f.Items = append(f.Items, Fact{Label: label, Value: value})
}

// AddText appends a fact in plain text, unless that is empty.
func (f *Facts) AddText(label, text string) {
	if text != "" {
		f.Add(label, Text(text))
	}
}

func (f *Facts) empty() bool { return f == nil || len(f.Items) == 0 }

// Table is rows of cells under headed columns. A short row ends in blanks, and
// cells beyond the last column are ignored.
type Table struct {
	Heading string
	Columns []Column
	Rows    [][]Cell
	// Total is a closing row, left out of CSV.
	Total []Cell
	// Top is how many rows a terminal or Markdown shows; 0 means all.
	Top int
	// Tail shows the last Top rows instead of the first.
	Tail bool
	// More is a hint printed after the count of hidden rows.
	More string
	// Empty is printed in place of a table without rows.
	Empty string

	groups map[int]string // title by index of the group's first row
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Group puts the rows added next under a title. CSV ignores groups.
func (t *Table) Group(title string) {
	if t.groups == nil {
		t.groups = map[int]string{}
	}
	t.groups[len(t.Rows)] = title
}

func (t *Table) empty() bool { return t == nil || (len(t.Rows) == 0 && t.Empty == "") }

// Column describes one column of a Table.
type Column struct {
	Name string
	// Key is the CSV header; the default is Name in lowerCamel.
	Key string
	Fit Fit
	// Max is the greatest width in terminal cells; 0 means no limit. With Keep
	// it cuts at the end.
	Max int
	// Least is the width that a column which is cut or wrapped holds on to while
	// others can be dropped; 0 means the default.
	Least int
	// Short and Brief are the heading and cells to use when a terminal would
	// otherwise drop or narrow any column that has them.
	Short string
	Brief Brief
	// Drop above 0 lets a narrow terminal omit the column, highest first.
	Drop int
	Only Medium
}

// Keys is columns for a table that only CSV prints, from their headers separated by white space.
func Keys(headers string) (columns []Column) {
	for key := range strings.FieldsSeq(headers) {
		columns = append(columns, Column{Key: key})
	}
	return columns
}

// Fit says how a column gives up width.
type Fit uint8

// The ways to fit a column.
const (
	Keep     Fit = iota // never shortened
	CutEnd              // loses its end
	CutStart            // loses its start, which suits paths
	Wrap                // continues on further lines
)

// Medium says which formats show a column.
type Medium uint8

// The media of a column. A screen is a terminal or Markdown.
const (
	Everywhere Medium = iota
	ScreenOnly
	CSVOnly
)

// OnScreenIf is the medium of a column that CSV always has.
func OnScreenIf(shown bool) Medium {
	if shown {
		return Everywhere
	}
	return CSVOnly
}

// Note is a wrapped paragraph.
type Note struct {
	Text string
	Tone Tone
	Link Link
}

func (n Note) empty() bool { return n.Text == "" }

// Prose is text of several lines from a session. It is wrapped, unless it is
// Code, whose lines are kept whole.
type Prose struct {
	Heading string
	Text    string
	Code    bool
	// Diff marks Code whose lines start with +, - or a space.
	Diff bool
}

func (p Prose) empty() bool { return p.Heading == "" && p.Text == "" }

// Lines is preformatted text for grids and charts. The cells of a row are
// joined with no separator, and the row is cut at the terminal's width.
type Lines struct {
	Heading string
	Rows    [][]Cell
}

// Add appends a line.
func (l *Lines) Add(cells ...Cell) { l.Rows = append(l.Rows, cells) }

func (l Lines) empty() bool { return len(l.Rows) == 0 }

// Beside puts two blocks side by side when both fit, and otherwise stacks them.
type Beside struct {
	Left, Right Block
}

func (b Beside) empty() bool { return isEmpty(b.Left) && isEmpty(b.Right) }
