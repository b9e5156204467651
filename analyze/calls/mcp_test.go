package calls_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/calls"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

type mcpFigures struct {
	Name                  string
	Calls, Errors, Nested int
	ConcurrencyAtLeast    int
	NeverCalled           int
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

	got, servers := mcpOf(t, s)
	want := []mcpFigures{{Name: "my-db", Calls: 4, Errors: 1}, {Name: "late__x", Calls: 2}, {Name: "solo", Calls: 1}, {Name: "p"}, {Name: "p__q"}}
	if !slices.Equal(servers, want) || got.Calls != 10 || len(got.Requests) != 1 {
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

	got, servers := mcpOf(t, s)
	want := []mcpFigures{
		{Name: "a", Calls: 3, ConcurrencyAtLeast: 3}, {Name: "c", Calls: 3, Nested: 3, ConcurrencyAtLeast: 2},
		{Name: "b", Calls: 2}, {Name: "d", Calls: 2, Nested: 2},
	}
	if !slices.Equal(servers, want) || got.IncompleteLists != 1 {
		t.Errorf("got %+v, want 1 incomplete list and %+v", got, want)
	}
}

// mcpOf is the result for one session, and the figures of its servers.
func mcpOf(t *testing.T, s *st.Session) (r calls.MCPResult, servers []mcpFigures) {
	t.Helper()
	mcp := calls.NewMCP(nil, false)
	mcp.Redactor = redact.New()
	analyzetest.History(t, s).Scan(mcp)
	r = mcp.Result(0)
	data, err := json.Marshal(r.Servers)
	if err == nil {
		err = json.Unmarshal(data, &servers)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r, servers
}
