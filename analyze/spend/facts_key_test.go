package spend_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// factKeys is the sorted keys of a table of one file, which must all differ.
func factKeys(t *testing.T, table, file string) (keys []string) {
	t.Helper()
	add := func(key string) {
		if len(key) != 32 || slices.Contains(keys, key) {
			t.Errorf("%s: bad or repeated key %q", table, key)
		}
		keys = append(keys, key)
	}
	analyzetest.Text(t, file).Scan(map[string]work.Consumer{
		"requests": &spend.RequestFacts{Emit: func(row *spend.RequestFact) { add(row.Key) }},
		"calls":    spend.NewCallFacts(func(row *spend.CallFact) { add(row.Key) }),
		"sessions": &spend.SessionFacts{Emit: func(row *spend.SessionFact) { add(row.Key) }},
	}[table])
	slices.Sort(keys)
	return keys
}

// factSession has three charges, and six calls of which four share one id.
func factSession(id string) *st.Session {
	s := st.New(id, "/home/dev/private", analyzetest.Now)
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
	s := st.NewV1("old", "/app", analyzetest.Now, st.Sonnet)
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
	s := st.New("live", "/app", analyzetest.Now)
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
		s := st.New(id, "/app", analyzetest.Now)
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
