package timeline

import (
	"cmp"
	"strconv"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

const messageUpdate = "message_update"

func (s *EventSource) addTraced(e *work.Step) {
	t := e.Event
	s.place(t)
	v := &Event{
		Category: t.Category, Type: t.Type, Payload: t.Payload, PayloadBytes: t.PayloadBytes, Tokens: eventTokens(e),
		Origin: originLabel(t.Origin), pane: t.Origin.Pane, Delta: t.Delta, Summary: t.Summary, unfinished: t.Unfinished(e.Session.Traits),
		CallID: t.CallID, ParentCallID: t.ParentCallID, Tool: t.Tool, IsError: t.IsError || e.Failed() || t.HTTPStatus >= 400,
	}
	if v.Summary == "" || s.options.Private {
		v.Summary = describeEvent(t) + s.content(e)
	}
	v.Summary = s.options.Redactor.String(v.Summary)
	s.timeStep(e, v)
	s.send(e, t.Time, v)
}

// place moves to an event's run and loop turn, counting them where it states none.
func (s *EventSource) place(t *record.Event) {
	if s.closed && t.Type != "agent_settled" {
		s.run, s.turn = nil, nil
	}
	s.closed = false
	switch t.Type {
	case "before_agent_start":
		s.startRun()
		s.prompted = true
	case runStart:
		if !s.prompted {
			s.startRun()
		}
		s.prompted = false
	case "turn_start":
		s.startLoopTurn()
	case runEnd, "agent_settled":
		s.turn, s.closed = nil, true
	}
	s.run, s.turn = cmp.Or(t.Run, s.run), cmp.Or(t.Turn, s.turn)
}

// timeStep pairs the end of a request or a call with its start.
func (s *EventSource) timeStep(e *work.Step, v *Event) {
	switch t := e.Event; {
	case t.Type == "before_provider_request":
		s.requested = t.Time
	case t.Type == record.CallEnded:
		v.endsStep(ToolSpan, analyze.OrZero(e.Began).Time, t)
	case t.Type == "message_end" && t.Role == record.Assistant:
		if ms, ok := e.Latency(); ok && (e.Timed || e.Time > e.Started) {
			v.spans(RequestSpan, cmp.Or(e.Started, s.requested), ms)
		} else {
			v.endsStep(RequestSpan, s.requested, t)
		}
		s.requested = 0
	}
}

// endsStep prefers the duration that an event states to the time since start.
func (v *Event) endsStep(kind string, start int64, t *record.Event) {
	switch {
	case t.Timed:
		v.spans(kind, cmp.Or(start, t.Time-int64(t.Duration)), t.Duration)
	case start != 0 && t.Time >= start:
		v.spans(kind, start, float64(t.Time-start))
	}
}

// describeEvent sums up an event from its fields, which hold no conversation.
func describeEvent(t *record.Event) string {
	tool, role := cmp.Or(t.Tool, "unknown"), cmp.Or(string(t.Role), "unknown")
	switch t.Type {
	case "message_start":
		return "Message start: " + role
	case "message_end":
		return "Message end: " + role
	case messageUpdate:
		return "Message update: " + cmp.Or(t.Delta, "unknown")
	case "tool_execution_start":
		return "Executing: " + tool
	case "tool_execution_update":
		return "Executing: " + tool + " (partial)"
	case "tool_execution_end":
		return "Executed: " + tool + " → " + okOrError(t.IsError)
	}
	text := sentenceOf(t.Type)
	switch {
	case t.HTTPStatus != 0:
		text += ": " + strconv.Itoa(t.HTTPStatus)
	case t.Tool != "":
		text += ": " + t.Tool
	}
	if t.IsError {
		text += " → error"
	}
	return text
}

// sentenceOf spells a type as words: "Auto retry start".
func sentenceOf(kind string) string {
	words := []byte(strings.ReplaceAll(kind, "_", " "))
	if len(words) > 0 && 'a' <= words[0] && words[0] <= 'z' {
		words[0] -= 'a' - 'A'
	}
	return string(words)
}

func okOrError(failed bool) string {
	if failed {
		return "error"
	}
	return "ok"
}
