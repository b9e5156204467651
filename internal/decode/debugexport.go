package decode

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

const (
	exportTool  = "pi-debug-tool"
	exportTitle = "# " + exportTool + " export"
)

// lookExport reports whether line is the start of a debug export, and reads the
// export's time from it. The Markdown variant gives the time below its title.
func (p *prober) lookExport(line []byte) bool {
	s := p.session
	switch {
	case s.Format == record.DebugExport:
		at, _ := bytes.CutPrefix(line, []byte("- exported at: "))
		s.Created, p.decided = parseTime(at), true
	case p.valid > 0:
	case string(line) == exportTitle:
		s.Format = record.DebugExport
	case bytes.Contains(line, []byte(exportTool)) && gjson.GetBytes(line, "tool").Str == exportTool:
		s.Format, p.decided = record.DebugExport, true
		s.Created = parseTime([]byte(gjson.GetBytes(line, "exportedAt").Str))
	case bytes.Contains(line, []byte(`"wallTime"`)) && gjson.GetBytes(line, "type").Str == "trace" && gjson.GetBytes(line, "event.seq").Exists():
		s.Format, p.decided = record.DebugExport, true // its first line is lost
	}
	return s.Format == record.DebugExport
}

// addExportLine reads one line of either variant, and reports whether it is well formed.
func (d *Decoder) addExportLine(b *Block, value []byte, line int) bool {
	d.reset(value)
	if bytes.HasPrefix(value, []byte("#")) {
		return true
	}
	item, bullet := bytes.CutPrefix(value, []byte("- "))
	if bullet && !bytes.HasPrefix(item, []byte("{")) {
		exportLine{d, b, value, line}.bullet(string(item))
		return true
	}
	d.reset(item)
	if !d.valid() {
		return false
	}
	x, root := exportLine{d, b, value, line}, gjson.ParseBytes(item)
	f := fields(root)
	switch kind := f["type"].Str; {
	case kind == "trace":
		x.event(f["event"])
	case kind != "":
		x.summary(kind, f[kind])
	case f["seq"].Exists():
		x.event(root)
	case f["tools"].Exists():
		x.summary("resources", root)
	case f["projection"].Exists():
		x.summary("context", root)
	case f["tool"].Str != exportTool && !f["unavailable"].Exists():
		b.warn(line, record.NotAnEntry, "skipped a JSON value that is no part of a debug export")
	}
	return true
}

// An exportLine adds the entries of one line to its block.
type exportLine struct {
	d    *Decoder
	b    *Block
	raw  []byte
	line int
}

func (x exportLine) add(e record.Entry) {
	e.Kind, e.Raw, e.Line = cmp.Or(e.Kind, record.TraceEvent), x.raw, x.line
	x.b.Entries = append(x.b.Entries, Entry{Entry: e})
}

func (x exportLine) event(v gjson.Result) {
	f := fields(v)
	data := fields(f["data"])
	if f["name"].Str == "" {
		x.b.warn(x.line, record.NotAnEntry, "skipped a JSON value that is not an event")
		return
	}
	payload := []byte(v.Raw)
	event := &record.Event{
		Type: f["name"].Str, Category: exportCategory(f["kind"].Str), Payload: payload, PayloadBytes: len(v.Get("@ugly").Raw),
		Run: smallCount(f["runId"]), Turn: smallCount(f["turnIndex"]), Role: record.Role(data["role"].Str),
		CallID: f["toolCallId"].Str, ParentCallID: data["parentToolCallId"].Str, Tool: data["toolName"].Str,
		IsError: data["isError"].Type == gjson.True || f["name"].Str == "session_compact_failed",
	}
	event.HTTPStatus = int(min(max(data["status"].Num, 0), 999))
	event.Time = knownTime(f["wallTime"].Num)
	if seq := wholeCount(f["seq"]); seq != nil && event.Time != 0 {
		event.ID = strconv.FormatInt(*seq, 10) + "@" + strconv.FormatInt(event.Time, 10)
	}
	event.Duration, event.Timed = durationOf(f["durationMs"])
	x.add(record.Entry{Time: event.Time, Event: event})
}

// exportCategory files one of the extension's ten kinds under the five categories.
func exportCategory(kind string) string {
	switch kind {
	case "tool":
		return record.ToolEvents
	case "provider", "cache", "model", "thinking":
		return record.ProviderEvents
	case "compaction", "session":
		return record.SessionEvents
	}
	return record.AgentEvents
}

// wholeCount is nil for anything that cannot be a count, such as "<redacted>".
func wholeCount(v gjson.Result) *int64 {
	if v.Type != gjson.Number || v.Num < 0 || v.Num > maxTokens {
		return nil
	}
	return new(int64(v.Num))
}

func smallCount(v gjson.Result) *int {
	if n := wholeCount(v); n != nil && *n <= math.MaxInt32 {
		return new(int(*n))
	}
	return nil
}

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
