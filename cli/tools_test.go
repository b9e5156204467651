package cli

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze/calls"
	"piscope/analyze/window"
	"piscope/internal/sessiontest"
)

func TestToolsOverAFork(t *testing.T) {
	fail := func(s *sessiontest.Session, text string) string {
		return s.Run(sessiontest.Reply{}, sessiontest.Step{Tool: "bash", Result: sessiontest.Result{Text: text, IsError: true}})
	}
	s := sessiontest.New("parent", "/home/dev/app", testNow.Add(-2*time.Hour))
	s.System(sessiontest.System{Content: "Help.", Tools: []sessiontest.Tool{{Name: "read"}}})
	s.Run(sessiontest.Reply{}, sessiontest.Step{Tool: "codemode", Result: sessiontest.Result{Partial: true, Nested: []sessiontest.Nested{{Name: "read"}}}})
	fork := s.Fork("fork", fail(s, "zebra 12"), testNow.Add(-time.Hour))
	fail(fork, "zebra 1234567")
	fork.Reply(sessiontest.Reply{Calls: []sessiontest.Call{fork.Call("bash", nil)}})
	sh := historyShell(t, s, fork)

	r := runJSON[calls.ToolsResult](t, sh, "tools", "--errors")
	if r.Total.Calls != 5 || r.IncompleteNested != 1 || len(r.Rows) != 3 || r.Rows[2].Name != "read" || r.Rows[2].ResultTokens != nil {
		t.Fatalf("got %+v", r)
	}
	if b := r.Rows[0]; b.Calls != 3 || b.Unfinished != 1 || *b.ErrorRate.Rate != 1 || *b.ResultTokens != 6 || *b.MeanResultTokens != 3 || *b.MaxResultTokens != 4 {
		t.Errorf("bash: %+v", b)
	}
	if f := r.Failures; len(f) != 1 || f[0].Message != "zebra N" || f[0].Count != 2 || f[0].Sessions != 2 || !strings.HasSuffix(f[0].File, fork.FileName()) || f[0].Line != 8 {
		t.Errorf("failures: %+v", f)
	}
	for _, format := range []string{"table", "json", "csv", "markdown"} {
		plain, grouped := sh.ok(t, "tools", "--format", format), sh.ok(t, "tools", "--errors", "--format", format)
		if strings.Contains(plain.Stdout, "zebra") || !strings.Contains(grouped.Stdout, "zebra") {
			t.Errorf("%s must show error text with --errors, and only then", format)
		}
	}
	if tools := runJSON[window.ResourcesResult](t, sh, "resources", "parent").Tools; len(tools) != 1 || tools[0].Calls != 1 {
		t.Errorf("a nested call is a use, but resources has %+v", tools)
	}
}
