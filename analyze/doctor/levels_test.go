package doctor_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/doctor"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
	"piscope/query"
	"piscope/report"
)

// diagnose goes through query, which gathers the facts from several analyses. A window of 0 is the model's own.
func diagnose(t *testing.T, window int64, sessions ...*st.Session) doctor.Result {
	t.Helper()
	dir := t.TempDir()
	reader := &query.Reader{
		Store:    store.Open(store.Options{Cwd: dir, Home: dir, Getenv: func(string) string { return "" }}),
		Redactor: redact.New(), Zone: time.UTC, Now: func() time.Time { return st.Now },
		Progress: func([]*record.Session, map[*record.Session]bool) (func(int64), func()) {
			return func(int64) {}, func() {}
		},
	}
	for _, s := range sessions {
		_, err := s.Save(reader.Store.SessionsDirs[0])
		must(t, err)
	}
	in, err := reader.Open(t.Context(), store.Request{}, scan.Filter{})
	must(t, err)
	say := report.Phrasing(func(name string, s *record.Session, _ ...string) string {
		if s == nil {
			return name
		}
		return name + " " + s.ID
	})
	say.Show = func(s *record.Session, line int) string { return fmt.Sprintf("show %s:%d", s.ID, line) }
	r, err := query.Doctor(t.Context(), in, query.WindowSettings{Window: window}, say)
	must(t, err)
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asked(id string) *st.Session {
	s := st.New(id, "/home/dev/app", st.Now.Add(-time.Hour))
	s.User("Go on.")
	return s
}

func findings(r doctor.Result, id string) (found []doctor.Finding) {
	for _, f := range r.Findings {
		if f.Check == id {
			found = append(found, f)
		}
	}
	return found
}

func fill(tokens int) func(*st.Session) {
	return func(s *st.Session) { s.Reply(st.Reply{Text: "ok", Usage: st.Haiku.Price(tokens, 0, 0, 0)}) }
}

func toolCalls(tool string, failed, of int) func(*st.Session) {
	return func(s *st.Session) {
		for i := range of {
			s.Run(st.Reply{}, st.Step{Tool: tool, Result: st.Result{Text: "out", IsError: i < failed}})
		}
	}
}

// miss writes a prompt twice, the second time for $3.45 a million more than a read.
func miss(tokens, output int) func(*st.Session) {
	return func(s *st.Session) {
		s.Reply(st.Reply{Text: "a", Usage: st.Sonnet.Price(0, 0, 0, tokens)})
		s.Reply(st.Reply{Text: "b", Usage: st.Sonnet.Price(0, output, 0, tokens)})
	}
}

func TestLevels(t *testing.T) {
	type steps = []func(*st.Session)
	fail := func(s *st.Session) { s.Reply(st.Reply{Stop: "error", Error: "private words"}) }
	prompt := func(s *st.Session) { s.User("Again.") }
	compact := func(s *st.Session) { s.Compact("", st.Summary{Text: "sum"}) }
	rewind := func(s *st.Session) { s.BranchTo(""); s.User("Anew.") }
	local := func(s *st.Session) { s.Model(st.Model{Provider: "local", ID: "tiny"}); s.Reply(st.Reply{Text: "ok"}) }
	ask := func(s *st.Session) { s.Reply(st.Reply{Calls: []st.Call{s.Call("bash", nil)}}) }
	abort := func(s *st.Session) {
		s.Reply(st.Reply{Stop: "aborted", Calls: []st.Call{s.Call("bash", nil), s.Call("read", nil)}})
	}
	for _, c := range []struct {
		check string
		steps steps
		level analyze.Level // empty for no finding
		says  string
	}{
		{"context", steps{fill(159_999)}, analyze.OK, "of 200k"},
		{"context", steps{fill(160_000)}, analyze.Info, "160k"},
		{"context", steps{fill(179_999)}, analyze.Info, ""},
		{"context", steps{fill(180_000), fail}, analyze.Warn, "180k"},
		{"context", steps{fill(180_000), compact}, analyze.Unknown, "compaction"},
		{"context", steps{fill(180_000), rewind}, analyze.Unknown, "branch"},
		{"context", steps{fill(180_000), compact, fill(100)}, analyze.OK, ""},
		{"context", steps{local}, analyze.Unknown, "local/tiny"},
		{"tool-errors", steps{toolCalls("bash", 1, 5), ask}, analyze.Warn, "bash in 1 of 5"},
		{"tool-errors", steps{toolCalls("bash", 1, 6)}, "", ""},
		{"tool-errors", steps{toolCalls("bash", 4, 4), toolCalls("read", 0, 1)}, "", ""},
		{"error-rate", steps{toolCalls("bash", 1, 1), toolCalls("read", 0, 4)}, analyze.Warn, "1 of 5"},
		{"error-rate", steps{toolCalls("bash", 1, 6)}, analyze.OK, "1 of 6"},
		{"error-rate", steps{toolCalls("bash", 4, 4)}, analyze.Unknown, "too few"},
		{"mcp-errors", steps{toolCalls("mcp__db__get", 0, 1)}, analyze.OK, ""},
		{"mcp-errors", steps{toolCalls("mcp__db__get", 1, 6)}, analyze.Info, ""},
		{"mcp-errors", steps{toolCalls("mcp__db__get", 1, 5)}, analyze.Warn, ""},
		{"mcp-errors", steps{toolCalls("mcp__db__get", 1, 1)}, analyze.Warn, ""},
		{"mcp-unresolved", steps{toolCalls("mcp__lost", 0, 1)}, analyze.Warn, "mcp__lost"},
		{"unanswered", steps{abort}, analyze.OK, "never ran 2 calls"},
		{"unanswered", steps{abort, prompt, ask}, analyze.Info, "No result for 1 tool call: the run"},
		{"unanswered", steps{ask}, analyze.Info, "1 tool call"},
		{"unanswered", steps{toolCalls("bash", 0, 1)}, analyze.OK, ""},
		{"provider", steps{fill(9)}, analyze.OK, ""},
		{"provider", steps{fail, fail, fill(9)}, analyze.Info, "2 retries"},
		{"provider", steps{fail, prompt, fill(9)}, analyze.Info, "0 retries"},
		{"provider", steps{fail, fill(9), fail, fail}, analyze.Warn, "After 2 errors"},
		{"cache", steps{miss(1024, 0)}, analyze.OK, ""},
		{"cache", steps{miss(28_000, 0)}, analyze.Info, "$0.0966"},
		{"cache", steps{miss(30_000, 0)}, analyze.Warn, "$0.1035"},
		{"cache", steps{miss(100_000, 64_000)}, analyze.Warn, "$0.3450 of $1.71"},
		{"cache", steps{miss(100_000, 66_000)}, analyze.Info, "$0.3450 of $1.74"},
		{"unpriced", steps{local}, analyze.Info, "local/tiny"},
		{"unpriced", steps{fill(9)}, analyze.OK, ""},
	} {
		t.Run(c.check+"/"+string(c.level), func(t *testing.T) {
			s := asked("one")
			s.Model(map[bool]st.Model{true: st.Haiku, false: st.Sonnet}[c.check == "context"])
			for _, step := range c.steps {
				step(s)
			}
			r := diagnose(t, 0, s)
			out := string(st.JSON(r))
			got := append(findings(r, c.check), doctor.Finding{})[0]
			if got.Level != c.level || !strings.Contains(got.Message, c.says) || strings.Contains(out, "private words") {
				t.Errorf("want %q saying %q in\n%s", c.level, c.says, out)
			}
			if cmp.Or(got.Level, analyze.OK) != analyze.OK && got.Advice == nil && got.Command == nil {
				t.Errorf("%q leads nowhere", got.Message)
			}
		})
	}
}

func TestPointsAtTheFullest(t *testing.T) {
	a, b, c := asked("low"), asked("full"), asked("near")
	fill(100)(a)
	fill(950)(b)
	fill(850)(c)
	f := findings(diagnose(t, 1000, a, b, c), "context")[0]
	if !strings.HasPrefix(f.Message, "1 session ended at 90% of the window or more, 1 at 80% or more and 1 below") ||
		*f.Command != "context full" || *f.Line != 3 {
		t.Errorf("got %q, %q, line %d", f.Message, *f.Command, *f.Line)
	}
}
