package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

type mcpFigures struct {
	Name                  string
	Calls, Errors, Nested int
	ConcurrencyAtLeast    int
	NeverCalled           int
}

type mcpOutput struct {
	Calls, IncompleteLists int
	Servers                []mcpFigures
	Unresolved             []string
	Requests               []struct{ Kind string }
}

func mcpSession() *st.Session {
	s := st.New("mcp", "/home/dev/app", time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC))
	s.User("Go")
	return s
}

func TestMCPIdentity(t *testing.T) {
	s := mcpSession()
	s.System(st.System{Sections: []st.Section{st.Tagged("mcp_servers", "Servers:\n- mcp__my_db (codemode)\n- mcp__p (codemode)\n- mcp__p__q (codemode)")}})
	long := "mcp__" + strings.Repeat("x ", 500)
	for _, name := range []string{"mcp__my_db__a__b", "mcp__my-db__c", "mcp__late__x__y", "mcp__p__q__r", "mcp__u___v", "mcp__solo__t", long} {
		s.Run(st.Reply{}, st.Step{Tool: name})
	}
	s.Run(st.Reply{}, st.Step{Tool: "mcp__late__x__y", Result: st.Result{Details: st.Object("server", "late__x", "tool", "y")}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp__my_db__d", Result: st.Result{Details: st.Object("server", "my-db", "tool", "d")}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp", Args: st.Object("tool", "my_db_d"), Result: st.Result{Details: st.Object("mode", "call", "error", "tool_error")}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp", Result: st.Result{Details: st.Object("mode", "status")}})

	got := runJSON[mcpOutput](t, historyShell(t, s), "mcp")
	want := []mcpFigures{{Name: "my-db", Calls: 4, Errors: 1}, {Name: "late__x", Calls: 2}, {Name: "solo", Calls: 1}, {Name: "p"}, {Name: "p__q"}}
	if !slices.Equal(got.Servers, want) || got.Calls != 10 || len(got.Requests) != 1 {
		t.Errorf("got %+v, want 10 calls, 1 request and %+v", got, want)
	}
	if u := got.Unresolved; len(u) != 3 || u[0] != "mcp__p__q__r" || u[1] != "mcp__u___v" || len([]rune(u[2])) > 128 {
		t.Errorf("unresolved: %q", u)
	}
}

func TestMCPConcurrencyNeedsProof(t *testing.T) {
	s := mcpSession()
	step := func(tool string, d time.Duration) st.Step { return st.Step{Tool: tool, Result: st.Result{Duration: d}} }
	s.Run(st.Reply{}, step("mcp__a__t", time.Second), step("mcp__a__t", 900*time.Millisecond), step("mcp__a__t", 600*time.Millisecond))
	calls := []st.Call{s.Call("mcp__b__t", nil), s.Call("mcp__b__t", nil)}
	s.Reply(st.Reply{Calls: calls})
	for _, call := range calls { // in turn
		s.Result(call, st.Result{Duration: time.Second})
	}
	c, d := st.Nested{Name: "mcp__c__t", DurationMs: 400}, st.Nested{Name: "mcp__d__t", DurationMs: 500}
	s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Duration: time.Second, Nested: []st.Nested{c, c, c, d, d}, Partial: true}})

	got := runJSON[mcpOutput](t, historyShell(t, s), "mcp")
	want := []mcpFigures{
		{Name: "a", Calls: 3, ConcurrencyAtLeast: 3}, {Name: "c", Calls: 3, Nested: 3, ConcurrencyAtLeast: 2},
		{Name: "b", Calls: 2}, {Name: "d", Calls: 2, Nested: 2},
	}
	if !slices.Equal(got.Servers, want) || got.IncompleteLists != 1 {
		t.Errorf("got %+v, want 1 incomplete list and %+v", got, want)
	}
}

func TestMCPCopiesAndFilters(t *testing.T) {
	s := mcpSession()
	s.System(st.System{Tools: []st.Tool{{Name: "mcp__a__used"}, {Name: "mcp__a__idle"}, {Name: "mcp__b__idle"}}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp__a__used"})
	fork := s.Fork("fork", s.Leaf(), s.Now().Add(48*time.Hour))
	fork.Run(st.Reply{}, st.Step{Tool: "mcp__a__used"})
	sh := historyShell(t, s, fork)
	for args, want := range map[string][]mcpFigures{
		"mcp":                               {{Name: "a", Calls: 2, NeverCalled: 1}, {Name: "b", NeverCalled: 1}},
		"mcp --since 2026-07-02":            {{Name: "a", Calls: 1}},
		"mcp --server b":                    {{Name: "b", NeverCalled: 1}},
		"mcp --server b --since 2026-07-02": nil,
	} {
		if got := runJSON[mcpOutput](t, sh, strings.Fields(args)...); !slices.Equal(got.Servers, want) {
			t.Errorf("%s: got %+v, want %+v", args, got.Servers, want)
		}
	}
}
