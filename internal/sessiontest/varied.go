package sessiontest

import "time"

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
