package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/calls"
	"piscope/analyze/window"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

func runWithDetails(s *st.Session, tool string, details ...any) {
	s.Run(st.Reply{}, st.Step{Tool: tool, Result: st.Result{Details: st.Object(details...)}})
}

// adapterSession reaches servers in each of pi-mcp-adapter's ways. No failure is flagged.
func adapterSession() *st.Session {
	s := mcpSession()
	s.System(st.System{Tools: []st.Tool{
		{Name: "mcp", Description: "Gateway\n\nServers: berths, tide-db, spare\n\nUsage"},
		{Name: "berths_book"}, {Name: "berths_cancel"}, {Name: "ssh_run"},
		{Name: "mcp__tide_db", Description: `Namespace-proxy for MCP server "tide-db". Forwards`},
		{Name: "mcp__spare", Description: `Namespace-proxy for MCP server "spare". Forwards`},
	}})
	runWithDetails(s, "berths_book", "server", "berths", "tool", "book")
	runWithDetails(s, "berths_book", "error", "not_connected", "server", "berths")
	runWithDetails(s, "berths_book", "error", "not_initialized")
	runWithDetails(s, "ssh_run", "server", "bastion")
	runWithDetails(s, "mcp", "mode", "call", "server", "tide-db", "tool", "high", "canonicalTool", "tide-db_high")
	s.Run(st.Reply{}, st.Step{Tool: "mcp__tide_db", Args: st.Object("tool", "low"), Result: st.Result{
		Details: st.Object("mode", "call", "error", "auth_required", "server", "tide-db", "tool", "low"),
	}})
	runWithDetails(s, "mcpScript", "mode", "script", "calls", []any{
		st.Object("operation", "search", "query", "tide", "ok", true),
		st.Object("operation", "call", "path", "tide-db_chart", "ok", true, "durationMs", 4),
		st.Object("operation", "call", "path", "tide-db_high", "ok", false, "error", "tool_error"),
		st.Object("operation", "call", "path", "tide-db_high", "ok", false, "error", "incomplete"),
	})
	return s
}

func ompMCPSession() *st.Session {
	s := mcpSession()
	runWithDetails(s, "mcp__tide_db_high", "serverName", "tide-db", "mcpToolName", "high")
	runWithDetails(s, "mcp__tide_db_high", "serverName", "tide-db", "mcpToolName", "high", "isError", true)
	runWithDetails(s, "write", "xdev", st.Object("tool", "mcp__tide_db_chart", "inner", st.Object("serverName", "tide-db", "mcpToolName", "chart")))
	runWithDetails(s, "write", "path", "a.ts")
	runWithDetails(s, "lsp", "serverName", "gopls")
	return s
}

func TestCommandsAgreeOnEveryWayToAServer(t *testing.T) {
	for name, c := range map[string]struct {
		session *st.Session
		want    []mcpFigures
	}{
		"adapter": {adapterSession(), []mcpFigures{
			{Name: "tide-db", Calls: 5, Errors: 2, Nested: 3}, {Name: "berths", Calls: 3, Errors: 2, NeverCalled: 1}, {Name: "spare", NeverCalled: 1},
		}},
		"oh-my-pi": {ompMCPSession(), []mcpFigures{{Name: "tide-db", Calls: 3, Errors: 1}}},
	} {
		t.Run(name, func(t *testing.T) {
			sh := historyShell(t, c.session)
			exported := filepath.Join(t.TempDir(), "out")
			sh.ok(t, "export", "-A", "--keep", "metadata", "-o", exported)
			for _, target := range []string{"-A", exported} {
				if got := runJSON[mcpOutput](t, sh, "mcp", target); !slices.Equal(got.Servers, c.want) || len(got.Unresolved) > 0 {
					t.Errorf("mcp %s: got %+v, want %+v", target, got, c.want)
				}
			}
			for _, want := range c.want {
				tools := runJSON[struct{ Total mcpFigures }](t, sh, "tools", "-A", "--server", want.Name).Total
				why := runJSON[struct{ Selection struct{ Total mcpFigures } }](t, sh, "why", "-A", "--server", want.Name).Selection.Total
				if tools.Calls != want.Calls || tools.Errors != want.Errors || why != tools {
					t.Errorf("tools %+v and why %+v, want %+v", tools, why, want)
				}
			}
			for args, status := range map[string]int{
				"--forbid-tool mcp__tide-db": 4, "--forbid-tool mcp__tide_db__chart": 4, "--forbid-tool mcp__spare": 0,
				"--require-tool mcp__tide_db__high": 0, "--require-tool mcp__tide_db__chart": 0, "--require-tool mcp__tide_db__low": 4,
			} {
				if got := sh.run(t, append([]string{"check", sh.sessionsDir()}, strings.Fields(args)...)...); got.Status != status {
					t.Errorf("check %s: %+v, want status %d", args, got, status)
				}
			}
		})
	}
}

func TestWrapperIsNotCalledUnused(t *testing.T) {
	sh := historyShell(t, adapterSession())
	for server, want := range map[string]bool{"tide-db": false, "spare": true} {
		if out := sh.ok(t, "why", "-A", "--server", server).Stdout; strings.Contains(out, "Never called") != want {
			t.Errorf("%s:\n%s", server, out)
		}
	}
	if out := sh.ok(t, "whatif", "-A", "--without", "mcp:spare").Stdout; !strings.Contains(out, `"disabled": true`) {
		t.Errorf("no step for the adapter in:\n%s", out)
	}
}

func TestCodemodeSectionAndMCP(t *testing.T) {
	const list = "- mcp__tides: Tide tables, UTC.\n" // 32 characters
	for _, c := range []struct {
		body                 string
		list, neverCalledFor int64
	}{
		// The tags take 23 characters, and the schema 56.
		{list + "a", 14, 14},
		{list + "### `mcp__db__q`\n", 8, 0},
	} {
		s := mcpSession()
		s.System(st.System{Sections: []st.Section{st.Tagged("codemode", c.body)}, Tools: []st.Tool{{Name: "codemode"}, {Name: "mcp__db__q", Description: "d."}}})
		s.Run(st.Reply{}, st.Step{Tool: "codemode"})
		sh := historyShell(t, s)
		if got := runJSON[window.ContextResult](t, sh, "context", "mcp", "--all").Sections[0].ServerTokens; got != c.list {
			t.Errorf("%q: the list has %d tokens, want %d", c.body, got, c.list)
		}
		if got := runJSON[calls.MCPResult](t, sh, "mcp", "--server", "db").Servers[0].NeverCalledTokens; got != c.neverCalledFor {
			t.Errorf("%q: %d tokens never called, want %d", c.body, got, c.neverCalledFor)
		}
		if out := sh.ok(t, "why", "-A", "--all").Stdout; !strings.Contains(out, record.CodemodeServers) {
			t.Errorf("why does not name the list:\n%s", out)
		}
	}
}
