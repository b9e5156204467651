package report

import (
	"slices"
	"strings"
	"time"

	"piscope/analyze/limits"
	"piscope/analyze/review"
	"piscope/render"
)

// Web lays out the sections of the HTML page from the blocks of the commands' own views.
type Web struct {
	Zone *time.Location
	// Single is set for the page of one session, and Detail if that or a history's may quote.
	Single, Detail bool
}

// A Section is a part of the page: its lead, its blocks, its offers and then its closing blocks.
type Section struct {
	ID      string            `json:"id"`
	Title   string            `json:"title"`
	Lead    string            `json:"lead,omitzero"`
	Blocks  []render.WebBlock `json:"blocks"`
	Offers  []Offer           `json:"offers"`
	Closing []render.WebBlock `json:"closing"`
	Details []Detail          `json:"details"`
}

// An Offer is a tip or a plan.
type Offer struct {
	Saves  string            `json:"saves"`
	About  string            `json:"about"`
	Title  string            `json:"title,omitzero"`
	Blocks []render.WebBlock `json:"blocks"`
}

// A Detail is what a link to render.Part(Key, Name) opens.
type Detail struct {
	Key    string            `json:"key"`
	Name   string            `json:"name"`
	Title  string            `json:"title"`
	Blocks []render.WebBlock `json:"blocks"`
}

func (w Web) blocks(blocks ...render.Block) []render.WebBlock { return render.Web(w.Zone, blocks...) }

// Review is what the command prints, with every list in full. r holds only the text that the page may.
func (w Web) Review(r review.Result, withdrawn bool) *Section {
	if r.SessionCount == 0 {
		return nil
	}
	v := Review(r, ReviewOptions{All: true, NoText: !w.Detail, Withdrawn: withdrawn})
	return &Section{ID: "review", Title: "Review", Blocks: nameCommand(w.blocks(v.Blocks...), "review", showAll)}
}

// nameCommand says whose flag the hint is that ends a cell, since report has no such flag.
func nameCommand(blocks []render.WebBlock, command, hint string) []render.WebBlock {
	for _, b := range blocks {
		for _, row := range b.Rows {
			for i, c := range row.Cells {
				if before, found := strings.CutSuffix(c.Text, hint); found {
					row.Cells[i].Text = before + "piscope " + command + " " + hint
				}
			}
		}
	}
	return blocks
}

// Limits is what the command prints, or nil if no provider refused.
func (w Web) Limits(r limits.Result, o LimitsOptions) *Section {
	if len(r.Hits) == 0 {
		return nil
	}
	return &Section{ID: "limits", Title: "Limits", Blocks: nameCommand(w.blocks(Limits(r, o).Blocks...), "limits", "--span")}
}

// TooLarge stands for a section that would take too long to make, and gives the command that prints it.
func (w Web) TooLarge(id, title, what, command string) *Section {
	f := new(render.Facts)
	f.Add("", render.Text("This history is too large for the page to include "+what+". This prints it:"))
	f.Add("", render.Command(command))
	return &Section{ID: id, Title: title, Blocks: w.blocks(f)}
}

// Places visits the file of each cell of s that leads to one.
func (s *Section) Places(visit func(file string)) {
	blocks := slices.Concat(s.Blocks, s.Closing)
	for _, offer := range s.Offers {
		blocks = append(blocks, offer.Blocks...)
	}
	for _, detail := range s.Details {
		blocks = append(blocks, detail.Blocks...)
	}
	for _, b := range blocks {
		for _, row := range b.Rows {
			for _, c := range row.Cells {
				if c.File != "" {
					visit(c.File)
				}
			}
		}
	}
}

// linkColumn makes the cell of each row in the column of that name lead to link(row), unless that is zero.
func linkColumn(t *render.Table, name string, link func(row int) render.Link) {
	column := slices.IndexFunc(t.Columns, func(c render.Column) bool { return c.Name == name })
	for i, row := range t.Rows {
		row[column] = row[column].To(link(i))
	}
}

// headed titles a table, and says how many rows it shows at first.
func headed(t *render.Table, heading string, top int) *render.Table {
	t.Heading, t.Top = heading, top
	return t
}

func aside(text string) render.Note { return render.Note{Text: text, Tone: render.Dim} }

// partial says so when the page holds only part of a list.
func partial[N int | int64](held int, of N, things string) render.Note {
	if int64(held) >= int64(of) {
		return render.Note{}
	}
	return aside("This report holds " + render.FormatCount(int64(held)) + " of " + render.FormatCount(int64(of)) + " " + things + ".")
}

// only returns a list's items that pass a test, and leaves the list as it is.
func only[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
