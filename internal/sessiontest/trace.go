package sessiontest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A traceEvent is one of Pi's events, with what the loop debugger adds to it.
type traceEvent struct {
	at                      int64
	category, kind, summary string
	payload                 json.RawMessage
}

// tracedEntry is the part of a stored entry that events are made from.
type tracedEntry struct {
	Timestamp                           time.Time
	Message                             json.RawMessage
	Type, ID, Summary, FirstKeptEntryID string
	TokensBefore                        int
	Usage                               json.RawMessage
	FromHook                            bool
}

type tracedMessage struct {
	Role, ToolCallID, ToolName, StopReason string
	Timestamp, DurationMs                  int64
	IsError                                bool
	Content                                json.RawMessage
}

// A tracer replays a session's messages as the events that Pi would have sent.
type tracer struct {
	events []traceEvent
	turn   int
	open   bool // a turn has started and not ended
}

func (t *tracer) add(at int64, category, kind, summary string, fields ...any) {
	t.events = append(t.events, traceEvent{at, category, kind, summary, Object(append([]any{"type", kind}, fields...)...)})
}

func (s *Session) events() []traceEvent {
	var t tracer
	for line := range bytes.Lines(s.Bytes()) {
		var e tracedEntry
		var m tracedMessage
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		at := e.Timestamp.UnixMilli()
		switch {
		case json.Unmarshal(e.Message, &m) == nil && m.Role != "bashExecution":
			t.message(e, m)
		case e.Type == "compaction" && !e.FromHook:
			t.add(at, streamOnly, "compaction_end", "", "result", Object("summary", e.Summary, "firstKeptEntryId", e.FirstKeptEntryID,
				"tokensBefore", e.TokensBefore, "estimatedTokensAfter", estimateAfter(s.find(e.ID)), "usage", e.Usage))
		case slices.Contains([]string{"compaction", "context_edit", "custom", "custom_message", "usage"}, e.Type):
			t.add(at, streamOnly, "entry_appended", "", "entry", json.RawMessage(bytes.TrimSpace(line)))
		}
	}
	return t.events
}

// streamOnly is the category of the events that the loop debugger does not see.
const streamOnly = "stream"

// estimateAfter is Pi's chars/4 of the context that a compaction leaves.
func estimateAfter(compaction *entry) int {
	system := compaction.promptInForce()
	chars := len(system.Content)
	for _, section := range system.Sections {
		chars += len(section.Text)
	}
	if len(system.Tools) > 0 {
		chars += len(JSON(system.Tools))
	}
	estimate := func(chars int) int { return (chars + 3) / 4 }
	n := estimate(chars)
	for _, e := range compaction.context() {
		n += estimate(e.chars)
	}
	return n
}

func (t *tracer) message(e tracedEntry, m tracedMessage) {
	at := e.Timestamp.UnixMilli()
	switch m.Role {
	case "user":
		t.turn = 0
		t.add(at, "agent", "agent_start", "Agent loop started")
	case "assistant":
		t.endTurn(m.Timestamp)
		t.open = true
		t.add(m.Timestamp, "agent", "turn_start", fmt.Sprintf("Turn %d started", t.turn), "turnIndex", t.turn)
		t.add(m.Timestamp, "provider", "after_provider_response", "Provider response: 200", "status", 200,
			"headers", Object("x-request-id", "header-value"))
		for i := range int64(4) {
			t.add(m.Timestamp+(at-m.Timestamp)*(i+1)/5, "prompt", "message_update", "Message update: assistant / text_delta",
				"assistantMessageEvent", Object("type", "text_delta", "contentIndex", 0, "delta", "…"))
		}
	case "toolResult":
		t.add(at, "tool", "tool_execution_end", "Executed: "+m.ToolName, "toolCallId", m.ToolCallID, "toolName", m.ToolName,
			"isError", m.IsError, "durationMs", m.DurationMs)
	}
	t.add(at, "agent", "message_end", "Message end: "+m.Role, "message", e.Message)
	if m.Role == "assistant" {
		t.afterReply(at, m)
	}
}

func (t *tracer) afterReply(at int64, m tracedMessage) {
	var blocks []struct {
		Type, ID, Name string
		Arguments      json.RawMessage
	}
	_ = json.Unmarshal(m.Content, &blocks) // a reply's content is always a list here
	for _, b := range blocks {
		if b.Type == "toolCall" {
			t.add(at, "tool", "tool_execution_start", "Executing: "+b.Name+" ("+b.ID+")", "toolCallId", b.ID, "toolName", b.Name, "args", b.Arguments)
		}
	}
	if m.StopReason != "toolUse" {
		t.endTurn(at)
		t.add(at, "agent", "agent_end", "Agent loop ended")
	}
}

func (t *tracer) endTurn(at int64) {
	if t.open {
		t.add(at, "agent", "turn_end", fmt.Sprintf("Turn %d ended", t.turn), "turnIndex", t.turn)
		t.turn, t.open = t.turn+1, false
	}
}

// Stream returns a session without branches as `pi --mode json` prints them.
func (s *Session) Stream() []byte {
	header, _, _ := bytes.Cut(s.Bytes(), []byte("\n"))
	out := slices.Concat(header, []byte("\n"))
	for _, e := range s.events() {
		if e.category != "provider" {
			out = append(append(out, e.payload...), '\n')
		}
	}
	return out
}

// LoopTrace returns the session's messages as Agent Loop Debugger saves them.
func (s *Session) LoopTrace() []byte {
	var list []json.RawMessage
	for i, e := range slices.DeleteFunc(s.events(), func(e traceEvent) bool { return e.category == streamOnly }) {
		list = append(list, Object("id", fmt.Sprintf("event-%d-%d", e.at, i), "timestamp", e.at, "category", e.category, "type", e.kind,
			"summary", e.summary, "payload", e.payload, "origin", Object("paneId", "2", "tabId", "1", "workspaceId", "1")))
	}
	var out bytes.Buffer
	if err := json.Indent(&out, JSON(list), "", "  "); err != nil {
		panic(err)
	}
	return out.Bytes()
}
