package sessiontest

import (
	"fmt"
	"strings"
	"time"
)

// Now is the clock of every test: the morning after the demo history ends.
var Now = time.Date(2026, 7, 10, 9, 0, 0, 0, time.UTC)

// Dollars is a usage of that cost, with 100 tokens to the dollar.
func Dollars(dollars int) *Usage {
	return &Usage{Input: 90 * dollars, Output: 10 * dollars, Cost: Cost{Total: float64(dollars)}}
}

// Numbered is the nth of a series, one a day, with a turn for each text.
func Numbered(n int, texts ...string) *Session {
	s := New(fmt.Sprintf("%08d-1111-4222-8333-444455556666", n), "/home/dev/app", Now.AddDate(0, 0, n-30))
	for _, text := range texts {
		s.User(text)
		s.Reply(Reply{Text: "done"})
	}
	return s
}

// Retros holds a report for each text, keyed run-1 onward, a second apart.
func Retros(id, cwd string, age time.Duration, texts ...string) *Session {
	s := New(id, cwd, Now.Add(-age))
	for i, text := range texts {
		s.Custom("supi-debug-event", map[string]any{
			"id": i, "timestamp": Now.UnixMilli() + int64(i)*1000, "source": "supi-agent", "level": "info",
			"category": "agent-run-retrospective", "message": "m",
			"data": map[string]string{"runKey": fmt.Sprint("run-", i+1), "status": "completed", "text": text},
		})
	}
	return s
}

// Talkative has say(KIND) in every kind of conversation text. Its calls
// fail, repeat and are large, so that the analyses have reason to name them.
func Talkative(id string, say func(kind string) string) *Session {
	s := Retros(id, "/home/dev/app", time.Hour, say("retro"))
	s.System(System{Content: say("system"), Tools: []Tool{{Name: "bash", Description: say("description")}}})
	first := s.User(say("prompt"))
	for range 4 {
		s.Run(Reply{Thinking: say("thinking"), Text: say("reply")},
			Step{Tool: "bash", Args: Object("command", "echo "+say("command")), Result: Result{Text: say("failure"), IsError: true}},
			Step{Tool: "grep", Args: Object("pattern", say("pattern")), Result: Result{Text: say("output") + strings.Repeat(" word", 9000)}},
			Step{Tool: "mcp__a__b", Args: Object("query", say("query")), Result: Result{Text: say("refusal"), IsError: true}})
	}
	s.Bash(Bash{Command: "echo " + say("typed"), Output: say("printed")})
	s.CustomMessage("note", say("custom"))
	s.Reply(Reply{Stop: "error", Error: say("error")})
	s.Compact(first, Summary{Text: say("compaction")})
	s.Reply(Reply{Text: "done"})
	return s
}

// SteppedTrace saves a loop trace whose events are a second apart.
func SteppedTrace() string {
	delta := func(kind string) [2]string {
		return [2]string{"message_update", `,"assistantMessageEvent":{"type":"` + kind + `","delta":"piece"}`}
	}
	var events []string
	for i, e := range [][2]string{
		{"agent_start"}, {"turn_start", `,"turnIndex":0`},
		{"after_provider_response", `,"status":200,"headers":{"x-request":"quince"}`},
		delta("thinking_delta"), delta("thinking_delta"),
		delta("text_delta"), delta("text_delta"), delta("text_delta"), delta("text_delta"),
		{"tool_execution_start", `,"toolCallId":"a","toolName":"bash","args":{"command":"echo \"Pear\""}`},
		{"tool_execution_end", `,"toolCallId":"a","toolName":"bash"`},
	} {
		events = append(events, fmt.Sprintf(
			`{"id":"e%d","timestamp":%d,"category":"agent","type":%q,"summary":"s","payload":{"type":%[3]q%s},"origin":{"paneId":"%d"}}`,
			i, 1780000000000+int64(i)*1000, e[0], e[1], i%2))
	}
	return "[" + strings.Join(events, ",\n") + "]"
}

// Varied returns a short session with every kind of entry, and the details of
// the extensions that piscope knows. Its texts are a word or two, so that a
// fuzzer's changes mostly land on structure.
func Varied(start time.Time) *Session {
	s := New("s", "/home/ann/app", start)
	paid := Sonnet.Price(10, 20, 300, 40)
	s.System(System{
		Content: "Hi",
		Sections: []Section{
			Tagged("project_context", "<project_instructions path=\"A.md\">\na\n</project_instructions>"),
			Tagged("skills", "<skill><name>k</name><location>p</location></skill>"),
			Tagged("mcp_servers", "- mcp__db (lazy): d"),
		},
		Tools: []Tool{{Name: "read", Description: "d", Parameters: Object("type", "object")}},
	})
	prompt := s.User("é\n😀", Image{"QQ==", "image/png"})
	s.Run(Reply{Thinking: "hm", Text: "a"}, Step{"read", Object("path", "a.go", "n", 1.5), Result{Text: "no", IsError: true}})
	s.Run(Reply{}, variedSteps(paid)...)
	s.Model(Opus)
	s.Thinking("high")
	s.Bash(Bash{Command: "ls", Output: "a"})
	s.Edit(prompt, "b")
	s.Reply(Reply{Stop: "error", Error: "429"})
	s.Compact(prompt, Summary{Text: "c"})
	s.Usage("cache_warm", paid)
	s.BranchSummary(prompt, Summary{Text: "d"})
	s.CustomMessage("note", "e")
	s.Label(prompt, "f")
	s.Name("g")
	s.Custom("context-usage", Object("snapshot", Object("contextWindow", 1000, "model", Object("id", Opus.ID))))
	s.Custom("supi-status", Object("tools", Object("registered", []string{"read"}, "active", []string{"read"})))
	s.Custom("supi-debug-event", Object(
		"id", 1, "timestamp", start.UnixMilli(), "source", "supi-agent", "level", "info", "category", "agent-run-retrospective",
		"message", "m", "data", Object("status", "completed", "text", "h", "usage", paid),
	))
	s.Reply(Reply{Text: "ok", ResponseModel: "m"})
	return s
}

func variedSteps(paid *Usage) []Step {
	return []Step{
		{"mcp", Object("tool", "q"), Result{Details: Object("server", "db", "mode", "call", "error", "e")}},
		{"codemode", nil, Result{Nested: []Nested{{Name: "mcp__db__q", Args: Object("sql", "s"), DurationMs: 5}}}},
		{"tool_search", nil, Result{Details: Object("loaded", []string{"mcp__db__q"})}},
		{"subagent", nil, Result{Details: Object("runId", "r", "results", []any{Object("agent", "a", "model", "p/m", "exitCode", 0, "usage", paid)})}},
		{"agent_run", nil, Result{Usage: paid, Details: Object("batchId", "b", "tasks", []any{Object("taskId", "t", "status", "failed", "usage", paid)})}},
	}
}
