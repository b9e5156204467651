package query

import (
	"context"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/analyze/timeline"
	"piscope/analyze/turns"
	"piscope/analyze/window"
	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/tokenize"
)

// A SessionReport is the report of one session or trace.
type SessionReport struct {
	Findings
	Composition *carry.Composition
	Context     *window.ContextResult // nil for a format that has no sizes
	Resources   window.ResourcesResult
	Turns       *turns.Reader
}

// Session reports on one session, and emits its events. title words a piece of the context.
func (r *Report) Session(ctx context.Context, title func(analyze.Item) string, emit func(*timeline.Event), conversation turns.Options) (one SessionReport, err error) {
	in, s := r.in, r.in.Sessions[0]
	active, err := in.activeBranch(ctx)
	if err != nil {
		return one, err
	}
	conversation.Branch, conversation.Redactor = active, in.Redactor
	if r.Detail {
		conversation.Sharing = r.rewriter(s, rewrite.Options{})
	}
	attributed, resources := r.newWhy(), window.NewResources(active)
	one.Composition, one.Turns = carry.NewComposition(active, attributed.Attribution(), title), turns.NewReader(conversation)
	sizes := window.NewContext(active, window.ContextOptions{Counter: tokenize.Chars(), Redactor: in.Redactor})
	events := timeline.NewEventSource(timeline.EventOptions{Branch: active, Detail: r.Detail, Redactor: in.Redactor, Private: true}, emit)
	if one.Findings, err = r.findings(ctx, attributed, in.newSessions(), one.Composition, sizes, resources, events, one.Turns); err != nil {
		return one, err
	}
	one.Resources = resources.Result()
	if prompt := resources.Prompt(); prompt != nil && r.Detail {
		one.Resources.Prompt = new(r.rewriter(s, rewrite.Options{MaxString: 50 * reportString}).Text(*prompt))
	}
	if s.TotalsOnly {
		return one, nil
	}
	limits := in.limits(r.WindowSettings, s, active)
	limits.Categories = record.DefaultCategories()
	one.Context = new(sizes.Result(limits))
	for i := range one.Context.Largest {
		if item := &one.Context.Largest[i]; !r.Detail {
			item.Subject = analyze.OnlyPath(item.Subject)
		}
	}
	return one, nil
}
