package cli

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/spend"
	st "piscope/internal/sessiontest"
)

func factRows[T any](t *testing.T, sh shell, args ...string) (rows []T) {
	t.Helper()
	for line := range strings.Lines(sh.ok(t, append([]string{"facts", "--json"}, args...)...).Stdout) {
		rows = append(rows, decodeJSON[T](t, line))
	}
	return rows
}

// factSession has three charges, and six calls of which four share one id.
func factSession(id string) *st.Session {
	s := st.New(id, "/home/dev/shop", testNow)
	s.Name("private name")
	s.User("private prompt")
	call := st.Call{ID: "call_0", Name: "bash", Args: st.Object("command", "private command")}
	for range 2 {
		s.Reply(st.Reply{Calls: []st.Call{call, call}, Usage: st.Sonnet.Price(100, 10, 0, 0)})
		s.Result(call, st.Result{Text: "private error", IsError: true})
		s.Result(call, st.Result{Nested: []st.Nested{{Name: "read", Error: "private error"}}})
	}
	s.Compact("", st.Summary{Text: "private summary", Usage: st.Sonnet.Price(50, 5, 0, 0)})
	return s
}

func TestFactsAddUpToUsage(t *testing.T) {
	sh := demoShell(t)
	for _, scope := range [][]string{{"-A"}, {"--since", "7d"}, {filepath.Join("fixtures", "odd")}} {
		want := runJSON[analyze.Total](t, sh, append([]string{"usage"}, scope...)...)
		for _, table := range []string{"requests", "sessions"} {
			var tokens int64
			var cost float64
			for _, row := range factRows[spend.FlatSpend](t, sh, append([]string{table}, scope...)...) {
				tokens += row.Tokens
				if row.Cost != nil {
					cost += *row.Cost
				}
			}
			if tokens == 0 || tokens != want.Tokens.Total || math.Abs(cost-float64(want.Cost)) > 1e-8 {
				t.Errorf("%s %v: %d tokens and $%v, want %+v", table, scope, tokens, cost, want.Spend)
			}
		}
	}
}

func TestFactsHoldNoText(t *testing.T) {
	s := factSession("one")
	token := "ghp_" + strings.Repeat("aB3x", 9)
	s.Run(st.Reply{}, st.Step{Tool: "=cmd\x1b[2J " + token})
	sh := historyShell(t, s)
	for _, table := range []string{"requests", "calls", "sessions"} {
		for _, format := range []string{"csv", "jsonl"} {
			out := sh.ok(t, "facts", table, "--format", format).Stdout
			for _, bad := range []string{"private", "\x1b", ",=cmd", token} {
				if out == "" || strings.Contains(out, bad) {
					t.Errorf("%s as %s holds %q:\n%s", table, format, bad, out)
				}
			}
		}
	}
}
