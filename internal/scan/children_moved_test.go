package scan

import (
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

func TestAMovedChildCountsOnceAndNoOtherIsTakenForIt(t *testing.T) {
	const once, twice = 110 + 510, 110 + 2*510
	for name, c := range map[string]struct {
		title, prompt string
		input         int
		after         time.Duration // the parent's prompt
		runs          int
		want          int64
	}{
		"named after the run":   {"subagent-scout-ab12cd34-1", "read task.md", 500, time.Second, 1, once},
		"given the task":        {"", "Task: check the cart", 500, time.Second, 1, once},
		"with no text":          {"", "", 500, time.Second, 1, once},
		"one file for two runs": {"", "Task: check the cart", 500, time.Second, 2, twice},
		"another run's":         {"subagent-scout-99999999-1", "Task: check the cart", 500, time.Second, 1, twice},
		"given another task":    {"", "Write a poem", 500, time.Second, 1, twice},
		"other tokens":          {"", "Task: check the cart", 501, time.Second, 1, twice + 1},
		"begun in another turn": {"", "Task: check the cart", 500, -time.Minute, 1, twice},
		"begun afterwards":      {"", "Task: check the cart", 500, time.Hour, 1, twice},
	} {
		parent := session("parent")
		parent.Name("shop")
		parent.Wait(time.Hour)
		parent.User("Go on.")
		child := st.New("child", "/app", parent.Now().Add(c.after))
		child.Name(c.title)
		child.User(c.prompt)
		child.Reply(st.Reply{Usage: spent(c.input), Duration: time.Second})
		var results []any
		for _, folder := range []string{"run-0", "run-1"}[:c.runs] {
			results = append(results, st.Object("agent", "scout", "task", "check the cart", "exitCode", 0, "usage", spent(500),
				"sessionFile", "/gone/parent/ab12cd34/"+folder+"/session.jsonl"))
		}
		parent.Run(st.Reply{Usage: spent(100)}, st.Step{Tool: "subagent", Result: st.Result{Duration: time.Minute, Details: st.Object("results", results)}})
		if got := run(t, Order(save(t, string(parent.Bytes()), string(child.Bytes()))), 1).tokens; got != c.want {
			t.Errorf("%s: %d tokens, want %d", name, got, c.want)
		}
	}
}
