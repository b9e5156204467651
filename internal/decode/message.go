package decode

import (
	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

// messageFields holds values whose meaning depends on the role.
type messageFields struct {
	provider, model, responseModel []byte
	command, output                record.Text
	excluded                       bool
}

func (d *Decoder) message(e *Entry) {
	var f messageFields
	opened := d.usualFields(e, &f)
	for more := d.rest(opened); more; more = d.member() {
		d.messageField(e, &f)
	}
	switch e.Role {
	case record.Assistant:
		e.Model = d.modelKey(f.provider, f.model)
		e.BilledModel = e.Model
		if len(f.responseModel) > 0 {
			e.BilledModel = d.modelKey(f.provider, f.responseModel)
		}
		return
	case record.ToolResult:
		return
	case record.UserBash:
		e.Omit = f.excluded
		e.Blocks = d.store(record.Block{Kind: record.CommandBlock, Text: f.command}, record.Block{Text: f.output})
	case "hookMessage": // its name before version 3
		e.Role = record.Extension
	case record.Extension:
		ompSkill(e, "message.attribution")
	}
	// Pi bills no other role, whatever an extension stores on it.
	d.strayUsage = e.HasUsage
	e.Usage, e.HasUsage, d.badUsage = record.Usage{}, false, false
}

// usualFields reads the start of a reply or a result as Pi writes it, and reports whether it found one.
func (d *Decoder) usualFields(e *Entry, f *messageFields) bool {
	switch {
	case d.opens(`{"role":"assistant","content":`):
		e.Role, e.Blocks = record.Assistant, d.blocks()
		if d.next(`,"api":`) {
			d.skip()
		}
		if d.next(`,"provider":`) {
			f.provider = d.bytes()
		}
		if d.next(`,"model":`) {
			f.model = d.bytes()
		}
		if d.next(`,"usage":`) {
			e.Usage, e.HasUsage = d.usage()
			e.Orchestration = d.orchestration
		}
		if d.next(`,"stopReason":`) {
			e.Stop = d.name()
		}
	case d.opens(`{"role":"toolResult","toolCallId":`):
		e.Role, e.CallID = record.ToolResult, d.id()
		if d.next(`,"toolName":`) {
			e.Tool = d.name()
		}
		if d.next(`,"content":`) {
			e.Blocks = d.blocks()
		}
		if d.next(`,"isError":`) {
			e.IsError = d.bool()
		}
	default:
		return false
	}
	if d.next(`,"timestamp":`) {
		e.Started = d.time()
	}
	return true
}

func (d *Decoder) messageField(e *Entry, f *messageFields) {
	switch string(d.key()) {
	case "role":
		e.Role = record.Role(d.name())
	case "content":
		e.Blocks = d.blocks()
	case "timestamp":
		e.Started = d.time()
	case "provider":
		f.provider = d.bytes()
	case "model":
		f.model = d.bytes()
	case "responseModel":
		f.responseModel = d.bytes()
	case "usage":
		e.Usage, e.HasUsage = d.usage()
		e.Orchestration = d.orchestration
	case "responseId":
		if id := d.bytes(); len(id) > 0 {
			e.Response = xxh3.Hash(id)
		}
	case "stopReason":
		e.Stop = d.name()
	case "errorMessage":
		e.Error = d.text()
	case "thinkingLevel":
		e.Thinking = d.name()
	case "durationMs", "duration": // the second is oh-my-pi's
		e.Duration, e.Timed = d.duration()
	case "toolCallId":
		e.CallID = d.id()
	case "toolName":
		e.Tool = d.name()
	case "details":
		d.details = d.raw()
	case "nestedCalls":
		e.Nested = d.nestedCalls()
	case "isError":
		e.IsError = d.bool()
	case "customType":
		e.Subtype = d.name()
	case "excludeFromContext":
		f.excluded = d.bool()
	case "exitCode":
		code, ok := d.number()
		e.ExitCode, e.Exited = int(code), ok
	case "cancelled":
		e.Cancelled = d.bool()
	case "command":
		f.command = d.text()
	case "output":
		f.output = d.text()
	case SizePrefix + "command":
		f.command = d.blankText()
	case SizePrefix + "output":
		f.output = d.blankText()
	default:
		d.skip()
	}
}

// duration reads milliseconds, and turns down what no call could have taken.
func (s *scanner) duration() (float64, bool) {
	const year = 365 * 24 * 3600 * 1000
	if ms, ok := s.number(); ok && ms >= 0 && ms <= year {
		return ms, true
	}
	return 0, false
}

// blocks reads content: a list of blocks or a plain string.
func (d *Decoder) blocks() []record.Block {
	if d.peek() == '"' {
		return d.store(record.Block{Text: d.text()})
	}
	start := len(d.content)
	for more := d.array(); more; more = d.element() {
		if b, known := d.block(); known {
			d.content = append(d.content, b)
		}
	}
	return d.content[start:len(d.content):len(d.content)]
}

func (d *Decoder) store(blocks ...record.Block) []record.Block {
	start := len(d.content)
	d.content = append(d.content, blocks...)
	return d.content[start:len(d.content):len(d.content)]
}

var textKind, callKind = []byte("text"), []byte("toolCall")

func (d *Decoder) block() (b record.Block, known bool) {
	var kind []byte
	var text, thinking record.Text
	var args record.JSON
	var argUnits int
	opened := true
	switch {
	case d.opens(`{"type":"text","text":`):
		kind, text = textKind, d.text()
	case d.opens(`{"type":"toolCall","id":`):
		kind, b.CallID = callKind, d.id()
	default:
		opened = false
	}
	for more := d.rest(opened); more; more = d.member() {
		switch string(d.key()) {
		case "type":
			kind = d.bytes()
		case "text":
			text = d.text()
		case "thinking":
			thinking = d.text()
		case "id":
			b.CallID = d.id()
		case "name":
			b.Tool = d.name()
		case "arguments":
			args, b.Text = d.arguments()
		case SizePrefix + "text":
			text = d.blankText()
		case SizePrefix + "thinking":
			thinking = d.blankText()
		case SizePrefix + "arguments":
			argUnits = d.size()
		default:
			d.skip()
		}
	}
	switch string(kind) {
	case "text":
		return record.Block{Kind: record.TextBlock, Text: text}, true
	case "thinking":
		return record.Block{Kind: record.ThinkingBlock, Text: thinking}, true
	case "image":
		return record.Block{Kind: record.ImageBlock}, true
	case "toolCall":
		b.Kind = record.CallBlock
		if !d.bad {
			b.MCP = adapterArguments(b.Tool, args.Raw)
		}
		if argUnits > 0 {
			end := min(max(argUnits, 2), maxBlanks)
			args = record.JSON{Raw: blankBytes()[:end:end], Units: argUnits}
		}
		b.Action, b.Args = describeCall(b.Tool, args, b.Text)
		return b, true
	}
	return b, false
}

// resultDetails reads the details of the tools whose details piscope knows.
func (d *Decoder) resultDetails(e *Entry, details []byte, hasAgentKey bool) {
	switch {
	case d.agentDetails(e, details, hasAgentKey):
	case e.Tool == record.ToolSearch:
		e.Loaded = stringList(gjson.GetBytes(details, "loaded"))
	case e.Tool == DescendantToolSearch:
		e.Activated = stringList(gjson.GetBytes(details, "activated_tools"))
	default:
		mcpDetails(e, details)
	}
}

func (d *Decoder) nestedCalls() *record.NestedCalls {
	nested := &record.NestedCalls{Complete: true}
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "complete":
			nested.Complete = d.bool()
		case "calls":
			for more := d.array(); more; more = d.element() {
				if call := d.nestedCall(); call.Tool != "" {
					nested.Calls = append(nested.Calls, call)
				}
			}
		default:
			d.skip()
		}
	}
	return nested
}

func (d *Decoder) nestedCall() record.NestedCall {
	call := record.NestedCall{Status: record.CallUnfinished}
	var args record.JSON
	var subject record.Text
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "id":
			call.ID = d.string()
		case "name":
			call.Tool = d.name()
		case "status":
			if status := record.CallStatus(d.name()); status == record.CallOK || status == record.CallError {
				call.Status = status
			}
		case "durationMs":
			call.Duration, call.Timed = d.duration()
		case "error":
			call.Error = d.string()
		case "arguments":
			args, subject = d.arguments()
			call.Subject = subject.String()
		default:
			d.skip()
		}
	}
	if !d.bad && args.Raw != nil {
		call.MCP = adapterArguments(call.Tool, args.Raw)
	}
	call.Action, call.Args = describeCall(call.Tool, args, subject)
	return call
}
