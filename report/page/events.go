package page

import (
	"cmp"
	"encoding/json"
	"slices"

	"piscope/analyze/timeline"
)

// These bounds keep a page small enough to open at once and to attach.
const (
	mostEvents   = 100_000
	mostPayloads = 24 << 20 // bytes of all payloads
)

// An EventList keeps the last events of a session, and their payloads within a budget.
type EventList struct {
	// Covers reports whether a time, in Unix milliseconds, is in the page's range.
	Covers func(int64) bool
	// OfModel is set when a filter chooses a model, whose events alone are kept.
	OfModel bool
	// Payload makes an event's payload fit to share. Without it, none is kept.
	Payload func(eventType string, raw []byte) []byte
	// ByLine is set when each entry has a line of its own, so that the events of
	// one line can share a payload.
	ByLine bool

	events   []Event
	unlisted []Event
	count    int
	payloads []json.RawMessage
	bytes    int
	line     int // of the last payload
}

// Add copies what it keeps of v.
func (l *EventList) Add(v *timeline.Event) {
	if v.Time != nil && !l.Covers(*v.Time) || l.OfModel && v.Filtered || v.Unlisted && v.Tool == "" && !v.IsError {
		return
	}
	list := &l.unlisted
	if !v.Unlisted {
		list, l.count = &l.events, l.count+1
	}
	if len(*list) == 2*mostEvents {
		*list = slices.Delete(*list, 0, mostEvents)
	}
	event := Event{Event: *v, Tokens: v.Tokens, Start: v.Start, Duration: v.Duration, IsError: v.IsError, AtMost: v.AtMost, Abandoned: v.Abandoned}
	event.Payload = nil
	if l.Payload != nil && len(v.Payload) > 0 && l.bytes < mostPayloads {
		if shared := l.ByLine && v.Line == l.line; !shared {
			payload := l.Payload(v.Type, v.Payload)
			l.payloads, l.bytes, l.line = append(l.payloads, payload), l.bytes+len(payload), v.Line
		}
		event.PayloadIndex = new(len(l.payloads) - 1)
	}
	*list = append(*list, event)
}

// Session starts a page's Session with the events.
func (l *EventList) Session(format string) *Session {
	last := func(events []Event) []Event { return events[max(len(events)-mostEvents, 0):] }
	s := &Session{Format: format, Events: last(l.events), Unlisted: last(l.unlisted), EventCount: l.count, Payloads: l.payloads, EventTypes: map[string]string{}}
	number := 0
	for _, e := range s.Events {
		number, s.EventTypes[e.Type] = e.Number, cmp.Or(eventTypes[e.Type], unknownEventType)
	}
	for i := range s.Unlisted {
		e := &s.Unlisted[i]
		e.Number, e.Run, e.Turn, e.Latency, s.EventTypes[e.Type] = number+1+i, nil, nil, nil, eventTypes[e.Type]
	}
	return s
}
