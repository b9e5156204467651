package timeline

import (
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// The kinds of step that take time.
const (
	RequestSpan = "request"
	ToolSpan    = "tool"
)

// The types of event that bound a run.
const (
	runStart = "agent_start"
	runEnd   = "agent_end"
)

// An Event is an event of a trace, or one derived from a session entry.
type Event struct {
	// Number counts from 1 in the unfiltered order.
	Number int    `json:"number"`
	Line   int    `json:"line"`
	Time   *int64 `json:"timestamp"`
	// Latency is the ms since the previous unfiltered event that has a time.
	Latency      *int64 `json:"latencyMs"`
	Category     string `json:"category"`
	Type         string `json:"type"`
	Summary      string `json:"summary"` // masked
	PayloadBytes int    `json:"payloadBytes"`
	Tokens       *int64 `json:"tokens"`
	// Origin is the Herdr pane, as w<workspace>:t<tab>:p<pane>.
	Origin string `json:"origin" null:"zero"`
	// Run counts from 1, and Turn, Pi's loop turn, from 0 within it. They are nil
	// outside any.
	Run          *int   `json:"run"`
	Turn         *int   `json:"turn"`
	Delta        string `json:"delta" null:"zero"`
	CallID       string `json:"callId" null:"zero"`
	ParentCallID string `json:"parentCallId" null:"zero"`
	Tool         string `json:"tool" null:"zero"`
	IsError      bool   `json:"isError"`

	// Span, Start and Duration are set once a step, on the event that ends it.
	// A session's nested call has a Duration alone: its start is not recorded.
	Span     string   `json:"span" null:"zero"`
	Start    *int64   `json:"started"`
	Duration *float64 `json:"durationMs"`
	// AtMost is set when Duration includes waiting for other calls.
	AtMost bool `json:"durationIsUpperBound"`

	// Unlisted is set if the option of that name is.
	Unlisted bool `json:"-"`
	// Abandoned is set on those of them that are off the path.
	Abandoned bool `json:"-"`
	// Filtered is set if the filters leave its entry out.
	Filtered bool `json:"-"`
	// Payload is unmasked JSON as written, valid only in the callback. Show it
	// only through MaskedPayload.
	Payload []byte `json:"-"`
	pane    string
	// unfinished is set when the payload holds a message or a result as far as it had come.
	unfinished bool
	// bound is runStart or runEnd on the event of a session that begins or ends a run.
	bound string
}

// MaskedPayload is the payload as it may be shown or searched.
func (v *Event) MaskedPayload(r *redact.Redactor) []byte {
	if v.unfinished {
		return r.UnfinishedPayload(v.Payload)
	}
	return r.Payload(v.Payload)
}

// EventOptions configure an EventSource.
type EventOptions struct {
	// Branch limits a session to one path; nil is every entry.
	Branch *branch.Branch
	// Unlisted gives instead what a timeline leaves out: the entries off that path, and
	// the nested calls of a trace that have no events of their own.
	Unlisted bool
	// Detail puts previews of conversation text in summaries.
	Detail bool
	// Private ignores the stored summaries of a trace, which quote the
	// conversation and were cut before any masking.
	Private  bool
	Redactor *redact.Redactor
}

// An EventSource loop turns the entries of a session or a trace into events.
type EventSource struct {
	options EventOptions
	emit    func(*Event)

	number    int
	previous  int64 // the time of the last event that had one
	runs      int
	run, turn *int
	// prompted is set from a prompt until its run starts, and closed once a
	// trace's run has ended.
	prompted, closed bool
	requested        int64 // when the open request was sent
	// traced is the nested calls that had events of their own.
	traced map[string]bool
}

// NewEventSource returns a consumer that calls emit with each event in order.
func NewEventSource(o EventOptions, emit func(*Event)) *EventSource {
	return &EventSource{options: o, emit: emit, traced: map[string]bool{}}
}

// Needs asks for calls.
func (*EventSource) Needs() work.Parts { return work.Calls }

// Add emits the events that an entry stands for.
func (s *EventSource) Add(e *work.Step) {
	switch {
	case e.Event != nil && !s.options.Unlisted:
		s.addTraced(e)
	case e.Event != nil && e.Event.ParentCallID != "":
		s.traced[e.Event.CallID] = true
	case e.Event != nil && !e.Repeat:
		s.addNested(e)
	case e.Session.Trace, e.Repeat:
	case s.options.Branch == nil || (s.options.Branch.Depth(e.Entry) == 0) == s.options.Unlisted:
		s.addEntry(e)
	}
}

// End forgets the steps that a file left open.
func (s *EventSource) End(*record.Session) {
	s.run, s.turn, s.prompted, s.closed, s.requested = nil, nil, false, false, 0
}

// send numbers, times and emits an event.
func (s *EventSource) send(e *work.Step, at int64, v *Event) {
	s.number++
	v.Number, v.Line, v.Run, v.Turn, v.Unlisted = s.number, e.Line, s.run, s.turn, s.options.Unlisted
	v.Abandoned, v.Filtered = v.Unlisted && e.Event == nil, e.Filtered
	if at != 0 {
		v.Time = new(at)
		if s.previous != 0 {
			v.Latency = new(at - s.previous)
		}
		s.previous = at
	}
	s.emit(v)
}

func (s *EventSource) startRun() {
	s.runs++
	s.run, s.turn = new(s.runs), nil
}

func (s *EventSource) startLoopTurn() {
	next := 0
	if s.turn != nil {
		next = *s.turn + 1
	}
	s.turn = &next
}

// preview is text from the conversation, to append to a summary.
func (s *EventSource) preview(text record.Text) string {
	if !s.options.Detail || len(text.Raw) == 0 {
		return ""
	}
	return ": " + s.options.Redactor.Preview(text.String(), analyze.PreviewLength)
}

// content is the preview of why an entry failed, or else of its first text.
func (s *EventSource) content(e *work.Step) string {
	if len(e.Error.Raw) > 0 {
		return s.preview(e.Error)
	}
	for i := range e.Blocks {
		switch b := &e.Blocks[i]; {
		case !s.options.Detail, len(b.Text.Raw) == 0:
		case b.Kind == record.TextBlock:
			r := s.options.Redactor
			return ": " + r.Preview(e.Typed(r.Across(record.Texts(e.Blocks), nil)[i]), analyze.PreviewLength)
		case b.Kind == record.CommandBlock:
			return s.preview(b.Text)
		}
	}
	return ""
}

// spans marks v as the end of a step. Without a start, it only has a length.
func (v *Event) spans(kind string, start int64, ms float64) {
	v.Duration = new(ms)
	if start > 0 {
		v.Span, v.Start = kind, new(start)
	}
}

func eventTokens(e *work.Step) *int64 {
	if !e.HasUsage {
		return nil
	}
	return new(e.Usage.Tokens())
}

func originLabel(o record.Origin) string {
	var parts []string
	for _, part := range [...][2]string{{"w", o.Workspace}, {"t", o.Tab}, {"p", o.Pane}} {
		if part[1] != "" {
			parts = append(parts, part[0]+part[1])
		}
	}
	return strings.Join(parts, ":")
}
