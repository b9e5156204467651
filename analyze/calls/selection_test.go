package calls_test

import (
	"maps"
	"testing"

	"piscope/analyze/calls"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

func TestSelectedCalls(t *testing.T) {
	s := mcpSession()
	// The script's call can be split in two ways until the later result tells its server.
	s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Partial: true, Nested: []st.Nested{{Name: "mcp__my_db__q__all"}, {Name: "lint_run"}}}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp__my_db__q__all", Result: st.Result{Details: st.Object("server", "my-db", "tool", "q__all")}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp", Args: st.Object("tool", "my_db_drop"), Result: st.Result{Details: st.Object("mode", "call", "server", "my-db", "tool", "drop")}}, st.Step{Tool: "mcp", Args: st.Object("server", "docs", "tool", "find")})
	s.Run(st.Reply{}, st.Step{Tool: "lint_run"}, st.Step{Tool: "lint-run"}, st.Step{Tool: "edit"})
	in := analyzetest.History(t, s)

	db := map[string]int64{"mcp__my_db__q__all": 2, "mcp__my_db__drop": 1}
	for _, c := range []struct {
		tools, servers []string
		want           map[string]int64
		mcpCalls       int64
	}{
		{nil, []string{"my-db"}, db, 3},
		{nil, []string{"my_*"}, db, 3},
		{[]string{"mcp__my-db__*"}, nil, db, 3},
		{[]string{"lint_*"}, nil, map[string]int64{"lint_run": 2, "lint-run": 1}, 0},
		{[]string{"mcp__My-DB"}, nil, db, 3},
		{[]string{"mcp"}, nil, map[string]int64{"mcp": 2}, 2},
		{[]string{"edit", "*__find"}, []string{"docs"}, map[string]int64{"edit": 1, "mcp__docs__find": 1}, 1},
	} {
		only := calls.NewSelection(record.Selector{Tools: c.tools, Servers: c.servers})
		in.Scan(only)
		tools, mcp := calls.NewTools(nil, false), calls.NewMCP(nil, false)
		tools.Only, mcp.Only = only, only
		in.Scan(tools, mcp)
		r, got := tools.Result(0, 0), map[string]int64{}
		for _, row := range r.Rows {
			got[row.Name] = row.Calls
		}
		if !maps.Equal(got, c.want) || mcp.Result(0).Calls != c.mcpCalls || r.IncompleteNested != 1 {
			t.Errorf("%v: got %v, %d MCP calls and %d incomplete lists", only.Selector, got, mcp.Result(0).Calls, r.IncompleteNested)
		}
		if name := only.UnmatchedServer(only.Names.Known()) + only.UnmatchedTool(only.KnownTools()); name != "" {
			t.Errorf("%v: %q is said to match nothing", only.Selector, name)
		}
	}
}
