package agents

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// An Event is one of SuPi's debug events, and where it is stored.
type Event struct {
	// ID is a counter of the process that wrote the event, so it repeats.
	ID          float64 `json:"id"`
	Timestamp   float64 `json:"timestamp"`
	Source      string  `json:"source"`
	Level       string  `json:"level"`
	Category    string  `json:"category"`
	Message     string  `json:"message"`
	OperationID *string `json:"operationId"`
	// Session is the short id of the session in File.
	Session *string `json:"sessionShortId"`
	record.Position
	// Cwd and Data are redacted, and set only when detail is asked for.
	Cwd  *string         `json:"cwd"`
	Data json.RawMessage `json:"data"`
}

// Millis is the event's time, or 0 if that is beyond any date.
func (e Event) Millis() int64 { return eventMillis(e.Timestamp) }

func eventMillis(timestamp float64) int64 {
	const maxDate = 8.64e15 // JavaScript's
	if timestamp < -maxDate || timestamp > maxDate {
		return 0
	}
	return int64(timestamp)
}

// An EmptyReason says why no event was returned.
type EmptyReason string

// The reasons, named as SuPi's reader names them. Its third, query-limit, takes
// a limit between 0 and 1, which a whole number cannot be.
const (
	NoPersistedEvents EmptyReason = "no-persisted-events"
	NoMatches         EmptyReason = "no-matches"
)

// EventsResult is the events that match a query, and an account of the rest.
type EventsResult struct {
	Sessions int64 `json:"sessionCount"`
	// The next four do not depend on the query. Persisted includes the invalid
	// events, but not the Copied ones, which repeat an earlier file or line.
	Persisted int64 `json:"persistedEventCount"`
	Invalid   int64 `json:"invalidEventCount"`
	Copied    int64 `json:"copiedEventCount"`
	Malformed int64 `json:"malformedLineCount"`
	// Matched is Returned + Omitted.
	Matched  int64 `json:"matchedEventCount"`
	Returned int64 `json:"returnedEventCount"`
	Omitted  int64 `json:"omittedEventCount"`
	// Complete is set when nothing was omitted, invalid or malformed.
	Complete    bool        `json:"complete"`
	EmptyReason EmptyReason `json:"emptyReason" null:"zero"`
	Events      []Event     `json:"events"`
}

// An EventQuery chooses events. Its zero value chooses all, without detail.
type EventQuery struct {
	// Each of these that is set must equal the event's.
	Source, Level, Category, OperationID *string
	// Search is looked for in what Redactor and SuPi's rules leave of an event, its detail included.
	Search   analyze.Needle
	Redactor *redact.Redactor
	// Covers, if set, tests the event's own time rather than its entry's.
	Covers func(ms int64) bool
	Limit  int // 0 is no limit
	Detail bool
}

func (q *EventQuery) matches(d *record.DebugEvent) bool {
	is := func(want *string, got string) bool { return want == nil || *want == got }
	sameKind := is(q.Source, d.Source) && is(q.Level, d.Level) && is(q.Category, d.Category)
	sameOperation := q.OperationID == nil || d.OperationID != nil && *q.OperationID == *d.OperationID
	inDates := q.Covers == nil || q.Covers(eventMillis(d.Timestamp))
	return sameKind && sameOperation && inDates && (q.Search.Empty() || q.mentions(d))
}

func (q *EventQuery) mentions(d *record.DebugEvent) bool {
	texts := []string{d.Source, d.Category, d.Message, analyze.OrZero(d.OperationID)}
	return slices.ContainsFunc(texts, func(text string) bool { return q.Search.In(q.Redactor.String(text)) }) ||
		q.Search.In(maskEventText(q.Redactor.String(analyze.OrZero(d.Cwd)))) ||
		d.Data != "" && q.Search.InJSON(maskEventData(q.Redactor, redact.WithoutHeaders([]byte(d.Data))))
}

// Events accumulates the newest events that match Query. With a limit it never
// holds more than twice that many.
//
// Unlike SuPi's reader, it counts a repeated line once, gets an event that was recovered
// whole from a broken line, and takes U+2028 and U+2029 for no line break.
type Events struct {
	Query  EventQuery
	counts EventsResult
	kept   []Event // of equal times, the one read first comes first
}

// Add counts one entry.
func (a *Events) Add(e *work.Step) {
	switch {
	case e.Debug == nil || e.Session.OutOfScope:
		return
	case e.Copy:
		a.counts.Copied++
		return
	}
	a.counts.Persisted++
	if !e.Debug.Valid {
		a.counts.Invalid++
	} else if a.Query.matches(e.Debug) {
		a.counts.Matched++
		a.keep(e)
	}
}

func (a *Events) keep(e *work.Step) {
	// The strings are cloned because they are slices of the whole payload.
	d := e.Debug
	event := Event{
		ID: d.ID, Timestamp: d.Timestamp, Source: strings.Clone(d.Source), Level: strings.Clone(d.Level),
		Category: strings.Clone(d.Category), Message: strings.Clone(d.Message), OperationID: d.OperationID,
		Session: analyze.Known(e.Session.ShortID), Position: e.Position(),
	}
	if a.Query.Detail {
		event.Cwd, event.Data = d.Cwd, json.RawMessage(d.Data)
	}
	a.kept = append(a.kept, event)
	if a.Query.Limit > 0 && len(a.kept)/2 >= a.Query.Limit {
		a.trim()
	}
}

func (a *Events) trim() {
	slices.SortStableFunc(a.kept, func(x, y Event) int { return cmp.Compare(y.Timestamp, x.Timestamp) })
	a.kept = analyze.First(a.kept, a.Query.Limit)
}

// End counts the session and its lines that are not JSON.
func (a *Events) End(s *record.Session) {
	if !s.OutOfScope {
		a.counts.Sessions++
		a.counts.Malformed += int64(s.BrokenLines)
	}
}

// Result lists the events newest first, with their detail redacted.
func (a *Events) Result(redactor *redact.Redactor) EventsResult {
	a.trim()
	r := a.counts
	r.Events = slices.Clone(a.kept)
	for i := range r.Events {
		e := &r.Events[i]
		if e.Cwd != nil {
			e.Cwd = new(maskEventText(redactor.String(*e.Cwd)))
		}
		if len(e.Data) > 0 {
			e.Data = maskEventData(redactor, e.Data)
		}
	}
	r.Returned = int64(len(r.Events))
	r.Omitted = r.Matched - r.Returned
	r.Complete = r.Omitted == 0 && r.Invalid == 0 && r.Malformed == 0
	switch {
	case r.Returned > 0:
	case r.Persisted == 0 && r.Copied == 0 && r.Malformed == 0:
		r.EmptyReason = NoPersistedEvents
	default:
		r.EmptyReason = NoMatches
	}
	return r
}
