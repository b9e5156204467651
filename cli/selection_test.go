package cli

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze/why"
	"piscope/analyze/window"
	st "piscope/internal/sessiontest"
)

// Every request pays $1 for each 1,000 tokens, and grows by just what chars/4 says.
func TestWhyOfSelectedTools(t *testing.T) {
	sized := func(name string, tokens int) st.Tool {
		tool := st.Tool{Name: name, Parameters: st.Object()}
		tool.Description = strings.Repeat("a", 4*tokens-len(st.JSON(tool)))
		return tool
	}
	paid := func(input int) *st.Usage {
		u := &st.Usage{Input: input, TotalTokens: &input}
		u.Cost.Input, u.Cost.Total = float64(input)/1000, float64(input)/1000
		return u
	}
	s := st.New("author", "/home/dev/app", testNow.Add(-2*time.Hour))
	s.System(st.System{Tools: []st.Tool{sized("my_shot", 100), sized("my_idle", 200), sized("mcp", 690)}})
	s.User(fill(10))
	// Each call's name and arguments are 40 characters.
	s.Run(st.Reply{Usage: paid(1000)},
		st.Step{Tool: "mcp", Args: st.Object("server", "other", "tool", "0123456789"), Result: st.Result{Text: fill(500)}},
		st.Step{Tool: "mcp", Args: st.Object("server", "my-db", "tool", "abcdefghij"), Result: st.Result{Text: fill(70), IsError: true}},
		st.Step{Tool: "my_shot", Args: st.Object("k", strings.Repeat("a", 25)), Result: st.Result{Images: []st.Image{{}}}})
	s.Reply(st.Reply{Text: fill(10), Usage: paid(2800)})
	fork := s.Fork("fork", s.Leaf(), testNow.Add(-time.Hour))
	fork.User(fill(10))
	fork.Reply(st.Reply{Text: "Done", Usage: paid(2820)})

	r := runJSON[why.Result](t, historyShell(t, s, fork), "why", "--tool", "my_*", "--server", "my_db")
	want := []struct {
		name               string
		declaring, calling float64
		calls, errors      int64
	}{{"my_shot", 0.3, 2 * 1.21, 1, 0}, {"my_idle", 0.6, 0, 0, 0}, {"mcp__my_db__abcdefghij", 0, 2 * 0.08, 1, 1}}
	if len(r.Selected.Rows) != len(want) || len(r.Selected.Failures) != 1 {
		t.Fatalf("got %+v", r.Selected)
	}
	near := func(b why.Expense, cost float64) bool {
		return float64(b.Cost) > cost-0.005 && float64(b.Cost) < cost+0.005
	}
	for i, w := range want {
		got := r.Selected.Rows[i]
		if got.Name != w.name || !near(got.Declaring, w.declaring) || !near(got.Calling, w.calling) || got.Calls != w.calls || got.Errors != w.errors {
			t.Errorf("got %+v, want %+v", got, w)
		}
	}
	var sources why.Expense
	for _, source := range r.Sources {
		sources.Cost += source.Cost
	}
	if !near(sources, 3.48) || !sameCost(r.Cost, 6.62) {
		t.Errorf("the sources cost %v of %v", sources.Cost, r.Cost)
	}
}

func TestSelectionMustMatch(t *testing.T) {
	sh := demoShell(t)
	for _, command := range []string{"tools", "mcp", "why"} {
		for _, flags := range [][]string{
			{"--tool", "nope*"}, {"--server", "nope"}, {"--server", "docs", "--tool", "nope"}, {"--tool", ""}, {"--server", "docs, "},
		} {
			if out := sh.run(t, append([]string{command}, flags...)...); out.Status == 0 || out.Stdout != "" || !strings.Contains(out.Stderr, flags[len(flags)-2]) {
				t.Errorf("%s %q: %+v", command, flags, out)
			}
		}
		sh.ok(t, command, "--tool", "mcp__browser__*") // declared, and never called
	}
}

func TestResourcesPrintsAMaskedSchema(t *testing.T) {
	const secret = "ghp_madeupmadeupmadeupmadeupmadeup123456"
	s := mcpSession()
	s.System(st.System{Tools: []st.Tool{{Name: "edit"}, {Name: "mine", Description: "Uses " + secret, Parameters: st.Object("type", "object")}}})
	sh := historyShell(t, s)
	text := sh.ok(t, "resources", "mcp", "--tool", "mine").Stdout
	if got := decodeJSON[st.Tool](t, text); got.Name != "mine" || !strings.HasPrefix(got.Description, "Uses ") || strings.Contains(text, secret) {
		t.Errorf("got %s", text)
	}
	if got := runJSON[window.ResourcesResult](t, sh, "resources", "mcp", "--tool", "m*").Schemas; len(got) != 1 || got[0].Text+"\n" != text {
		t.Errorf("got %+v", got)
	}
	if out := sh.run(t, "resources", "mcp", "--tool", "nope"); out.Status == 0 {
		t.Errorf("a tool that is not declared gave %+v", out)
	}
}
