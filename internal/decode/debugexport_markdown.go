package decode

import (
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// bullet reads a Markdown item that is not JSON. Its label tells its section,
// so no line depends on the one before.
func (x exportLine) bullet(text string) {
	label, rest, _ := strings.Cut(text, ": ")
	f := bulletFigures(text)
	switch {
	case label == "events":
		x.observe(record.Observed{Trace: &record.TraceState{Recorded: wholeCount(f["recorded"]), Dropped: wholeCount(f["dropped"])}})
	case label == "tools":
		x.say(record.Summary{Calls: callCount(f["completed"], f["errors"])})
	case label == "entries":
		_, count, _ := strings.Cut(rest, "messages: ")
		x.say(record.Summary{Messages: smallCount(bulletFigure(count))})
	case label == "assistant usage":
		x.spend(record.RoundedReplyTotal, f)
	case label == "tool results":
		x.say(record.Summary{Roles: withRole(nil, record.ToolResult, f["total"]), FailedResults: smallCount(f["errors"])})
	case strings.HasPrefix(text, "tools="):
		x.observe(record.Observed{MCP: &record.MCPInventory{
			Registered: wholeCount(f["tools"]), Declared: wholeCount(f["declared"]),
			Callable: wholeCount(f["callable"]), Hidden: wholeCount(f["hidden"]),
		}})
	case label == "extension registrations":
		x.observe(record.Observed{MCP: &record.MCPInventory{Registrations: bulletRegistrations(rest)}})
	case label == "observed calls":
		x.say(record.Summary{MCPCalls: callCount(f["calls"], f["errors"]), Observed: record.Observed{MCP: &record.MCPInventory{
			Calls: wholeCount(f["calls"]), Errors: wholeCount(f["errors"]), MaxConcurrent: wholeCount(f["maxConcurrent"]),
		}}})
	}
}

// bulletFigures reads the key=value words of an item.
func bulletFigures(text string) map[string]gjson.Result {
	figures := make(map[string]gjson.Result)
	for word := range strings.FieldsSeq(text) {
		if key, value, ok := strings.Cut(word, "="); ok {
			figures[key] = bulletFigure(value)
		}
	}
	return figures
}

// bulletFigure reads "5,800" or "$0.02" as a number, and anything else as a string.
func bulletFigure(text string) gjson.Result {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "$"), ",", "")
	if gjson.Valid(text) {
		return gjson.Parse(text)
	}
	return gjson.Parse(`""`)
}

// bulletRegistrations reads a list of servers, each perhaps with its extension in brackets.
func bulletRegistrations(text string) []record.Registration {
	text, _, _ = strings.Cut(text, " (session-only")
	if text == "none" || strings.HasPrefix(text, "unavailable") {
		return nil
	}
	var list []record.Registration
	for item := range strings.SplitSeq(text, ", ") {
		server, extension, found := strings.Cut(item, " (")
		if !found {
			extension = "?"
		}
		list = append(list, record.Registration{Server: server, Extension: strings.TrimSuffix(extension, ")")})
	}
	return list
}
