package cli

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/doctor"
	st "piscope/internal/sessiontest"
	"piscope/render"
)

func doctorSession(id string) *st.Session {
	s := st.New(id, "/home/dev/app", testNow.Add(-time.Hour))
	s.User("Go on.")
	return s
}

func doctorFindings(r doctor.Result, id string) (found []doctor.Finding) {
	for _, f := range r.Findings {
		if f.Check == id {
			found = append(found, f)
		}
	}
	return found
}

func doctorFill(tokens int) func(*st.Session) {
	return func(s *st.Session) { s.Reply(st.Reply{Text: "ok", Usage: st.Haiku.Price(tokens, 0, 0, 0)}) }
}

func doctorCalls(tool string, failed, of int) func(*st.Session) {
	return func(s *st.Session) {
		for i := range of {
			s.Run(st.Reply{}, st.Step{Tool: tool, Result: st.Result{Text: "out", IsError: i < failed}})
		}
	}
}

// doctorMiss writes a prompt twice, the second time for $3.45 a million more than a read.
func doctorMiss(tokens, output int) func(*st.Session) {
	return func(s *st.Session) {
		s.Reply(st.Reply{Text: "a", Usage: st.Sonnet.Price(0, 0, 0, tokens)})
		s.Reply(st.Reply{Text: "b", Usage: st.Sonnet.Price(0, output, 0, tokens)})
	}
}

func TestDoctorLevels(t *testing.T) {
	type steps = []func(*st.Session)
	fail := func(s *st.Session) { s.Reply(st.Reply{Stop: "error", Error: "private words"}) }
	prompt := func(s *st.Session) { s.User("Again.") }
	compact := func(s *st.Session) { s.Compact("", st.Summary{Text: "sum"}) }
	rewind := func(s *st.Session) { s.BranchTo(""); s.User("Anew.") }
	local := func(s *st.Session) { s.Model(st.Model{Provider: "local", ID: "tiny"}); s.Reply(st.Reply{Text: "ok"}) }
	ask := func(s *st.Session) { s.Reply(st.Reply{Calls: []st.Call{s.Call("bash", nil)}}) }
	for _, c := range []struct {
		check string
		steps steps
		level analyze.Level // empty for no finding
		says  string
	}{
		{"context", steps{doctorFill(159_999)}, analyze.OK, "of 200k"},
		{"context", steps{doctorFill(160_000)}, analyze.Info, "160k"},
		{"context", steps{doctorFill(179_999)}, analyze.Info, ""},
		{"context", steps{doctorFill(180_000), fail}, analyze.Warn, "180k"},
		{"context", steps{doctorFill(180_000), compact}, analyze.Unknown, "compaction"},
		{"context", steps{doctorFill(180_000), rewind}, analyze.Unknown, "branch"},
		{"context", steps{doctorFill(180_000), compact, doctorFill(100)}, analyze.OK, ""},
		{"context", steps{local}, analyze.Unknown, "local/tiny"},
		{"tool-errors", steps{doctorCalls("bash", 1, 5), ask}, analyze.Warn, "bash in 1 of 5"},
		{"tool-errors", steps{doctorCalls("bash", 1, 6)}, "", ""},
		{"tool-errors", steps{doctorCalls("bash", 4, 4), doctorCalls("read", 0, 1)}, "", ""},
		{"error-rate", steps{doctorCalls("bash", 1, 1), doctorCalls("read", 0, 4)}, analyze.Warn, "1 of 5"},
		{"error-rate", steps{doctorCalls("bash", 1, 6)}, analyze.OK, "1 of 6"},
		{"error-rate", steps{doctorCalls("bash", 4, 4)}, analyze.Unknown, "too few"},
		{"mcp-errors", steps{doctorCalls("mcp__db__get", 0, 1)}, analyze.OK, ""},
		{"mcp-errors", steps{doctorCalls("mcp__db__get", 1, 6)}, analyze.Info, ""},
		{"mcp-errors", steps{doctorCalls("mcp__db__get", 1, 5)}, analyze.Warn, ""},
		{"mcp-errors", steps{doctorCalls("mcp__db__get", 1, 1)}, analyze.Warn, ""},
		{"mcp-unresolved", steps{doctorCalls("mcp__lost", 0, 1)}, analyze.Warn, "mcp__lost"},
		{"unanswered", steps{ask}, analyze.Info, "1 tool call"},
		{"unanswered", steps{doctorCalls("bash", 0, 1)}, analyze.OK, ""},
		{"provider", steps{doctorFill(9)}, analyze.OK, ""},
		{"provider", steps{fail, fail, doctorFill(9)}, analyze.Info, "2 retries"},
		{"provider", steps{fail, prompt, doctorFill(9)}, analyze.Info, "0 retries"},
		{"provider", steps{fail, doctorFill(9), fail, fail}, analyze.Warn, "after 2 errors"},
		{"cache", steps{doctorMiss(1024, 0)}, analyze.OK, ""},
		{"cache", steps{doctorMiss(28_000, 0)}, analyze.Info, "$0.0966"},
		{"cache", steps{doctorMiss(30_000, 0)}, analyze.Warn, "$0.1035"},
		{"cache", steps{doctorMiss(100_000, 64_000)}, analyze.Warn, "$0.3450 of $1.71"},
		{"cache", steps{doctorMiss(100_000, 66_000)}, analyze.Info, "$0.3450 of $1.74"},
		{"unpriced", steps{local}, analyze.Info, "local/tiny"},
		{"unpriced", steps{doctorFill(9)}, analyze.OK, ""},
	} {
		t.Run(c.check+"/"+string(c.level), func(t *testing.T) {
			s := doctorSession("one")
			s.Model(map[bool]st.Model{true: st.Haiku, false: st.Sonnet}[c.check == "context"])
			for _, step := range c.steps {
				step(s)
			}
			out := historyShell(t, s).ok(t, "doctor", "--json").Stdout
			got := append(doctorFindings(decodeJSON[doctor.Result](t, out), c.check), doctor.Finding{})[0]
			if got.Level != c.level || !strings.Contains(got.Message, c.says) || strings.Contains(out, "private words") {
				t.Errorf("want %q saying %q in\n%s", c.level, c.says, out)
			}
			if cmp.Or(got.Level, analyze.OK) != analyze.OK && got.Advice == nil && got.Command == nil {
				t.Errorf("%q leads nowhere", got.Message)
			}
		})
	}
}

