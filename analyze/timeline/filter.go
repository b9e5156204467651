package timeline

import (
	"bytes"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Filter keeps the events that meet all of its conditions. The zero
// value keeps every event.
type Filter struct {
	Categories, Types []string
	// Search is looked for in the type, the summary and the compact payload,
	// whatever its case. It never matches what MaskedPayload hides.
	Search   string
	Redactor *redact.Redactor
	Pane     string
	// Since and Until are inclusive, and 0 is no bound. Either drops the events
	// that have no time.
	Since, Until int64
}

// Keeps reports whether v passes the filter. It needs v's payload. A session has no
// events for its runs, so where the filter asks for those and not for v, it rewrites
// a v that starts or ends a run as one.
func (f Filter) Keeps(v *Event) bool {
	if v.bound != "" && !f.names(v.Category, v.Type) && f.names(record.AgentEvents, v.bound) {
		v.asBound()
	}
	switch {
	case !f.names(v.Category, v.Type),
		f.Pane != "" && f.Pane != v.pane,
		f.Since != 0 && (v.Time == nil || *v.Time < f.Since),
		f.Until != 0 && (v.Time == nil || *v.Time > f.Until):
		return false
	}
	needle := analyze.NewNeedle(f.Search)
	return needle.Empty() || needle.In(v.Type) || needle.In(f.Redactor.String(v.Summary)) ||
		len(v.Payload) > 0 && needle.InJSON(bytes.ReplaceAll(v.MaskedPayload(f.Redactor), []byte(redact.Omitted), nil))
}

func (f Filter) names(category, kind string) bool {
	return (len(f.Categories) == 0 || slices.Contains(f.Categories, category)) && (len(f.Types) == 0 || slices.Contains(f.Types, kind))
}

// asBound drops a request's tokens and span, which are not those of its run.
func (v *Event) asBound() {
	v.Category, v.Type, v.Summary = record.AgentEvents, v.bound, sentenceOf(v.bound)+": "+v.Summary
	v.Turn, v.Tokens, v.Span, v.Start, v.Duration = nil, nil, "", nil, nil
}
