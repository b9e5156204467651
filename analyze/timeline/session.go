package timeline

import (
	"bytes"
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// addEntry derives events from a session's entry. A run starts at a prompt, and
// a loop turn at a request.
func (s *EventSource) addEntry(e *work.Step) {
	v := &Event{Category: record.SessionEvents, Type: string(e.Kind), Tokens: eventTokens(e)}
	switch e.Role {
	case record.User:
		s.startRun()
		v.Category, v.Type, v.Summary = record.PromptEvents, "prompt", "User prompt"
		v.bound = runStart
	case record.Assistant:
		s.startLoopTurn()
		describeRequest(e, v)
		if e.Stop != "" && e.Stop != record.StopToolUse {
			v.bound = runEnd
		}
	case record.ToolResult:
		s.addNested(e)
		describeResult(e, v)
	case record.System:
		v.Category, v.Type, v.Summary = record.PromptEvents, "system_prompt", "System prompt or tools set"
	case record.UserBash:
		v.Category, v.Type, v.Summary = record.ToolEvents, "user_bash", "Shell command by the user"
	default:
		describeChange(e, v)
	}
	v.Summary += s.content(e)
	s.sendDerived(e, e.Raw, v)
	if e.Role == record.Assistant {
		s.addCalls(e)
	}
}

func (s *EventSource) sendDerived(e *work.Step, payload []byte, v *Event) {
	v.Summary = s.options.Redactor.String(v.Summary)
	v.Payload, v.PayloadBytes = payload, compactSize(payload)
	s.send(e, cmp.Or(e.Time, e.Started), v)
}

func describeRequest(e *work.Step, v *Event) {
	v.Category, v.Type, v.IsError = record.ProviderEvents, "request", e.Failed()
	v.Summary = cmp.Or(e.Model, "unknown model") + " → " + cmp.Or(e.Stop, "unknown")
	if ms, ok := e.Latency(); ok {
		v.spans(RequestSpan, cmp.Or(e.Started, e.Time-int64(ms)), ms)
	}
}

func (s *EventSource) addCalls(e *work.Step) {
	for i := range e.Blocks {
		b := &e.Blocks[i]
		if b.Kind != record.CallBlock {
			continue
		}
		s.sendDerived(e, b.Args.Raw, &Event{
			Category: record.ToolEvents, Type: "tool_call", Summary: b.Tool + s.preview(b.Text), CallID: b.CallID, Tool: b.Tool,
		})
	}
}

// describeResult starts a call's span when its reply ended, since a session
// records no start of its own.
func describeResult(e *work.Step, v *Event) {
	v.Category, v.Type, v.Summary = record.ToolEvents, "tool_result", e.Tool+" → "+okOrError(e.CallFailed())
	v.CallID, v.Tool, v.IsError = e.CallID, e.Tool, e.CallFailed()
	if e.Timed {
		v.spans(ToolSpan, e.Call.Asked, e.Duration)
	} else if wait, ok := e.Call.Wait(); ok {
		v.spans(ToolSpan, e.Call.Asked, wait)
		v.AtMost = true
	}
}

// addNested emits the calls that a script made. They have no payload of their own.
func (s *EventSource) addNested(e *work.Step) {
	if e.Nested == nil {
		return
	}
	for _, call := range e.Nested.Calls {
		if s.traced[call.ID] {
			continue
		}
		v := &Event{
			Category: record.ToolEvents, Type: "nested_call", Summary: call.Tool + " → " + string(call.Status),
			CallID: call.ID, ParentCallID: e.CallID, Tool: call.Tool, IsError: call.Status == record.CallError,
		}
		if s.options.Detail && call.Error != "" {
			v.Summary += ": " + s.options.Redactor.Preview(call.Error, analyze.PreviewLength)
		}
		if call.Timed {
			v.Duration = new(call.Duration)
		}
		s.sendDerived(e, nil, v)
	}
}

func describeChange(e *work.Step, v *Event) {
	subject := cmp.Or(e.Subtype, string(e.Role))
	switch e.Kind {
	case record.ModelChange:
		subject = e.Model
	case record.ThinkingChange:
		subject = e.Thinking
	case record.Message, record.CustomMessage:
		v.Category = record.AgentEvents
	}
	v.Summary = sentenceOf(v.Type)
	if subject != "" {
		v.Summary += ": " + subject
	}
}

// compactSize is the length of JSON without the white space between its tokens.
// It jumps from quote to quote, since a string may be an image.
func compactSize(raw []byte) int {
	size := len(raw)
	for inString := false; len(raw) > 0; {
		var part []byte
		part, raw, _ = bytes.Cut(raw, []byte(`"`))
		if inString {
			backslashes := len(part) - len(bytes.TrimRight(part, `\`))
			inString = backslashes%2 == 1
			continue
		}
		for _, c := range part {
			if c <= ' ' {
				size--
			}
		}
		inString = true
	}
	return size
}