func TestDoctorPointsAtTheFullest(t *testing.T) {
	a, b, c := doctorSession("low"), doctorSession("full"), doctorSession("near")
	doctorFill(100)(a)
	doctorFill(950)(b)
	doctorFill(850)(c)
	f := doctorFindings(runJSON[doctor.Result](t, historyShell(t, a, b, c), "doctor", "-A", "--window", "1000"), "context")[0]
	if !strings.HasPrefix(f.Message, "1 session ended at 90% of the window or more, 1 at 80% or more and 1 below") ||
		*f.Command != "piscope context full --window 1000" || *f.Line != 3 {
		t.Errorf("got %q, %q, line %d", f.Message, *f.Command, *f.Line)
	}
}

func TestDoctorFailOn(t *testing.T) {
	s := doctorSession("one")
	doctorFill(900)(s)
	sh := historyShell(t, s)
	for args, want := range map[string]int{
		"--window 1000": 0, "--window 1000 --fail-on warn": 4, "--window 1000 --fail-on info": 4,
		"--window 1100 --fail-on warn": 0, "--window 1100 --fail-on info": 4, "--window 2000 --fail-on info": 0,
		"--until 2020-01-01 --fail-on warn": 4,
	} {
		if out := sh.run(t, strings.Fields("doctor "+args)...); out.Status != want || out.Stdout == "" {
			t.Errorf("%s: want status %d and a report, got %+v", args, want, out)
		}
	}
}

func TestDoctorReadsConfiguration(t *testing.T) {
	sh := historyShell(t, doctorSession("one"))
	for _, name := range []string{"settings.json", "models.json", "extensions/pi-context-usage/config.json"} {
		putFile(t, filepath.Join(sh.AgentDir, name), "{ broken")
	}
	r := runJSON[doctor.Result](t, sh, "doctor")
	if found := doctorFindings(r, "config"); len(found) != 3 || r.Counts.Warn != 3 {
		t.Errorf("want one warning for each of three files, got %+v", found)
	}
}

func TestDoctorQuotesTargets(t *testing.T) {
	if got, want := render.ShellWord("it's $HOME"), `'it'\''s $HOME'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
