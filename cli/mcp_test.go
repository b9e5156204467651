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
