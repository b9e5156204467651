package decode

import (
	"bytes"
	"cmp"
	"math"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// addStreamEvent reads one line of `pi --mode json`.
func (d *Decoder) addStreamEvent(b *Block, value []byte, line int) bool {
	d.reset(value)
	event := new(record.Event)
	parts := d.piEvent(event)
	if !d.done() {
		return false
	}
	if event.Type != string(headerKind) {
		event.Category = streamCategory(event.Type)
		d.addEvent(b, value, line, event, &parts)
	}
	return true
}

// streamCategory files an event where Agent Loop Debugger would.
func streamCategory(kind string) string {
	switch kind {
	case "message_update":
		return record.PromptEvents
	case "tool_execution_start", "tool_execution_update", "tool_execution_end":
		return record.ToolEvents
	case "auto_retry_start", "auto_retry_end":
		return record.ProviderEvents
	case "compaction_start", "compaction_end", "entry_appended":
		return record.SessionEvents
	}
	return record.AgentEvents
}

// addLoopEvent reads one event of a loop trace, or a group of them that its
// viewer folded.
func (d *Decoder) addLoopEvent(b *Block, value []byte, line int) bool {
	var group [][]byte
	var kind string
	var parts eventParts
	event := new(record.Event)
	d.reset(value)
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "id":
			event.ID = d.string()
		case "timestamp":
			event.Time = d.time()
		case "category":
			event.Category = d.name()
		case "type":
			kind = d.name()
		case "summary":
			event.Summary = d.string()
		case "payload":
			parts = d.piEvent(event)
		case "origin":
			if raw := d.raw(); !d.bad {
				f := fields(gjson.ParseBytes(raw))
				event.Origin = record.Origin{Workspace: f["workspaceId"].String(), Tab: f["tabId"].String(), Pane: f["paneId"].String()}
			}
		case "events":
			for more := d.array(); more; more = d.element() {
				group = append(group, d.raw())
			}
		default:
			d.skip()
		}
	}
	if !d.done() {
		return false
	}
	event.Type = cmp.Or(kind, event.Type)
	if group == nil || d.generation > 0 {
		d.addEvent(b, value, line, event, &parts)
		return true
	}
	d.generation++ // groups do not nest
	for _, member := range group {
		d.addLoopEvent(b, member, line)
	}
	d.generation--
	return true
}

// lookLoop seeks a loop trace's workspace, which only the event of a prompt tells.
// The trace holds the last events of a run, so that may be anywhere in it.
func (p *prober) lookLoop(event []byte) {
	const mostEvents = 1000 // that the debugger keeps
	if bytes.Contains(event, []byte(`"systemPromptOptions"`)) {
		if _, valid := p.head(event); valid {
			p.session.Cwd = gjson.GetBytes(event, "payload.systemPromptOptions.cwd").Str
		}
	}
	p.values++
	p.decided = p.session.Cwd != "" || p.values > mostEvents
}

// eventParts holds the members of an event that only some types need read.
type eventParts struct {
	message, entry, result, model, request []byte
	systemPrompt                           record.Text
}

// piEvent reads one of Pi's own event objects, as streams and loop traces hold them.
func (d *Decoder) piEvent(event *record.Event) (parts eventParts) {
	d.peek()
	start, spaces := d.i, d.spaces
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "type":
			event.Type = d.name()
		case "message":
			d.peek()
			from := d.i
			event.Role = record.Role(d.tag("role"))
			parts.message = d.b[from:d.i]
		case "assistantMessageEvent":
			event.Delta = d.tag("type")
		case "entry":
			parts.entry = d.raw()
		case "result":
			parts.result = d.raw()
		case "model":
			parts.model = d.raw()
		case "payload":
			parts.request = d.raw()
		case "systemPrompt":
			parts.systemPrompt = d.text()
		case "turnIndex":
			if n, ok := d.number(); ok && n >= 0 && n < math.MaxInt32 {
				event.Turn = new(int(n))
			}
		case "toolCallId":
			event.CallID = d.string()
		case "parentToolCallId":
			event.ParentCallID = d.string()
		case "toolName":
			event.Tool = d.name()
		case "isError":
			event.IsError = d.bool()
		case "durationMs":
			event.Duration, event.Timed = d.duration()
		case "status":
			status, _ := d.number()
			event.HTTPStatus = int(min(max(status, 0), 999))
		default:
			d.skip()
		}
	}
	event.Payload = d.b[start:d.i]
	event.PayloadBytes = len(event.Payload) - (d.spaces - spaces)
	return parts
}

// tag reads an object, and gives one short string in it.
func (d *Decoder) tag(key string) (tag string) {
	d.only(key, func() { tag = d.name() })
	return tag
}

// addEvent appends an event, as the session entry that it stands for if there
// is one. Usage repeats in many events, and only these count it.
func (d *Decoder) addEvent(b *Block, value []byte, line int, event *record.Event, parts *eventParts) {
	e := b.spare()
	*e = Entry{}
	d.badUsage, d.details = false, nil
	switch event.Type {
	case "":
		b.warn(line, record.NotAnEntry, "skipped a JSON value that is not an event")
		return
	case "message_end":
		e.Kind = record.Message
		d.interpret(e, &entryFields{message: parts.message})
	case "entry_appended":
		d.entry(parts.entry, e)
		if e.Kind == record.Message {
			*e = Entry{} // it has an event of its own
		}
	case "compaction_end":
		if bytes.HasPrefix(parts.result, []byte("{")) {
			d.entry(append([]byte(`{"type":"compaction",`), parts.result[1:]...), e)
			event.TokensAfter = gjson.GetBytes(parts.result, "estimatedTokensAfter").Int()
		}
	case record.CallEnded:
		result := Entry{Entry: record.Entry{Role: record.ToolResult, Tool: event.Tool, IsError: event.IsError}}
		d.resultDetails(&result, []byte(gjson.GetBytes(parts.result, "details").Raw), true)
		event.IsError = result.CallFailed()
	case "model_select":
		model := gjson.ParseBytes(parts.model)
		if provider, id := model.Get("provider").Str, model.Get("id").Str; provider != "" && id != "" {
			e.Kind, e.Model, e.Window = record.ModelChange, provider+"/"+id, windowOf(id, model)
		}
	case "before_provider_request":
		event.Tools = requestTools(parts.request)
	case "before_agent_start":
		if parts.systemPrompt.Units > 0 {
			e.Snapshot = &record.PromptChange{Content: parts.systemPrompt.String(), Units: parts.systemPrompt.Units}
		}
	}
	if event.Time == 0 && e.Role == record.Assistant && e.Timed && e.Started != 0 {
		event.Time = knownTime(e.Started + int64(e.Duration))
	}
	event.Time = cmp.Or(event.Time, e.Time)
	if e.Role != record.Assistant { // a reply's own time is its start
		event.Time = cmp.Or(event.Time, e.Started)
	}
	event.NamesTarget = e.Ref != "" && e.Ref != e.ID
	e.Kind, e.ID, e.EventID = cmp.Or(e.Kind, record.TraceEvent), "", e.ID
	e.Time, e.Raw, e.Event = cmp.Or(e.Time, event.Time, e.Started), value, event
	d.keep(b, line)
}
