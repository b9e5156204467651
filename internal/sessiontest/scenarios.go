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

// TwoDays has $3 and then, a day later, $5 in one session, and $20 on that later day in another.
func TwoDays() (long, short *Session) {
	day := time.Date(2026, 7, 4, 12, 0, 0, 0, time.UTC)
	long, short = New("aaaaaaaa-1", "/w/apples", day.AddDate(0, 0, -1)), New("bbbbbbbb-2", "/w/beans", day)
	long.Name("long")
	short.Name("short")
	short.Model(Model{Provider: "p", ID: "quince", Rates: Sonnet.Rates})
	for _, turn := range []struct {
		s       *Session
		dollars int
	}{{long, 3}, {long, 5}, {short, 20}} {
		turn.s.User("go on")
		turn.s.Reply(Reply{Text: "done", Usage: Dollars(turn.dollars)})
		turn.s.Wait(24 * time.Hour)
	}
	return long, short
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
