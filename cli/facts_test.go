package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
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

// factKeys is the sorted keys of a table of one file, which must all differ.
func factKeys(t *testing.T, table, file string) (keys []string) {
	t.Helper()
	for _, row := range factRows[struct{ Key string }](t, shell{Stdin: file}, table, "-") {
		if len(row.Key) != 32 || slices.Contains(keys, row.Key) {
			t.Fatalf("%s: bad or repeated key %q", table, row.Key)
		}
		keys = append(keys, row.Key)
	}
	slices.Sort(keys)
	return keys
}

// factSession has three charges, and six calls of which four share one id.
func factSession(id string) *st.Session {
	s := st.New(id, "/home/dev/private", testNow)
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

func TestFactKeysSurviveCopies(t *testing.T) {
	s := factSession("one")
	file := string(s.Bytes())
	for table, count := range map[string]int{"requests": 3, "calls": 6} {
		want := factKeys(t, table, file)
		if len(want) != count {
			t.Fatalf("%s: %d rows, want %d", table, len(want), count)
		}
		for name, other := range map[string]string{
			"fork":       string(s.Fork("two", s.Leaf(), s.Now()).Bytes()),
			"other text": strings.ReplaceAll(file, "private", "x"),
			"CRLF":       "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
		} {
			if got := factKeys(t, table, other); !slices.Equal(got, want) {
				t.Errorf("%s of %s: %v, want %v", table, name, got, want)
			}
		}
		for _, key := range factKeys(t, table, string(factSession("simultaneous").Bytes())) {
			if slices.Contains(want, key) {
				t.Errorf("%s: another session has the key %s", table, key)
			}
		}
	}
}

func TestFactKeysSurviveMigration(t *testing.T) {
	s := st.NewV1("old", "/app", testNow, st.Sonnet)
	s.User("go")
	s.Run(st.Reply{}, st.Step{Tool: "read"})
	s.Reply(st.Reply{Text: "done"})
	lines := slices.Collect(strings.Lines(string(s.Bytes())))
	migrated, parent := `{"version":3,`+lines[0][1:], "null"
	for i, line := range lines[1:] {
		id := fmt.Sprintf(`"%08x"`, i)
		migrated += `{"id":` + id + `,"parentId":` + parent + "," + line[1:]
		parent = id
	}
	for _, table := range []string{"requests", "calls", "sessions"} {
		want := factKeys(t, table, string(s.Bytes()))
		if got := factKeys(t, table, migrated); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", table, got, want)
		}
	}
}

func TestFactKeyOfACallOutlivesItsResult(t *testing.T) {
	s := st.New("live", "/app", testNow)
	call := s.Call("bash", nil)
	s.Reply(st.Reply{Calls: []st.Call{call}})
	want := factKeys(t, "calls", string(s.Bytes()))
	s.Result(call, st.Result{})
	if got := factKeys(t, "calls", string(s.Bytes())); len(got) != 1 || !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}

func TestFactKeyOfARunIsItsOwn(t *testing.T) {
	keys := func(id, file string) []string {
		s := st.New(id, "/app", testNow)
		run := st.Object("agent", "scout", "exitCode", 0, "sessionFile", file, "usage", st.Object("input", 70, "output", 7, "cost", 0.5))
		s.Result(s.Call("subagent", nil), st.Result{Details: st.Object("mode", "single", "runId", "r1", "results", []any{run})})
		return factKeys(t, "requests", string(s.Bytes()))
	}
	want := keys("one", "/home/dev/p/r1/run-0/session.jsonl")
	if got := keys("two", "~/p/r1/run-0/session.jsonl"); len(got) != 1 || !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
	if slices.Equal(keys("one", "/home/dev/p/r1/run-1/session.jsonl"), want) {
		t.Error("two runs have one key")
	}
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
			for _, bad := range []string{"private", "/home", "\x1b", ",=cmd", token} {
				if out == "" || strings.Contains(out, bad) {
					t.Errorf("%s as %s holds %q:\n%s", table, format, bad, out)
				}
			}
		}
	}
}
