package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	st "piscope/internal/sessiontest"
)

const (
	harborDir = "/home/dev/harbor"
	apiDir    = "/home/dev/harbor/services/api"
	notesDir  = "/home/dev/notes"
)

func obj(pairs ...any) json.RawMessage { return st.Object(pairs...) }

func list(items ...json.RawMessage) []json.RawMessage { return items }

func ms(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// at returns a time in 2026, in UTC.
func at(month time.Month, day, hour, minute int) time.Time {
	return time.Date(2026, month, day, hour, minute, 7+day, (137*minute%1000)*1e6, time.UTC)
}

// open starts a session as Pi does: model, thinking level, then the prompt.
func open(id, cwd string, start time.Time, m st.Model, level string, p prompt) *st.Session {
	s := st.New(id, cwd, start)
	s.Model(m)
	s.Thinking(level)
	s.Wait(21 * time.Second)
	s.System(p.system(cwd, m))
	return s
}

// ask lets the user think for some seconds, then send text.
func ask(s *st.Session, seconds int, text string) {
	s.Wait(time.Duration(seconds) * time.Second)
	s.User(text)
}

func say(text string) st.Reply { return st.Reply{Text: text} }

func think(thinking, text string) st.Reply { return st.Reply{Thinking: thinking, Text: text} }

func read(path, content string) st.Step {
	return st.Step{Tool: "read", Args: obj("path", path), Result: st.Result{Text: content, Duration: ms(4 + len(content)/700)}}
}

func create(path, content string) st.Step {
	text := fmt.Sprintf("Wrote %d bytes to %s", len(content), path)
	return st.Step{Tool: "write", Args: obj("path", path, "content", content), Result: st.Result{Text: text, Duration: ms(6)}}
}

func edit(path, oldText, newText string) st.Step {
	args := obj("path", path, "edits", list(obj("oldText", oldText, "newText", newText)))
	return st.Step{Tool: "edit", Args: args, Result: st.Result{Text: "Applied 1 edit to " + path, Duration: ms(9)}}
}

func bash(command string, tookMs int, output string) st.Step {
	return st.Step{Tool: "bash", Args: obj("command", command), Result: st.Result{Text: output, Duration: ms(tookMs)}}
}

// dbCall is a direct call to the database's MCP server. Its details hold the names as the server spells them.
func dbCall(tool string, args json.RawMessage, tookMs int, output string) st.Step {
	const server = "harbor-db"
	result := st.Result{Text: output, Details: obj("server", server, "tool", tool), Duration: ms(tookMs)}
	return st.Step{Tool: mcpName(server, tool), Args: args, Result: result}
}

func mcpName(server, tool string) string {
	return strings.ReplaceAll("mcp__"+server+"__"+tool, "-", "_")
}

func sql(query string, tookMs int, rows string) st.Step {
	return dbCall("query", obj("sql", query), tookMs, rows)
}

// failed makes step fail with the given output.
func failed(step st.Step, output string) st.Step {
	step.Result.Text, step.Result.IsError = output, true
	if step.Result.Details == nil {
		step.Result.Details = obj()
	}
	return step
}

func failedBash(command string, tookMs int, output string) st.Step {
	return failed(bash(command, tookMs, ""), output+"\n\nCommand exited with code 1")
}

const overloaded = `529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`

// retried appends a provider error, the edit with which Pi hides it, and the wait before the next try.
func retried(s *st.Session, backoff time.Duration) {
	s.Edit(s.Reply(st.Reply{Stop: "error", Error: overloaded, Duration: ms(912)}), "")
	s.Wait(backoff)
}
