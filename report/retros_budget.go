package report

import (
	"bytes"
	"fmt"
	"slices"

	"piscope/analyze/agents"
	"piscope/internal/record"
	"piscope/render"
)

// RetrosWithin renders as many whole records as fit in budget bytes, and
// returns the refs of the rest too. Records are tried in order, and one that is
// too large is passed over. Of doc it takes the command, scope and warnings.
func RetrosWithin(budget int, doc Document, page agents.RetrosResult, o render.Options) (out []byte, omitted []string, err error) {
	o.Compact = true
	doc.Warnings = WarningsWithin(budget/10, doc.Warnings, o)
	p := retroPrinter{doc: doc, page: page, options: o}
	out = p.render(page.Records, nil)
	if p.err != nil || len(out) <= budget {
		return out, nil, p.err
	}
	envelope := len(p.render(p.split(nil)))
	if envelope > budget {
		return nil, nil, fmt.Errorf("a budget of %d bytes is too small: with no record shown, the output for %s takes %d; raise --budget or lower --limit",
			budget, render.Plural(len(page.Records), "report"), envelope)
	}
	// Separators and wrapping can put the estimate a few bytes off, so the real
	// output has the last word. With nothing chosen it is known to fit.
	for chosen := p.choose(budget - envelope); ; chosen = chosen[:len(chosen)-1] {
		shown, omitted := p.split(chosen)
		out = p.render(shown, omitted)
		if p.err != nil || len(out) <= budget {
			return out, omitted, p.err
		}
	}
}

// WarningsWithin keeps the first warnings that fit in room bytes, and counts the rest.
func WarningsWithin(room int, warnings []record.Problem, o render.Options) []record.Problem {
	for i, w := range warnings {
		line, err := render.JSONLine(w, o.Redactor)
		room -= len(line)
		if err != nil || room < 0 {
			return append(warnings[:i:i], record.Problem{
				Code: record.MoreWarnings, Message: render.Plural(len(warnings)-i, "warning") + " left out for the budget",
			})
		}
	}
	return warnings
}

type retroPrinter struct {
	doc     Document
	page    agents.RetrosResult
	options render.Options
	err     error // the first failure to render
}

func (p *retroPrinter) render(shown []agents.RetroRecord, omitted []string) []byte {
	result, doc := p.page, p.doc
	result.Records, result.OmittedRefs = shown, omitted
	doc.Result, doc.View = result, func() render.View { return Retros(result) }
	var out bytes.Buffer
	if p.err == nil {
		p.err = Write(&out, doc, p.options)
	}
	return out.Bytes()
}

// choose returns the indexes of the records to show in room bytes. It sizes
// each in a document of its own, which keeps the work linear.
func (p *retroPrinter) choose(room int) (chosen []int) {
	if len(p.page.Records) == 0 {
		return nil
	}
	small := *p
	small.doc.Warnings = nil
	// A neighbour in each list makes the size include a separator.
	neighbour := agents.RetroRecord{Ref: p.page.Records[0].Ref}
	without := len(small.render([]agents.RetroRecord{neighbour}, []string{neighbour.Ref, neighbour.Ref}))
	for i, r := range p.page.Records {
		size := len(small.render([]agents.RetroRecord{neighbour, r}, []string{neighbour.Ref})) - without
		if size <= room {
			chosen = append(chosen, i)
			room -= size
		}
	}
	return chosen
}

// split parts the page by the ascending indexes of the records to show.
func (p *retroPrinter) split(chosen []int) (shown []agents.RetroRecord, omitted []string) {
	for i, r := range p.page.Records {
		if _, ok := slices.BinarySearch(chosen, i); ok {
			shown = append(shown, r)
		} else {
			omitted = append(omitted, r.Ref)
		}
	}
	return shown, omitted
}
