package timeline

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Filter keeps the events that meet all of its conditions. The zero
// value keeps every event.
type Filter struct {
	Categories, Types []string
	// Search is looked for in the type, the summary and the compact payload,
	// whatever its case. It never matches the value of an HTTP header.
	Search string
	Pane   string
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
	text := strings.ToLower(strings.TrimSpace(f.Search))
	return text == "" || v.mentions(text)
}

func (f Filter) names(category, kind string) bool {
	return (len(f.Categories) == 0 || slices.Contains(f.Categories, category)) && (len(f.Types) == 0 || slices.Contains(f.Types, kind))
}

// asBound drops a request's tokens and span, which are not those of its run.
func (v *Event) asBound() {
	v.Category, v.Type, v.Summary = record.AgentEvents, v.bound, sentenceOf(v.bound)+": "+v.Summary
	v.Turn, v.Tokens, v.Span, v.Start, v.Duration = nil, nil, "", nil, nil
}

func (v *Event) mentions(lower string) bool {
	if strings.Contains(strings.ToLower(v.Type), lower) || strings.Contains(strings.ToLower(v.Summary), lower) {
		return true
	}
	if len(v.Payload) == 0 {
		return false
	}
	payload := bytes.ToLower(redact.WithoutHeaders(v.Payload))
	return bytes.Contains(payload, []byte(lower)) || bytes.Contains(payload, asStored(lower))
}

// asStored spells text as it is inside a JSON string, so that quotes and
// backslashes can be searched for as they were typed.
func asStored(text string) []byte {
	var quoted bytes.Buffer
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return quoted.Bytes()[1 : quoted.Len()-len("\"\n")]
}
