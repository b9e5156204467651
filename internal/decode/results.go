package decode

import (
	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// resultDetails reads the details of the tools whose details piscope knows.
func (d *Decoder) resultDetails(e *Entry, details []byte, hasAgentKey bool) {
	switch {
	case d.agentDetails(e, details, hasAgentKey):
	case e.Tool == record.ToolSearch:
		e.Loaded = stringList(gjson.GetBytes(details, "loaded"))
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
