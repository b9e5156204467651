package calls_test

import (
	"slices"
	"testing"

	"piscope/analyze/calls"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func TestCalledServers(t *testing.T) {
	s := mcpSession()
	s.System(st.System{
		Sections: []st.Section{st.Tagged("mcp_servers", "Servers:\n- mcp__idle (codemode)\n- mcp__by_proxy (codemode)")},
		Tools:    []st.Tool{{Name: "mcp__listed__t"}},
	})
	s.Run(st.Reply{}, st.Step{Tool: "mcp__my_db__q", Result: st.Result{Details: st.Object("server", "my-db", "tool", "q")}})
	s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Nested: []st.Nested{{Name: "mcp__nested__t"}}}})
	s.Run(st.Reply{}, st.Step{Tool: "mcp", Args: st.Object("tool", "by_proxy_t")})
	s.Run(st.Reply{}, st.Step{Tool: "mcp", Args: st.Object("server", "idle")})
	s.Run(st.Reply{}, st.Step{Tool: "list_mcp_resources", Result: st.Result{Details: st.Object("server", "listed")}})
	s.Reply(st.Reply{Calls: []st.Call{s.Call("mcp__unanswered__t", nil), s.Call("read_mcp_resource", st.Object("server", "docs"))}})

	var names calls.MCPNames
	analyzetest.History(t, s).Scan(&names)
	known := names.Known()
	if want := []string{"by_proxy", "docs", "idle", "listed", "my-db", "nested", "unanswered"}; !slices.Equal(known, want) {
		t.Errorf("known %q, want %q", known, want)
	}
	if unused := slices.DeleteFunc(known, names.Called); !slices.Equal(unused, []string{"idle", "listed"}) {
		t.Errorf("unused: %q", unused)
	}
	if !names.Called("my_db") || names.Called("") || calls.SameServer("", "") {
		t.Error("a server is one in any spelling, and an empty name is none")
	}
}

func TestReadOfUnknownServerMayBeAny(t *testing.T) {
	s := mcpSession()
	s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Nested: []st.Nested{{Name: "read_mcp_resource"}}}})
	var names calls.MCPNames
	analyzetest.History(t, s).Scan(&names)
	if !names.Called("docs") {
		t.Error("docs is said to be unused")
	}
}
