package page

import (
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
	// Payload makes an event's payload fit to share. Without it, none is kept.
	Payload func(eventType string, raw []byte) []byte
	// ByLine is set when each entry has a line of its own, so that the events of
	// one line can share a payload.
	ByLine bool

	events   []Event
	count    int
	payloads []json.RawMessage
	bytes    int
	line     int // of the last payload
}

// Add copies what it keeps of v.
func (l *EventList) Add(v *timeline.Event) {
	if v.Time != nil && !l.Covers(*v.Time) {
		return
	}
	l.count++
	if len(l.events) == 2*mostEvents {
		l.events = slices.Delete(l.events, 0, mostEvents)
	}
	event := Event{Event: *v, Tokens: v.Tokens, Start: v.Start, Duration: v.Duration, IsError: v.IsError, AtMost: v.AtMost}
	event.Payload = nil
	if l.Payload != nil && len(v.Payload) > 0 && l.bytes < mostPayloads {
		if shared := l.ByLine && v.Line == l.line; !shared {
			payload := l.Payload(v.Type, v.Payload)
			l.payloads, l.bytes, l.line = append(l.payloads, payload), l.bytes+len(payload), v.Line
		}
		event.PayloadIndex = new(len(l.payloads) - 1)
	}
	l.events = append(l.events, event)
}

// Session starts a page's Session with the events.
func (l *EventList) Session(format string) *Session {
	last := l.events[max(len(l.events)-mostEvents, 0):]
	return &Session{Format: format, Events: last, EventCount: l.count, Payloads: l.payloads}
}
