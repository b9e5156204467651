package cli

import (
	"cmp"
	"path/filepath"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/analyze/timeline"
	"piscope/analyze/turns"
	"piscope/analyze/window"
	"piscope/export/rewrite"
	"piscope/internal/record"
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
	composition, resources := carry.NewComposition(branch, why.Attribution(), report.CarriedTitle), window.NewResources(branch)
	context := window.NewContext(branch, window.ContextOptions{Counter: tokenize.Chars(), Redactor: a.redactor})
	events := &page.EventList{Covers: in.filter.Covers, ByLine: s.Native()}
	if c.Detail {
		events.Payload = rules.Payload
	}
	source := timeline.NewEventSource(timeline.EventOptions{Branch: branch, Detail: c.Detail, Redactor: a.redactor, Private: true}, events.Add)
	var sharing turns.Rules
	if c.Detail {
		sharing = rewrite.New(s, rewrite.Options{Keep: rewrite.Conversation, Home: a.env.Home, Redactor: a.redactor, Strict: c.strict})
	}
	conversation := page.NewTurnReader(branch, a.redactor, sharing)
	data, err := c.commonPage(in, why, in.newSessions(), composition, context, resources, source, conversation)
	if err != nil {
		return data, err
	}

	p := events.Session(s.Format.String())
	p.Layers, p.Points, p.Resources, p.Exports = carry.Layers, composition.Points, resources.Result(), in.exports.List
	p.RequestsElsewhere = composition.Elsewhere
	if prompt := resources.Prompt(); prompt != nil && c.Detail {
		whole := rewrite.New(s, rewrite.Options{Keep: rewrite.Conversation, MaxString: 50 * pageString, Home: a.env.Home, Redactor: a.redactor, Strict: c.strict})
		p.Resources.Prompt = new(whole.Text(*prompt))
	}
	if !s.TotalsOnly {
		p.Turns = page.Turns(conversation)
		p.ShareText()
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
