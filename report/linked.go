package report

import (
	"context"
	"strconv"

	"piscope/render"
)

// A Runner answers a command line, given without the program's name, with a page in place
// of printing. Its errors are masked. Any goroutine may call it.
type Runner = func(ctx context.Context, args []string) (*Page, error)

// A Page is a document for a front end that draws it and follows its links. It reads no more files.
type Page struct {
	Document
	// Options has the redactor that the query ended with.
	Options render.Options
	// Within spells a command over the document's own input.
	Within func(command string, flags ...string) []string

	view render.View
}

// NewPage lays out a document, which must have a view.
func NewPage(doc Document, o render.Options) *Page {
	o.Aliases = doc.Aliases
	view := doc.notedView()
	doc.Warnings = Untold(doc.Warnings, view)
	return &Page{Document: doc, Options: o, view: view}
}

// Lines draws the page as a terminal of that width shows it. Every link has the Args that follow it.
func (p *Page) Lines(width int) []render.Line {
	o := p.Options
	o.Width = width
	lines, err := render.Draw(p.view, p.Scope, o)
	if err != nil {
		lines = append(lines, render.Line{Text: o.Safe(err.Error())})
	}
	for i := range lines {
		lines[i].Link = p.Follow(lines[i].Link)
	}
	return lines
}

// Follow gives a link of the page's view the command line that opens it.
func (p *Page) Follow(l render.Link) render.Link {
	switch {
	case l.Within:
		l.Args, l.Within = p.Within(l.Args[0], l.Args[1:]...), false
	case l.IsZero(), len(l.Args) > 0:
	case l.Line > 0:
		l.Args = []string{"show", l.File + ":" + strconv.Itoa(l.Line)}
	default:
		l.Args = []string{"show", l.File, "--list"}
	}
	return l
}
