package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"piscope/analyze"
	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/report"
	"piscope/report/page"
	"piscope/tokenize"
)

func (c *reportCmd) sessionPage(in *input) (page.Data, error) {
	a, s := in.app, in.Sessions[0]
	branch, err := in.activeBranch()
	if err != nil {
		return page.Data{}, err
	}
	why, rules := a.newWhy(whyItems, !c.Detail), c.rewriter(a, s)
	composition, resources := analyze.NewComposition(branch, why), analyze.NewResources(branch)
	context := analyze.NewContext(branch, analyze.ContextOptions{Counter: tokenize.Chars(), Redactor: a.redactor})
	events := &pageEventList{detail: c.Detail, byLine: s.Native(), rules: rules, filter: in.filter, data: &page.Session{Format: s.Format.String()}}
	source := analyze.NewEventSource(analyze.EventOptions{Branch: branch, Detail: c.Detail, Redactor: a.redactor, Private: true}, events.add)
	data, err := c.commonPage(in, why, in.newSessions(), composition, context, resources, source)
	if err != nil {
		return data, err
	}

	p := events.finish()
	p.Layers, p.Points, p.Resources, p.Exports = analyze.Layers, composition.Points, resources.Result(), in.exports.List
	if prompt := resources.Prompt(); prompt != nil && c.Detail {
		whole := rewrite.New(s, rewrite.Options{Keep: rewrite.Conversation, MaxString: 50 * pageString, Home: a.env.Home, Redactor: a.redactor})
		p.Resources.Prompt = new(whole.Text(*prompt))
	}
	if !s.TotalsOnly {
		limits := c.limits(a, s, branch)
		limits.Categories = record.DefaultCategories()
		p.Context = new(context.Result(limits))
		p.Grid = report.ContextGrid(*p.Context)
		for i := range p.Context.Largest {
			if item := &p.Context.Largest[i]; !c.Detail {
				item.Subject = analyze.OnlyPath(item.Subject)
			}
		}
	}
	data.Title, data.Session = cmp.Or(s.Name, s.ID, filepath.Base(s.File)), p
	return a.withWarnings(data), nil
}

// A pageEventList keeps the events of a page, and their payloads within a budget.
type pageEventList struct {
	data   *page.Session
	rules  *rewrite.Rewriter
	filter scan.Filter
	detail bool
	byLine bool // each entry has a line of its own
	bytes  int
	line   int // of the last payload; the events of one entry share it
}

func (l *pageEventList) add(v *analyze.TimelineEvent) {
	if v.Time != nil && !l.filter.Covers(*v.Time) {
		return
	}
	p, event := l.data, page.Event{TimelineEvent: *v}
	if p.EventCount++; len(p.Events) == 2*pageEvents {
		p.Events = slices.Delete(p.Events, 0, pageEvents)
	}
	if event.Payload = nil; l.detail && len(v.Payload) > 0 && l.bytes < pagePayloads {
		if shared := l.byLine && v.Line == l.line; !shared {
			payload := l.rules.Payload(v.Type, v.Payload)
			p.Payloads, l.bytes, l.line = append(p.Payloads, payload), l.bytes+len(payload), v.Line
		}
		event.PayloadIndex = new(len(p.Payloads) - 1)
	}
	p.Events = append(p.Events, event)
}

func (l *pageEventList) finish() *page.Session {
	l.data.Events = l.data.Events[max(len(l.data.Events)-pageEvents, 0):]
	return l.data
}
